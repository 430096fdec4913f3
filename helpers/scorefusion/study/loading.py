"""From files and options to one or two score tables, for the commands and the template alike."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame

from scorefusion.datasets.simulator import Population
from scorefusion.reading.formats import IDS
from scorefusion.reading.join import join
from scorefusion.reading.parts import Part, Reading
from scorefusion.reading.read import as_table, read
from scorefusion.rules import guards
from scorefusion.rules.account import account
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.table import ID_COLUMNS, experts, with_experts
from scorefusion.study.experts import Splits
from scorefusion.study.report import Report
from scorefusion.study.wording import FITTING, OPTIONS, READING

SIMULATED = "Simulated scores (demonstration)"


class Data(NamedTuple):
    """One score table, or two with development first.

    ``given`` has the same rows under the user's own columns, and ``declared`` is what every
    ``Fusion`` is to be told: ``new_clients`` and ``shifted``.
    """

    tables: list[DataFrame]
    label: str
    given: Any
    declared: Any


def load(scores: Any, evaluation: Any, options: Any, label: str, report: Report) -> Data:
    """Read the template's SCORES and EVALUATION, or simulate some, and note the account of them.

    >>> report = Report()
    >>> load(([0.9, 0.8], [0.1]), None, {}, "Mine", report).tables[0]["is_client"].tolist()
    [True, True, False]
    """
    if scores is None:
        if evaluation is not None:
            raise ValueError("EVALUATION is set and SCORES is not. Give a single file as SCORES.")
        report.note("These are simulated scores. Set SCORES to analyse your own.")
        label = SIMULATED
        options = {}
        people = Population(clients=100)
        names = {"DCTs-GMM": "face 1", "DCTb-MLP": "face 2", "PAC-GMM": "voice"}
        tables = (people.draw(4, impostors, shots=2) for impostors in (20, 40))
        scores, evaluation = (
            each[[*ID_COLUMNS, "info:session", *names]].rename(columns=names) for each in tables
        )
    if not isinstance(options, Mapping):
        raise ValueError(f'OPTIONS must be a dict, such as {{"format": "bob"}}, not {options!r}.')
    sets = {"SCORES": scores}
    if evaluation is not None:
        sets["EVALUATION"] = evaluation
    data = load_sets(sets, options, str(label))
    report.note(account(*data.tables))
    return data


def load_sets(sets: Mapping[str, Any], options: Any, label: str, rule: Any = None) -> Data:
    """Read the development set and then any evaluation set, and give both the same experts.

    A set is a source for ``read_scores``, a pair of sources, or a dict from experts' names to
    either. Among the ``options``, an expert's name holds further options for its own file. Every
    set needs labels, but for the one that ``fuse`` calls EVAL. More experts than the ``rule`` can
    take are refused before a second set is read.
    """
    systems = [name for source in sets.values() if isinstance(source, Mapping) for name in source]
    if unknown := set(options) - {*OPTIONS, *systems, "keep_text"}:
        raise ValueError(f"OPTIONS has {min(unknown)!r}. Choose from {OPTIONS + systems}.")
    common = {key: options.get(key) for key in READING}
    names_seen: set[str] = set()
    wanted: list[str] = []  # the development set's experts, once it has been read
    tables = []
    given = []
    for name, source in sets.items():
        try:
            reading = Reading(
                **common, keep_text=True, names_seen=names_seen, earlier_experts=wanted
            )
            if isinstance(source, Mapping):
                part = _joined(source, options, reading)
            else:
                part = _read(source, reading)
        except TypeError as error:
            raise ValueError(f"{name} cannot be read with these options: {error}.") from error
        table = as_table(part)
        given.append(_as_given(table, part, reading))
        table = with_experts(table)
        if wanted:
            table = _with_same_experts(table, wanted, name)
        wanted = experts(table)
        guards.need_few(wanted, rule)
        if "is_client" not in table and name != "EVAL":
            raise ValueError(
                f"{name} has no labels, so no errors can be counted. Give its key too, or name "
                "the column of labels, as in columns={'Match': 'is_client'}."
            )
        table.attrs["notes"] = reading.notes
        tables.append(table)
    reading.need_named_columns()
    if options.get("new_clients"):  # equal ids are then other people, in the intervals too
        for role in IDS:
            tables[0][role] = "development " + tables[0][role]
    return Data(tables, label, given, {key: options[key] for key in FITTING if key in options})


def screen(
    splits: Splits, report: Report, new_clients: bool = False, shifted: bool = False
) -> Splits:
    """Pass each split through the checks of ``rules.guards``, before any time goes into fitting."""
    for development, evaluation in splits:
        guards.need_separate(development, evaluation, new_clients)
        if shifted:
            report.note("A shift is declared, so the thresholds of development may not carry over.")
        else:
            guards.need_same_scale(guards.ranges(Accesses.of(development)), Accesses.of(evaluation))
    return splits


def _read(source: Any, reading: Reading) -> Part:
    return read(list(source) if isinstance(source, tuple | list) else [source], reading)


def _joined(systems: Any, options: Any, reading: Reading) -> Part:
    """One source for each system, side by side."""
    sources = {}
    for name, source in systems.items():
        sources[name] = tuple(source) if isinstance(source, list) else source
        if name in options and name not in OPTIONS:  # the join turns and converts the scores, once
            alone = {"distances": False, "llr_base": None} | options[name]
            sources[name] = as_table(_read(source, replace(reading, **alone)))
    return join(sources, options.get("on", "trial"), reading)


def _as_given(table: DataFrame, part: Part, reading: Reading) -> DataFrame:
    """A file's own columns, then what its key or its format adds to them."""
    flat = table.reset_index(drop=table.index.names == [None])
    if "is_client" in flat:
        # Declared labels may give 1 and 0 other meanings when the file is read again.
        spelling = ("client", "impostor") if reading.meanings else (1, 0)
        flat["is_client"] = np.where(flat["is_client"], *spelling)
    if flat["claimed_id"].equals(flat.get("enrol")):  # a mere stand-in, which a key may replace
        del flat["claimed_id"]
    flat = flat.dropna(axis=1, how="all")
    marks = flat.filter(regex="^(failed|expert):").columns
    names = experts(flat)
    given = part.given.reset_index(drop=True)
    for place, role in enumerate(part.roles):
        cells = given.iloc[:, place]
        if role in flat and role not in names and cells.isna().any():
            given.isetitem(place, cells.fillna(flat[role]))  # trials that only the key has
    own = [*part.roles, *given]
    known = [*own, *(f"info:{name}" for name in own), *names, *marks]
    added = flat.drop(columns=known, errors="ignore")
    return given.join(added) if part.roles else added.join(given)


def _with_same_experts(table: DataFrame, wanted: list[str], side: str) -> DataFrame:
    """An evaluation table whose experts are the development table's, in whatever letter case."""
    found = {name.removeprefix("info:").casefold(): name for name in table}
    renamed: dict[str, str] = {}
    for name in wanted:
        theirs = name if name in table else found.get(name.casefold())
        if theirs is None or table[theirs].isna().all():
            raise ValueError(
                f"{side} has no scores of {name!r}, only of {experts(table)}. Give the expert the "
                f"same name in both sets, as NAME=FILE does on a command line, or leave it out "
                f"with columns={ ({name: None}) }."
            )
        renamed |= {role + theirs: role + name for role in ("", "failed:", "quality:")}
    return with_experts(table.rename(columns=renamed), wanted)
