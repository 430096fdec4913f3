"""Draw people with replacement, and count accesses under each draw.

A client access counts as often as its client was drawn; an impostor access, as often as its claimed
client times as often as its impostor. Equal ids are one person, in whichever table or role. Where
an access has one id, that person alone is drawn; where it has none, the access itself.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from scorefusion.scores.labels import as_ids
from scorefusion.scores.table import Bools, Floats, Ints

# Each kind of unit is drawn among its own. Unit 0 stands in for an unknown id, and has weight 1.
KINDS = ["nobody", "clients", "impostors", "client accesses", "impostor accesses"]
_BLOCK = 2_000_000  # numbers worked on at once
_KEPT = 16_000_000  # more weights than this are drawn again when they are needed
_BUNDLES = 1000  # nameless accesses of one class are drawn in at most this many random bundles


class Accesses(NamedTuple):
    """For each access: its class, and the two units whose weights multiply to give its own."""

    is_client: Bools
    first: Ints
    second: Ints

    def at(self, rows: Any) -> "Accesses":
        """These rows alone."""
        return Accesses(*(column[rows] for column in self))

    @property
    def nameless(self) -> Bools:
        """Which accesses belong to no unit yet."""
        return (self.first == 0) & (self.second == 0)


def people(ids: pd.DataFrame) -> tuple[Accesses, Ints]:
    """Number the people in a table of ids and labels. Also gives the kind of each unit."""
    is_client = ids["is_client"].to_numpy(dtype=bool)
    roles = as_ids(ids["claimed_id"]).append(as_ids(ids["true_id"]).where(~is_client))
    codes = pd.factorize(roles, sort=True)[0].reshape(2, -1) + 1
    for role, among in zip(codes, [is_client, ~is_client], strict=True):
        if np.count_nonzero(pd.unique(role[among])) < 2:  # one name alone shows no spread
            role[:] = 0
    present = np.bincount(codes.ravel()) > 0
    present[0] = True
    claimed, true = (present.cumsum() - 1)[codes]
    kinds = np.full(present.sum(), 2)
    kinds[claimed], kinds[0] = 1, 0
    return Accesses(is_client, claimed, np.where(true == claimed, 0, true)), kinds


def bundled(accesses: Accesses, kinds: Ints) -> tuple[Accesses, Ints]:
    """Give the nameless accesses units of their own. Many are dealt at random into bundles."""
    first = accesses.first.copy()
    for kind, among in [(3, accesses.is_client), (4, ~accesses.is_client)]:
        rows = np.flatnonzero(accesses.nameless & among)
        first[rows] = len(kinds) + np.random.default_rng(0).permutation(len(rows)) % _BUNDLES
        kinds = np.append(kinds, np.full(min(len(rows), _BUNDLES), kind))
    return accesses._replace(first=first), kinds


class Draws:
    """How often each unit is drawn, in blocks [unit, replicate]. Every pass gives the same.

    A unit of size n stands for n accesses that are alike, and its weight is their mean.

    >>> [block.sum(axis=0) for block in Draws(np.array([0, 1, 1, 1]), replicates=2, seed=0)]
    [array([4., 4.], dtype=float32)]
    """

    def __init__(self, kinds: Ints, replicates: int, seed: Any, sizes: Ints | None = None) -> None:
        if replicates < 2:
            raise ValueError(f"A standard error takes at least 2 replicates, not {replicates}.")
        self.kinds, self.replicates = kinds, replicates
        self.sizes = np.ones(len(kinds), dtype=int) if sizes is None else sizes
        streams = np.random.default_rng(seed).spawn(kinds.max() + 1)
        self._seeds: list[Any] = [stream.bit_generator.seed_seq for stream in streams]
        self._kept = list(self._draw()) if len(kinds) * replicates <= _KEPT else None

    def __iter__(self) -> Iterator[Floats]:
        return iter(self._kept or self._draw())

    def _draw(self) -> Iterator[Floats]:
        streams = [np.random.default_rng(seed) for seed in self._seeds]
        step = int(np.clip(_BLOCK // len(self.kinds), 8, 500))
        exact = np.float32 if self.sizes.max() == 1 else float  # small whole numbers need no more
        for done in range(0, self.replicates, step):
            weights = np.ones((len(self.kinds), min(step, self.replicates - done)), dtype=exact)
            for kind in set(self.kinds[1:]):
                size = self.sizes[self.kinds == kind]
                times = streams[kind].multinomial(size.sum(), size / size.sum(), weights.shape[1])
                weights[self.kinds == kind] = (times / size).T
            yield weights


class Tally:
    """Adds up the weights of accesses by class and level, as [class, level, replicate].

    Accesses that share a level and one person are added before that person's weight is applied,
    so that the weights of single accesses are never formed. ``times`` counts an access repeatedly.

    >>> accesses = Accesses(np.array([True, False]), np.array([1, 1]), np.array([0, 2]))
    >>> Tally(accesses, np.array([1, 0]), depth=2, units=3)(np.array([[1.0], [2], [3]]))[..., 0]
    array([[6., 0.],
           [0., 2.]])
    """

    def __init__(
        self, accesses: Accesses, levels: Ints, depth: int, units: int, times: Ints | None = None
    ) -> None:
        many, few = sorted(accesses[1:], key=lambda role: -np.count_nonzero(np.bincount(role)))
        row, pairs = pd.factorize((accesses.is_client * depth + levels) * units + few)
        bins, self._shared = divmod(pairs, units)
        entries = np.ones(len(row)) if times is None else times.astype(float)
        self._within = sparse.csr_array((entries, (row, many)), (len(pairs), units))
        columns = np.arange(len(pairs) + 1)
        self._across = sparse.csc_array(
            (np.ones(len(pairs)), bins, columns), (2 * depth, len(pairs))
        )

    def __call__(self, weights: Floats) -> Floats:
        within, parts = self._within.astype(weights.dtype, copy=False), []
        step = max(8, _BLOCK // len(self._shared))
        for start in range(0, weights.shape[1], step):
            part = np.ascontiguousarray(weights[:, start : start + step])
            sums = within @ part
            sums *= part[self._shared]
            parts.append(self._across @ sums)
        return np.hstack(parts).reshape(2, -1, weights.shape[1])
