"""What each column means: told by its name, or else by the formats that the rows fit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from scorefusion.reading.escaping import unescape_text
from scorefusion.reading.formats import (
    BOB_DETAIL,
    FORMATS,
    IF_FREE,
    MEANING,
    Layout,
    is_expert,
    layouts,
)
from scorefusion.reading.report import Origin, Report
from scorefusion.reading.values import NO_SCORE, as_class, as_number, is_fraction, is_number
from scorefusion.scores.labels import simplify
from scorefusion.scores.table import PREFIXES, ROW_NUMBERS

Rows = Sequence[Sequence[str]]


@dataclass
class Hints:
    """What the caller said about the source, and which of their column names turned up."""

    format: str | None
    columns: Mapping[str, str | None]
    paired: bool
    encoding: str | None = None
    keep_text: bool = False
    probes: str = "rows"
    found: set[str] = field(default_factory=set)

    def meaning(self, name: str) -> str | None:
        """The role or the name that a column so named has for certain."""
        if name in self.columns:
            return self.columns[name]
        prefix, colon, rest = name.partition(":")
        if prefix.lower() + colon in PREFIXES:
            return f"{prefix.lower()}:{rest}"
        return MEANING.get(simplify(name))

    def knows(self, name: str) -> str | None:
        """What a cell would stand for, if its row were the header."""
        return self.meaning(name) or (simplify(name) if simplify(name) in IF_FREE else None)


def from_header(
    header: Sequence[str], rows: Rows, hints: Hints, origin: Origin, report: Report
) -> Layout:
    """What each column holds, going by its name."""
    names = [unescape_text(name) for name in header]
    hints.found.update(names)
    cells = [[row[k] for row in rows if row[k].lower() not in NO_SCORE] for k in range(len(names))]
    if len(names) > 2 and cells[0] and not names[0] and {*cells[0]} & {*names} and not hints.format:
        raise origin.error(
            "it has ids on both axes. For a similarity matrix, pass format='matrix'."
        )
    is_bob = any(simplify(name) == "probesubjectid" for name in names)
    layout = _one_column_each([hints.meaning(name) for name in names], names, is_bob, origin)
    for weak, roles in IF_FREE.items():
        for k, name in enumerate(names):
            if simplify(name) == weak and name not in hints.columns:
                free = [role for role in roles if role not in layout]
                layout[k] = free[0] if free and not any(map(is_fraction, cells[k])) else None
    whole = []
    for k, name in enumerate(names):
        is_digits = all(map(str.isdigit, cells[k]))
        if layout[k] or name in hints.columns or (is_bob and BOB_DETAIL.match(name)):
            continue
        if (not name and (k == 0 or not cells[k])) or (ROW_NUMBERS.fullmatch(name) and is_digits):
            continue
        if name in layout:
            raise origin.error(f"two columns both stand for {name!r}. Rename one.")
        if not cells[k] or any(map(is_number, cells[k])):
            layout[k] = name or f"column_{k + 1}"
            whole += [name] * bool(cells[k] and is_digits and len(cells[k]) == len(rows))
        elif hints.keep_text or hints.paired:
            layout[k] = f"info:{name or k + 1}"
        else:
            report.note(
                origin.at(),
                f"column {name!r} holds text, not scores: it was left out. "
                f"keep_text=True carries it along as 'info:{name}'.",
            )
    is_key = hints.paired and "is_client" in layout
    if whole and not is_key and any(is_expert(name) and name not in whole for name in layout):
        report.note(
            origin.at(),
            f"the columns {whole} hold whole numbers only, and were taken for experts. If they "
            f"are not scores, leave them out with columns={dict.fromkeys(whole)}, or name them "
            f"as in 'info:{whole[0]}'.",
        )
    return layout


def _one_column_each(layout: Layout, names: list[str], is_bob: bool, origin: Origin) -> Layout:
    rank = {name: k for k, name in enumerate(MEANING)}
    taken: dict[str, str] = {}
    for k in sorted(range(len(names)), key=lambda k: rank.get(simplify(names[k]), -1)):
        if (role := layout[k]) in taken and is_bob and BOB_DETAIL.match(names[k]):
            layout[k] = None
        elif role in taken:
            raise origin.error(
                f"columns {taken[role]!r} and {names[k]!r} both stand for {role!r}. "
                f"Rename one, or leave it out with columns={{{names[k]!r}: None}}."
            )
        elif role is not None:
            taken[role] = names[k]
    return layout


def fitting(rows: Rows, formats: Iterable[str] = FORMATS) -> dict[str, Layout]:
    """The formats that these rows fit, each with its first layout that does."""
    found = {name: [c for c in layouts(name, len(rows[0])) if _fits(c, rows)] for name in formats}
    return {name: candidates[0] for name, candidates in found.items() if candidates}


def from_shape(
    rows: Rows, hints: Hints, origin: Origin, report: Report, whole: Iterable[pd.DataFrame]
) -> Layout:
    """What each column of a file without a header holds. ``whole`` has all its rows, in blocks."""
    width, sample = len(rows[0]), " ".join(rows[0])[:80]
    if hints.format:
        if not (declared := layouts(hints.format, width)):
            raise origin.error(
                f"rows of {width} fields do not fit format={hints.format!r} "
                f"({' or '.join(FORMATS[hints.format])}). Check the file and the format."
            )
        # The declared format holds even if it fits badly: the bad cell is then named with its line.
        layout = fitting(rows, [hints.format]).get(hints.format, declared[-(width == 2)])
        if any(is_fraction(row[k]) for row in rows for k in range(width) if layout[k] is None):
            report.note(
                origin.at(),
                f"format={hints.format!r} reads the last field alone, and an earlier one looks "
                "like scores too. For several experts, pass format='scores'.",
            )
        return rename(layout, hints)
    found = fitting(rows, [name for name in FORMATS if name != "histogram"])
    if hints.paired and width == 3:
        found.pop("xm2vts", None)
    if not hints.paired and width > 2:
        found.pop("pyeer", None)
    for loose in ("scores", "pyeer"):  # these fit almost anything, so they come last
        if len(found) > 1:
            found.pop(loose, None)
    if len(found) > 1 and not hints.paired:
        found = _with_both_classes(found, whole) or found
    if set(found) == {"xm2vts", "bob"} and ".label" in origin.name.lower().rpartition("/")[2]:
        del found["bob"]
        report.note(
            origin.at(),
            f"read as XM2VTS ({FORMATS['xm2vts'][0]}) because its name ends in .label, although "
            "the rows fit Bob's format too. Pass format='xm2vts' or format='bob' to settle it.",
        )
    if len(found) == 1:
        return rename(found.popitem()[1], hints)
    if not found:
        raise origin.error(
            f"rows such as {sample!r} fit no known score format. If this is a score file, add a "
            "header row that names its columns, such as 'claimed_id true_id score', or pass "
            "format=, such as 'matrix'."
        )
    choices = " or ".join(f"format={name!r} ({' '.join(map(str, found[name]))})" for name in found)
    raise origin.error(f"the layout of rows such as {sample!r} is ambiguous. Pass {choices}.")


def _with_both_classes(
    found: dict[str, Layout], blocks: Iterable[pd.DataFrame]
) -> dict[str, Layout]:
    """A layout that leaves a class empty is no candidate, nor one that hides the labels' column."""
    seen: dict[str, set[object]] = {name: set() for name in found}
    labels_agree = True
    for block in blocks:
        classes = {}
        for name, layout in found.items():
            cells = block.astype(object).set_axis(layout, axis="columns")
            if "is_client" in layout:
                classes[name] = cells["is_client"].map(
                    {c: as_class(c) for c in cells["is_client"].unique()}
                )
            elif "true_id" in layout:
                classes[name] = (cells["claimed_id"] == cells["true_id"]).astype(int)
            seen[name] |= set(classes[name].unique()) if name in classes else {0, 1}
        labels_agree &= "speechbrain" in classes and all(
            (other == classes["speechbrain"]).all() for other in classes.values()
        )
        if sum(len(kinds) > 1 for kinds in seen.values()) > 1:
            break
    kept = [name for name in found if len(seen[name]) > 1]
    return {name: found[name] for name in (["speechbrain"] if labels_agree and kept else kept)}


def rename(layout: Sequence[str | None], hints: Hints) -> Layout:
    """The layout with the user's ``columns`` applied."""
    hints.found.update(filter(None, layout))
    return [name and hints.columns.get(name, name) for name in layout]


def _fits(layout: Layout, rows: Rows) -> bool:
    """Whether most cells suit their columns; the few that do not are reported later, by line."""
    rows = rows[:: 1 + len(rows) // 100]
    return len(layout) == 1 or all(
        sum(_suits(row[k], role, len(layout)) for row in rows) > 0.6 * len(rows)
        for k, role in enumerate(layout)
    )


def _suits(cell: str, role: str | None, width: int) -> bool:
    number = as_number(cell)
    if role == "is_client":
        return as_class(cell) is not None
    if is_expert(role):
        return number is not None or cell.lower() in NO_SCORE
    if number is None:
        return role != "test" or as_class(cell) is None
    # An id is no fraction, but Bob's probe can be anything: that is what makes XM2VTS ambiguous.
    return role != "attack" and (number.is_integer() or (role == "test" and width > 3))
