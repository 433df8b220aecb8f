"""Entropy, in a form where nothing cancels at large α."""

import numpy as np

from ._special import LOG_2PI, stirling, stirling_slope
from ._wide import Real


def entropy(alpha: Real, beta: Real, gamma: Real, delta: Real) -> Real:
    """½ + ½ log(2π/γ) + (3/2) log β + α + log Γ(α) − (α + 3/2)ψ(α)."""
    scale = beta / alpha
    gap = (0.5 - stirling_slope(alpha)) / alpha  # log α − ψ(α)
    spread = np.log(scale * np.sqrt(scale / (alpha * gamma)))
    return spread + stirling(alpha) + (alpha + 1.5) * gap + (0.5 + LOG_2PI)
