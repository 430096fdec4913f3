"""The papers' figures with controls. Every redraw counts stored decisions; nothing is refitted."""

import functools

import ipywidgets as widgets
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import hter_test
from scorefusion.plots.papers import mark_significant
from scorefusion.rules.systems import PKI

NOTHING = "(none)"


def explorer(results: Results) -> Live:
    """Pooled EPC and ROC of two or three systems, with the alphas at which the first two differ."""

    @functools.cache
    def curve(pairs: str, system: str) -> pd.DataFrame:
        return results.select(pairs).epc(system)

    def draw(first: str, second: str, third: str, pairs: str, confidence: float) -> Figure:
        names = [name for name in dict.fromkeys([first, second, third]) if name != NOTHING]
        curves = pd.concat([curve(pairs, name) for name in names])
        figure, (left, right) = plots.panels(2, size=(10, 4.2))
        plots.epc(left, curves)
        plots.roc(right, curves)
        test = hter_test(results.select(pairs), first, second, confidence)
        mark_significant(left, test, first, second, confidence)
        low, high = left.get_ylim()
        left.set(title=f"EPC: {pairs}", ylim=(low, high + 0.3 * (high - low)))
        left.yaxis.set_major_formatter("{x:.2f}")
        left.legend(loc="upper center", frameon=True, edgecolor="none", framealpha=1)
        right.set_title("ROC")
        return figure

    def menu(description: str, options: list[str], value: str) -> widgets.Dropdown:
        return widgets.Dropdown(options=options, value=value, description=description)

    kinds = dict.fromkeys(task.kind for task in results.benchmark.tasks)
    return Live(
        draw,
        results.label,
        first=menu("System", results.systems, PKI),
        second=menu("tested against", results.systems, "F-mean"),
        third=menu("and beside them", [NOTHING, *results.systems], "orig-svm"),
        pairs=menu("Pairs", ["all", *kinds, *results.benchmark.names], "all"),
        confidence=widgets.FloatSlider(
            0.9, min=0.5, max=0.99, step=0.01, readout_format=".0%", description="Confidence"
        ),
    )
