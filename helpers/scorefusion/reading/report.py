"""What reading tells the user: errors that say where, and notes on whatever was left out."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

COUNTS = ("missing", "unlisted", "duplicated", "failed")


@dataclass(frozen=True)
class Origin:
    """A file, whose rows are known by their lines, or an object in memory."""

    name: str
    unit: str = "line"

    def at(self, row: object = None) -> str:
        if isinstance(row, tuple):  # a row of two stacked sources names its own
            return f"{row[0]} {row[1]}"
        return self.name if row is None else f"{self.name}, {self.unit} {row}"

    def error(self, message: str, row: object = None) -> ValueError:
        return ValueError(f"{self.at(row)}: {message}")


@dataclass
class Report:
    """The notes and counts of one call."""

    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(COUNTS, 0))
    # Suspicions that the caller's options may answer: a matrix's constant lines, and counts.
    constant: dict[float, str] = field(default_factory=dict)
    histogram: str | None = None

    def note(self, where: str, message: str) -> None:
        self.notes.append(f"{where}: {message}")

    def count(self, kind: str, number: int, where: str, message: str) -> None:
        if number:
            self.counts[kind] += int(number)
            self.note(where, f"{number:,} {message}")

    def deliver(self, table: pd.DataFrame, earlier: Collection[pd.DataFrame] = ()) -> pd.DataFrame:
        """Warn the public function's caller, and attach this and earlier reports to the table."""
        for note in self.notes:
            warnings.warn(note, stacklevel=3)
        notes = [note for source in earlier for note in source.attrs.get("notes", [])]
        for kind in COUNTS:
            before = sum(source.attrs.get("counts", {}).get(kind, 0) for source in earlier)
            # Duplicates that reading kept are met again by the join.
            merge = max if kind == "duplicated" else sum
            self.counts[kind] = merge([self.counts[kind], before])
        table.attrs = {"counts": self.counts, "notes": notes + self.notes}
        return table
