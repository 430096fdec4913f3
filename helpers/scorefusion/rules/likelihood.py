"""A fusion rule whose score is a log-likelihood ratio."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from scorefusion.rules.base import Rule
from scorefusion.scores.labels import need_both_classes
from scorefusion.scores.table import Bools, Floats, Ints

MOST_REFITTED = 50


class LLR(Rule):
    """Ridge logistic regression, with the prior taken back out of its log-odds.

    On M standardised features, with s = w x + b + logit(prior), it minimises

        prior mean_C log(1 + exp(-s)) + (1 - prior) mean_I log(1 + exp(s)) + lambda |w|^2 / 2

    where lambda = penalty M (1 / NC + 1 / NI): more features, or fewer accesses, are held back
    harder. The fused score is w x + b. A constant feature gets weight 0.

    An access with missing features is scored by a rule fitted to the features that it has, so the
    fitted rule keeps its training features. Gaps in those are filled by linear regression on each
    row's other features. So are the gaps of an access with more than ``MOST_REFITTED`` features,
    where nearly every access would need a fit of its own.

    Parameters
    ----------
    prior : float
        The clients' share of the loss. At 0.5 the loss is Cllr. The default leans on the impostors,
        who are usually the better sampled class.
    penalty : float
        How hard the weights are held back.

    Attributes
    ----------
    coef_, intercept_
        w and b, for the features as given.

    Examples
    --------
    The true LLR between N(1, 1) and N(-1, 1) is 2 x:

    >>> x = np.random.default_rng(0).normal(size=(20_000, 1)) + np.repeat([[1], [-1]], 10_000, 0)
    >>> LLR().fit(x, np.arange(20_000) < 10_000).decision_function([[1], [-2]]).round()
    array([ 2., -4.])
    """

    takes_missing = True

    def __init__(self, prior: float = 0.25, penalty: float = 0.001) -> None:
        self.prior = prior
        self.penalty = penalty

    def learn(self, X: Floats, is_client: Bools) -> None:
        if self.penalty <= 0:
            raise ValueError(f"penalty must lie above 0, not {self.penalty}.")
        need_both_classes(is_client)
        self.training_ = filled(X, X, class_weights(is_client, self.prior)), is_client
        self.coef_, self.intercept_ = self._fitted_on(np.ones(X.shape[1], dtype=bool))

    def decision_function(self, X: ArrayLike) -> Floats:
        features = self.matrix(X)
        fused = features @ self.coef_ + self.intercept_
        gaps = np.flatnonzero(np.isnan(fused))
        for rows, used in patterns(self._unusable(np.isnan(features[gaps]))):
            training, is_client = self.training_
            weights = class_weights(is_client, self.prior)
            given = filled(features[np.ix_(gaps[rows], used)], training[:, used], weights)
            coef, intercept, *_ = self._fitted_on(used)
            fused[gaps[rows]] = given @ coef + intercept
        return fused

    def _unusable(self, missing: Bools) -> Bools:
        """For each access, the columns that its rule is fitted without."""
        return missing if missing.shape[1] <= MOST_REFITTED else np.zeros_like(missing)

    def _fitted_on(self, used: Bools) -> tuple:
        """w and b of the rule for these columns."""
        X, is_client = self.training_
        X = X[:, used]
        weights = class_weights(is_client, self.prior)
        centre = weights @ X
        X = X - centre
        spread = np.sqrt(weights @ X**2)
        spread[spread <= 1e-9 * np.abs(centre)] = np.inf
        X /= spread
        if np.allclose(X[is_client].mean(axis=0), 0, atol=1e-6):  # no gap: w = 0 is optimal
            return np.zeros(X.shape[1]), 0.0
        ridge = self.penalty * X.shape[1] * scarcity(is_client)
        model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
        model.fit(X, is_client, sample_weight=weights / ridge)  # against its own penalty of 1
        coef = model.coef_[0] / spread
        return coef, float(model.intercept_[0] - coef @ centre - logit(self.prior))


def class_weights(is_client: Bools, prior: float) -> Floats:
    """A weight for each access: the clients' add up to ``prior``, the impostors' to the rest."""
    if not 0 < prior < 1:
        raise ValueError(f"prior must lie between 0 and 1, not {prior}.")
    return np.where(is_client, prior / is_client.sum(), (1 - prior) / (~is_client).sum())


def scarcity(is_client: Bools) -> float:
    """1 / NC + 1 / NI, which is large if either class has few accesses."""
    return 1 / is_client.sum() + 1 / (~is_client).sum()


def patterns(gaps: Bools) -> Iterator[tuple[Ints, Bools]]:
    """The rows that have the same gaps, and the features that they have."""
    kinds = pd.Series([pattern.tobytes() for pattern in np.packbits(gaps, axis=1)])
    for rows in kinds.groupby(kinds).indices.values():
        yield rows, ~gaps[rows[0]]


def filled(X: Floats, training: Floats, weights: Floats) -> Floats:
    """X with each gap predicted from the rest of its row, by the training features' covariance."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    seen = ~np.isnan(training)
    centre = weights @ np.where(seen, training, 0) / np.maximum(weights @ seen, 1e-300)
    centred = np.where(seen, training - centre, 0)
    pairs = np.maximum((seen.T * weights) @ seen, 1e-300)
    covariance = (centred.T * weights) @ centred / pairs
    spread = np.sqrt(covariance.diagonal())
    spread[spread == 0] = 1
    # Each pair's covariance comes from other rows, so together they may need mending.
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    precision = (vectors / np.maximum(values, max(0.01, -2 * values[0]))) @ vectors.T
    pull = np.where(gaps, 0, X - centre) / spread @ precision
    guess = np.zeros_like(X)
    for rows, present in patterns(gaps):
        holes: Any = np.ix_(rows, ~present)
        guess[holes] = np.linalg.solve(precision[np.ix_(~present, ~present)], -pull[holes].T).T
    return np.where(gaps, centre + spread * guess, X)
