"""The operating points that the field quotes: FRR at a FAR, detection costs, and the CMC.

All are exact, with the thresholds and the strict acceptance rule of ``metrics``.
"""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.scores.calibration import nats_per_unit
from scorefusion.scores.labels import as_labels
from scorefusion.scores.metrics import SortedScores, sorted_scores
from scorefusion.scores.table import Floats


def _at_far(client: ArrayLike, impostor: ArrayLike, far: float) -> tuple[SortedScores, float]:
    if not 0 <= far <= 1:
        raise ValueError(f"far must be a fraction such as 0.001, not {far}.")
    scores = SortedScores(client, impostor)
    possible_fars = np.arange(1, scores.ni + 1) / scores.ni
    allowed = np.count_nonzero(possible_fars <= far)
    if far > 0 and not allowed:
        warnings.warn(
            f"{scores.ni:,} impostor scores are too few to measure a FAR of {far:g}: that takes "
            f"{np.ceil(1 / far):,.0f} for one false acceptance, and 30 times as many for a steady "
            "figure. This is the point at which none is accepted.",
            stacklevel=3,
        )
    highest_rejected = scores.impostor[-1 - allowed] if far < 1 else -np.inf
    return scores, scores.just_above(highest_rejected)


def threshold_at_far(client: ArrayLike, impostor: ArrayLike, far: float) -> float:
    """The lowest candidate threshold with FAR <= ``far``.

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.
    far : float
        The highest FAR allowed, as a fraction. It warns if the impostors are too few for it.

    Returns
    -------
    float
        Midway between two adjacent scores.

    Examples
    --------
    >>> threshold_at_far([9.5, 17.5, 18.5, 20.5, 30], range(1, 21), 0.1)
    18.25
    """
    _, threshold = _at_far(client, impostor, far)
    return threshold


def frr_at_far(client: ArrayLike, impostor: ArrayLike, far: float) -> float:
    """The FRR at ``threshold_at_far``. ISO/IEC 19795 calls it the FNMR at an FMR.

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.
    far : float
        The highest FAR allowed, as a fraction. It warns if the impostors are too few for it.

    Returns
    -------
    float
        A fraction, with no interpolation.

    Examples
    --------
    >>> frr_at_far([9.5, 17.5, 18.5, 20.5, 30], range(1, 21), 0.07)
    0.6
    """
    scores, threshold = _at_far(client, impostor, far)
    _, frr = scores.rates(threshold)
    return frr


def _weights(p_target: float, c_miss: float, c_fa: float) -> Floats:
    """The weights of FAR and FRR, scaled so that the better constant system costs 1."""
    if not (0 < p_target < 1 and 0 < c_miss < np.inf and 0 < c_fa < np.inf):
        raise ValueError("p_target must be a fraction between 0 and 1, and the costs above 0.")
    accept = c_fa * (1 - p_target)
    miss = c_miss * p_target
    return np.array([accept, miss]) / min(accept, miss)


def min_dcf(
    client: ArrayLike, impostor: ArrayLike, p_target: float, c_miss: float = 1, c_fa: float = 1
) -> float:
    """The lowest detection cost over all thresholds.

        DCF = c_miss p_target FRR + c_fa (1 - p_target) FAR

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.
    p_target : float
        The prior probability of a client access.
    c_miss, c_fa : float
        The costs of a false rejection and of a false acceptance.

    Returns
    -------
    float
        Divided by the cost of always accepting or of always rejecting, whichever is lower.

    Examples
    --------
    >>> round(min_dcf([50.5, 99.3, 99.6, 120], range(1, 101), 0.05), 6)
    0.44
    """
    accept, miss = _weights(p_target, c_miss, c_fa)
    scores = SortedScores(client, impostor, lowest=np.inf)
    _, fa, fr = scores.corners()
    return float((accept * fa / scores.ni + miss * fr / scores.nc).min())


def act_dcf(
    client: ArrayLike,
    impostor: ArrayLike,
    p_target: float,
    c_miss: float = 1,
    c_fa: float = 1,
    *,
    base: float = np.e,
) -> float:
    """The actual detection cost: that of ``min_dcf``, but at the Bayes threshold.

        threshold = log(c_fa (1 - p_target) / (c_miss p_target))

    Parameters
    ----------
    client, impostor : array
        The log-likelihood ratios of each class.
    p_target : float
        The prior probability of a client access.
    c_miss, c_fa : float
        The costs of a false rejection and of a false acceptance.
    base : float
        The base of the logarithms: 10 in forensic work. Scores that ``read_scores`` has
        converted are natural logarithms already.

    Returns
    -------
    float
        Divided as ``min_dcf`` is. It can exceed 1 if the scores are badly calibrated.

    Examples
    --------
    >>> act_dcf([-1, 2], [-3, -2], p_target=0.5)
    0.5
    """
    accept, miss = _weights(p_target, c_miss, c_fa)
    threshold = np.log(accept / miss) / nats_per_unit(base)
    far, frr = SortedScores(client, impostor, lowest=threshold).rates(threshold)
    return float(accept * far + miss * frr)


