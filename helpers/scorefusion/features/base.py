"""The base of the per-expert transformers: score table in, score table out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from scorefusion.scores.accesses import Accesses, Expert, Rows
from scorefusion.scores.labels import as_ids, need_both_classes
from scorefusion.scores.table import Bools, Floats, Ints, checked, failed, with_stand_ins

Work = tuple[Any, Expert]  # what was learned about an expert, and its transformed scores
BOOKKEEPING = ("learned_", "n_features_in_")  # attributes that hold no setting


class PerExpert(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore
    """Base of every scaling and every source of prior knowledge. For each expert,

        learned = learn(development scores, is_client, claimed)
        y' = apply(learned, y, claimed)

    A subclass writes ``apply`` and, if it has something to fit, ``learn``. Both see one expert:
    its scores ``y`` and the ``claimed`` id of each access. ``apply`` never sees a label or a true
    id, ``learn`` never sees an attack, and neither sees a missing or failed score. A source that
    reads several experts, or a ``quality:`` column, overrides ``transform`` instead.

    ``transform`` returns an array for an array, and for a table the table with its experts
    transformed. If ``fit`` got the labels apart, as from a ``Pipeline``, it returns the experts
    alone: every other column moves into the index, where later steps of ours still find it and no
    classifier takes it for a feature.

    Attributes
    ----------
    learned_ : dict
        For each expert, what ``learn`` returned.

    Examples
    --------
    >>> class AboveImpostors(PerExpert):
    ...     def learn(self, y, is_client, claimed):
    ...         return y[~is_client].mean()
    ...     def apply(self, learned, y, claimed):
    ...         return y - learned
    >>> table = pd.DataFrame({"is_client": [True, False, False], "face": [5.0, 1.0, 3.0]})
    >>> AboveImpostors().fit_transform(table)["face"].tolist()
    [3.0, -1.0, 1.0]
    """

    # The method: what a subclass writes.

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Any:
        """Whatever ``apply`` needs to know about one expert's development scores."""
        return None

    def apply(self, learned: Any, y: Floats, claimed: pd.Categorical) -> Floats:
        """The transformed scores."""
        if self.takes_arrays:
            raise NotImplementedError(f"{type(self).__name__} needs apply(learned, y, claimed).")
        return y

    def apply_in_training(
        self, learned: Any, y: Floats, is_client: Bools, claimed: pd.Categorical
    ) -> Floats:
        """The transformed development scores. Override it to keep a score out of its own model."""
        return self.apply(learned, y, claimed)

    def train(self, y: Floats, rows: Rows) -> tuple[Any, Floats]:
        """``learn``, then ``apply_in_training``. Override it to read true ids or sessions."""
        learned = self.learn(y, rows.is_client, rows.claimed)
        return learned, self.apply_in_training(learned, y, rows.is_client, rows.claimed)

    # scikit-learn's interface, on tables and arrays.

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Learn from each expert. The labels ``y`` default to the table's ``is_client``."""
        self._fit_table(table, y)
        return self

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each fitted expert's scores transformed."""
        check_is_fitted(self)
        return self._like(table, self.transform_accesses(as_fitted(self, table, self.learned_)))

    def fit_transform(self, table: pd.DataFrame, y: ArrayLike | None = None) -> pd.DataFrame:
        """Fit, and transform the development scores with ``apply_in_training``."""
        if self.takes_arrays:
            return self._like(table, self._fit_table(table, y))
        return self.fit(table, y).transform(table)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        """The columns that ``transform`` gives for the fitted table, or names for an array's."""
        check_is_fitted(self)
        names = getattr(self, "columns_", list(self.learned_))
        if input_features is not None and is_by_position(names):
            names = input_features
        return np.asarray(names, dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With ``transform="pandas"``, an array gives a table too."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # which ``clone`` keeps
        return self

    # The same on checked arrays, one expert at a time, with its gaps and attacks set aside.

    _experts_only = False  # whether the labels were passed apart

    def __init_subclass__(cls) -> None:
        # scikit-learn's wrapper would rename the columns of a table by position.
        super().__init_subclass__(auto_wrap_output_keys=None)

    @property
    def takes_arrays(self) -> bool:
        """Whether the next two methods do all of the work."""
        return not overrides(self, PerExpert, {"fit", "transform", "fit_transform"})

    def fit_accesses(self, development: Accesses) -> Accesses:
        """``fit_transform`` on arrays that have been checked."""
        self.learned_: dict[str, Any] = {}
        self.n_features_in_ = len(development.experts)
        outputs = {}
        for name, expert in development.experts.items():
            try:
                trained = self._shared(expert, "trained", partial(self._trained, expert))
            except ValueError as error:
                raise ValueError(f"Expert {name!r}: {error}") from error
            self.learned_[name], outputs[name] = trained
        return development.with_experts(outputs)

    def transform_accesses(self, accesses: Accesses) -> Accesses:
        """``transform`` on arrays that have been checked."""
        outputs = dict(accesses.experts)
        for name, expert in accesses.select(self.learned_).experts.items():
            learned = self.learned_[name]
            work = partial(self._applied, learned, expert, expert.scored)
            _, outputs[name] = self._shared(expert, id(learned), work)
        return accesses.with_experts(outputs)

    def _fit_table(self, table: pd.DataFrame, y: ArrayLike | None) -> Accesses:
        trained = self.fit_accesses(Accesses.of(table, y, labelled=True))
        self.experts_ = list(self.learned_)
        self._experts_only = y is not None
        self.columns_ = list(trained.experts if self._experts_only else self._like(table, trained))
        return trained

    def _trained(self, expert: Expert) -> Work:
        rows = expert.rows
        used = expert.scored & ~rows.is_attack
        need_both_classes(rows.is_client[used])
        learned, trained = self.train(expert.y[used], rows.at(used))
        _, output = self._applied(learned, expert, expert.scored & rows.is_attack)
        output.y[used] = trained
        return learned, output

    def _applied(self, learned: Any, expert: Expert, chosen: Bools) -> Work:
        values = np.full_like(expert.y, np.nan)
        if chosen.any():
            values[chosen] = self.apply(learned, expert.y[chosen], expert.rows.claimed[chosen])
        return learned, Expert(values, expert.rows)

    def _shared(self, expert: Expert, purpose: Any, work: Callable[[], Work]) -> Work:
        """Tasks that share an expert share the work on it, unless that changes the source."""
        if not expert.is_finite:
            raise ValueError("infinite scores cannot be scaled. Clip them, or use a Fusion.")
        settings = self._settings()
        key = type(self), settings, purpose
        if key in expert.derived:
            return expert.derived[key]
        done = work()
        if settings and settings == self._settings():
            expert.derived[key] = done
        return done

    def _settings(self) -> str | None:
        """The source's own attributes as text, if text tells all there is to them."""
        own = {name: value for name, value in vars(self).items() if name not in BOOKKEEPING}
        if all(value is None or np.isscalar(value) for value in own.values()):
            return repr(own)
        return None

    def _like(self, given: Any, accesses: Accesses) -> Any:
        """The transformed scores, in the form in which they came."""
        scores = pd.DataFrame({name: expert.y for name, expert in accesses.experts.items()})
        if not isinstance(given, pd.DataFrame):
            chosen = getattr(self, "_sklearn_output_config", {})
            wanted = chosen.get("transform", get_config()["transform_output"])
            return scores if wanted == "pandas" else scores.to_numpy(copy=True)
        for name in accesses.marked:
            scores[name] = with_stand_ins(scores[name].to_numpy(), failed(accesses.context, name))
        table = checked(given)
        if not self._experts_only:
            table[scores.columns] = scores.to_numpy()
            return table
        scores.index = table.index
        return scores.set_index([column for _, column in accesses.context.items()], append=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)  # the labels have two classes
        return tags


def overrides(estimator: Any, base: type, methods: set[str]) -> bool:
    """Whether an estimator's class, or one before the ``base`` in its line, has such a method."""
    line = type(estimator).__mro__
    return any(methods & vars(one).keys() for one in line[: line.index(base)])


def is_by_position(names: list[str]) -> bool:
    """Whether these are the names that the columns of a plain array get."""
    return names == [f"x{k}" for k in range(len(names))]


def as_fitted(estimator: Any, table: Any, fitted: Any) -> Accesses:
    """A table as arrays. If it or the ``fitted`` data is an array, the experts go by position."""
    accesses = Accesses.of(table)
    names = list(fitted)
    was_array = is_by_position(names) and "x0" not in accesses.experts
    if isinstance(table, pd.DataFrame | Accesses) and not was_array:
        return accesses
    if len(accesses.experts) != len(names):
        raise ValueError(
            f"X has {len(accesses.experts)} features, but {type(estimator).__name__} is expecting "
            f"{len(names)} features as input: the experts {names}."
        )
    return accesses.with_experts(dict(zip(names, accesses.experts.values(), strict=True)))


def per_access(per_client: pd.Series, claimed: pd.Categorical, default: float) -> Floats:
    """Look up each access's claimed client.

    Parameters
    ----------
    per_client : Series
        A value for each client, indexed by id.
    claimed : Categorical
        The claimed id of each access, as ``learn`` and ``apply`` get it.
    default : float
        Stands in where the client or the value is missing.

    Returns
    -------
    array
        A value for each access.

    Examples
    --------
    >>> per_access(pd.Series({"a": 2.0}), pd.Categorical(["a", "b", None]), default=0.0)
    array([2., 0., 0.])
    """
    places = as_ids(per_client.index).get_indexer(as_ids(claimed.categories))
    by_code = take(per_client.to_numpy(dtype=float), places, np.nan)
    by_code[np.isnan(by_code)] = default
    return take(by_code, claimed.codes, default)


def take(values: Any, codes: Ints, default: float) -> Any:
    """``values[codes]``, with ``default`` for code -1, which is pandas' code for "missing"."""
    return np.append(values, default)[codes]
