"""The reader's entry point: load, label, then check the scores."""

from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from scorefusion.reading.formats import FORMATS, KEYS, SIDE
from scorefusion.reading.labelling import IDS, add_speakers, combine, label
from scorefusion.reading.layouts import Hints
from scorefusion.reading.report import Report
from scorefusion.reading.sources import Part, Source, load
from scorefusion.reading.trials import trial_keys
from scorefusion.scores.table import bona_fide, checked

FAILURES = {"drop": "dropped", "reject": "rejected", "missing": "left missing"}


def read_scores(
    source: Source,
    second: Source | None = None,
    /,
    *,
    format: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    distances: bool | Collection[str] = False,
    failures: Literal["error", "drop", "reject", "missing"] | None = None,
    failure_value: float | None = None,
    probes: Literal["rows", "columns"] = "rows",
    encoding: str | None = None,
    keep_text: bool = False,
) -> pd.DataFrame:
    """Read a score table from a file, a DataFrame, a dict of columns, or a pair of sources.

    A pair is either scores and their key, or client scores and then impostor scores. Scores with
    no labels give a table without ``is_client``. Where the source names its trials, they are the
    index, with levels ``enrol`` and ``test``. Whatever was left out or looks wrong is a warning,
    and is kept in ``table.attrs["notes"]``; ``table.attrs["counts"]`` has the missing, unlisted,
    duplicated and failed trials.

    Parameters
    ----------
    format
        The layout of a file without a header, where its rows fit several: ``"xm2vts"``, ``"bob"``,
        ``"two-column"``, ``"kaldi"``, ``"voxceleb"``, ``"speechbrain"``, ``"asvspoof"``,
        ``"pyeer"`` or ``"scores"``. ``"matrix"`` and ``"histogram"`` are read only on request.
    columns
        What a column stands for: ``"claimed_id"``, ``"true_id"``, ``"is_client"``, ``"attack"``,
        ``"enrol"``, ``"test"``, ``"info:..."``, ``"quality:..."``, a new name for an expert, or
        ``None`` to leave it out.
    distances
        The experts for which lower is better, or ``True`` for all. Their scores are negated.
    failures
        What to do with an empty or NaN score: raise an ``"error"`` (the default), ``"drop"`` the
        access, leave the score ``"missing"``, or ``"reject"`` the access. A rejected score is
        finite and below all the expert's others, and is marked in a column ``failed:<expert>``.
    failure_value
        A score, such as -1, that marks a failure. With it, ``failures`` defaults to ``"missing"``.
    probes
        Whether a matrix's ``"rows"`` or its ``"columns"`` are the probes.
    encoding
        That of a text file which is not UTF-8, such as ``"utf-16"`` or ``"cp1252"``.
    keep_text
        Carry every column of text along as ``info:<name>``. A pair of sources always does.

    Examples
    --------
    >>> read_scores({"Claimed ID": ["001", "001"], "True ID": ["001", "NA"], "face": [0.9, 0.1]})
      claimed_id true_id  is_client  face
    0        001     001       True   0.9
    1        001      NA      False   0.1
    >>> read_scores([0.2, 0.3], [0.8], distances=True)["score"].tolist()
    [-0.2, -0.3, -0.8]
    """
    failures = failures or ("error" if failure_value is None else "missing")
    for name, value, choices in [
        ("format", format or "scores", FORMATS),
        ("failures", failures, ["error", *FAILURES]),
        ("probes", probes, ["rows", "columns"]),
    ]:
        if value not in choices:
            raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")
    if format in ("matrix", "histogram") and (second is None) != (format == "matrix"):
        raise ValueError(
            "A matrix is one file: read each, then use join_scores. A histogram takes two: the "
            "client scores, then the impostors' counts."
        )
    report = Report()
    hints = Hints(format, columns or {}, second is not None, encoding, keep_text, probes)
    part, *other = load([source] if second is None else [source, second], hints, report)
    if format == "matrix":
        hints.found.add("score")
        part.frame = part.frame.rename(columns={"score": hints.columns.get("score") or "score"})
    if unknown := [name for name in hints.columns if name not in hints.found]:
        raise part.origin.error(f"no column {unknown[0]!r}. Choose from {sorted(hints.found)}.")
    part = label(part, report)
    if other:
        part = combine(part, label(other[0], report), format, report)
    add_speakers(part)
    _check_columns(part, failures, report)
    _mark_failures(part, failure_value, report)
    _orient(part, distances, report)
    _settle_failures(part, failures, report)
    _check_classes(part, report)
    _count_duplicates(part, report)
    return report.deliver(_as_table(part))


def _check_columns(part: Part, failures: str, report: Report) -> None:
    empty = [name for name in part.experts if part.frame[name].isna().all()]
    if empty and empty != part.experts and failures != "missing":
        report.note(part.origin.at(), f"the columns {empty} hold no scores and were left out.")
        part.frame = part.frame.drop(columns=empty)
    if not part.experts:
        raise part.origin.error(
            "no column holds scores. If this is a trial list, pass its scores too: "
            "read_scores(scores, trials)."
        )
    if empty == part.experts:
        raise part.origin.error(f"every score of {empty} is empty or NaN. Export the file anew.")


def _mark_failures(part: Part, value: float | None, report: Report) -> None:
    report.notes += [note for constant, note in report.constant.items() if constant != value]
    for name in part.experts if value is not None else []:
        part.frame[name] = part.frame[name].mask(part.frame[name] == value)


