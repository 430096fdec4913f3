"""Fusion rules: scikit-learn classifiers from a feature matrix to one score per access.

Any other classifier with ``decision_function`` or ``predict_proba`` serves as a rule too.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from scorefusion.scores.table import Bools, Floats

INNER_FOLDS = 3


class Rule(ClassifierMixin, BaseEstimator):
    """Base of the rules here: a subclass writes ``learn`` and, unless linear, its own scores."""

    coef_: Floats
    intercept_: float

    def learn(self, X: Floats, is_client: Bools) -> None:
        """Set the fitted attributes."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on development features; ``y`` is true for a client access."""
        self.classes_ = np.array([False, True])
        self.learn(np.asarray(X, dtype=float), np.asarray(y) > 0)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The fused score, X w + b."""
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_

    def predict(self, X: ArrayLike) -> Bools:
        """Whether the fused score is positive. ``Fusion`` sets a threshold for a cost instead."""
        return self.decision_function(X) > 0
