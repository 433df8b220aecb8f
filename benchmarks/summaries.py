"""Probabilities, summaries and fitting, beside what a SciPy user would write."""

import math

import numpy as np
from scipy import integrate, special, stats

from nig_dist import NormInvGam

from .timing import Case

A, B, G, D = 3.3, 2.1, 1.7, 0.4


def marginals(a=A, b=B, g=G, d=D):
    return stats.t(2 * a, d, np.sqrt(b / (a * g))), stats.invgamma(a, scale=b)


def cdf_by_quad(xs, s2s):
    constant = math.lgamma(A)

    def integrand(big_x, c):
        density = math.exp((A - 1) * math.log(big_x) - big_x - constant)
        return density * math.erfc(-c * math.sqrt(big_x / 2)) / 2

    return [
        integrate.quad(integrand, B / s2, np.inf, ((x - D) * math.sqrt(G / B),))[0]
        for x, s2 in zip(np.ravel(xs).tolist(), np.ravel(s2s).tolist(), strict=True)
    ]


def summary_by_scipy():
    frozen = *marginals(), stats.gengamma(A, -2, scale=np.sqrt(B))
    return [(m.mean(), m.median(), m.interval(0.95)) for m in frozen]


def fit_by_scipy(x, s2):
    precision = 1 / s2
    a, _, scale = stats.gamma.fit(precision, floc=0)
    d = np.average(x, weights=precision)
    return a, 1 / scale, 1 / np.mean(precision * (x - d) ** 2), d


def naive_entropy(a, b, g, d):
    shape = a + special.gammaln(a) - (a + 1.5) * special.psi(a)
    return 0.5 + 0.5 * np.log(2 * np.pi / g) + 1.5 * np.log(b) + shape


def naive_kl(a, b, g, d, a2, b2, g2, d2):
    shape = (a - a2) * special.psi(a) - special.gammaln(a) + special.gammaln(a2)
    normal = g2 / g - 1 - np.log(g2 / g) + g2 * (d - d2) ** 2 * a / b
    return shape + a2 * np.log(b / b2) + a * (b2 - b) / b + normal / 2


def pair(name, ours, peer, theirs, *arguments, target=1):
    """A case in which both calls take the same arguments."""
    return Case(
        name, lambda: ours(*arguments), {peer: lambda: theirs(*arguments)}, target
    )


def cases(rng):
    d = NormInvGam(A, B, G, D)
    yield pair("cdf, scalar", d.cdf, "quad", cdf_by_quad, 0.9, 1.2, target=None)
    points = d.rvs(10_000, rng)
    yield pair("cdf, 1e4 points", d.cdf, "quad", cdf_by_quad, *points, target=10)

    def intervals(*given):
        return [m.interval(0.95) for m in marginals(*given)]

    yield pair("interval", d.interval, "frozen SciPy", intervals, target=5)
    yield pair("summary", d.summary, "frozen SciPy", summary_by_scipy, target=5)
    for label, n in (("100", 100), ("1e6", 1_000_000)):
        draws = d.rvs(n, rng)
        yield pair(f"fit, {label} draws", NormInvGam.fit, "SciPy", fit_by_scipy, *draws)

    for label, n in (("1e3", 1000), ("1e6", 1_000_000)):
        first, second = rng.uniform(0.5, 20, (2, 4, n))
        p, q = NormInvGam(*first), NormInvGam(*second)
        yield Case(
            f"entropy, batch of {label}",
            p.entropy,
            {"naive formula": lambda given=first: naive_entropy(*given)},
            0.5,
        )
        yield Case(
            f"kl_divergence, batch of {label}",
            lambda p=p, q=q: p.kl_divergence(q),
            {"naive formula": lambda given=(*first, *second): naive_kl(*given)},
            0.5,
        )
    sets = rng.uniform(0.5, 20, (4, 50_000))
    batch = NormInvGam(*sets)
    yield Case(
        "interval, batch of 5e4", batch.interval, {"SciPy": lambda: intervals(*sets)}, 1
    )

    for which, theirs in zip(("mean", "variance"), marginals(), strict=True):
        ours = d.marginal(which)
        for label, size in (("scalar", None), ("1e3", 1000), ("2e5", 200_000)):
            y, p = theirs.rvs(size, rng), rng.random(size)
            for method, at in (("logpdf", y), ("cdf", y), ("ppf", p), ("rvs", size)):
                calls = getattr(ours, method), "SciPy", getattr(theirs, method)
                yield pair(f'marginal("{which}").{method}, {label}', *calls, at)