def _orient(part: Part, distances: bool | Collection[str], report: Report) -> None:
    if isinstance(distances, bool):
        distances = part.experts if distances else []
    declared = [distances] if isinstance(distances, str) else list(distances)
    if unknown := [name for name in declared if name not in part.experts]:
        raise part.origin.error(f"no expert {unknown[0]!r}. Choose distances from {part.experts}.")
    frame = part.frame
    for name in declared:
        frame[name] = 0.0 - frame[name]
    if report.histogram and not declared:
        report.note(
            report.histogram,
            "its whole numbers reach above every client score. If line k counts the impostor "
            "scores equal to k, as in pyeer's histograms, pass format='histogram'.",
        )
    if part.has("is_client"):
        for name in part.experts:
            if doubt := _doubt(frame, name, name in declared, len(part.experts) > 1):
                report.note(part.origin.at(), doubt)


def _doubt(frame: pd.DataFrame, name: str, is_distance: bool, has_company: bool) -> str:
    """Why an expert's scores look wrong, or nothing."""
    scores, is_client = frame[name].to_numpy(), frame["is_client"].to_numpy()
    if has_company and len(scores) > 5 and np.array_equal(scores, is_client):
        return f"expert {name!r} equals the labels. Check format=, or leave it out with columns=."
    # Attacks count too, since a countermeasure scores clients and impostors alike.
    client, impostor, attack = (
        _median(scores[rows])
        for rows in (is_client, ~is_client & bona_fide(frame), ~bona_fide(frame))
    )
    if not client < np.fmin(impostor, attack):
        return ""
    remedy = f"If lower is better, pass distances=[{name!r}]"
    if is_distance:
        remedy = "If higher is better, take it out of distances="
    return (
        f"clients score worse than impostors on {name!r}. {remedy}; "
        "otherwise check that the classes are not swapped."
    )


def _median(scores: np.ndarray) -> float:
    sample = scores[:: 1 + len(scores) // 50_000]
    return float(np.median(finite)) if (finite := sample[np.isfinite(sample)]).size else np.nan


def _settle_failures(part: Part, failures: str, report: Report) -> None:
    frame = part.frame
    failed = {name: gaps for name in part.experts if (gaps := frame[name].isna().to_numpy()).any()}
    if not failed:
        return
    rows = np.any(list(failed.values()), axis=0)
    first, what = frame.index[rows.argmax()], f"access(es) have no score for {list(failed)}"
    if failures == "error":
        raise part.origin.error(
            f"{rows.sum():,} {what}. Pass failures='missing' to fuse the scores that they have, "
            "failures='drop' to leave them out or failures='reject' to count them as rejected.",
            first,
        )
    message = f"{what} and were {FAILURES[failures]}"
    if part.has("is_client"):
        clients = frame["is_client"][rows].sum()
        message += f" ({clients:,} client, {rows.sum() - clients:,} impostor)"
    report.count("failed", rows.sum(), part.origin.at(first), f"{message}.")
    if failures == "drop":
        part.frame = frame[~rows]
    for name, gaps in failed.items() if failures == "reject" else []:
        # A whole range below the lowest score: also under a threshold that other data chose.
        low, high = frame[name][np.isfinite(frame[name])].agg(["min", "max"]).fillna(0)
        floor = max(low - (high - low or abs(low) or 1.0), np.finfo(float).min)
        frame[name], frame[f"failed:{name}"] = np.where(gaps, floor, frame[name]), gaps


def _check_classes(part: Part, report: Report) -> None:
    frame = part.frame
    if not part.has("is_client"):
        report.note(
            part.origin.at(),
            "nothing in it tells clients from impostors, so it can be scored but not evaluated. "
            "For labels, give its key as a second file, or use columns= to say which column is "
            "'is_client', or which are 'claimed_id' and 'true_id'.",
        )
        return
    is_client = frame["is_client"].to_numpy()
    if part.has("attack") and not (~is_client & bona_fide(frame)).any():
        # A countermeasure's file has two classes: bona fide is the client, and spoof the other.
        kinds = frame.pop("attack")
        if kinds.nunique() > 1:
            frame["info:attack"] = kinds
    if is_client.all() or not is_client.any():
        raise part.origin.error(
            f"there are no {'impostor' if is_client.any() else 'client'} accesses. If they are in "
            "another file, pass both: read_scores(clients, impostors). Otherwise check the labels "
            "and format=; without labels, a client access is one whose two ids are equal."
        )


def _count_duplicates(part: Part, report: Report) -> None:
    if not part.has("test"):
        return
    trials = trial_keys([part.frame], [key for key in (*IDS, *KEYS, SIDE) if part.has(key)])
    if (np.diff(np.sort(trials)) == 0).any():
        repeated = pd.Index(trials).duplicated() & part.frame["test"].notna().to_numpy()
        where = part.origin.at(part.frame.index[repeated.argmax()])
        report.count("duplicated", repeated.sum(), where, "duplicated trial(s) were kept.")


def _as_table(part: Part) -> pd.DataFrame:
    frame = part.frame
    keys = {key: frame.pop(key).cat for key in KEYS if part.has(key)}
    if part.has("attack") and bona_fide(frame).all():
        del frame["attack"]
    for name in IDS:
        frame[name] = frame.get(
            name, pd.Categorical.from_codes(np.full(len(frame), -1, np.int8), [])
        )
    for name in frame.select_dtypes("category"):
        texts = pd.array(frame[name].cat.categories, dtype="str")
        frame[name] = texts.take(frame[name].cat.codes.to_numpy(), allow_fill=True)
    first = [name for name in (*IDS, "is_client", *part.experts) if name in frame]
    table = frame[first + [name for name in frame if name not in first]].reset_index(drop=True)
    if keys:
        levels = [key.categories.astype("str") for key in keys.values()]
        codes = [key.codes.to_numpy() for key in keys.values()]
        index = pd.MultiIndex(levels, codes, names=list(keys), verify_integrity=False)
        table.index = index if len(keys) > 1 else index.get_level_values(0)
    return checked(table)
