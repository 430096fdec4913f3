"""Load one file, DataFrame or array as typed columns, named by role or by expert."""

from collections.abc import Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TextIO, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.reading import containers, layouts, lines, values
from scorefusion.reading.cells import are_classes, class_named, may_be_whole
from scorefusion.reading.formats import AUTOMATIC, Layout, holds_scores, is_expert, score_names
from scorefusion.reading.heading import counts_up, find_heading
from scorefusion.reading.matrices import comparisons
from scorefusion.reading.parts import Origin, Part, Reading

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Mapping[str, ArrayLike] | ArrayLike
SAMPLE_ROWS = 1000  # from which the layout is decided
SAMPLE_SIZE = 40_000_000  # rows times the characters of the first 40, so wide files give fewer


def load(sources: list[Source], reading: Reading) -> list[Part]:
    """One or two sources as parts. A source that holds one array for each class is two."""
    if len(sources) not in (1, 2):
        raise ValueError("Give one file or a pair of files for each system.")
    names = ["the data"] if len(sources) == 1 else ["the first argument", "the second argument"]
    opened = list(map(_opened, sources, names))
    (first, origin), *second = opened
    if not second and isinstance(first, Mapping) and len(first) == 2 and are_classes(first):
        clients_first = sorted(first, key=lambda name: class_named(name) != "client")
        opened = [(first[name], Origin(f"{origin.name}, {name}", "row")) for name in clients_first]
    reading.paired = len(opened) == 2
    are_vectors = not reading.format and _are_row_vectors([source for source, _ in opened])
    parts = []
    for source, origin in opened:
        if isinstance(source, Path):
            with containers.open_text(source, origin, reading) as file:
                parts.append(_text(file, origin, reading))
        else:
            parts.append(_object(np.ravel(source) if are_vectors else source, origin, reading))
    return parts


def _opened(source: Source, name: str) -> tuple[Any, Origin]:
    if not isinstance(source, str | PathLike):
        return source, Origin(name, "row")
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"{path}: no such file, or a folder. Paths start from {Path.cwd()}."
        )
    if path.suffix.lower() in containers.ARRAYS:
        origin = Origin(str(path), "row")
        return containers.load_arrays(path, origin), origin
    return path, Origin(str(path))


def _are_row_vectors(sources: list[Any]) -> bool:
    """MATLAB saves n scores as 1 x n. That is one access only beside others of n experts."""
    if not all(isinstance(source, np.ndarray | list | tuple) and len(source) for source in sources):
        return False
    shapes = {(len(source), np.size(source[0])) for source in sources}
    return all(1 in shape for shape in shapes) and shapes != {(1, 2)}


