"""Moments and the mode. A divergent moment is inf, an undefined one NaN."""

import numpy as np

from ._wide import Real, anywhere, where


def _unless(missing: Real, substitute: Real, value: Real) -> Real:
    return where(missing, substitute, value) if anywhere(missing) else value


def mean(alpha: Real, beta: Real, gamma: Real, delta: Real) -> tuple[Real, Real]:
    """δ and β/(α − 1)."""
    return (
        _unless(alpha <= 0.5, np.nan, delta),
        _unless(alpha <= 1, np.inf, beta / (alpha - 1.0)),
    )


def var(alpha: Real, beta: Real, gamma: Real, delta: Real) -> tuple[Real, Real]:
    """E[σ²]/γ and E[σ²]²/(α − 2)."""
    _, s2 = mean(alpha, beta, gamma, delta)
    return (
        _unless(alpha <= 0.5, np.nan, s2 / gamma),
        _unless(alpha <= 2, np.inf, s2 * s2 / (alpha - 2.0)),
    )


def std(*parameters: Real) -> tuple[Real, Real]:
    """The roots of `var`, which may fit a float where it does not."""
    x, s2 = var(*parameters)
    return np.sqrt(x), np.sqrt(s2)


def cov(alpha: Real, *others: Real) -> tuple[Real, Real, Real, Real]:
    """The matrix row by row. By symmetry the covariance is 0 where it exists."""
    x, s2 = var(alpha, *others)
    between = where(alpha > 1.5, 0.0, np.nan)
    return x, between, between, s2


def mode(alpha: Real, beta: Real, gamma: Real, delta: Real) -> tuple[Real, Real]:
    """δ and 2β/(2α + 3)."""
    return delta, beta / (alpha + 1.5)


def support(alpha: Real, *others: Real) -> tuple[Real, Real, Real, Real]:
    """The lower and upper ends for μ, then for σ²."""
    zero = 0.0 * alpha  # NaN for a member with invalid parameters
    return zero - np.inf, zero + np.inf, zero, zero + np.inf
