"""Draw a chapter's main live figure at every setting of a coarse grid, for the static site."""

import ast
import html
import itertools
import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import joblib
import nbformat
import numpy as np
from nbclient import NotebookClient

from scorefusion.course import Live
from scorefusion.course.output import small_png
from scorefusion.datasets import downloads
from scorefusion.datasets.locations import PACKAGE, cache_folder

MOST_FRAMES = 64
MOST_STOPS = 15


def stops(control: Any, most: int) -> list[tuple[str, Any]]:
    """A control's labels and values: at most ``most``, evenly spaced, with the present one."""
    if isinstance(control, widgets.Checkbox):
        return [("no", False), ("yes", True)]
    if hasattr(control, "options"):
        every = list(zip(control._options_labels, control._options_values, strict=True))
    else:
        steps = control.min + control.step * np.arange(
            round((control.max - control.min) / control.step) + 1
        )
        values = control.base**steps if hasattr(control, "base") else steps.round(10)
        every = [(f"{value:.3g}", value) for value in {*values.tolist(), control.value}]
        every.sort(key=lambda stop: stop[1])
    if len(every) <= most:
        return every
    present = [value for _, value in every].index(control.value)
    kept = np.linspace(0, len(every) - 1, most).round().astype(int)
    kept[np.abs(kept - present).argmin()] = present
    return [every[k] for k in kept]


def draw(folder: str) -> None:
    """Write a PNG for each setting, and ``controls.json``. This runs in the chapter's kernel."""
    live, out = Live.last, Path(folder)
    assert live is not None
    grid = {name: stops(control, MOST_STOPS) for name, control in live.controls.items()}
    while math.prod(map(len, grid.values())) > MOST_FRAMES:
        longest = max(grid, key=lambda name: len(grid[name]))
        grid[longest] = stops(live.controls[longest], len(grid[longest]) - 1)
    controls = [
        {
            "name": control.description,
            "slides": "Slider" in type(control).__name__,
            "labels": [label for label, _ in grid[name]],
            "start": [value for _, value in grid[name]].index(control.value),
        }
        for name, control in live.controls.items()
    ]
    for setting in itertools.product(*(enumerate(options) for options in grid.values())):
        image = live.frame(dict(zip(grid, (value for _, (_, value) in setting), strict=True)))
        (out / f"{'-'.join(str(k) for k, _ in setting)}.png").write_bytes(small_png(image))
    (out / "controls.json").write_text(json.dumps(controls))


def _names(source: str) -> tuple[set[str], set[str]]:
    """The names that a cell binds at its top level, and those that it reads."""
    tree = ast.parse(source)
    read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    bound: set[str] = set()
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound.add(node.name)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return bound, read


def is_main(cell: Any) -> bool:
    return "main-figure" in cell.metadata.get("tags", [])


def needed(cells: list[Any], is_wanted: Callable[[Any], bool] = is_main) -> list[str]:
    """The wanted cells, and the earlier cells whose names they depend on."""
    kept: list[str] = []
    wanted: set[str] = set()
    for cell in reversed([cell for cell in cells if cell.cell_type == "code"]):
        bound, read = _names(cell.source)
        if bound & wanted or is_wanted(cell):
            kept, wanted = [cell.source, *kept], wanted | read
    return kept


def compute(path: Path, out: Path) -> None:
    """Put a chapter's frames in ``out``. They are cached until the code or the data changes."""
    if not (sources := needed(nbformat.read(path, 4).cells)):
        return
    code = [file.read_bytes() for file in [Path(__file__), *sorted(PACKAGE.rglob("*.py"))]]
    data = [(downloads.data_folder() / name).exists() for name in downloads.FILES]
    folder = cache_folder() / "frames" / joblib.hash([sources, code, data])
    if not (folder / "controls.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        last = f"import runpy\nrunpy.run_path({__file__!r})['draw']({str(folder.resolve())!r})"
        notebook = nbformat.v4.new_notebook(
            cells=[*map(nbformat.v4.new_code_cell, [*sources, last])]
        )
        settings = os.environ | {"SCOREFUSION_DATA": str(downloads.data_folder().resolve())}
        with tempfile.TemporaryDirectory() as empty:
            NotebookClient(notebook, timeout=1800, kernel_name="python3").execute(
                cwd=empty, env=settings
            )
    shutil.copytree(folder, out)


def markup(folder: Path, address: str, alt: str) -> str:
    """The figure and its controls, as ``web/live.js`` expects them."""
    controls, fields = json.loads((folder / "controls.json").read_text()), []
    for control in controls:
        labels, start = control["labels"], control["start"]
        shared = f'data-labels="{html.escape(json.dumps(labels))}" autocomplete="off"'
        if control["slides"]:
            now = html.escape(labels[start])
            field = f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" {shared} '
            field += f'aria-valuetext="{now}"><output aria-hidden="true">{now}</output>'
        else:
            options = (
                f'<option value="{k}"{" selected" * (k == start)}>{html.escape(label)}</option>'
                for k, label in enumerate(labels)
            )
            field = f"<select {shared}>{''.join(options)}</select>"
        name = re.sub(r"\s*:$", "", control["name"])
        fields.append(f"<label><span>{html.escape(name)}</span>{field}</label>")
    first = "-".join(str(control["start"]) for control in controls)
    return (
        f'<figure class="live" data-frames="{address}">'
        f'<div class="controls">{"".join(fields)}</div>'
        f'<div class="scrolls"><img src="{address}/{first}.png" alt="{alt}"></div>'
        "<figcaption>Live figure: move its controls.</figcaption></figure>"
    )
