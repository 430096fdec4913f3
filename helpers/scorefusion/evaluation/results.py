"""Every decision of every system, and the pooled error rates that follow from them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from scorefusion.datasets.splits import Benchmark, Task
from scorefusion.scores.table import Bools, Floats, Ints


class Decisions(NamedTuple):
    """One system on one task.

    Thresholds rise with alpha, so one small number per evaluation access records all its
    decisions: it is accepted at the first ``levels`` alphas and rejected at the rest. Accesses are
    in the order of the task's splits; ``thresholds`` has a row per split and a column per alpha.
    """

    levels: Ints
    thresholds: Floats


def evaluation_column(task: Task, column: str) -> pd.Series:
    """One column of a task's evaluation tables, in the order of ``Decisions.levels``.

    >>> from scorefusion.datasets.splits import Split
    >>> split = Split(None, pd.DataFrame({"is_client": [True]}))
    >>> evaluation_column(Task("t", [], [split, split]), "is_client").tolist()
    [True, True]
    """
    return pd.concat([split.evaluation[column] for split in task.splits], ignore_index=True)


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What ``run`` returns: ``decisions[system][task name]``, from which all else is counted.

    >>> from scorefusion.datasets.splits import Split
    >>> task = Task("t", [], [Split(None, pd.DataFrame({"is_client": [True, False, False]}))])
    >>> decisions = {"mine": {"t": Decisions(np.array([1, 1, 0]), np.array([[0.0]]))}}
    >>> Results(Benchmark("Three accesses", [task]), np.array([0.5]), decisions).epc()
      system  alpha  far  frr  hter  fa  fr  ni  nc
    0   mine    0.5  0.5  0.0  0.25   1   0   2   1
    """

    benchmark: Benchmark
    alphas: Floats
    decisions: Mapping[str, Mapping[str, Decisions]]

    def __repr__(self) -> str:
        return f"Results({self.systems}, {len(self.benchmark.tasks)} tasks, {self.label!r})"

    @property
    def systems(self) -> list[str]:
        """The systems' names."""
        return list(self.decisions)

    @property
    def label(self) -> str:
        """The name of the data."""
        return self.benchmark.label

    def select(self, *wanted: str) -> "Results":
        """The same decisions, pooled only over the tasks with these names or kinds."""
        return Results(self.benchmark.select(*wanted), self.alphas, self.decisions)

    def levels(self, system: str) -> Iterator[tuple[Task, Bools, Ints]]:
        """For each task: the task, which evaluation accesses are clients', and their levels."""
        if system not in self.decisions:
            raise ValueError(f"No results for {system!r}, only for {self.systems}.")
        for task in self.benchmark.tasks:
            is_client = np.concatenate([split.evaluation["is_client"] for split in task.splits])
            yield task, is_client, self.decisions[system][task.name].levels

    def epc(self, *systems: str) -> pd.DataFrame:
        """The pooled EPC of these systems, or of all (A, eq. 22, 23).

        FAR = sum FA / sum NI and FRR = sum FR / sum NC over tasks and splits: counts are added,
        rates are never averaged. FRR against FAR is the pooled ROC.
        """
        return pd.concat([self._epc(name) for name in systems or self.systems], ignore_index=True)

    def headline(self) -> pd.Series:
        """Each system's pooled HTER, averaged over the alphas strictly between 0 and 1."""
        inner = self.epc().query("0 < alpha < 1")
        return inner.groupby("system", sort=False)["hter"].mean()

    def _epc(self, system: str) -> pd.DataFrame:
        size = len(self.alphas) + 1
        everyone, clients = np.zeros((2, size), dtype=int)
        for _, is_client, levels in self.levels(system):
            everyone += np.bincount(levels, minlength=size)
            clients += np.bincount(levels[is_client], minlength=size)
        impostors = everyone - clients
        ni, nc = impostors.sum(), clients.sum()
        fa, fr = ni - impostors.cumsum()[:-1], clients.cumsum()[:-1]
        rates = {"far": fa / ni, "frr": fr / nc, "hter": (fa / ni + fr / nc) / 2}
        counts = {"fa": fa, "fr": fr, "ni": ni, "nc": nc}
        return pd.DataFrame({"system": system, "alpha": self.alphas, **rates, **counts})
