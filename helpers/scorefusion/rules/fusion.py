"""Prior Knowledge Incorporation: per-expert sources side by side, in front of any classifier."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

import scorefusion
from scorefusion.datasets.splits import inner_folds
from scorefusion.features import Scale
from scorefusion.features.base import PerExpert, as_fitted, is_by_position, overrides
from scorefusion.rules import guards
from scorefusion.rules.base import INNER_FOLDS
from scorefusion.rules.steps import NamedSteps, apply_rule, fit_rule, run_step, side_by_side
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.calibration import bayes_threshold
from scorefusion.scores.labels import as_labels, class_names
from scorefusion.scores.metrics import wer_threshold
from scorefusion.scores.table import Bools, Floats, Ints, checked, with_experts

# The fused score of an access that must not be accepted: below any threshold, yet finite.
REJECTED = float(np.finfo(np.float32).min)


class Fusion(ClassifierMixin, NamedSteps):
    """A fusion system (B, section 4): scale each score, derive features from it, and combine them.

        y_COM = rule({source(scaled y_i) for each expert i and each source})
        accept if y_COM > threshold(alpha), which minimises alpha FAR + (1 - alpha) FRR

    With the sources ``Original()`` (y), ``FNorm()`` (yF) and ``Margin()`` (q y, where q is
    |FAR(y) - FRR(y)|), and a linear SVM as the rule, this is the papers' PKI (B, eq. 8). They do
    not say how y is scaled, though q y depends on it: our ``Scale()`` is (y - EER threshold) /
    standard deviation. The scaling, the sources, the rule and the thresholds all come from the
    development set. Paper A is the one on the margin, and B the one on PKI: see ``help(sf)``.

    Beyond the papers: an access on which an expert failed (a ``failed:`` column), or with no score
    at all, is rejected. Other missing scores reach the rule. An infinite score counts as its
    expert's highest or lowest in development.

    Parameters
    ----------
    sources : list of PerExpert
        What the rule gets of each expert. Each is named after its class, so that
        ``sources__fnorm__beta`` can be set or searched.
    rule : any scikit-learn classifier
    scaling : list of PerExpert, optional
        Applied in turn before the sources. The default is ``[Scale()]``; ``[]`` leaves scores raw.
    threshold : function
        ``f(client, impostor, alphas)``, from fused development scores to thresholds that never
        fall as alpha rises. The default searches for the lowest WER (B, eq. 7).
    held_out : int, optional
        Set the thresholds on scores that were each fused without their own fold, of this many.
        By default a rule that can memorise, such as a forest, gets 3, and any other 0.
    attacks, attack_share : AttackModel and float, optional
        What learns from spoofing attacks, and their assumed share among non-clients. Without it,
        attacks take no part in fitting.
    experts : list of str, optional
        Declares the columns to fuse, whatever they are called. The default infers them.
    new_clients : bool
        Declares that nobody who is scored is a development client, whatever the ids say.
    shifted : bool
        Declares that the scores to be fused are meant to lie elsewhere than in development.

    Attributes
    ----------
    experts_, clients_
        The fused columns, and the claimed ids of the development set.
    verifiers_
        The experts that the rule reads: all, but for any that only detects attacks.
    scaling_, sources_, rule_
        The fitted steps.
    development_
        The fused client and impostor scores that thresholds are set on.

    Examples
    --------
    >>> import scorefusion as sf
    >>> from scorefusion.rules import Mean
    >>> scores = {"face": [9, 4, 5, 1], "voice": [5, 9, 1, 6]}
    >>> table = sf.score_table(None, None, [1, 1, 0, 0], scores)
    >>> fusion = sf.Fusion([sf.Original(), sf.Margin()], Mean()).fit(table)
    >>> fusion.predict(table, alpha=0.5)
    array([ True,  True, False, False])
    """

    attacks_: Any

    def __init__(
        self,
        sources: Sequence[PerExpert],
        rule: Any,
        *,
        scaling: Sequence[PerExpert] | None = None,
        threshold: Callable[..., Any] = wer_threshold,
        held_out: int | None = None,
        attacks: Any = None,
        attack_share: float | None = None,
        experts: Sequence[str] | None = None,
        new_clients: bool = False,
        shifted: bool = False,
    ) -> None:
        self.sources = sources
        self.rule = rule
        self.scaling = scaling
        self.threshold = threshold
        self.held_out = held_out
        self.attacks = attacks
        self.attack_share = attack_share
        self.experts = experts
        self.new_clients = new_clients
        self.shifted = shifted

    # The method: fit, fuse, set a threshold, decide.

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Fit on a development table, or on an array with a column for each expert and labels y."""
        development = self._checked_development(table, y)
        fused = self._learn_from_usable(development)  # y_COM of each access, from _learn below
        if folds := self._folds_to_hold_out(fused, development):  # never for the papers' rules
            fused = self.held_out_scores(development, inner_folds(development, folds))
        self._keep_for_thresholds(fused, development)
        return self

    def decision_function(self, table: pd.DataFrame) -> Floats:
        """y_COM of each access, higher for a client. Compare it with ``threshold_at``, not 0."""
        return self._fused(self._checked_evaluation(table))

    def threshold_at(self, alpha: ArrayLike) -> Any:
        """The threshold for one alpha or several, from the fused development scores."""
        check_is_fitted(self)
        client, impostor = self.development_
        return self.threshold(client, impostor, alpha)

    def predict(self, table: pd.DataFrame, alpha: float = 0.5) -> Any:
        """Whether each access is accepted (A, eq. 1), when false acceptances weigh ``alpha``.

        A system fitted with other labels ``y`` than 0 and 1 answers in those labels.
        """
        accepted = self.decision_function(table) > self.threshold_at(alpha)
        return self.classes_.take(accepted)

    def features(self, table: pd.DataFrame) -> Floats:
        """What the rule sees: the first expert's sources in order, then the second's, and so on."""
        return self._features(self._checked_evaluation(table))

    # Its steps, on arrays that have been checked.

    def _derive(self, accesses: Accesses, fitting: bool = False) -> list[Accesses]:
        """source(scaled y_i), for each source and each expert i."""
        scaled = accesses.finite(self.limits_)
        for step in self.scaling_:
            scaled = run_step(step, scaled, fitting, is_scaling=True)
        return [run_step(source, scaled, fitting) for source in self.sources_]

    def _features(self, accesses: Accesses) -> Floats:
        """Those columns side by side: what the rule is given."""
        return side_by_side(self._derive(accesses), self.verifiers_)

    def _learn(self, training: Accesses, rule: Any) -> Floats:
        """Fit the scaling, the sources and the rule. Returns y_COM of the training accesses."""
        self._start_afresh(training)
        derived = self._derive(training, fitting=True)
        features = side_by_side(derived, self.verifiers_)  # without attacks, every expert
        self.rule_ = fit_rule(rule, features, derived, training)  # a copy, fitted on features
        return apply_rule(self.rule_, features, for_messages=training)

    def _fused(self, accesses: Accesses) -> Floats:
        """y_COM where an access can be scored, and ``REJECTED`` elsewhere."""
        features = self._features(accesses)
        usable = self._usable(accesses)
        fused = np.full(len(accesses), REJECTED)
        if usable.any():
            kept = features if usable.all() else features[usable]  # a copy only where needed
            fused[usable] = apply_rule(self.rule_, kept, for_messages=accesses)
        return self.attacks_.combine(fused, accesses) if self.attacks_ else fused

    # Beyond the papers: failures, attacks, and rules that memorise.

    def _usable(self, accesses: Accesses) -> Bools:
        """The accesses on which no expert failed, and that some verifier scored."""
        return ~accesses.rejected & ~accesses.select(self.verifiers_).rejected

    def _learn_from_usable(self, development: Accesses) -> Floats:
        """``_learn`` without failures and attacks, then fit any attack model. NaN is left out."""
        self.experts_ = list(development.experts)
        self.n_features_in_ = len(self.experts_)
        self.verifiers_ = self.experts_
        rule = self.rule
        if self.attacks is not None and development.rows.is_attack.any():
            self.verifiers_ = self.attacks.verifiers(development)
            rule = self.attacks.rising(rule)
        usable = self._usable(development)
        is_training = usable & ~development.rows.is_attack
        training = development.take(is_training).select(self.verifiers_)
        guards.need_classes(development, training)
        fused = np.full(len(development), np.nan)
        fused[is_training] = self._learn(training, rule)
        if self.attacks is not None and (usable & ~is_training).any():
            self._fit_attacks(fused, development)
        return fused

    def _fit_attacks(self, fused: Floats, development: Accesses) -> None:
        """Fit the attack model, and let it revise the ``fused`` development scores in place."""
        is_attack = development.rows.is_attack
        fused[is_attack] = self._fused(development.take(is_attack))
        usable = self._usable(development)
        scored = development.take(usable)
        is_llr = self.threshold is bayes_threshold
        self.attacks_ = clone(self.attacks).fit(scored, fused[usable], is_llr, self.attack_share)
        fused[usable] = self.attacks_.combine(fused[usable], scored)

    def _folds_to_hold_out(self, fused: Floats, development: Accesses) -> int:
        if self.held_out is not None:
            return self.held_out
        return INNER_FOLDS if guards.memorises(self.rule_, fused, development) else 0

    def held_out_scores(self, development: Accesses, fold: Ints) -> Floats:
        """Each development access, fused by a copy of this system fitted on the other folds."""
        fused = np.empty(len(development))
        for number in np.unique(fold):
            is_held_out = fold == number
            fitted_on_others = clone(self)
            fitted_on_others._learn_from_usable(development.take(~is_held_out))
            everyone = fitted_on_others._fused(development)  # T-Norm needs every row
            fused[is_held_out] = everyone[is_held_out]
        return fused

    def _keep_for_thresholds(self, fused: Floats, development: Accesses) -> None:
        fused[development.rejected] = np.nan
        self.fused_ = fused  # for each development access; NaN where it took no part
        rows = development.rows
        counts = fused > REJECTED
        others = fused[counts & rows.is_impostor]
        if self.attacks_:
            others = self.attacks_.mixture(others, fused[counts & rows.is_attack])
        self.development_ = fused[counts & rows.is_client], others

    # The door: what is checked, once, of each table.

    def _checked_development(self, table: pd.DataFrame, y: ArrayLike | None) -> Accesses:
        if isinstance(table, pd.DataFrame):
            table = guards.settled(table, self.experts)
        development = Accesses.of(table, y, labelled=True)
        development = development.select(self.experts or development.experts)
        guards.need_experts(development, self.sources, self.rule)
        self.classes_ = np.array([False, True]) if y is None else class_names(y, as_labels(y))
        self.clients_ = development.rows.claimed.categories
        self.ranges_ = guards.ranges(development)
        return development

    def _checked_evaluation(self, table: pd.DataFrame) -> Accesses:
        check_is_fitted(self)
        if isinstance(table, pd.DataFrame) and not is_by_position(self.experts_):
            table = with_experts(table, self.experts_)
        accesses = as_fitted(self, table, self.experts_).select(self.experts_)
        if not self.shifted:
            guards.need_same_scale(self.ranges_, accesses)
        if self.new_clients:
            return accesses.of_new_clients()
        guards.need_same_ids(self.clients_, accesses, self._features)
        return accesses

    # What scikit-learn, ``run`` and pickle ask for.

    @property
    def takes_arrays(self) -> bool:
        """Whether ``run`` may hand over ``Accesses``, which it has checked, for a table."""
        return not overrides(self, Fusion, {"fit", "decision_function"})

    def _step_lists(self) -> dict[str, Sequence[Any]]:
        scaling = [Scale()] if self.scaling is None else self.scaling
        return {"scaling": scaling, "sources": self.sources}

    def _start_afresh(self, training: Accesses) -> None:
        self.limits_ = {name: expert.limits for name, expert in training.experts.items()}
        self.scaling_ = clone(list(self._step_lists()["scaling"]))
        self.sources_ = clone(list(self.sources))
        self.attacks_ = None

    def score(self, X: Any, y: ArrayLike | None = None, sample_weight: Any = None) -> float:
        """The share of right decisions at alpha 0.5, against ``y`` or the table's own labels."""
        is_client = as_labels(checked(X, labelled=True)["is_client"] if y is None else y)
        return accuracy_score(is_client, as_labels(self.predict(X)), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = getattr(self.rule, "takes_missing", False)
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"scorefusion_version": scorefusion.__version__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("scorefusion_version", None) is None:
            raise pickle.UnpicklingError(
                "This system was saved by scorefusion 0.3 or earlier. After `import scorefusion."
                "migration`, load it inside `with scorefusion.migration.old_names():`."
            )
        super().__setstate__(state)
