"""A figure that redraws when its controls move."""

import gc
import html
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.course.output import picture, png
from scorefusion.course.saving import LIVE, WIDGET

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

    last: "Live | None" = None  # the one most recently shown, from which the site draws its frames

    def __init__(self, draw: Callable[..., Figure], data: str, **controls: Any) -> None:
        self.draw, self.data, self.controls = draw, data, controls
        self.image = widgets.Image(format="png", layout={"max_width": "100%"})
        self._positions: list[Any] = []
        self._settled: dict[Any, Any] = {}
        self._canvas = FigureCanvasAgg()  # serves every frame, and remembers the size of each text
        self._is_shown = False
        for control in controls.values():
            control.style.description_width = "initial"
            control.layout.margin = "2px 20px 2px 2px"
            control.observe(self.redraw, "value")
        self.redraw()

    def redraw(self, change: object = None) -> None:
        """Draw with the controls' present values."""
        values = {name: control.value for name, control in self.controls.items()}
        self.image.value = self.frame(values)
        if self._is_shown:
            gc.collect()  # one old figure after each picture, not a dozen in the middle of one

    def frame(self, values: dict[str, Any]) -> bytes:
        """The picture for these values of the controls, as a PNG file."""
        with rc_context(self._settled):
            self.figure = plots.stamp(self.draw(**values), self.data)
            plt.close(self.figure)
            self._canvas.figure, axes = self.figure, self.figure.axes
            self.figure.set_canvas(self._canvas)
            if len(self._positions) == len(axes):
                plt.rcParams["figure.constrained_layout.use"] = False
                self.figure.set_layout_engine(None)  # "none" would still cost savefig a dry run
                for ax, position in zip(axes, self._positions, strict=True):
                    ax.set_position(position)
            image = png(self.figure)
        self._positions = [ax.get_position(original=True) for ax in axes]
        if all(ax.title.get_position()[1] == 1 for ax in axes):
            self._settled = {"axes.titley": 1}  # nothing pushes a title up, so none need look
        return image

    def show(self, alt: str, *, stored: bool = True) -> None:
        """Put the figure on the page. A saved notebook keeps its first picture, if ``stored``."""
        row = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        # The image widget takes no alt text, so a line under it says what it shows.
        caption = widgets.HTML(f'<small style="line-height: 1.3">{html.escape(alt)}</small>')
        image = widgets.Box([self.image], layout={"display": "block"})
        box = widgets.VBox([row, image, caption]).add_class("live-figure")
        show_widget(box, picture(self.figure, bytes(self.image.value), alt) if stored else None)
        Live.last, self._is_shown = self, True
        _set_old_objects_aside()

    def _ipython_display_(self) -> None:
        self.show("A figure that its controls redraw.")


def _set_old_objects_aside() -> None:
    """Spare the redraws the garbage collector's search of every library, which takes 0.3 s.

    What has become garbage since the last call is collected first, so none builds up.
    """
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def show_widget(widget: Any, still: tuple[dict[str, Any], dict[str, Any]] | None = None) -> None:
    """Show a widget, with what stands in for it once it is saved: a ``picture``, and ``NOTE``."""
    bundle, metadata = still or ({}, {})
    bundle = bundle | {
        WIDGET: widget._repr_mimebundle_()[WIDGET],
        "text/html": f"{bundle.get('text/html', '')}<p><i>{NOTE}</i></p>",
        "text/plain": "\n".join(filter(None, [bundle.get("text/plain"), NOTE])),
    }
    display(bundle, metadata=metadata | {LIVE: True}, raw=True)
