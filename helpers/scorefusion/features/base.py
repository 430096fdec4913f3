"""Per-expert transformers: score table in, score table out, one expert at a time."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from scorefusion.scores.table import Bools, Floats, experts


class FallbackWarning(UserWarning):
    """Some claims name a client without development scores, so global statistics stand in."""


class PerExpert(TransformerMixin, BaseEstimator):
    """Base of every scaling and every source of prior knowledge.

    A subclass writes ``apply`` and, if it has something to fit, ``learn``. Both see one expert:
    its scores ``y`` and the ``claimed`` id of each access. ``apply`` never sees a label or a true
    id. What ``learn`` returns is kept in ``learned_[expert]``.

    >>> class AboveImpostors(PerExpert):
    ...     def learn(self, y, is_client, claimed):
    ...         return y[~is_client].mean()
    ...     def apply(self, learned, y, claimed):
    ...         return y - learned
    >>> table = pd.DataFrame({"is_client": [True, False, False], "face": [5.0, 1.0, 3.0]})
    >>> AboveImpostors().fit_transform(table)["face"].tolist()
    [3.0, -1.0, 1.0]
    """

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Any:
        """Whatever ``apply`` needs to know about one expert's development scores."""
        return None

    def apply(self, learned: Any, y: Floats, claimed: pd.Categorical) -> Floats:
        """The transformed scores."""
        raise NotImplementedError(f"{type(self).__name__} must define apply(learned, y, claimed).")

    def apply_in_training(
        self, learned: Any, y: Floats, is_client: Bools, claimed: pd.Categorical
    ) -> Floats:
        """The transformed development scores. Override it to keep a score out of its own model."""
        return self.apply(learned, y, claimed)

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Learn from each expert. The labels ``y`` default to the table's ``is_client``."""
        is_client, claimed = labels(table, y), _claimed(table)
        self.learned_ = {}
        for name in experts(table):
            try:
                self.learned_[name] = self.learn(_scores(table, name), is_client, claimed)
            except ValueError as error:
                raise ValueError(f"Expert {name!r}: {error}") from error
        return self

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each fitted expert's scores transformed."""
        check_is_fitted(self)
        result, claimed = table.copy(deep=False), _claimed(table)
        for name, learned in self.learned_.items():
            result[name] = self.apply(learned, _scores(table, name), claimed)
        return result

    def fit_transform(self, table: pd.DataFrame, y: ArrayLike | None = None) -> pd.DataFrame:
        """Fit, and transform the development scores with ``apply_in_training``."""
        result, is_client, claimed = table.copy(deep=False), labels(table, y), _claimed(table)
        for name, learned in self.fit(table, y).learned_.items():
            result[name] = self.apply_in_training(learned, _scores(table, name), is_client, claimed)
        return result


def labels(table: pd.DataFrame, y: ArrayLike | None = None) -> Bools:
    """Which accesses are client accesses: ``y > 0`` if given, else the table's own column.

    >>> labels(pd.DataFrame({"is_client": [True, False]}))
    array([ True, False])
    """
    is_client = np.asarray(table["is_client"] if y is None else y) > 0
    if is_client.all() or not is_client.any():
        missing = "impostor" if is_client.any() else "client"
        raise ValueError(f"The development data has no {missing} accesses: fitting needs both.")
    return is_client


def _claimed(table: pd.DataFrame) -> pd.Categorical:
    return pd.Categorical(table.get("claimed_id", [None] * len(table)))


def _scores(table: pd.DataFrame, name: str) -> Floats:
    if name not in table:
        raise ValueError(f"The table has no expert {name!r}, only {experts(table)}.")
    y = table[name].to_numpy(dtype=float)
    if bad := np.count_nonzero(~np.isfinite(y)):
        raise ValueError(f"{bad} of the {y.size} scores of {name!r} are NaN or infinite.")
    return y


def per_access(per_client: pd.Series, claimed: pd.Categorical, default: float) -> Floats:
    """Look up each access's claimed client; ``default`` stands in where there is no value.

    >>> per_access(pd.Series({"a": 2.0}), pd.Categorical(["a", "b", None]), default=0.0)
    array([2., 0., 0.])
    """
    values = per_client.reindex(claimed.categories).fillna(default).to_numpy(dtype=float)
    return np.append(values, default)[claimed.codes]  # a missing id has code -1


def warn_of_unknown(known: pd.Index, claimed: pd.Categorical, method: str) -> None:
    """Raise a ``FallbackWarning`` if any access claims an identity outside ``known``.

    >>> warn_of_unknown(pd.Index(["a"]), pd.Categorical(["a"]), "F-Norm")
    """
    if unknown := np.count_nonzero(~claimed.isin(known)):
        warnings.warn(
            f"For {unknown} of {len(claimed)} accesses the claimed client is unknown in "
            f"development: {method} uses the global statistics for them.",
            FallbackWarning,
            stacklevel=2,
        )
