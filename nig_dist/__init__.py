"""The normal-scaled inverse gamma distribution."""

from ._distribution import NormInvGam
from ._region import CredibleRegion
from ._scipy_front import normal_inverse_gamma
from ._summary import Summary

__all__ = ["CredibleRegion", "NormInvGam", "Summary", "normal_inverse_gamma"]
