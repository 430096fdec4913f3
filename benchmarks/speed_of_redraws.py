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
    start = {name: control.value for name, control in live.controls.items()}
    for name, control in live.controls.items():
        stops = FRAMES["stops"](control, 999)
        for _, value in (stops[0], stops[-1]):
            started = time.process_time()
            live.frame(start | {name: value})
            yield time.process_time() - started


if __name__ == "__main__":
    matplotlib.use("agg")
    print("\nRedraws, in CPU seconds: the median and the slowest. Chapter 7's may refit.")
    for path in sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb")):
        for live in live_figures(nbformat.read(path, 4).cells):
            seconds = list(redraws(live))
            print(
                f"  {path.stem:<36} {statistics.median(seconds):.2f} {max(seconds):.2f}", flush=True
            )
