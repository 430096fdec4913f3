"""Client-dependent score normalisation: Z-Norm and F-Norm."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from scorefusion.features.base import PerExpert, per_access
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Bools, Floats

BETAS = (np.arange(11) / 10).tolist()


class ClassStatistics(NamedTuple):
    """One class's scores: ``mean``, ``std`` and ``count`` by claimed client, and overall."""

    clients: pd.DataFrame
    mean: float
    std: float

    @classmethod
    def of(cls, y: Floats, claimed: pd.Categorical) -> ClassStatistics:
        """Summarise the scores ``y`` of one class."""
        clients = pd.Series(y).groupby(claimed, observed=True).agg(["mean", "std", "count"])
        clients.index = clients.index.astype("str")
        return cls(clients, float(y.mean()), float(y.std()))

    def means(self, claimed: pd.Categorical) -> Floats:
        """The claimed client's mean for each access, or the global mean where it has none."""
        return per_access(self.clients["mean"], claimed, self.mean)

    def means_without(self, y: Floats, claimed: pd.Categorical) -> Floats:
        """The same for the summarised scores ``y``, each left out of its own client's mean."""
        n = per_access(self.clients["count"], claimed, 1)
        of_the_others = (n * self.means(claimed) - y) / np.maximum(n - 1, 1)
        return np.where(n > 1, of_the_others, self.mean)


class ZNorm(PerExpert):
    """(y - mu_I(j)) / sigma_I(j), from the impostor scores against the claimed client j.

    The global statistics stand in for any that a client lacks, and for a spread of zero.

    Examples
    --------
    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(list("aaaa"), None, [1, 0, 0, 0], {"face": [8, 0, 2, 4]})
    >>> ZNorm().fit_transform(table)["face"].tolist()
    [3.0, -1.0, 0.0, 1.0]
    """

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> ClassStatistics:
        if np.ptp(y[~is_client]) == 0:
            raise ValueError("every impostor score is the same, so Z-Norm has no unit.")
        return ClassStatistics.of(y[~is_client], claimed[~is_client])

    def apply(self, learned: ClassStatistics, y: Floats, claimed: pd.Categorical) -> Floats:
        spread = learned.clients["std"]
        sigma_i_j = per_access(spread[spread > 0], claimed, learned.std)
        return (y - learned.means(claimed)) / sigma_i_j


class FNormModel(NamedTuple):
    """What F-Norm learns about one expert."""

    client: ClassStatistics
    impostor: ClassStatistics
    beta: float


