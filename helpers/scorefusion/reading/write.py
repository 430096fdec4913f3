"""Write a score table as a CSV file in Bob's convention."""

import csv
import io
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from scorefusion.reading.escaping import escape_text
from scorefusion.reading.layouts import BOB_DETAIL, MEANING, ROW_NUMBERS
from scorefusion.reading.values import simplify
from scorefusion.scores.table import ID_COLUMNS, Bools, experts

TRIAL_COLUMNS = {"enrol": "bio_ref_template_id", "test": "probe_template_id"}


def write_scores(
    table: pd.DataFrame, path: str | PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a CSV file that :func:`read_scores` reads back the same, and that Bob accepts.

    Bob evaluates the expert named ``score`` if there is one, otherwise the last.
    A name ending in ``.gz`` is compressed. An existing file is replaced only on request.

    >>> import tempfile
    >>> from scorefusion.reading import read_scores
    >>> table = read_scores({"label": [1, 0], "=fused": [0.9, 0.1]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_scores(table, f"{folder}/fused.csv")
    ...     read_scores(f"{folder}/fused.csv").equals(table)
    True
    """
    path = Path(path).expanduser()
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another name, or pass overwrite=True.")
    frame = pd.DataFrame(_id_columns(table, path) | _score_columns(table, path))
    # Quotes keep an id such as #1 from starting a comment.
    frame.to_csv(
        path,
        mode="w" if overwrite else "x",
        index=False,
        quoting=csv.QUOTE_NONNUMERIC,
        lineterminator="\n",
        compression="gzip" if path.suffix.lower() == ".gz" else None,
    )


def _id_columns(table: pd.DataFrame, path: Path) -> dict[str, object]:
    if not set(ID_COLUMNS) <= set(table) or not experts(table):
        raise ValueError(f"{path}: a score table needs {ID_COLUMNS} and an expert. Add them.")
    claimed, true = _escaped(table["claimed_id"]), _escaped(table["true_id"])
    is_client = table["is_client"].to_numpy(dtype=bool)
    columns: dict[str, object] = {"bio_ref_subject_id": claimed, "probe_subject_id": true}
    if not _ids_tell_classes(claimed, true, is_client):
        # Bob has no labels, only ids to compare: give it stand-ins, and keep the real columns.
        claim = "id " + claimed
        columns = {
            "bio_ref_subject_id": claim,
            "probe_subject_id": np.where(is_client, claim, "not " + claim),
            "claimed_id": claimed,
            "true_id": true,
            "is_client": is_client.astype(int),
        }
    for level, name in TRIAL_COLUMNS.items():
        if level in table.index.names:
            columns[name] = _escaped(table.index.get_level_values(level))
    return columns


def _ids_tell_classes(claimed: np.ndarray, true: np.ndarray, is_client: Bools) -> bool:
    """Both as text and as Bob parses them, to which 01 equals 1 and NA equals nothing."""
    typed = pd.DataFrame({"claimed": claimed, "true": true, "same": is_client}).drop_duplicates()
    parsed = pd.read_csv(io.StringIO(typed.to_csv(index=False)), low_memory=False)
    return all(
        ids.notna().all(axis=None) and (ids["claimed"] == ids["true"]).equals(ids["same"])
        for ids in (typed, parsed)
    )


def _score_columns(table: pd.DataFrame, path: Path) -> dict[str, object]:
    names = experts(table)
    main = "score" if "score" in names else names[-1]
    columns: dict[str, object] = {}
    for name in names:
        text = str(name)
        role = MEANING.get(simplify(text))
        reserved = role or BOB_DETAIL.match(text) or ROW_NUMBERS.fullmatch(text)
        if reserved and not (name == main and role == "score"):
            raise ValueError(f"{path}: {name!r} would not read back as an expert. Rename it.")
        if table[name].dtype.kind not in "fiu" or not np.isfinite(table[name]).all():
            raise ValueError(f"{path}: {name!r} is not all finite numbers. Mend or drop it.")
        columns["score" if name == main else escape_text(text)] = table[name].to_numpy(dtype=float)
    if main != "score":
        columns["score_name"] = escape_text(str(main))
    return columns


def _escaped(column: pd.Series | pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    return np.array([escape_text(str(text)) for text in distinct] + [""], dtype=object)[codes]
