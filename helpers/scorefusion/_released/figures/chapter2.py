"""What copies of the released chapter 2 draw with."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.drawings.chapter2 import (  # noqa: F401
    _eer,
    _product_curve,
    live_zero,
    products,
    three_margins,
)
from scorefusion.datasets.splits import Benchmark, Split
from scorefusion.evaluation.experiment import run
from scorefusion.features import Margin, Original, Scale
from scorefusion.rules import Mean
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Floats, by_class, experts

BANDS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


SCALINGS = {"raw scores": [], "zero at the mean": [Scale("mean")], "zero at the EER": [Scale()]}


def judged(splits: Sequence[Split]) -> pd.DataFrame:
    """Each expert's decision on each evaluation access: its margin, and whether it is wrong.

    The threshold (at the EER) and the margin both come from the fold's development set.
    """
    parts = []
    for development, evaluation in splits:
        is_client = evaluation["is_client"].to_numpy()
        for name in experts(development):
            known, y = SortedScores(*by_class(development, name)), evaluation[name].to_numpy()
            wrong = (y > known.eer_threshold()) != is_client
            part = {"is_client": is_client, "q": known.margin(y), "wrong": wrong}
            parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def risk(decisions: pd.DataFrame, bands: Sequence[float] = BANDS) -> pd.Series:
    """The share of wrong decisions in each band of the margin, both classes weighing the same."""
    weight = 1 / decisions.groupby("is_client")["q"].transform("size")
    names = [f"{low:g}–{high:g}" for low, high in zip(bands, bands[1:], strict=False)]
    band = pd.cut(decisions["q"], list(bands), labels=names, include_lowest=True)
    wrong, total = (
        w.groupby(band, observed=True).sum() for w in (weight * decisions["wrong"], weight)
    )
    return wrong / total


def eer_of_margin(decisions: pd.DataFrame) -> float:
    """The EER of q taken as a score. It may pass 50% by chance, so no warning is given."""
    return SortedScores(*by_class(decisions, "q")).eer()


def confidence_figure(decisions: pd.DataFrame) -> Figure:
    """The margin tells errors from right decisions, but not clients from impostors."""
    figure, (errors, classes) = plots.panels(2, width_ratios=[3, 2])
    shares = 100 * risk(decisions)
    bars = errors.bar(shares.index.astype(str), shares, color=plots.MARGIN)
    errors.bar_label(bars, fmt="%.1f", padding=2)
    errors.set(title="(a) Errors gather at small margins", xlabel="Margin $q$ (unequal bands)")
    errors.set_ylabel("Wrong decisions in the band (%)")
    errors.tick_params("x", labelsize=9)
    errors.margins(y=0.1)
    plots.histograms(classes, *by_class(decisions, "q"), bins=np.linspace(0, 1, 11))
    classes.set(title="(b) Both classes have every margin", xlabel="Margin $q$", ylim=(0, 1.6))
    classes.legend(loc="upper center", ncols=2)
    return figure


def zeros_figure(client: Floats, impostor: Floats, zeros: Mapping[str, float]) -> Figure:
    """The product against the raw score for several zeros, each with the EER of the product."""
    figure, axes = plots.panels(len(zeros), size=(10, 3.9), sharey=True)
    for ax, (name, zero) in zip(axes, zeros.items(), strict=True):
        _product_curve(ax, client, impostor, zero)
        ax.set_title(f"{name}\nEER of the product: {_eer(client, impostor, zero):.1%}")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def zero_experiment(benchmark: Benchmark) -> pd.DataFrame:
    """Pooled HTER, averaged over alpha, of the mean of y and of q y (columns) for each scaling."""
    sources = {"y": Original(), "qy": Margin()}
    systems = {
        f"{scaling}, {feature}": Fusion([source], Mean(), scaling=steps)
        for scaling, steps in SCALINGS.items()
        for feature, source in sources.items()
    }
    hter = run(benchmark, systems).headline().to_numpy().reshape(len(SCALINGS), len(sources))
    return pd.DataFrame(hter, list(SCALINGS), list(sources))


def experiment_figure(hter: pd.DataFrame) -> Figure:
    """The table of ``zero_experiment`` as bars."""
    figure, ax = plots.panels()
    places = np.arange(len(hter))
    for feature, system, shift in [("y", "orig-mean", -0.19), ("qy", "margin-mean", 0.19)]:
        style = {"color": plots.look(system)["color"], "label": f"mean of ${feature}$"}
        bars = ax.bar(places + shift, 100 * hter[feature], 0.36, **style)
        ax.bar_label(bars, fmt="%.2f", padding=2)
    ax.set_xticks(places, hter.index)
    ax.set(xlabel="How each expert was scaled", ylabel=r"Pooled HTER, mean over $\alpha$ (%)")
    ax.margins(y=0.1)
    ax.grid(False, axis="x")
    ax.legend(loc="upper right")
    return figure
