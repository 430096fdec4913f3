"""Write a study's figures and tables to a folder that did not exist before."""

import itertools
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from scorefusion.reading import escape_text
from scorefusion.study.loading import Data
from scorefusion.study.report import Report


def save(
    output: str | Path,
    figures: Mapping[str, Figure],
    tables: Mapping[str, pd.DataFrame],
    data: Data,
    report: Report,
) -> None:
    """Save PNG, PDF and CSV files and the report in the first free ``output/run-N``.

    The demonstration's files go to a temporary folder, and are deleted.
    """
    text = "\n".join([f"Data: {data.label}", *report.lines, ""])
    if data.simulated:
        with tempfile.TemporaryDirectory() as scratch:
            names = _write(Path(scratch), figures, tables, text)
        report.note(f"The demonstration keeps no files. With your scores you would get {names}.")
    else:
        folder = _new_folder(Path(output).expanduser())
        report.note(f"Saved in {folder}: {_write(folder, figures, tables, text)}.")


def _new_folder(parent: Path) -> Path:
    if parent.exists() and not parent.is_dir():
        raise ValueError(f"OUTPUT must be a folder, and {parent} is a file. Choose another name.")
    parent.mkdir(parents=True, exist_ok=True)
    numbers = itertools.count(1)
    while True:
        folder = parent / f"run-{next(numbers)}"
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def _write(
    folder: Path, figures: Mapping[str, Figure], tables: Mapping[str, pd.DataFrame], text: str
) -> str:
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=200)
        with rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)  # the layout is solved: the PDF gets the same one
        figure.savefig(folder / f"{name}.pdf")
    for name, table in tables.items():
        flat = table.reset_index() if table.index.name else table
        flat = flat.map(lambda cell: escape_text(cell) if isinstance(cell, str) else cell)
        # The byte-order mark tells a spreadsheet that accented names are UTF-8.
        flat.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8-sig")
    (folder / "report.txt").write_text(text, encoding="utf-8")
    return ", ".join(sorted(path.name for path in folder.iterdir()))
