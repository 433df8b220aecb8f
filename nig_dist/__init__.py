"""The normal-scaled inverse gamma distribution."""

from ._comparison import mean_difference, prob_best, variance_ratio
from ._distribution import NormInvGam
from ._region import CredibleRegion
from ._scipy_front import normal_inverse_gamma
from ._statistics import NormalStats
from ._summary import Summary

__all__ = [
    "CredibleRegion",
    "NormInvGam",
    "NormalStats",
    "Summary",
    "mean_difference",
    "normal_inverse_gamma",
    "prob_best",
    "variance_ratio",
]
