"""Client-dependent sources that trust a client's own scores as far as the data warrants."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorefusion.features.base import PerExpert, per_access, take
from scorefusion.scores.accesses import Rows
from scorefusion.scores.table import Bools, Floats, Ints

MISSING = -1  # pandas' code for a missing id


class Estimate(NamedTuple):
    """A statistic of each known client, of an unknown one, and of each value when held out."""

    known: Floats
    default: float
    held_out: Floats


def shrunk(values: Floats, client: Ints, clients: int) -> Estimate:
    """Each client's mean, shrunk towards the overall mean by empirical Bayes:

        mu(j) = overall + beta(j) (mean of j's n values - overall)
        beta(j) = n between / (n between + within)

    ``between`` and ``within`` are the ``variances``. A value whose ``client`` number is ``MISSING``
    counts in the overall mean alone.

    >>> shrunk(np.array([0.0, 2, 4, 6]), np.array([0, 0, 1, 1]), clients=3).known
    array([1.25, 4.75, 3.  ])
    """
    overall = float(values.mean())
    deviations = values - overall
    named = client != MISSING
    between, within = variances(deviations[named], client[named])

    def mu(n: Ints, excess: Floats) -> Floats:  # of n values, whose deviations add up to the excess
        weight = n * between + within
        shift = between * excess / np.where(weight > 0, weight, 1)
        return overall + np.where(n > 0, shift, 0)

    counts = np.bincount(client[named], minlength=clients)
    excess = np.bincount(client[named], deviations[named], clients).astype(float)
    others = take(counts - 1, client, default=0)
    their_excess = take(excess, client, default=0) - deviations
    return Estimate(mu(counts, excess), overall, mu(others, their_excess))


def variances(values: Floats, client: Ints) -> tuple[float, float]:
    """The variance between the clients' true means, and that within one client's values.

    Both come from a one-way analysis of variance. If no client has two values the two cannot be
    told apart, and the first is 0.

    >>> variances(np.array([0.0, 2, 4, 6]), np.array([0, 0, 1, 1]))
    (7.0, 2.0)
    """
    counts = np.bincount(client)
    total = values.size
    people = np.count_nonzero(counts)
    if not 1 < people < total:
        return 0.0, 1.0
    own_mean = np.bincount(client, values)[client] / counts[client]
    within = ((values - own_mean) ** 2).sum() / (total - people)
    typical_count = (total - (counts**2).sum() / total) / (people - 1)
    between = (total * own_mean.var() / (people - 1) - within) / typical_count
    return max(float(between), 0.0), float(within)


class Profile(NamedTuple):
    """The Gaussians expected of a claim: mu_C(j), mu_I(j), sigma_C^2 and sigma_I(j)^2."""

    mu_c: Any
    mu_i: Any
    var_c: Any
    var_i: Any


class Profiles(NamedTuple):
    """What is learned about one expert: a row for each known client, and a profile for the rest."""

    clients: pd.DataFrame
    default: Profile

    def of(self, claimed: pd.Categorical) -> Profile:
        """The profile of each access's claimed client."""
        return Profile._make(
            per_access(self.clients[name], claimed, default)
            for name, default in self.default._asdict().items()
        )


class ClientSource(PerExpert):
    """Base of the sources built on shrunk client statistics. A subclass writes ``feature``.

    Accesses that are much alike count as one observation: a client's own accesses in one
    ``info:session``, or a good day would pass for a good client, and one impostor's attempts on one
    client. Only fitting reads sessions and true ids.

    **fit_transform(table) differs from fit(table).transform(table)**: it leaves each observation
    out of its own client's statistics, so that a rule learns how far to trust them on new accesses.

    Parameters
    ----------
    unknown : {"global", "missing"}
        What a claim of a client who is unknown in development gets: the ``"global"`` statistics, or
        a ``"missing"`` feature, for a rule that can then do without it.
    one_day : bool
        Whether a client's accesses that name no session count as one session, or as one each.
        Scores cannot tell which is true. ``True`` is the cautious answer.

    Examples
    --------
    >>> class AboveImpostors(ClientSource):
    ...     def feature(self, y, profile):
    ...         return y - profile.mu_i
    >>> table = pd.DataFrame({"claimed_id": "a", "is_client": [1, 0, 0], "y": [5.0, 1, 3]})
    >>> AboveImpostors().fit(table).transform(table)["y"].tolist()
    [3.0, -1.0, 1.0]
    """

    def __init__(self, unknown: str = "global", one_day: bool = False) -> None:
        self.unknown = unknown
        self.one_day = one_day

    def feature(self, y: Floats, profile: Profile) -> Floats:
        """The source's value for each score, given its claimed client's profile."""
        raise NotImplementedError

    def train(self, y: Floats, rows: Rows) -> tuple[Profiles, Floats]:
        claimed = rows.claimed
        session = rows.session + 1 if self.one_day else rows.session  # MISSING becomes a session
        group = np.where(rows.is_client, session, rows.true)
        observation = _observations(claimed.codes.astype(int), group)
        known, default, held_out = _profiles(y, rows.is_client, claimed, observation)
        learned = Profiles(pd.DataFrame(known._asdict(), index=claimed.categories), default)
        return learned, self._if_known(self.feature(y, held_out), learned, claimed)

    def apply(self, learned: Profiles, y: Floats, claimed: pd.Categorical) -> Floats:
        return self._if_known(self.feature(y, learned.of(claimed)), learned, claimed)

    def _if_known(self, values: Floats, learned: Profiles, claimed: pd.Categorical) -> Floats:
        if self.unknown not in ("global", "missing"):
            raise ValueError(f"unknown must be 'global' or 'missing', not {self.unknown!r}.")
        if self.unknown == "global":
            return values
        own_mean = per_access(learned.clients["mu_c"], claimed, np.nan)
        return np.where(np.isnan(own_mean), np.nan, values)


class ClientMean(ClientSource):
    """mu_C(j), the score expected of the claimed client. It ignores the access's own score.

    ``shrunk`` has the formula, and ``ClientSource`` the parameters.

    Examples
    --------
    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(list("aabbab"), None, [1, 1, 1, 1, 0, 0], {"y": [0, 2, 4, 6, -5, -6]})
    >>> ClientMean().fit(table).transform(table)["y"].tolist()
    [1.25, 1.25, 4.75, 4.75, 1.25, 4.75]
    """

    def feature(self, y: Floats, profile: Profile) -> Floats:
        return profile.mu_c


class ShrunkZ(ClientSource):
    """(y - mu_I(j)) / sigma_I(j): Z-Norm with the impostors' mean and variance both shrunk.

    ``ClientSource`` has the parameters.

    Examples
    --------
    >>> ShrunkZ().feature(np.array([7.0]), Profile(mu_c=9, mu_i=1, var_c=1, var_i=4))
    array([3.])
    """

    def feature(self, y: Floats, profile: Profile) -> Floats:
        return (y - profile.mu_i) / np.sqrt(profile.var_i)


class ClientLLR(ClientSource):
    """log N(y; mu_C(j), sigma_C^2) - log N(y; mu_I(j), sigma_I(j)^2) for the claimed client j.

    With unequal variances that parabola turns back on itself, and would reward a very low score
    or punish a very high one. So y is held between mu_I(j) - sigma_I(j) and mu_C(j) + sigma_C.
    ``ClientSource`` has the parameters.

    Examples
    --------
    >>> ClientLLR().feature(np.array([0.0, 1, 2, 9]), Profile(mu_c=2, mu_i=0, var_c=1, var_i=1))
    array([-2.,  0.,  2.,  4.])
    """

    def feature(self, y: Floats, profile: Profile) -> Floats:
        mu_c, mu_i, var_c, var_i = profile
        y = y.clip(mu_i - np.sqrt(var_i), mu_c + np.sqrt(var_c))
        from_impostors = (y - mu_i) ** 2 / var_i
        from_client = (y - mu_c) ** 2 / var_c
        return (from_impostors - from_client + np.log(var_i / var_c)) / 2


def floored(profile: Profile, pooled: Profile) -> Profile:
    """The profile with no variance far below what the ``pooled`` profile leads one to expect.

    Tied or very few scores can show no spread at all, which would make any other score absurd.
    """
    gap = pooled.mu_c - pooled.mu_i
    floor = (pooled.var_c + pooled.var_i) / 20 + gap**2 / 1e4 or 1.0
    return profile._replace(
        var_c=np.maximum(profile.var_c, floor), var_i=np.maximum(profile.var_i, floor)
    )


def _observations(client: Ints, group: Ints) -> Ints:
    """A number for each access, which it shares with those of the same client and group."""
    pair = client * (int(group.max()) + 1) + group
    alone = pair.max() + 1 + np.arange(len(client))
    return np.where((client == MISSING) | (group == MISSING), alone, pair)


def _profiles(
    y: Floats, is_client: Bools, claimed: pd.Categorical, observation: Ints
) -> list[Profile]:
    """The profiles of the known clients, of an unknown one, and of each access when held out."""
    client = claimed.codes

    def shrink(values: Floats, rows: Bools) -> Estimate:
        number, _ = pd.factorize(observation[rows])
        means = np.bincount(number, values[rows]) / np.bincount(number)
        owner = np.empty(means.size, dtype=int)
        owner[number] = client[rows]
        known, default, without = shrunk(means, owner, len(claimed.categories))
        held_out = take(known, client, default)
        held_out[rows] = without[number]
        return Estimate(known, default, held_out)

    mu_c = shrink(y, is_client)
    mu_i = shrink(y, ~is_client)
    var_c = np.mean((y - mu_c.held_out)[is_client] ** 2)
    var_i = shrink((y - mu_i.held_out) ** 2, ~is_client)
    known = Profile(mu_c.known, mu_i.known, var_c, var_i.known)
    default = Profile(mu_c.default, mu_i.default, var_c, var_i.default)
    held_out = Profile(mu_c.held_out, mu_i.held_out, var_c, var_i.held_out)
    return [floored(profile, default) for profile in (known, default, held_out)]
