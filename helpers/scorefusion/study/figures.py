"""The figures of the template and of ``scorefusion evaluate``, for any number of experts."""

from __future__ import annotations

import math
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import AutoLocator
from pandas import DataFrame
from scipy.special import ndtri

from scorefusion import plots
from scorefusion.scores.accesses import HUGE
from scorefusion.scores.metrics import inner
from scorefusion.scores.table import memberships
from scorefusion.study.experts import Splits, classes, equal_errors, evaluated, scores_of
from scorefusion.study.fitting import BASELINE

MOST_DRAWN = 32  # of more experts than this, a figure shows the best
_WIDE_TICKS = np.array([0.1, 1, 10, 50, 90])  # per cent
_BARS = {"density": True, "histtype": "stepfilled", "alpha": 0.55}
_LOOKS = cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=plots.PALETTE)
_CLASSES = {"client": plots.CLIENT, "impostor": plots.IMPOSTOR, "attack": plots.ATTACK}


def det(splits: Splits) -> Figure:
    """Each expert's DET curve on the evaluation accesses, best first."""
    table = evaluated(splits)
    rates = _best(table)
    figure, ax, labels = _for_curves(rates)
    for name, label in labels.items():
        plots.det(ax, *classes(table, name), label=label)
    if rates.max() > 0.3:  # such a curve would hardly enter the usual frame
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(ndtri(_WIDE_TICKS / 100), _WIDE_TICKS)
    if rates.min() < 0.001:
        ax.set_title("A curve with next to no errors lies outside the frame", size=9)
    figure.legend(loc="outside right upper", title="Expert (EER)", alignment="left")
    return figure


def _best(table: DataFrame) -> pd.Series:
    return equal_errors(table).nsmallest(MOST_DRAWN).dropna()


def _grid(count: int, width: float, **options: Any) -> tuple[Figure, Any]:
    """A figure with this many panels of about this width, in inches."""
    columns = min(count, max(3, math.isqrt(count) + 1))
    rows = math.ceil(count / columns)
    size = max(6, width * columns), 1 + 0.75 * width * rows
    figure, grid = plots.panels(columns, rows, size, squeeze=False, **options)
    for ax in grid.flat[count:]:
        ax.remove()
    return figure, grid


def _for_curves(rates: pd.Series) -> tuple[Figure, Any, Any]:
    """A figure as high as its legend, axes on which no two curves look alike, and the labels."""
    labels = {name: _wrapped(f"{name} ({rate:.2%})", 36) for name, rate in rates.items()}
    lines = sum(len(label.splitlines()) for label in labels.values())
    figure, ax = plots.panels(size=(8, max(4.4, 1 + 0.21 * lines)))
    ax.set_prop_cycle(_LOOKS)
    return figure, ax, labels


def _wrapped(text: str, width: int) -> str:
    return plots.plain(textwrap.fill(text, width))


def scores(table: DataFrame) -> Figure:
    """One panel per expert: the density of each class's scores."""
    names = _best(table).index
    figure, grid = _grid(len(names), 3.2)
    for ax, name in zip(grid.flat, names, strict=False):
        y = scores_of(table, name)
        parts = {kind: y[rows & (np.abs(y) < HUGE)] for kind, rows in memberships(table).items()}
        parts = {kind: part for kind, part in parts.items() if part.size}
        # One wild score must not squeeze all the others into a single bar.
        ends = [np.quantile(part, [0.0005, 0.9995], method="nearest") for part in parts.values()]
        span = AutoLocator().nonsingular(*np.quantile(ends or 0, [0, 1]))  # even of a constant
        for kind, part in parts.items():
            ax.hist(part, 60, range=span, **_BARS, color=_CLASSES[kind], label=kind)
        ax.set(title=_wrapped(str(name), 30), xlabel="Score")
    figure.supylabel("Density within the class", size=11)
    figure.legend(handles=grid[0, 0].patches, loc="outside upper right", ncols=3)
    return figure


def cmc(curves: DataFrame) -> Figure:
    """Each expert's share of searches whose mate is within each rank."""
    figure, ax, labels = _for_curves(curves.iloc[0].nlargest(MOST_DRAWN))
    for name, label in labels.items():
        ax.step(curves.index, 100 * curves[name], where="post", label=label)
    ax.set(xscale="log", xlabel="Rank", ylabel="Searches with the mate within that rank (%)")
    ax.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside right upper", title="Expert (rank 1)", alignment="left")
    return figure


def epcs(curves: DataFrame) -> Figure:
    """One panel per system: its EPC inside its interval, with the baseline's for reference."""
    curves = inner(curves)
    systems = list(curves.groupby("system", sort=False))[-MOST_DRAWN:]
    figure, grid = _grid(len(systems), 2.4, sharey=True)
    baseline = curves[curves["system"] == BASELINE]
    for ax, (name, curve) in zip(grid.flat, systems, strict=False):
        plots.epc(ax, curve)
        ax.plot(baseline["alpha"], 100 * baseline["hter"], color=plots.PALETTE[0], linewidth=0.8)
        ax.set(title=_wrapped(name, 22), xlabel=r"Cost weight $\alpha$", ylabel="")
    hter = curves["hter"]
    if 0 < 8 * hter.min() < hter.max():  # a poor system would squash the rest
        grid[0, 0].set(yscale="log", ylim=(100 * hter.min() / 3, 100 * hter.max() * 2))
        grid[0, 0].yaxis.set_major_formatter("{x:g}")
    figure.supylabel("HTER (%)", size=11)
    if len(baseline):
        figure.suptitle(f"Band: interval at each $\\alpha$. Thin line: {BASELINE}.", size=10)
    return figure


def differences(comparisons: DataFrame) -> Figure:
    """Each comparison's difference, inside its adjusted interval. One that crosses 0 is unclear."""
    figure, ax = plots.panels(size=(8, 1.6 + 0.27 * max(len(comparisons), 2)))
    ax.axvline(0, color="black", linewidth=0.8)
    names = comparisons["system"] + " − " + comparisons["against"]
    names = names.mask(comparisons["keeping out"] == "attacks", names + ", attacks").map(
        plots.plain
    )
    ax.hlines(names, comparisons["low (points)"], comparisons["high (points)"], plots.NEUTRAL)
    ax.plot(comparisons["difference (points)"], names, "o", color=plots.NEUTRAL)
    ax.invert_yaxis()
    measure = comparisons.attrs.get("measure", "hter").upper()
    ax.set_xlabel(f"Difference in mean {measure} (points); negative favours the first")
    return figure
