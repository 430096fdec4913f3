"""A rule that ties the experts' weights together, as tightly as held-out clients ask for."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, logit, softmax

from scorefusion.rules.likelihood import LLR, class_weights, filled, scarcity
from scorefusion.scores.accesses import Rows
from scorefusion.scores.labels import need_both_classes
from scorefusion.scores.table import Bools, Floats, Ints

FOLDS = 5
MOST_REFITTED = 6  # experts; with more, nearly every access with a gap would need its own fit


class Linear(NamedTuple):
    """The LLR X coef + intercept, and the share that each strength of tie has in it."""

    coef: Floats
    intercept: float
    shares: Floats


class TiedLLR(LLR):
    """Logistic regression whose weights are shrunk towards a mean of the experts, not to zero.

    The columns are M experts' S sources, expert by expert, each expert's score first. The weight
    of expert i's source s is

        w(i, s) = d(i) common(s) + own(i, s)

    where d, of length 1, is proportional to each expert's gap in units of its spread within a
    class. Any further column has an own weight alone. The loss is that of ``LLR``, with
    lambda |w|^2 replaced by

        (number of own weights) (1 / NC + 1 / NI) (penalty |common|^2 + tie |own|^2)

    Few errors say little about the weights, so ``own`` then stays small and the rule is nearly a
    weighted mean. It is fitted once for each of ``ties``, and the fits are averaged with shares
    proportional to exp(-held-out loss). That loss is summed over five folds of clients, each
    held out by one Newton step away from the whole fit.

    An access that lacks a source for every expert is scored by a rule fitted without that source.
    Likewise one that lacks any column, if there are no more than ``MOST_REFITTED`` experts would
    have. Other gaps are filled as in ``LLR``. So the fitted rule keeps its training features.

    Parameters
    ----------
    prior : float
        The clients' share of the loss. It is taken back out of the fused score.
    penalty : float
        How hard the common weights are held back.
    ties : tuple of float
        How hard the own weights are, in each of the fits.
    most_free : int
        With more experts than this, only their scores have own weights, and no other source. The
        fit then takes a time in step with the experts, up to the ``most_experts`` of a ``Fusion``.
    rising : bool
        Fit again without any column that got a negative weight, until none has one.

    Examples
    --------
    The true LLR between N(1, 1) and N(-1, 1) is 2 x:

    >>> x = np.random.default_rng(0).normal(size=(20_000, 1)) + np.repeat([[1], [-1]], 10_000, 0)
    >>> TiedLLR().fit(x, np.arange(20_000) < 10_000).decision_function([[1], [-2]]).round()
    array([ 2., -4.])
    """

    most_experts = 300

    def __init__(
        self,
        prior: float = 0.15,
        penalty: float = 0.003,
        ties: tuple[float, ...] = (0.2, 0.02, 0.002, 0.0002),
        most_free: int = 30,
        rising: bool = False,
    ) -> None:
        self.prior = prior
        self.penalty = penalty
        self.ties = ties
        self.most_free = most_free
        self.rising = rising

    def fit_rows(self, X: Floats, rows: Rows, layout: tuple[int, int]) -> Self:
        """Folds hold out whole clients. Columns beyond the ``layout``'s belong to no expert."""
        self.groups_ = rows.claimed.codes
        self.layout_ = layout if all(layout) else (X.shape[1], 1)
        return super().fit_rows(X, rows, layout)

    def learn(self, X: Floats, is_client: Bools) -> None:
        if not len(self.ties) or min(self.penalty, *self.ties) <= 0:
            raise ValueError(f"The penalty and one or more ties must lie above 0, in {self}.")
        need_both_classes(is_client)
        self.seen_: Bools = np.asarray(~np.isnan(X).all(axis=0))
        X = np.where(self.seen_, X, 0)
        self.training_ = filled(X, X, class_weights(is_client, self.prior)), is_client
        self._fits: dict[bytes, Linear] = {}
        self.coef_ = np.zeros(X.shape[1])
        self.coef_[self.seen_], self.intercept_, self.shares_ = self._fitted_on(self.seen_)

    def _unusable(self, missing: Bools) -> Bools:
        """For each access, the columns that its rule is fitted without."""
        experts, sources = self.layout_
        missing = missing | ~self.seen_
        if len(self.seen_) <= MOST_REFITTED * sources:
            return missing
        grid = slice(experts * sources)
        lacks_source = missing[:, grid].reshape(-1, experts, sources).all(axis=1)
        unusable = np.zeros_like(missing)
        unusable[:, grid] = np.tile(lacks_source, experts)
        return unusable | ~self.seen_

    def _fitted_on(self, used: Bools) -> Linear:
        """The rule for these columns. Remembering it changes no score."""
        key = used.tobytes()
        if key not in self._fits:
            self._fits[key] = self._solve(used)
        return self._fits[key]

    def _solve(self, used: Bools, barred: Any = False) -> Linear:
        """The rule for the ``used`` columns, with weight 0 for the ``barred`` among them."""
        X, is_client = self.training_
        weights = class_weights(is_client, self.prior)
        centre = weights @ X
        X = X - centre
        unit, common = self._units_and_common(X, centre, weights, used)
        basis = self._basis(common, used)
        to_coef = basis / np.where(barred, np.inf, unit[used])[:, None]
        X = X[:, used] @ to_coef

        fold = _folds(X, is_client, self.groups_)
        loss = Loss(np.column_stack([X, np.ones(len(X))]), is_client, weights / scarcity(is_client))
        w = np.zeros(loss.X.shape[1])
        fits = []
        held_out = []
        for tie in self.ties:
            ridge = X.shape[1] * _ridge(basis.T @ common, self.penalty, tie)
            ridge = block_diag(ridge, 1e-9)  # the intercept is as good as free
            w = loss.minimum(ridge, w)
            fits.append(w)
            held_out.append(loss.held_out(ridge, w, fold))
        shares = softmax(-np.array(held_out))
        *slopes, intercept = shares @ np.array(fits)
        coef = to_coef @ slopes
        if self.rising and (coef < 0).any():
            return self._solve(used, barred | (coef < 0))
        return Linear(coef, float(intercept - coef @ centre[used] - logit(self.prior)), shares)

    def _units_and_common(
        self, X: Floats, centre: Floats, weights: Floats, used: Bools
    ) -> tuple[Floats, Floats]:
        """Each centred column's unit, and for each source a column of its common weights, d.

        A source is measured in its expert's spread within a class, or in a larger unit if it varies
        more than the score does. One that hardly varies is not magnified, since it is mostly noise.
        """
        experts, sources = self.layout_
        _, is_client = self.training_
        grid = slice(experts * sources)
        scores = np.arange(experts) * sources
        unit = np.sqrt(weights @ X**2)
        varies = unit > 1e-9 * np.abs(centre)
        client = X[:, scores][is_client]
        impostor = X[:, scores][~is_client]
        spread = np.where(varies[scores], unit[scores], 1)
        within = np.maximum(np.sqrt((client.var(axis=0) + impostor.var(axis=0)) / 2), spread / 20)
        unit[grid] = within.repeat(sources) * np.maximum(unit[grid] / spread.repeat(sources), 1)
        unit[~varies] = np.inf
        gap = client.mean(axis=0) - impostor.mean(axis=0)
        d = np.where((varies & used)[scores], gap / within, 0)
        common = np.zeros((X.shape[1], sources))
        common[grid] = np.kron(d[:, None] / (np.linalg.norm(d) or 1), np.eye(sources))
        return unit, common[used]

    def _basis(self, common: Floats, used: Bools) -> Floats:
        """A column for each direction in which the weights may move."""
        experts, sources = self.layout_
        each_alone = np.eye(used.sum())
        if experts <= self.most_free:
            return each_alone
        place = np.flatnonzero(used)
        is_free = (place % sources == 0) | (place >= experts * sources)
        return np.hstack([each_alone[:, is_free], common[:, 1:]])


