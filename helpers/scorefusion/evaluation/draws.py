"""Draw people with replacement, and count accesses under each draw.

A client access counts as often as its client was drawn; an impostor access, as often as its claimed
client times as often as its impostor. Equal ids are one person, in whichever table or role. The
kinds of attack are taken as fixed, so an attack counts as often as the client whom it claims.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from scorefusion.evaluation.limits import NoInterval, Support, effective_people
from scorefusion.scores.labels import as_ids
from scorefusion.scores.table import ID_COLUMNS, Bools, Floats, Ints, memberships

BLOCK = 2_000_000  # numbers worked on at once
NOBODY = 0  # people are numbered from 1, and this number always has weight 1


class People(NamedTuple):
    """For each access: its class, and the two people whose weights multiply to give its own."""

    is_client: Bools
    claimed: Ints
    true: Ints

    def at(self, rows: Any) -> People:
        """These accesses alone."""
        return People._make(column[rows] for column in self)

    def worth(self) -> tuple[float, float]:
        """How many equally active clients, and impostors, these accesses are worth."""
        clients = effective_people(self.claimed[self.is_client])
        return clients, effective_people(self.true[self.true != NOBODY])


class Draws:
    """How often each person of some score tables is drawn: ``weights[person, replicate]``.

    Clients are drawn among clients, and mere impostors among themselves. If the tables are on
    different ``sides``, so are the people who are on one side only, so that each keeps its size.
    """

    def __init__(
        self, tables: Sequence[pd.DataFrame], sides: Sequence[int], replicates: int, seed: Any
    ) -> None:
        if replicates < 2:
            raise ValueError(f"A standard error takes at least 2 replicates, not {replicates}.")
        everyone = _numbered(tables)
        sizes = [len(table) for table in tables]
        table_of = np.arange(len(tables)).repeat(sizes)
        self.people = [everyone.at(table_of == number) for number in range(len(tables))]
        on_side = [everyone.at(np.repeat(sides, sizes) == side) for side in set(sides)]

        numbers = np.arange(1 + max(everyone.claimed.max(), everyone.true.max()))
        is_claimed = np.isin(numbers, everyone.claimed)
        traits = [is_claimed, *(np.isin(numbers, [side.claimed, side.true]) for side in on_side)]
        _, kinds = np.unique(traits, axis=1, return_inverse=True)
        self.weights = np.ones((len(numbers), replicates), np.uint8)
        random = np.random.default_rng(seed)
        for kind in np.unique(kinds[1:]):
            members = np.flatnonzero((kinds == kind) & (numbers != NOBODY))
            for replicate in self.weights.T:
                drawn = random.integers(len(members), size=len(members))
                replicate[members] = np.bincount(drawn, minlength=len(members))

        clients = is_claimed.sum()
        self.description = f"{clients:,} clients and {len(numbers) - 1 - clients:,} impostors"
        fewest_clients, fewest_impostors = np.min([side.worth() for side in on_side], axis=0)
        self.support = Support(fewest_clients, fewest_impostors, self._of_impostors(everyone))
        if not self.support.is_enough:
            raise NoInterval("one person alone shows no spread. Test more clients and impostors")

    def among(self, rows: Bools) -> Support:
        """What an interval rests on, for a metric of these rows of the first table."""
        people = self.people[0].at(rows)
        return Support(*people.worth(), self._of_impostors(people))

    def _of_impostors(self, people: People) -> Ints:
        return self.weights[np.setdiff1d(people.true, NOBODY)]

    def __iter__(self) -> Iterator[Floats]:
        """The weights in blocks [person, replicate], small enough to compute on."""
        step = int(np.clip(BLOCK // len(self.weights), 8, 500))
        for start in range(0, self.weights.shape[1], step):
            yield self.weights[:, start : start + step].astype(np.float32)


def _numbered(tables: Sequence[pd.DataFrame]) -> People:
    """The people of every access, table after table."""
    rows = pd.concat(table.reindex(columns=[*ID_COLUMNS, "attack"]) for table in tables)
    is_client, is_impostor, _ = memberships(rows).values()
    names = as_ids(rows["claimed_id"]).append(as_ids(rows["true_id"]).where(is_impostor))
    codes, _ = pd.factorize(names, sort=True)
    claimed, true = np.split(codes + 1, 2)
    if NOBODY in claimed or NOBODY in true[is_impostor]:
        lacking = "claimed_id" if NOBODY in claimed else "true_id"
        raise NoInterval(
            f"some accesses have no {lacking}, and one person's accesses are too much alike to "
            "count as independent. Say who made each access"
        )
    return People(is_client, claimed, np.where(true == claimed, NOBODY, true))


class Tally:
    """Adds up the weights of accesses by class and level, as [class, level, replicate].

    Accesses that share a level and one person are added before that person's weight is applied,
    so that the weights of single accesses are never formed. The impostors' class comes first.

    >>> people = People(np.array([True, False]), np.array([1, 1]), np.array([0, 2]))
    >>> Tally(people, np.array([1, 0]), depth=2, size=3)(np.array([[1.0], [2], [3]]))[..., 0]
    array([[6., 0.],
           [0., 2.]])
    """

    def __init__(self, people: People, levels: Ints, depth: int, size: int) -> None:
        roles = people.claimed, people.true
        few, many = sorted(roles, key=lambda role: np.count_nonzero(np.bincount(role)))
        bins = np.where(people.is_client, depth + levels, levels)
        group_of, groups = pd.factorize(bins * size + few)  # a group has one bin and one person
        bin_of, self._person_of = divmod(groups, size)
        ones = np.ones(len(levels), dtype=np.float32)
        self._within = sparse.csr_array((ones, (group_of, many)), (len(groups), size))
        entries = np.ones(len(groups)), bin_of, np.arange(len(groups) + 1)
        self._across = sparse.csc_array(entries, (2 * depth, len(groups)))

    def __call__(self, weights: Floats) -> Floats:
        step = max(8, BLOCK // len(self._person_of))
        parts = []
        for start in range(0, weights.shape[1], step):
            part = np.ascontiguousarray(weights[:, start : start + step])
            by_group = (self._within @ part) * part[self._person_of]
            parts.append(self._across @ by_group)
        return np.hstack(parts).reshape(2, -1, weights.shape[1])
