"""Who is fitted on what: development and evaluation sets, fusion tasks, benchmarks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.scores.accesses import Accesses
from scorefusion.scores.labels import as_ids
from scorefusion.scores.table import Bools, Ints, checked


class Split(NamedTuple):
    """Two score tables: everything is fitted on the first and counted on the second.

    Parameters
    ----------
    development : DataFrame
        The accesses that set the scaling, the weights and the thresholds.
    evaluation : DataFrame
        Other accesses, on which errors are counted.

    Examples
    --------
    >>> table = pd.DataFrame({"is_client": [True, False] * 2, "face": [9, 1, 8, 2]})
    >>> development, evaluation = Split(table[:2], table[2:])
    >>> evaluation["face"].tolist()
    [8, 2]
    """

    development: pd.DataFrame
    evaluation: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Task:
    """One fusion problem: these experts, on these splits.

    Tasks that share ``Split`` objects share the work of fitting each expert's features.

    Parameters
    ----------
    name : str
    experts : list of str
        The columns to fuse. They are believed to be scores, whatever they are called.
    splits : list of Split
        One, or the folds of a cross-validation. Their errors are pooled.
    kind : str, optional
        A name by which ``Benchmark.select`` can choose a group of tasks.

    Examples
    --------
    >>> table = pd.DataFrame({"is_client": [True, False] * 2, "face": 1.0, "voice": 2.0})
    >>> Task("face + voice", ["face", "voice"], [Split(table[:2], table[2:])]).experts
    ['face', 'voice']
    """

    name: str
    experts: Sequence[str]
    splits: Sequence[Split]
    kind: str = ""


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Tasks whose errors are pooled, and the label that figures give their data.

    Parameters
    ----------
    label : str
        The name of the data.
    tasks : list of Task
        With distinct names.

    Examples
    --------
    >>> tasks = [Task("a + b", ["a", "b"], [], "multimodal"), Task("a + c", ["a", "c"], [])]
    >>> Benchmark("My scores", tasks).select("multimodal").names
    ['a + b']
    """

    label: str
    tasks: Sequence[Task]

    def __post_init__(self) -> None:
        if not self.tasks or len(set(self.names)) < len(self.tasks):
            raise ValueError(f"A benchmark needs tasks with distinct names, not {self.names}.")

    @property
    def names(self) -> list[str]:
        """The names of the tasks."""
        return [task.name for task in self.tasks]

    @property
    def splits(self) -> list[Split]:
        """The splits of every task, task after task."""
        return [split for task in self.tasks for split in task.splits]

    def select(self, *wanted: str) -> Benchmark:
        """The tasks with any of these names or kinds; ``"all"`` keeps every task."""
        known = {"all", *self.names, *(task.kind for task in self.tasks)}
        if unknown := set(wanted) - known:
            raise ValueError(f"No task is named {sorted(unknown)}. Choose from {sorted(known)}.")
        kept = [task for task in self.tasks if {"all", task.name, task.kind} & set(wanted)]
        return Benchmark(self.label, kept)


def folds(table: pd.DataFrame, n: int = 3) -> list[Split]:
    """Cross-validation folds in which each access is tested once and no impostor is on both sides.

    Fold k holds out each client's k-th client access (mod n, in table order) and the impostors
    whose rank among the sorted true ids is k mod n. Ids that are whole numbers sort as numbers.

    Parameters
    ----------
    table : DataFrame
        A score table with labels, and both ids of every access.
    n : int
        The number of folds.

    Returns
    -------
    list of Split

    Examples
    --------
    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(list("aaaa"), list("aaxy"), [1, 1, 0, 0], {"face": [9, 8, 1, 2]})
    >>> [split.evaluation["face"].tolist() for split in folds(table, 2)]
    [[9.0, 1.0], [8.0, 2.0]]
    """
    table = checked(table, labelled=True)
    if table.reindex(columns=["claimed_id", "true_id"]).isna().any(axis=None):
        raise ValueError("Folds keep people apart, so every access needs a claimed and a true id.")
    is_client = table["is_client"].to_numpy()
    impostors = as_ids(table["true_id"])[~is_client]
    ranked = pd.Index(sorted(impostors.unique(), key=lambda name: (len(name), name)))
    fold = np.empty(len(table), dtype=int)
    fold[is_client] = table[is_client].groupby("claimed_id").cumcount() % max(n, 1)
    fold[~is_client] = ranked.get_indexer(impostors) % max(n, 1)
    if n < 2 or min(len(set(fold[is_client])), len(ranked)) < n:
        raise ValueError(
            f"Cannot make {n} folds: that takes at least 2 folds, {n} impostors, "
            f"and a client with {n} client accesses."
        )
    return [Split(table[fold != k], table[fold == k]) for k in range(n)]


def inner_folds(accesses: Accesses, n: int) -> Ints:
    """A fold number for each access, whatever its ids and the order of the rows and columns.

    Each client's own accesses are dealt over the folds. An impostor stays whole if enough of them
    are named. Rows are dealt in the order of a hash of their scores.
    """
    is_client, is_attack, claimed, true, _ = accesses.rows
    is_impostor = accesses.rows.is_impostor
    if not 2 <= n <= min(is_client.sum(), is_impostor.sum()):
        raise ValueError(f"Cannot make {n} folds: that takes 2 or more, and {n} of each class.")
    hashes = np.sum([pd.util.hash_array(expert.y) for expert in accesses.experts.values()], axis=0)
    fold = np.empty(len(accesses), dtype=int)
    fold[np.lexsort([hashes, claimed.codes, is_attack, is_client])] = np.arange(len(fold)) % n
    people, rank = np.unique(true[is_impostor], return_inverse=True)
    if len(people) >= n and people[0] >= 0:
        fold[is_impostor] = rank % n
    return fold


def alternate(items: ArrayLike, within: ArrayLike | None = None) -> Bools:
    """Deal the distinct items to two sides in turn, in sorted order; True is the second side.

    With ``within``, each group's items are dealt separately, so that every group with two items
    is on both sides. An item that occurs in several groups belongs to the first that names it.

    >>> alternate(["b", "a", "c", "b"])
    array([ True, False, False,  True])
    >>> alternate(["a", "b", "c", "d"], within=["Ann", "Bo", "Ann", "Bo"])
    array([False, False,  True,  True])
    """
    codes, _ = pd.factorize(np.asarray(items), sort=True)
    _, first = np.unique(codes, return_index=True)
    groups = pd.Series(np.zeros(len(first)) if within is None else np.asarray(within)[first])
    turn = groups.groupby(groups, dropna=False).cumcount().to_numpy()
    return turn[codes] % 2 == 1


def keep_apart(table: pd.DataFrame, enrol_side: Bools, test_side: Bools) -> Split:
    """Split by the side of each access's ends (True is evaluation); discard those that cross."""
    return Split(table[~enrol_side & ~test_side], table[enrol_side & test_side])
