"""What each column means: told by its name, or else by the shape of the rows.

A layout has one entry per column: a role, an expert's name, or ``None`` to leave it out.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scorefusion.reading.escaping import unescape_text
from scorefusion.reading.report import Origin, Report
from scorefusion.reading.values import NO_SCORE, as_label, as_number, is_number, simplify
from scorefusion.scores.table import ID_COLUMNS

Layout = list[str | None]
Rows = Sequence[Sequence[str]]

KEYS = ["enrol", "test"]
ROLES = [*ID_COLUMNS, *KEYS, "score_name"]
# Simplified names. Where Bob has several columns for a role, the earliest name here wins.
NAMES = {
    "claimed_id": "claimedid claimed claimedidentity claimid claim clientid biorefsubjectid",
    "true_id": "trueid true trueidentity realid real realidentity probesubjectid",
    "is_client": "isclient label labels lab class target istarget targettype genuine isgenuine "
    "match ismatch mated truth groundtruth ytrue",
    "enrol": "enrol enroll enrolid enrollid enrolment enrollment model modelid modellabel "
    "reference ref reffile bioreftemplateid biorefreferenceid biorefkey",
    "test": "test testid testlabel probe probeid comfile segment segmentid trial trialid "
    "probetemplateid probereferenceid probekey",
    "score": "score sc",
    "score_name": "scorename",
}
MEANING = {name: role for role, names in NAMES.items() for name in names.split()}
BOB_DETAIL = re.compile(r"(probe|bio.?ref)[ _]", re.IGNORECASE)
ROW_NUMBERS = re.compile(r"Unnamed: 0(\.\d+)?|index|level_0|#|row", re.IGNORECASE)
FORMATS = {
    "xm2vts": "true claimed score...",
    "bob": "claimed [model] true probe score",
    "two-column": "label score...",
    "kaldi": "enrol test score, given together with its trial list",
    "voxceleb": "score enrol test, given together with its trial list",
    "pyeer": "... score, in a client file and an impostor file",
}


@dataclass
class Hints:
    """What the caller said about the source, and which of their column names turned up."""

    format: str | None
    columns: Mapping[str, str | None]
    paired: bool
    found: set[str] = field(default_factory=set)

    def meaning(self, name: str) -> str | None:
        return self.columns[name] if name in self.columns else MEANING.get(simplify(name))


def score_names(count: int) -> list[str]:
    """The names of experts in a file that gives none."""
    return ["score"] if count == 1 else [f"expert_{k + 1}" for k in range(count)]


def from_header(
    header: Sequence[str], rows: Rows, hints: Hints, origin: Origin, report: Report
) -> Layout:
    """What each column holds, going by its name."""
    names = [unescape_text(name) for name in header]
    hints.found.update(names)
    is_bob = any(simplify(name) == "probesubjectid" for name in names)
    layout: Layout = []
    whole = []
    for k, name in enumerate(names):
        cells = [row[k] for row in rows if row[k].lower() not in NO_SCORE]
        blank = not name and (k == 0 or not cells)
        row_numbers = ROW_NUMBERS.fullmatch(name) and all(map(str.isdigit, cells))
        if name in hints.columns or hints.meaning(name):
            layout.append(hints.meaning(name))
        elif blank or row_numbers or (is_bob and BOB_DETAIL.match(name)):
            layout.append(None)
        elif cells and not any(map(is_number, cells)):
            report.note(origin.at(), f"column {name!r} holds text, not scores: it was left out.")
            layout.append(None)
        else:
            layout.append(name or f"column_{k + 1}")
            if cells and all(map(str.isdigit, cells)):
                whole.append(name)
    if whole and any(name not in (None, *ROLES, *whole) for name in layout):
        report.note(
            origin.at(),
            f"the columns {whole} hold whole numbers only, and were taken for experts. If they "
            f"are not scores, leave them out with columns={dict.fromkeys(whole)}.",
        )
    return _one_column_each(layout, names, is_bob, origin)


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


def from_shape(rows: Rows, hints: Hints, origin: Origin, report: Report) -> Layout:
    """What each column of a headerless file holds, going by the formats that its rows fit."""
    width = len(rows[0])
    fitting: dict[str, Layout] = {}
    for format, layout in _layouts(width):
        if _fits(layout, rows) and hints.format in (None, format):
            fitting.setdefault(format, layout)
    if hints.format:
        # The declared format holds even if it fits badly: the bad cell is then named with its line.
        declared = [layout for format, layout in _layouts(width) if format == hints.format]
        if not declared:
            raise origin.error(
                f"rows of {width} fields do not fit format={hints.format!r} "
                f"({FORMATS[hints.format]}). Check the file and the format."
            )
        return rename(fitting.get(hints.format, declared[0]), hints)
    if hints.paired and width == 3:
        fitting.pop("xm2vts", None)
    if len(fitting) > 1 or (not hints.paired and width > 2):
        fitting.pop("pyeer", None)
    if set(fitting) == {"xm2vts", "bob"} and origin.name.lower().endswith((".label", ".label.gz")):
        del fitting["bob"]
        report.note(
            origin.at(),
            f"read as XM2VTS ({FORMATS['xm2vts']}) because its name ends in .label, although the "
            "rows fit Bob's format too. Pass format='xm2vts' or format='bob' to settle it.",
        )
    if len(fitting) == 1:
        return rename(fitting.popitem()[1], hints)
    sample = " ".join(rows[0])[:80]
    if not fitting:
        raise origin.error(
            f"rows such as {sample!r} fit no known score format. If this is a score file, add a "
            "header row that names its columns, such as 'claimed_id true_id score', or pass "
            "format=."
        )
    choices = " or ".join(f"format={name!r} ({FORMATS[name]})" for name in fitting)
    raise origin.error(f"the layout of rows such as {sample!r} is ambiguous. Pass {choices}.")


def rename(layout: Sequence[str | None], hints: Hints) -> Layout:
    """The layout with the user's ``columns`` applied."""
    hints.found.update(filter(None, layout))
    return [name and hints.columns.get(name, name) for name in layout]


