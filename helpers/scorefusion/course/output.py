"""What a notebook puts on the page: computed sentences, tables and figures."""

import base64
import io
import warnings
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, display
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from scorefusion import plots

DPI = 100
STORED_DPI = 150  # a stored picture is shown at DPI, and enlarged on a slide
STAND_IN = "\n\n<small>⚠️ This page runs on simulated data, so its text may not match.</small>"
DIGEST = "{} marks; x {:z.3g} / {:z.3g}; y {:z.3g} / {:z.3g}"
page = {"flag": ""}  # what stands beside each result of this notebook


def use_style(stand_in: bool = False) -> None:
    """Give this notebook the course's look. On a ``stand_in``, each result says that it is one."""
    page["flag"] = STAND_IN if stand_in else ""
    if stand_in and get_ipython():
        get_ipython().events.register("post_run_cell", _flag_value)
    warnings.filterwarnings("ignore", "The figure layout has changed")  # seaborn's grids change it
    plt.ioff()
    plt.close(plt.figure())  # wakes the notebook's backend first, or it would undo the style
    plt.rcParams.update(plots.RC)
    pd.set_option("display.max_rows", 200, "display.max_columns", 40, "display.max_colwidth", None)


def _flag_value(cell: Any) -> None:
    """A cell that ends on a table or a number has a result too."""
    if cell.result is not None and page["flag"]:
        note(STAND_IN)


def note(markdown: str) -> None:
    """Show words that hold whatever the data."""
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def say(markdown: str) -> None:
    """Show a sentence whose numbers were computed, so that text and results cannot drift apart.

    Examples
    --------
    >>> say(f"The FAR is {3 / 200:.1%}.")
    {'text/markdown': 'The FAR is 1.5%...
    """
    note(markdown + page["flag"])


def show_table(table: pd.DataFrame | pd.Series, decimals: int = 2) -> None:
    """Show every row and column of a small table, to so many ``decimals``, with its text as text.

    Examples
    --------
    >>> show_table(pd.Series({"face": 1.667, "voice": 4.373}, name="EER (%)"))
    <IPython.core.display.HTML object>
    """
    markup = pd.DataFrame(table).to_html(
        float_format=f"{{:z.{decimals}f}}".format, border=0, classes="tex2jax_ignore mathjax_ignore"
    )
    # Each dollar sign gets an element of its own, so that no two of them enclose a formula.
    display(HTML(markup.replace("$", "<span>$</span>") + page["flag"]))


def png(figure: Figure, dpi: int = DPI) -> bytes:
    """The figure as a PNG file, quickly."""
    file = io.BytesIO()
    figure.savefig(file, dpi=dpi, pil_kwargs={"compress_level": 1})
    return file.getvalue()


def small_png(image: bytes) -> bytes:
    """The same picture in 256 colours, which is a third of the size, for storing."""
    file = io.BytesIO()
    colours = Image.open(io.BytesIO(image)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    colours.save(file, "png")
    return file.getvalue()


def picture(figure: Figure, caption: str) -> tuple[dict, dict]:
    """A figure's output and its metadata.

    nbval ignores pixels but compares text, so the text form carries a digest of what each panel
    draws: a figure of other data then fails the notebook tests.
    """
    bundle = {
        "image/png": base64.b64encode(small_png(png(figure, STORED_DPI))).decode(),
        "text/plain": "\n".join(["Figure", *filter(None, map(digest, figure.axes))]),
    }
    return bundle, {"image/png": {"alt": caption, "width": round(DPI * figure.get_figwidth())}}


def show(drawing: Any, caption: str, data: str | None = None) -> None:
    """Show a figure above its caption, and close it.

    Parameters
    ----------
    drawing : a Figure, one of its Axes, or a grid that seaborn made.
    caption : Markdown. It is also the picture's alternative text.
    data : the data's name, which is stamped on the figure. A diagram has none.

    Examples
    --------
    >>> show(plots.panels()[0], "An empty panel.")
    {'image/png': ...
    """
    figure = drawing.figure
    if not figure.get_constrained_layout():  # seaborn laid it out: hand that over to the figure
        figure.axes[0].get_gridspec().figure = figure
        for legend in figure.legends:
            legend.set_loc("outside right center")
    if data:
        plots.stamp(figure, data)
    bundle, metadata = picture(figure, caption)
    plt.close(figure)
    display(bundle, metadata=metadata, raw=True)
    write = say if data else note
    write(f"**Figure.** {caption}")


def digest(ax: Axes) -> str:
    """The size of a panel's data, and its mean and drift along x and y.

    >>> ax = plots.panels()[1]
    >>> _ = ax.plot([0, 1, 2], [3, 3, 9])
    >>> digest(ax)
    '1 marks; x 1 / 1.33; y 5 / 6'
    """
    marks: list = [line.get_xydata() for line in ax.lines]
    for patch in ax.patches:
        if isinstance(patch, Rectangle):
            marks.append(patch.get_bbox().corners())
        else:
            marks.append(patch.get_path().vertices)
    for group in ax.collections:
        if isinstance(group, PathCollection):
            marks.append(group.get_offsets())
        elif not isinstance(group, QuadMesh):
            marks += [path.vertices for path in group.get_paths()]
    for coloured in [*ax.images, *ax.collections]:
        values = coloured.get_array()
        if values is not None:  # a value that is shown as a colour counts as x and y
            marks.append(np.ma.compressed(values).repeat(2).reshape(-1, 2))
    points = np.ma.compress_rows(np.ma.masked_invalid(np.vstack([np.empty((0, 2)), *marks])))
    if not points.size:
        return ""
    drift = np.average(points, axis=0, weights=np.arange(len(points)) + 1)
    x, y = np.round([points.mean(axis=0), drift], 9).T
    return DIGEST.format(len(marks), *x, *y)
