"""A similarity matrix, with ids on both axes, as one row for each comparison."""

import numpy as np
import pandas as pd

from scorefusion.reading.report import Origin, Report
from scorefusion.reading.values import to_ids, to_scores


def comparisons(matrix: pd.DataFrame, probes: str, origin: Origin, report: Report) -> pd.DataFrame:
    """The cells of ``matrix``, whose index and columns are ids, probe after probe."""
    lines = pd.RangeIndex(1, len(matrix) + 1)
    by_line = matrix.set_axis(lines)
    where = Origin(origin.name, "matrix row")
    scores = np.column_stack([to_scores(column, name, where) for name, column in by_line.items()])
    axes = [to_ids(pd.Series(axis, dtype=object)) for axis in (matrix.index, matrix.columns)]
    if any(axis.isna().any() for axis in axes):
        raise origin.error("a row or a column of the matrix has no id. Give each one.")
    _compare_axes(set(axes[0]), set(axes[1]), origin, report)
    for ids, values, kind in zip(axes, (scores, scores.T), ("row", "column"), strict=True):
        if len(flat := np.flatnonzero(np.ptp(values, axis=1) == 0)) and values.shape[1] > 9:
            report.constant[values[flat[0], 0]] = (
                f"{origin.name}: the {kind} of {ids[flat[0]]!r} is {values[flat[0], 0]:g} "
                f"throughout. If that marks a failure, pass failure_value={values[flat[0], 0]:g}."
            )
    if probes == "columns":
        scores, axes = scores.T, axes[::-1]
    rows, columns = np.indices(scores.shape, dtype=np.int32).reshape(2, -1)
    frame = {
        "claimed_id": axes[1].take(columns),
        "true_id": axes[0].take(rows),
        "enrol": _samples(axes[1]).take(columns),
        "test": _samples(axes[0]).take(rows),
        "score": scores.ravel(),
    }
    return pd.DataFrame(frame, lines[columns if probes == "columns" else rows])


def _compare_axes(rows: set[str], columns: set[str], origin: Origin, report: Report) -> None:
    """A person who is spelled in two ways, or a row of totals, would pass for an impostor."""
    if not rows & columns:
        raise origin.error(
            f"no id is on both axes of the matrix, so there is no client access: the rows have "
            f"{min(rows)!r} and the columns {min(columns)!r}. Spell each person alike on both."
        )
    totals = [
        name for name in rows ^ columns if name.lower() in ("total", "sum", "mean", "average")
    ]
    if totals or (rows - columns and columns - rows):
        report.note(
            origin.at(),
            f"{len(rows ^ columns):,} id(s), such as {min(totals or rows ^ columns)!r}, are on one "
            "axis only, and give only impostor scores. Check that they are people, spelled alike.",
        )


def _samples(ids: pd.Categorical) -> pd.Categorical:
    """A name for each row or column: its id, numbered from a person's second sample on."""
    names = pd.Series(ids, dtype=object)
    numbers = names.groupby(names).cumcount() + 1
    return pd.Categorical(names.where(numbers == 1, names + " #" + numbers.astype(str)))
