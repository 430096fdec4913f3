"""Chapter 8: many laboratories' intervals against a known truth."""

from collections.abc import Callable, Mapping

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live

Laboratory = Callable[[int, float, np.random.Generator], Mapping[str, tuple[float, float]]]
LABS = 40


def intervals(laboratory: Laboratory, truth: float, clients: int, similarity: float) -> Figure:
    """A panel for each kind of interval that ``laboratory`` returns, and a line for each lab."""
    rng = np.random.default_rng(0)
    labs = [laboratory(clients, similarity, rng) for _ in range(LABS)]
    figure, axes = plots.panels(len(labs[0]), size=(9, 3.8), sharey=True, squeeze=False)
    number = np.arange(1, LABS + 1)
    for ax, method in zip(axes.flat, labs[0], strict=True):
        low, high = np.transpose([lab[method] for lab in labs])
        missed = (truth < low) | (truth > high)
        colours = np.where(missed, plots.PALETTE[2], plots.PALETTE[0]).tolist()
        ax.vlines(number, 100 * low, 100 * high, colours, linewidth=2)
        ax.plot(number[missed], 50 * (low + high)[missed], "x", color=plots.PALETTE[5])
        ax.axhline(100 * truth, color="black", linewidth=1)
        title = f"{method}: {LABS - missed.sum()} of {LABS} contain the truth"
        ax.set(title=title, xlabel="Lab", ylim=(-20 * truth, 500 * truth))
    axes[0, 0].set_ylabel("FRR (%)")
    return figure


def live_intervals(laboratory: Laboratory, truth: float) -> Live:
    """The intervals, as the number of clients and the similarity of their accesses change."""
    return Live(
        lambda clients, similarity: intervals(laboratory, truth, clients, similarity),
        "Simulated clients",
        clients=widgets.SelectionSlider(
            options=[5, 10, 20, 50, 100, 200], value=100, description="Clients"
        ),
        similarity=widgets.SelectionSlider(
            options=[0.01, 0.1, 0.3, 0.6, 0.9], value=0.3, description="Similarity"
        ),
    )
