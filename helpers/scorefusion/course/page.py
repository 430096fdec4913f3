"""A chapter's data, real or simulated, and the checks that tie its text to its results."""

import importlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from scorefusion import datasets
from scorefusion.course.output import digest, png, say, show, show_table, use_style
from scorefusion.datasets.locations import COMMAND
from scorefusion.datasets.splits import Benchmark, Split

__all__ = ["Course", "digest", "png", "say", "show", "show_table", "start", "use_style"]

CHANGED = (
    "*These results differ from the ones that the text describes. If you changed a setting, that "
    "is expected: trust the numbers and figures that you computed.*"
)


def is_strict() -> bool:
    """Whether a failed check stops the notebook: in the tests it does, for a reader never."""
    return bool(os.environ.get("SCOREFUSION_STRICT"))


@dataclass(frozen=True, repr=False)
class Course:
    """A chapter's data, real if it can be had and simulated if not, and its name."""

    scores: Any
    label: str

    @property
    def real(self) -> bool:
        """Whether the data is real."""
        return not self.label.startswith("Simulated")

    @cached_property
    def benchmark(self) -> Benchmark:
        """LP1's 23 pairs on three folds."""
        return datasets.cross_validated(self.scores, self.label)

    @property
    def split(self) -> Split:
        """The first of the three folds, for examples."""
        return self.benchmark.tasks[0].splits[0]

    def show(self, figure: Figure, alt: str) -> None:
        """Show a figure of this data."""
        show(figure, alt, self.label)

    @contextmanager
    def bookkeeping(self) -> Iterator[None]:
        """Around the assertions of what the text says about the real data. None stops a reader."""
        try:
            yield
        except Exception:
            if self.real and is_strict():
                raise
            if self.real:
                say(CHANGED)

    def confirm(self, statement: object) -> None:
        """One statement of ``bookkeeping``."""
        with self.bookkeeping():
            assert statement, "The text's statement does not hold on these scores and settings."


def start(data: str = "xm2vts") -> Course:
    """Set the figure style, load a data set, and say at the top of the page whether it is real.

    ``data`` names a module of ``scorefusion.datasets`` that has ``or_simulation`` and ``CREDIT``.
    """
    use_style()
    load, credit = datasets.lp1_or_simulation, "Poh and Bengio"
    if data != "xm2vts":
        module = importlib.import_module(f"scorefusion.datasets.{data}")
        load, credit = module.or_simulation, module.CREDIT
    with warnings.catch_warnings(action="ignore"):
        course = Course(*load())
    if course.real:
        say(f"**Data:** real, {course.label} ({credit}).")
    else:
        say(
            "> ⚠️ **This page is running on simulated data.** The real data is not on this "
            f"machine and could not be downloaded; `{COMMAND} data` says why. Computed numbers "
            "and figures describe the simulation. The fixed text describes the real data, and "
            "may differ in detail."
        )
    return course
