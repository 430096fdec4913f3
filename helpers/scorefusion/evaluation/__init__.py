"""Running systems on benchmarks, counting their errors, and testing the differences."""

from scorefusion.evaluation.bootstrap import bootstrap_headline, bootstrap_interval
from scorefusion.evaluation.significance import hter_interval

__all__ = ["bootstrap_headline", "bootstrap_interval", "hter_interval"]
