"""Chapter 8: replicates, intervals against a known truth, and the papers' open choices."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.stats import norm

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.evaluation.bootstrap import rate_limits
from scorefusion.evaluation.results import Results, evaluation_column
from scorefusion.evaluation.significance import z_value
from scorefusion.findings import coverage
from scorefusion.scores.table import Floats

COLOURS = {
    "binomial": plots.PALETTE[3],
    "independent": plots.PALETTE[3],
    "paired": plots.PALETTE[1],
    "bootstrap": plots.PALETTE[0],
    "band": plots.PALETTE[0],
    "symmetric": plots.PALETTE[4],
    "percentile": plots.PALETTE[7],
}
MISS = plots.PALETTE[2]
_AXES = {"HTER": "HTER at α = 0.5 (%)", "difference": "HTER difference at α = 0.5 (points)"}
Repetitions = Mapping[tuple[str, str, str, str], Floats]


def headline_by_client(results: Results, system: str) -> pd.Series:
    """The part of the headline figure that comes from claims on each client. The parts add up."""
    inner = (results.alphas > 0) & (results.alphas < 1)
    accepted = np.append(0, inner.cumsum()) / inner.sum()  # the share of alphas, for each level
    nc, ni = results.epc(system).loc[0, ["nc", "ni"]]
    parts = []
    for task, is_client, levels in results.levels(system):
        cost = np.where(is_client, (1 - accepted[levels]) / nc, accepted[levels] / ni) / 2
        parts.append(pd.Series(cost).groupby(evaluation_column(task, "claimed_id")).sum())
    return pd.concat(parts).groupby(level=0).sum()


def spread(hters: Floats, hter: float, binomial_se: float) -> Figure:
    """The replicates of one HTER, and the bell curve that the binomial formula puts round it."""
    figure, ax = plots.panels()
    style: dict[str, Any] = {"color": COLOURS["bootstrap"], "alpha": 0.6, "density": True}
    ax.hist(100 * hters, 40, label="Replicates: people drawn again", **style)
    x = 100 * np.linspace(hters.min(), hters.max(), 300)
    bell = norm.pdf(x, 100 * hter, 100 * binomial_se)
    ax.plot(x, bell, color=COLOURS["binomial"], label="Binomial formula")
    ax.set(xlabel="Pooled " + _AXES["HTER"], ylabel="Density (per point)")
    ax.legend(loc="upper right")
    return figure


def two_tests(independent: pd.DataFrame, bootstrap: pd.DataFrame, title: str) -> Figure:
    """One difference along alpha, under the papers' test and under the bootstrap."""
    figure, (left, right) = plots.panels(2, sharey=True)
    plots.difference(left, independent, COLOURS["independent"], label="Difference, 95% interval")
    plots.difference(right, bootstrap, COLOURS["bootstrap"], label="Difference, 95% interval")
    inner = bootstrap.query("0 < alpha < 1")
    edges = right.plot(inner["alpha"], 100 * inner[["band_low", "band_high"]], "--", linewidth=1)
    for edge in edges:
        edge.set_color(COLOURS["bootstrap"])
    edges[0].set_label("Simultaneous 95% band")
    left.set_title(f"{title}: independent test")
    right.set(title=f"{title}: bootstrap", ylabel="")
    for ax in (left, right):
        ax.legend(loc="lower left")
    return figure


def limits(rows: Floats, logit: bool, confidence: float) -> tuple[Floats, Floats, Floats]:
    """The estimates and limits of 95% intervals, restated at another confidence level."""
    estimate, low, high = rows[..., 0]
    factor = z_value(confidence) / z_value(0.95)
    if not logit:
        return estimate, estimate - factor * (estimate - low), estimate + factor * (high - estimate)
    with np.errstate(invalid="ignore", divide="ignore"):  # an estimate of zero has no width
        half = np.nan_to_num(np.log(high * (1 - estimate) / (estimate * (1 - high))))
    return estimate, *rate_limits(estimate, factor * half * estimate * (1 - estimate))


def ladders(
    repetitions: Repetitions,
    truths: pd.Series,
    setting: str = "pooled",
    quantity: str = "HTER",
    confidence: float = 0.95,
) -> Figure:
    """Each repetition's interval against the truth: the papers' formula, then the bootstrap."""
    figure, axes = plots.panels(2, sharey=True)
    methods = "binomial" if quantity == "HTER" else "independent", "bootstrap"
    truth = truths[setting, quantity, "0.5", "bootstrap"]
    widest: list[Floats] = []
    for ax, method in zip(axes, methods, strict=True):
        rows = repetitions[setting, quantity, "0.5", method]
        logit = (quantity, method) == ("HTER", "bootstrap")
        estimate, low, high = limits(rows, logit, confidence)
        widest += limits(rows, logit, 0.99)[1:]
        missed, x = (truth < low) | (high < truth), np.arange(1, len(low) + 1)
        ax.vlines(x, 100 * low, 100 * high, np.where(missed, MISS, COLOURS[method]))
        ax.plot(x[~missed], 100 * estimate[~missed], ".", color=COLOURS[method])
        ax.plot(x[missed], 100 * estimate[missed], "x", color=MISS)
        ax.axhline(100 * truth, color="black", linewidth=1)
        ax.set_title(f"{method.capitalize()}: {np.sum(~missed)} of {len(x)} contain the truth")
        ax.set(xlabel="Repetition", xticks=x[4::5])
    axes[0].set(ylabel=_AXES[quantity], ylim=(100 * np.min(widest), 100 * np.max(widest)))
    axes[0].yaxis.set_major_formatter("{x:z5.2f}")
    axes[0].locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    return figure


