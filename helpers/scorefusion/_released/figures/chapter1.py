"""What copies of the released chapter 1 draw with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter1 import (  # noqa: F401
    HELD_OUT,
    KEPT,
    folds_figure,
    held_out,
    live_threshold,
    ten_scores,
    threshold_figure,
)
from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import epc, far_frr
from scorefusion.scores.table import Floats, by_class, experts


def roc_and_det(table: pd.DataFrame, names: Sequence[str]) -> Figure:
    """The same trade-offs on linear axes and on normal-deviate axes."""
    figure, (roc, det) = plots.panels(2, size=(9, 4.2))
    for name, colour in zip(names, plots.PALETTE, strict=False):
        client, impostor = by_class(table, name)
        cuts = np.union1d(client, np.nextafter(client, -np.inf))
        far, frr = far_frr(client, impostor, np.r_[-np.inf, cuts, np.inf])
        roc.plot(100 * far, 100 * frr, color=colour, label=name)
        plots.det(det, client, impostor, color=colour)
    equal = {"color": plots.NEUTRAL, "linestyle": ":", "linewidth": 1}
    roc.plot([0, 100], [0, 100], label="FAR = FRR", **equal)
    det.plot(*plots.det_point([0, 1], [0, 1]), **equal)
    roc.set(title="ROC: linear axes", xlabel="FAR (%)", ylabel="FRR (%)")
    roc.legend(loc="center right")
    det.set_title("DET: normal-deviate axes")
    return figure


def wer_figure(client: Floats, impostor: Floats, alphas: Sequence[float]) -> Figure:
    """WER against the threshold for a few alphas, with each minimum marked."""
    figure, ax = plots.panels()
    thresholds = np.linspace(np.median(impostor), np.median(client), 600)
    far, frr = far_frr(client, impostor, thresholds)
    best = epc(client, impostor, client, impostor, alphas)
    for row, colour in zip(best.itertuples(), plots.PALETTE, strict=False):
        wer = row.alpha * far + (1 - row.alpha) * frr
        ax.plot(thresholds, 100 * wer, color=colour, label=rf"$\alpha$ = {row.alpha:g}")
        lowest = row.alpha * row.far + (1 - row.alpha) * row.frr
        ax.plot(row.threshold, 100 * lowest, "o", color=colour, markeredgecolor="black", zorder=3)
    ax.set(xlabel=r"Threshold $\Delta$", ylabel="WER (%)", ylim=(0, None))
    ax.legend(loc="upper center")
    return figure


def hindsight(splits: Sequence[Split]) -> pd.DataFrame:
    """Each expert's pooled HTER at alpha 0.5, its threshold fixed before or after the test."""
    sizes = np.array([np.bincount(split.evaluation["is_client"]) for split in splits])

    def pooled(expert: str, chosen_on: str) -> float:
        curves = [
            epc(*by_class(getattr(s, chosen_on), expert), *by_class(s.evaluation, expert), [0.5])
            for s in splits
        ]
        errors = pd.concat(curves)[["far", "frr"]].to_numpy() * sizes
        return (errors.sum(axis=0) / sizes.sum(axis=0)).mean()

    names = experts(splits[0].development)
    sides = {"a priori": "development", "a posteriori": "evaluation"}
    return pd.DataFrame({k: [pooled(name, sides[k]) for name in names] for k in sides}, names)


def hindsight_figure(hter: pd.DataFrame) -> Figure:
    """The table of ``hindsight``, one expert a line."""
    figure, ax = plots.panels()
    percent = 100 * hter.sort_values("a priori", ascending=False)
    rows = np.arange(len(percent))
    ax.hlines(rows, percent["a posteriori"], percent["a priori"], color=plots.NEUTRAL)
    for name, fill, side in [
        ("a priori", "black", "development"),
        ("a posteriori", "white", "evaluation"),
    ]:
        label = f"{name}: threshold from the {side} set"
        ax.plot(percent[name], rows, "ko", markerfacecolor=fill, label=label)
    ax.set_yticks(rows, percent.index)
    ax.set(xlabel="HTER on the evaluation sets, three folds pooled (%)", xlim=(0, None))
    ax.legend(loc="upper right")
    return figure
