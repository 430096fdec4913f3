"""A fusion rule whose score is a log-likelihood ratio."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from scorefusion.rules.base import Rule
from scorefusion.scores.table import Bools, Floats


class LLR(Rule):
    """Ridge logistic regression, with the prior taken back out of its log-odds.

    On M standardised features, with s = w x + b + logit(prior), it minimises

        prior mean_C log(1 + exp(-s)) + (1 - prior) mean_I log(1 + exp(s)) + lambda |w|^2 / 2

    where lambda = penalty M (1 / NC + 1 / NI): more features, or fewer accesses, are held back
    harder. The fused score is w x + b. At ``prior=0.5`` the loss is Cllr; the default leans on the
    impostors, who are usually the better sampled class. A constant feature gets weight 0.

    The true LLR between N(1, 1) and N(-1, 1) is 2 x:

    >>> x = np.random.default_rng(0).normal(size=(20_000, 1)) + np.repeat([[1], [-1]], 10_000, 0)
    >>> LLR().fit(x, np.arange(20_000) < 10_000).decision_function([[1], [-2]]).round()
    array([ 2., -4.])
    """

    def __init__(self, prior: float = 0.25, penalty: float = 0.001) -> None:
        self.prior = prior
        self.penalty = penalty

    def learn(self, X: Floats, is_client: Bools) -> None:
        if not (0 < self.prior < 1 and self.penalty > 0):
            raise ValueError(
                f"prior must lie in (0, 1) and penalty above 0, not {self.prior}, {self.penalty}."
            )
        nc, ni = np.count_nonzero(is_client), np.count_nonzero(~is_client)
        if not (nc and ni):
            raise ValueError(f"Fitting needs both classes, not {nc} clients and {ni} impostors.")
        weights = np.where(is_client, self.prior / nc, (1 - self.prior) / ni)
        centre = weights @ X
        X = X - centre
        spread = np.sqrt(weights @ X**2)
        spread[spread <= 1e-9 * np.abs(centre)] = np.inf
        X /= spread
        self.coef_, self.intercept_ = np.zeros(X.shape[1]), 0.0
        if np.abs(X[is_client].mean(axis=0)).max() < 1e-6:  # w = 0 is optimal: nothing to solve
            return
        ridge = self.penalty * X.shape[1] * (1 / nc + 1 / ni)
        model = LogisticRegression(solver="newton-cholesky", tol=1e-6)
        model.fit(X, is_client, sample_weight=weights / ridge)  # against its own penalty of 1
        self.coef_ = model.coef_[0] / spread
        self.intercept_ = float(model.intercept_[0] - self.coef_ @ centre - logit(self.prior))
