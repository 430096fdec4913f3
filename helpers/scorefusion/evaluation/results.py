"""Every score and decision of every system, and the pooled error rates that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorefusion.datasets.splits import Benchmark, Task
from scorefusion.scores.metrics import inner
from scorefusion.scores.table import ID_COLUMNS, Bools, Floats, Ints, bona_fide

SEARCHED, BAYES = "searched", "Bayes"


class Decisions(NamedTuple):
    """One system on one task.

    Thresholds rise with alpha, so one small number per bona fide evaluation access records all its
    decisions: it is accepted at the first ``levels`` alphas and rejected at the rest. Accesses are
    in the order of the task's splits; ``thresholds`` has a row per split and a column per alpha.
    """

    levels: Ints
    thresholds: Floats


class Fused(NamedTuple):
    """One system's scores on one task, for every row of its tables, split after split.

    ``development`` holds the scores on which the thresholds were set, with NaN for a row that took
    no part. ``threshold_rule`` is empty if it is neither the search nor Bayes' rule. A fit is not
    steady if one odd client can move it far.
    """

    evaluation: Floats
    thresholds: Floats
    development: Any
    threshold_rule: str = SEARCHED
    is_steady: bool = True

    @classmethod
    def joined(cls, splits: list["Fused"]) -> "Fused":
        """Those of several splits, one after the other."""
        evaluation, thresholds, development, rules, steady = zip(*splits, strict=True)
        rule = rules[0] if len(set(rules)) == 1 else ""
        arrays = np.hstack(evaluation), np.vstack(thresholds), np.hstack(development)
        return cls(*arrays, rule, all(steady))


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What ``run`` returns: ``decisions[system][task name]``, from which all else is counted.

    It holds its own copy of the benchmark. Attacks are scored, and count in no error rate.
    """

    benchmark: Benchmark
    alphas: Floats
    decisions: Mapping[str, Mapping[str, Decisions]]
    fused: Mapping[str, Mapping[str, Fused]] | None = None

    @classmethod
    def of(
        cls, benchmark: Benchmark, alphas: Floats, fused: Mapping[str, Mapping[str, Fused]]
    ) -> "Results":
        """The results of these fused scores and thresholds, by system and task name."""
        decisions = {
            name: {task.name: _decisions(task, tasks[task.name]) for task in benchmark.tasks}
            for name, tasks in fused.items()
        }
        return cls(benchmark, alphas, decisions, fused)

    def __repr__(self) -> str:
        return f"Results({self.systems}, {len(self.benchmark.tasks)} tasks, {self.label!r})"

    @cached_property
    def resamplings(self) -> dict[Any, Any]:
        """Where the bootstrap keeps its replicates of these results, to draw them only once."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "resamplings"}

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
        return replace(self, benchmark=self.benchmark.select(*wanted))

    def levels(self, system: str) -> tuple[Bools, Ints]:
        """Which of the pooled bona fide evaluation accesses are clients', and all their levels."""
        self._need(system)
        labels = [
            table["is_client"].to_numpy()[bona_fide(table)] for _, table in self.benchmark.splits
        ]
        levels = [self.decisions[system][task].levels for task in self.benchmark.names]
        return np.concatenate(labels), np.concatenate(levels)

    def rejections(self, levels: Ints) -> Ints:
        """How many of the accesses with these levels are rejected, at each alpha."""
        return np.bincount(levels, minlength=len(self.alphas) + 1).cumsum()[:-1]

    def scores(self, system: str) -> pd.DataFrame:
        """The evaluation rows, with their ``task``, their ``split`` from 0 and the fused ``score``.

        A column of the tables that has one of those three names gains the word ``given``.
        """
        self._need(system)
        if self.fused is None:
            raise ValueError("These results hold decisions alone. Call run again for the scores.")
        given = {name: f"given {name}" for name in ("task", "split", "score")}
        rows = pd.concat(
            split.evaluation.rename(columns=given).assign(task=task.name, split=number)
            for task in self.benchmark.tasks
            for number, split in enumerate(task.splits)
        )
        tasks = self.benchmark.names
        rows["score"] = np.concatenate([self.fused[system][task].evaluation for task in tasks])
        return rows.astype({"task": pd.CategoricalDtype(tasks), "split": "category"})  # no experts

    def epc(self, *systems: str) -> pd.DataFrame:
        """The pooled EPC of these systems, or of all (A, eq. 22, 23).

        FAR = sum FA / sum NI and FRR = sum FR / sum NC over tasks and splits: counts are added,
        rates are never averaged. FRR against FAR is the pooled ROC.
        """
        return pd.concat([self._epc(name) for name in systems or self.systems], ignore_index=True)

    def headline(self) -> pd.Series:
        """Each system's pooled HTER, averaged over the alphas strictly between 0 and 1."""
        return self.averages()["hter"]

    def averages(self) -> pd.DataFrame:
        """Each system's pooled ``hter`` and ``wer``, averaged over the alphas between 0 and 1.

        The papers compare by HTER. WER = alpha FAR + (1 - alpha) FRR is what each alpha asked for.
        """
        curves = inner(self.epc())
        alpha = curves["alpha"]
        curves = curves.assign(wer=alpha * curves["far"] + (1 - alpha) * curves["frr"])
        return curves.groupby("system", sort=False)[["hter", "wer"]].mean()

    def _need(self, system: str) -> None:
        if system not in self.decisions:
            raise ValueError(f"No results for {system!r}, only for {self.systems}.")

    def _epc(self, system: str) -> pd.DataFrame:
        is_client, levels = self.levels(system)
        nc = np.count_nonzero(is_client)
        ni = len(levels) - nc
        fr = self.rejections(levels[is_client])
        fa = ni - self.rejections(levels[~is_client])
        far = fa / ni
        frr = fr / nc
        rates = {"far": far, "frr": frr, "hter": (far + frr) / 2}
        counts = {"fa": fa, "fr": fr, "ni": ni, "nc": nc}
        return pd.DataFrame({"system": system, "alpha": self.alphas, **rates, **counts})


def errors_at(results: Results, system: str, alpha: float = 0.5) -> pd.DataFrame:
    """Every pooled bona fide access: its ids, ``is_client``, and whether the decision is ``wrong``.

    An access has a row for each task that judges it. The rows are the same for every system.
    """
    (columns,) = np.nonzero(np.isclose(results.alphas, alpha))
    if not columns.size:
        raise ValueError(f"No decisions at alpha = {alpha}, only at {results.alphas.tolist()}.")
    is_client, levels = results.levels(system)
    accepted = levels > columns[0]
    tables = [
        table.reindex(columns=ID_COLUMNS)[bona_fide(table)] for _, table in results.benchmark.splits
    ]
    return pd.concat(tables, ignore_index=True).assign(wrong=accepted != is_client)


def _decisions(task: Task, fused: Fused) -> Decisions:
    tables = [split.evaluation for split in task.splits]
    parts = np.split(fused.evaluation, np.cumsum([len(table) for table in tables])[:-1])
    levels = []
    for table, scores, thresholds in zip(tables, parts, fused.thresholds, strict=True):
        level = np.zeros(len(scores), dtype=np.min_scalar_type(len(thresholds)))
        above = scores > thresholds.min(initial=np.inf)  # few are, which saves most of the search
        level[above] = thresholds.searchsorted(scores[above])
        levels.append(level[bona_fide(table)])
    return Decisions(np.concatenate(levels), fused.thresholds)
