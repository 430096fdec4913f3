"""Figures that only the released chapter 5 calls, and the old names of those that remain."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter5 import ANGLE_LABEL as ANGLE_LABEL
from scorefusion.course.drawings.chapter5 import EVERYONE as EVERYONE
from scorefusion.course.drawings.chapter5 import GRID, legend, plane, tilts_and_shifts
from scorefusion.course.drawings.chapter5 import diagram as diagram
from scorefusion.course.drawings.chapter5 import one_client as one_client
from scorefusion.course.drawings.chapter5 import surface as surface
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.table import Floats


def agreement(fused: Floats, formulae: Mapping[str, Floats]) -> Figure:
    """Each formula's value against the classifier's own fused score."""
    figure, axes = plots.panels(len(formulae), sharex=True, sharey=True)
    for ax, (title, values) in zip(axes, formulae.items(), strict=True):
        ax.axline((0, 0), slope=1, color=plots.NEUTRAL, linewidth=0.8, label="agreement")
        ax.plot(fused, values, ".", color=plots.PALETTE[0], ms=2, label="one access")
        ax.set(title=title, xlabel="Fused score, from the classifier")
    axes[0].set_ylabel("Fused score, from the formula")
    axes[0].legend(loc="upper left", markerscale=3)
    return figure


def boundaries(pki: Fusion, baseline: Fusion, table: pd.DataFrame) -> Figure:
    """The boundaries of the clients with the lowest, the middle and the highest tilt."""
    figure, axes = plots.panels(3, size=(10, 4.1))
    terms = tilts_and_shifts(pki)
    chosen = {"Lowest": 0, "Middle": len(terms) // 2, "Highest": -1}
    for ax, (name, rank) in zip(axes, chosen.items(), strict=True):
        plane(ax, pki, baseline, table, terms.index[rank])
        ax.set(title=f"{name} tilt: {terms['tilt'].iloc[rank]:.0f}°")
        ax.set(xlim=GRID[[0, -1]], ylim=GRID[[0, -1]])
    legend(figure)
    return figure


def ablation(hter: pd.Series) -> Figure:
    """One labelled bar per system, in the order given; those without a colour are pale."""
    figure, ax = plots.panels()
    colours = [plots.look(name).get("color", "#CCCCCC") for name in hter.index]
    ax.bar_label(ax.barh(hter.index, 100 * hter, color=colours), fmt="%.2f", padding=3)
    ax.set(xlabel=r"HTER (%), averaged over $\alpha$", xlim=(0, 112 * hter.max()))
    ax.invert_yaxis()
    ax.grid(axis="y", visible=False)
    return figure
