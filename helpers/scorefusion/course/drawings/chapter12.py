"""Chapter 12: each group's error rates at one shared threshold."""

from collections.abc import Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import scorefusion as sf
from scorefusion import plots
from scorefusion.course import Course, Live
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import experts

TARGETS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05]
LARGEST = 5  # groups, which is as many curves as can be told apart
MARKERS = "osD^v"


def shared_threshold(course: Course, trials: pd.DataFrame, columns: Sequence[str]) -> Live:
    """The DET curves of each column's largest groups, and where one threshold puts each group."""
    names = experts(trials)
    thresholds = {
        (name, far): sf.threshold_at_far(*classes, far)
        for name in names
        for classes in [sf.by_class(trials, name)]
        for far in TARGETS
    }
    scores: dict[tuple[str, str], dict[str, SortedScores]] = {}
    for column in columns:
        people = trials.groupby(column, observed=True)["claimed_id"].nunique().nlargest(LARGEST)
        for group, count in people.items():
            rows = trials[trials[column] == group]
            for name in names:
                label = f"{plots.plain(group)} ({count} speakers)"
                scores.setdefault((name, column), {})[label] = SortedScores(
                    *sf.by_class(rows, name)
                )

    def draw(expert: str, column: str, far: float) -> Figure:
        figure, ax = plots.panels(size=(8, 4.2))
        for (label, group), marker in zip(scores[expert, column].items(), MARKERS, strict=False):
            ranks = np.geomspace(1, group.ni, 150).astype(int)
            (line,) = ax.plot(*plots.det_point(*group.rates(group.impostor[-ranks])), lw=1.2)
            rates = group.rates(thresholds[expert, far])
            text = f"{label}\nFAR {rates[0]:.2%}, FRR {rates[1]:.1%}"
            ax.plot(*plots.det_point(*rates), marker, color=line.get_color(), ms=8, label=text)
        ax.axvline(plots.det_point(far, far)[0], color=plots.NEUTRAL, ls=":", label="overall FAR")
        across, up = np.array([0.01, 0.1, 1, 5, 20]), np.array([0.5, 1, 2, 5, 10, 20, 50])
        x, y = plots.det_point(across / 100, up / 100)
        ax.set_xticks(x, [f"{tick:g}" for tick in across])
        ax.set_yticks(y, [f"{tick:g}" for tick in up])
        ax.set(xlabel="FAR (%)", ylabel="FRR (%)", xlim=x[[0, -1]], ylim=y[[0, -1]])
        ax.legend(loc="upper right", frameon=True, edgecolor="none", labelspacing=0.7)
        return figure

    return Live(
        draw,
        course.label,
        expert=widgets.Dropdown(options=names, value=names[-1], description="Verifier"),
        column=widgets.Dropdown(
            options=[(column.removeprefix("info:"), column) for column in columns],
            description="Groups",
        ),
        far=widgets.SelectionSlider(
            options=[(f"{100 * far:g}%", far) for far in TARGETS],
            value=0.01,
            description="Overall FAR",
        ),
    )
