"""The base of the fusion rules: scikit-learn classifiers that give one score per access."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scorefusion.scores.labels import LabelError, as_labels, class_names
from scorefusion.scores.table import Bools, Floats, bona_fide, checked, experts

INNER_FOLDS = 3


class Rule(ClassifierMixin, BaseEstimator):
    """Base of the rules here: a subclass writes ``learn`` and, unless linear, its own scores.

    A rule takes an array, or the experts of a table. Of two labels that say nothing themselves,
    such as 1 and 2, the greater is the client's, as everywhere in scikit-learn.
    """

    coef_: Floats
    intercept_: float
    _takes_missing = False

    def learn(self, X: Floats, is_client: Bools) -> None:
        """Set the fitted attributes."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on development features and their labels."""
        rows = bona_fide(checked(X)) if isinstance(X, pd.DataFrame) else slice(None)
        features, labels = validate_data(self, _experts_of(X), y, **self._allowed())
        try:
            is_client = as_labels(labels)
        except LabelError:
            check_classification_targets(labels)
            if len(names := np.unique(labels)) != 2:
                found = f"{len(names)} class(es)"
                raise ValueError(f"Only binary classification is supported, not {found}.") from None
            is_client = labels == names[1]
        self.classes_ = class_names(labels, is_client)
        self.learn(features[rows], is_client[rows])
        return self

    def matrix(self, X: ArrayLike) -> Floats:
        """The features to be scored, checked against those that were fitted."""
        check_is_fitted(self)
        return validate_data(self, _experts_of(X), reset=False, **self._allowed())

    def decision_function(self, X: ArrayLike) -> Floats:
        """The fused score, X w + b."""
        return self.matrix(X) @ self.coef_ + self.intercept_

    def predict(self, X: ArrayLike) -> Any:
        """The client's label where the score is positive. ``Fusion`` sets a threshold instead."""
        accepted = self.decision_function(X) > 0
        return self.classes_[accepted.astype(int)]

    def _allowed(self) -> dict[str, Any]:
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        return {"dtype": float, "ensure_all_finite": finite}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = self._takes_missing
        return tags


def _experts_of(X: Any) -> Any:
    if not isinstance(X, pd.DataFrame):
        return X
    table = checked(X)
    return table[experts(table)]


def need_both_classes(is_client: Bools) -> None:
    """Refuse labels from which a trained rule can learn nothing."""
    nc, ni = np.count_nonzero(is_client), np.count_nonzero(~is_client)
    if not (nc and ni):
        raise ValueError(
            f"Fitting needs both classes, not one class: {nc} clients and {ni} impostors."
        )
