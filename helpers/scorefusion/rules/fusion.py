"""Prior Knowledge Incorporation: per-expert sources side by side, in front of any classifier."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from scorefusion.datasets.splits import inner_folds
from scorefusion.features import Scale
from scorefusion.features.base import PerExpert, as_fitted, labelled
from scorefusion.rules.base import Rule
from scorefusion.rules.steps import NamedSteps, run_step, side_by_side
from scorefusion.scores.labels import as_labels, class_names
from scorefusion.scores.metrics import wer_threshold
from scorefusion.scores.table import Bools, Floats, bona_fide, checked, experts, with_columns

# The fused score of an access that must not be accepted: below any threshold, yet finite.
REJECTED = float(np.finfo(np.float32).min)


def fused_scores(rule: Any, features: Floats) -> Floats:
    """A fitted classifier's score for each row: its decision function, else P(client).

    >>> from scorefusion.rules import Mean
    >>> fused_scores(Mean().fit([[1, 3]], [True]), np.array([[1.0, 3.0]]))
    array([2.])
    """
    if hasattr(rule, "decision_function"):
        return rule.decision_function(features)
    return rule.predict_proba(features)[:, 1]


class Fusion(ClassifierMixin, NamedSteps):
    """A fusion system: y_COM = rule({source(scaled y_i) for each expert i and source}).

    It takes score tables, or plain arrays with a column for each expert. Attacks take no part in
    fitting. An access with a ``failed:`` expert, or with no score at all, is rejected. Other
    missing scores reach the rule, and a rule that cannot take them is refused by name. An infinite
    score counts as its expert's highest or lowest finite development score.

    Parameters
    ----------
    sources
        Per-expert transformers, whose outputs stand side by side (B, section 4). Each is named
        after its class, so that ``sources__fnorm__beta`` can be set or searched.
    rule
        Any scikit-learn classifier.
    scaling
        Per-expert transformers applied in turn before the sources. ``None`` means ``[Scale()]``;
        ``[]`` leaves the scores raw.
    threshold
        ``f(client, impostor, alphas)``, from fused development scores to thresholds that never
        fall as alpha rises. The default searches for the lowest WER.
    held_out
        A number of folds. Thresholds are then set on scores that were each fused by a system
        fitted on the other folds, which a rule that can memorise its training data needs.

    Fitted, it has ``scaling_``, ``sources_``, ``rule_``, and ``development_``: the fused client
    and impostor scores that thresholds are set on (cross-fitted where a source is).

    >>> from scorefusion.features import Margin, Original
    >>> from scorefusion.rules import Mean
    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(None, None, [1, 1, 0, 0], {"face": [9, 4, 5, 1], "voice": [5, 9, 1, 6]})
    >>> Fusion([Original(), Margin()], Mean()).fit(table).predict(table, alpha=0.5)
    array([ True,  True, False, False])
    """

    held_out: int | None = None  # for a pickle that is older than the parameter

    def __init__(
        self,
        sources: Sequence[PerExpert],
        rule: Any,
        *,
        scaling: Sequence[PerExpert] | None = None,
        threshold: Callable[[Floats, Floats, Any], Any] = wer_threshold,
        held_out: int | None = None,
    ) -> None:
        self.sources = sources
        self.rule = rule
        self.scaling = scaling
        self.threshold = threshold
        self.held_out = held_out

    def _step_lists(self) -> dict[str, Sequence[Any]]:
        scaling = [Scale()] if self.scaling is None else self.scaling
        return {"scaling": scaling, "sources": self.sources}

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Fit everything on a development table, using all of its experts."""
        whole = labelled(table, y)
        _warn_of_counts(whole)
        rows = fitting_rows(whole)
        development = whole if rows.all() else whole[rows]
        features = self.fit_features(development)
        with self._naming_missing(development):
            self.fit_rule(features, development["is_client"].to_numpy())
        if y is not None:
            self.classes_ = class_names(y, as_labels(y))
        if self.held_out is not None:
            self._hold_out(development, self.held_out)
        else:
            self._warn_if_memorised()
        return self

    def fit_features(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Floats:
        """The first half of ``fit``: fit scaling and sources, and return the training features."""
        table = _encoded(labelled(table, y))
        self.experts_ = experts(table)
        self.n_features_in_ = len(self.experts_)
        if not self.experts_ or not self.sources:
            raise ValueError("Fusion needs at least one expert column and one source.")
        self.limits_ = {name: _limits(table[name].to_numpy(dtype=float)) for name in self.experts_}
        self.scaling_, self.sources_ = (clone(list(steps)) for steps in self._step_lists().values())
        return self._features(table, fitting=True)

    def fit_rule(self, features: Floats, is_client: Bools) -> Self:
        """The second half of ``fit``: fit the rule on training features."""
        self.rule_ = clone(self.rule).fit(features, is_client)
        fused = self._fuse(features)
        self.classes_ = np.array([False, True])
        self.development_ = fused[is_client], fused[~is_client]
        return self

    def features(self, table: pd.DataFrame) -> Floats:
        """What the rule sees: the first expert's sources in order, then the second's, and so on."""
        check_is_fitted(self)
        table = as_fitted(self, table, self.experts_)
        hidden = {"true_id", "is_client", "attack", *experts(table)} - set(self.experts_)
        table = with_columns(table, [name for name in table.columns.tolist() if name not in hidden])
        return self._features(_encoded(table), fitting=False)

    def decision_function(self, table: pd.DataFrame) -> Floats:
        """The fused score of each access. It is higher for a client, however labels are spelled."""
        check_is_fitted(self)
        table = as_fitted(self, table, self.experts_)
        features = self.features(table)
        failed, empty = _failed(table, self.experts_), _empty(table, self.experts_)
        if unscored := np.count_nonzero(empty & ~failed):
            warnings.warn(f"{unscored} access(es) have no score at all: rejected.", stacklevel=2)
        fused, rows = np.full(len(table), REJECTED), ~(failed | empty)
        if rows.any():
            with self._naming_missing(table):
                fused[rows] = self._fuse(features if rows.all() else features[rows])
        return fused

    def threshold_at(self, alpha: ArrayLike) -> Any:
        """The threshold for one alpha or several, from the development data."""
        check_is_fitted(self)
        return self.threshold(*self.development_, alpha)

    def predict(self, table: pd.DataFrame, alpha: float = 0.5) -> Any:
        """Whether each access is accepted, when false acceptances have weight ``alpha``.

        A system fitted with other labels ``y`` than 0 and 1 answers in those labels.
        """
        accepted = self.decision_function(table) > self.threshold_at(alpha)
        return self.classes_[accepted.astype(int)]

    def score(self, X: Any, y: ArrayLike | None = None, sample_weight: Any = None) -> float:
        """The share of right decisions at alpha 0.5, against ``y`` or the table's own labels."""
        is_client = as_labels(checked(X, labelled=True)["is_client"] if y is None else y)
        return accuracy_score(is_client, as_labels(self.predict(X)), sample_weight=sample_weight)

    def _features(self, table: pd.DataFrame, fitting: bool) -> Floats:
        for name, (low, high) in getattr(self, "limits_", {}).items():
            if name in table and np.isinf(y := table[name].to_numpy(dtype=float)).any():
                table[name] = np.nan_to_num(y, nan=np.nan, neginf=low, posinf=high)
        for step in self.scaling_:
            table = run_step(step, table, self.experts_, fitting, in_place=True)
        outputs = [run_step(source, table, self.experts_, fitting) for source in self.sources_]
        return side_by_side(outputs, self.experts_)

    def _fuse(self, features: Floats) -> Floats:
        fused = np.asarray(fused_scores(self.rule_, features), dtype=float)
        if nan := np.count_nonzero(np.isnan(fused)):
            raise ValueError(f"{self.rule!r} gave NaN as the fused score of {nan} access(es).")
        return fused

    @contextmanager
    def _naming_missing(self, table: pd.DataFrame) -> Iterator[None]:
        """If the rule refuses its features, and scores are missing, say whose."""
        try:
            yield
        except ValueError as error:
            counts = table[self.experts_].isna().sum()
            if not counts.any() or "NaN" not in str(error):
                raise
            lacks = ", ".join(f"{name!r} lacks {n:,}" for name, n in counts[counts > 0].items())
            raise ValueError(
                f"The rule {' '.join(repr(self.rule).split())} cannot take missing scores (NaN): "
                f"{lacks}. Use 'recommended' or a mean, or drop those accesses."
            ) from error

    def _hold_out(self, development: pd.DataFrame, folds: int) -> None:
        fold, fused = inner_folds(development, folds), np.empty(len(development))
        for k in range(folds):
            others = clone(self).set_params(held_out=None)
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                others.fit(development[fold != k])  # the whole fit has given every warning
                fused[fold == k] = others.decision_function(development[fold == k])
        is_client = development["is_client"].to_numpy()
        self.development_ = fused[is_client], fused[~is_client]

    def _warn_if_memorised(self) -> None:
        client, impostor = self.development_
        final = self.rule_[-1] if hasattr(self.rule_, "steps") else self.rule_
        final = getattr(final, "best_estimator_", final)
        is_simple = isinstance(final, Rule) or hasattr(final, "coef_")
        if client.min() > impostor.max() and self.threshold is wer_threshold and not is_simple:
            warnings.warn(
                f"{type(final).__name__} separates its own training scores perfectly, so the "
                "threshold is the same at every alpha. Pass held_out=3 to Fusion, to set it on "
                "held-out development scores.",
                stacklevel=3,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = getattr(self.rule, "_takes_missing", False)
        return tags


def fitting_rows(table: pd.DataFrame) -> Bools:
    """The accesses of a checked table that a system learns from: bona fide, and with a score."""
    names = experts(table)
    return bona_fide(table) & ~_failed(table, names) & ~_empty(table, names)


def _limits(y: Floats) -> tuple[float, float]:
    finite = y[np.isfinite(y)]
    return (finite.min(), finite.max()) if finite.size else (-1.0, 1.0)


def _failed(table: pd.DataFrame, names: list[str]) -> Bools:
    marks = [table[f"failed:{name}"].to_numpy() for name in names if f"failed:{name}" in table]
    return np.any([np.zeros(len(table), dtype=bool), *marks], axis=0)


def _empty(table: pd.DataFrame, names: list[str]) -> Bools:
    gaps = [np.isnan(table[name].to_numpy(dtype=float)) for name in names]
    return np.all([np.full(len(table), bool(names)), *gaps], axis=0)


def _encoded(table: pd.DataFrame) -> pd.DataFrame:
    """Encode the claimed ids once, not once per transformer."""
    if "claimed_id" in table and not isinstance(table["claimed_id"].dtype, pd.CategoricalDtype):
        table["claimed_id"] = table["claimed_id"].astype("category")
    return table


def _warn_of_counts(table: pd.DataFrame) -> None:
    """An age, a session number or a copy of the label looks like this."""
    names = experts(table)
    whole = [name for name in names if table[name].dtype.kind in "iub"]
    if whole and whole != names:
        warnings.warn(
            f"The columns {whole} hold whole numbers beside other experts' fractions, and are "
            f"fused as experts. If they are no scores, rename them as in 'info:{whole[0]}'; if "
            "they are, make them floats.",
            stacklevel=3,
        )
