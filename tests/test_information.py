import numpy as np
from numpy.testing import assert_allclose

from nig_dist import NormInvGam

from . import reference
from .reference import parameters


def test_known_entropy():
    assert_allclose(NormInvGam(3, 2, 1, 0).entropy(), 1.999276976661, rtol=1e-12)


def test_entropy_over_the_stated_range():
    rng = np.random.default_rng(3)
    alpha, scale, gamma = 10 ** rng.uniform([-3, -8, -6], [15, 8, 9], (1000, 3)).T
    batch = NormInvGam(alpha, alpha * scale, gamma)
    exact = [float(reference.entropy(*parameters(d))) for d in batch]
    assert_allclose(batch.entropy(), exact, rtol=1e-13, atol=1e-13)


def test_entropy_at_the_ends_of_the_float_range():
    batch = NormInvGam(*10 ** np.random.default_rng(4).uniform(-323, 308, (4, 100)))
    exact = [float(reference.entropy(*parameters(d), digits=400)) for d in batch]
    assert_allclose(batch.entropy(), exact, rtol=1e-12)
