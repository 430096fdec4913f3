"""The figures of the template and of ``scorefusion evaluate``, for any number of experts."""

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from scorefusion import plots
from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import inner
from scorefusion.scores.table import bona_fide, by_class, experts
from scorefusion.study.checking import classes, equal_error, evaluated, scores_of
from scorefusion.study.comparing import UNCLEAR, UNTESTED
from scorefusion.study.fitting import BASELINE

_LARGEST = 1e30  # beyond this, a score is a code for a failure, and cannot be drawn to scale
_LINES = ["-", "--", ":", "-."]
_CLASSES = [("client", plots.CLIENT), ("impostor", plots.IMPOSTOR), ("attack", plots.ATTACK)]
_VERDICTS = {
    "better": (plots.PALETTE[0], "o"),
    "worse": (plots.PALETTE[2], "s"),
    UNCLEAR: (plots.PALETTE[7], "D"),
    UNTESTED: (plots.PALETTE[7], "x"),
}


def det(splits: list[Split]) -> Figure:
    """Each expert's DET curve on the evaluation accesses, best first."""
    table = evaluated(splits)
    rates = pd.Series({name: equal_error(table, name) for name in experts(table)})
    rates = rates.dropna().sort_values()
    labels = [textwrap.fill(f"{name} ({rate:.2%})", 36) for name, rate in rates.items()]
    lines = sum(label.count("\n") + 1 for label in labels)
    figure, ax = plots.panels(size=(8, max(4.4, 1 + 0.21 * lines)))
    for name, label in zip(rates.index, labels, strict=True):
        look = _look(experts(table).index(name))
        plots.det(ax, *classes(table, name), label=plots.plain(label), **look)
    if rates.max() > 0.3:  # such a curve would hardly enter the usual frame
        top = float(plots.det_point(0.9, 0.9)[0])
        for axis in (ax.xaxis, ax.yaxis):
            names = [label.get_text() for label in axis.get_ticklabels()]
            axis.set_ticks([*axis.get_ticklocs(), top], [*names, "90"])
    if rates.min() < 0.001:
        ax.set_title("A curve with next to no errors lies outside the frame", size=9)
    figure.legend(loc="outside right upper", title="Expert (EER)", alignment="left")
    return figure


def _look(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(plots.PALETTE))
    return {"color": plots.PALETTE[colour], "linestyle": _LINES[turn % len(_LINES)]}


def scores(table: pd.DataFrame) -> Figure:
    """One panel per expert: the density of each class's scores."""
    names = experts(table)
    columns = min(len(names), max(2 if len(names) == 4 else 3, math.isqrt(len(names))))
    rows = math.ceil(len(names) / columns)
    size = max(6, 3.2 * columns), 0.9 + 2.3 * rows
    figure, grid = plots.panels(columns, rows, size, squeeze=False)
    for ax, name in zip(grid.flat, names, strict=False):
        y = scores_of(table, name)
        y[np.abs(y) > _LARGEST] = np.nan
        parts = [part[np.isfinite(part)] for part in (*by_class(table, y), y[~bona_fide(table)])]
        # One wild score must not squeeze all the others into a single bar.
        ends = [np.quantile(p, [0.0005, 0.9995], method="nearest") for p in parts if p.size]
        low, high = np.min(ends or 0), np.max(ends or 0)
        room = 0 if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1  # for a constant
        edges = np.linspace(low - room, high + room, 61)
        for part, (kind, colour) in zip(parts, _CLASSES, strict=True):
            if part.size:
                density = np.histogram(part, edges)[0] / part.size / np.diff(edges)
                ax.stairs(density, edges, fill=True, alpha=0.55, color=colour, label=kind)
        ax.set(title=plots.plain(textwrap.fill(str(name), 30)), xlabel="Score")
    for ax in grid.flat[len(names) :]:
        ax.remove()
    for ax in grid[:, 0]:
        ax.set_ylabel("Density within the class")
    kinds = {patch.get_label(): patch for ax in figure.axes for patch in ax.patches}
    figure.legend(handles=list(kinds.values()), loc="outside upper right", ncols=3)
    return figure


def cmc(curves: pd.DataFrame) -> Figure:
    """Each expert's share of searches whose mate is within each rank."""
    figure, ax = plots.panels(size=(8, max(4.4, 1 + 0.21 * curves.shape[1])))
    for k, (name, curve) in enumerate(curves.items()):
        label = plots.plain(textwrap.fill(f"{name} ({curve.iloc[0]:.2%})", 36))
        ax.step(curve.index, 100 * curve, where="post", label=label, **_look(k))
    ax.set(xscale="log", xlabel="Rank", ylabel="Searches with the mate within that rank (%)")
    ax.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right upper", title="Expert (rank 1)", alignment="left")
    return figure


def epcs(curves: pd.DataFrame) -> Figure:
    """One panel per system: its EPC inside its interval, with the baseline's for reference."""
    curves = inner(curves)
    names = list(curves["system"].unique())
    columns = min(len(names), 5 if len(names) > 12 else 4)
    rows = math.ceil(len(names) / columns)
    size = max(5, 2.2 * columns), 1.3 + 1.9 * rows
    figure, grid = plots.panels(columns, rows, size, sharey=True, squeeze=False)
    baseline = curves[curves["system"] == BASELINE]
    for ax, name in zip(grid.flat, names, strict=False):
        plots.epc(ax, curves[curves["system"] == name])
        ax.plot(baseline["alpha"], 100 * baseline["hter"], color=plots.PALETTE[0], linewidth=0.8)
        ax.set(title=plots.plain(name), xlabel="", ylabel="")
        ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    for ax in grid.flat[len(names) :]:
        ax.remove()
    _scale(grid[0, 0], 100 * curves["low"].min(), 100 * curves["high"].max())
    for ax in grid[:, 0]:
        ax.set_ylabel("HTER (%)")
    for ax in figure.axes[-columns:]:
        ax.set_xlabel(r"Cost weight $\alpha$")
    figure.suptitle(f"Band: interval at each $\\alpha$. Thin line: {BASELINE}.", size=10)
    return figure


def _scale(ax: Axes, lowest: float, highest: float) -> None:
    """A log scale where a poor system would squash the good ones, unless a rate is zero."""
    if 0 < 8 * lowest < highest:
        ax.set(yscale="log", ylim=(lowest / 1.1, highest * 1.1))
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_locator(NullLocator())
    else:
        top = max(1.05 * highest, 0.1)
        ax.set_ylim(-top / 25, top)  # a curve at zero stays clear of the axis


def differences(comparisons: pd.DataFrame) -> Figure:
    """Each comparison's difference, inside its adjusted interval."""
    figure, ax = plots.panels(size=(8, 1.6 + 0.27 * max(len(comparisons), 2)))
    ax.axvline(0, color="black", linewidth=0.8)
    for verdict, (colour, marker) in _VERDICTS.items():
        rows = np.flatnonzero(comparisons["verdict"] == verdict)
        if rows.size:
            chosen = comparisons.iloc[rows]
            ax.hlines(rows, chosen["low (points)"], chosen["high (points)"], color=colour)
            ax.plot(chosen["difference (points)"], rows, marker, color=colour, label=verdict)
    names = [plots.plain(f"{row.system} − {row.against}") for row in comparisons.itertuples()]
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    measure = comparisons.attrs.get("measure", "hter").upper()
    ax.set_xlabel(f"Difference in mean {measure} (points); negative favours the first")
    if names:
        figure.legend(loc="outside upper right", ncols=3)
    else:
        ax.set_title("Nothing to compare")
    return figure
