"""Which columns of numbers hold no scores. Files and DataFrames alike are judged here."""

import re
from typing import Any

import numpy as np
import pandas as pd

ROW_NUMBERS = re.compile(r"Unnamed: 0(\.\d+)?|index|level_\d|#|row", re.IGNORECASE)
NOT_A_SCORE = re.compile(
    r"age|sex|gender|height|year|session|fold|enrol|test|frame|attempt|time([ _]m?s)?"
    r"|(.*[ _])?(timestamp|date|datetime|durations?|id)([ _]?(\d|m?s|sec|enrol|test))?"
    r"|is.?(impost[eo]r|non.?target|genuine|target)",
    re.IGNORECASE,
)
# A column that fuse wrote, under its system's name: a similarity, and in natural logarithms if any.
OUR_FUSION = re.compile(
    "(.+ )?(recommended|((orig|margin|q|Z|Fx?|minmax|tanh|mad|T|A?S)-)+"
    "(mean|fisher|logistic|poly|svm|r?gmm|product|max|min))( again)*"
)
ONE_FOR_EACH_PERSON = "has one value for each person"
FIXED_BY = {
    "is_client": "has one value for each class",
    "claimed_id": ONE_FOR_EACH_PERSON,
    "true_id": ONE_FOR_EACH_PERSON,
}
FEWEST_REPEATS = 4  # fewer equal values than this may be chance
FEWEST_IN_ORDER = 20


def doubts(table: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """Why the values in some of these columns seem to be no scores.

    A column with the mark ``expert:<name>`` is never doubted, nor are all the columns at once.
    Neither is a table without labels: it is only scored, by experts that were chosen before.

    >>> table = pd.DataFrame({"is_client": [True, False] * 3, "face": [9, 1, 8, 2, 3, 4]})
    >>> doubts(table.assign(wrong=[0, 1] * 3), ["face", "wrong"])
    {'wrong': 'has one value for each class'}
    """
    if len(names) < 2 or "is_client" not in table:
        return {}
    found = {name: _doubt(table, name) for name in names if f"expert:{name}" not in table}
    reasons = {name: reason for name, reason in found.items() if reason}
    return reasons if len(reasons) < len(names) else {}


def _doubt(table: pd.DataFrame, name: str) -> str | None:
    y = table[name].to_numpy(dtype=float)
    for role, reason in FIXED_BY.items():
        if role in table and _is_fixed_by(table[role].array, y):
            return reason
    if len(y) >= FEWEST_IN_ORDER and _is_clock(y, table["is_client"]):
        return "looks like a time or a counter"
    return None


def _is_fixed_by(groups: Any, y: np.ndarray) -> bool:
    """Whether each group has one value. The first rows nearly always show that it has not."""
    for rows in (slice(2000), slice(None)):
        group, distinct = pd.factorize(groups[rows])
        known = (group >= 0) & ~np.isnan(y[rows])
        group, values = group[known], y[rows][known]
        value_of = np.zeros(len(distinct))
        value_of[group] = values
        if (value_of[group] != values).any():
            return False
    return len(group) >= len(distinct) + FEWEST_REPEATS


def _is_clock(y: np.ndarray, is_client: pd.Series) -> bool:
    """Numbers as large and as close as dates; or numbers that rise with every row.

    Scores rise too if the rows are sorted by them, but are then neither whole nor perfect.
    """
    if (y[1:] > y[:-1]).all():
        return (y == y.round()).all() or np.count_nonzero(np.diff(is_client)) == 1
    return y.min() > max(1e7, y.max() / 2)
