"""What is left of log Γ and its kin once the large terms are taken out.

SciPy has the whole functions, but their differences cancel at large α.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from ._wide import Real, anywhere, narrow, quiet, where

LOG_2PI = math.log(2 * math.pi)

# Stirling's series: the coefficients of 1/a, 1/a³, ... and those of its derivatives.
# From a = 8 on, the first term left out is below 1e-15.
_SERIES_FROM = 8.0
_SERIES = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156)
_SLOPE = tuple(-(2 * k + 1) * c for k, c in enumerate(_SERIES))
_CURVATURE = tuple(-(2 * k + 2) * c for k, c in enumerate(_SLOPE))
_EXCESS = tuple(1 / math.factorial(k) for k in range(2, 8))


def _polynomial(coefficients: Sequence[float], x: Real) -> Real:
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    total += coefficients[0]
    return total


def _series(coefficients: Sequence[float], a: Real) -> Real:
    inverse = 1.0 / a
    total = _polynomial(coefficients, inverse * inverse)
    total *= inverse
    return total


def stirling(a: Real) -> Real:
    """S(a) = log Γ(a) − (a − ½) log a + a − ½ log 2π, which is near 1/(12a).

    Small arguments step up by 8 through Γ(a + 1) = aΓ(a), which on arrays is
    faster than `scipy.special.gammaln`.
    """
    small = a < _SERIES_FROM
    if not anywhere(small):
        return _series(_SERIES, a)
    pair = a + 7.0
    pair *= a
    product = pair + 6.0  # a(a + 1)...(a + 7), multiplied from both ends
    product *= pair
    pair += 10.0
    product *= pair
    pair += 2.0
    product *= pair
    power = a + 8.0
    for _ in range(3):
        power *= power
    product /= power
    step = np.log1p(8.0 / a)
    step *= a - 0.5
    step -= 8.0
    step -= np.log(product)
    if isinstance(small, np.ndarray):
        small = small.astype(float)
        step *= small
        step += _series(_SERIES, small * 8.0 + a)
        return step
    return step + _series(_SERIES, a + 8.0)


def stirling_slope(a: Real) -> Real:
    """a·S′(a) = a(ψ(a) − log a) + ½."""
    series = _series(_SLOPE, a)
    small = a < 2 * _SERIES_FROM  # a derivative's series converges later
    if not anywhere(small):
        return series
    return where(small, a * (special.psi(a + 1.0) - np.log(a)) - 0.5, series)


def stirling_curvature(a: Real) -> Real:
    """a²·S″(a) = a²ψ′(a) − a − ½."""
    series = _series(_CURVATURE, a)
    small = a < 2 * _SERIES_FROM
    if not anywhere(small):
        return series
    return where(small, a * a * special.zeta(2, narrow(a) + 1) - a + 0.5, series)


def log_rising(a: Real, h: Real) -> Real:
    """log(Γ(a + h) / (Γ(a)·(a + h)^h)), which tends to 0 as a grows."""
    total = a + h
    log_step = where(h > -0.5 * a, np.log1p(h / a), np.log(total / a))
    return (a - 0.5) * log_step - h + (stirling(total) - stirling(a))


def excess(t: Real) -> Real:
    """exp(t) − 1 − t, to 14 digits or more even for tiny t."""
    direct = np.expm1(t) - t
    small = abs(t) < 0.01
    if not anywhere(small):
        return direct
    t = where(small, t, 0.0)
    return where(small, t * t * _polynomial(_EXCESS, t), direct)


@quiet
def exp(t: Real, out: Real = None) -> Real:
    """exp(t) as a formula's last step, where underflow to 0 is the right answer."""
    return np.exp(narrow(t), out)