def live_ladders(repetitions: Repetitions, truths: pd.Series) -> Live:
    """``ladders``, with the setting, the quantity and the confidence level to choose."""
    settings = list(dict.fromkeys(key[0] for key in repetitions))
    slider = {"min": 0.5, "max": 0.99, "step": 0.01, "readout_format": ".0%"}
    return Live(
        lambda **chosen: ladders(repetitions, truths, **chosen),
        coverage.LABEL,
        setting=widgets.Dropdown(options=settings, description="Setting"),
        quantity=widgets.Dropdown(options=["difference", "HTER"], description="Quantity"),
        confidence=widgets.FloatSlider(0.95, description="Confidence", **slider),
    )


def coverages(study: pd.DataFrame) -> Figure:
    """Coverage and false positives at alpha 0.5, for one pair and pooled."""
    figure, axes = plots.panels(3)
    titles = ["One system's HTER", "A true difference", "No difference (the twins)"]
    tests = ["independent", "paired", "bootstrap"]
    questions = [("HTER", ["binomial", "bootstrap"]), ("difference", tests), ("null", tests)]
    for ax, title, (quantity, methods) in zip(axes, titles, questions, strict=True):
        for k, method in enumerate(methods):
            rows = study.loc[[(s, quantity, "0.5", method) for s in ("one pair", "pooled")]]
            share = 100 * (1 - rows["coverage"] if quantity == "null" else rows["coverage"])
            x = np.arange(2) + 0.29 * (k - (len(methods) - 1) / 2)
            bars = ax.bar(x, share, 0.27, yerr=200 * rows["error"], color=COLOURS[method])
            ax.bar_label(bars, fmt="%.1f", padding=-27 if quantity != "null" else 2, size=8)
            if quantity != "null" and method == "bootstrap":
                for text in ax.texts[-2:]:
                    text.set_color("white")
        ax.axhline(5 if quantity == "null" else 95, color="black", linewidth=1, linestyle="--")
        ax.set_xticks([0, 1], ["One pair", "23 pairs, pooled"])
        ax.set(title=title, ylabel="Coverage (%)", ylim=(0, 104))
        ax.grid(axis="x", visible=False)
    axes[2].set(ylabel="False positives (%)", ylim=(0, 1.2 * axes[2].dataLim.ymax))
    names = ["Binomial interval, independent test", "Paired test", "Bootstrap", "Promised"]
    keys = [Line2D([], [], color=COLOURS[method], linewidth=8) for method in tests]
    keys.append(Line2D([], [], color="black", linewidth=1, linestyle="--"))
    figure.legend(keys, names, loc="outside upper center", ncols=4)
    return figure


def breakdown(study: pd.DataFrame) -> Figure:
    """The bootstrap's coverage in every setting: intervals at alpha 0.5, and a band."""
    figure, (left, right) = plots.panels(2, sharey=True, size=(10, 4.4))
    forms = {
        "bootstrap": "Logit form (ours)",
        "symmetric": "Plain ± 1.96 standard errors",
        "percentile": "Percentiles",
    }
    for k, (method, label) in enumerate(forms.items()):
        _dots(left, study, "HTER", method, 0.22 * (k - 1), label=label, marker="os^"[k])
    _dots(right, study, "difference", "bootstrap", -0.11, label="Interval", marker="o")
    _dots(right, study, "difference", "band", 0.11, label="Band, all α", marker="D", mfc="white")
    for ax, title in [(left, "One system's HTER"), (right, "A true difference")]:
        ax.axvline(95, color="black", linewidth=1, linestyle="--")
        ax.set(title=title, xlabel="Coverage (%)", xlim=(35, 101))
        ax.legend(loc="upper left", frameon=True, framealpha=1)
    left.set_yticks(range(len(coverage.SETTINGS)), list(coverage.SETTINGS))
    left.invert_yaxis()
    return figure


def _dots(
    ax: Axes, study: pd.DataFrame, quantity: str, method: str, shift: float, **style: Any
) -> None:
    where = "all" if method == "band" else "0.5"
    rows = study.loc[[(setting, quantity, where, method) for setting in coverage.SETTINGS]]
    x, y = 100 * rows["coverage"], np.arange(len(rows)) + shift
    ax.errorbar(x, y, xerr=200 * rows["error"], ls="", ms=5, color=COLOURS[method], **style)


def forest(gains: pd.DataFrame) -> Figure:
    """A panel per conclusion and a row per choice, from a table indexed by (conclusion, choice)."""
    conclusions, choices = (list(gains.index.unique(level)) for level in (0, 1))
    figure, axes = plots.panels(len(conclusions), sharey=True, size=(10, 4))
    for ax, conclusion in zip(axes, conclusions, strict=True):
        table = 100 * gains.loc[conclusion, ["gain", "gain_low", "gain_high"]]
        for choice, (gain, low, high) in table.iterrows():
            colour = COLOURS["bootstrap"] if low > 0 else MISS if high < 0 else plots.PALETTE[7]
            y, face = choices.index(choice), "white" if low <= 0 <= high else colour
            ax.plot([low, high], [y, y], color=colour)
            ax.plot(gain, y, "o", color=colour, markerfacecolor=face)
        ax.axvline(0, color="black", linewidth=1)
        ax.set(title=conclusion.replace(" beats ", "\nbeats "), xlabel="Gain (% of rival's errors)")
    axes[0].set_yticks(range(len(choices)), choices)
    axes[0].set_ylim(len(choices) - 0.5, -0.5)
    return figure
