"""Chapter 10: a split by video, and F-Norm when only some speakers are known."""

import warnings
from collections.abc import Collection, Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.datasets.splits import Split
from scorefusion.features import FallbackWarning
from scorefusion.features.normalisation import FNorm
from scorefusion.scores import metrics
from scorefusion.scores.table import ID_COLUMNS, Floats, by_class

BETAS = [0.0, 0.5, 1.0]
_INNER = metrics.ALPHAS[1:-1]


def trial_grid(trials: Sequence[tuple[str, str]], held_out: Collection[str]) -> Figure:
    """Trials between videos, with the development videos first along both axes."""
    videos = sorted({v for trial in trials for v in trial}, key=lambda v: (v in held_out, v))
    n, border = len(videos), sum(video not in held_out for video in videos) - 0.5
    figure, ax = plots.panels(size=(6.6, 4.4))
    fates = [("development", "o", 0), ("discarded", "X", 7), ("evaluation", "s", 1)]
    for number, (fate, marker, shade) in enumerate(fates):
        chosen = [t for t in trials if sum(video in held_out for video in t) == number]
        enrol, test = ([videos.index(trial[end]) for trial in chosen] for end in (0, 1))
        ax.plot(test, enrol, marker, color=plots.PALETTE[shade], markersize=10, label=fate)
    for span, shade in [((-0.5, border), 0), ((border, n - 0.5), 1)]:
        ax.fill_between(span, *span, color=plots.PALETTE[shade], alpha=0.12, linewidth=0)
    ax.set_xticks(range(n), videos)
    ax.set_yticks(range(n), videos)
    ax.set(xlabel="Test video", ylabel="Enrolment video")
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    figure.legend(loc="outside right upper")
    return figure


class Newcomers:
    """F-Norm on one expert, when only a share of the evaluation speakers are known to it.

    It is fitted, and its thresholds are set, with every development speaker known. The others
    are then scored with their claimed ids hidden, so that the global statistics stand in.
    """

    def __init__(self, split: Split, expert: str) -> None:
        development, evaluation = (table[[*ID_COLUMNS, expert]] for table in split)
        self.is_client = evaluation["is_client"].to_numpy()
        codes, speakers = pd.factorize(evaluation["claimed_id"], sort=True)
        self._rank = (
            100 * np.random.default_rng(0).permutation(len(speakers))[codes] / len(speakers)
        )
        raw = metrics.epc(*by_class(development, expert), *by_class(evaluation, expert), _INNER)
        self.raw = raw["hter"].to_numpy()
        self._fitted = {}
        for beta in BETAS:
            norm = FNorm(beta)
            trained = by_class(norm.fit_transform(development), expert)
            with warnings.catch_warnings(action="ignore", category=FallbackWarning):
                known, unknown = (
                    norm.transform(table)[expert].to_numpy()
                    for table in (evaluation, evaluation.assign(claimed_id=None))
                )
            self._fitted[beta] = known, unknown, metrics.wer_threshold(*trained, _INNER)

    def scores(self, share: float, beta: float) -> tuple[Floats, Floats]:
        """The client and impostor evaluation scores when ``share`` per cent are known."""
        known, unknown, _ = self._fitted[beta]
        y = np.where(self._rank < share, known, unknown)
        return y[self.is_client], y[~self.is_client]

    def hter(self, share: float, beta: float) -> Floats:
        """The EPC at alpha = 0.05 ... 0.95."""
        far, frr = metrics.far_frr(*self.scores(share, beta), self._fitted[beta][2])
        return (far + frr) / 2


def live_newcomers(newcomers: Newcomers, data: str) -> Live:
    """The normalised scores and their EPC, as speakers become known."""
    extremes = [newcomers.raw, *(newcomers.hter(s, beta) for s in (0, 100) for beta in BETAS)]
    limits = 90 * np.min(extremes), 110 * np.max(extremes)
    bins = np.linspace(-1.5, 4, 56)

    def draw(share: int, beta: float) -> Figure:
        figure, (left, right) = plots.panels(2)
        plots.histograms(left, *newcomers.scores(share, beta), bins)
        left.set(xlabel="Normalised score $y^F$", xlim=bins[[0, -1]], ylim=(0, 1.3))
        left.legend(loc="upper right")
        for name, system, hter in [
            ("no normalisation", "orig-mean", newcomers.raw),
            ("F-Norm", "F-mean", newcomers.hter(share, beta)),
        ]:
            right.plot(_INNER, 100 * hter, label=f"{name}: {hter.mean():.2%}", **plots.look(system))
        right.set(xlabel=plots.curves.ALPHA_LABEL, ylabel="HTER (%)", xlim=(0, 1), ylim=limits)
        right.legend(loc="upper center", title="Mean HTER")
        return figure

    return Live(
        draw,
        data,
        share=widgets.IntSlider(
            100,
            min=0,
            max=100,
            step=10,
            description="Speakers known (%)",
            layout={"width": "400px"},
        ),
        beta=widgets.SelectionSlider(options=BETAS, value=0.5, description="β"),
    )
