"""Error rates and thresholds of one system, exactly.

An access is accepted when its score is strictly above the threshold. The candidate thresholds are
the midpoints of adjacent distinct scores (the lower score where no float lies between them), the
float just below all scores, and the highest score. Ties go to the lower HTER, then to the lower
threshold, and are settled in whole numbers so that rounding cannot break them. An infinite score
lies beyond every finite one, a masked score is left out, and NaN is refused.
"""

from __future__ import annotations

import warnings
from bisect import bisect_left
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.scores.table import Bools, Floats, Ints

ALPHAS = np.arange(21) / 20
# Stands for an infinite score, and leaves one float beyond it for the threshold below all scores.
EXTREME = np.nextafter(np.finfo(float).max, 0)


def is_inner(alphas: ArrayLike) -> Bools:
    """Which alphas lie strictly between 0 and 1. At the ends, one score sets a threshold."""
    values = np.asarray(alphas)
    return (values > 0) & (values < 1)


def inner(curves: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table whose ``alpha`` lies strictly between 0 and 1."""
    return curves[is_inner(curves["alpha"])]


def sorted_scores(scores: ArrayLike, name: str, floor: float = -np.inf) -> Floats:
    """A checked copy that is in order from the highest score under ``floor`` upwards."""
    values = np.array(scores, dtype=float)
    if values.ndim > 1 and values.size != max(values.shape):
        raise ValueError(f"The {name} scores have shape {values.shape}: pass one expert at a time.")
    values = values[~np.ma.getmaskarray(scores)] if np.ma.isMaskedArray(scores) else values.ravel()
    if not values.size:
        raise ValueError(f"There are no {name} scores: error rates need both classes.")
    if not np.isfinite(values).all():
        if nan := np.count_nonzero(np.isnan(values)):
            raise ValueError(
                f"Found {nan} NaN among the {values.size} {name} scores: "
                "drop those accesses, or give them a score that rejects them."
            )
        values.clip(-EXTREME, EXTREME, out=values)
    if (values[:-1] <= values[1:]).all():
        return values  # as in a bootstrap over sorted scores; NumPy's sort would not notice
    if under := np.count_nonzero(values < floor):
        values.partition(under - 1)
    values[under:].sort()
    return values


def checked_alphas(alphas: ArrayLike) -> Floats:
    """The cost weights as a flat array, each between 0 and 1."""
    values = np.asarray(alphas, dtype=float).ravel()
    inside = (values >= 0) & (values <= 1)
    if not inside.all():
        raise ValueError(f"alpha must lie between 0 and 1, not {values[~inside][0]}.")
    return values


class SortedScores:
    """Both classes' scores, sorted once; every metric is then a few binary searches.

    Most impostors score below every client, where no best threshold lies, so their order is
    seldom needed. ``lowest`` is the lowest threshold that the caller will ask about: infinity if
    it only searches for one. Impostor scores under both that and all clients are left unsorted.

    >>> SortedScores([2, 4, 5], [1, 3]).rates(2.5)
    (0.5, 0.333...)
    """

    def __init__(self, client: ArrayLike, impostor: ArrayLike, lowest: float = -np.inf) -> None:
        self.client = sorted_scores(client, "client")
        self.impostor = sorted_scores(impostor, "impostor", min(lowest, self.client[0]))
        self.nc = self.client.size
        self.ni = self.impostor.size

    def errors(self, threshold: Any) -> tuple[Any, Any]:
        """The numbers of false acceptances and of false rejections."""
        accepted = self.ni - self.impostor.searchsorted(threshold, "right")
        return accepted, self.client.searchsorted(threshold, "right")

    def rates(self, threshold: ArrayLike) -> tuple[Any, Any]:
        """FAR and FRR: floats for one threshold, arrays for several."""
        values = np.asarray(threshold, dtype=float)
        if np.isnan(values).any():
            raise ValueError("Found NaN among the thresholds.")
        fa, fr = self.errors(np.where(np.isinf(values), np.copysign(EXTREME, values), values))
        far = fa / self.ni
        frr = fr / self.nc
        return (far, frr) if values.ndim else (float(far), float(frr))

    def margin(self, scores: ArrayLike) -> Any:
        """|FAR - FRR| with each score taken as the threshold."""
        far, frr = self.rates(scores)
        return abs(far - frr)

    def eer_threshold(self) -> float:
        """The candidate that minimises |FAR - FRR|."""

        def excess(threshold: float) -> int:  # (FRR - FAR) NC NI, which rises at every score
            fa, fr = self.errors(threshold)
            return int(fr) * self.ni - int(fa) * self.nc

        # Find the first client score at which FRR has caught up with FAR. Just below it FRR is
        # constant, so the impostor score at which FAR falls to that level is known by its rank.
        rank = bisect_left(self.client, 0, key=excess)
        accepted = rank * self.ni // self.nc
        crossing = min(self.client[rank], self.impostor[-1 - accepted])

        def badness(threshold: float) -> tuple[int, int]:
            return abs(excess(threshold)), self._total(*self.errors(threshold))

        # The crossing score itself stands for the candidate above it: the errors are the same.
        if badness(np.nextafter(crossing, -np.inf)) <= badness(crossing):
            return float(self.just_below(crossing))
        return self.just_above(crossing)

    def just_above(self, score: float) -> float:
        """The lowest candidate threshold that rejects this score."""
        following = np.inf
        for scores in (self.client, self.impostor):
            higher = scores[scores.searchsorted(score, "right") :]
            following = min([following, *higher[:1]])
        return float(self.just_below(following))

    def eer(self) -> float:
        """(FAR + FRR) / 2 at the EER threshold."""
        return sum(self.rates(self.eer_threshold())) / 2

    def wer_thresholds(self, alphas: ArrayLike) -> Floats:
        """For each alpha, the candidate that minimises alpha FAR + (1 - alpha) FRR."""
        weights = checked_alphas(alphas)
        lowest_accepted, fa, fr = self.corners()
        wer = np.outer(weights, fa / self.ni) + np.outer(1 - weights, fr / self.nc)
        best = wer.argmin(axis=1)
        # Floats only draw up the short list. Where it has several entries, whole numbers decide.
        close = wer <= wer.min(axis=1, keepdims=True) + 1e-12
        for row in np.flatnonzero(close.sum(axis=1) > 1):
            alpha = Fraction(weights[row]).limit_denominator(10**12)
            share, whole = alpha.as_integer_ratio()
            cuts = np.flatnonzero(close[row])
            exact_wers = [
                self._total(share * int(fa[cut]), (whole - share) * int(fr[cut])) for cut in cuts
            ]
            hters = map(self._total, fa[cuts], fr[cuts])
            _, _, best[row] = min(zip(exact_wers, hters, cuts, strict=True))
        return self.just_below(lowest_accepted[best])

    def _total(self, fa: int, fr: int) -> int:
        """(FAR + FRR) NC NI, as a whole number."""
        return int(fa) * self.nc + int(fr) * self.ni

    def corners(self) -> tuple[Floats, Ints, Ints]:
        """The only cuts that can minimise a WER, as (lowest accepted score, FA, FR).

        Raising a threshold up to the next client score costs no rejection, so the best cut lies
        just below a client score, or above everything. Of those with equal FA, the first wins.
        """
        lowest_accepted = np.append(self.client, np.inf)
        fa = self.ni - self.impostor.searchsorted(lowest_accepted)
        fr = np.flatnonzero(np.append(True, fa[1:] != fa[:-1]))
        return lowest_accepted[fr], fa[fr], fr

    def just_below(self, upper: Any) -> Floats:
        """The candidate threshold under each given score; under infinity, the highest score."""
        lower = np.full(np.shape(upper), -np.inf)
        for scores in (self.client, self.impostor):
            rank = scores.searchsorted(upper)
            np.maximum(lower, scores[rank - 1], out=lower, where=rank > 0)
        return between(lower, upper)


def between(lower: Floats, upper: Floats) -> Floats:
    """The candidate threshold between adjacent scores. Where one is lacking, it is infinite.

    >>> between(np.array([1.0, 3]), np.array([3, np.inf]))
    array([2., 3.])
    """
    middle = lower / 2 + upper / 2
    middle = np.where((lower < middle) & (middle < upper), middle, lower)
    return np.where(lower > -np.inf, middle, np.nextafter(upper, -np.inf))


def equal_error(client: Floats, other: Floats) -> float:
    """The EER, or NaN if a class is absent."""
    if not client.size or not other.size:
        return np.nan
    return SortedScores(client, other, lowest=np.inf).eer()


def is_backwards(y: Floats, is_client: Bools, is_attack: Bools) -> bool:
    """Whether clients score plainly lower than impostors and attacks, beyond what luck would do."""
    scored = ~np.isnan(y)
    client = y[is_client & scored]
    is_worse = False
    for others in (~is_client & ~is_attack, is_attack):
        other = y[others & scored]
        if client.size and other.size:
            luck = np.clip(1.5 * np.sqrt(1 / client.size + 1 / other.size), 0.1, 0.25)
            rate = SortedScores(client, other, lowest=np.inf).eer()
            if rate < 0.5 - luck:  # one class is enough: a countermeasure is blind to impostors
                return False
            is_worse |= rate > 0.5 + luck
    return is_worse


def _the_right_way_round(client: ArrayLike, impostor: ArrayLike) -> SortedScores:
    scores = SortedScores(client, impostor, lowest=np.inf)
    if scores.eer() > 0.5:
        warnings.warn(
            "The EER is above 50%: impostors score higher than clients. If these scores are "
            "distances (lower is better), negate them; otherwise the classes may be swapped.",
            stacklevel=3,
        )
    return scores


def far_frr(client: ArrayLike, impostor: ArrayLike, threshold: ArrayLike) -> tuple[Any, Any]:
    """The false acceptance and false rejection rates at a threshold (A, eq. 1-3).

        FAR = #(impostor > threshold) / NI
        FRR = #(client <= threshold) / NC

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.
    threshold : float or array
        An access is accepted if its score is strictly above it.

    Returns
    -------
    far, frr : float or ndarray
        Fractions, in the shape of ``threshold``.

    Examples
    --------
    >>> far_frr([1, 3, 4, 5], [0, 0, 1, 2, 3], 2.5)
    (0.2, 0.25)
    """
    return SortedScores(client, impostor).rates(threshold)


def eer_threshold(client: ArrayLike, impostor: ArrayLike) -> float:
    """The threshold that minimises |FAR - FRR| (A, eq. 4).

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.

    Returns
    -------
    float
        Midway between two adjacent scores. Ties go to the lower HTER, then the lower threshold.

    Examples
    --------
    >>> eer_threshold([30, 40], [10, 20])
    25.0
    """
    return _the_right_way_round(client, impostor).eer_threshold()


def eer(client: ArrayLike, impostor: ArrayLike) -> float:
    """The equal error rate: (FAR + FRR) / 2 at the threshold that minimises |FAR - FRR|.

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.

    Returns
    -------
    float
        A fraction. Above 0.5 it comes with a warning: the scores may be distances.

    Examples
    --------
    >>> eer([2], [1, 3])
    0.25
    """
    return _the_right_way_round(client, impostor).eer()


def wer_threshold(client: ArrayLike, impostor: ArrayLike, alpha: ArrayLike) -> Any:
    """The threshold that minimises WER = alpha FAR + (1 - alpha) FRR (B, eq. 7).

    Parameters
    ----------
    client, impostor : array
        The scores of each class. Higher means more like a client.
    alpha : float or array
        The weight of FAR, from 0 to 1.

    Returns
    -------
    float or ndarray
        One threshold for each alpha. Ties go to the lower HTER, then the lower threshold.

    Examples
    --------
    >>> wer_threshold([2, 4, 5], [1, 3], [0.1, 0.9])
    array([1.5, 3.5])
    """
    thresholds = SortedScores(client, impostor, lowest=np.inf).wer_thresholds(alpha)
    return thresholds.reshape(np.shape(alpha)) if np.ndim(alpha) else float(thresholds[0])


def margin(client: ArrayLike, impostor: ArrayLike, scores: ArrayLike) -> Any:
    """The margin q = |FAR(y) - FRR(y)| of each score y (A, eq. 5; B, eq. 6).

    Parameters
    ----------
    client, impostor : array
        The development scores of each class, on which FAR and FRR are counted.
    scores : float or array
        The scores y, each of which is taken as a threshold.

    Returns
    -------
    float or ndarray
        From 0 at the EER threshold, where a decision is least sure, to 1 far from it.

    Examples
    --------
    >>> margin([3, 4], [1, 2], [0, 1.5, 2.5, 5])
    array([1. , 0.5, 0. , 1. ])
    """
    return SortedScores(client, impostor).margin(scores)


def epc(
    dev_client: ArrayLike,
    dev_impostor: ArrayLike,
    eval_client: ArrayLike,
    eval_impostor: ArrayLike,
    alphas: ArrayLike | None = None,
) -> pd.DataFrame:
    """The expected performance curve (A, eq. 20, 21).

    For each alpha, the threshold minimises WER on the development scores; FAR, FRR and
    HTER = (FAR + FRR) / 2 are then counted on the evaluation scores.

    Parameters
    ----------
    dev_client, dev_impostor : array
        The scores that set the thresholds.
    eval_client, eval_impostor : array
        The scores on which errors are counted.
    alphas : array, optional
        The weights of FAR. By default 0, 0.05 ... 1.

    Returns
    -------
    DataFrame
        A row for each alpha, with its threshold and its rates as fractions.

    Examples
    --------
    >>> epc([3, 4], [1, 2], [5, 6], [3, 4], [0.5])
       alpha  threshold  far  frr  hter
    0    0.5        2.5  1.0  0.0   0.5
    """
    weights = checked_alphas(ALPHAS if alphas is None else alphas)
    thresholds = SortedScores(dev_client, dev_impostor, lowest=np.inf).wer_thresholds(weights)
    lowest = thresholds.min(initial=np.inf)
    far, frr = SortedScores(eval_client, eval_impostor, lowest).rates(thresholds)
    curve = np.column_stack([weights, thresholds, far, frr, (far + frr) / 2])
    return pd.DataFrame(curve, columns=["alpha", "threshold", "far", "frr", "hter"])
