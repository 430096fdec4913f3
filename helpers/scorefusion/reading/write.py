"""Write a score table as a CSV file in Bob's convention."""

from __future__ import annotations

import csv
import io
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.reading.files import escape_text, whole_file
from scorefusion.reading.formats import BOB_DETAIL, IDS, IF_FREE, KEYS, is_expert, role_of
from scorefusion.scores.inference import ROW_NUMBERS
from scorefusion.scores.labels import as_ids, simplify
from scorefusion.scores.table import Bools, bona_fide, checked, experts, has_role

BOBS_NAMES = {
    "enrol": "bio_ref_template_id",
    "test": "probe_template_id",
    "attack": "probe_attack_type",
}


def write_scores(
    table: pd.DataFrame, path: str | PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a CSV file that ``read_scores`` reads back the same, in Bob's columns.

    Bob evaluates the expert named ``score`` if there is one, otherwise the last. Missing scores
    read back with ``failures="missing"``.

    Parameters
    ----------
    table : DataFrame
        A score table.
    path : path
        A name that ends in ``.gz``, ``.bz2``, ``.xz`` or ``.zip`` is compressed.
    overwrite : bool
        Whether to replace a file that exists. It stays whole if the writing fails.

    Returns
    -------
    None

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> table = pd.DataFrame({"claimed_id": "a", "true_id": "b", "is_client": False, "face": [0.1]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_scores(table, Path(folder, "scores.csv"))
    ...     print(Path(folder, "scores.csv").read_text(), end="")
    "bio_ref_subject_id","probe_subject_id","score","score_name"
    "a","b",0.1,"face"
    """
    table = checked(table)
    frame = pd.DataFrame(_id_columns(table) | _score_columns(table) | _context_columns(table))
    with whole_file(path, overwrite=overwrite) as draft:
        # Quotes keep an id such as #1 from starting a comment.
        frame.to_csv(
            draft, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n", na_rep="NaN"
        )


def _id_columns(table: pd.DataFrame) -> dict[str, Any]:
    ids = table.reindex(columns=IDS)
    if "is_client" not in table:
        return {role: _escaped(ids[role]) for role in ids.dropna(axis=1, how="all")}
    claimed = _escaped(ids["claimed_id"])
    true = _escaped(ids["true_id"])
    is_client = table["is_client"].to_numpy()
    rows = bona_fide(table)
    if _ids_tell_classes(claimed[rows], true[rows], is_client[rows]):
        return {"bio_ref_subject_id": claimed, "probe_subject_id": true}
    # Bob has no labels, only ids to compare: give it stand-ins, and keep the real columns.
    return {
        "bio_ref_subject_id": "id " + claimed,
        "probe_subject_id": np.where(is_client, "id ", "not id ") + claimed,
        "claimed_id": claimed,
        "true_id": true,
        "is_client": is_client.astype(int),
    }


def _context_columns(table: pd.DataFrame) -> dict[str, Any]:
    """The trials and the attacks under Bob's names, and every other column that is no expert."""
    table = table.reset_index(
        [key for key in KEYS if key in table.index.names and key not in table]
    )
    columns = {}
    for name in table.columns.drop([*IDS, "is_client", *experts(table)], errors="ignore"):
        title = BOBS_NAMES.get(name, name if has_role(name) else f"info:{name}")
        as_numbers = table[name].dtype.kind in "iub" or title.startswith("quality:")
        columns[title] = table[name].to_numpy() if as_numbers else _escaped(table[name])
    return columns


def _ids_tell_classes(claimed: np.ndarray, true: np.ndarray, is_client: Bools) -> bool:
    """Both as text and as Bob parses them, to which 01 equals 1 and NA equals nothing."""
    typed = pd.DataFrame({"claimed": claimed, "true": true, "same": is_client}).drop_duplicates()
    parsed = pd.read_csv(io.StringIO(typed.to_csv(index=False)), low_memory=False)
    return all(
        ids.notna().all(axis=None) and (ids["claimed"] == ids["true"]).equals(ids["same"])
        for ids in (typed, parsed)
    )


def _score_columns(table: pd.DataFrame) -> dict[str, object]:
    """The experts, with a mark for any whose name would be read as a role."""
    scores = table[experts(table)].rename(columns=str)
    if scores.columns.empty:
        raise ValueError("A score table needs an expert, a column of numbers. Add one.")
    main = "score" if "score" in scores else scores.columns[-1]
    columns: dict[str, object] = {}
    for name, column in scores.items():
        if not is_expert(name) or BOB_DETAIL.match(name) or ROW_NUMBERS.fullmatch(name):
            raise ValueError(f"{name!r} would not read back as an expert. Rename it.")
        columns["score" if name == main else escape_text(name)] = column.to_numpy(dtype=float)
        if name != main and (role_of(name) or simplify(name) in IF_FREE):
            columns[f"expert:{name}"] = True
    if main != "score":
        columns["score_name"] = escape_text(main)
    return columns


def _escaped(column: pd.Series | pd.Index) -> np.ndarray:
    return as_ids(column).fillna("").map(escape_text).to_numpy(dtype=object)
