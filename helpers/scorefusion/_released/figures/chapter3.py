"""Chapter 3: the plane of two experts' scores, and the boundaries that fusion rules draw on it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.base import clone

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation.experiment import run
from scorefusion.evaluation.results import Results
from scorefusion.features import Scale
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.table import Bools, Floats

KINDS = {"multimodal": (plots.PALETTE[0], "o"), "intramodal": (plots.PALETTE[2], "s")}
GRID = 150  # points along each side of the plane


def scaled_pair(split: Split, pair: Sequence[str]) -> Split:
    """Two experts' scores in both tables, scaled by the development table alone."""
    development, evaluation = (table[["is_client", *pair]] for table in split)
    scale = Scale().fit(development)
    return Split(scale.transform(development), scale.transform(evaluation))


def _accesses(ax: Axes, table: pd.DataFrame, pair: Sequence[str]) -> None:
    """One dot per access, on axes that hold them all."""
    points, is_client = table[list(pair)].to_numpy(), table["is_client"].to_numpy()
    ax.plot(*points[~is_client].T, ".", color=plots.IMPOSTOR, ms=3, mew=0, label="impostor")
    ax.plot(*points[is_client].T, ".", color=plots.CLIENT, ms=6, mew=0, label="client")
    pad = 0.05 * np.ptp(points, axis=0)
    xlim, ylim = zip(points.min(axis=0) - pad, points.max(axis=0) + pad, strict=True)
    ax.set(xlim=xlim, ylim=ylim, xlabel=f"{pair[0]} (scaled score)")
    ax.set_ylabel(f"{pair[1]} (scaled score)")
    ax.grid(False)


def _region(ax: Axes, excess: Callable[[Floats], Floats]) -> None:
    """Tint the part of the axes where a function of the points is positive, and outline it."""
    x, y = np.meshgrid(np.linspace(*ax.get_xlim(), GRID), np.linspace(*ax.get_ylim(), GRID))
    z = excess(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    ax.contourf(x, y, z, [0, np.inf], colors=plots.CLIENT, alpha=0.1)
    ax.contour(x, y, z, [0], colors="black", linewidths=1.3, zorder=4)


def errors(fusion: Fusion, table: pd.DataFrame) -> tuple[Bools, Bools]:
    """Which accesses a fitted system falsely accepts, and which it falsely rejects."""
    accepted, is_client = fusion.predict(table, alpha=0.5), table["is_client"].to_numpy()
    return accepted & ~is_client, ~accepted & is_client


def _decisions(ax: Axes, name: str, fusion: Fusion, table: pd.DataFrame) -> None:
    def excess(points: Floats) -> Floats:
        grid = pd.DataFrame(points, columns=fusion.experts_)
        return fusion.decision_function(grid) - fusion.threshold_at(0.5)

    _accesses(ax, table, fusion.experts_)
    _region(ax, excess)
    fa, fr = errors(fusion, table)
    points, is_client = table[fusion.experts_].to_numpy(), table["is_client"].to_numpy()
    ax.plot(*points[fa].T, "x", color="#7A3500", ms=3.5, mew=0.7, label="false acceptance")
    ax.plot(*points[fr].T, "o", color="black", mfc="none", ms=7, label="false rejection")
    hter = (fa[~is_client].mean() + fr[is_client].mean()) / 2
    ax.set_title(f"{name}\n{fa.sum()} FA, {fr.sum()} FR, HTER {hter:.2%}")


def _legend(figure: Figure, ax: Axes) -> None:
    legend = figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=4)
    for line in legend.get_lines():
        line.set_markersize(max(line.get_markersize(), 7))


def three_judges(table: pd.DataFrame) -> Figure:
    """A few invented accesses, judged by the sign of ``face``, of ``voice`` and of their mean."""
    judges = {"Face alone": [1, 0], "Voice alone": [0, 1], "Their mean": [0.5, 0.5]}
    figure, axes = plots.panels(3, sharey=True)
    points, is_client = table[["face", "voice"]].to_numpy(), table["is_client"].to_numpy()
    for ax, (name, w) in zip(axes, judges.items(), strict=True):
        ax.plot(*points[~is_client].T, "s", color=plots.IMPOSTOR, label="impostor")
        ax.plot(*points[is_client].T, "o", color=plots.CLIENT, label="client")
        wrong = (points @ w > 0) != is_client
        ax.plot(*points[wrong].T, "o", color="black", mfc="none", ms=12, label="error")
        ax.set(xlim=(-3, 3), ylim=(-3, 3), xlabel="Face score", title=name)
        _region(ax, partial(np.dot, b=w))
    axes[0].set_ylabel("Voice score")
    _legend(figure, axes[0])
    return figure


def clouds(split: Split, pairs: Mapping[str, Sequence[str]]) -> Figure:
    """Each pair's development accesses, with the correlation of its impostor scores."""
    figure, axes = plots.panels(len(pairs), size=(10, 4.6))
    for ax, (kind, pair) in zip(axes, pairs.items(), strict=True):
        table = scaled_pair(split, pair).development
        _accesses(ax, table, pair)
        ax.set_title(f"{kind.capitalize()}: impostor correlation {correlation(table, pair):.2f}")
    _legend(figure, axes[0])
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
        _decisions(ax, name, clone(fusion).fit(development), evaluation)
        ax.label_outer()
    _legend(figure, axes.flat[0])
    return figure


def live_boundary(course: Course, systems: Mapping[str, Fusion], start: Sequence[str]) -> Live:
    """Choose a pair and a system; every redraw fits it on the first fold."""
    tasks = course.benchmark.tasks
    pairs = {f"{' + '.join(task.experts)} ({task.kind})": tuple(task.experts) for task in tasks}

    def draw(pair: Sequence[str], system: str) -> Figure:
        development, evaluation = scaled_pair(course.split, pair)
        figure, ax = plots.panels(size=(7, 5))
        _decisions(ax, system, clone(systems[system]).fit(development), evaluation)
        ax.yaxis.set_major_formatter("{x:5.1f}")
        _legend(figure, ax)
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
