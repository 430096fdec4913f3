"""A figure that redraws when its controls move."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.page import png

NOTE = "Live figure: run this cell in JupyterLab to move its controls."


class Live:
    """Controls above a picture: ``draw`` gets each control's value by name and returns a Figure.

    The layout is solved once and reused, which halves a redraw and keeps the panels still, so
    ``draw`` should keep its tick labels about equally wide.

    >>> def draw(slope):
    ...     figure, ax = plots.panels()
    ...     ax.plot([0, 1], [0, slope])
    ...     return figure
    >>> live = Live(draw, "A line", slope=widgets.FloatSlider(1))
    >>> live.controls["slope"].value = 3
    >>> live.figure.axes[0].lines[0].get_ydata().tolist()
    [0.0, 3.0]
    """

    def __init__(self, draw: Callable[..., Figure], data: str, **controls: Any) -> None:
        self.draw, self.data, self.controls = draw, data, controls
        self.image = widgets.Image(format="png", layout={"max_width": "100%"})
        self._positions: list[Any] = []
        for control in controls.values():
            control.style.description_width = "initial"
            control.layout.margin = "2px 20px 2px 2px"
            control.observe(self.redraw, "value")
        self.redraw()

    def redraw(self, change: object = None) -> None:
        """Draw with the controls' present values."""
        values = {name: control.value for name, control in self.controls.items()}
        self.figure = plots.stamp(self.draw(**values), self.data)
        if len(self._positions) == len(self.figure.axes):
            with rc_context({"figure.constrained_layout.use": False}):
                self.figure.set_layout_engine(None)  # "none" would still cost savefig a dry run
            for ax, position in zip(self.figure.axes, self._positions, strict=True):
                ax.set_position(position)
        self.image.value = png(self.figure)
        self._positions = [ax.get_position(original=True) for ax in self.figure.axes]

    def _ipython_display_(self) -> None:
        row = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        box = widgets.VBox([row, widgets.Box([self.image], layout={"display": "block"})])
        display({**box.add_class("live-figure")._repr_mimebundle_(), "text/plain": NOTE}, raw=True)
