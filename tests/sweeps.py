"""Errors against mpmath over each method's stated range.

A sweep yields ``(method, alpha, our error, SciPy's error or None)``. The tests run
short sweeps against `BOUNDS`, and `benchmarks.accuracy` runs long ones.
"""

import mpmath as mp
import numpy as np
from scipy import stats

from nig_dist import NormInvGam

from . import reference
from .reference import parameters

RELATIVE = "relative"
# method: (what the error is divided by, its bound)
BOUNDS = {
    "logpdf": ("1 + abs(value) + √α", 1e-14),
    "entropy": ("1 + abs(value)", 1e-13),
    "kl_divergence": (RELATIVE, 1e-7),
    "marginal pdf": (RELATIVE, 1e-9),
    "marginal cdf, sf": (RELATIVE, 1e-9),
    "marginal logcdf, logsf": (RELATIVE, 1e-9),
    "marginal ppf, isf": (RELATIVE, 1e-9),
    "cdf, sf": (RELATIVE, 1e-9),
    "credible_region mass": ("absolute", 1e-9),
    "moment": (RELATIVE, 1e-12),
    "fit": (RELATIVE, 1e-8),
    "from_intervals": (RELATIVE, 1e-8),
}


def spread_out(rng, count, lowest=-3, highest=15):
    """Distributions with log10 α evenly over a range, its ends included."""
    for power in np.linspace(lowest, highest, count):
        scale, gamma = 10 ** rng.uniform([-8, -6], [8, 9])
        delta = rng.normal() * np.sqrt(scale / gamma)
        yield NormInvGam(10**power, 10**power * scale, gamma, delta)


def probability(rng):
    """From ½ down to 1e-100, with every order of the exponent as likely."""
    return 10 ** -(10 ** rng.uniform(-0.5, 2))


def error(got, exact, scale=None):
    if not np.isfinite(got):
        return np.inf
    return float(abs(mp.mpf(float(got)) - exact) / (scale or abs(exact)))


def fits(value):
    return 1e-300 < abs(value) < 1e300


def density(rng, count):
    for d in spread_out(rng, count):
        exact = reference.entropy(*parameters(d))
        yield "entropy", d.alpha, error(d.entropy(), exact, 1 + abs(exact)), None
        x, s2 = d.rvs(rng=rng)
        if fits(s2):
            exact = reference.logpdf(x, s2, *parameters(d))
            scale = 1 + abs(exact) + np.sqrt(d.alpha)
            both = (
                error(each.logpdf(x, s2), exact, scale) for each in (d, d.to_scipy())
            )
            yield "logpdf", d.alpha, *both


def divergence(rng, count):
    for d in spread_out(rng, count, highest=10):
        steps = rng.choice([1e-4, 1e-3, 1e-2, 0.1, 1, 10]) * rng.choice([-1, 0, 1], 3)
        steps[0] = steps[0] or 1e-4
        steps[1] += rng.choice([0, 1e-9])
        other = NormInvGam(*(parameters(d)[:3] * np.exp(steps)), d.delta)
        exact = reference.kl_divergence(*parameters(d), *parameters(other))
        yield "kl_divergence", d.alpha, error(d.kl_divergence(other), exact), None


def scipy_marginal(d, which):
    a, b, g, delta = parameters(d)
    if which == "mean":
        return stats.t(2 * a, delta, np.sqrt(b / (a * g)))
    if which == "std":
        return stats.gengamma(a, -2, scale=np.sqrt(b))
    if which == "variance":
        return stats.invgamma(a, scale=b)
    return stats.gamma(a, scale=1 / b)