def _ridge(common: Floats, penalty: float, tie: float) -> Any:
    """The inverse of the weights' prior covariance, I / tie + common common' / penalty."""
    return np.linalg.inv(np.eye(len(common)) / tie + common @ common.T / penalty)


def _folds(X: Floats, is_client: Bools, groups: Ints) -> Ints:
    """Whole groups if enough have client accesses; else rows, dealt in the order of a score."""
    named = np.unique(groups[is_client & (groups >= 0)])
    fold = np.searchsorted(named, groups)
    is_dealt = (groups < 0) | (len(named) < FOLDS)
    if is_dealt.any():
        score = (X @ X[is_client].mean(axis=0)).round(9)
        for rows in (is_client, ~is_client):
            _, rank = np.unique(score[rows], return_inverse=True)
            fold[rows & is_dealt] = rank[is_dealt[rows]]
    return fold % FOLDS


class Loss(NamedTuple):
    """The weighted logistic loss of the log-odds X w on some accesses."""

    X: Floats
    is_client: Bools
    weights: Floats

    def at(self, w: Floats) -> float:
        """Its value."""
        log_odds = self.X @ w
        wrong = np.where(self.is_client, -log_odds, log_odds)
        return float(self.weights @ (np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(wrong)))))

    def derivatives(self, w: Floats) -> tuple[Floats, Floats]:
        """Its slope, and its curvature X' diag(h) X without the many accesses beyond doubt."""
        p = expit(self.X @ w)
        slope = (self.weights * (p - self.is_client)) @ self.X
        h = self.weights * p * (1 - p)
        rows = np.flatnonzero(h > 1e-5 * h.max(initial=0))
        scaled = self.X[rows] * np.sqrt(h[rows])[:, None]
        return slope, scaled.T @ scaled

    def minimum(self, ridge: Floats, w: Floats) -> Floats:
        """Newton's method from w, halving any step that would raise the penalised loss."""

        def penalised(w: Floats) -> Any:
            return self.at(w) + w @ ridge @ w / 2

        cost = penalised(w)
        for _ in range(100):
            slope, curvature = self.derivatives(w)
            slope += ridge @ w
            step = np.linalg.solve(curvature + ridge, slope)
            if slope @ step < 1e-5 * cost:
                return w - step
            for _ in range(30):
                tried = w - step
                tried_cost = penalised(tried)
                if tried_cost <= cost:
                    break
                step /= 2
            w = tried
            cost = tried_cost
        return w

    def held_out(self, ridge: Floats, w: Floats, fold: Ints) -> float:
        """The folds' summed loss, each after a Newton step from w towards the others' minimum."""
        parts = []
        whole = ridge
        for number in range(FOLDS):
            part = Loss._make(column.compress(fold == number, axis=0) for column in self)
            slope, curvature = part.derivatives(w)
            whole = whole + curvature
            parts.append((part, slope, curvature))
        return sum(part.at(w + np.linalg.solve(whole - own, slope)) for part, slope, own in parts)
