"""How ``run`` gets through its fits: from the cache, or in batches on several workers."""

from __future__ import annotations

import functools
import pickle
import warnings
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import joblib
import pandas as pd
from sklearn.utils import check_random_state, gen_batches
from threadpoolctl import ThreadpoolController

from scorefusion.datasets.splits import Benchmark
from scorefusion.evaluation import cache as disk
from scorefusion.evaluation.results import Fused
from scorefusion.evaluation.workers import in_parallel, progress, worker_count
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.table import with_experts

TASKS_IN_A_JOB = 12  # a job's tasks share their experts' features
Work = Callable[[Any, Accesses, Accesses], Fused]

_thread_pools = functools.cache(ThreadpoolController)


class Batch(NamedTuple):
    """One split as arrays, and the experts of some of the tasks that use it, by task name."""

    split_id: int
    development: Accesses
    evaluation: Accesses
    tasks: dict[str, Any]


class Outcome(NamedTuple):
    """One system's scores by task, the warnings that it gave, and what made them."""

    fused: dict[str, Fused]
    warned: list[tuple[type[Warning], str]]
    is_repeatable: bool
    code: str


def on_every_split(
    work: Work,
    systems: dict[str, Any],
    benchmark: Benchmark,
    settings: Any,
    n_jobs: int | None,
    cache: bool,
) -> dict[str, dict[str, Fused]]:
    """``work(system, development, evaluation)``, joined over the splits, by system and task.

    ``settings`` is whatever else the work depends on.
    """
    keys: dict[str, str | None] = {}
    data = cache and disk.key(benchmark.tasks)
    if data and disk.code_digest() == disk.CODE:  # an edited package has no key
        keys = {name: disk.key(data, settings, fusion) for name, fusion in systems.items()}
    outcomes = {name: disk.load(key) for name, key in keys.items() if key}
    missing = {name: fusion for name, fusion in systems.items() if not outcomes.get(name)}
    for name, outcome in _computed(work, missing, benchmark, n_jobs) if missing else []:
        outcomes[name] = outcome
        if outcome.is_repeatable and (key := keys.get(name)):
            disk.store(key, outcome)
    for kind, text in dict.fromkeys(one for name in systems for one in outcomes[name].warned):
        warnings.warn(text, kind, stacklevel=3)
    return {name: outcomes[name].fused for name in systems}


def _computed(
    work: Work, systems: dict[str, Any], benchmark: Benchmark, n_jobs: int | None
) -> Iterator[tuple[str, Outcome]]:
    """Yield each system's outcome as soon as it is complete, so that an interruption loses few."""
    batches = list(_batches(benchmark))
    jobs = [
        joblib.delayed(_on_batch)(work, name, fusion, batch)
        for name, fusion in systems.items()
        for batch in batches
    ]
    workers = worker_count(n_jobs) if len(jobs) > 1 else 1
    with in_parallel(jobs, workers) as answers, progress(None, "Fitting", len(jobs)) as bar:
        for name, fusion in systems.items():
            parts: dict[int, dict] = {}
            warned = []
            is_repeatable = True
            for batch in batches:
                answer = next(answers)
                if answer.code != disk.CODE:  # the worker imported another state of the package
                    answer = _on_batch(work, name, fusion, batch)
                parts.setdefault(batch.split_id, {}).update(answer.fused)
                warned += answer.warned
                is_repeatable &= answer.is_repeatable
                bar.update()
            fused = {
                task.name: Fused.joined([parts[id(split)][task.name] for split in task.splits])
                for task in benchmark.tasks
            }
            yield name, Outcome(fused, warned, is_repeatable, disk.CODE)
        next(answers, None)  # lets joblib see that its last result was taken


def _batches(benchmark: Benchmark) -> Iterator[Batch]:
    for split_id, split in {id(split): split for split in benchmark.splits}.items():
        tasks = [task for task in benchmark.tasks if split_id in map(id, task.splits)]
        declared = list(dict.fromkeys(name for task in tasks for name in task.experts))
        development, evaluation = (_declaring(table, declared) for table in split)
        for some in gen_batches(len(tasks), TASKS_IN_A_JOB):
            chosen = {task.name: task.experts for task in tasks[some]}
            yield Batch(split_id, development, evaluation, chosen)


def _declaring(table: pd.DataFrame, experts: list[str]) -> Accesses:
    marks = [f"expert:{name}" for name in experts]  # which spare them every doubt
    marked = table.reindex(columns=table.columns.union(marks, sort=False), fill_value=True)
    return Accesses.of(with_experts(marked, experts))


def _on_batch(work: Work, name: str, fusion: Any, batch: Batch) -> Outcome:
    """One system on several tasks of one split."""
    fused = {}
    unseeded = check_random_state(None)  # what an estimator without a random_state draws from
    before = pickle.dumps(unseeded)
    # One thread: workers do not fight over cores, and sums are added in one order however run.
    with (
        _thread_pools().limit(limits=1),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        for task, experts in batch.tasks.items():
            development = batch.development.select(experts)
            try:
                fused[task] = work(deepcopy(fusion), development, batch.evaluation.select(experts))
            except ValueError as error:
                raise ValueError(f"System {name!r} on task {task!r}: {error}") from error
    warned = [(warning.category, str(warning.message)) for warning in caught]
    return Outcome(fused, warned, pickle.dumps(unseeded) == before, disk.CODE)
