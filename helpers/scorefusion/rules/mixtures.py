"""A Gaussian mixture fitted to binned points, for classes with tens of thousands of scores.

scikit-learn's GaussianMixture takes no sample weights, and thinning would lose the impostors'
tail, which is where thresholds lie. Here the points of one grid cell share their E-step, and each
cell keeps its count and its exact first and second moments, so the M-step loses nothing. A point
alone in its cell, as in the tails, is treated exactly as ordinary EM treats it.
"""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from scorefusion.scores.table import Floats

CELL = 1 / 16  # the side of a grid cell, in standard deviations
FEW = 1000  # binning this many points saves no time, so only equal points share a cell
# GaussianMixture's defaults, so that the binned and the exact route stop and regularise alike.
TOLERANCE, MAX_ITERATIONS, RIDGE = 1e-3, 100, 1e-6


def _moments(points: Floats) -> Floats:
    """Rows (1, x, x x'): a Gaussian's log density is linear in them."""
    products = (points[:, :, None] * points[:, None, :]).reshape(len(points), -1)
    return np.column_stack([np.ones(len(points)), points, products])


class Cells:
    """Points summarised by grid cell: each cell's count, centre of mass and mean moments.

    >>> Cells(np.array([[0.0]] * 2000 + [[9.0]])).counts.tolist()
    [2000.0, 1.0]
    """

    def __init__(self, points: Floats) -> None:
        grid = points
        if len(points) > FEW:
            side = CELL * np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1)
            grid = np.floor((points - points.min(axis=0)) / side)
        cell = np.zeros(len(points), dtype=np.int64)
        for column in grid.T:
            steps, distinct = pd.factorize(column)
            cell = pd.factorize(cell * len(distinct) + steps)[0]
        sums = np.column_stack([np.bincount(cell, column) for column in _moments(points).T])
        self.counts = sums[:, 0]
        self.moments = sums / sums[:, :1]
        self.centres = self.moments[:, 1 : 1 + points.shape[1]]


class BinnedMixture:
    """EM for a full-covariance Gaussian mixture on ``Cells``, started from k-means.

    >>> points = np.array([[-1.0], [1.0]])
    >>> density = np.exp(BinnedMixture(1).fit(Cells(points)).score_samples(np.array([[0.0]])))
    >>> density.round(3)  # the standard normal at zero
    array([0.399])
    """

    def __init__(self, n_components: int, random_state: int = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, cells: Cells) -> Self:
        """Iterate until the mean log-likelihood gains less than the tolerance."""
        k = min(self.n_components, len(cells.counts))
        shares = np.ones((1, len(cells.counts)))
        if k > 1:
            start = KMeans(k, n_init=1, random_state=self.random_state)
            shares = np.eye(k)[:, start.fit_predict(cells.centres, sample_weight=cells.counts)]
        weights, previous = cells.counts / cells.counts.sum(), -np.inf
        for _ in range(MAX_ITERATIONS):
            self._maximise((shares * weights) @ cells.moments, cells.centres.shape[1])
            log_density, shares = self._expect(cells.moments)
            likelihood = weights @ log_density
            if abs(likelihood - previous) < TOLERANCE:
                break
            previous = likelihood
        return self

    def score_samples(self, points: Floats) -> Floats:
        """The log density at each point. Nothing is binned here."""
        blocks = np.array_split(points, 1 + points.size * points.shape[1] // 2**15)
        return np.concatenate([self._expect(_moments(block))[0] for block in blocks])

    def _maximise(self, sums: Floats, d: int) -> None:
        weight = sums[:, 0] + np.finfo(float).eps
        mean = sums[:, 1 : 1 + d] / weight[:, None]
        second = sums[:, 1 + d :].reshape(-1, d, d) / weight[:, None, None]
        covariance = second - mean[:, :, None] * mean[:, None, :] + RIDGE * np.eye(d)
        precision = np.linalg.inv(covariance)
        linear = np.einsum("kij,kj->ki", precision, mean)
        log_volume = np.linalg.slogdet(2 * np.pi * covariance)[1]
        constant = np.log(weight) - (log_volume + (linear * mean).sum(axis=1)) / 2
        self.coefficients_ = np.column_stack([constant, linear, -precision.reshape(-1, d * d) / 2])

    def _expect(self, moments: Floats) -> tuple[Floats, Floats]:
        joint = self.coefficients_ @ moments.T
        peak = joint.max(axis=0)
        shares = np.exp(np.maximum(joint - peak, -100))  # exp is slow where it underflows
        total = shares.sum(axis=0)
        return peak + np.log(total), shares / total
