"""What ``scorefusion evaluate`` and ``scorefusion fuse`` do. See ``docs/commands.md``."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from scorefusion.datasets.splits import Split
from scorefusion.reading import join_scores, read_scores, write_scores
from scorefusion.rules.systems import system
from scorefusion.scores.table import experts
from scorefusion.study import fusing
from scorefusion.study.measuring import COUNTS, Measures, measure
from scorefusion.study.publishing import ALWAYS, FOR_SEARCHES, report_files
from scorefusion.study.record import inputs, record
from scorefusion.study.report import Report
from scorefusion.study.saving import refuse_to_overwrite, write
from scorefusion.study.typesetting import as_text

NO_LABELS = ".*nothing in it tells clients from impostors"


def evaluate(
    files: Sequence[Path],
    reading: Mapping[str, Any],
    measures: Measures,
    out: Path | None,
    overwrite: bool,
    report: Report,
) -> str:
    """Measure every expert, write the report if there is a folder for it, and return the table."""
    names = ALWAYS + (FOR_SEARCHES if measures.searches else [])
    if out is None:
        measures = dataclasses.replace(measures, replicates=0)
    else:
        if not next(path for path in (out, *out.absolute().parents) if path.exists()).is_dir():
            raise NotADirectoryError(f"{out} cannot be a folder: a file is there. Change --out.")
        refuse_to_overwrite([out / name for name in names], files, overwrite)
    table = _matrices(files, reading) if measures.searches else _read(files, reading)
    if "is_client" not in table:
        raise ValueError(
            f"{files[0]} has no labels, so no errors can be counted. Give its KEY file after it, "
            "or name the labels with --column NAME=is_client."
        )
    metrics = measure(table, measures, report)
    if out is not None:
        settings = {**reading, **dataclasses.asdict(measures)}
        label = ", ".join(path.name for path in files[:4]) + (" ..." if files[4:] else "")
        contents = {
            **report_files(table, metrics, measures, label),
            "record.json": record(inputs(files), settings),
            "report.txt": "\n".join([f"Data: {label}", *report.lines, ""]),
        }
        out.mkdir(parents=True, exist_ok=True)
        write(out, contents, overwrite=overwrite)
        if old := [name for name in FOR_SEARCHES if name not in names and (out / name).exists()]:
            report.warn(f"{', '.join(old)} in {out} are left from an earlier report.")
        report.note(f"Wrote to {out}: {', '.join(sorted(contents))}.")
    most = metrics.filter(COUNTS[:3]).max()
    counts = ", ".join(f"{number:,} {name}" for name, number in most.items())
    return f"{counts}\n\n{as_text(metrics)}\n"


def fuse(
    development: Sequence[Path],
    evaluation: Sequence[Path],
    reading: Mapping[str, Any],
    name: str,
    out: Path,
    overwrite: bool,
    report: Report,
) -> None:
    """Fit a named system, and write the evaluation rows. Each set is a file, then any key."""
    fusion = system(name)
    if not out.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {out.parent}. Create it, or change --out.")
    refuse_to_overwrite([out], [*development, *evaluation], overwrite)
    split = Split(_read(development, reading), _read_to_score(evaluation, reading))
    if "is_client" not in split.development:
        raise ValueError(
            f"{development[0]} has no labels to learn from. Give its key with --dev-key, or name "
            "the labels with --column NAME=is_client."
        )
    fused = fusing.fuse(split, fusion, report)
    write_scores(fused, out, overwrite=overwrite)
    report.note(
        f"Fitted {name} on {len(split.development):,} accesses, with the experts "
        f"{', '.join(map(str, fusion.experts_))}. Wrote {len(fused):,} fused scores to {out}."
    )


def _read(files: Sequence[Path], reading: Mapping[str, Any]) -> pd.DataFrame:
    if len(files) > 2:
        raise ValueError(
            f"Give SCORES and at most one KEY, not {len(files)} files. Several matrices need "
            "--format matrix."
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", NO_LABELS)  # either that is fine, or it is an error
        return read_scores(*files, **reading, keep_text=True)


def _read_to_score(files: Sequence[Path], reading: Mapping[str, Any]) -> pd.DataFrame:
    """A file that needs no labels, so it may lack the columns that --column names as such."""
    try:
        return _read(files, reading)
    except ValueError:
        columns = reading.get("columns") or {}
        labels = ("is_client", "true_id", "attack", None)
        rest = {column: role for column, role in columns.items() if role not in labels}
        if rest == columns:
            raise
        return _read(files, {**reading, "columns": rest})


def _matrices(files: Sequence[Path], reading: Mapping[str, Any]) -> pd.DataFrame:
    """One expert from each file, under the file's name."""
    names = [path.stem for path in files]
    if len(set(names)) < len(names):
        names = [str(path) for path in files]
    distances = reading.get("distances") or []
    distances = names if distances is True else distances
    if unknown := [name for name in distances if name not in names]:
        raise ValueError(f"There is no expert {unknown[0]!r}. Choose --distances from {names}.")
    tables = {}
    for name, path in zip(names, files, strict=True):
        with warnings.catch_warnings(record=True, action="always") as caught:
            tables[name] = read_scores(path, **{**reading, "distances": name in distances})
        for warning in caught:  # inside its own file, the expert is called "score"
            own = repr(experts(tables[name])[0])
            warnings.warn(str(warning.message).replace(own, repr(name)), stacklevel=2)
    return join_scores(tables)
