"""How long each live figure takes to redraw, with each control at both ends. Run by speed.py."""

import contextlib
import io
import runpy
import statistics
import time
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
import nbformat

from scorefusion.course import Live
from scorefusion.datasets.locations import BUNDLED

FRAMES = runpy.run_path(str(BUNDLED / "tools" / "frames.py"))


def live_figures(cells: list[Any]) -> Iterator[Live]:
    """Run the cells that a chapter's live figures need."""
    page = {"__name__": "__main__"}
    for source in FRAMES["needed"](cells, lambda cell: "Live figure:" in str(cell.outputs)):
        Live.last = None
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            exec(source, page)
        if Live.last:
            yield Live.last


def redraws(live: Live) -> Iterator[float]:
    """The seconds of each move: a control goes to both its ends, and back to where it was."""
    for control in live.controls.values():
        stops = FRAMES["stops"](control, 999)
        for value in (stops[0][1], stops[-1][1], control.value):
            if value != control.value:
                started = time.perf_counter()
                control.value = value
                yield time.perf_counter() - started


if __name__ == "__main__":
    matplotlib.use("agg")
    print("\nRedraws in seconds, median and slowest: on a first round of moves, and on a second.")
    print("Chapter 7's first round refits.")
    for path in sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb")):
        for live in live_figures(nbformat.read(path, 4).cells):
            rounds = [list(redraws(live)) for _ in range(2)]
            figures = (f"{statistics.median(one):.2f} {max(one):.2f}" for one in rounds)
            print(f"  {path.stem:<36}", *figures, sep="   ", flush=True)
