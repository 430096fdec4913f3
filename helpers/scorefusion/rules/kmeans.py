"""k-means for the many small fits that choose a mixture's size.

On a few thousand cells, scikit-learn's KMeans spends most of its time checking its input. This
makes the same draws and the same steps without the checks, and is tested equal to it.
"""

from functools import cache

import numpy as np

from scorefusion.scores.table import Floats, Ints


def kmeans(points: Floats, weights: Floats, k: int, seed: int) -> Ints:
    """Each point's cluster, by Lloyd's steps from a greedy k-means++ start.

    >>> kmeans(np.array([[0.0], [1.0], [9.0]]), np.ones(3), 2, seed=0)
    array([0, 0, 1])
    """
    x = np.ascontiguousarray((points - points.mean(axis=0)).T)
    centres, weighted, tolerance = (
        _start(x, weights, k, seed),
        x * weights,
        1e-4 * x.var(axis=1).mean(),
    )
    rows = np.column_stack([x.T, np.ones(len(weights))])
    for _ in range(300):
        labels = _nearest(rows, centres)
        mass = np.bincount(labels, weights, k)[:, None]
        sums = np.array([np.bincount(labels, row, k) for row in weighted]).T
        before, centres = centres, np.divide(sums, mass, out=centres.copy(), where=mass > 0)
        if ((centres - before) ** 2).sum() <= tolerance:
            break
    return _nearest(rows, centres)


def _nearest(rows: Floats, centres: Floats) -> Ints:
    """For rows (x, 1): the nearest centre c has the highest x c - c c / 2."""
    return (rows @ np.vstack([centres.T, (centres**2).sum(axis=1) / -2])).argmax(axis=1)


@cache
def _draws(seed: int, count: int) -> Floats:
    return np.random.RandomState(seed).random_sample(count)


def _start(x: Floats, weights: Floats, k: int, seed: int) -> Floats:
    """Each new centre is the best of a few points, drawn by squared distance from the others."""
    tries, norms = 2 + int(np.log(k)), (x**2).sum(axis=0)
    first, *rest = np.split(_draws(seed, 1 + (k - 1) * tries), range(1, 1 + (k - 1) * tries, tries))
    chosen: list[int] = []
    closest = np.full(len(weights), np.inf)
    for draws in [first, *rest]:
        chances = np.cumsum(weights * closest if chosen else weights)
        candidates = chances.searchsorted(draws * chances[-1]).clip(max=len(weights) - 1)
        distances = norms[candidates, None] - 2 * x[:, candidates].T @ x + norms
        distances = np.minimum(closest, distances.clip(min=0))
        best = (distances @ weights).argmin()
        chosen, closest = [*chosen, candidates[best]], distances[best]
    return x[:, chosen].T
