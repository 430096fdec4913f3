"""Undo whatever squashed or stretched an expert's scores, judging by the scores alone."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scorefusion.features.base import PerExpert
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Bools, Floats

# The bends tried at each end: the share of the class that lies beyond the knee, and the knee's
# width in units of the gap between the classes. Very sharp knees suit only a hard limit.
KNEES = [(0.0, 10.0**-k) for k in (-2, 0, 1, 2, 3, 4, 6, 9, 12)]
KNEES += [(share, width) for share in (0.1, 0.5) for width in (1, 0.3, 0.1, 0.03, 0.01)]
QUANTILES = 100  # of each class, on which a bend is judged


class Bend(NamedTuple):
    """asinh((y - low) / low_width) + asinh((y - high) / high_width), which always rises."""

    low: Any
    low_width: Any
    high: Any
    high_width: Any

    def __call__(self, y: Floats) -> Floats:
        lower = (y - self.low) / self.low_width
        upper = (y - self.high) / self.high_width
        return np.arcsinh(lower) + np.arcsinh(upper)


class Shape(NamedTuple):
    """What ``Straighten`` learns about one expert. ``bend`` is None if it was straight already."""

    sign: float
    bend: Bend | None
    fences: tuple[float, float]
    zero: float
    unit: float


class Straighten(PerExpert):
    """A monotone map that makes both classes as nearly Gaussian as it can, then scales them.

    1. Scores are negated if impostors tend to outscore clients, as distances do.
    2. Of a few hundred ``Bend`` curves, which include near copies of the inverse tanh, the logit
       and the logarithm, it takes the one with the highest ``straightness``, summed over the two
       classes. Unless that gains more than 1 / NC + 1 / NI, the scores stay unbent.
    3. Scores are clipped at fences one span outside the classes' outer quartiles, the span being
       the distance between those quartiles, so that no wild score can outvote other experts.
    4. Zero goes to the EER threshold, and the unit is the spread within a class.

    An expert whose development scores are all equal gives zeros.

    Examples
    --------
    >>> from scorefusion.scores.table import score_table
    >>> hidden = ndtri(np.arange(1, 200) / 200) + [[2], [-2]]
    >>> table = score_table(None, None, np.arange(398) < 199, {"mlp": np.tanh(hidden.ravel())})
    >>> restored = Straighten().fit_transform(table)["mlp"]
    >>> bool(np.corrcoef(restored, hidden.ravel())[0, 1] > 0.999)
    True
    """

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Shape:
        client = _quantiles(y[is_client])[:, None]
        impostor = _quantiles(y[~is_client])
        sign = -1.0 if (client < impostor).sum() > (client > impostor).sum() else 1.0
        y = sign * y

        bend = _best_bend(y[is_client], y[~is_client])
        if bend:
            y = bend(y)

        low, high = np.ravel(_fences(_quantiles(y[is_client]), _quantiles(y[~is_client])))
        y = y.clip(low, high)

        client = y[is_client]
        impostor = y[~is_client]
        span = np.ptp(y) or 1.0
        spread = np.sqrt(((client / span).var() + (impostor / span).var()) / 2)
        zero = SortedScores(client, impostor).eer_threshold() if np.ptp(y) else y[0]
        return Shape(sign, bend, (low, high), zero, unit=span * max(spread, 0.01))

    def apply(self, learned: Shape, y: Floats, claimed: pd.Categorical) -> Floats:
        y = learned.sign * y
        if learned.bend:
            y = learned.bend(y)
        return (y.clip(*learned.fences) - learned.zero) / learned.unit


def straightness(quantiles: Floats) -> Any:
    """The correlation of evenly spaced quantiles with a Gaussian's: 1 if the Q-Q plot is a line.

    The quantiles run along the last axis. If they are all equal, it is 0.

    >>> straightness(np.array([[1.0, 2, 3], [1, 2, 30]])).round(2)
    array([1.  , 0.88])
    """
    normal = ndtri((np.arange(quantiles.shape[-1]) + 0.5) / quantiles.shape[-1])
    span = np.ptp(quantiles, axis=-1, keepdims=True)
    scaled = (quantiles - quantiles[..., :1]) / np.where(span > 0, span, 1)
    return (scaled * normal).mean(axis=-1) / np.maximum(scaled.std(axis=-1) * normal.std(), 1e-9)


def evenly_spaced(y: Floats, n: int) -> Floats:
    """n of the scores, in order, at evenly spaced ranks."""
    return np.sort(y)[((np.arange(n) + 0.5) / n * y.size).astype(int)]


def _quantiles(y: Floats) -> Floats:
    return evenly_spaced(y, min(y.size, QUANTILES))


def _fences(client: Floats, impostor: Floats) -> tuple[Floats, Floats]:
    """From sorted quantiles. Where most scores are equal, the extremes serve as the quartiles."""

    def outer(share: float) -> tuple[Floats, Floats]:
        ends = []
        for quantiles in (client, impostor):
            rank = int(share * quantiles.shape[-1])
            ends += [quantiles[..., [rank]], quantiles[..., [-1 - rank]]]
        return np.min(ends, axis=0), np.max(ends, axis=0)

    low, high = outer(0.25)
    low, high = np.where(low < high, (low, high), outer(0))
    span = high - low
    return low - span, high + span


def _best_bend(client: Floats, impostor: Floats) -> Bend | None:
    gap = np.median(client) - np.median(impostor)
    if gap <= 0:
        return None
    shares, widths = np.array(KNEES).T
    scores = np.append(client, impostor)
    lows = np.where(shares > 0, np.quantile(impostor, shares), scores.min())
    highs = np.where(shares > 0, np.quantile(client, 1 - shares), scores.max())
    lower, upper = np.indices((len(KNEES), len(KNEES))).reshape(2, -1, 1)  # every pair of knees
    bends = Bend(lows[lower], gap * widths[lower], highs[upper], gap * widths[upper])

    client_quantiles = _quantiles(client)
    impostor_quantiles = _quantiles(impostor)
    merits = _merit(bends(client_quantiles), bends(impostor_quantiles))
    gain = merits.max() - _merit(client_quantiles, impostor_quantiles)
    if gain <= 1 / client.size + 1 / impostor.size:
        return None
    best = merits.round(9).argmax()
    return Bend._make(values[best].item() for values in bends)


def _merit(client: Floats, impostor: Floats) -> Any:
    low, high = _fences(client, impostor)
    return straightness(client.clip(low, high)) + straightness(impostor.clip(low, high))
