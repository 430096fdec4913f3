"""Put the experts of several files or score tables side by side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.reading.formats import IDS, KEYS, is_expert
from scorefusion.reading.matching import add_columns, look_up, match
from scorefusion.reading.parts import Origin, Part, Reading, need_choice
from scorefusion.reading.read import as_table, gather
from scorefusion.reading.settling import check, convert, earlier_experts, settle_failures
from scorefusion.reading.sources import Source
from scorefusion.reading.trials import settle_repeats
from scorefusion.scores.table import bona_fide, with_experts

OF_A_TRIAL = [*IDS, "enrol", "is_client", "attack"]


def join_scores(
    tables: Mapping[str, Source], key: Source | None = None, *, on: str = "trial", **options: Any
) -> pd.DataFrame:
    """Join one file or score table for each system, on their trials.

    Every trial is kept, in the order of first appearance. One that a system lacks is a failure.
    A countermeasure's scores, or any others with no claims, are joined on the probe.

    Parameters
    ----------
    tables : dict
        For each system's name a score table, or anything that ``read_scores`` reads, with a pair
        as a tuple. A system's only expert takes its name; several become ``"name expert"``.
    key : path or DataFrame, optional
        The trial list with the labels. Only its trials are kept.
    on : {"trial", "position"}
        Match rows on their ids and names, or pair row with row where nothing names them.
    **options
        Those of ``read_scores``, such as ``failures="missing"``. ``distances`` takes the new names.

    Returns
    -------
    DataFrame
        One score table, with a column for each expert.

    Examples
    --------
    >>> face = {"enrol": ["a", "a"], "test": ["p", "q"], "score": [0.9, 0.1]}
    >>> voice = {"enrol": ["a", "a"], "test": ["q", "p"], "score": [-2.5, 3.5]}
    >>> key = {"enrol": ["a", "a"], "test": ["p", "q"], "label": ["target", "nontarget"]}
    >>> join_scores({"face": face, "voice": voice}, key).values.tolist()
    [['a', nan, True, 0.9, 3.5], ['a', nan, False, 0.1, -2.5]]
    """
    reading = Reading(**options)
    return reading.deliver(as_table(join(tables, on, reading, key)), tables.values())


def join(tables: Mapping[str, Any], on: str, reading: Reading, key: Any = None) -> Part:
    """What ``join_scores`` does, up to making the table."""
    need_choice(on, "trial", "position")
    if not (isinstance(tables, Mapping) and tables):
        raise ValueError("Name each table, as in join_scores({'face': face, 'voice': voice}).")
    reading.keep_text = True
    parts = [_as_part(name, source, key, reading) for name, source in tables.items()]
    of_trials = parts
    if all(part.has("test") for part in parts):
        of_trials = [part for part in parts if not _scores_probes(part)] or parts
    keys = _naming_columns(of_trials, reading) if on == "trial" and len(of_trials) > 1 else []
    rows = match(of_trials, keys)
    reading.counts["missing"] += int(np.sum(np.min(rows, axis=0) < 0))
    joined = Part(pd.DataFrame(index=range(len(rows[0]))), Origin("the joined table", "row"))
    for part, picked in zip(of_trials, rows, strict=True):
        add_columns(joined.frame, part, picked)
    for part in parts:
        if part not in of_trials:
            part.frame = part.frame.drop(columns=OF_A_TRIAL, errors="ignore")
            look_up(joined, part, ["test"] if on == "trial" else [], reading)
    joined.frame = joined.frame.astype(dict.fromkeys(joined.identifiers, "category"))
    marks = joined.frame.filter(regex="^(failed:|expert:|is_client$)")
    joined.frame[marks.columns] = marks.eq(True)  # a part may lack some rows
    joined.remember_scores()
    if names := earlier_experts(joined, reading):
        joined.frame = with_experts(joined.frame, names)
    convert(joined, reading)
    were_checked = all("claimed_id" in getattr(source, "columns", []) for source in tables.values())
    if key is not None or not were_checked:
        check(joined, reading)
    settle_failures(joined, reading)
    return joined


def _as_part(name: str, source: Any, key: Any, reading: Reading) -> Part:
    """A source with its trials as columns, and its experts under their new names."""
    sources = list(source) if isinstance(source, tuple) else [source]
    part = gather(sources if key is None else [source, key], reading)
    if isinstance(source, pd.DataFrame):
        part.origin = Origin(f"table {name!r}", "row")
    if not is_expert(name):
        raise part.origin.error(f"the name {name!r} is taken. Choose another.")
    own = part.experts
    for expert in own:
        part.rename_expert(expert, name if len(own) == 1 else f"{name} {expert}")
    part.frame = with_experts(part.frame, part.experts)  # so a system may be called height
    return part


def _scores_probes(part: Part) -> bool:
    """Whether the table has one score for each probe, whoever it claims to be."""
    frame = part.frame
    if not frame["test"].is_unique:
        return False
    no_impostors = part.has("attack", "is_client") and frame["is_client"][bona_fide(frame)].all()
    has_claims = part.has("claimed_id") or part.has("enrol")
    return no_impostors or part.has("info:attack") or not has_claims


def _naming_columns(parts: list[Part], reading: Reading) -> list[str]:
    """The columns by which every part names its trials, each of which it then has once."""
    shared = [key for key in (*IDS, *KEYS, "info:side") if all(part.has(key) for part in parts)]
    are_named_by_ids = shared[:2] == IDS and not parts[0].frame.duplicated(IDS).any()
    if "test" not in shared and not are_named_by_ids:
        raise ValueError(
            "Not every table names its trials, so rows cannot be matched. If they all list the "
            "same accesses in the same order, pass on='position'."
        )
    for part in parts:
        settle_repeats(part, reading)
    return shared
