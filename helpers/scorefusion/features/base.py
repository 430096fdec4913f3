"""The base of the per-expert transformers: score table in, score table out."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from scorefusion.features.sharing import shared
from scorefusion.scores.labels import as_ids, as_labels
from scorefusion.scores.table import Bools, Floats, bona_fide, checked, experts


class FallbackWarning(UserWarning):
    """Some claims name a client without development scores, so global statistics stand in."""


class PerExpert(TransformerMixin, BaseEstimator):
    """Base of every scaling and every source of prior knowledge.

    A subclass writes ``apply`` and, if it has something to fit, ``learn``. Both see one expert:
    its scores ``y`` and the ``claimed`` id of each access. ``apply`` never sees a label or a true
    id, ``learn`` never sees an attack, and neither sees a missing score, which stays missing. What
    ``learn`` returns is kept in ``learned_[expert]``. A source that reads several experts, or a
    ``quality:`` column, overrides ``transform`` instead.

    An array gives an array, and a table gives the table with its experts transformed. A
    ``Pipeline`` calls ``fit_transform(table, y)``: then every column that is no expert moves into
    the index, where later steps of ours still find it and no classifier takes it for a feature.

    >>> class AboveImpostors(PerExpert):
    ...     def learn(self, y, is_client, claimed):
    ...         return y[~is_client].mean()
    ...     def apply(self, learned, y, claimed):
    ...         return y - learned
    >>> table = pd.DataFrame({"is_client": [True, False, False], "face": [5.0, 1.0, 3.0]})
    >>> AboveImpostors().fit_transform(table)["face"].tolist()
    [3.0, -1.0, 1.0]
    """

    _experts_only = False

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
        development = self._start(table, y)
        columns = development["is_client"].to_numpy(), claims(development)
        for name in self.experts_:
            self.learned_[name] = learn_from(development, name, self.learn, *columns)[0]
        return self

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each fitted expert's scores transformed."""
        check_is_fitted(self)
        result = as_fitted(self, table, getattr(self, "experts_", list(self.learned_)))
        claimed = claims(result)
        for name, learned in self.learned_.items():
            scores = scores_of(result, name)
            result[name] = self._applied(learned, scores, claimed, ~np.isnan(scores))
        return self._in_the_form_of(table, result)

    def fit_transform(self, table: pd.DataFrame, y: ArrayLike | None = None) -> pd.DataFrame:
        """Fit, and transform the development scores with ``apply_in_training``."""
        self.fit(table, y)
        self._experts_only = y is not None
        if type(self).apply_in_training is PerExpert.apply_in_training:
            return self.transform(table)
        result = labelled(table, y)
        columns = result["is_client"].to_numpy(), claims(result)
        for name, learned in self.learned_.items():
            scores, rows = _fitting_scores(result, name)
            values = shared(self.apply_in_training, learned, *_take(rows, scores, *columns))
            result[name] = self._completed(learned, scores, columns[1], rows, values)
        return self._in_the_form_of(table, result)

    def _start(self, table: pd.DataFrame, y: ArrayLike | None) -> pd.DataFrame:
        """Forget any earlier fit, and return the checked development table."""
        development = labelled(table, y)
        self.experts_, self._experts_only = experts(development), False
        self.n_features_in_ = len(self.experts_)
        self.learned_: dict[str, Any] = {}
        return development

    def _applied(self, learned: Any, y: Floats, claimed: pd.Categorical, rows: Bools) -> Floats:
        values = np.full(len(y), np.nan)
        if rows.any():
            values[rows] = np.asarray(shared(self.apply, learned, *_take(rows, y, claimed)))
        return values

    def _completed(
        self, learned: Any, y: Floats, claimed: pd.Categorical, rows: Bools, fitted: ArrayLike
    ) -> Floats:
        """The ``fitted`` values on their rows, and ``apply`` on the attacks."""
        values = self._applied(learned, y, claimed, ~rows & ~np.isnan(y))
        values[rows] = np.asarray(fitted)
        return values

    def _in_the_form_of(self, given: Any, result: pd.DataFrame) -> Any:
        if not isinstance(given, pd.DataFrame):
            return result[experts(result)].to_numpy()
        if self._experts_only:
            names = experts(result)
            context = [name for name in result if name not in names]
            return result.set_index(context, append=True) if context else result
        return result

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)  # the labels have two classes
        return tags


def labelled(table: Any, y: ArrayLike | None = None) -> pd.DataFrame:
    """A checked development table whose ``is_client`` is ``y``, if that is given.

    >>> labelled([[0.9], [0.1]], ["target", "nontarget"])
        x0  is_client
    0  0.9       True
    1  0.1      False
    """
    if y is None and not isinstance(table, pd.DataFrame):
        raise ValueError("Fitting an array requires y to be passed, but the target y is None.")
    table = checked(table, labelled=y is None)
    if y is not None:
        is_client = as_labels(y)
        if len(is_client) != len(table):
            raise ValueError(f"There are {len(table)} accesses, but {len(is_client)} labels.")
        table["is_client"] = is_client & bona_fide(table)
    _need_both(table["is_client"].to_numpy()[bona_fide(table)])
    return table


