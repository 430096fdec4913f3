"""The steps of the template notebook: from a researcher's files to a tested comparison."""

from scorefusion.study import figures
from scorefusion.study.checking import describe, expert_table, screen
from scorefusion.study.comparing import compare, curves, results_table, state
from scorefusion.study.fitting import BASELINE, fit
from scorefusion.study.loading import load
from scorefusion.study.report import Report
from scorefusion.study.saving import save
from scorefusion.study.splitting import make_splits

__all__ = [
    "BASELINE",
    "Report",
    "compare",
    "curves",
    "describe",
    "expert_table",
    "figures",
    "fit",
    "load",
    "make_splits",
    "results_table",
    "save",
    "screen",
    "state",
]
