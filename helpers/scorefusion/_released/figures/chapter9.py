"""Figures of chapter 9: better than PKI."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import logit

from scorefusion import plots
from scorefusion.course.drawings.chapter9 import (
    INNER,
    OURS,
    Miscalibration,
    shrinking,
    straightening,
    wer_along_alpha,
)
from scorefusion.evaluation.bootstrap import bootstrap_interval, bootstrap_test
from scorefusion.evaluation.results import Results
from scorefusion.features.shrinkage import ClientLLR, Profile, Profiles
from scorefusion.plots.curves import ALPHA_LABEL
from scorefusion.rules.systems import PKI, RECOMMENDED
from scorefusion.scores.metrics import wer_threshold
from scorefusion.scores.table import Floats

__all__ = ["INNER", "OURS", "Miscalibration", "shrinking", "straightening", "wer_along_alpha"]


def client_llrs(profiles: Profiles) -> Figure:
    """What each straightened score is worth, for every fifth client and for an unknown one."""
    figure, ax = plots.panels()
    y = np.linspace(-2.5, 2.5, 101)
    for k, row in enumerate(profiles.clients.to_numpy()[::5]):
        llr, label = ClientLLR().feature(y, Profile(*row)), None if k else "one client"
        ax.plot(y, llr, color=plots.CLIENT, alpha=0.4, linewidth=0.9, label=label)
    ax.plot(y, ClientLLR().feature(y, profiles.default), color="black", label="unknown client")
    ax.axhline(0, color=plots.NEUTRAL, linewidth=0.8)
    ax.axvline(0, color=plots.NEUTRAL, linestyle=":", label="common threshold")
    ax.set(xlabel="Straightened score", ylabel="Client LLR", ylim=(-12, 12))
    ax.legend(loc="upper left")
    return figure


def thresholds(development: Mapping[str, tuple[Floats, Floats]]) -> Figure:
    """The threshold searched on each set of fused development scores, and the Bayes threshold."""
    figure, ax = plots.panels()
    alphas = np.linspace(0.02, 0.98, 97)
    for name, classes in development.items():
        searched = wer_threshold(*classes, alphas)
        ax.step(alphas, searched, where="mid", linewidth=1.3, label=f"searched, {name}")
    ax.plot(alphas, logit(alphas), color="black", linewidth=2.2, label="Bayes")
    ax.set(xlabel=ALPHA_LABEL, ylabel=r"Threshold $\Delta$ on the LLR", xlim=(0, 1))
    ax.legend(loc="upper left")
    return figure


def ladder(figures: pd.DataFrame) -> Figure:
    """Each rung's mean HTER and WER, from rows of ``ladder.stored()``."""
    figure, axes = plots.panels(2, size=(10, 3.8), sharey=True)
    names = [f"{k}. {name}" for k, name in enumerate(figures.index)]
    colours = ["black", *["#AAAAAA"] * (len(names) - 2), OURS]
    for ax, column in zip(axes, ["hter", "wer"], strict=True):
        bars = ax.barh(names, 100 * figures[column], color=colours, height=0.65)
        ax.bar_label(bars, fmt="%.2f", label_type="center", bbox={"fc": "white", "lw": 0, "pad": 1})
        ax.set(xlabel=rf"Pooled {column.upper()}, averaged over $\alpha$ (%)")
        ax.grid(visible=False, axis="y")
    target = 75 * figures["hter"].iloc[0]
    axes[0].axvline(target, color=plots.PALETTE[2], linestyle="--", label="target")
    axes[0].legend(loc="lower right")
    axes[0].invert_yaxis()
    return figure


def verdict(results: Results) -> Figure:
    """The two systems' pooled EPCs and their difference, each with its pointwise interval."""
    figure, (left, right) = plots.panels(2)
    plots.epc(left, pd.concat([bootstrap_interval(results, name) for name in (PKI, RECOMMENDED)]))
    left.set(title="Pooled EPC, with 95% intervals", ylim=(0, None))
    left.legend(loc="upper center")
    plots.difference(right, bootstrap_test(results, RECOMMENDED, PKI), color=OURS)
    right.set(title="Recommended minus published, with its 95% interval")
    return figure
