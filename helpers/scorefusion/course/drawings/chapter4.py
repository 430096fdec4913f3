"""Chapter 4's live figure: clients side by side, and what beta does to the error."""

from collections.abc import Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.datasets.splits import Split
from scorefusion.features.normalisation import BETAS, FNorm
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import ID_COLUMNS, by_class

GAMMAS = (0.0, 0.25, 0.5, 0.75, 1.0)
BETA_LABEL = r"$\beta$ (trust in the client's own gap)"


def spread_of_clients(table: pd.DataFrame, expert: str, n: int = 25) -> list[str]:
    """``n`` clients at even ranks of their mean impostor score, from the lowest to the highest."""
    ranked = table[~table["is_client"]].groupby("claimed_id")[expert].mean().sort_values().index
    return list(ranked[np.linspace(0, len(ranked) - 1, min(n, len(ranked))).round().astype(int)])


def client_ranges(ax: Axes, table: pd.DataFrame, expert: str, clients: Sequence[str]) -> None:
    """One column per client: its impostor scores' middle 90% and mean, and its client scores."""
    table = table[table["claimed_id"].isin(clients)]
    place = pd.Index(clients).get_indexer(table["claimed_id"]) + 1
    (client, impostor), (own, attacked) = by_class(table, expert), by_class(table, place)
    by_client = pd.Series(impostor).groupby(attacked)
    ends = by_client.quantile(np.array([0.05, 0.95])).unstack()
    bars = ends.index, ends[0.05], ends[0.95]
    ax.vlines(*bars, color=plots.IMPOSTOR, linewidth=4, label="impostors, middle 90%")
    ax.plot(ends.index, by_client.mean(), "_", color="black", ms=7, mew=1.5, label="their mean")
    ax.plot(own, client, "o", color=plots.CLIENT, ms=4, label="client scores")
    ax.set(xlabel="Clients, by raw impostor mean", xlim=(0, len(clients) + 1), xticks=[])


def errors_along_beta(
    splits: Sequence[Split], expert: str, gamma: float = 1.0, cross_fit: bool = False
) -> pd.DataFrame:
    """F-Norm's error rates at each beta, with the threshold set on development data at alpha 0.5.

    The columns are (``development`` or ``held out``, ``far``, ``frr`` or ``hter``). Errors and
    accesses are added over the splits.
    """
    counts = np.zeros((len(BETAS), 2, 2, 2))  # beta, side, errors or accesses, impostor or client
    for split in splits:
        development, evaluation = (
            table[[*ID_COLUMNS, expert]].astype({"claimed_id": "category"}) for table in split
        )
        for k, beta in enumerate(BETAS):
            norm = FNorm(beta, gamma, cross_fit=cross_fit)
            tables = norm.fit_transform(development), norm.transform(evaluation)
            sides = [SortedScores(*by_class(table, expert)) for table in tables]
            threshold = sides[0].wer_thresholds(0.5)[0]
            counts[k] += [[side.errors(threshold), (side.ni, side.nc)] for side in sides]
    rates = counts[:, :, 0] / counts[:, :, 1]
    rates = np.dstack([rates, rates.mean(axis=2)]).reshape(len(BETAS), -1)
    columns = pd.MultiIndex.from_product([["development", "held out"], ["far", "frr", "hter"]])
    return pd.DataFrame(rates, pd.Index(BETAS, name="beta"), columns)


def parting(ax: Axes, errors: pd.DataFrame, cross_fit: bool = False) -> None:
    """Development and held-out HTER against beta, with the space between them tinted."""
    colour = plots.look("Fx-mean" if cross_fit else "F-mean")["color"]
    seen, unseen = (100 * errors[side, "hter"] for side in ("development", "held out"))
    ax.plot(errors.index, seen, "--", color=colour, label="development")
    ax.plot(errors.index, unseen, color=colour, label="evaluation")
    ax.fill_between(errors.index, seen, unseen, color=colour, alpha=0.12, linewidth=0)
    ax.set(xlabel=BETA_LABEL, ylabel="HTER (%)")


def beta_and_gamma(course: Course, expert: str) -> Live:
    """Live: clients lining up, and the development and held-out errors parting."""
    splits = course.benchmark.tasks[0].splits
    curves = {
        (gamma, crossed): errors_along_beta(splits, expert, gamma, crossed)
        for gamma in GAMMAS
        for crossed in (False, True)
    }
    top = 110 * max(errors.xs("hter", axis=1, level=1).max(axis=None) for errors in curves.values())
    development = course.split.development[[*ID_COLUMNS, expert]]
    clients = spread_of_clients(development, expert)
    development = development.astype({"claimed_id": "category"})

    def draw(beta: float, gamma: float, cross_fit: bool) -> Figure:
        figure, (left, right) = plots.panels(2)
        normalised = FNorm(beta, gamma, cross_fit=cross_fit).fit_transform(development)
        client_ranges(left, normalised, expert, clients)
        left.set(title="Development scores", ylabel="F-Norm score $y^F$", ylim=(-2.5, 5))
        left.legend(loc="upper center", ncols=3, columnspacing=1, handlelength=1)
        errors = curves[gamma, cross_fit]
        parting(right, errors, cross_fit)
        seen, unseen = 100 * errors.xs("hter", axis=1, level=1).iloc[round(10 * beta)]
        right.plot([beta, beta], [seen, unseen], "o-", color="black", linewidth=1)
        right.set(title=f"Development {seen:.1f}%, evaluation {unseen:.1f}%", ylim=(0, top))
        right.legend(loc="lower left")
        return figure

    return Live(
        draw,
        f"{course.label}, {expert}",
        beta=widgets.FloatSlider(0, min=0, max=1, step=0.1, description="β", readout_format=".1f"),
        gamma=widgets.SelectionSlider(options=GAMMAS, description="γ"),
        cross_fit=widgets.Checkbox(False, description="cross-fit", indent=False),
    )
