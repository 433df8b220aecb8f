"""Each call at ten times a size, beside ten calls at that size: 1× is proportional."""

import numpy as np

from nig_dist import NormalStats, NormInvGam, mean_difference, prob_best

from .learning import PRIOR, grouped
from .timing import Case, peak_megabytes


def cases(rng):
    def pairs(n):
        return PRIOR.rvs(n, rng)

    def groups(n):
        x, by = grouped(rng, n, 8 * n)
        return [NormalStats.from_data(x, by=by)]

    gap = mean_difference(PRIOR, NormInvGam(7, 3, 2, 0))
    for name, call, make, size in [
        ("logpdf", PRIOR.logpdf, pairs, 2_000_000),
        ("rvs", PRIOR.rvs, lambda n: (n, rng), 500_000),
        ("cdf", PRIOR.cdf, pairs, 10_000),
        ("fit", NormInvGam.fit, pairs, 1_000_000),
        ("update", PRIOR.update, lambda n: [rng.normal(size=n)], 5_000_000),
        (
            "groups of 8",
            lambda x, by: NormalStats.from_data(x, by=by),
            lambda n: grouped(rng, n, 8 * n),
            100_000,
        ),
        ("fit_prior", NormInvGam.fit_prior, groups, 20_000),
        ("prob_best", prob_best, lambda n: [PRIOR.update(*groups(n))], 1000),
        ("mean_difference cdf", gap.cdf, lambda n: [rng.normal(size=n)], 400),
        (
            "credible_region",
            lambda d: d.credible_region(),
            lambda n: [PRIOR.update(*groups(n))],
            500,
        ),
    ]:
        small, large = make(size), make(10 * size)
        memory = peak_megabytes(lambda call=call, small=small: call(*small))

        def tenths(call=call, small=small):
            for _ in range(10):
                call(*small)

        yield Case(
            f"{name}, {10 * np.float64(size):.0e}".replace("e+0", "e"),
            lambda call=call, large=large: call(*large),
            {f"ten tenths ({memory:.1f} MB each)": tenths},
        )
