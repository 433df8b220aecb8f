"""The normal-scaled inverse gamma distribution."""

from ._distribution import NormInvGam
from ._scipy_front import normal_inverse_gamma

__all__ = ["NormInvGam", "normal_inverse_gamma"]
