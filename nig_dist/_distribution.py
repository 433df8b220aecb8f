"""`NormInvGam`: it documents, converts arguments and delegates."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _conjugacy, _density, _information, _moments, _sampling
from ._arguments import (
    Floats,
    Pair,
    Seed,
    as_random_source,
    as_shape,
    at_points,
    broadcast_shape,
    finite,
    within,
)
from ._batch import Batch
from ._blocks import FLOAT64, Kernel, evaluate
from ._wide import Real

# With parameters and points inside these bounds no step of a density can overflow.
_LOW, _HIGH = 1e-30, 1e30
_NUMBER = (float, int)


class NormInvGam(Batch):
    """The normal-scaled inverse gamma distribution of a mean μ and a variance σ².

    It is the conjugate prior for a normal with both unknown:
    σ² ~ InvGam(α, β), and given σ², μ ~ Norm(δ, σ²/γ). In code the pair is
    ``(x, s2)``, as in SciPy.

    Parameters
    ----------
    alpha, beta, gamma : array_like, default 1
        Positive and finite.
    delta : array_like, default 0
        Finite. The four parameters are copied, and broadcast to one batch shape.
    seed : int, Generator or RandomState, optional
        The default source for `rvs`. Without one it is NumPy's global generator.

    Raises
    ------
    ValueError, TypeError
        If a parameter is out of range or no number, or the shapes don't broadcast.

    See Also
    --------
    normal_inverse_gamma : The same distribution with SciPy's signatures.

    References
    ----------
    .. [1] S. Prince, "Computer Vision: Models, Learning, and Inference",
       Cambridge University Press, 2012, section 3.6.

    Examples
    --------
    >>> from nig_dist import NormInvGam
    >>> NormInvGam(3, 2, 1, 0).update([1, 2, 3])
    NormInvGam(alpha=4.5, beta=4.5, gamma=4.0, delta=1.5)

    Arrays make a batch, which can be indexed.

    >>> NormInvGam(alpha=[2, 3, 4])[-1]
    NormInvGam(alpha=4.0, beta=1.0, gamma=1.0, delta=0.0)
    """

    __module__ = "nig_dist"  # the name that pickles store

    def _compute(self, kernel: Kernel) -> Any:
        dtype = FLOAT64 if self._dtype is FLOAT64 else np.result_type(1.0, self._dtype)
        return evaluate(kernel, *self._parameters, dtype=dtype)

    def _at(self, kernel: Kernel, **points: Any) -> Any:
        return at_points(kernel, points, self._parameters, self._dtype)

    def _constants(self, kernel: Kernel) -> tuple[Real, ...] | None:
        """α, δ and a formula's other constants, if those are sure to fit floats."""
        *positive, delta = self._parameters
        moderate = all(within(a, _LOW, _HIGH) for a in positive)
        if not (moderate and within(delta, -_HIGH, _HIGH)):
            return None
        return self.alpha, delta, *evaluate(kernel, *self._parameters)

    @cached_property
    def _density_constants(self) -> tuple[Real, ...] | None:
        return self._constants(_density.constants)

    @cached_property
    def _density_floats(self) -> tuple[float, ...] | None:
        if self.shape or self._dtype is not FLOAT64 or not self._density_constants:
            return None
        return tuple(map(float, self._density_constants))

    def _density_at(self, x: Any, s2: Any, prepared: Kernel, unprepared: Kernel) -> Any:
        if (
            isinstance(x, _NUMBER)
            and isinstance(s2, _NUMBER)
            and -_HIGH < x < _HIGH
            and _LOW < s2 < _HIGH
            and (floats := self._density_floats)
        ):  # Python floats are several times faster than NumPy's
            return prepared(float(x), float(s2), *floats)
        if constants := self._density_constants:
            points = {"x": x, "s2": s2}
            return at_points(prepared, points, constants, self._dtype, takes_out=True)
        return self._at(unprepared, x=x, s2=s2)

    def logpdf(self, x: ArrayLike, s2: ArrayLike) -> Floats:
        """Log of the joint density.

        Parameters
        ----------
        x, s2 : array_like
            The mean and the variance. They broadcast with the batch.

        Returns
        -------
        ndarray or scalar
            −inf outside the support and at infinity, NaN where an input is NaN.

        Examples
        --------
        >>> print(f"{NormInvGam(1e15, 1e15).logpdf(0, 1):.10f}")
        15.4315111310
        """
        return self._density_at(x, s2, _density.prepared_logpdf, _density.logpdf)

    def pdf(self, x: ArrayLike, s2: ArrayLike) -> Floats:
        """The joint density, Norm(x; δ, s2/γ) · InvGam(s2; α, β).

        Parameters
        ----------
        x, s2 : array_like
            The mean and the variance. They broadcast with the batch.

        Returns
        -------
        ndarray or scalar
            0 outside the support and at infinity, NaN where an input is NaN.

        Examples
        --------
        >>> NormInvGam(144, 144).pdf(0, [-1, 1])
        array([0.       , 1.9087544])
        """
        return self._density_at(x, s2, _density.prepared_pdf, _density.pdf)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: Seed = None,
        *,
        rng: Any = None,
    ) -> Pair:
        """Draw pairs of a mean and a variance, each independently.

        Parameters
        ----------
        size : int or tuple of int, optional
            The whole shape of the output. By default, that of the batch.
        random_state : int, Generator or RandomState, optional
            As in SciPy: an integer seeds a new RandomState.
        rng : int, Generator, SeedSequence or BitGenerator, optional
            Passed to `numpy.random.default_rng`. Give this or `random_state`.

        Returns
        -------
        x, s2 : ndarray or scalar
            A draw too large for a float, as under a tiny α, is infinite.

        Examples
        --------
        >>> x, s2 = NormInvGam(delta=[0, 10]).rvs((1000, 2), rng=1)
        >>> np.median(x, axis=0).round() + 0
        array([ 0., 10.])
        """
        self._require_valid("rvs")
        shape = self.shape if size is None else as_shape(size, "size")
        if broadcast_shape({"size": shape, "parameters": self.shape}) != shape:
            raise ValueError(
                f"size is the whole output shape, so it must end with the batch shape "
                f"{self.shape}; got {shape}"
            )
        source = self._source
        if rng is not None:
            if random_state is not None:
                raise TypeError("give random_state or rng, not both")
            try:
                source = np.random.default_rng(rng)
            except (TypeError, ValueError) as error:
                raise type(error)(f"rng cannot seed a Generator: {error}") from None
        elif random_state is not None:
            source = as_random_source(random_state, "random_state")
        x, s2 = _sampling.draw(source, shape, self._parameters, self._draw_dtype)
        return x, s2

    def mean(self) -> Pair:
        """The means, δ and β/(α − 1).

        Returns
        -------
        x, s2 : ndarray or scalar
            `x` is NaN for α ≤ ½, and `s2` is inf for α ≤ 1.

        Examples
        --------
        >>> print(*NormInvGam(0.75, 1, 1, 3).mean())
        3.0 inf
        """
        x, s2 = self._compute(_moments.mean)
        return x, s2

    def var(self) -> Pair:
        """The variances, β/((α − 1)γ) and β²/((α − 1)²(α − 2)).

        Returns
        -------
        x, s2 : ndarray or scalar
            `x` is inf for α ≤ 1 and NaN for α ≤ ½. `s2` is inf for α ≤ 2.

        Examples
        --------
        >>> print(*NormInvGam(3, 4, 1, 0).var())
        2.0 4.0
        """
        x, s2 = self._compute(_moments.var)
        return x, s2

    def std(self) -> Pair:
        """The standard deviations: the square roots of `var`.

        Returns
        -------
        x, s2 : ndarray or scalar

        Examples
        --------
        >>> print(*NormInvGam(3, 4, 8, 0).std())
        0.5 2.0
        """
        x, s2 = self._compute(_moments.std)
        return x, s2

    def cov(self) -> Floats:
        """The covariance matrix of (μ, σ²), which are dependent but uncorrelated.

        Returns
        -------
        ndarray, shape (..., 2, 2)
            `var` on the diagonal. Off it 0, or NaN for α ≤ 3/2.

        Examples
        --------
        >>> NormInvGam(3, 4, 1, 0).cov()
        array([[2., 0.],
               [0., 4.]])
        """
        return np.stack(self._compute(_moments.cov), axis=-1).reshape(*self.shape, 2, 2)

    def mode(self) -> Pair:
        """The peak of the joint density, (δ, 2β/(2α + 3)).

        The marginal of σ² peaks elsewhere, at β/(α + 1).

        Returns
        -------
        x, s2 : ndarray or scalar

        Examples
        --------
        >>> print(*NormInvGam(1, 1, 1, 0).mode())
        0.0 0.4
        """
        x, s2 = self._compute(_moments.mode)
        return x, s2

    def support(self) -> tuple[Pair, Pair]:
        """The range of each variable.

        Returns
        -------
        (x_lo, x_hi), (s2_lo, s2_hi) : ndarray or scalar

        Examples
        --------
        >>> x, s2 = NormInvGam().support()
        >>> print(*x, *s2)
        -inf inf 0.0 inf
        """
        x_lo, x_hi, s2_lo, s2_hi = self._compute(_moments.support)
        return (x_lo, x_hi), (s2_lo, s2_hi)

    def entropy(self) -> Floats:
        """The differential entropy of the pair, in nats.

        Returns
        -------
        ndarray or scalar

        Examples
        --------
        >>> print(f"{NormInvGam(3, 2, 1, 0).entropy():.6f}")
        1.999277
        """
        return self._compute(_information.entropy)

    def standardize(self, x: ArrayLike, s2: ArrayLike) -> Pair:
        """Map to the standard form, z = (x − δ)√(γ/s2) and X = β/s2.

        Parameters
        ----------
        x, s2 : array_like
            The mean and the variance. A negative variance gives NaN.

        Returns
        -------
        z, X : ndarray or scalar
            Under the distribution, independent N(0, 1) and Gamma(α) variables.

        Examples
        --------
        >>> print(*NormInvGam(3, 2, 1, 0).standardize(1, 4))
        0.5 0.5
        """
        z, big_x = self._at(_density.standardize, x=x, s2=s2)
        return z, big_x

    def unstandardize(self, z: ArrayLike, X: ArrayLike) -> Pair:
        """Map back from the standard form: the inverse of `standardize`.

        Parameters
        ----------
        z, X : array_like
            The normal and the gamma variable. A negative `X` gives NaN.

        Returns
        -------
        x, s2 : ndarray or scalar

        Examples
        --------
        >>> print(*NormInvGam(3, 2, 1, 0).unstandardize(0.5, 0.5))
        1.0 4.0
        """
        x, s2 = self._at(_density.unstandardize, z=z, X=X)
        return x, s2

    def update(self, data: ArrayLike) -> Self:
        """The posterior after seeing normal data.

        Parameters
        ----------
        data : array_like
            The observations.

        Returns
        -------
        NormInvGam

        Examples
        --------
        >>> NormInvGam(3, 2, 1, 0).update([1, 2, 3])
        NormInvGam(alpha=4.5, beta=4.5, gamma=4.0, delta=1.5)
        """
        values = np.atleast_1d(finite(data, "data")).astype(float)
        if not len(values):
            return self
        mean = values.mean(axis=0)
        deviations = values - mean
        n = np.float64(len(values))
        moments = n, mean, deviations.mean(axis=0), n * deviations.var(axis=0)
        posterior = evaluate(_conjugacy.update, *self._parameters, *moments)
        return self._trusted(posterior, self._source)
