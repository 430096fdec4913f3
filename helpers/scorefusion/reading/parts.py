"""One call of the reader: what was asked for, what each source holds, and what is to be told."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scorefusion.reading.cells import label_key
from scorefusion.reading.formats import FORMATS, IDS, IF_FREE, KEYS, is_expert, role_of
from scorefusion.scores.labels import simplify


class SeveralSystems(ValueError):
    """Two sources hold two systems' scores, where clients and impostors were expected."""


@dataclass
class Reading:
    """The arguments of ``read_scores``, and the notes and counts that reading adds.

    An option that is None was not declared. A message writes a remedy as ``option=literal``.
    """

    format: str | None = None
    columns: Any = None
    experts: Any = None
    labels: Any = None
    distances: Any = None
    llr_base: float | None = None
    failures: str | None = None
    failure_value: float | None = None
    repeats: str | None = None
    diagonal: str | None = None
    probes: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    keep_text: bool = False
    paired: bool = False
    earlier_experts: Any = ()  # those of the development set, if this is its evaluation set
    names_seen: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        need_choice(self.failures, "reject", "missing", "drop", "error")
        need_choice(self.probes, "rows", "columns")
        need_choice(self.repeats, "keep", "once")
        need_choice(self.diagonal, "keep", "drop")
        need_choice(self.decimal, ".", ",")
        if " " not in str(self.format):  # with spaces, it names the fields of a row
            need_choice(self.format, *FORMATS)
        self.meanings = {}
        if isinstance(self.labels, Mapping):
            for value, meaning in self.labels.items():
                need_choice(meaning, "client", "impostor", "attack")
                self.meanings[label_key(value)] = meaning
        else:
            need_choice(self.labels, "column", "ids")
        self.columns = self.columns or {}
        self.experts = as_list(self.experts)
        self.counts = Counter(missing=0, unlisted=0, duplicated=0, failed=0)

    def knows(self, name: str) -> str | None:
        """What a cell would stand for, if its row were the header."""
        is_known = name in [*self.columns, *self.experts] or simplify(name) in IF_FREE
        return role_of(self.columns.get(name, name)) or (name if is_known else None)

    def note(self, origin: Origin, message: str, row: object = None) -> None:
        """Say what was inferred, or what became of some rows."""
        self.notes.append(f"{origin.at(row)}: {message}")

    def count(self, kind: str, rows: Any, origin: Origin, message: str, row: Any = None) -> None:
        """Count the chosen rows, and say what became of them."""
        if number := int(rows.sum()):
            self.counts[kind] += number
            self.note(origin, f"{number:,} {message}", row)

    def need_named_columns(self) -> None:
        """Refuse a name in ``columns`` that no source had."""
        if unknown := self.columns.keys() - self.names_seen:
            raise ValueError(
                f"There is no column {min(unknown)!r}, only {sorted(self.names_seen)}."
            )

    def deliver(self, table: pd.DataFrame, sources: Iterable[Any] = ()) -> pd.DataFrame:
        """Warn the public function's caller, and attach these and earlier notes to the table."""
        self.need_named_columns()
        for note in self.notes:
            warnings.warn(note, stacklevel=3)
        for source in sources:
            earlier = getattr(source, "attrs", {})
            self.notes += earlier.get("notes", [])
            self.counts.update(earlier.get("counts", {}))
        table.attrs = {"counts": dict(self.counts), "notes": self.notes}
        return table


def need_choice(value: object, *allowed: str) -> None:
    if value is not None and value not in allowed:
        raise ValueError(f"{value!r} is not one of {allowed}.")


def as_list(names: Any) -> list[str]:
    """One name, several or none."""
    return [names] if isinstance(names, str) else list(names or [])


@dataclass(frozen=True)
class Origin:
    """A file, whose rows are known by their lines, or an object in memory."""

    name: str
    unit: str = "line"

    def at(self, row: object = None) -> str:
        if isinstance(row, tuple):  # a row that came from one of two sources names its own
            return " ".join(map(str, row))
        return self.name if row is None else f"{self.name}, {self.unit} {row}"

    def error(self, message: str, row: object = None) -> ValueError:
        return ValueError(f"{self.at(row)}: {message}")


@dataclass(eq=False)
class Part:
    """What one source holds. The index of ``frame`` gives each row's line, and text is categorical.

    ``given`` has the same rows as they came, under the source's own names, whose ``roles`` are
    known. Where the rows were put together from several places, it has the scores alone.
    """

    frame: pd.DataFrame
    origin: Origin
    given: Any = None
    roles: list[str | None] = field(default_factory=list)

    @property
    def experts(self) -> list[str]:
        return list(filter(is_expert, self.frame))

    @property
    def identifiers(self) -> list[str]:
        """Its columns of ids and of names of trials."""
        return list(filter(self.has, IDS + KEYS))

    def has(self, *roles: str) -> bool:
        return set(roles) <= set(self.frame)

    def keep(self, rows: Any) -> None:
        """Keep only these rows."""
        self.frame = self.frame[rows]
        if self.given is not None:
            self.given = self.given[rows]

    def remember_scores(self) -> None:
        """Keep the scores as ``given``, before they are negated or converted."""
        marks = self.frame.filter(regex="^(failed|expert):")
        self.given = self.frame[[*self.experts, *marks]]
        self.roles = []

    def rename_expert(self, old: str, new: str) -> None:
        """Rename an expert, with the columns that belong to it."""
        prefixes = "", "quality:", "failed:", "expert:"
        self.frame = self.frame.rename(columns={prefix + old: prefix + new for prefix in prefixes})
