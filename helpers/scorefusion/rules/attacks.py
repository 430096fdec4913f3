"""Fusion for three classes: clients, impostors and attacks."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from scorefusion.features import Original, Straighten
from scorefusion.features.straightening import evenly_spaced
from scorefusion.rules.fusion import REJECTED, Fusion
from scorefusion.rules.likelihood import LLR
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.metrics import equal_error
from scorefusion.scores.table import Bools, Floats

CHANCE = 0.5  # the EER of an expert that scored no impostor
BLIND = 1 / 3  # an expert with this EER against impostors, or more, does not tell people apart
SLACK = 0.05  # a gap in EER that chance does not open between two useful verifiers


class AttackModel(BaseEstimator):
    """The part of a ``Fusion`` that learns from attacks. It makes the fused score

        -log((1 - rho) exp(-LLR_impostor) + rho exp(-LLR_attack))

    LLR_impostor is the ordinary fusion of the ``verifiers``, calibrated unless it is an LLR
    already. No countermeasure enters it, and a rule that can be kept ``rising`` is.

    LLR_attack is a logistic regression of clients against attacks, with no negative weight. It
    reads only the experts that attacks do not fool, because what a fooled expert still catches
    would not carry over to a better attack. An expert is fooled if its EER against attacks exceeds
    twice that against impostors, plus one client access. If all are, all are read.

    rho is by default the attacks' share of the development accesses that are no client's. An
    access is rejected if it lacks a score that LLR_attack reads.

    Attributes
    ----------
    system_ : Fusion
        Gives LLR_attack. Its ``experts_`` are those that it reads.
    share_ : float
        rho.
    """

    def verifiers(self, development: Accesses) -> list[str]:
        """The experts that are there to tell people apart.

        An expert is a countermeasure instead if it is blind to impostors, or if its EER against
        them is far above both the best expert's and its own against attacks. Nor does one stay
        that a logistic regression on the rest would weigh backwards.
        """
        rows = development.rows
        by_impostors = _eers(development, rows.is_impostor).fillna(CHANCE)
        best = by_impostors.min()
        limit = np.fmin(2 * _eers(development, rows.is_attack).clip(lower=best) + SLACK, BLIND)
        is_countermeasure = (by_impostors >= limit) & (by_impostors > best)
        return _rising_llr(
            development, ~rows.is_attack, by_impostors.index[~is_countermeasure]
        ).experts_

    def rising(self, rule: Any) -> Any:
        """The rule, told to weigh no feature backwards if it can be told so."""
        return clone(rule).set_params(rising=True) if hasattr(rule, "rising") else rule

    def fit(self, accesses: Accesses, ordinary: Floats, is_llr: bool, share: float | None) -> Self:
        """Learn from development accesses and their ``ordinary`` fused scores."""
        if share is not None and not 0 < share < 1:
            raise ValueError(f"attack_share must lie between 0 and 1, not {share}.")
        rows = accesses.rows
        self.share_ = share or float(rows.is_attack[~rows.is_client].mean())

        self.calibration_ = None
        if not is_llr:
            bona_fide = ~rows.is_attack
            scores = ordinary[bona_fide, None]
            self.calibration_ = LLR(prior=0.5).fit(scores, rows.is_client[bona_fide])

        by_impostors = _eers(accesses, rows.is_impostor).fillna(CHANCE)
        by_attacks = _eers(accesses, rows.is_attack)
        is_unfooled = by_attacks <= 2 * by_impostors + 1 / rows.is_client.sum()
        read = by_attacks.index[is_unfooled if is_unfooled.any() else by_attacks.notna()]
        self.system_ = _rising_llr(accesses, ~rows.is_impostor, read)
        return self

    def combine(self, ordinary: Floats, accesses: Accesses) -> Floats:
        """The fused score of each access, given its ``ordinary`` one."""
        against_impostor = ordinary
        if self.calibration_ is not None:
            against_impostor = self.calibration_.coef_[0] * ordinary + self.calibration_.intercept_
        against_attack = self.against_attack(accesses)
        rho = self.share_
        fused = -np.logaddexp(np.log1p(-rho) - against_impostor, np.log(rho) - against_attack)
        return np.where(np.minimum(ordinary, against_attack) > REJECTED, fused, REJECTED)

    def against_attack(self, accesses: Accesses) -> Floats:
        """LLR_attack of each access, or ``REJECTED`` where a score that it reads is missing."""
        evidence = accesses.select(self.system_.experts_)
        is_screened = np.all([expert.scored for expert in evidence.experts.values()], axis=0)
        return np.where(is_screened, self.system_._fused(evidence), REJECTED)

    def mixture(self, impostor: Floats, attack: Floats) -> Floats:
        """Scores at evenly spaced ranks of both classes, of which the share rho are attacks'."""
        total = len(impostor) + len(attack)
        parts = [(impostor, 1 - self.share_), (attack, self.share_)]
        return np.concatenate(
            [evenly_spaced(y, max(round(total * share), 1)) for y, share in parts if len(y)]
        )


def AttackAware(sources: Any, rule: Any, **options: Any) -> Fusion:
    """A ``Fusion`` with an ``AttackModel``. It is an ordinary one if it meets no attack."""
    return Fusion(sources, rule, attacks=AttackModel(), **options)


def _rising_llr(accesses: Accesses, chosen: Bools, experts: pd.Index) -> Fusion:
    """A logistic regression of the chosen clients against the chosen others.

    It is fitted again without any expert that it would weigh backwards.
    """
    system = Fusion([Original()], LLR(prior=0.5), scaling=[Straighten()], experts=list(experts))
    system.fit(accesses.table().loc[chosen, experts], accesses.rows.is_client[chosen])
    is_forwards = system.rule_.coef_ > 0
    if is_forwards.any() and not is_forwards.all():
        return _rising_llr(accesses, chosen, experts[is_forwards])
    return system


def _eers(accesses: Accesses, others: Bools) -> pd.Series:
    """Each expert's EER of clients against ``others``, as a score or as a distance, or NaN."""
    is_client = accesses.rows.is_client
    eers = pd.Series(
        {
            name: equal_error(expert.y[expert.scored & is_client], expert.y[expert.scored & others])
            for name, expert in accesses.experts.items()
        }
    )
    return eers.clip(upper=1 - eers)
