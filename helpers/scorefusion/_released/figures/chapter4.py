"""Figures that only the released chapter 4 calls, and the old names of those that remain."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter4 import (
    BETA_LABEL,
    parting,
    spread_of_clients,
)
from scorefusion.course.drawings.chapter4 import GAMMAS as GAMMAS
from scorefusion.course.drawings.chapter4 import beta_and_gamma as beta_and_gamma
from scorefusion.course.drawings.chapter4 import client_ranges as ladder
from scorefusion.course.drawings.chapter4 import errors_along_beta as errors_along_beta
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import by_class


def strips(tables: Mapping[str, pd.DataFrame], expert: str) -> Figure:
    """A few scores, one row per claimed client, in one panel per table."""
    figure, axes = plots.panels(len(tables), size=(10, 2.6), sharey=True, squeeze=False)
    for ax, (label, table) in zip(axes[0], tables.items(), strict=True):
        row, names = pd.factorize(table["claimed_id"])
        scores, rows = by_class(table, expert), by_class(table, row)
        ax.plot(scores[1], rows[1], "X", color=plots.IMPOSTOR, ms=8, label="impostor")
        ax.plot(scores[0], rows[0], "o", color=plots.CLIENT, ms=8, label="client")
        ax.set_yticks(range(len(names)), names)
        ax.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes[0, 0].set_ylabel("Claimed client")
    _legend(figure, axes[0, 0])
    return figure


def ladders(tables: Mapping[str, pd.DataFrame], expert: str) -> Figure:
    """The same clients in one panel per table, each with the EER threshold of its whole table."""
    figure, axes = plots.panels(len(tables), squeeze=False)
    clients = spread_of_clients(next(iter(tables.values())), expert)
    for ax, (label, table) in zip(axes[0], tables.items(), strict=True):
        ladder(ax, table, expert, clients)
        threshold = SortedScores(*by_class(table, expert)).eer_threshold()
        ax.axhline(threshold, color="black", linewidth=1, label="common EER threshold")
        ax.set_ylabel(label)
    _legend(figure, axes[0, 0])
    return figure


def leak(errors: pd.DataFrame) -> Figure:
    """The parting of the two HTERs, beside the FAR and FRR that make them up."""
    figure, (left, right) = plots.panels(2, sharey=True)
    parting(left, errors)
    for rate, colour in [("far", plots.IMPOSTOR), ("frr", plots.CLIENT)]:
        for side, line in [("development", "--"), ("held out", "-")]:
            label = f"{rate.upper()}, {side}"
            right.plot(errors.index, 100 * errors[side, rate], line, color=colour, label=label)
    right.set(xlabel=BETA_LABEL, ylabel="Error rate (%)", ylim=(0, 135 * errors.max(axis=None)))
    left.legend(loc="upper center", ncols=2)
    right.legend(loc="upper center", ncols=2)
    return figure


def cure(published: pd.DataFrame, cross_fitted: pd.DataFrame) -> Figure:
    """Development and held-out HTER against beta, without cross-fitting and with it."""
    figure, axes = plots.panels(2, sharey=True)
    for ax, errors, crossed in zip(axes, [published, cross_fitted], [False, True], strict=True):
        parting(ax, errors, crossed)
        ax.set_title("Cross-fitted" if crossed else "As published")
        ax.legend(loc="lower left")
    axes[0].set_ylim(bottom=0)
    return figure


def collapse(development: pd.DataFrame, evaluation: pd.DataFrame, expert: str) -> Figure:
    """Both sets' normalised scores, with the threshold that the development set chooses."""
    figure, axes = plots.panels(2, sharex=True, sharey=True)
    threshold = SortedScores(*by_class(development, expert)).wer_thresholds(0.5)[0]
    edges = np.arange(-2.05, 5.1, 0.1)
    for ax, table, title in zip(
        axes, [development, evaluation], ["Development", "Held out"], strict=True
    ):
        plots.histograms(ax, *by_class(table, expert), bins=edges)
        ax.axvline(threshold, color="black", linewidth=1, label="development threshold")
        ax.set(title=title, xlabel="F-Norm score $y^F$", ylim=(0, 2))
    axes[0].text(2.15, 1.85, "every client score\n(bar cut short)", va="top", color=plots.CLIENT)
    _legend(figure, axes[0])
    return figure


def _legend(figure: Figure, ax: Axes) -> None:
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
