"""From text to blocks of cells by ``pandas.read_csv``, keeping every row's line number."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

import numpy as np
import pandas as pd

from scorefusion.reading.report import Origin
from scorefusion.reading.values import NO_SCORE, is_number

MAX_ROWS = 100_000_000
BLOCK_SIZE = 2**21  # characters parsed at once
WHITESPACE = " "
# How pandas writes a missing value when there is only one column.
EMPTY_CELL = '""'
# A spreadsheet's #N/A or #DIV/0! is a bad cell, not a comment.
COMMENT = re.compile(r"^[^\S\n]*(#(?!N/A|[A-Z/0]+[!?])|%|```|sep=.$).*", re.MULTILINE)
_FILLER = re.compile(r"^[ \t,;\x1a]+$", re.MULTILINE)
_MISSING = [case(word) for word in NO_SCORE for case in (str.lower, str.upper)] + ["NaN", "None"]

Line = tuple[int, str]


def texts(file: TextIO, origin: Origin) -> Iterator[Line]:
    """The file in pieces that end with a row, each with the number of its first line."""
    number = 1
    while text := file.read(BLOCK_SIZE) + file.readline():
        if (
            '"' in text and (COMMENT.sub("", text) if _has_comments(text) else text).count('"') % 2
        ):  # a quoted cell may go on
            for more in islice(file, 100):
                text += more
                if more.count('"') % 2:
                    break
        if bad := [text.find(mark) for mark in "\0\ufffd" if mark in text]:
            raise origin.error(
                f"not {file.encoding.upper().removesuffix('-SIG')} text. Pass its encoding, such "
                "as encoding='utf-16' or encoding='cp1252', or save it as 'CSV UTF-8'. The name "
                "of any other kind of file must end as usual, such as in .gz or .xlsx.",
                number + text.count("\n", 0, min(bad)),
            )
        yield number, text
        number += text.count("\n")
        if number > 1.001 * MAX_ROWS + 1:  # leaves room for a heading
            raise origin.error(
                f"past the limit of {MAX_ROWS:,} lines. "
                "Keep every client access and a random sample of the impostor accesses."
            )


def _has_comments(text: str) -> bool:
    return any(mark in text for mark in "#%`=") and bool(COMMENT.search(text))


def numbered(start: int, text: str, origin: Origin) -> Iterator[Line]:
    """Each row and the number of its first line. A quoted cell may span a few lines."""
    lines = enumerate(io.StringIO(text), start)
    for number, line in lines:
        if '"' in line and line.count('"') % 2 and not is_comment(line):
            for _, more in islice(lines, 100):
                line += more
                if more.count('"') % 2:
                    break
            else:
                raise origin.error('a quote (") is never closed. Close or remove it.', number)
        yield number, line.rstrip("\n")


def is_blank(line: str) -> bool:
    """Whether a line holds nothing but separators."""
    return line != EMPTY_CELL and not line.strip(' \t,;"\x1a\xa0').strip()


def is_comment(line: str) -> bool:
    """Whether a line starts with a comment mark."""
    return bool(COMMENT.match(line))


def split(line: str, separator: str) -> list[str]:
    """One line's cells, without their quotes and padding."""
    if separator == WHITESPACE:
        line = " ".join(line.split())
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    cells = next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def cells_of(line: Line, separator: str, width: int, origin: Origin) -> list[str]:
    """A row's cells, or an error if they are too few or too many."""
    cells = split(line[1], separator)
    if len(cells) < width or any(cells[width:]):
        raise origin.error(
            f"{len(cells)} fields where {width} are expected, in {' '.join(cells)[:80]!r}. "
            "Correct the row, or start it with # if it is no access.",
            line[0],
        )
    return cells[:width]


