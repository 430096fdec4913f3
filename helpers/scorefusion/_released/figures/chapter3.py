"""Figures that only the released chapter 3 calls, and the old names of those that remain."""

from collections.abc import Mapping, Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone

from scorefusion import plots
from scorefusion.course.drawings.chapter3 import GRID as GRID
from scorefusion.course.drawings.chapter3 import accesses, decisions, legend, scaled_pair
from scorefusion.course.drawings.chapter3 import errors as errors
from scorefusion.course.drawings.chapter3 import three_judges as three_judges
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation.experiment import run
from scorefusion.evaluation.results import Results
from scorefusion.rules.fusion import Fusion

KINDS = {"multimodal": (plots.PALETTE[0], "o"), "intramodal": (plots.PALETTE[2], "s")}


def clouds(split: Split, pairs: Mapping[str, Sequence[str]]) -> Figure:
    """Each pair's development accesses, with the correlation of its impostor scores."""
    figure, axes = plots.panels(len(pairs), size=(10, 4.6))
    for ax, (kind, pair) in zip(axes, pairs.items(), strict=True):
        table = scaled_pair(split, pair).development
        accesses(ax, table, pair)
        ax.set_title(f"{kind.capitalize()}: impostor correlation {correlation(table, pair):.2f}")
    legend(figure, axes[0])
    return figure


def correlation(table: pd.DataFrame, pair: Sequence[str]) -> float:
    """The correlation between two experts' impostor scores."""
    return float(table.loc[~table["is_client"], list(pair)].corr().iloc[0, 1])


def gains(results: Results, system: str) -> pd.DataFrame:
    """For each pair: its kind, and the headline HTER ``fused`` and of its ``better`` expert."""
    tasks = results.benchmark.tasks
    alone = {name: Task(name, [name], task.splits) for task in tasks for name in task.experts}
    singles = run(Benchmark(results.label, list(alone.values())), ["orig-mean"], results.alphas)
    single = {name: singles.select(name).headline().item() for name in alone}
    rows = {
        task.name: {
            "kind": task.kind,
            "better": min(single[name] for name in task.experts),
            "fused": results.select(task.name).headline()[system],
        }
        for task in tasks
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def gain_plot(pairs: pd.DataFrame) -> Figure:
    """The table of ``gains``: a pair below the diagonal beats its better expert."""
    figure, ax = plots.panels(size=(7, 4.4))
    top = 108 * pairs[["better", "fused"]].max(axis=None)
    ax.plot([0, top], [0, top], color=plots.NEUTRAL, linewidth=1, label="no gain")
    for kind, (colour, marker) in KINDS.items():
        rows = 100 * pairs.loc[pairs["kind"] == kind, ["better", "fused"]]
        ax.plot(rows["better"], rows["fused"], marker, color=colour, alpha=0.8, label=kind)
    ax.set(xlim=(0, top), ylim=(0, top), xlabel="Headline HTER of the better expert alone (%)")
    ax.set_ylabel("Headline HTER of the pair's mean (%)")
    ax.legend(loc="upper left")
    return figure


def boundaries(split: Split, pair: Sequence[str], systems: Mapping[str, Fusion]) -> Figure:
    """Each system, fitted on the development table, over the evaluation accesses."""
    development, evaluation = scaled_pair(split, pair)
    rows = -(-len(systems) // 3)
    figure, axes = plots.panels(3, rows, (10, 0.9 + 3.2 * rows), sharex=True, sharey=True)
    for ax, (name, fusion) in zip(axes.flat, systems.items(), strict=False):
        decisions(ax, name, clone(fusion).fit(development), evaluation)
        ax.label_outer()
    legend(figure, axes.flat[0])
    return figure


def live_boundary(course: Course, systems: Mapping[str, Fusion], start: Sequence[str]) -> Live:
    """Choose a pair and a system; every redraw fits it on the first fold."""
    tasks = course.benchmark.tasks
    pairs = {f"{' + '.join(task.experts)} ({task.kind})": tuple(task.experts) for task in tasks}

    def draw(pair: Sequence[str], system: str) -> Figure:
        development, evaluation = scaled_pair(course.split, pair)
        figure, ax = plots.panels(size=(7, 5))
        decisions(ax, system, clone(systems[system]).fit(development), evaluation)
        ax.yaxis.set_major_formatter("{x:5.1f}")
        legend(figure, ax)
        return figure

    wide = {"width": "max-content"}
    return Live(
        draw,
        f"{course.label}, first fold",
        pair=widgets.Dropdown(options=pairs, value=tuple(start), description="Pair", layout=wide),
        system=widgets.Dropdown(options=list(systems), description="Rule"),
    )


def quality_shares(w: Sequence[float], q2: float) -> Figure:
    """Expert 1's share of the total weight as its quality varies and expert 2's stays put."""
    figure, ax = plots.panels()
    q1 = np.linspace(0, 1, 101)
    added, multiplied = (w[0] + q1, w[1] + q2), (w[0] * q1, w[1] * q2)
    for label, (one, two), line in [("$w_i + q_i$", added, "-"), ("$w_i q_i$", multiplied, "--")]:
        ax.plot(q1, one / (one + two), line, label=label)
    ax.axhline(w[0] / sum(w), color=plots.NEUTRAL, linewidth=1, linestyle=":", label="$w_i$ alone")
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=f"Quality of expert 1, $q_1$ (with $q_2$ = {q2})")
    ax.set_ylabel("Expert 1's share of the weight")
    ax.legend(loc="lower right")
    return figure
