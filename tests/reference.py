"""Textbook formulas in mpmath, at enough digits that their cancellation is harmless."""

import functools

import mpmath as mp
import numpy as np


def precise(function, digits=60):
    """Run on mpf arguments at high precision."""

    @functools.wraps(function)
    def wrapper(*arguments, digits=digits, **options):
        with mp.workdps(max(digits, mp.mp.dps)):
            return function(*map(to_mp, arguments), **options)

    return wrapper


def to_mp(value):
    if isinstance(value, mp.mpf):
        return value
    return [to_mp(v) for v in value] if np.ndim(value) else mp.mpf(float(value))


def parameters(d):
    return d.alpha, d.beta, d.gamma, d.delta


@precise
def logpdf(x, s2, a, b, g, d):
    normal = mp.log(g / (2 * mp.pi * s2)) / 2 - g * (x - d) ** 2 / (2 * s2)
    return normal + a * mp.log(b) - mp.loggamma(a) - (a + 1) * mp.log(s2) - b / s2


@precise
def entropy(a, b, g, d):
    inverse_gamma = a + mp.log(b) + mp.loggamma(a) - (1 + a) * mp.digamma(a)
    mean_log_s2 = mp.log(b) - mp.digamma(a)
    return inverse_gamma + (mp.log(2 * mp.pi * mp.e / g) + mean_log_s2) / 2
