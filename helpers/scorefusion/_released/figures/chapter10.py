"""Chapter 10: two neural speaker verifiers, and what F-Norm needs to know."""

import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter10 import (
    BETAS,
    Newcomers,
    live_newcomers,  # noqa: F401
    trial_grid,  # noqa: F401
)
from scorefusion.datasets.splits import Split
from scorefusion.evaluation.results import Results
from scorefusion.scores.table import by_class, experts

SHARES = range(0, 101, 10)  # per cent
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
