"""Scores as log-likelihood ratios: what they cost, and where their threshold lies.

A log-likelihood ratio (LLR) is log p(y | client) - log p(y | impostor), in natural logarithms.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import entr, logit

from scorefusion.scores.metrics import EXTREME, SortedScores, checked_alphas


def nats_per_unit(base: float) -> float:
    """What turns a logarithm to this base into a natural one."""
    if not 1 < base < np.inf:
        raise ValueError(f"The base of a logarithm must be above 1, such as 10, not {base}.")
    return float(np.log(base))


def cllr(client: ArrayLike, impostor: ArrayLike, *, base: float = np.e) -> float:
    """The cost of reading scores as LLRs, in bits (Brummer and du Preez, 2006).

        Cllr = (mean log2(1 + exp(-client)) + mean log2(1 + exp(impostor))) / 2

    Parameters
    ----------
    client, impostor : array
        The log-likelihood ratios of each class.
    base : float
        The base of the logarithms: 10 in forensic work. Scores that ``read_scores`` has
        converted are natural logarithms already.

    Returns
    -------
    float
        Scores that are right and sure cost 0. Always answering "no idea" costs 1.

    Examples
    --------
    >>> cllr([0, 0], [0])
    1.0
    >>> round(cllr([2, 1], [-2, -1], base=10), 3)
    0.076
    """
    scores = SortedScores(client, impostor)
    unit = nats_per_unit(base)
    if scores.client[0] == -EXTREME or scores.impostor[-1] == EXTREME:  # certain, and wrong
        return np.inf
    client_cost = np.logaddexp(0, -unit * scores.client).mean()
    impostor_cost = np.logaddexp(0, unit * scores.impostor).mean()
    return float((client_cost + impostor_cost) / np.log(4))  # their mean, in bits


def min_cllr(client: ArrayLike, impostor: ArrayLike) -> float:
    """The lowest Cllr that any non-decreasing map of these scores can reach.

    The map is an isotonic regression of the label on the score, with both classes weighing the
    same. Equal scores stay equal.

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.

    Returns
    -------
    float
        In bits. ``cllr - min_cllr`` is the loss due to calibration.

    Examples
    --------
    >>> min_cllr([2, 4], [1, 3])  # 1 and 4 become certain; 2 and 3 become "no idea"
    0.5
    """
    scores = SortedScores(client, impostor)
    fa, fr = scores.errors(np.union1d(scores.client, scores.impostor))
    clients = np.diff(fr, prepend=0) / (2 * scores.nc)  # the weight at each distinct score
    impostors = -np.diff(fa, prepend=scores.ni) / (2 * scores.ni)
    weights = clients + impostors
    p = isotonic_regression(clients / weights, weights=weights).x.clip(0, 1)
    return float(weights @ (entr(p) + entr(1 - p)) / np.log(2))


def bayes_threshold(client: ArrayLike, impostor: ArrayLike, alpha: ArrayLike) -> Any:
    """The threshold that minimises the expected WER of true LLRs: log(alpha / (1 - alpha)).

    Nothing is searched. The development scores are only counted, to keep the threshold between
    -log(NC + 1) and log(NI + 1): true LLRs err less than once in NC or NI accesses beyond those
    limits, which is more than the data can vouch for. So alpha = 0 and 1 get finite thresholds.

    Parameters
    ----------
    client, impostor : array
        The development scores of each class.
    alpha : float or array
        The weight of FAR, from 0 to 1.

    Returns
    -------
    float or ndarray
        One threshold for each alpha, in natural logarithms.

    Examples
    --------
    >>> bayes_threshold(np.ones(99), np.zeros(999), [0, 0.5, 0.9, 1]).round(2)
    array([-4.61,  0.  ,  2.2 ,  6.91])
    """
    limits = -np.log1p(np.size(client)), np.log1p(np.size(impostor))
    thresholds = logit(checked_alphas(alpha)).clip(*limits)
    return thresholds.reshape(np.shape(alpha)) if np.ndim(alpha) else float(thresholds[0])