def min_adcf(
    client: ArrayLike,
    impostor: ArrayLike,
    attack: ArrayLike,
    *,
    p_target: float = 0.9405,
    p_nontarget: float = 0.0095,
    p_spoof: float = 0.05,
    c_miss: float = 1,
    c_fa: float = 10,
    c_fa_spoof: float = 10,
) -> float:
    """The lowest architecture-agnostic detection cost (Shim et al., 2024), of three classes.

        c_miss p_target FRR + c_fa p_nontarget FAR + c_fa_spoof p_spoof (share of attacks accepted)

    Parameters
    ----------
    client, impostor, attack : array
        The scores of each class.
    p_target, p_nontarget, p_spoof : float
        The classes' priors, which add up to 1. The defaults are those of ASVspoof 5.
    c_miss, c_fa, c_fa_spoof : float
        The costs of rejecting a client, accepting an impostor and accepting an attack.

    Returns
    -------
    float
        Divided as ``min_dcf`` is.

    Examples
    --------
    >>> round(min_adcf([2, 4], [1], [0, 3]), 4)  # accept 2 and 4, and so one attack of two
    0.4202
    """
    priors = np.array([p_target, p_nontarget, p_spoof])
    weights = priors * [c_miss, c_fa, c_fa_spoof]
    miss, accept, spoof = weights
    constant_cost = min(miss, accept + spoof)
    if not (np.isclose(priors.sum(), 1) and weights.min() >= 0 and constant_cost > 0):
        raise ValueError("The three priors must add up to 1, and the costs be above 0.")
    clients = sorted_scores(client, "client")
    thresholds = np.append(np.nextafter(clients, -np.inf), np.inf)  # as in SortedScores.corners
    far, frr = SortedScores(clients, impostor).rates(thresholds)
    spoofed, _ = SortedScores(clients, sorted_scores(attack, "attack")).rates(thresholds)
    return float(np.min(miss * frr + accept * far + spoof * spoofed) / constant_cost)


def cmc(scores: ArrayLike, is_client: ArrayLike, probe: ArrayLike) -> pd.Series:
    """The cumulative match characteristic: the share of searches whose mate is within each rank.

    A mate ranks behind every impostor that scores as high. A search with no mate in the gallery
    is left out.

    Parameters
    ----------
    scores, is_client : array
        The score and the label of each comparison.
    probe : array
        The probe of each comparison. Rows with the same probe are one search of a gallery.

    Returns
    -------
    Series
        The share identified, indexed by rank from 1.

    Examples
    --------
    >>> cmc([9, 1, 5, 5], [1, 0, 1, 0], ["p", "p", "q", "q"]).to_dict()
    {1: 0.5, 2: 1.0}
    """
    ranks = ranks_of_mates(scores, is_client, probe).dropna()
    if ranks.empty:
        raise ValueError("There are no client scores, so no search has a mate.")
    every_rank = pd.RangeIndex(1, pd.Series(probe).value_counts().max() + 1, name="rank")
    found = ranks.sort_values().searchsorted(every_rank, "right")
    return pd.Series(found / len(ranks), every_rank, name="identified")


def ranks_of_mates(scores: ArrayLike, is_client: ArrayLike, probe: ArrayLike) -> pd.Series:
    """The rank of each search's best mate. It stands at the search's first mate, and NaN elsewhere.

    >>> ranks_of_mates([9, 1, 5, 5], [1, 0, 1, 0], ["p", "p", "q", "q"]).tolist()
    [1.0, nan, 2.0, nan]
    """
    y = pd.Series(np.ravel(scores), dtype=float)
    is_mate = as_labels(is_client)
    search, _ = pd.factorize(pd.Series(probe))
    if not len(y) == len(is_mate) == len(search) or (search < 0).any():
        raise ValueError("Give one score, one label and one probe's name for every comparison.")
    if y.hasnans:
        raise ValueError("Found NaN among the scores: drop them, or rank them last as -inf.")
    best_mate = y.where(is_mate).groupby(search).transform("max")
    ahead = (~is_mate & (y >= best_mate)).groupby(search).transform("sum")
    ahead[np.isneginf(best_mate) & (ahead == 0)] = 1  # a mate that failed is never first
    is_first_mate = is_mate & ~pd.Series(search).where(is_mate).duplicated()
    return 1 + ahead.where(is_first_mate)
