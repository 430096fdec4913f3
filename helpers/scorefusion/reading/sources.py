"""Load one file, DataFrame or array as typed columns, named by role or by expert."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, compress, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.reading import containers, layouts, lines, values
from scorefusion.reading.formats import AUTOMATIC, Layout, is_expert, score_names
from scorefusion.reading.heading import find_heading, matrix_heading
from scorefusion.reading.layouts import Hints
from scorefusion.reading.matrices import comparisons
from scorefusion.reading.report import Origin, Report
from scorefusion.scores.labels import as_label

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Mapping[str, ArrayLike] | ArrayLike

SAMPLE_ROWS = 1000


@dataclass
class Part:
    """What one source holds. The index gives each row's line, and text is categorical."""

    frame: pd.DataFrame
    origin: Origin

    @property
    def experts(self) -> list[str]:
        return [name for name in self.frame if is_expert(name)]

    def has(self, *roles: str) -> bool:
        return all(role in self.frame for role in roles)


def load(sources: list[Source], hints: Hints, report: Report) -> list[Part]:
    """One or two sources as parts. A source that holds one array for each class is two."""
    names = ["the data"] if len(sources) == 1 else ["the first argument", "the second argument"]
    opened = [_opened(source, name) for source, name in zip(sources, names, strict=True)]
    if len(opened) == 1 and isinstance(opened[0][0], Mapping):
        ((arrays, origin),) = opened
        by_class = {
            as_label(str(name).lower().partition("score")[0].rstrip("s_ ")): name for name in arrays
        }
        if len(arrays) == 2 and set(by_class) == {True, False}:
            hints.paired = True
            opened = [
                (arrays[by_class[k]], Origin(f"{origin.name}, {by_class[k]}", "row"))
                for k in (True, False)
            ]
    if not hints.format and _are_row_vectors([source for source, _ in opened]):
        opened = [(np.ravel(s) if len(s) == 1 else s, origin) for s, origin in opened]
    loaders = (_load_text if isinstance(s, Path) else _load_object for s, _ in opened)
    return [
        read(s, origin, hints, report) for read, (s, origin) in zip(loaders, opened, strict=True)
    ]


def _opened(source: Source, name: str) -> tuple[Any, Origin]:
    if not isinstance(source, str | PathLike):
        return source, Origin(name, "row")
    path = Path(source).expanduser()
    if not path.is_file():
        problem = "a folder, not a file" if path.is_dir() else "no such file"
        raise FileNotFoundError(f"{path}: {problem}. Check the path of the score file.")
    if path.suffix.lower() in containers.ARRAYS:
        return containers.load_arrays(path, Origin(str(path))), Origin(str(path), "row")
    return path, Origin(str(path))


def _are_row_vectors(sources: list[Any]) -> bool:
    """MATLAB saves n scores as 1 x n. That is one access only beside others of n experts."""
    if not all(isinstance(source, np.ndarray | list | tuple) for source in sources):
        return False
    shapes = [(len(s), np.size(s[0]) if len(s) else 0) for s in sources]
    return all(min(shape) == 1 for shape in shapes) and set(shapes) != {(1, 2)}


def _load_text(path: Path, origin: Origin, hints: Hints, report: Report) -> Part:
    with containers.open_text(path, hints.encoding, origin) as file:
        pieces = lines.texts(file, origin)
        start, text = next(pieces, (1, ""))
        top = lines.numbered(
            start,
            text[: text.rfind("\n", 0, 2**20) + 1 or None] if '"' not in text else text,
            origin,
        )
        head = list(islice((line for line in top if not lines.is_blank(line[1])), SAMPLE_ROWS))
        is_matrix = hints.format == "matrix"
        heading = (
            matrix_heading(head, origin) if is_matrix else find_heading(head, hints, origin, report)
        )
        shape = heading.separator, heading.width, origin
        rows = [
            lines.cells_of(line, *shape)
            for line in head
            if line[0] > heading.last_line and not lines.is_comment(line[1])
            if line[1] != lines.EMPTY_CELL or heading.width == 1
        ]
        if not rows:
            raise origin.error("there is a header but no scores. Export the file again.")
        first = next(number for number, _ in [*head] if number > heading.last_line)
        empty = heading.separator * (heading.width - 1)
        above = text.split("\n", first - 1)[heading.last_line : first - 1]
        first -= len(above) - above.index(empty) if empty and empty in above else 0
        body = first, text.split("\n", first - 1)[-1]
        hidden: list[int] = []

        def as_text() -> Iterator[pd.DataFrame]:
            with containers.open_text(path, hints.encoding, origin) as again:
                rest = chain([body], islice(lines.texts(again, origin), 1, None))
                for block in lines.blocks(
                    rest, heading.separator, [False] * heading.width, origin, []
                ):
                    yield block.iloc[:, int(heading.row_numbers) :]

        layout: Layout
        if is_matrix:
            layout = ["test", *score_names(heading.width - 1)]
        elif heading.header:
            layout = layouts.from_header(heading.header, rows, hints, origin, report)
        else:
            skipped = int(heading.row_numbers)
            with closing(as_text()) as whole:  # type: ignore[type-var]
                found = layouts.from_shape(
                    [row[skipped:] for row in rows], hints, origin, report, whole
                )
            layout = [*[None] * skipped, *found]
        numeric = [values.holds_scores(name) for name in layout]
        cells = [cell for row in rows[:200] for cell in compress(row, numeric)]
        decimal = "," if heading.separator != "," and values.has_decimal_commas(cells) else "."
        # Where only its position names an access, one with no score at all must keep its place.
        is_bare = (
            bool(heading.header) and not hints.paired and all(n and is_expert(n) for n in layout)
        )
        blocks = lines.blocks(
            chain([body], pieces), heading.separator, numeric, origin, hidden, decimal, is_bare
        )
        if is_matrix:
            matrix = pd.concat(blocks).set_index("0").set_axis(heading.header, axis="columns")
            part = Part(
                comparisons(matrix, hints.probes, origin, report), Origin(origin.name, "matrix row")
            )
        else:
            part = _convert(blocks, layout, origin)
    if hidden:
        report.note(
            origin.at(hidden[0]),
            f"{len(hidden):,} line(s) that look like rows were skipped as comments. "
            "If an id starts with # or %, put it in double quotes.",
        )
    return part


