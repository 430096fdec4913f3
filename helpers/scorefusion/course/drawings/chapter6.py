"""Chapter 6: the three steps that make a point of an EPC."""

from collections.abc import Sequence

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.plots.curves import ALPHA_LABEL
from scorefusion.scores.metrics import ALPHAS, SortedScores, epc
from scorefusion.scores.table import Floats

Scores = tuple[Floats, Floats]  # client, impostor
INNER = ALPHAS[1:-1]
COLOURS = [plots.PALETTE[0], plots.PALETTE[3], plots.PALETTE[2]]


def construction(development: Scores, evaluation: Scores, alphas: Sequence[float]) -> Figure:
    """For each alpha: the development WER curve, its minimum carried over, and the EPC point."""
    figure, (choose, count, plot) = plots.panels(3)
    curve, points = epc(*development, *evaluation, INNER), epc(*development, *evaluation, alphas)
    low, high = curve["threshold"].min(), curve["threshold"].max()
    pad = max(0.3 * (high - low), 0.2 * development[1].std())
    thresholds = np.union1d(np.linspace(low - pad, high + pad, 400), points["threshold"])
    known = SortedScores(*development)
    far, frr = known.rates(thresholds)
    unseen_far, unseen_frr = SortedScores(*evaluation).rates(thresholds)
    count.plot(thresholds, 100 * unseen_far, color=plots.IMPOSTOR, label="FAR")
    count.plot(thresholds, 100 * unseen_frr, color=plots.CLIENT, label="FRR")
    plot.plot(curve["alpha"], 100 * curve["hter"], color=plots.NEUTRAL)
    for point, colour in zip(points.to_dict("records"), COLOURS, strict=False):
        alpha, threshold = point["alpha"], point["threshold"]
        wer = 100 * (alpha * far + (1 - alpha) * frr)
        choose.plot(thresholds, wer, color=colour, label=rf"$\alpha$ = {alpha:.2f}")
        choose.plot(threshold, wer[thresholds == threshold], "o", color=colour)
        count.plot([threshold] * 2, [100 * point["far"], 100 * point["frr"]], "o", color=colour)
        plot.plot(alpha, 100 * point["hter"], "o", color=colour, ms=9)
        for ax in (choose, count):
            ax.axvline(threshold, ymax=0.8, color=colour, linewidth=1, linestyle=":")
    top = 120 * max(curve[["far", "frr"]].max(axis=None), 0.01)
    for ax in (choose, count):
        ax.set(xlabel=r"Threshold $\Delta$", xlim=(low - pad, high + pad), ylim=(0, top))
        ax.legend(loc="upper center")
    choose.set(ylabel="WER (%)", title="1. Choose, on development")
    count.set(ylabel="Error rate (%)", title="2. Count, on evaluation")
    plot.set(xlabel=ALPHA_LABEL, ylabel="HTER (%)", xlim=(0, 1), ylim=(0, top), title="3. Plot")
    return figure


def live_construction(development: Scores, evaluation: Scores, data: str) -> Live:
    """The three steps of an EPC, following one alpha."""
    slider = widgets.FloatSlider(0.5, min=0.05, max=0.95, step=0.05, description="α")
    return Live(lambda alpha: construction(development, evaluation, [alpha]), data, alpha=slider)
