"""The papers' figures with controls. Every redraw counts stored decisions; nothing is refitted."""

import ipywidgets as widgets
from matplotlib.figure import Figure

from scorefusion.course.live import Live
from scorefusion.evaluation.results import Results
from scorefusion.plots.papers import comparison_figure
from scorefusion.rules.systems import PKI

NOTHING, EVERYTHING = "(none)", "(all)"


class _Explorer(Live):
    def redraw(self, change: object = None) -> None:
        self._positions = []  # the legend's width changes, so the layout is solved afresh
        super().redraw(change)


def explorer(results: Results) -> Live:
    """Pooled EPC and ROC of some systems, with the alphas at which the first two differ."""

    def draw(first: str, second: str, third: str, pairs: str, confidence: float) -> Figure:
        beside = {NOTHING: [], EVERYTHING: results.systems}.get(third, [third])
        names = [first, second, *beside]
        return comparison_figure(results.select(pairs), names, confidence=confidence / 100)

    def menu(description: str, options: list[str], value: str) -> widgets.Dropdown:
        return widgets.Dropdown(options=options, value=value, description=description)

    kinds = dict.fromkeys(task.kind for task in results.benchmark.tasks)
    return _Explorer(
        draw,
        results.label,
        first=menu("System", results.systems, PKI),
        second=menu("tested against", results.systems, "F-mean"),
        third=menu("and beside them", [NOTHING, EVERYTHING, *results.systems], "orig-svm"),
        pairs=menu("Pairs", ["all", *kinds, *results.benchmark.names], "all"),
        # In per cent, because the box beside a slider reads "95%" as 95.
        confidence=widgets.FloatSlider(
            90, min=50, max=99, step=1, readout_format=".0f", description="Confidence (%)"
        ),
    )