def _load_object(source: Any, origin: Origin, hints: Hints, report: Report) -> Part:
    try:
        frame = pd.DataFrame(_columns(source) if isinstance(source, Mapping) else source)
    except ValueError as error:
        raise origin.error(f"not a table ({error}). Give one row per access.") from None
    if frame.empty:
        raise origin.error("it is empty. Both client and impostor scores are needed.")
    if len(frame) > lines.MAX_ROWS:
        raise origin.error(f"past the limit of {lines.MAX_ROWS:,} rows. Sample the impostors.")
    if hints.format == "matrix":
        if not isinstance(source, pd.DataFrame):
            report.note(origin.at(), "the matrix has no ids, so row k and column k are one person.")
        return Part(
            comparisons(frame, hints.probes, origin, report), Origin(origin.name, "matrix row")
        )
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    levels = [name for name in frame.index.names if hints.meaning(str(name)) and name not in frame]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    rows = [
        [str(cell).strip() for cell in row] for row in frame[:SAMPLE_ROWS].to_numpy(dtype=object)
    ]
    header = [str(name).strip() for name in frame.columns]
    declared = hints.format and not any(map(hints.knows, header))
    nameless = unnamed or all(map(AUTOMATIC.fullmatch, header))
    if declared or (nameless and not hints.paired and not hints.columns):
        layout = layouts.from_shape(rows, hints, origin, report, [frame])
    elif unnamed:
        layout = layouts.rename(score_names(frame.shape[1]), hints)
    else:
        layout = layouts.from_header(header, rows, hints, origin, report)
    return _convert([frame], layout, origin)


def _columns(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """One column for each vector, however it lies, and several for a matrix."""
    columns: dict[str, Any] = {}
    for name, given in arrays.items():
        array = np.asarray(given)
        if array.ndim == 2 and min(array.shape) > 1:
            columns |= {f"{name}_{k + 1}": column for k, column in enumerate(array.T)}
        else:
            columns[name] = array.ravel() if array.ndim == 2 else array
    return columns


def _convert(blocks: Iterable[pd.DataFrame], layout: Layout, origin: Origin) -> Part:
    names = [name for name in layout if name is not None]
    if len(set(names)) < len(names):
        raise origin.error(f"the columns {names} repeat a name. Give each its own in columns=.")
    pieces: dict[str, list[Any]] = {name: [] for name in names}
    numbers = []
    for block in blocks:
        numbers.append(block.index)
        for k, name in enumerate(layout):
            if name:
                pieces[name].append(values.typed(block.iloc[:, k], name, origin))
    frame = pd.DataFrame(index=numbers[0].append(numbers[1:]))
    for name in names:
        frame[name] = values.joined(pieces.pop(name), name)
    if "score_name" in frame:
        given = frame.pop("score_name").unique()
        if len(given) > 1 or pd.isna(given[0]) or given[0] in frame or not is_expert(given[0]):
            raise origin.error("score_name must give one new name throughout. Correct it.")
        own = {f"{prefix}:score": f"{prefix}:{given[0]}" for prefix in ("quality", "failed")}
        frame = frame.rename(columns={"score": given[0], **own})
    return Part(frame, origin)
