"""Fusion for three classes: clients, impostors and presentation attacks."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.features import Original, PerExpert, Straighten
from scorefusion.features.base import as_fitted, labelled
from scorefusion.rules.fusion import REJECTED, Fusion, fitting_rows
from scorefusion.rules.likelihood import LLR
from scorefusion.scores.calibration import bayes_threshold
from scorefusion.scores.metrics import SortedScores, wer_threshold
from scorefusion.scores.table import Bools, Floats, bona_fide

BLIND = 1 / 3  # an expert with this EER against impostors, or more, does not tell people apart


class AttackAware(Fusion):
    """A ``Fusion`` that also learns from attacks. Without any in development, it is just that.

    With them, the fused score is the LLR of a client against a mixture of the other two classes:

        -log((1 - rho) exp(-LLR_impostor) + rho exp(-LLR_attack))

    LLR_impostor is the ordinary system, fitted on bona fide accesses, and calibrated unless its
    threshold is ``bayes_threshold``. LLR_attack is a logistic regression of clients against
    attacks. It reads only the experts that attacks do not fool, because what a fooled expert
    still catches would not carry over to a better attack. An expert is fooled if its EER against
    attacks exceeds twice that against impostors, plus one client access. If all are, all are read.

    ``attack_share`` is rho: by default, the attacks' share of the development accesses that are
    no client's. At a threshold, alpha weighs (1 - rho) FAR + rho (share of attacks accepted).

    An access that lacks every score of LLR_attack has LLR_attack = 0. One that has no score from
    an expert that tells people apart is rejected.

    Fitted with attacks, it has ``attack_share_``, and ``attack_system_``, whose ``experts_`` are
    those that it reads. The second array of ``development_`` then holds impostors and attacks.

    >>> from scorefusion.datasets import sasv
    >>> from scorefusion.rules import Mean
    >>> AttackAware([Original()], Mean()).fit(sasv.simulation()[0]).attack_system_.experts_
    ['countermeasure']
    """

    attack_share: float | None = None  # for a subclass that does not offer the parameter
    attack_system_: Fusion | None = None

    def __init__(
        self,
        sources: Sequence[PerExpert],
        rule: Any,
        *,
        scaling: Sequence[PerExpert] | None = None,
        threshold: Callable[[Floats, Floats, Any], Any] = wer_threshold,
        held_out: int | None = None,
        attack_share: float | None = None,
    ) -> None:
        super().__init__(sources, rule, scaling=scaling, threshold=threshold, held_out=held_out)
        self.attack_share = attack_share

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Fit the ordinary system on the bona fide accesses, then learn from any attacks."""
        if self.attack_share is not None and not 0 < self.attack_share < 1:
            raise ValueError(f"attack_share must lie between 0 and 1, not {self.attack_share}.")
        self.attack_system_ = None
        super().fit(table, y)
        whole = labelled(table, y)
        if not bona_fide(whole).all():
            usable = whole[fitting_rows(whole.drop(columns="attack"))]
            if not bona_fide(usable).all():
                self._learn_attacks(usable)
        return self

    def decision_function(self, table: pd.DataFrame) -> Floats:
        """The fused score of each access. The table needs no ids, labels or ``attack`` column."""
        ordinary = super().decision_function(table)
        if self.attack_system_ is None:
            return ordinary
        table = as_fitted(self, table, self.experts_)
        unchecked = self._unchecked(table) & (ordinary > REJECTED)
        if unchecked.any():
            warnings.warn(
                f"{unchecked.sum()} access(es) have no score from {self.verifiers_}, so nothing "
                "checks their identity: rejected.",
                stacklevel=2,
            )
        return self._combined(ordinary, table)

    def _learn_attacks(self, table: pd.DataFrame) -> None:
        client, attack = table["is_client"].to_numpy(), ~bona_fide(table)
        impostor = ~client & ~attack
        eers = {
            name: [_eer(table[name][client], table[name][other]) for other in (impostor, attack)]
            for name in self.experts_
        }
        tested = [name for name, (_, attacked) in eers.items() if not np.isnan(attacked)]
        unfooled = [
            name for name in tested if eers[name][1] <= 2 * eers[name][0] + 1 / client.sum()
        ]
        self.verifiers_ = [name for name in eers if eers[name][0] < BLIND] or self.experts_
        self.attack_share_ = self.attack_share or float(attack.sum() / (~client).sum())

        ordinary = np.empty(len(table))
        ordinary[client], ordinary[impostor] = self.development_
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # given once already
            ordinary[attack] = super().decision_function(table[attack])
            self.calibration_ = None
            if self.threshold is not bayes_threshold:
                self.calibration_ = LLR(prior=0.5).fit(ordinary[~attack, None], client[~attack])
            system = Fusion([Original()], LLR(prior=0.5), scaling=[Straighten()])
            self.attack_system_ = system.fit(
                table.loc[~impostor, ["is_client", *(unfooled or tested)]]
            )
        fused, n = self._combined(ordinary, table), np.count_nonzero(~client)
        shares = [(impostor, 1 - self.attack_share_), (attack, self.attack_share_)]
        others = [_evenly(fused[rows], max(round(n * share), 1)) for rows, share in shares]
        self.development_ = fused[client], np.concatenate(others)

    def _unchecked(self, table: pd.DataFrame) -> Bools:
        return table[self.verifiers_].isna().all(axis=1).to_numpy()

    def _combined(self, ordinary: Floats, table: pd.DataFrame) -> Floats:
        assert self.attack_system_ is not None
        evidence = table[self.attack_system_.experts_]
        scored, against_attack = evidence.notna().any(axis=1).to_numpy(), np.zeros(len(table))
        if scored.any():
            against_attack[scored] = self.attack_system_.decision_function(evidence[scored])
        against_impostor, rho = ordinary, self.attack_share_
        if self.calibration_ is not None:
            against_impostor = self.calibration_.coef_[0] * ordinary + self.calibration_.intercept_
        fused = -np.logaddexp(np.log1p(-rho) - against_impostor, np.log(rho) - against_attack)
        return np.where((ordinary <= REJECTED) | self._unchecked(table), REJECTED, fused)


def _eer(client: pd.Series, other: pd.Series) -> float:
    """Of the scores or of their negatives, whichever is lower; NaN if a class has none."""
    if not (client.count() and other.count()):
        return np.nan
    eer = SortedScores(client.dropna(), other.dropna()).eer()
    return min(eer, 1 - eer)


def _evenly(scores: Floats, n: int) -> Floats:
    """n scores at evenly spaced ranks, so that a class weighs as if it had that many."""
    return np.sort(scores)[((np.arange(n) + 0.5) / n * len(scores)).astype(int)]
