"""The figures of both papers, redrawn from results."""

import textwrap
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from scorefusion.evaluation.results import Results
from scorefusion.findings.claims import CONFIDENCE, along_alpha
from scorefusion.findings.settings import Settings
from scorefusion.plots import curves, scores
from scorefusion.plots.style import MARGIN, NEUTRAL, panels, plain, stamp
from scorefusion.rules.systems import PAPER_A, PAPER_B, PKI
from scorefusion.scores.metrics import SortedScores, inner, is_inner

EXAMPLE = "DCTs-GMM"  # paper A does not say which expert its Figure 1 shows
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
    """Mark the alphas at which either system of a test of ``a`` against ``b`` is the better."""
    sides = [(a, b, test["high"] < 0, "#F0E442"), (b, a, test["low"] > 0, "#88CCEE")]
    for winner, loser, where, colour in sides:
        if where[is_inner(test["alpha"])].any():
            label = f"{short(winner)} beats {short(loser)} ({100 * confidence:g}%)"
            curves.shade(ax, test["alpha"], where, label, colour, strip=True)


def short(system: str) -> str:
    """A system's name in a sentence."""
    return "PKI" if system == PKI else plain(system)


def margin_epc_figure(
    results: Results, test: str = "independent", confidence: float = CONFIDENCE["A"]
) -> Figure:
    """Paper A's Figure 2: pooled EPCs of the mean of y, of q y, and of both."""
    figure, ax = panels(size=(7, 4.2))
    curves.epc(ax, results.epc(*PAPER_A))
    _test_and_legend(ax, results, "orig-margin-mean", "orig-mean", test, confidence)
    ax.set_title(f"Mean fusion, {_pooled(results)}")
    return figure


def best_control(results: Results) -> str:
    """The control with the lowest mean HTER: as in paper B, the one that PKI is tested against."""
    return results.headline()[PAPER_B].drop(PKI).idxmin()


def pki_epc_figure(
    results: Results, test: str = "independent", confidence: float = CONFIDENCE["B"]
) -> Figure:
    """Paper B's Figure 1: pooled EPCs of the nine controls, and the best of them against PKI."""
    figure = _four_panels(results, curves.epc)
    _test_and_legend(figure.axes[3], results, PKI, best_control(results), test, confidence)
    for ax in figure.axes[:3]:
        legend_above_curves(ax)
    return figure


def pki_roc_figure(
    results: Results, test: str = "independent", confidence: float = CONFIDENCE["B"]
) -> Figure:
    """Paper B's Figure 2: the same systems as pooled ROCs."""
    figure, rival = _four_panels(results, curves.roc), best_control(results)
    tested = along_alpha(results, PKI, rival, test, confidence)
    for verb, where, marker in [
        ("beats", tested["high"] < 0, "ko"),
        ("loses to", tested["low"] > 0, "ks"),
    ]:
        if len(points := curves.on_log_axes(inner(results.epc(PKI)[where]))):
            label = f"PKI {verb} {rival} ({100 * confidence:g}%)"
            figure.axes[3].plot(points["x"], points["y"], marker, fillstyle="none", label=label)
    for ax in figure.axes:
        ax.legend(*_entries(ax), loc="best")
    return figure


def comparison_figure(
    results: Results, systems: Sequence[str], test: str = "independent", confidence: float = 0.95
) -> Figure:
    """Pooled EPCs and ROCs of any systems. The first is tested against the second."""
    figure, (left, right) = panels(2, size=(10, 4.8))
    names = list(dict.fromkeys(systems))
    curves.epc(left, results.epc(*names))
    curves.roc(right, results.epc(*names))
    if len(systems) > 1:
        tested = along_alpha(results, systems[0], systems[1], test, confidence)
        _clear_foot(left)
        mark_significant(left, tested, systems[0], systems[1], confidence)
    left.set_title(f"EPC, {_pooled(results)}")
    right.set_title("ROC")
    right.legend(*_entries(left), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def labelled(figure: Figure, data: str, settings: Settings, test: str | None = None) -> Figure:
    """Name the assumptions above a figure, and the data under it."""
    text = "Our default settings" if settings == Settings() else repr(settings)
    lines = textwrap.fill(
        text + (f"; {test} test" if test else ""), int(13 * figure.get_figwidth())
    )
    figure.suptitle(plain(lines), x=0.01, ha="left", size=9, color=NEUTRAL)
    return stamp(figure, data)


def legend_above_curves(ax: Axes) -> None:
    """A legend at the top of an EPC's panel, which grows until no curve runs through it."""
    handles, labels = _entries(ax)
    points = np.vstack([line.get_xydata() for line in ax.lines])
    highest = points[abs(points[:, 0] - 0.5) < 0.31, 1].max(initial=0)
    low, high = ax.get_ylim()
    ax.set_ylim(low, max(high, low + (highest - low) / (0.94 - 0.075 * len(labels))))
    ax.legend(handles, labels, loc="upper center", frameon=True, edgecolor="none", framealpha=1)


def _test_and_legend(
    ax: Axes, results: Results, a: str, b: str, test: str, confidence: float
) -> None:
    _clear_foot(ax)
    mark_significant(ax, along_alpha(results, a, b, test, confidence), a, b, confidence)
    legend_above_curves(ax)


def _clear_foot(ax: Axes) -> None:
    low, high = ax.get_ylim()
    ax.set_ylim(low - 0.05 * (high - low), high)


def _entries(ax: Axes) -> tuple[list, list[str]]:
    handles, labels = ax.get_legend_handles_labels()
    return handles, [f"PKI ({PKI})" if label == PKI else label for label in labels]


def _pooled(results: Results) -> str:
    names = results.benchmark.names
    return f"pooled over {len(names)} pairs" if len(names) > 1 else plain(names[0])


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
    # The longest label may explain a marker that only an inner panel has.
    xlabel = max((ax.get_xlabel() for ax in axes.flat), key=len)
    ylabel = max((ax.get_ylabel() for ax in axes.flat), key=len)
    for ax in axes.flat:
        ax.set(xlabel=xlabel, ylabel=ylabel)
        ax.label_outer()
    return figure