def univariate(name, alpha, ours, theirs, exact_at, p):
    """Every method of a frozen distribution, at the two points with tail p."""

    def both(method, at, measure):
        with np.errstate(all="ignore"):
            peer = measure(getattr(theirs, method)(at))
        return measure(getattr(ours, method)(at)), peer

    for side, inverse in enumerate(("ppf", "isf")):
        y = getattr(ours, inverse)(p)
        if not fits(y):
            # Then the true quantile must be out there too.
            edge = np.copysign(1e299 if abs(y) > 1 else 1e-299, y)
            beyond = exact_at(edge)[1 + side] > np.log(p)
            right = beyond == ((y > edge) == bool(side))
            yield f"{name} ppf, isf", alpha, 0 if right else np.inf, None
            continue
        log_pdf, *log_tails = exact_at(y)
        with mp.workdps(40):
            miss = mp.exp(log_tails[side]) - p
            quantile = y + (miss if side else -miss) / mp.exp(log_pdf)
        cases = [("ppf, isf", inverse, p, quantile), ("pdf", "pdf", y, mp.exp(log_pdf))]
        for method, log_tail in zip(("cdf", "sf"), log_tails, strict=True):
            cases.append(("cdf, sf", method, y, mp.exp(log_tail)))
            cases.append(("logcdf, logsf", f"log{method}", y, log_tail))
        for label, method, at, exact in cases:
            if fits(exact):
                errors = both(method, at, lambda got, exact=exact: error(got, exact))
                yield f"{name} {label}", alpha, *errors


def marginals(rng, count):
    for d in spread_out(rng, count, highest=10):
        for which in ("mean", "variance", "precision", "std"):

            def exact_at(y, d=d, which=which):
                return reference.marginal(y, *parameters(d), which=which)

            frozen = d.marginal(which), scipy_marginal(d, which)
            yield from univariate(
                "marginal", d.alpha, *frozen, exact_at, probability(rng)
            )


def joint_tails(rng, count):
    for d in spread_out(rng, count, highest=8):
        x, s2 = (
            getattr(d.marginal(k), rng.choice(["ppf", "isf"]))(probability(rng))
            for k in (0, 1)
        )
        x = x if fits(x) else np.sign(x) * 10 ** rng.uniform(-2, 300)
        s2 = s2 if fits(s2) else d.beta * 10 ** rng.uniform(-1, 280)
        for upper, method in enumerate((d.cdf, d.sf)):
            exact = mp.exp(reference.log_joint_tail(x, s2, *parameters(d), upper=upper))
            if exact > 1e-100:
                yield "cdf, sf", d.alpha, error(method(x, s2), exact), None


def regions(rng, count):
    for d in spread_out(rng, count, np.log10(0.02), 8):
        wanted = rng.choice([0.01, 0.5, 0.68, 0.95, 0.999])
        level = d.credible_region(wanted).log_density
        mass = reference.region_mass(level, *parameters(d))
        yield "credible_region mass", d.alpha, error(wanted, mass, 1), None


def moments(rng, count):
    for d in spread_out(rng, count):
        j = min(rng.uniform(-3, 3), d.alpha - 1.5)
        with mp.workdps(60):
            a, b, g, delta = reference.to_mp(parameters(d))
            lower, upper = (b**k * mp.rf(a, -k) for k in (mp.mpf(j), mp.mpf(j) + 1))
            exact = delta**2 * lower + upper / g
        yield "moment", d.alpha, error(d.moment(2, j), exact), None


def constructors(rng, count):
    for d in spread_out(rng, count, -1.5, 10):
        unit = 10 ** rng.uniform(-100, 100)
        d = NormInvGam(d.alpha, d.beta * unit**2, d.gamma, d.delta * unit)
        x, s2 = d.rvs(40, rng=rng)
        if fits(s2.max()):
            pairs = zip(
                parameters(NormInvGam.fit(x, s2)), reference.fit(x, s2), strict=True
            )
            yield "fit", d.alpha, max(error(*pair) for pair in pairs), None

        confidence = rng.choice([0.5, 0.9, 0.99])
        ends = {k: d.marginal(k).interval(confidence) for k in ("mean", "std")}
        found = NormInvGam.from_intervals(**ends, confidence=confidence)
        tails = [
            reference.marginal(y, *parameters(found), which=which)[1 + side]
            for which in ends
            for side, y in enumerate(ends[which])
        ]
        worst = max(error((1 - confidence) / 2, mp.exp(tail)) for tail in tails)
        yield "from_intervals", d.alpha, worst, None


# sweep: the number of distributions in the tests
SWEEPS = {
    density: 1500,
    divergence: 600,
    marginals: 27,
    joint_tails: 34,
    regions: 12,
    moments: 200,
    constructors: 12,
}
