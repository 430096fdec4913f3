"""Chapter 9's diagrams, and its live figure of poorly calibrated scores."""

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import logit

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.features.straightening import Straighten
from scorefusion.plots.curves import ALPHA_LABEL
from scorefusion.rules.systems import RECOMMENDED
from scorefusion.scores.calibration import cllr, min_cllr
from scorefusion.scores.metrics import ALPHAS, SortedScores
from scorefusion.scores.table import Floats, by_class

INNER = ALPHAS[1:-1]
OURS = plots.look(RECOMMENDED)["color"]


def shrinking(scores: pd.DataFrame, shrunk: pd.Series) -> Figure:
    """One column of ``scores`` per client: its scores, its mean, and where shrinkage moves that."""
    figure, ax = plots.panels(size=(7, 3.4))
    rows, means = np.arange(scores.shape[1]), scores.mean()
    own = scores.to_numpy().ravel(), np.tile(rows, len(scores))
    ax.plot(*own, "o", color=plots.CLIENT, alpha=0.45, label="client score")
    ax.plot(means, rows, "|", color=plots.CLIENT, markersize=16, mew=2, label="own mean")
    ax.hlines(rows, means, shrunk, color=OURS)
    ax.plot(shrunk, rows, "D", color=OURS, label="shrunk mean")
    ax.axvline(means.mean(), color=plots.NEUTRAL, linestyle=":", label="overall mean")
    ax.set_yticks(rows, scores.columns)
    ax.set(xlabel="Score $y$", ylabel="Client", ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def straightening(development: pd.DataFrame, expert: str) -> Figure:
    """An expert's scores as they come, the map that is learned from them, and the result."""
    figure, (before, curve, after) = plots.panels(3, size=(10, 3.4))
    step = Straighten().fit(development[["is_client", expert]])
    low, high = development[expert].quantile([0.01, 0.999])
    grid = pd.DataFrame({expert: np.linspace(low, high, 300)})
    plots.histograms(before, *by_class(development, expert), bins=40)
    curve.plot(grid[expert], step.transform(grid)[expert], color=OURS)
    plots.histograms(after, *by_class(step.transform(development), expert), bins=40)
    before.set(title=f"{expert}, as it comes")
    before.legend()
    curve.set(title="The learned map", xlabel="Score $y$", ylabel="Straightened score")
    after.set(title="Straightened", xlabel="Straightened score")
    return figure


def wer_along_alpha(scores: SortedScores, thresholds: Floats) -> Floats:
    """The WER at each inner alpha, given one threshold for each."""
    far, frr = scores.rates(thresholds)
    return INNER * far + (1 - INNER) * frr


class Miscalibration:
    """LLRs multiplied by a stretch and moved by a shift, then cut at the Bayes thresholds."""

    def __init__(self, client: Floats, impostor: Floats) -> None:
        self.scores = SortedScores(client, impostor)
        self.floor = min_cllr(client, impostor)
        self.best = wer_along_alpha(self.scores, self.scores.wer_thresholds(INNER))

    def wer(self, stretch: float, shift: float) -> Floats:
        """The WER along alpha."""
        return wer_along_alpha(self.scores, (logit(INNER) - shift) / stretch)

    def draw(self, stretch: float, shift: float) -> Figure:
        """The altered scores, and their cost beside that of the scores as fitted."""
        figure, (left, right) = plots.panels(2, size=(10, 3.6))
        classes = stretch * self.scores.client + shift, stretch * self.scores.impostor + shift
        plots.histograms(left, *classes, bins=np.linspace(-40, 40, 81))
        reach = logit(INNER[[0, -1]])
        left.axvspan(*reach, color=OURS, alpha=0.2, linewidth=0, label="Bayes thresholds")
        title = f"Cllr {cllr(*classes):.3f} bits, minimum {self.floor:.3f}"
        left.set(title=title, xlabel="Score, read as an LLR", xlim=(-40, 40), ylim=(0, 0.25))
        left.legend(loc="upper right")
        right.plot(INNER, 100 * self.wer(stretch, shift), color=plots.PALETTE[0], label="altered")
        right.plot(INNER, 100 * self.wer(1, 0), "--", color=OURS, label="as fitted")
        right.plot(INNER, 100 * self.best, ":", color=plots.NEUTRAL, label="best possible")
        right.set(xlabel=ALPHA_LABEL, ylabel="WER (%)", xlim=(0, 1))
        right.set(title=f"Stretch {stretch:.2f}, shift {shift:+z.1f}")
        right.set(yscale="log", ylim=(0.03, 100))
        right.set_yticks([0.1, 0.3, 1, 3, 10, 30], ["0.1", "0.3", "1", "3", "10", "30"])
        right.minorticks_off()
        right.legend(loc="upper center", ncols=3, columnspacing=1)
        return figure

    def live(self, data: str, shift: float = 0) -> Live:
        """The same figure, with sliders. ``shift`` is where that slider starts."""
        stretch = widgets.FloatLogSlider(
            1, base=2, min=-1.5, max=1.5, step=0.25, description="stretch"
        )
        slider = widgets.FloatSlider(shift, min=-5, max=5, step=0.5, description="shift")
        return Live(self.draw, data, stretch=stretch, shift=slider)
