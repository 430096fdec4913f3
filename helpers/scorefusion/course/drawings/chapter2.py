"""Chapter 2: three things called margin, and a zero to move."""

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.scores.metrics import SortedScores, eer_threshold, margin
from scorefusion.scores.table import Floats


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
