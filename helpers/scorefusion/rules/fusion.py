"""Prior Knowledge Incorporation: per-expert sources side by side, in front of any classifier."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from scorefusion.features import PerExpert, Scale, labels
from scorefusion.scores.metrics import wer_threshold
from scorefusion.scores.table import Bools, Floats, experts


def fused_scores(rule: Any, features: Floats) -> Floats:
    """A fitted classifier's score for each row: its decision function, else P(client).

    >>> from scorefusion.rules import Mean
    >>> fused_scores(Mean().fit([[1, 3]], [True]), np.array([[1.0, 3.0]]))
    array([2.])
    """
    if hasattr(rule, "decision_function"):
        return rule.decision_function(features)
    return rule.predict_proba(features)[:, 1]


class Fusion(ClassifierMixin, BaseEstimator):
    """A fusion system: y_COM = rule({source(scaled y_i) for each expert i and source}).

    Parameters
    ----------
    sources
        Per-expert transformers, whose outputs stand side by side (B, section 4).
    rule
        Any scikit-learn classifier.
    scaling
        Per-expert transformers applied in turn before the sources. ``None`` means ``[Scale()]``;
        ``[]`` leaves the scores raw.
    threshold
        ``f(client, impostor, alphas)``, from fused development scores to thresholds that never
        fall as alpha rises. The default searches for the lowest WER.

    Fitted, it has ``scaling_``, ``sources_``, ``rule_``, and ``development_``: the fused client
    and impostor scores that thresholds are set on (cross-fitted where a source is).

    >>> from scorefusion.features import Margin, Original
    >>> from scorefusion.rules import Mean
    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(None, None, [1, 1, 0, 0], {"face": [9, 4, 5, 1], "voice": [5, 9, 1, 6]})
    >>> Fusion([Original(), Margin()], Mean()).fit(table).predict(table, alpha=0.5)
    array([ True,  True, False, False])
    """

    def __init__(
        self,
        sources: Sequence[PerExpert],
        rule: Any,
        *,
        scaling: Sequence[PerExpert] | None = None,
        threshold: Callable[[Floats, Floats, Any], Any] = wer_threshold,
    ) -> None:
        self.sources = sources
        self.rule = rule
        self.scaling = scaling
        self.threshold = threshold

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Fit everything on a development table, using all of its experts."""
        return self.fit_rule(self.fit_features(table, y), labels(table, y))

    def fit_features(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Floats:
        """The first half of ``fit``: fit scaling and sources, and return the training features."""
        self.experts_ = experts(table)
        if not self.experts_ or not self.sources:
            raise ValueError("Fusion needs at least one expert column and one source.")
        self.scaling_ = clone([Scale()] if self.scaling is None else list(self.scaling))
        self.sources_ = clone(list(self.sources))
        table = _prepared(table)
        for step in self.scaling_:
            table = step.fit_transform(table, y)
        return self._side_by_side([source.fit_transform(table, y) for source in self.sources_])

    def fit_rule(self, features: Floats, is_client: Bools) -> Self:
        """The second half of ``fit``: fit the rule on training features."""
        self.rule_ = clone(self.rule).fit(features, is_client)
        fused = fused_scores(self.rule_, features)
        self.classes_ = np.array([False, True])
        self.development_ = fused[is_client], fused[~is_client]
        return self

    def features(self, table: pd.DataFrame) -> Floats:
        """What the rule sees: the first expert's sources in order, then the second's, and so on."""
        check_is_fitted(self)
        table = _prepared(table).drop(columns=["true_id", "is_client"], errors="ignore")
        for step in self.scaling_:
            table = step.transform(table)
        return self._side_by_side([source.transform(table) for source in self.sources_])

    def decision_function(self, table: pd.DataFrame) -> Floats:
        """The fused score of each access."""
        features = self.features(table)
        return fused_scores(self.rule_, features)

    def threshold_at(self, alpha: ArrayLike) -> Any:
        """The threshold for one alpha or several, from the development data."""
        check_is_fitted(self)
        return self.threshold(*self.development_, alpha)

    def predict(self, table: pd.DataFrame, alpha: float = 0.5) -> Bools:
        """Whether each access is accepted, when false acceptances have weight ``alpha``."""
        return self.decision_function(table) > self.threshold_at(alpha)

    def _side_by_side(self, tables: list[pd.DataFrame]) -> Floats:
        return np.column_stack([table[name] for name in self.experts_ for table in tables])


def _prepared(table: pd.DataFrame) -> pd.DataFrame:
    """Encode the claimed ids once, not once per transformer."""
    return table.astype({"claimed_id": "category"}) if "claimed_id" in table else table
