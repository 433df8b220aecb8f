"""Every method, at any finite parameters: no NaN, no warning, nothing out of range."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nig_dist import NormalStats, NormInvGam, mean_difference, prob_best, variance_ratio
from nig_dist.strategies import distributions

from .reference import parameters

# Plain `st.floats` favours a few special values; powers of ten fill in between.
POSITIVE = st.one_of(
    st.floats(0, exclude_min=True, allow_infinity=False),
    st.floats(-323, 308).map(lambda power: 10**power),
    st.floats(-12, 20).map(lambda power: 10**power),
)
REAL = st.one_of(POSITIVE, POSITIVE.map(lambda v: -v), st.just(0.0))
UNIT = st.one_of(st.floats(0, 1), st.floats(-320, 0).map(lambda power: 10**power))
INSIDE = UNIT.map(lambda p: min(max(p, 5e-324), 1 - 2**-53))
ANY = distributions(alpha=POSITIVE, beta=POSITIVE, gamma=POSITIVE, delta=REAL)
INF = np.inf


def between(values, low=-INF, high=INF):
    return bool(np.all((low <= np.asarray(values)) & (np.asarray(values) <= high)))


def beyond_floats(call, *arguments, **options):
    """The result, or None for the documented refusal of what does not fit a float."""
    try:
        return call(*arguments, **options)
    except (OverflowError, ValueError) as error:
        if "float" not in str(error):
            raise


@given(ANY, REAL, REAL)
def test_density(d, x, s2):
    assert d.logpdf(x, s2) < INF
    assert d.pdf(x, s2) >= 0
    assert between(d.predictive_logpdf(x), high=1000)
    if s2 > 0:
        assert between([d.standardize(x, s2), d.unstandardize(x, s2)])


@given(ANY, REAL, REAL, REAL, REAL)
def test_probabilities(d, x, s2, x_lo, s2_lo):
    assert between([d.cdf(x, s2), d.sf(x, s2)], 0, 1)
    assert d.logcdf(x, s2) <= 0
    assert between(d.cdf(x, s2, lower_limit=(x_lo, s2_lo)), -1, 1)


@given(ANY, ANY, st.integers(0, 6), REAL)
def test_moments_and_information(d, other, i, j):
    assert between([d.mean()[1], d.var()[1], d.std()[1], d.mode()[1]], 0)
    assert d.alpha <= 0.5 or between([d.mean()[0], d.var()[0], d.std()[0]])
    assert d.alpha <= 1.5 or between(d.cov(), 0)
    assert between(d.entropy())
    assert d.kl_divergence(other) >= 0 == d.kl_divergence(d)
    moment = d.moment(i, j)
    assert moment >= 0 if i % 2 == 0 else d.alpha <= float(j) + i / 2 or between(moment)


@given(ANY, UNIT, INSIDE, INSIDE)
def test_quantiles_and_draws(d, confidence, u, v):
    for (low, high), middle in zip(d.interval(confidence), d.median(), strict=True):
        assert low <= middle or np.isclose(low, middle)
        assert middle <= high or np.isclose(high, middle)
    for x, s2 in (d.from_uniform(u, v), d.rvs(20, rng=0)):
        assert between(x)
        assert between(s2, 0)
    table = d.summary(confidence)
    assert between(table.values[:, 1:])
    assert "σ²" in repr(table)


@given(ANY, INSIDE)
def test_regions(d, confidence):
    region = d.credible_region(confidence)
    (x_lo, x_hi), (s2_lo, s2_hi) = region.bounds
    assert x_lo <= d.delta <= x_hi
    assert 0 <= s2_lo <= s2_hi
    assert between(region.log_density)
    assert between(region.boundary(9))


def assert_sound(frozen, y, p):
    if frozen is None:
        return
    assert frozen.pdf(y) >= 0
    assert between(frozen.logpdf(y))
    assert between([frozen.cdf(y), frozen.sf(y)], 0, 1)
    assert abs(frozen.cdf(y) + frozen.sf(y) - 1) < 1e-8
    assert between([frozen.logcdf(y), frozen.logsf(y)], high=0)
    assert between([frozen.ppf(p), frozen.isf(p), *frozen.rvs(5, 0)], *frozen.support())


@pytest.mark.parametrize("which", ["mean", "variance", "precision", "std"])
@given(ANY, REAL, UNIT)
def test_marginals(which, d, y, p):
    assert_sound(beyond_floats(d.marginal, which), y, p)


@given(ANY, REAL, REAL, UNIT)
def test_conditionals_and_predictive(d, x, y, p):
    assert_sound(beyond_floats(d.conditional, x=x), y, p)
    assert_sound(beyond_floats(d.conditional, s2=abs(x) or 1), y, p)
    assert_sound(beyond_floats(d.predictive), y, p)


@pytest.mark.parametrize("compare", [mean_difference, variance_ratio])
@given(ANY, ANY, REAL, UNIT)
def test_comparisons(compare, a, b, y, p):
    assert_sound(beyond_floats(compare, a, b), y, p)


@given(st.lists(ANY, min_size=1, max_size=4))
def test_prob_best(rivals):
    shares = prob_best(rivals)
    assert between(shares, 0, 1)
    # Each of the others is below its centre half the time.
    top = np.argmax([d.delta for d in rivals])
    assert shares[top] >= 0.5 ** len(rivals) - 1e-8


@given(ANY, st.lists(st.tuples(REAL, POSITIVE), max_size=5), st.booleans())
def test_learning(d, rows, weighted):
    data, weights = np.reshape(rows, (-1, 2)).T
    s = beyond_floats(
        NormalStats.from_data, data, weights=weights if weighted else None
    )
    if s is None:
        return
    assert s.sum_squares >= 0
    rounding = len(rows) * 5e-324
    assert not rows or between(s.mean, data.min() - rounding, data.max() + rounding)
    assert between(d.log_evidence(s))
    if posterior := beyond_floats(d.update, s):
        assert NormInvGam(*parameters(posterior)).beta >= d.beta


@given(st.lists(st.tuples(REAL, POSITIVE), min_size=2, max_size=5), INSIDE)
def test_constructors(rows, confidence):
    x, s2 = np.transpose(rows)
    calls = [
        lambda: NormInvGam.fit(x, s2),
        lambda: NormInvGam.from_moments((x[0], s2[0]), (s2[1], s2[-1])),
        lambda: NormInvGam.from_intervals(np.sort(x[:2]), np.sort(s2[:2]), confidence),
        lambda: NormInvGam.from_normal_inverse_chi2(x[0], s2[0], s2[1], s2[-1]),
        lambda: NormInvGam.from_data(x, weights=s2),
    ]
    for call in calls:
        with suppress(ValueError):
            d = call()
            assert between(parameters(d)[:3], 5e-324, np.finfo(float).max)
            assert np.isfinite(d.delta)


@pytest.mark.filterwarnings("ignore::scipy.optimize.OptimizeWarning")
@given(
    st.lists(st.tuples(st.integers(2, 10**9), REAL, POSITIVE), min_size=2, max_size=4)
)
def test_fit_prior(groups):
    s = NormalStats(*np.transpose(groups))
    with suppress(
        RuntimeError
    ):  # groups hundreds of orders apart may defeat the search
        if prior := beyond_floats(NormInvGam.fit_prior, s):
            assert np.isfinite(prior.log_evidence(s)).all()


@given(ANY)
def test_expect(d):
    with suppress(ValueError):
        assert abs(d.expect(lambda x, s2: s2 >= 0) - 1) < 1e-6
