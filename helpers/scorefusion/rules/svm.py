"""The linear support vector machine of paper B."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from scorefusion.rules.base import INNER_FOLDS, Rule
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Bools, Floats


class SVM(Rule):
    """A linear SVM on standardised features: min |w|^2 / 2 + C sum c_p max(0, 1 - t_p f(x_p))^2.

    Given several values of ``C``, it takes the first with the lowest mean EER over three folds of
    the development data (the middle one if a class has too few accesses to fold). ``coef_`` and
    ``intercept_`` apply to the features as given.

    >>> SVM(C=1).fit([[3], [4], [1], [2]], [1, 1, 0, 0]).predict([[2.4], [2.6]])
    array([False,  True])
    """

    def __init__(
        self, C: float | Sequence[float] = (0.01, 0.1, 1.0), class_weight: str | None = "balanced"
    ) -> None:
        self.C = C
        self.class_weight = class_weight

    def learn(self, X: Floats, is_client: Bools) -> None:
        scaler = StandardScaler().fit(X)
        X = scaler.transform(X)
        choices = np.atleast_1d(self.C).tolist()
        self.C_ = choices[len(choices) // 2]
        if len(choices) > 1 and min(is_client.sum(), (~is_client).sum()) >= INNER_FOLDS:
            parts = list(StratifiedKFold(INNER_FOLDS).split(X, is_client))
            self.C_ = min(choices, key=lambda C: self._held_out_eer(C, X, is_client, parts))
        machine = self._machine(self.C_).fit(X, is_client)
        self.coef_ = machine.coef_[0] / scaler.scale_
        self.intercept_ = float(machine.intercept_[0] - self.coef_ @ scaler.mean_)

    def _machine(self, C: float) -> LinearSVC:
        return LinearSVC(C=C, class_weight=self.class_weight, dual=False)

    def _held_out_eer(self, C: float, X: Floats, is_client: Bools, parts: list[Any]) -> float:
        total = 0.0
        for train, test in parts:
            y = X[test] @ self._machine(C).fit(X[train], is_client[train]).coef_[0]
            total += SortedScores(y[is_client[test]], y[~is_client[test]]).eer()
        return round(total, 14)