def labels(table: pd.DataFrame, y: ArrayLike | None = None) -> Bools:
    """Which development accesses are client accesses: by ``y`` if given, else by the table.

    >>> labels(pd.DataFrame({"is_client": [1, -1]}))
    array([ True, False])
    """
    return labelled(table, y)["is_client"].to_numpy()


def _need_both(is_client: Bools) -> None:
    if is_client.all() or not is_client.any():
        missing = "impostor" if is_client.any() else "client"
        raise ValueError(
            f"The development data has no {missing} accesses: one class is not enough to fit."
        )


def as_fitted(estimator: Any, table: Any, names: list[str]) -> pd.DataFrame:
    """A checked table. Where it or the fitted data is an array, the experts go by position."""
    result = checked(table)
    from_array = names == [f"x{k}" for k in range(len(names))] and "x0" not in result
    if from_array or not isinstance(table, pd.DataFrame):
        found = experts(result)
        if len(found) != len(names):
            raise ValueError(
                f"X has {len(found)} features, but {type(estimator).__name__} is expecting "
                f"{len(names)} features as input: the experts {names}."
            )
        result = result.rename(columns=dict(zip(found, names, strict=True)))
    return result


def claims(table: pd.DataFrame) -> pd.Categorical:
    """The claimed id of each access, missing throughout if the table has none."""
    ids = table["claimed_id"].array if "claimed_id" in table else np.full(len(table), np.nan)
    return ids.copy() if isinstance(ids, pd.Categorical) else pd.Categorical(ids)


def scores_of(table: pd.DataFrame, name: str) -> Floats:
    """One expert's scores, each finite or missing."""
    if name not in table:
        raise ValueError(f"The table has no expert {name!r}, only {experts(table)}.")
    y = table[name].to_numpy(dtype=float)
    if infinite := np.count_nonzero(np.isinf(y)):
        raise ValueError(
            f"{infinite} of the {y.size} scores of {name!r} are infinite, and cannot be fused. "
            "Clip them, or write a missing score as NaN."
        )
    return y


def learn_from(
    table: pd.DataFrame, name: str, learn: Callable[..., Any], is_client: Bools, *columns: Any
) -> tuple[Any, Bools]:
    """``learn(y, is_client, *columns)`` on one expert's bona fide scores, and which rows it saw."""
    scores, rows = _fitting_scores(table, name)
    try:
        _need_both(is_client[rows])
        return shared(learn, *_take(rows, scores, is_client, *columns)), rows
    except ValueError as error:
        raise ValueError(f"Expert {name!r}: {error}") from error


def _fitting_scores(table: pd.DataFrame, name: str) -> tuple[Floats, Bools]:
    scores = scores_of(table, name)
    return scores, ~np.isnan(scores) & bona_fide(table)


def _take(rows: Bools, *columns: Any) -> tuple[Any, ...]:
    return columns if rows.all() else tuple(column[rows] for column in columns)


def _in_common(known: pd.Index, claimed: pd.Index) -> tuple[pd.Index, pd.Index]:
    """Ids of different types, such as 7 and "7", are compared as text."""
    return (known, claimed) if known.dtype == claimed.dtype else (as_ids(known), as_ids(claimed))


def per_access(per_client: pd.Series, claimed: pd.Categorical, default: float) -> Floats:
    """Look up each access's claimed client; ``default`` stands in where there is no value.

    >>> per_access(pd.Series({"a": 2.0}), pd.Categorical(["a", "b", None]), default=0.0)
    array([2., 0., 0.])
    """
    known, names = _in_common(per_client.index, claimed.categories)
    values = np.append(per_client.to_numpy(dtype=float), np.nan)[known.get_indexer(names)]
    values = np.append(np.where(np.isnan(values), default, values), default)
    return values[claimed.codes]  # a missing id has code -1


def warn_of_unknown(known: pd.Index, claimed: pd.Categorical, method: str) -> None:
    """Raise a ``FallbackWarning`` if any access claims an identity outside ``known``.

    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     warn_of_unknown(pd.Index(["a"]), pd.Categorical(["a", "b"]), "F-Norm")
    >>> str(caught[0].message)[:19]
    'For 1 of 2 accesses'
    """
    if unknown := np.count_nonzero(per_access(pd.Series(0.0, known), claimed, 1)):
        warnings.warn(
            f"For {unknown} of {len(claimed)} accesses the claimed client is unknown in "
            f"development: {method} uses the global statistics for them.",
            FallbackWarning,
            stacklevel=2,
        )
