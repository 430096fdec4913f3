"""The figures of both papers, redrawn from results."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import hter_test
from scorefusion.findings.claims import CONFIDENCE
from scorefusion.plots import curves, scores
from scorefusion.plots.style import MARGIN, NEUTRAL, panels
from scorefusion.rules.systems import PAPER_A, PAPER_B, PKI
from scorefusion.scores.metrics import SortedScores, inner, is_inner

CONTROLS = {"orig": "Original scores", "F": "F-Norm scores", "margin": "Margin times score"}


def margin_figure(client: ArrayLike, impostor: ArrayLike) -> Figure:
    """Paper A's Figure 1: FAR and FRR against the threshold, and the margin between them."""
    figure, (left, right) = panels(2, sharex=True)
    scores.error_rates(left, client, impostor)
    expert, thresholds = SortedScores(client, impostor), np.asarray(left.lines[0].get_xdata())
    right.step(thresholds, expert.margin(thresholds), where="post", color=MARGIN, label="margin")
    left.set_title("(a) FAR and FRR")
    right.set(title="(b) The margin", xlabel="Score $y$", ylabel="$q = |$FAR$(y) - $FRR$(y)|$")
    for ax in (left, right):
        ax.axvline(expert.eer_threshold(), color=NEUTRAL, ls=":", label="EER threshold")
        ax.legend(loc="center left")
    return figure


def mark_significant(ax: Axes, test: pd.DataFrame, a: str, b: str, confidence: float) -> None:
    """Tint the alphas at which either system of a test of ``a`` against ``b`` is the better."""
    sides = [(a, b, test["high"] < 0, "#F0E442"), (b, a, test["low"] > 0, "#88CCEE")]
    for winner, loser, where, colour in sides:
        if where[is_inner(test["alpha"])].any():
            label = f"{winner} beats {loser} ({confidence:.0%})"
            curves.shade(ax, test["alpha"], where, label, colour)


def margin_epc_figure(results: Results) -> Figure:
    """Paper A's Figure 2: pooled EPCs of the mean of y, of q y, and of both."""
    figure, ax = panels(size=(7, 4.2))
    curves.epc(ax, results.epc(*PAPER_A))
    contest = "orig-margin-mean", "orig-mean", CONFIDENCE["A"]
    mark_significant(ax, hter_test(results, *contest), *contest)
    ax.legend(loc="upper center", frameon=True, edgecolor="none", framealpha=1)
    ax.set_title(f"Mean fusion, pooled over {len(results.benchmark.tasks)} pairs")
    return figure


def best_control(results: Results) -> str:
    """The control with the lowest headline figure: as in paper B, the one PKI is tested against."""
    return results.headline()[PAPER_B].drop(PKI).idxmin()


def pki_epc_figure(results: Results) -> Figure:
    """Paper B's Figure 1: pooled EPCs of the nine controls, and the best of them against PKI."""
    figure = _four_panels(results, curves.epc)
    contest = PKI, best_control(results), CONFIDENCE["B"]
    mark_significant(figure.axes[3], hter_test(results, *contest), *contest)
    for ax in figure.axes:
        ax.legend(loc="upper center", frameon=True, edgecolor="none", framealpha=1)
    return figure


def pki_roc_figure(results: Results) -> Figure:
    """Paper B's Figure 2: the same systems as pooled ROCs."""
    figure = _four_panels(results, curves.roc)
    rival = best_control(results)
    wins = hter_test(results, PKI, rival, CONFIDENCE["B"])["high"] < 0
    points = inner(results.epc(PKI)[wins])
    label = f"beats {rival} ({CONFIDENCE['B']:.0%})"
    figure.axes[3].plot(100 * points["far"], 100 * points["frr"], "ko", markersize=4, label=label)
    for ax in figure.axes:
        ax.legend(loc="upper right")
    return figure


def _four_panels(results: Results, draw: Callable[[Axes, pd.DataFrame], None]) -> Figure:
    figure, axes = panels(2, 2, sharex=True, sharey=True)
    headline, best = results.headline(), []
    for ax, letter, (features, title) in zip(axes.flat, "abc", CONTROLS.items(), strict=False):
        names = [name for name in PAPER_B if name.rpartition("-")[0] == features]
        draw(ax, results.epc(*names))
        ax.set_title(f"({letter}) {title}")
        best.append(headline[names].idxmin())
    draw(axes[1, 1], results.epc(*best, PKI))
    axes[1, 1].set_title("(d) The best of each, and PKI")
    for ax in axes.flat:
        ax.label_outer()
    return figure
