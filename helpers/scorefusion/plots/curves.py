"""Systems along alpha: pooled EPC, pooled ROC, and a difference with its interval."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import ArrayLike

from scorefusion.plots.style import NEUTRAL, look, plain
from scorefusion.scores.metrics import inner, is_inner

ALPHA_LABEL = r"$\alpha$ (weight of false acceptances)"


def epc(ax: Axes, curves: pd.DataFrame) -> None:
    """HTER against alpha for each ``system``, with a band where there are ``low`` and ``high``."""
    for name, curve in inner(curves).groupby("system", sort=False):
        (line,) = ax.plot(curve["alpha"], 100 * curve["hter"], label=plain(name), **look(name))
        if "low" in curve:
            _band(ax, curve, line.get_color())
    ax.set(xlabel=ALPHA_LABEL, ylabel="HTER (%)", xlim=(0, 1))


def roc(ax: Axes, curves: pd.DataFrame) -> None:
    """FRR against FAR on log axes, traced by alpha, for each ``system``. Zeros are left out."""
    for name, curve in inner(curves).groupby("system", sort=False):
        shown = curve[(curve["far"] > 0) & (curve["frr"] > 0)]
        ax.plot(100 * shown["far"], 100 * shown["frr"], label=plain(name), **look(name))
    if not any(np.size(line.get_xdata()) for line in ax.lines):
        ax.set(xlim=(0.01, 10), ylim=(0.01, 10))
    ax.set(xlabel="FAR (%)", ylabel="FRR (%)", xscale="log", yscale="log")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())


def difference(ax: Axes, test: pd.DataFrame, color: str = NEUTRAL, **line: Any) -> None:
    """A test's ``difference`` against alpha, in percentage points, inside its interval."""
    test = inner(test)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.plot(test["alpha"], 100 * test["difference"], color=color, **line)
    _band(ax, test, color)
    ax.set(xlabel=ALPHA_LABEL, ylabel="HTER difference (points)", xlim=(0, 1))


def shade(
    ax: Axes, alphas: ArrayLike, where: ArrayLike, label: str, color: str = "#F0E442"
) -> None:
    """Tint the stretch around each of the evenly spaced alphas at which ``where`` is true."""
    alphas = np.asarray(alphas, dtype=float)
    width = np.diff(alphas).min(initial=0.05)
    chosen = alphas[np.asarray(where, dtype=bool) & is_inner(alphas)]
    spans = [(alpha - width / 2, width) for alpha in chosen]
    tint: dict[str, Any] = {"color": color, "alpha": 0.3, "linewidth": 0, "zorder": 0}
    limits = ax.get_ylim()
    ax.broken_barh(spans, (0, 1), transform=ax.get_xaxis_transform(), label=label, **tint)
    ax.set_ylim(limits)


def _band(ax: Axes, frame: pd.DataFrame, colour: Any) -> None:
    low, high = 100 * frame["low"], 100 * frame["high"]
    ax.fill_between(frame["alpha"], low, high, color=colour, alpha=0.18, linewidth=0)
