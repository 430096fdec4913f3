"""Set a system's thresholds again under each draw of the people, and count its errors there.

Thresholds come in blocks [alpha, replicate], one for each block of the draws.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from scorefusion.evaluation.draws import Draws, People, Tally
from scorefusion.rules.likelihood import class_weights
from scorefusion.scores.metrics import EXTREME, SortedScores, between
from scorefusion.scores.table import Floats, Ints

PRIOR = 0.15  # of a client, in the logistic loss by which a calibration is fitted again
DOWN, UP = -1, 1


class Ranked:
    """The accesses that have a fused score, in rising order of it."""

    def __init__(self, people: People, scores: Floats) -> None:
        order = np.argsort(scores)[: np.count_nonzero(~np.isnan(scores))]
        self.people = people.at(order)
        self.scores = scores[order].clip(-EXTREME, EXTREME)

    def tally(self, cuts: Ints, size: int) -> Tally:
        """Counts the accesses between these rising positions."""
        levels = cuts.searchsorted(np.arange(len(self.scores)), "right")
        return Tally(self.people, levels, len(cuts) + 1, size)

    def nearest_drawn(self, start: Ints, direction: int, weights: Floats) -> Floats:
        """From positions [alpha, replicate], the first score in that direction that was drawn."""
        position = start.flatten()
        found = np.full(start.size, direction * np.inf)
        waiting = np.arange(start.size)
        while len(waiting):
            waiting = waiting[(position[waiting] >= 0) & (position[waiting] < len(self.scores))]
            people = self.people.at(position[waiting])
            replicate = waiting % weights.shape[1]
            was_drawn = weights[people.claimed, replicate] * weights[people.true, replicate] > 0
            found[waiting[was_drawn]] = self.scores[position[waiting[was_drawn]]]
            waiting = waiting[~was_drawn]
            position[waiting] += direction
        return found.reshape(start.shape)

    def rejected_at(self, thresholds: list[Floats], draws: Draws) -> tuple[Floats, Floats]:
        """The weight that is rejected, and the whole weight, as [class, alpha, replicate]."""
        rejected, whole = [], []
        for block, weights in zip(thresholds, draws, strict=True):
            cuts, cut_of = np.unique(self.scores.searchsorted(block, "right"), return_inverse=True)
            below = self.tally(cuts, len(weights))(weights).cumsum(axis=1)
            rejected.append(below[:, cut_of, np.arange(block.shape[1])])
            whole.append(below[:, -1:])
        return np.dstack(rejected), np.dstack(whole)


def searched_again(
    development: Ranked, first: Floats, alphas: Floats, draws: Draws
) -> list[Floats]:
    """``wer_threshold`` of each draw. One that lacks a class keeps the ``first`` thresholds."""
    scores = development.scores
    is_client = development.people.is_client
    lowest_accepted, _, _ = SortedScores(scores[is_client], scores[~is_client]).corners()
    cuts = scores.searchsorted(lowest_accepted)
    tally = development.tally(cuts, len(draws.weights))
    nudged = alphas + 1e-8 * (0.5 - alphas)  # settles ties for the lower HTER
    blocks = []
    for weights in draws:
        below = tally(weights).cumsum(axis=1)
        whole = below[:, -1:]
        rejected, frr = (below[:, :-1] / np.maximum(whole, 1)).transpose(0, 2, 1).copy()
        far_less_frr = 1 - rejected - frr
        frr += 1e-15 * np.arange(len(cuts))  # settles the remaining ties, for the lower threshold
        best = cuts[np.array([(frr + alpha * far_less_frr).argmin(axis=1) for alpha in nudged])]
        lower = development.nearest_drawn(best - 1, DOWN, weights)
        upper = development.nearest_drawn(best, UP, weights)
        with np.errstate(invalid="ignore"):  # a draw may be empty
            found = between(lower, upper)
        blocks.append(np.where(whole.all(axis=0), found, first[:, np.newaxis]))
    return blocks


def calibrated_again(
    development: Ranked, first: Floats, alphas: Floats, draws: Draws
) -> list[Floats]:
    """Where the ``first`` Bayes thresholds would lie under each draw.

    Their luck lies in the calibration of the LLRs y. So each draw refits (1 + stretch) y + shift,
    by one Newton step of logistic regression, and each threshold moves with it.
    """
    y = development.scores.clip(-50, 50)
    is_client, claimed, true = development.people
    share = class_weights(is_client, PRIOR)
    believed = expit(y + logit(PRIOR))
    features = np.array([y, np.ones(len(y))])
    curvature = (features * share * believed * (1 - believed)) @ features.T
    surprise = np.where(is_client, 1 - believed, -believed)
    steps = np.linalg.pinv(curvature) @ (features * share * surprise)  # each access's part
    size = len(draws.weights)
    by_pair = [sparse.csr_array((step, (claimed, true)), (size, size)) for step in steps]
    blocks = []
    for weights in draws:
        stretch, shift = (((pairs @ weights) * weights).sum(0) - pairs.sum() for pairs in by_pair)
        slope = np.exp(stretch.clip(-3, 3))  # 1 + stretch, kept positive
        blocks.append((first[:, np.newaxis] - shift) / slope)
    return blocks