def _layouts(width: int) -> list[tuple[str, Layout]]:
    """Every layout of this width. Within a format, the first that fits is taken."""
    layouts: list[tuple[str, Layout]] = [
        ("xm2vts", ["true_id", "claimed_id", *score_names(max(width - 2, 1))]),
        ("bob", ["claimed_id", "true_id", "test", "score"]),
        ("bob", ["claimed_id", "enrol", "true_id", "test", "score"]),
        ("two-column", ["is_client", *score_names(max(width - 1, 1))]),
        ("two-column", ["score", "is_client"]),
        ("kaldi", ["enrol", "test", "is_client"]),
        ("kaldi", ["enrol", "test", "score"]),
        ("kaldi", ["enrol", "test", "score", "is_client"]),
        ("voxceleb", ["is_client", "enrol", "test"]),
        ("voxceleb", ["score", "enrol", "test"]),
        ("pyeer", [*[None] * (width - 1), "score"]),
    ]
    return [(format, layout) for format, layout in layouts if len(layout) == width]


def _fits(layout: Layout, rows: Rows) -> bool:
    """Whether most cells suit their columns; the few that do not are reported later, by line."""
    return len(layout) == 1 or all(
        sum(_suits(row[k], role, len(layout)) for row in rows) > 0.6 * len(rows)
        for k, role in enumerate(layout)
    )


def _suits(cell: str, role: str | None, width: int) -> bool:
    number = as_number(cell)
    if role == "is_client":
        return as_label(cell) is not None
    if role is not None and role not in ROLES:
        return number is not None or cell.lower() in NO_SCORE
    if number is None:
        return role != "test" or as_label(cell) is None
    # An id is no fraction, but Bob's probe can be anything: that is what makes XM2VTS ambiguous.
    return number.is_integer() or (role == "test" and width > 3)
