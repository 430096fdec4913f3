"""Chapter 6: how an EPC is made and pooled, and how far its differences can be trusted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binom, norm

from scorefusion import plots
from scorefusion.course.drawings.chapter6 import (  # noqa: F401
    COLOURS,
    INNER,
    Scores,
    construction,
    live_construction,
)
from scorefusion.evaluation.results import Results, evaluation_column
from scorefusion.evaluation.significance import hter_variance, z_value
from scorefusion.plots.curves import ALPHA_LABEL
from scorefusion.scores.metrics import SortedScores, epc, wer_threshold


def drift(development: Scores, evaluation: Scores, shift: float) -> Figure:
    """A system, and its twin whose evaluation scores have all risen by ``shift``."""
    figure, (left, right) = plots.panels(2, size=(10, 4.2))
    threshold = wer_threshold(*development, 0.5)
    twins = [("steady", 0.0, "-", 4.0, "o"), ("drifting", shift, "--", 1.8, "s")]
    for (name, by, line, width, marker), colour in zip(twins, COLOURS, strict=False):
        client, impostor = (scores + by for scores in evaluation)
        plots.det(left, client, impostor, color=colour, linestyle=line, lw=width, label=name)
        point = plots.det_point(*SortedScores(client, impostor).rates(threshold))
        left.plot(*point, marker, color=colour, ms=10, mec="black", zorder=3, clip_on=False)
        curve = epc(*development, client, impostor, INNER)
        right.plot(curve["alpha"], 100 * curve["hter"], line, color=colour, label=name)
    left.set_title(r"One DET curve, two operating points ($\alpha$ = 0.5)")
    right.set(xlabel=ALPHA_LABEL, ylabel="HTER (%)", xlim=(0, 1), ylim=(0, None))
    right.set_title("Error at the thresholds fixed in advance")
    left.legend(loc="upper right")
    return figure


def pooling(results: Results, system: str) -> Figure:
    """Every task's EPC behind the pooled one, and the pooled ROC with three alphas marked."""
    figure, (left, right) = plots.panels(2, size=(10, 4.2))
    for k, name in enumerate(results.benchmark.names):
        curve = results.select(name).epc(system).query("0 < alpha < 1")
        label = None if k else "one pair"
        left.plot(curve["alpha"], 100 * curve["hter"], color="#D0D0D0", lw=0.8, label=label)
    pooled = results.epc(system)
    plots.epc(left, pooled)
    left.lines[-1].set(linewidth=3, linestyle="-", label=f"{system}, pooled")
    left.set(title="Pooled EPC", ylim=(0, None))
    left.legend(loc="upper center")
    plots.roc(right, pooled)
    right.lines[-1].set(marker=".", linestyle="-")
    for point in pooled[pooled["alpha"].isin([0.1, 0.5, 0.9])].to_dict("records"):
        where = 100 * point["far"], 100 * point["frr"]
        right.plot(*where, "o", color="black")
        text = rf"$\alpha$ = {point['alpha']}"
        right.annotate(text, where, xytext=(6, 6), textcoords="offset points")
    right.margins(0.12)
    right.set_title("Pooled ROC")
    return figure


def intervals(curves: pd.DataFrame) -> Figure:
    """Pooled EPCs inside their intervals."""
    figure, ax = plots.panels()
    plots.epc(ax, curves)
    ax.legend(loc="upper center")
    return figure


def verdicts(tests: Mapping[str, pd.DataFrame]) -> Figure:
    """One panel for each ``hter_test``, tinted where the difference is significant."""
    figure, axes = plots.panels(len(tests), sharey=True, size=(10, 4))
    for ax, (name, test) in zip(axes, tests.items(), strict=True):
        plots.difference(ax, test, label="difference, in its interval")
        ax.set_title(name)
    for ax, test in zip(axes, tests.values(), strict=True):
        plots.shade(ax, test["alpha"], test["significant"], "significant")
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def null_statistics(
    rate: float, shared: float, ni: int, nc: int, repeats: int, seed: int = 0
) -> pd.DataFrame:
    """Signed z statistics from simulated comparisons of two equally good systems.

    Each errs on a share ``rate`` of either class, and has a share ``shared`` of its errors in
    common with the other. Accesses are independent.
    """
    rng = np.random.default_rng(seed)
    alone = rate * (1 - shared)
    chances = [rate * shared, alone, alone, 1 - rate - alone]
    # Rows are impostors and clients, and columns are repeats.
    draws = np.array([rng.multinomial(n, chances, repeats) / n for n in (ni, nc)])
    both, only_a, only_b, _ = np.moveaxis(draws, -1, 0)
    difference = (only_a - only_b).mean(axis=0)
    independent = sum(
        hter_variance(far, frr, ni, nc) for far, frr in (both + only_a, both + only_b)
    )
    impostors, clients = only_a + only_b
    paired = impostors / (4 * ni) + clients / (4 * nc)
    return pd.DataFrame(
        {"independent": difference / np.sqrt(independent), "paired": difference / np.sqrt(paired)}
    )


def calibration(z: pd.DataFrame, confidence: float = 0.95) -> Figure:
    """Each column's histogram, against the standard normal curve that a sound test follows."""
    figure, axes = plots.panels(z.shape[1], sharey=True)
    edges, critical = np.linspace(-6, 6, 37), z_value(confidence)
    x = np.linspace(-6, 6, 241)
    for ax, name in zip(axes, z, strict=True):
        density = np.histogram(z[name], edges)[0] / len(z) / np.diff(edges)
        ax.stairs(density, edges, fill=True, color=plots.PALETTE[4], label="simulated")
        ax.plot(x, norm.pdf(x), color="black", linewidth=1.2, label="standard normal")
        ax.vlines([-critical, critical], 0, 0.4, plots.NEUTRAL, ":", label=f"±{critical:.2f}")
        rejected = (z[name].abs() > critical).mean()
        ax.set(xlabel="Signed $z$", title=f"{name}: {rejected:.1%} significant", xlim=(-6, 6))
    axes[0].set_ylabel("Density")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def client_decisions(results: Results, system: str, alpha: float) -> pd.DataFrame:
    """Every pooled client access: its ``claimed_id``, and whether it was ``rejected``."""
    (columns,) = np.nonzero(np.isclose(results.alphas, alpha))
    if not columns.size:
        raise ValueError(f"No decisions at alpha = {alpha}, only at {results.alphas.tolist()}.")
    parts = []
    for task, is_client, levels in results.levels(system):
        claimed = evaluation_column(task, "claimed_id")
        part = pd.DataFrame({"claimed_id": claimed, "rejected": levels <= columns[0]})
        parts.append(part[is_client])
    return pd.concat(parts, ignore_index=True)


def concentration(decisions: pd.DataFrame) -> Figure:
    """False rejections per client, worst first, and what independent accesses would give."""
    figure, ax = plots.panels()
    per_client = decisions.groupby("claimed_id")["rejected"].sum().sort_values(ascending=False)
    n = len(per_client)
    quantiles = 1 - (np.arange(n) + 0.5) / n
    chance = binom.ppf(quantiles, len(decisions) // n, decisions["rejected"].mean())
    edges = np.arange(n + 1) + 0.5
    ax.stairs(per_client.to_numpy(), edges, fill=True, color=plots.CLIENT, label="observed")
    ax.stairs(chance, edges, color="black", linewidth=1.5, label="if accesses were independent")
    ax.set(xlabel="Clients, most often rejected first", ylabel="False rejections, all pairs")
    ax.legend(loc="upper right")
    return figure
