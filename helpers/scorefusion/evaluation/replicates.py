"""Each system's pooled error rates under many draws of the people.

One draw serves every task, split, alpha and system. When thresholds are searched again, it also
serves both sides: a person who is in development and in evaluation has one weight in both. Those
who are on one side only are drawn among themselves, so that each side keeps its size.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from scorefusion.datasets.splits import Task
from scorefusion.evaluation import cautions
from scorefusion.evaluation.cautions import Caution
from scorefusion.evaluation.draws import KINDS, Accesses, Draws, Tally, bundled, people
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.thresholds import Ranked, rejected_at, searched_again
from scorefusion.scores.table import ID_COLUMNS, Floats, Ints, bona_fide

DEVELOPMENT, EVALUATION = 0, 1  # as in a Split
_REMEMBERED: WeakKeyDictionary[Results, dict[Any, "_Bootstrap"]] = WeakKeyDictionary()


class Replicates(NamedTuple):
    """Pooled HTERs or WERs, ``observed[system, alpha]`` and ``drawn[system, replicate, alpha]``."""

    observed: Floats
    drawn: Floats
    resampled: str


class _Group(NamedTuple):
    """A list of accesses, on one side, and the tasks that have it."""

    accesses: Accesses
    side: int
    tasks: list[Task]


def replicated(
    results: Results,
    systems: Sequence[str],
    replicates: int,
    seed: int,
    thresholds: bool | None,
    measure: str,
) -> tuple[Replicates, list[Caution]]:
    """What ``resample`` returns, and what it warns of. Work on one ``Results`` is done once."""
    if measure not in ("hter", "wer"):
        raise ValueError(f"measure is 'hter' or 'wer', not {measure!r}.")
    for name in systems:
        next(results.levels(name))  # names an unknown system
    if thresholds and results.fused is None:
        raise ValueError("These results hold no development scores. Call run again for them.")
    kept = _REMEMBERED.setdefault(results, {})
    key = replicates, seed if isinstance(seed, int) else object(), bool(thresholds)
    work = kept.pop(key, None)
    if work is None or work.only_for not in (None, list(systems)):
        work = _Bootstrap(results, systems, replicates, seed, bool(thresholds))
    kept[key] = work
    if len(kept) > 2:
        kept.pop(next(iter(kept)), None)

    far, frr = np.stack([work.rates(results, name) for name in systems], axis=1)
    alpha = results.alphas if measure == "wer" else 0.5
    error = alpha * far + (1 - alpha) * frr
    said = work.cautions + [c for name in systems for c in work.few_errors(results, name)]
    if thresholds and measure == "hter" and not all(_searched(results, name) for name in systems):
        said.append(Caution("thresholds", cautions.UNSEARCHED_THRESHOLDS))
    if len(set(systems)) > 1:
        searched = any(_searched(results, name) for name in systems)
        if not (thresholds and searched):
            said += work.few_disagreements(results, systems)
        if thresholds is None and searched:
            said.append(Caution("thresholds", cautions.FIXED_THRESHOLDS))
    return Replicates(error[:, 0], error[:, 1:], work.resampled), said


class _Bootstrap:
    """The units and draws of one ``Results``, and the rates of the systems asked about so far."""

    def __init__(
        self, results: Results, systems: Sequence[str], replicates: int, seed: int, again: bool
    ) -> None:
        self.again, self._rates = again, dict[str, Floats]()
        sides = [EVALUATION, DEVELOPMENT] if again else [EVALUATION]
        self.groups, kinds = _groups(results.benchmark.tasks, sides)
        self.cautions = []
        for side in sides:
            everyone = _joined([group.accesses for group in self.groups if group.side == side])
            self.cautions += cautions.of_people(everyone, ["development ", ""][side])
        nameless = any(group.accesses.nameless.any() for group in self.groups)
        self.only_for = list(systems) if nameless and not again else None
        if again:
            kinds, counted = self._by_side(kinds)
            self.draws = Draws(kinds, replicates, seed)
        else:
            kinds, counted = self._by_decisions(kinds, results, systems)
            self.draws = Draws(kinds, replicates, seed, counted)
        numbers = np.bincount(kinds % len(KINDS), counted).astype(int)
        drawn = [f"{n:,} {name}" for n, name in zip(numbers[1:], KINDS[1:], strict=False) if n]
        self.resampled = " and ".join(drawn)

    def rates(self, results: Results, system: str) -> Floats:
        """[FAR or FRR, draw, alpha], where draw 0 is the data as observed."""
        if system not in self._rates:
            tally = self._tally(results, system)
            observed = tally(np.ones((len(self.draws.kinds), 1))).cumsum(axis=1)
            if self.again and _searched(results, system):
                drawn = self._at_new_thresholds(results, system)
            else:
                drawn = np.dstack([tally(weights) for weights in self.draws]).cumsum(axis=1)
            # A draw from very few people can miss a class altogether: it keeps its observed rate.
            below = np.dstack([observed, np.where(drawn[:, -1:] > 0, drawn, observed)])
            impostors, clients = (below[:, :-1] / below[:, -1:]).transpose(0, 2, 1)
            self._rates[system] = np.stack([1 - impostors, clients])
        return self._rates[system]

    def few_errors(self, results: Results, system: str) -> list[Caution]:
        """Counts the accesses that any task gets wrong, at the alpha nearest to 0.5."""
        middle, errors = np.abs(results.alphas - 0.5).argmin(), np.zeros(2, dtype=int)
        for accesses, levels in self._levels(results, system):
            wrong = ((levels > middle) != accesses.is_client).any(axis=0)
            errors += np.bincount(accesses.is_client[wrong], minlength=2)
        return cautions.of_errors(errors[0], errors[1], f"{system!r} makes")

    def few_disagreements(self, results: Results, systems: Sequence[str]) -> list[Caution]:
        """Counts the client accesses that the systems decide differently, in the same way."""
        middle, number = np.abs(results.alphas - 0.5).argmin(), 0
        for lists in zip(*(self._levels(results, name) for name in systems), strict=True):
            accepted = np.array([levels[:, each.is_client] > middle for each, levels in lists])
            number += int((accepted != accepted[0]).any(axis=(0, 1)).sum())
        return cautions.of_disagreements(number)

    def _levels(self, results: Results, system: str) -> list[tuple[Accesses, Ints]]:
        """Each list of evaluation accesses, with the system's levels [task, access]."""
        decisions = results.decisions[system]
        return [
            (accesses, np.array([decisions[task.name].levels for task in tasks]))
            for accesses, side, tasks in self.groups
            if side == EVALUATION
        ]

    def _tally(self, results: Results, system: str) -> Tally:
        parts, levels, times = [], [], []
        for accesses, level in self._levels(results, system):
            task, access = np.nonzero(level)  # most are rejected at every alpha: count those once
            at_zero = len(level) - np.bincount(access, minlength=level.shape[1])
            parts += [accesses, accesses.at(access)]
            levels += [np.zeros_like(at_zero), level[task, access]]
            times += [at_zero, np.ones_like(access)]
        shape = len(results.alphas) + 1, len(self.draws.kinds)
        return Tally(_joined(parts), np.concatenate(levels), *shape, np.concatenate(times))

    def _at_new_thresholds(self, results: Results, system: str) -> Floats:
        """Rejected weight [class, alpha, replicate], and last the whole weight, over all splits."""
        lists = {(t.name, side): accesses for accesses, side, tasks in self.groups for t in tasks}
        total = np.zeros((2, len(results.alphas) + 1, self.draws.replicates))
        for task in results.benchmark.tasks:
            fused = (results.fused or {})[system][task.name]
            sides = [
                _by_split(task, side, lists[task.name, side], scores)
                for side, scores in enumerate([fused.development, fused.evaluation])
            ]
            for development, evaluation, fixed in zip(*sides, fused.thresholds, strict=True):
                if not len(evaluation.scores):
                    continue
                found = searched_again(development, results.alphas, self.draws)
                blocks = (np.where(np.isnan(block), fixed[:, None], block) for block in found)
                pairs = zip(blocks, self.draws, strict=True)
                total += np.dstack([rejected_at(evaluation, *pair) for pair in pairs])
        return total

    def _by_side(self, kinds: Ints) -> tuple[Ints, Ints]:
        """Units for nameless accesses, and new kinds for the units that are on one side only."""
        for k, group in enumerate(self.groups):
            accesses, kinds = bundled(group.accesses, kinds)
            self.groups[k] = group._replace(accesses=accesses)
        absent, counted = np.ones((2, len(kinds)), dtype=int), (kinds < 3).astype(int)
        for (_, first, second), side, _ in self.groups:
            absent[side, first] = absent[side, second] = 0
            counted += np.bincount(first, minlength=len(kinds)) * (kinds >= 3)
        absent[:, 0] = 0
        return kinds + len(KINDS) * (absent[DEVELOPMENT] + 2 * absent[EVALUATION]), counted

    def _by_decisions(
        self, kinds: Ints, results: Results, systems: Sequence[str]
    ) -> tuple[Ints, Ints]:
        """Nameless accesses with the same decisions become one unit, to save drawing each."""
        sizes = np.ones(len(kinds), dtype=int)
        for accesses, _, tasks in self.groups:
            if (nameless := accesses.nameless).any():
                levels = [results.decisions[s][task.name].levels for s in systems for task in tasks]
                table = pd.DataFrame(np.vstack([accesses.is_client, *levels]).T[nameless])
                alike = table.astype(int).groupby(list(table))
                accesses.first[nameless] = len(kinds) + alike.ngroup()
                kinds = np.append(kinds, 4 - alike[0].first().to_numpy())
                sizes = np.append(sizes, alike.size().to_numpy())
        return kinds, sizes


