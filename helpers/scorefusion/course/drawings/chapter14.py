"""The live figure of chapter 14: the boundary of two combined LLRs."""

from collections.abc import Callable

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course
from scorefusion.scores.table import Floats

COLOURS = {"attack": plots.ATTACK, "impostor": plots.IMPOSTOR, "client": plots.CLIENT}


def corner(course: Course, accesses: pd.DataFrame, fuse: Callable[..., Floats]) -> Live:
    """What ``fuse(accesses, rho)`` accepts. The column ``info:class`` names each access's class."""
    plane = accesses[["verifier", "countermeasure"]]
    x, y = np.meshgrid(*(np.linspace(plane[k].min(), plane[k].max(), 90) for k in plane))
    grid = pd.DataFrame({"verifier": x.ravel(), "countermeasure": y.ravel()})
    members = {name: (accesses["info:class"] == name).to_numpy() for name in COLOURS}
    shuffled = {name: plane[rows].sample(frac=1, random_state=0) for name, rows in members.items()}
    dots = {name: rows.to_numpy()[:700] for name, rows in shuffled.items()}

    def draw(rho: float, threshold: float) -> Figure:
        figure, (left, right) = plots.panels(2, width_ratios=[3, 2])
        surface = np.reshape(fuse(grid, rho), x.shape)
        if surface.min() < threshold < surface.max():
            left.contourf(x, y, surface, [threshold, np.inf], colors=[plots.CLIENT], alpha=0.12)
            left.contour(x, y, surface, [threshold], colors="black", linestyles="solid")
        accepted = np.asarray(fuse(plane, rho)) > threshold
        for name, colour in COLOURS.items():
            left.plot(*dots[name].T, ".", ms=3, color=colour)
            wrong = 100 * np.mean(accepted[members[name]] != (name == "client"))
            label = f"{name}s\n{'rejected' if name == 'client' else 'accepted'}"
            right.bar_label(right.bar(label, wrong, color=colour), fmt="%.2f")
        left.set(xlabel="Verifier score", ylabel="Countermeasure score")
        left.set_title("Development accesses; the tinted region is accepted")
        right.set_yscale("symlog", linthresh=1)
        right.set_yticks([0, 1, 10, 100], ["0", "1", "10", "100"])
        right.set(ylabel="Errors (%, logarithmic above 1)", ylim=(0, 200))
        return figure

    return Live(
        draw,
        course.label,
        rho=widgets.FloatSlider(0.8, min=0, max=1, step=0.1, description="Share of attacks ρ"),
        threshold=widgets.FloatSlider(0, min=-6, max=6, step=1, description="Threshold"),
    )
