"""The live figure of chapter 13: a cascade of two fingers."""

from collections.abc import Callable

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.live import Live
from scorefusion.course.page import Course

LIMITS = np.arange(21) / 20


def cascade(course: Course, stages: pd.DataFrame, rates: Callable[[float], pd.Series]) -> Live:
    """Who is asked for a second finger, and what that buys.

    ``stages`` has each access's ``first`` and ``second`` score, its ``margin`` and ``is_client``.
    ``rates(limit)`` gives the ``FRR``, ``clients asked`` and ``impostors asked``, in per cent.
    """
    curve = pd.DataFrame([rates(limit) for limit in LIMITS], LIMITS)
    points = stages.drop_duplicates(["first", "second", "is_client"])
    impostors = points[~points["is_client"]][:1500]
    clients = points[points["is_client"]][:400]

    def draw(limit: float) -> Figure:
        figure, (left, right) = plots.panels(2)
        for name, rows, colour in [
            ("impostor", impostors, plots.IMPOSTOR),
            ("client", clients, plots.CLIENT),
        ]:
            left.plot(
                *np.sqrt(rows[["first", "second"]].to_numpy().T), ".", ms=4, c=colour, label=name
            )
        if len(asked := points.loc[points["margin"] < limit, "first"]):
            band = np.sqrt([max(asked.min() - 0.5, 0), asked.max() + 0.5])
            left.axvspan(*band, color=plots.MARGIN, alpha=0.2, lw=0, label="second finger asked")
        ticks = np.array([0, 10, 25, 50, 100, 200])
        left.set_xticks(np.sqrt(ticks), map(str, ticks))
        left.set_yticks(np.sqrt(ticks), map(str, ticks))
        left.set(xlim=(0, 17), ylim=(0, 17), ylabel="Second finger's score")
        left.set_xlabel("First finger's score (square-root scales)")
        left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, columnspacing=1)

        here = curve.iloc[np.abs(LIMITS - limit).argmin()]
        for name, colour in [("clients asked", plots.CLIENT), ("impostors asked", plots.IMPOSTOR)]:
            right.plot(curve[name], curve["FRR"], color=colour, label=name)
            right.plot(here[name], here["FRR"], "o", color=colour)
        right.set(xlabel="Asked for a second finger (%)", ylabel="FRR (%)", ylim=(0, None))
        right.set_title(f"FRR {here['FRR']:.1f}%, {here['clients asked']:.0f}% of clients asked")
        right.legend(loc="upper right")
        return figure

    limit = widgets.FloatSlider(
        0.15, min=0, max=1, step=0.05, description="Ask if the margin is below"
    )
    return Live(draw, course.label, limit=limit)
