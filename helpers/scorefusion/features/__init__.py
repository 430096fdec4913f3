"""Per-expert transformers: scalings, the margin and client-dependent normalisations."""

from scorefusion.features.base import (
    FallbackWarning,
    PerExpert,
    labels,
    per_access,
    warn_of_unknown,
)
from scorefusion.features.cohort import SNorm, TNorm
from scorefusion.features.margin import Margin
from scorefusion.features.normalisation import FNorm, ZNorm
from scorefusion.features.scaling import (
    InverseTanh,
    Location,
    MedianMAD,
    MinMax,
    Original,
    Scale,
    Tanh,
)
from scorefusion.features.shrinkage import ClientLLR, ClientMean, ClientSource, ShrunkZ
from scorefusion.features.straightening import Straighten

__all__ = [
    "ClientLLR",
    "ClientMean",
    "ClientSource",
    "FNorm",
    "FallbackWarning",
    "InverseTanh",
    "Location",
    "Margin",
    "MedianMAD",
    "MinMax",
    "Original",
    "PerExpert",
    "SNorm",
    "Scale",
    "ShrunkZ",
    "Straighten",
    "TNorm",
    "Tanh",
    "ZNorm",
    "labels",
    "per_access",
    "warn_of_unknown",
]