def _text(file: TextIO, origin: Origin, reading: Reading) -> Part:
    """Survey a text file, decide its layout from its first lines, and then parse it."""
    count, oddities = lines.survey(file, origin)
    file.seek(0)
    filled = (line for line in lines.records(file, origin) if not lines.is_blank(line.text))
    head = list(islice(filled, 40))
    characters = sum(len(line.text) for line in head)
    head += islice(filled, min(SAMPLE_ROWS, SAMPLE_SIZE // (characters + 1)))
    uncommented = [line for line in head if not lines.COMMENT.match(line.text)]
    heading = find_heading(head, uncommented, origin, reading)
    lines.within_limits(1, heading.width, origin)
    body = [line for line in uncommented if line.number > heading.last_line]
    body = [line for line in body if line.text != lines.EMPTY_CELL] or body
    rows = [lines.cells_of(line, heading, origin) for line in body]

    layout = layouts.of_file(heading, rows, origin, reading)
    scores = {k: [row[k] for row in rows] for k, role in enumerate(layout) if holds_scores(role)}
    lines.within_limits(count, len(scores), origin)
    heading.texts = {k for k in range(heading.width) if may_be_whole(scores.get(k, []))}
    if heading.separator != "," and any("," in "".join(cells) for cells in scores.values()):
        heading.decimal = ","
    if heading.header and len(scores) == heading.width > 1:
        # Where only its position names an access, one with no score at all must keep its place.
        heading.empty_row = heading.separator * (heading.width - 1)

    frame = None
    if oddities == sum(line.number <= heading.last_line for line in {*head} - {*uncommented}):
        file.seek(0)
        list(islice(lines.records(file, origin), heading.last_line))
        frame = lines.parse_plain(file, heading, count)
    if frame is None:
        file.seek(0)
        below = islice(lines.records(file, origin), heading.last_line, None)
        frame = lines.parse_by_line(below, heading, origin, reading)
    if reading.format == "matrix":
        _, *ids = heading.header or []
        return comparisons(frame.set_index(0).set_axis(ids, axis=1), origin, reading)
    return _typed(frame, layout, heading.header, origin, reading)


def _object(source: Any, origin: Origin, reading: Reading) -> Part:
    try:
        frame = pd.DataFrame(
            _columns(source) if isinstance(source, Mapping) else source, copy=False
        )
    except ValueError as error:
        raise origin.error(f"not a table ({error}). Give one row per access.") from None
    if frame.empty:
        raise origin.error("it is empty. Both client and impostor scores are needed.")
    lines.within_limits(len(frame), frame.select_dtypes("number").shape[1], origin)
    if reading.format == "matrix":
        return comparisons(frame, origin, reading)
    levels = [name for name in frame.index.names if reading.knows(str(name)) and name not in frame]
    frame = frame.reset_index(levels).reset_index(drop=True)
    rows = [[str(cell).strip() for cell in row] for row in frame[:SAMPLE_ROWS].to_numpy(object)]
    header = [str(name).strip() for name in frame]
    is_numbered = counts_up(header)
    is_nameless = is_numbered or all(map(AUTOMATIC.fullmatch, header))
    is_declared = reading.format and not any(map(reading.knows, header))
    if is_declared or (is_nameless and not reading.paired and not reading.columns):
        return _typed(frame, layouts.from_shape(rows, origin, reading), None, origin, reading)
    if is_numbered:
        header = score_names(len(header))
    return _typed(
        frame, layouts.from_header(header, rows, origin, reading), header, origin, reading
    )


def _columns(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """One column for each vector, however it lies, and several for a matrix."""
    columns: dict[str, Any] = {}
    for name, given in arrays.items():
        array = np.squeeze(given) if np.ndim(given) == 2 else np.asarray(given)
        if array.ndim == 2:
            columns |= {f"{name}_{number}": column for number, column in enumerate(array.T, 1)}
        else:
            columns[name] = array
    return columns


def _typed(
    cells: pd.DataFrame, layout: Layout, header: list[str] | None, origin: Origin, reading: Reading
) -> Part:
    given = cells.set_axis(header or layout, axis=1)
    columns = {
        role: values.typed(column, role, origin, reading)
        for role, (_, column) in zip(layout, given.items(), strict=True)
        if role
    }
    part = Part(pd.DataFrame(columns, cells.index), origin, given, layout)
    if are_classes(columns) and not reading.experts:
        return Part(pd.concat(_rows_of_class(part.frame[name]) for name in columns), origin)
    if not header:
        part.roles = list(columns)
        part.given = given[part.roles]
    if part.has("score_name"):
        name, *others = part.frame.pop("score_name").unique()
        if others or pd.isna(name) or part.has(name) or not is_expert(name):
            raise origin.error("score_name must give one new name throughout. Correct it.")
        part.rename_expert("score", name)
    return part


def _rows_of_class(scores: pd.Series) -> pd.DataFrame:
    """A column that holds one class's scores. A shorter column ends in cells that are no access."""
    scores = scores[scores.bfill().notna()]
    return pd.DataFrame({"is_client": class_named(scores.name), "score": scores})