def blocks(
    pieces: Iterable[Line],
    separator: str,
    numeric: list[bool],
    origin: Origin,
    hidden: list[int],
    decimal: str = ".",
    keep_empty: bool = False,
) -> Iterator[pd.DataFrame]:
    """Frames of rows, indexed by line, with numbers in the ``numeric`` columns where all parse.

    The lines of comments that could be rows are added to ``hidden``. With ``keep_empty``, a
    full row of empty cells is a row.
    """
    kinds: list[Any] = [None if is_numeric else "category" for is_numeric in numeric]
    for start, text in pieces:
        if not text.isascii():
            text = (
                re.sub("[\xa0\u2000-\u200a\u202f\u3000]", " ", text) if separator == " " else text
            )
        if _has_comments(text):
            rows = dict(numbered(start, text, origin))
            for number in [number for number, row in rows.items() if is_comment(row)]:
                cells, rows[number] = split(rows[number], separator), ""
                hidden += [number] * (len(cells) == len(numeric) > 1 and is_number(cells[-1]))
            text = "\n".join([*rows.values(), ""])
        if len(numeric) == 1:
            text = _FILLER.sub("", text)
        if text and not text.isspace():
            yield (frame := _rows(start, text, separator, kinds, origin, decimal, keep_empty))
            for k in (k for k, kind in enumerate(kinds) if kind == "category"):
                if len(frame.iloc[:, k].cat.categories) > len(frame) / 10:
                    kinds[k] = object  # sorting so many categories costs more than it saves


def _rows(
    start: int,
    text: str,
    separator: str,
    kinds: list[Any],
    origin: Origin,
    decimal: str,
    keep_empty: bool,
) -> pd.DataFrame:
    width = len(kinds)

    def parse(fields: int) -> pd.DataFrame:
        return _read_csv(
            f"{separator.join(map(str, range(fields)))}\n".encode() + text.encode(),
            sep=r"\s+" if separator == WHITESPACE else separator,
            dtype={
                k: kinds[k] if k < width else object
                for k in range(fields)
                if k >= width or kinds[k]
            },
            na_values={k: _MISSING for k in range(width) if not kinds[k]},
            decimal=decimal,
        )

    def holds_a_row(line: Line) -> bool:
        if keep_empty and width > 1 and line[1] == separator * (width - 1):
            return True
        if is_blank(line[1]) or (line[1] == EMPTY_CELL and width > 1):
            return False
        return bool(cells_of(line, separator, width, origin))

    try:
        frame = parse(max(width, len(split(text[: text.find("\n")], separator))))
    except pd.errors.ParserError:  # some row is longer than the first
        lines = list(numbered(start, text, origin))
        for line in lines:
            holds_a_row(line)
        frame = parse(max(len(split(line, separator)) for _, line in lines))
    frame.index = pd.RangeIndex(start, start + len(frame))
    # Only a row that ends early or runs on, or a cell that spans lines, needs a second look.
    last = frame.iloc[:, width - 1]
    doubtful = np.array(last.isna() | (last == ""))
    for _, extra in frame.iloc[:, width:].items():
        doubtful |= (extra.fillna("") != "").to_numpy()
    if doubtful.any() or ('"' in text and len(frame) != text.count("\n")):
        lines = list(numbered(start, text, origin))
        if len(lines) != len(frame):
            quoted = next((number for number, line in lines if '"' in line), start)
            raise origin.error('a stray quote (") runs rows together. Remove it.', quoted)
        doubtful[doubtful] = [not holds_a_row(lines[k]) for k in np.flatnonzero(doubtful)]
        frame = frame.set_axis([number for number, _ in lines])[~doubtful]
    return frame.iloc[:, :width]


def _read_csv(data: bytes, **options: Any) -> pd.DataFrame:
    """Every float exact. pandas' quick parser is so up to 15 digits and 22 powers of ten."""
    options |= {"keep_default_na": False, "skipinitialspace": True, "skip_blank_lines": False}
    options["low_memory"] = False
    codes = np.frombuffer(data, np.uint8)
    run = (codes - np.uint8(ord(".")) < 12) | (options["decimal"] == "," and codes == ord(","))
    for step in (1, 2, 4, 8):  # leaves true where 16 digits and points follow each other
        run = run[step:] & run[:-step]
    if not run.any():
        frame = pd.read_csv(io.BytesIO(data), **options)
        sizes = np.abs(frame.select_dtypes(float).to_numpy())
        if not ((sizes > 1e22) | ((sizes < 1e-7) & (sizes > 0))).any():
            return frame
    return pd.read_csv(io.BytesIO(data), float_precision="round_trip", **options)