def _searched(results: Results, system: str) -> bool:
    """Whether the system's thresholds came from a search. Results without scores cannot deny it."""
    if results.fused is None:
        return True
    tasks = (results.fused[system][name] for name in results.benchmark.names)
    return any(not np.isnan(fused.development).all() for fused in tasks)


def _joined(parts: Sequence[Accesses]) -> Accesses:
    return Accesses(*map(np.concatenate, zip(*parts, strict=True)))


def _by_split(task: Task, side: int, accesses: Accesses, scores: Floats) -> list[Ranked]:
    """One side of each split, from the task's bona fide accesses and the scores of all its rows."""
    kept = [bona_fide(split[side]) for split in task.splits]
    scores, ends = scores[np.concatenate(kept)], np.cumsum([0, *map(np.count_nonzero, kept)])
    return [Ranked(accesses.at(slice(*ab)), scores[slice(*ab)]) for ab in pairwise(ends)]


def _groups(tasks: Sequence[Task], sides: list[int]) -> tuple[list[_Group], Ints]:
    """Each distinct list of accesses on these sides, with its people numbered; and their kinds."""
    lists: list[tuple[pd.DataFrame, int, list[Task]]] = []
    for side in sides:
        seen: dict[tuple[int, ...], list[Task]] = {}
        for task in tasks:
            tables = [split[side] for split in task.splits]
            if (key := tuple(map(id, tables))) not in seen:
                parts = [table.reindex(columns=ID_COLUMNS)[bona_fide(table)] for table in tables]
                ids = pd.concat(parts, ignore_index=True)
                same = (users for other, at, users in lists if at == side and other.equals(ids))
                seen[key] = next(same, [])
                if not seen[key]:
                    lists.append((ids, side, seen[key]))
            seen[key].append(task)
    everyone, kinds = people(pd.concat([ids for ids, _, _ in lists]))
    ends = pairwise(np.cumsum([0, *(len(ids) for ids, _, _ in lists)]))
    groups = zip(lists, ends, strict=True)
    return [_Group(everyone.at(slice(*ab)), side, users) for (_, side, users), ab in groups], kinds
