"""A score table as arrays. An entry point makes them once, and the rest computes on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.scores.labels import as_ids, as_labels
from scorefusion.scores.metrics import is_backwards
from scorefusion.scores.table import Bools, Floats, Ints, bona_fide, checked, experts, failed

HUGE = 1e30  # a score of this size is a code for "certain", and its square would overflow


class Rows(NamedTuple):
    """Who made each access. ``true`` numbers the true ids in sorted order, with -1 for none.

    ``session`` numbers the values of ``info:session``, also with -1 for none.
    """

    is_client: Bools
    is_attack: Bools
    claimed: pd.Categorical
    true: Ints
    session: Ints

    @property
    def is_impostor(self) -> Bools:
        """The bona fide accesses that are no client's."""
        return ~self.is_client & ~self.is_attack

    def at(self, chosen: Bools) -> "Rows":
        """These accesses alone."""
        return Rows._make(column[chosen] for column in self)


@dataclass(frozen=True, eq=False)
class Expert:
    """One expert's scores ``y``, with NaN where it has none.

    Tasks that share an expert share this object, and with it whatever has been ``derived`` from it.
    """

    y: Floats
    rows: Rows
    derived: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def scored(self) -> Bools:
        """The accesses that have a score."""
        return ~np.isnan(self.y)

    @cached_property
    def is_backwards(self) -> bool:
        """Whether clients plainly score lowest, as they do on a distance."""
        return is_backwards(self.y, self.rows.is_client, self.rows.is_attack)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest finite score, kept apart if there is only one."""
        finite = self.y[np.abs(self.y) < HUGE]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
        return (low, high) if low < high else (low - 1, high + 1)

    @cached_property
    def is_finite(self) -> bool:
        """Whether no score is infinite."""
        return not (np.abs(self.y) >= HUGE).any()

    def finite(self, low: float, high: float) -> "Expert":
        """The same, with these values in place of infinite scores."""
        if self.is_finite:
            return self
        return Expert(np.select([self.y <= -HUGE, self.y >= HUGE], [low, high], self.y), self.rows)


@dataclass(frozen=True, eq=False)
class Accesses:
    """The experts of a score table, and its other columns. A ``failed:`` score is missing.

    >>> table = pd.DataFrame({"label": "a", "face": [9.0, 1], "failed:face": [False, True]})
    >>> Accesses.of(table).experts["face"].y
    array([ 9., nan])
    """

    experts: Mapping[str, Expert]
    rows: Rows
    context: pd.DataFrame

    @classmethod
    def of(cls, table: Any, y: ArrayLike | None = None, *, labelled: bool = False) -> "Accesses":
        """Check a table or an array. The labels ``y`` take the place of a table's own."""
        if isinstance(table, Accesses):
            return table
        if labelled and y is None and not isinstance(table, pd.DataFrame):
            raise ValueError("Fitting an array requires y to be passed, but the target y is None.")
        table = checked(table, labelled=labelled and y is None)
        is_attack = ~bona_fide(table)
        names = experts(table)
        if y is not None:
            if len(labels := as_labels(y)) != len(table):
                raise ValueError(f"There are {len(table)} accesses, but {len(labels)} labels.")
            table["is_client"] = labels & ~is_attack
        is_client = np.asarray(table.get("is_client", np.zeros(len(table), dtype=bool)))
        ids = table.reindex(columns=["claimed_id", "true_id", "info:session"])
        session, _ = pd.factorize(ids.pop("info:session"))
        claimed, true = (pd.Categorical(as_ids(ids[role])) for role in ids)  # sorted as text
        rows = Rows(is_client, is_attack, claimed, true.codes, session)
        columns = {
            name: Expert(np.where(failed(table, name), np.nan, table[name].astype(float)), rows)
            for name in names
        }
        return cls(columns, rows, table.drop(columns=names))

    def __len__(self) -> int:
        return len(self.context)

    def with_experts(self, experts: Mapping[str, Expert]) -> "Accesses":
        """The same accesses with other scores."""
        return replace(self, experts=experts)

    def select(self, names: Iterable[str]) -> "Accesses":
        """These experts alone, in this order."""
        if list(names) == list(self.experts):
            return self
        if absent := [name for name in names if name not in self.experts]:
            raise ValueError(f"The table has no expert {absent[0]!r}, only {list(self.experts)}.")
        return self.with_experts({name: self.experts[name] for name in names})

    def finite(self, limits: Mapping[str, tuple[float, float]]) -> "Accesses":
        """These experts, with their lowest and highest ``limits`` in place of infinite scores."""
        return self.with_experts(
            {name: self.experts[name].finite(*ends) for name, ends in limits.items()}
        )

    def claiming(self, claimed: pd.Categorical) -> "Accesses":
        """The same scores, as claims to be these clients."""
        rows = self.rows._replace(claimed=claimed)
        experts = {name: Expert(expert.y, rows) for name, expert in self.experts.items()}
        context = self.context.assign(claimed_id=np.asarray(claimed))
        return Accesses(experts, rows, context)

    def of_new_clients(self) -> "Accesses":
        """The same accesses, with claimed ids that no development set has."""
        return self.claiming(self.rows.claimed.rename_categories("(new client) {}".format))

    def take(self, chosen: Bools) -> "Accesses":
        """These accesses alone."""
        if chosen.all():
            return self
        rows = self.rows.at(chosen)
        rows = rows._replace(claimed=rows.claimed.remove_unused_categories())
        columns = {name: Expert(expert.y[chosen], rows) for name, expert in self.experts.items()}
        return Accesses(columns, rows, self.context[chosen])

    @property
    def marked(self) -> list[str]:
        """The experts that have a ``failed:`` column."""
        return [name for name in self.experts if f"failed:{name}" in self.context]

    @cached_property
    def rejected(self) -> Bools:
        """The accesses that every system rejects: an expert failed, or there is no score at all."""
        scored = np.any([expert.scored for expert in self.experts.values()], axis=0)
        marks = [failed(self.context, name) for name in self.marked]
        return np.any([~scored, *marks], axis=0)

    def table(self) -> pd.DataFrame:
        """The score table again, for code that works on tables."""
        scores = {name: expert.y for name, expert in self.experts.items()}
        return pd.concat([self.context, pd.DataFrame(scores, self.context.index)], axis=1)