class FNorm(PerExpert):
    """F-Norm (the PKI paper, eq. 1-3) moves and stretches a score y for its claimed client j:

        yF = A(j) (y - B(j))
        A(j) = 2a / (beta (mu_C(j) - mu_I(j)) + (1 - beta) (mu_C - mu_I))
        B(j) = gamma mu_I(j) + (1 - gamma) mu_I

    mu_C(j) and mu_I(j) are the means of the development client and impostor scores that claim j,
    and mu_C and mu_I those over all clients. A mean that a client lacks is replaced by the global
    one. The paper's eq. 8 swaps A(j) and B(j); this follows eq. 1. As for any ``PerExpert``,
    ``fit`` calls ``learn`` on each expert's scores, and ``transform`` calls ``apply``.

    Parameters
    ----------
    beta : float in [0, 1], optional
        How far a client's own gap is trusted. The default takes, for each expert, the smallest of
        0, 0.1 ... 1 that minimises the development EER. That grid and that measure are our choice.
    gamma : float in [0, 1]
        How far a client's own impostor mean is trusted.
    a : float
        Half the gap that is wanted between the classes.
    cross_fit : bool
        The default is the published method. With ``True``, **fit_transform(table) differs from
        fit(table).transform(table)**, as for scikit-learn's TargetEncoder: it leaves each
        development client score out of its own mu_C(j), and beta is searched on those scores.
    floor : float
        A(j)'s denominator is kept at or above this share of mu_C - mu_I, since at zero it would
        blow scores up, and below zero reverse their order. The paper leaves that open.

    Attributes
    ----------
    learned_ : dict
        For each expert, its ``client`` and ``impostor`` means, and its ``beta``.

    Examples
    --------
    ``transform`` returns the table, with yF in place of each expert's y.

    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(list("aabb"), None, [1, 0, 1, 0], {"face": [5, 1, 1, 0]})
    >>> FNorm(beta=1).fit_transform(table)["face"].tolist()
    [2.0, 0.0, 2.0, 0.0]
    """

    def __init__(
        self,
        beta: float | None = None,
        gamma: float = 1.0,
        *,
        a: float = 1.0,
        cross_fit: bool = False,
        floor: float = 0.1,
    ) -> None:
        self.beta = beta
        self.gamma = gamma
        self.a = a
        self.cross_fit = cross_fit
        self.floor = floor

    # The method: the paper's equations, and what they need from the development scores.

    def apply(self, learned: FNormModel, y: Floats, claimed: pd.Categorical) -> Floats:
        """yF (eq. 1)."""
        A, B = self.terms(learned, claimed)
        return A * (y - B)

    def _A_and_B(self, model: FNormModel, mu_c_j: Floats, mu_i_j: Floats) -> tuple[Floats, Floats]:
        """A(j) (eq. 2) and B(j) (eq. 3)."""
        mu_c = model.client.mean
        mu_i = model.impostor.mean
        gap = model.beta * (mu_c_j - mu_i_j) + (1 - model.beta) * (mu_c - mu_i)
        A = 2 * self.a / np.maximum(gap, self.floor * (mu_c - mu_i))
        B = self.gamma * mu_i_j + (1 - self.gamma) * mu_i
        return A, B

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> FNormModel:
        """The means of both classes, by client and overall, and the beta with the lowest EER."""
        client = ClassStatistics.of(y[is_client], claimed[is_client])
        impostor = ClassStatistics.of(y[~is_client], claimed[~is_client])
        self._check(client, impostor)
        if self.beta is not None:
            return FNormModel(client, impostor, self.beta)

        mu_c_j = self._training_mu_c_j(client, y, is_client, claimed)
        mu_i_j = impostor.means(claimed)

        def development_eer(model: FNormModel) -> float:
            A, B = self._A_and_B(model, mu_c_j, mu_i_j)
            y_f = A * (y - B)
            scores = SortedScores(y_f[is_client], y_f[~is_client], lowest=np.inf)  # exact, quicker
            return round(scores.eer(), 14)  # rounding errors must not break a tie

        return min((FNormModel(client, impostor, beta) for beta in BETAS), key=development_eer)

    def terms(self, learned: FNormModel, claimed: pd.Categorical) -> tuple[Floats, Floats]:
        """A(j) and B(j) for each claimed id, given one expert's entry of ``learned_``."""
        j = pd.Categorical(claimed)
        return self._A_and_B(learned, learned.client.means(j), learned.impostor.means(j))

    # Cross-fitting, and what is refused.

    is_steady = False  # one odd client can move beta, and the bootstrap allows for that

    def apply_in_training(
        self, learned: FNormModel, y: Floats, is_client: Bools, claimed: pd.Categorical
    ) -> Floats:
        # What fit_transform gives the development scores. Without cross_fit, it equals apply.
        mu_c_j = self._training_mu_c_j(learned.client, y, is_client, claimed)
        A, B = self._A_and_B(learned, mu_c_j, learned.impostor.means(claimed))
        return A * (y - B)

    def _training_mu_c_j(
        self, client: ClassStatistics, y: Floats, is_client: Bools, claimed: pd.Categorical
    ) -> Floats:
        mu_c_j = client.means(claimed)
        if self.cross_fit:
            mu_c_j[is_client] = client.means_without(y[is_client], claimed[is_client])
        return mu_c_j

    def _check(self, client: ClassStatistics, impostor: ClassStatistics) -> None:
        if not (0 <= (self.beta or 0) <= 1 and 0 <= self.gamma <= 1):
            raise ValueError(f"beta and gamma must lie in [0, 1], not {self.beta}, {self.gamma}.")
        if self.a <= 0 or self.floor <= 0:
            raise ValueError(f"a and floor must be positive, not {self.a}, {self.floor}.")
        if client.mean <= impostor.mean:
            raise ValueError("clients score no higher than impostors. Negate distances first.")
