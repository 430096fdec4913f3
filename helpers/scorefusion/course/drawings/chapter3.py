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
from scorefusion.datasets.splits import Split
from scorefusion.features import Scale
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.table import Bools, Floats

GRID = 150  # points along each side of the plane


def scaled_pair(split: Split, pair: Sequence[str]) -> Split:
    """Two experts' scores in both tables, scaled by the development table alone."""
    development, evaluation = (table[["is_client", *pair]] for table in split)
    scale = Scale().fit(development)
    return Split(scale.transform(development), scale.transform(evaluation))


def accesses(ax: Axes, table: pd.DataFrame, pair: Sequence[str]) -> None:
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


def errors(fusion: Fusion, table: pd.DataFrame, alpha: float = 0.5) -> tuple[Bools, Bools]:
    """Which accesses a fitted system falsely accepts, and which it falsely rejects."""
    accepted, is_client = fusion.predict(table, alpha), table["is_client"].to_numpy()
    return accepted & ~is_client, ~accepted & is_client


def decisions(ax: Axes, name: str, fusion: Fusion, table: pd.DataFrame, alpha: float = 0.5) -> None:
    """A fitted system's boundary over a table's accesses, with its errors marked and counted."""

    def excess(points: Floats) -> Floats:
        grid = pd.DataFrame(points, columns=fusion.experts_)
        return fusion.decision_function(grid) - fusion.threshold_at(alpha)

    accesses(ax, table, fusion.experts_)
    _region(ax, excess)
    fa, fr = errors(fusion, table, alpha)
    points, is_client = table[fusion.experts_].to_numpy(), table["is_client"].to_numpy()
    ax.plot(*points[fa].T, "x", color="#7A3500", ms=3.5, mew=0.7, label="false acceptance")
    ax.plot(*points[fr].T, "o", color="black", mfc="none", ms=7, label="false rejection")
    hter = (fa[~is_client].mean() + fr[is_client].mean()) / 2
    ax.set_title(f"{name}\n{fa.sum()} FA, {fr.sum()} FR, HTER {hter:.2%}")


def legend(figure: Figure, ax: Axes) -> None:
    """One panel's legend above the figure, with dots large enough to see."""
    key = figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=4)
    for line in key.get_lines():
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
    legend(figure, axes[0])
    return figure


def rules_on_pairs(
    course: Course, systems: Mapping[str, Fusion], pairs: Sequence[Sequence[str]]
) -> Live:
    """Live: a system's boundary for a pair and an alpha. All are fitted first, on one fold."""
    splits = {" + ".join(pair): scaled_pair(course.split, pair) for pair in pairs}
    fitted = {
        (pair, name): clone(fusion).fit(split.development)
        for pair, split in splits.items()
        for name, fusion in systems.items()
    }

    def draw(pair: str, system: str, alpha: float) -> Figure:
        figure, ax = plots.panels(size=(7, 5))
        decisions(ax, system, fitted[pair, system], splits[pair].evaluation, alpha)
        ax.yaxis.set_major_formatter("{x:5.1f}")
        legend(figure, ax)
        return figure

    return Live(
        draw,
        f"{course.label}, first fold",
        pair=widgets.Dropdown(options=list(splits), description="Pair"),
        system=widgets.Dropdown(options=list(systems), description="System"),
        alpha=widgets.SelectionSlider(
            options=[0.1, 0.3, 0.5, 0.7, 0.9], value=0.5, description="α"
        ),
    )
