"""Bayes' rule for normal data.

Data enter as four *moments*: the count n, the mean, the rounding error of that
mean, and the sum of squared deviations. Without the third, data around 1e9 would
leave β with eight digits.
"""

from ._wide import Real, where


def pool(
    n1: Real,
    mean1: Real,
    error1: Real,
    squares1: Real,
    n2: Real,
    mean2: Real,
    error2: Real,
    squares2: Real,
) -> tuple[Real, Real, Real, Real]:
    """The moments of two data sets together."""
    n = n1 + n2
    divisor = n + (n == 0)
    gap = (mean2 - mean1) + (error2 - error1)
    # Step from the heavier mean, so that a distant light one costs no digits.
    second = n2 > n1
    start = where(second, mean2, mean1)
    step = where(second, error2, error1) + where(second, -n1, n2) * gap / divisor
    mean = start + step
    between = n1 * n2 / divisor * gap * gap
    return n, mean, step - (mean - start), squares1 + squares2 + between


def update(
    alpha: Real, beta: Real, gamma: Real, delta: Real, n: Real, *others: Real
) -> tuple[Real, Real, Real, Real]:
    """The posterior: the prior acts as γ earlier values with mean δ."""
    gamma, delta, _, squares = pool(gamma, delta, 0.0, 0.0, n, *others)
    return alpha + 0.5 * n, beta + 0.5 * squares, gamma, delta
