"""Write figures, tables and notes to a folder: all of them whole, or none."""

import itertools
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.reading import write_scores
from scorefusion.reading.files import whole_file, write_csv
from scorefusion.study.loading import Data
from scorefusion.study.report import Report

FUSED = "fused.csv"  # a score table, which must read back the same
Files = Mapping[str, Figure | pd.DataFrame | str]


def save(
    output: str | Path,
    figures: Mapping[str, Figure],
    tables: Mapping[str, pd.DataFrame],
    data: Data,
    report: Report,
    files: Files | None = None,
) -> None:
    """Save PNG, PDF and CSV files, any further ``files`` and the report in a new ``output/run-N``.

    The demonstration's files go to a temporary folder, and are deleted.
    """
    whole = {
        **(files or {}),
        **as_files(figures, tables),
        "report.txt": "\n".join([f"Data: {data.label}", *report.lines, ""]),
    }
    names = ", ".join(sorted(whole))
    if data.simulated:
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), whole)
        report.note(f"The demonstration keeps no files. With your scores you would get {names}.")
        return
    try:
        folder = _new_folder(Path(output).expanduser())
        write(folder, whole)
    except (OSError, TypeError) as error:
        raise OSError(f"Nothing could be saved in OUTPUT, {output!r}: {error}") from error
    report.note(f"Saved in {folder}: {names}.")


def as_files(figures: Mapping[str, Figure], tables: Mapping[str, pd.DataFrame]) -> Files:
    """Each figure as a PNG and a PDF file, and each table as a CSV file."""
    pictures = {f"{name}.{kind}": f for name, f in figures.items() for kind in ("png", "pdf")}
    return {**pictures, **{f"{name}.csv": table for name, table in tables.items()}}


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


def refuse_to_overwrite(targets: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Before any work is done: an input is never replaced, and another file only on request."""
    sources = [path for path in inputs if path.exists()]
    taken = [path for path in targets if path.exists()]
    for path in taken:
        if any(map(path.samefile, sources)):
            raise FileExistsError(f"{path} is an input, and is never replaced. Change --out.")
        if not path.is_file():
            raise FileExistsError(f"{path} is not a plain file. Change --out.")
    if taken and not overwrite:
        raise FileExistsError(f"{taken[0]} exists. Change --out, or pass --overwrite.")


def write(folder: Path, files: Files, *, overwrite: bool = False) -> None:
    """Write the files. None takes its place until all have been drafted."""
    with ExitStack() as drafts, rc_context(plots.RC):
        for name, content in files.items():
            draft = drafts.enter_context(whole_file(folder / name, overwrite=overwrite))
            if isinstance(content, str):
                draft.write_text(content, encoding="utf-8", errors="backslashreplace")
            elif isinstance(content, Figure):
                content.savefig(draft, dpi=200)
                with rc_context({"figure.constrained_layout.use": False}):
                    content.set_layout_engine(None)  # it is solved: the PDF gets the same layout
            elif name == FUSED:
                write_scores(content, draft)
            else:
                flat = content.reset_index() if any(content.index.names) else content
                # The byte-order mark tells a spreadsheet that accented names are UTF-8.
                write_csv(flat, draft, index=False, encoding="utf-8-sig")
