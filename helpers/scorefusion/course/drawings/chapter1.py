"""Chapter 1: ten scores on a line, a map of the folds, and a threshold to move."""

from collections.abc import Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import eer_threshold, far_frr
from scorefusion.scores.table import Floats

HELD_OUT, KEPT = plots.PALETTE[3], "#DDDDDD"


def ten_scores(client: Floats, impostor: Floats, threshold: float) -> Figure:
    """A few scores on a line, with the wrong decisions ringed."""
    figure, ax = plots.panels(size=(7, 2.6))
    ax.plot(client, np.ones(len(client)), "o", color=plots.CLIENT, markersize=10)
    ax.plot(impostor, np.zeros(len(impostor)), "s", color=plots.IMPOSTOR, markersize=9)
    wrong = [(y, 1) for y in client[client <= threshold]]
    wrong += [(y, 0) for y in impostor[impostor > threshold]]
    ax.scatter(*np.reshape(wrong, (-1, 2)).T, 420, "none", edgecolors="black", label="error")
    ax.axvline(threshold, color="black")
    for text, side, shift in [("← reject", "right", -6), ("accept →", "left", 6)]:
        ax.annotate(text, (threshold, 1.55), (shift, 0), textcoords="offset points", ha=side)
    ax.set_yticks([0, 1], ["impostor", "client"])
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    ax.set(xlabel="Score $y$", ylim=(-0.5, 1.9))
    ax.legend(loc="upper left", markerscale=0.6)
    return figure


def threshold_figure(client: Floats, impostor: Floats, threshold: float) -> Figure:
    """One threshold in three views: on the histograms, on FAR and FRR, and on the DET curve."""
    far, frr = far_frr(client, impostor, threshold)
    figure, (scores, rates, det) = plots.panels(3, size=(10, 3.6))
    plots.histograms(scores, client, impostor, bins=40)
    scores.axvline(threshold, ymax=0.88, color="black")
    scores.set_title(f"Threshold Δ = {threshold:z.2f}")

    plots.error_rates(rates, client, impostor)
    rates.axvline(threshold, ymax=0.88, color="black", linewidth=0.8)
    ends = 100 * np.array([far, frr])
    rates.plot([threshold] * 2, ends, "-o", color=plots.MARGIN, lw=3, ms=5, label="margin")
    rates.set(title=f"Margin |FAR − FRR| = {abs(far - frr):.1%}", ylim=(-4, 118))
    rates.set(yticks=[0, 50, 100], xlabel="Threshold Δ")
    scores.set(xlabel="Score y", ylim=(0, 1.15 * scores.get_ylim()[1]))
    for ax in (scores, rates):
        ax.set_xlim(min(client.min(), impostor.min()), max(client.max(), impostor.max()))
        ax.locator_params(nbins=5)
        ax.legend(loc="upper center", ncols=3, handlelength=1, columnspacing=1)

    plots.det(det, client, impostor, color=plots.NEUTRAL)
    point = np.array(plots.det_point(far, frr))
    shown = np.clip(point, *np.transpose([det.get_xlim(), det.get_ylim()]))
    fill = "black" if (shown == point).all() else "white"
    det.plot(*shown, "ko", markerfacecolor=fill, markersize=8, clip_on=False, in_layout=False)
    det.set_title(f"FAR = {far:.2%}, FRR = {frr:.2%}")
    return figure


def live_threshold(client: Floats, impostor: Floats, data: str) -> Live:
    """``threshold_figure`` with a slider that runs from the impostors' bulk to the clients'."""
    slider = widgets.FloatSlider(
        eer_threshold(client, impostor),
        min=round(np.quantile(impostor, 0.05), 1),
        max=round(np.quantile(client, 0.95), 1),
        step=0.02,
        description="Threshold Δ",
        layout={"width": "480px"},
    )
    return Live(
        lambda threshold: threshold_figure(client, impostor, threshold), data, threshold=slider
    )


def held_out(splits: Sequence[Split]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each fold (a row) evaluates on: which of a client's accesses, and which impostors."""
    table = pd.concat(splits[0]).sort_index()
    clients, impostors = table[table["is_client"]], table[~table["is_client"]]
    turn = clients.groupby("claimed_id").cumcount()
    people = sorted(impostors["true_id"].unique(), key=lambda name: (len(name), name))
    by_turn, by_person = [], []
    for _, evaluation in splits:
        tested = pd.Series(table.index.isin(evaluation.index), table.index)
        by_turn.append(tested[clients.index].groupby(turn).all())
        by_person.append(tested[impostors.index].groupby(impostors["true_id"]).all()[people])
    return pd.DataFrame(by_turn), pd.DataFrame(by_person)


def folds_figure(splits: Sequence[Split]) -> Figure:
    """A map of the folds, read from the splits themselves."""
    figure, axes = plots.panels(2, size=(9, 2.7), width_ratios=[1, 4], sharey=True)
    labels = ["Each client's own accesses", "Impostors, in order of id (all of their accesses)"]
    for ax, tested, label in zip(axes, held_out(splits), labels, strict=True):
        _tiles(ax, tested.to_numpy())
        ax.set_xlabel(label)
    axes[0].set_yticks(range(len(splits)), [f"Fold {k + 1}" for k in range(len(splits))])
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _tiles(ax: Axes, tested: np.ndarray) -> None:
    for name, where, colour in [("development", ~tested, KEPT), ("evaluation", tested, HELD_OUT)]:
        fold, column = np.nonzero(where)
        ax.bar(column + 1, 0.8, 0.85, fold - 0.4, color=colour, label=name)
    ax.set_xticks(np.arange(tested.shape[1]) + 1)
    ax.margins(x=0.01)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.grid(False)
