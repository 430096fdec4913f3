"""Chapter 10: two neural speaker verifiers, and what F-Norm needs to know."""

import warnings
from collections.abc import Collection, Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.datasets.splits import Split
from scorefusion.evaluation.results import Results
from scorefusion.features import FallbackWarning
from scorefusion.features.normalisation import FNorm
from scorefusion.scores import metrics
from scorefusion.scores.table import ID_COLUMNS, Floats, by_class, experts

BETAS = [0.0, 0.5, 1.0]
SHARES = range(0, 101, 10)  # per cent
_INNER = metrics.ALPHAS[1:-1]
_CLASSES = [("impostor", False, plots.IMPOSTOR), ("client", True, plots.CLIENT)]


def two_experts(table: pd.DataFrame) -> Figure:
    """Both experts' DET curves, and a sample of the accesses in the plane of their scores."""
    figure, (left, right) = plots.panels(2, size=(10, 4.2))
    x, y = experts(table)
    for name in (x, y):
        plots.det(left, *by_class(table, name), label=name)
    left.set_title("Each expert alone")
    left.legend(loc="upper right")
    sample = table.sample(min(len(table), 4000), random_state=0)
    for name, is_client, colour in _CLASSES:
        rows = sample[sample["is_client"] == is_client]
        right.plot(rows[x], rows[y], ".", color=colour, markersize=2.5, alpha=0.5, label=name)
    right.set(xlabel=f"{x} score", ylabel=f"{y} score", title=f"{len(sample):,} random trials")
    right.legend(loc="upper left", markerscale=4)
    return figure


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


def epcs(results: Results) -> Figure:
    """Every system's EPC."""
    figure, ax = plots.panels(size=(8, 4.2))
    plots.epc(ax, results.epc())
    figure.legend(loc="outside right upper", handlelength=3)
    return figure


def speaker_means(split: Split, expert: str) -> pd.DataFrame:
    """Each claimed speaker's mean score in each class, on the two sides of a split."""
    keys = ["is_client", "claimed_id"]
    sides = {side: table.groupby(keys)[expert].mean() for side, table in split._asdict().items()}
    return pd.DataFrame(sides).dropna()


def lasting_habits(means: pd.DataFrame) -> Figure:
    """Each speaker's evaluation mean against their development mean."""
    figure, axes = plots.panels(2, size=(10, 4.2))
    for ax, (name, is_client, colour) in zip(axes, _CLASSES[::-1], strict=True):
        rows = means.xs(is_client)
        ax.plot(rows["development"], rows["evaluation"], ".", color=colour, markersize=4, alpha=0.5)
        centre = rows["development"].mean()
        ax.axline((centre, centre), slope=1, color=plots.NEUTRAL, linewidth=0.8)
        ax.set(xlabel="In the development videos", ylabel="In the evaluation videos")
        ax.set_title(f"Each speaker's mean {name} score")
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


def by_share(newcomers: Newcomers) -> Figure:
    """The headline figure against the share of known speakers, for each beta."""
    figure, ax = plots.panels(size=(8, 3.8))
    ax.axhline(100 * newcomers.raw.mean(), **plots.look("orig-mean"), label="no normalisation")
    for beta, marker in zip(BETAS, "os^", strict=True):
        headline = [100 * newcomers.hter(share, beta).mean() for share in SHARES]
        ax.plot(SHARES, headline, marker=marker, markersize=4, label=rf"F-Norm, $\beta$ = {beta:g}")
    ax.set(xlabel="Evaluation speakers known to F-Norm (%)", ylabel="Mean HTER (%)")
    figure.legend(loc="outside right upper")
    return figure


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
