"""From a researcher's files to a tested comparison: the steps of the template and the commands."""

from scorefusion.study import figures
from scorefusion.study.checking import describe, expert_table, screen
from scorefusion.study.comparing import compare, curves, results_table, state
from scorefusion.study.fitting import BASELINE, fit
from scorefusion.study.fusing import fused_scores
from scorefusion.study.loading import load
from scorefusion.study.publishing import evaluate
from scorefusion.study.report import Report
from scorefusion.study.saving import save
from scorefusion.study.splitting import make_splits
from scorefusion.study.steps import Steps

__all__ = [
    "BASELINE",
    "Report",
    "Steps",
    "compare",
    "curves",
    "describe",
    "evaluate",
    "expert_table",
    "figures",
    "fit",
    "fused_scores",
    "load",
    "make_splits",
    "results_table",
    "save",
    "screen",
    "state",
]
