"""A likelihood ratio of Gaussian mixtures that is cautious where it has seen little."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, multivariate_t
from sklearn.covariance import ledoit_wolf
from sklearn.mixture import GaussianMixture

from scorefusion.rules.base import Rule
from scorefusion.rules.likelihood import patterns
from scorefusion.scores.labels import need_both_classes
from scorefusion.scores.table import Bools, Floats

FREEDOM = 4  # the degrees of freedom of the heavy tail
RIDGE = 1e-6
FARTHEST = 1e100  # standard deviations: the square of more would overflow


class Density(NamedTuple):
    """One class's Gaussian components."""

    weights: Floats
    means: Floats
    covariances: Floats


class RobustGMM(Rule):
    """log p(x | client) - log p(x | impostor), like ``GMM`` but with three safeguards.

    1. Each class's density is (1 - e) mixture + e tail, with e = 1 / (N + 1) for N development
       accesses. The tail is a Student t around the class mean, and has the same shape S for both
       classes. So far from all the data the two densities agree, and the score tends to zero.
    2. S is the mean of the classes' Ledoit-Wolf covariances. Each component's covariance is pulled
       towards S, which counts as M (M + 1) / 2 accesses for M features. With many features and
       few accesses, the rule becomes linear discriminant analysis.
    3. Each class takes the number of ``components`` with the lowest BIC, among those that have no
       more parameters than it has accesses.

    It is fitted on the accesses that lack no feature, in sorted order, so the order of the rows
    does not matter. When it scores, a missing feature is integrated out.

    Parameters
    ----------
    components : int or list of int
        The numbers of components to choose from.
    random_state : int
        The seed of scikit-learn's GaussianMixture.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20_000, 1)) + np.repeat([[1], [-1]], 10_000, 0)
    >>> RobustGMM().fit(x, np.arange(20_000) < 10_000).decision_function([[1], [500]]).round()
    array([2., 0.])
    """

    takes_missing = True
    can_memorise = False

    def __init__(self, components: int | Sequence[int] = (1, 2, 4), random_state: int = 0) -> None:
        self.components = components
        self.random_state = random_state

    def learn(self, X: Floats, is_client: Bools) -> None:
        need_both_classes(is_client)
        complete = ~np.isnan(X).any(axis=1)
        client = _sorted(X[complete & is_client])
        impostor = _sorted(X[complete & ~is_client])
        if not len(client) or not len(impostor):
            raise ValueError(
                "RobustGMM is fitted on the accesses that have every score, and one class has none."
            )
        spread = np.sqrt((client.var(axis=0) + impostor.var(axis=0)) / 2)
        self.centre_ = (client.mean(axis=0) + impostor.mean(axis=0)) / 2
        self.unit_ = np.where(spread > 1e-9 * np.abs(self.centre_), spread, 1)
        classes = [(rows - self.centre_) / self.unit_ for rows in (client, impostor)]
        shapes = [ledoit_wolf(rows)[0] / 2 for rows in classes if len(rows) > 1]
        self.shape_ = sum(shapes, RIDGE * np.eye(X.shape[1]))
        self.tail_ = 1 / (complete.sum() + 1)
        self.client_, self.impostor_ = map(self._density, classes)

    def decision_function(self, X: ArrayLike) -> Floats:
        points = ((self.matrix(X) - self.centre_) / self.unit_).clip(-FARTHEST, FARTHEST)
        fused = np.zeros(len(points))
        for rows, kept in patterns(np.isnan(points)):
            if kept.any():
                given = points[np.ix_(rows, kept)]
                fused[rows] = self._log_density(self.client_, given, kept)
                fused[rows] -= self._log_density(self.impostor_, given, kept)
        return fused

    def _density(self, points: Floats) -> Density:
        accesses, features = points.shape
        strength = features * (features + 1) / 2
        sizes = np.atleast_1d(self.components)
        if not sizes.size or sizes.min() < 1:
            raise ValueError(f"components must be 1 or more, not {self.components}.")
        distinct = len(np.unique(points, axis=0))
        affordable = sizes[sizes * (strength + features + 1) <= distinct]
        if affordable.size:
            mixtures = [
                GaussianMixture(size, random_state=self.random_state) for size in affordable
            ]
            best = min(mixtures, key=lambda mixture: mixture.fit(points).bic(points))
            own = Density(best.weights_, best.means_, best.covariances_)
        else:
            own = Density(
                np.ones(1), points.mean(axis=0, keepdims=True), np.cov(points.T, bias=True)
            )
        pull = (strength / (strength + accesses * own.weights))[:, None, None]
        return own._replace(covariances=(1 - pull) * own.covariances + pull * self.shape_)

    def _log_density(self, density: Density, points: Floats, kept: Bools) -> Floats:
        block = np.ix_(kept, kept)
        terms = [
            np.log(weight * (1 - self.tail_))
            + multivariate_normal.logpdf(points, mean[kept], covariance[block])
            for weight, mean, covariance in zip(*density, strict=True)
        ]
        middle = density.weights @ density.means
        student = multivariate_t.logpdf(points, middle[kept], self.shape_[block], FREEDOM)
        terms.append(np.log(self.tail_) + student)
        return logsumexp(terms, axis=0)


def _sorted(points: Floats) -> Floats:
    return points[np.lexsort([*points.T, points.sum(axis=1)])]
