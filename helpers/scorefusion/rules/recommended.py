"""The recommended system: known clients get their own statistics, and the others do without."""

import warnings
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from scorefusion.features.base import FallbackWarning, PerExpert, claims, labelled, per_access
from scorefusion.features.shrinkage import ClientLLR, ClientSource, Profile
from scorefusion.rules.attacks import AttackAware
from scorefusion.rules.tied import TiedLLR
from scorefusion.scores.labels import as_ids
from scorefusion.scores.table import Bools, Floats


class PositivePart(PerExpert):
    """max(y, 0), so that evidence for a claim and evidence against it can weigh differently.

    A client's poor sample gives a very low score more often than an impostor gets a very high one.

    >>> PositivePart().apply(None, np.array([-2.0, 3.0]), None)
    array([0., 3.])
    """

    def apply(self, learned: None, y: Floats, claimed: pd.Categorical) -> Floats:
        return np.maximum(y, 0)


class PooledLLR(PerExpert):
    """``ClientLLR`` with one Gaussian for all client scores and one for all impostor scores.

    >>> table = pd.DataFrame({"is_client": [True, True, False, False], "y": [1.0, 3, -1, 1]})
    >>> PooledLLR().fit_transform(table)["y"].tolist()
    [0.0, 4.0, -4.0, 0.0]
    """

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Profile:
        client, impostor = y[is_client], y[~is_client]
        mu_c, mu_i, var_c, var_i = client.mean(), impostor.mean(), client.var(), impostor.var()
        floor = (var_c + var_i) / 20 + (mu_c - mu_i) ** 2 / 1e4 or 1.0
        return Profile(mu_c, mu_i, max(var_c, floor), max(var_i, floor))

    def apply(self, learned: Profile, y: Floats, claimed: pd.Categorical) -> Floats:
        return ClientLLR().feature(y, learned)


class Recommended(AttackAware):
    """The ``Fusion`` behind ``system("recommended")``. ``docs/recommended.md`` has the method.

    With a ``TiedLLR`` as its rule, it differs in two ways. Where an access claims no client that
    development knew, the features of each ``ClientSource`` are missing, so the rule scores it by a
    fit without them. And the rule is told which features are whose, and which accesses claim the
    same client.

    Fitted, it also has ``clients_``, the known claimed ids.
    """

    def fit_features(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Floats:
        table = labelled(table, y)
        claimed = claims(table).remove_unused_categories()
        self.clients_ = claimed.categories
        rank = pd.factorize(as_ids(self.clients_), sort=True)[0]
        self._groups = np.append(rank, -1)[claimed.codes]
        return super().fit_features(table)

    def fit_rule(self, features: Floats, is_client: Bools) -> Self:
        if not isinstance(self.rule, TiedLLR):
            return super().fit_rule(features, is_client)
        groups = self._groups if len(self._groups) == len(features) else None
        layout = len(self.experts_), len(self._per_expert())
        self.rule_ = clone(self.rule).fit(
            features, is_client, groups, layout if layout[1] else None
        )
        fused = self._fuse(features)
        self.classes_ = np.array([False, True])
        self.development_ = fused[is_client], fused[~is_client]
        return self

    def _per_expert(self) -> list[PerExpert]:
        return [source for source in self.sources_ if isinstance(source, PerExpert)]

    def _features(self, table: pd.DataFrame, fitting: bool) -> Floats:
        personal = [isinstance(source, ClientSource) for source in self._per_expert()]
        if all(personal) or not any(personal) or not isinstance(self.rule, TiedLLR):
            return super()._features(table, fitting)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* shrinkage uses", FallbackWarning)
            features = super()._features(table, fitting)
        unknown = per_access(pd.Series(0.0, self.clients_), claims(table), 1) == 1
        if unknown.any() and len(self.clients_) and not fitting:
            warnings.warn(
                f"For {unknown.sum()} of {len(table)} accesses the claimed client is unknown in "
                "development: they are scored without client statistics.",
                FallbackWarning,
                stacklevel=4,
            )
        columns = np.flatnonzero(np.tile(personal, len(self.experts_)))
        features[np.ix_(unknown, columns)] = np.nan
        return features
