"""Cohort normalisation: judge a score against the other scores of the same probe or enrolment.

The cohort comes from the table that is being transformed, and no label of it is read. So a score
depends on the other rows, and a cohort may hold a client score.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from scorefusion.features.base import PerExpert, as_fitted
from scorefusion.features.scaling import need_spread
from scorefusion.scores.accesses import Expert
from scorefusion.scores.table import Bools, Floats, Ints

LEAST_COHORT = 10
FLOOR = 0.01  # of a cohort's spread, in standard deviations of all the development scores
# Where each end of a comparison may be named, as an index level or a column, in order of choice.
NAMES = {"probe": ("test", "info:probe"), "enrolment": ("enrol", "claimed_id")}
PEOPLE = ["claimed_id", "true_id"]


class TNorm(PerExpert):
    """(y - mean) / standard deviation, of the other scores that the same probe got.

    Probes are named by ``test`` (an index level or a column), else by ``info:probe``, else by
    ``true_id`` if no pair of people occurs twice. ``Fusion`` hides ``true_id`` when it scores, so
    there a probe needs one of the first two. A score with fewer than ten others is refused.

    Parameters
    ----------
    top : int, optional
        The cohort is only this many of the highest other scores.

    Examples
    --------
    >>> table = pd.DataFrame({"info:probe": "p", "face": [9.0] + [1, 3] * 5})
    >>> TNorm().fit(table, table["face"] > 5).transform(table)["face"].tolist()[0]
    7.0
    """

    _ends: tuple[str, ...] = ("probe",)

    def __init__(self, top: int | None = None) -> None:
        self.top = top

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> float:
        if self.top is not None and not (self.top >= 2 and self.top == int(self.top)):
            raise ValueError(f"top must be a whole number from 2 up, or None, not {self.top}.")
        need_spread(y)
        return FLOOR * y.std()

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each fitted expert's scores normalised."""
        check_is_fitted(self)
        accesses = as_fitted(self, table, self.learned_)
        groups = {end: self._groups(accesses.context, end) for end in self._ends}
        outputs = dict(accesses.experts)
        for name, expert in accesses.select(self.learned_).experts.items():
            total = np.where(expert.scored, 0, np.nan)
            y = expert.y[expert.scored]
            for end, group in groups.items():
                cohort = group[expert.scored]
                self._need_cohort(name, end, cohort)
                mean, spread = _of_the_others(y, cohort, self.top or len(y))
                total[expert.scored] += (y - mean) / np.maximum(spread, self.learned_[name])
            outputs[name] = Expert(total / len(groups), expert.rows)
        return self._like(table, accesses.with_experts(outputs))

    def _groups(self, table: pd.DataFrame, end: str) -> Ints:
        level, column = NAMES[end]
        names = [level, column]
        if end == "probe" and set(PEOPLE) <= set(table) and not table.duplicated(PEOPLE).any():
            names.append("true_id")
        columns = {**table.index.to_frame(), **table}
        for name in names:
            if name in columns and columns[name].notna().all():
                codes, _ = pd.factorize(columns[name])
                return codes
        raise ValueError(
            f"{type(self).__name__} has no cohort: the table does not name the {end} of every "
            f"comparison. Add an index level {level!r} or a column {column!r}."
        )

    def _need_cohort(self, expert: str, end: str, group: Ints) -> None:
        if alone := np.count_nonzero(np.bincount(group)[group] <= LEAST_COHORT):
            raise ValueError(
                f"{type(self).__name__} has no cohort for {alone:,} of the {len(group):,} scores "
                f"of {expert!r}: their {end} has fewer than {LEAST_COHORT} other scores in this "
                f"table. Pass all the comparisons of each {end} together."
            )


class SNorm(TNorm):
    """The mean of ``TNorm`` and of the same standardisation by the enrolment's other scores.

    Enrolments are named by ``enrol``, else by ``claimed_id``.

    Parameters
    ----------
    top : int, optional
        Makes it adaptive S-Norm: each side keeps only this many of its own highest other scores.

    Examples
    --------
    >>> names = pd.MultiIndex.from_product([range(11), range(11)], names=["enrol", "test"])
    >>> table = pd.DataFrame({"face": np.arange(121) % 2 + 4 * np.eye(11).ravel()}, names)
    >>> SNorm().fit_transform(table, table["face"] > 3)["face"].round(6).tolist()[0]
    7.0
    """

    _ends = ("probe", "enrolment")


def _of_the_others(y: Floats, group: Ints, top: int) -> tuple[Floats, Floats]:
    """For each score, the mean and standard deviation of the ``top`` highest others in its group.

    >>> _of_the_others(np.array([9.0, 5, 3, 1]), np.zeros(4, dtype=int), top=2)
    (array([4., 6., 7., 7.]), array([1., 3., 2., 2.]))
    """
    size = np.bincount(group)[group]
    centre = np.bincount(group, y)[group] / size  # sums of squares stay small around it
    rank = np.ones(len(y))
    if (size > top + 1).any():
        rank = pd.Series(y).groupby(group).rank(method="first", ascending=False).to_numpy()

    def average(values: Floats) -> Floats:
        highest = np.bincount(group, np.where(rank <= top, values, 0))[group]
        with_next = np.bincount(group, np.where(rank <= top + 1, values, 0))[group]
        return np.where(rank <= top, with_next - values, highest) / np.minimum(size - 1, top)

    mean = average(y - centre)
    return centre + mean, np.sqrt(np.maximum(average((y - centre) ** 2) - mean**2, 0))
