"""The template's three figures, laid out for any number of experts and systems."""

import math
import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from scorefusion import plots
from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import inner
from scorefusion.scores.table import by_class, experts
from scorefusion.study.checking import equal_error, evaluated
from scorefusion.study.comparing import UNCLEAR, UNTESTED
from scorefusion.study.fitting import BASELINE

_LINES = ["-", "--", ":", "-."]
_VERDICTS = {
    "better": (plots.PALETTE[0], "o"),
    "worse": (plots.PALETTE[2], "s"),
    UNCLEAR: (plots.PALETTE[7], "D"),
    UNTESTED: (plots.PALETTE[7], "x"),
}


def det(splits: list[Split]) -> Figure:
    """Each expert's DET curve on the evaluation accesses, best first."""
    table = evaluated(splits)
    rates = pd.Series({name: equal_error(table, name) for name in experts(table)}).sort_values()
    labels = [textwrap.fill(f"{name} ({rate:.2%})", 36) for name, rate in rates.items()]
    lines = sum(label.count("\n") + 1 for label in labels)
    figure, ax = plots.panels(size=(8, max(4.4, 1 + 0.21 * lines)))
    for k, (name, label) in enumerate(zip(rates.index, labels, strict=True)):
        turn, colour = divmod(k, len(plots.PALETTE))
        look = {"color": plots.PALETTE[colour], "linestyle": _LINES[turn % len(_LINES)]}
        plots.det(ax, *by_class(table, name), label=plots.plain(label), **look)
    if rates.max() > 0.3:  # such a curve would hardly enter the usual frame
        top = float(plots.det_point(0.9, 0.9)[0])
        for axis in (ax.xaxis, ax.yaxis):
            names = [label.get_text() for label in axis.get_ticklabels()]
            axis.set_ticks([*axis.get_ticklocs(), top], [*names, "90"])
    if rates.min() < 0.001:
        ax.set_title("A curve with next to no errors lies outside the frame", size=9)
    figure.legend(loc="outside right upper", title="Expert (EER)", alignment="left")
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
    """Each comparison's difference in mean HTER, inside its adjusted interval."""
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
    ax.set_xlabel("Difference in mean HTER (points); negative favours the first")
    if names:
        figure.legend(loc="outside upper right", ncols=3)
    else:
        ax.set_title("Nothing to compare")
    return figure
