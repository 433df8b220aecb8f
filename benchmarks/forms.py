"""The density and draws on inputs that are not contiguous float64 with a moderate α."""

import os
from unittest import mock

import numpy as np
import pandas as pd

from nig_dist import normal_inverse_gamma

from .density import GIVEN, against_scipy, density


def cases(rng):
    x, s2 = normal_inverse_gamma(*GIVEN).rvs(1_200_000, rng)
    for name, form in [
        ("strided", lambda a: np.repeat(a, 3)[::3]),
        ("Fortran", lambda a: np.asfortranarray(a.reshape(1000, -1))),
        ("float32", lambda a: a.astype(np.float32)),
        ("integers", lambda a: np.ceil(a * 3).astype(np.int32)),
        ("pandas columns", pd.Series),
        ("lists", lambda a: a.tolist()),
    ]:
        yield density(f"1.2e6, {name}", form(x), form(s2))
        if name in ("float32", "pandas columns", "lists"):
            yield density(f"50, {name}", form(x[:50]), form(s2[:50]))
    single = x.astype(np.float32), s2.astype(np.float32)
    yield density("1.2e6, parameters float32 too", *single, given=np.float32(GIVEN))
    for method in ("logpdf", "pdf"):
        yield density("1.2e6, half outside", x, s2 - np.median(s2), method=method)
    yield density("1.2e6, far in the tails", 100 * x, s2, method="pdf")
    for alpha in (1e-3, 1e9):
        given = 0.4, 1.7, alpha, alpha
        points = normal_inverse_gamma(*given).rvs(300_000, rng)
        yield density(f"3e5, α = {alpha:g}", *points, given=given)
        name = f"rvs, 1e5, α = {alpha:g}"
        yield against_scipy(name, lambda d: d.rvs(100_000, rng), given=given)
    with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"):
        yield density("1.2e6, one thread", x, s2)
        yield against_scipy("rvs, 3e5, one thread", lambda d: d.rvs(300_000, rng))
