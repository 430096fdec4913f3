"""What the experiments show: the papers' claims, the ladder and the coverage study."""

from scorefusion.findings.claims import judge
from scorefusion.findings.settings import Settings

__all__ = ["Settings", "judge"]
