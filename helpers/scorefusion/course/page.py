"""What a notebook puts on the page: its data, computed sentences, tables and figures."""

import base64
import html
import io
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, display
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from scorefusion import datasets, plots
from scorefusion.datasets.splits import Benchmark, Split


@dataclass(frozen=True, repr=False)
class Course:
    """A chapter's data: LP1's development set, real if it can be had and simulated if not."""

    scores: pd.DataFrame
    label: str

    @property
    def real(self) -> bool:
        """Whether the scores are real."""
        return self.label == datasets.REAL

    @cached_property
    def benchmark(self) -> Benchmark:
        """The 23 pairs on three folds."""
        return datasets.cross_validated(self.scores, self.label)

    @property
    def split(self) -> Split:
        """The first of the three folds, for examples."""
        return self.benchmark.tasks[0].splits[0]

    def show(self, figure: Figure, alt: str) -> None:
        """Show a figure of these scores."""
        show(figure, alt, self.label)

    def confirm(self, statement: object) -> None:
        """Assert something that the text says of the real scores. The simulation may differ."""
        if self.real and not statement:
            raise AssertionError("The text's statement does not hold on these scores and settings.")


def use_style() -> None:
    """Give every figure of this notebook the course's look."""
    plt.ioff()
    plt.figure().clear()  # wakes the notebook's backend first, or it would undo the style
    plt.close()
    plt.rcParams.update(plots.RC)


def start() -> Course:
    """Set the figure style, load the scores, and say at the top of the page which they are."""
    use_style()
    with warnings.catch_warnings(action="ignore"):
        course = Course(*datasets.lp1_or_simulation())
    if course.real:
        say(f"**Data:** real scores, {course.label} (Poh and Bengio).")
    else:
        say(
            "> ⚠️ **This page is running on simulated scores.** The real XM2VTS scores are not on "
            "this machine and could not be downloaded; `scorefusion data` says why. Computed "
            "numbers and figures describe the simulation. The fixed text describes the real "
            "scores, and may differ in detail."
        )
    return course


def say(markdown: str) -> None:
    """Show a sentence whose numbers were computed, so that text and results cannot drift apart."""
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def show_table(table: pd.DataFrame | pd.Series, decimals: int = 2) -> None:
    """Show every row and column of a small table, with its text as text."""
    options = pd.option_context("display.max_colwidth", None, "display.html.use_mathjax", False)
    with options:
        markup = pd.DataFrame(table).to_html(float_format=lambda x: f"{x:z.{decimals}f}", border=0)
    # Each dollar sign gets an element of its own, so that no two of them enclose a formula.
    display(HTML(markup.replace("$", "<span>$</span>")))


def png(figure: Figure) -> bytes:
    """The figure as a PNG file."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100, metadata={"Software": None})
    return file.getvalue()


def show(figure: Figure, alt: str, data: str) -> None:
    """Show a figure with its alt text, stamped with the name of its data.

    nbval ignores pixels but compares text, so the figure's text form carries a digest of what each
    panel draws: a figure of other data then fails the notebook tests.
    """
    image = base64.b64encode(png(plots.stamp(figure, data))).decode()
    plt.close(figure)
    text = "\n".join([f"Figure: {alt}", *filter(None, map(digest, figure.axes))])
    bundle = {"image/png": image, "text/plain": text}
    display(bundle, metadata={"image/png": {"alt": html.escape(alt)}}, raw=True)


def digest(ax: Axes) -> str:
    """The size of a panel's data, and its mean magnitude and drift along x and y.

    >>> ax = plots.panels()[1]
    >>> _ = ax.plot([0, 1, 2], [3, 3, 9])
    >>> digest(ax)
    '1 marks; x 1 / 1.33; y 5 / 6'
    """
    marks = [np.asarray(line.get_xydata()) for line in ax.lines]
    for patch in ax.patches:
        outline = patch.get_bbox().corners() if isinstance(patch, Rectangle) else None
        marks.append(np.asarray(patch.get_path().vertices if outline is None else outline))
    grids: list[Any] = [image.get_array() for image in ax.images]
    for group in ax.collections:
        if isinstance(group, QuadMesh):
            grids.append(group.get_array())
        elif isinstance(group, PathCollection):
            marks.append(np.asarray(group.get_offsets()))
        else:
            marks += [np.asarray(path.vertices) for path in group.get_paths()]
    marks += [np.ma.compressed(grid).astype(float).repeat(2).reshape(-1, 2) for grid in grids]
    points = np.abs(np.vstack([np.empty((0, 2)), *marks]))
    points = points[np.isfinite(points).all(axis=1)]
    if not points.size:
        return ""
    size = points.mean(axis=0).round(9)
    drift = np.average(points, axis=0, weights=np.arange(1, len(points) + 1)).round(9)
    return f"{len(marks)} marks; x {size[0]:.3g} / {drift[0]:.3g}; y {size[1]:.3g} / {drift[1]:.3g}"
