"""Chapter 2: what the margin says about errors, and what the place of zero does to q y."""

from collections.abc import Mapping, Sequence

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.datasets.splits import Benchmark, Split
from scorefusion.evaluation.experiment import run
from scorefusion.features import Margin, Original, Scale
from scorefusion.rules import Mean
from scorefusion.rules.fusion import Fusion
from scorefusion.scores.metrics import SortedScores, eer_threshold, margin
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


def three_margins(client: Floats, impostor: Floats, gamma: float) -> Figure:
    """Boosting's margin, Vapnik's slack and q against the score, for either true class."""
    figure, (boosting, slack, ours) = plots.panels(3, size=(10, 3.4), sharex=True)
    threshold, everyone = eer_threshold(client, impostor), np.append(client, impostor)
    y = np.linspace(everyone.min() - 1, everyone.max() + 1, 441)
    for name, t, colour in [
        ("if a client", 1, plots.CLIENT),
        ("if an impostor", -1, plots.IMPOSTOR),
    ]:
        boosting.plot(y, (y - threshold) * t, color=colour, label=name)
        slack.plot(y, np.maximum(0, gamma - (y - threshold) * t), color=colour)
    ours.step(
        y, margin(client, impostor, y), where="post", color=plots.MARGIN, label="either class"
    )
    boosting.set(title="Margin in boosting", ylabel=r"$(y - \Delta^*)\,t$ (score units)")
    slack.set(title=rf"Vapnik's slack, $\gamma$ = {gamma:g}", ylabel=r"$\xi$ (score units)")
    ours.set(title="Paper A's margin", ylabel="$q$ (no unit)", ylim=(0, 1.05))
    for ax in (boosting, slack, ours):
        line = ax.axvline(threshold, color=plots.NEUTRAL, linestyle=":")
        ax.set_xlabel("Score $y$")
    line.set_label(r"EER threshold $\Delta^*$")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def products(client: Floats, impostor: Floats, zero: float) -> tuple[Floats, Floats]:
    """q (y - zero) for the client scores and for the impostor scores."""
    known = SortedScores(client, impostor)
    return known.margin(client) * (client - zero), known.margin(impostor) * (impostor - zero)


def _product_curve(ax: Axes, client: Floats, impostor: Floats, zero: float) -> None:
    y = np.linspace(np.quantile(impostor, 0.02), np.quantile(client, 0.98), 400)
    ax.plot(y, margin(client, impostor, y) * (y - zero), color=plots.MARGIN)
    ax.axvline(eer_threshold(client, impostor), color=plots.NEUTRAL, ls=":", label="EER threshold")
    ax.plot(zero, 0, "kD", label="zero")
    reach = 0.2 * np.ptp(y)
    ax.set(xlabel="Raw score y", ylabel="q × (y − zero)", xlim=y[[0, -1]], ylim=(-reach, reach))


def zeros_figure(client: Floats, impostor: Floats, zeros: Mapping[str, float]) -> Figure:
    """The product against the raw score for several zeros, each with the EER of the product."""
    figure, axes = plots.panels(len(zeros), size=(10, 3.9), sharey=True)
    for ax, (name, zero) in zip(axes, zeros.items(), strict=True):
        _product_curve(ax, client, impostor, zero)
        ax.set_title(f"{name}\nEER of the product: {_eer(client, impostor, zero):.1%}")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def _eer(client: Floats, impostor: Floats, zero: float) -> float:
    return SortedScores(*products(client, impostor, zero)).eer()


def live_zero(client: Floats, impostor: Floats, data: str) -> Live:
    """Zero on a slider, with the product's curve and its DET beside that of the plain score."""
    client, impostor = np.sort(client), np.sort(impostor)  # sorted scores are looked up faster
    plain = SortedScores(client, impostor).eer()

    def draw(zero: float) -> Figure:
        figure, (curve, det) = plots.panels(2, size=(9, 3.6))
        _product_curve(curve, client, impostor, zero)
        curve.set_title(f"Zero at {zero:z.2f}")
        curve.legend(loc="upper left")
        plots.det(det, client, impostor, color=plots.look("orig-mean")["color"], lw=4, label="y")
        plots.det(det, *products(client, impostor, zero), color=plots.MARGIN, label="product")
        det.set_title(f"EER: {plain:.1%} for y, {_eer(client, impostor, zero):.1%} for the product")
        det.legend(loc="lower left")
        return figure

    low, high = round(np.quantile(impostor, 0.1), 1), round(np.quantile(client, 0.9), 1)
    slider = widgets.FloatSlider(
        0, min=low, max=high, step=0.05, description="Zero", layout={"width": "480px"}
    )
    return Live(draw, data, zero=slider)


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
