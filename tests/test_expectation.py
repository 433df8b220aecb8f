import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from nig_dist import NormInvGam

from . import reference


@pytest.mark.parametrize("alpha", [0.1, 1, 3, 1e4, 1e10])
def test_smooth_functions(alpha):
    d = NormInvGam(alpha, 2 * alpha, 3, 1)
    expected = np.log(d.beta) - special.digamma(alpha)
    assert_allclose(d.expect(lambda x, s2: np.log(s2)), expected, rtol=1e-9)
    entropy = float(reference.entropy(alpha, 2 * alpha, 3, 1))
    assert_allclose(d.expect(d.logpdf), -entropy, rtol=1e-9)
    assert_allclose(d.expect(lambda x, s2: 1), 1, rtol=1e-10)


def test_heavy_tails_and_distant_centres():
    assert_allclose(NormInvGam(1.1, 2).expect(lambda x, s2: s2), 20, rtol=1e-9)
    assert abs(NormInvGam(0.7).expect(lambda x, s2: x)) < 1e-9
    got = NormInvGam(3, 2, 1, 1e9).expect(lambda x, s2: (x - 1e9) ** 2)
    assert_allclose(got, 1, rtol=1e-6)


def test_functions_that_jump():
    got = NormInvGam(3, 2, 1, 0).expect(lambda x, s2: (x <= 0.5) & (s2 <= 1))
    assert_allclose(got, 0.5068128767802, rtol=1e-8)
    got = NormInvGam(1e-3, 1e-3).expect(lambda x, s2: s2 < 5)
    assert_allclose(got, stats.invgamma.cdf(5, 1e-3, scale=1e-3), rtol=1e-8)


def test_a_batch_gives_one_value_a_member():
    assert_allclose(NormInvGam([[2, 3]], 4).expect(lambda x, s2: s2), [[4, 2]])


@pytest.mark.parametrize(
    ("alpha", "func", "message"),
    [
        (1, lambda x, s2: s2, "does not converge"),
        (0.5, lambda x, s2: x, "does not converge"),
        (3, lambda x, s2: np.log(x), "NaN"),
        (3, lambda x, s2: [x, s2], "one value a point"),
    ],
)
def test_no_number_is_given_where_there_is_none(alpha, func, message):
    with pytest.raises(ValueError, match=message):
        NormInvGam(alpha).expect(func)
