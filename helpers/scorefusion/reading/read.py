"""The reader's entry point: load, label, then check the scores."""

from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from scorefusion.reading.labelling import combine, label
from scorefusion.reading.layouts import FORMATS, KEYS, Hints
from scorefusion.reading.report import Report
from scorefusion.reading.sources import Part, Source, load
from scorefusion.reading.trials import number_trials
from scorefusion.scores.table import score_table


def read_scores(
    source: Source,
    second: Source | None = None,
    /,
    *,
    format: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    distances: bool | Collection[str] = False,
    failures: Literal["error", "drop", "reject"] = "error",
) -> pd.DataFrame:
    """Read a score table from a file, a DataFrame, a dict of columns, or a pair of sources.

    A pair is either scores and their trial list, or client scores and then impostor scores.
    Where the source names its trials, they are the index, with levels ``enrol`` and ``test``.
    Whatever was left out or looks wrong is a warning, and is kept in ``table.attrs["notes"]``;
    ``table.attrs["counts"]`` has the missing, unlisted, duplicated and failed trials.

    Parameters
    ----------
    format
        The layout of a file without a header, where its rows fit several: ``"xm2vts"``,
        ``"bob"``, ``"two-column"``, ``"kaldi"``, ``"voxceleb"`` or ``"pyeer"``.
    columns
        What a column stands for: ``"claimed_id"``, ``"true_id"``, ``"is_client"``, ``"enrol"``,
        ``"test"``, a new name for an expert, or ``None`` to leave it out.
    distances
        The experts for which lower is better, or ``True`` for all. Their scores are negated.
    failures
        What to do with an empty, NaN or infinite score: raise an ``"error"``, ``"drop"`` the
        access, or ``"reject"`` it with a finite score below all the expert's others.

    Examples
    --------
    >>> read_scores({"Claimed ID": ["001", "001"], "True ID": ["001", "NA"], "face": [0.9, 0.1]})
      claimed_id true_id  is_client  face
    0        001     001       True   0.9
    1        001      NA      False   0.1
    >>> read_scores([0.2, 0.3], [0.8], distances=True)["score"].tolist()
    [-0.2, -0.3, -0.8]
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"format must be one of {list(FORMATS)}, not {format!r}.")
    if failures not in ("error", "drop", "reject"):
        raise ValueError(f"failures must be 'error', 'drop' or 'reject', not {failures!r}.")
    report = Report()
    hints = Hints(format, columns or {}, paired=second is not None)
    part = load(source, "the data" if second is None else "the first argument", hints, report)
    other = None if second is None else load(second, "the second argument", hints, report)
    if unknown := [name for name in hints.columns if name not in hints.found]:
        raise part.origin.error(f"no column {unknown[0]!r}. Choose from {sorted(hints.found)}.")
    part = label(part, report)
    if other is not None:
        part = combine(part, label(other, report), report)
    _check_columns(part, report)
    _orient(part, distances, report)
    _settle_failures(part, failures, report)
    _check_classes(part)
    _count_duplicates(part, report)
    return report.deliver(_as_table(part))


def _check_columns(part: Part, report: Report) -> None:
    empty = [name for name in part.experts if part.frame[name].isna().all()]
    if empty and empty != part.experts:
        report.note(part.origin.at(), f"the columns {empty} hold no scores and were left out.")
        part.frame = part.frame.drop(columns=empty)
    if not part.experts:
        raise part.origin.error(
            "no column holds scores. If this is a trial list, pass its scores too: "
            "read_scores(scores, trials)."
        )
    if not part.has("is_client"):
        raise part.origin.error(
            f"nothing in the columns {list(part.frame)} tells clients from impostors. Pass a pair, "
            "read_scores(scores, trials) or read_scores(clients, impostors), or use columns= to "
            "say which column is 'is_client', or which are 'claimed_id' and 'true_id'."
        )


def _orient(part: Part, distances: bool | Collection[str], report: Report) -> None:
    if isinstance(distances, bool):
        distances = part.experts if distances else []
    declared = [distances] if isinstance(distances, str) else list(distances)
    if unknown := [name for name in declared if name not in part.experts]:
        raise part.origin.error(f"no expert {unknown[0]!r}. Choose distances from {part.experts}.")
    frame, is_client = part.frame, part.frame["is_client"].to_numpy()
    for name in part.experts:
        if name in declared:
            frame[name] = 0.0 - frame[name]
        scores = frame[name].to_numpy()
        client, impostor = (scores[rows & np.isfinite(scores)] for rows in (is_client, ~is_client))
        if len(client) and len(impostor) and np.median(client) < np.median(impostor):
            remedy = f"If lower is better, pass distances=[{name!r}]"
            if name in declared:
                remedy = "If higher is better, take it out of distances="
            report.note(
                part.origin.at(),
                f"clients score worse than impostors on {name!r}. {remedy}; "
                "otherwise check that the classes are not swapped.",
            )


def _settle_failures(part: Part, failures: str, report: Report) -> None:
    frame = part.frame
    failed = ~np.isfinite(frame[part.experts])
    rows = failed.any(axis=1).to_numpy()
    if not rows.any():
        return
    first = frame.index[rows.argmax()]
    names = [name for name in part.experts if failed[name].any()]
    what = f"access(es) have an empty, NaN or infinite score for {names}"
    if dead := [name for name in names if failed[name].all()]:
        raise part.origin.error(f"every score of {dead} is empty, NaN or infinite. Export anew.")
    if failures == "error":
        raise part.origin.error(
            f"{rows.sum():,} {what}. If these are failures to acquire, pass failures='drop' to "
            "leave them out or failures='reject' to count them as rejected.",
            first,
        )
    clients = frame["is_client"][rows].sum()
    done = "dropped" if failures == "drop" else "rejected"
    message = f"{what} and were {done} ({clients:,} client, {rows.sum() - clients:,} impostor)."
    report.count("failed", rows.sum(), part.origin.at(first), message)
    if failures == "drop":
        part.frame = frame[~rows]
        return
    for name in names:
        # A whole range below the lowest score: also under a threshold that other data chose.
        low, high = frame[name][~failed[name]].agg(["min", "max"])
        floor = max(low - (high - low or abs(low) or 1.0), np.finfo(float).min)
        frame[name] = np.where(failed[name], floor, frame[name])


def _check_classes(part: Part) -> None:
    is_client = part.frame["is_client"]
    if is_client.all() or not is_client.any():
        raise part.origin.error(
            f"there are no {'impostor' if is_client.any() else 'client'} accesses. If they are in "
            "another file, pass both: read_scores(clients, impostors). Otherwise check the labels "
            "and format=; without labels, a client access is one whose two ids are equal."
        )


def _count_duplicates(part: Part, report: Report) -> None:
    if not part.has("test"):
        return
    keys = [key for key in ("claimed_id", "true_id", *KEYS) if part.has(key)]
    repeated = pd.Index(number_trials([part.frame], keys)[0]).duplicated()
    repeated &= part.frame["test"].notna().to_numpy()
    where = part.origin.at(part.frame.index[repeated.argmax()])
    report.count("duplicated", repeated.sum(), where, "duplicated trial(s) were kept.")


def _as_table(part: Part) -> pd.DataFrame:
    frame = part.frame
    scores = {name: frame[name] for name in part.experts}
    table = score_table(frame.get("claimed_id"), frame.get("true_id"), frame["is_client"], scores)
    if keys := [key for key in KEYS if part.has(key)]:
        codes, levels = zip(*(pd.factorize(frame[key].to_numpy()) for key in keys), strict=True)
        index = pd.MultiIndex(levels, codes, names=keys, verify_integrity=False)
        table.index = index if len(keys) > 1 else index.get_level_values(0)
    return table
