"""Put the experts of several score tables side by side."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from scorefusion.reading.formats import KEYS, ROLES, SIDE, is_expert
from scorefusion.reading.report import Origin, Report
from scorefusion.reading.sources import Part
from scorefusion.reading.trials import describe, match, number_trials
from scorefusion.scores.table import Ints, checked, experts

BY_POSITION = "If every table lists the same accesses in the same order, pass on='position'."


def join_scores(
    tables: Mapping[str, pd.DataFrame], *, on: Literal["trial", "position"] = "trial"
) -> pd.DataFrame:
    """Join score tables, one per expert, keeping the trials that all of them have.

    A trial is known by the ids and by the index that :func:`read_scores` gives. Rows come in the
    first table's order. A table's only expert takes the table's name; several become
    ``"name expert"``, and their ``quality:`` and ``failed:`` columns are renamed with them.
    Missing and duplicated trials are warned of, and ``attrs`` adds their
    counts and notes to those of the tables. ``on="position"`` pairs row with row instead.

    >>> from scorefusion.reading import read_scores
    >>> face = read_scores({"probe": ["p", "q"], "label": [1, 0], "score": [0.9, 0.1]})
    >>> voice = read_scores({"probe": ["q", "p"], "label": [0, 1], "score": [-1.0, 2.0]})
    >>> join_scores({"face": face, "voice": voice})
         claimed_id true_id  is_client  face  voice
    test
    p           NaN     NaN       True   0.9    2.0
    q           NaN     NaN      False   0.1   -1.0
    """
    if on not in ("trial", "position"):
        raise ValueError(f"on must be 'trial' or 'position', not {on!r}.")
    if not isinstance(tables, Mapping) or not tables:
        raise ValueError("Name each table, as in join_scores({'face': face, 'voice': voice}).")
    given = {name: _checked(name, table) for name, table in tables.items()}
    parts = [_as_part(name, table) for name, table in given.items()]
    report = Report()
    by_trial = on == "trial" and len(parts) > 1
    rows = _by_trial(parts, report) if by_trial else _by_position(parts)
    joined = next(iter(given.values()))[["claimed_id", "true_id"]].iloc[rows[0]]
    context: dict[str, Any] = {}
    labelled = [
        (part, picked) for part, picked in zip(parts, rows, strict=True) if part.has("is_client")
    ]
    if labelled:
        joined["is_client"] = labelled[0][0].frame["is_client"].to_numpy()[labelled[0][1]]
    for (name, table), part, picked in zip(given.items(), parts, rows, strict=True):
        for reference in [(parts[0], rows[0]), *labelled[:1]]:
            _check_agreement(*reference, part, picked)
        own = experts(table)
        renamed = {expert: name if len(own) == 1 else f"{name} {expert}" for expert in own}
        for expert, column in renamed.items():
            if column in joined or not is_expert(column):
                raise part.origin.error(f"the name {column!r} is taken. Choose another.")
            joined[column] = table[expert].to_numpy()[picked]
        for column in (column for column in table if column not in own):
            role, _, expert = str(column).partition(":")
            if column in ("claimed_id", "true_id") and joined[column].isna().all():
                joined[column] = table[column].array[picked]
            elif role in ("quality", "failed") and expert in renamed:
                context[f"{role}:{renamed[expert]}"] = table[column].array[picked]
            elif column not in joined:
                context.setdefault(column, table[column].array[picked])
    for column, values in context.items():
        joined[column] = values
    if joined.index.names == [None]:
        joined = joined.reset_index(drop=True)
    return report.deliver(joined, earlier=tables.values())


def _checked(name: str, table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not {"claimed_id", "true_id"} <= set(table):
        raise ValueError(f"table {name!r}: not a score table. Pass it through read_scores first.")
    return checked(table)


def _as_part(name: str, table: pd.DataFrame) -> Part:
    origin = Origin(f"table {name!r}", "row")
    keys = [key for key in KEYS if key in table.index.names]
    frame = (table.reset_index(keys) if keys else table).reset_index(drop=True)
    absent = [role for role in ("claimed_id", "true_id") if frame[role].isna().all()]
    return Part(frame.drop(columns=absent), origin)


def _by_trial(parts: list[Part], report: Report) -> list[Ints]:
    shared = [
        key for key in ("claimed_id", "true_id", *KEYS, SIDE) if all(p.has(key) for p in parts)
    ]
    if "test" not in shared:
        for part in parts:
            named = {"claimed_id", "true_id"} <= set(shared)
            if not named or pd.Index(number_trials([part.frame], shared)[0]).has_duplicates:
                raise part.origin.error(
                    f"not every table names its trials, so rows cannot be matched. {BY_POSITION}"
                )
    rows = match(parts, shared, report)
    everywhere = np.all([picked >= 0 for picked in rows], axis=0)
    if not everywhere.any():
        examples = " and ".join(describe(part, 0, shared) for part in parts)
        raise ValueError(
            f"No trial is in every table: they start with {examples}. "
            "Check that they come from the same protocol and spell the trials alike."
        )
    lacks = ", ".join(
        f"{part.origin.name} lacks {np.sum(picked < 0):,}"
        for part, picked in zip(parts, rows, strict=True)
        if (picked < 0).any()
    )
    message = f"trial(s) are missing from a table and were left out: {lacks}."
    report.count("missing", np.sum(~everywhere), "join_scores", message)
    return [picked[everywhere] for picked in rows]


def _by_position(parts: list[Part]) -> list[Ints]:
    sizes = {part.origin.name: len(part.frame) for part in parts}
    if len(set(sizes.values())) > 1:
        raise ValueError(
            f"A join by position needs equally many rows, not {sizes}. "
            "Read with failures='missing' to keep the rows that failed."
        )
    return [np.arange(len(part.frame)) for part in parts]


def _check_agreement(first: Part, first_rows: Ints, other: Part, other_rows: Ints) -> None:
    for role in ROLES:
        if other is not first and first.has(role) and other.has(role):
            ours = np.asarray(first.frame[role])[first_rows]
            theirs = np.asarray(other.frame[role])[other_rows]
            differ = np.flatnonzero(ours != theirs)
            differ = differ[pd.notna(ours[differ]) & pd.notna(theirs[differ])]
            if len(differ):
                raise other.origin.error(
                    f"{role} is {theirs[differ[0]]}, but {ours[differ[0]]} in {first.origin.name} "
                    f"({len(differ):,} rows differ). Check that they hold the same accesses.",
                    other_rows[differ[0]],
                )
