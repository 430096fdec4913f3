"""Fit systems on every task of a benchmark, and record their scores and decisions."""

import dataclasses
import functools
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation import cache as disk
from scorefusion.evaluation.results import Fused, Outcome, Results, Said, evaluation_column
from scorefusion.evaluation.workers import in_parallel, progress, worker_count
from scorefusion.features.sharing import sharing
from scorefusion.rules.fusion import Fusion, fitting_rows
from scorefusion.rules.systems import system
from scorefusion.scores.metrics import ALPHAS, checked_alphas, wer_threshold
from scorefusion.scores.table import Floats, checked, experts, with_experts

_thread_pools = functools.cache(ThreadpoolController)
_MOST_IN_A_JOB = 24  # fits that share their features, and so their memory

Batch = tuple[Split, list[tuple[Task, int]]]  # a split, its tasks, and its number in each


def run(
    benchmark: Benchmark,
    systems: Iterable[str] | Mapping[str, Fusion],
    alphas: ArrayLike = ALPHAS,
    *,
    n_jobs: int | None = None,
    cache: bool = True,
) -> Results:
    """Fit each system on each development set, and score the evaluation set with it.

    ``systems`` is a list of names (see ``system``) or a dict from names to ``Fusion`` objects, or
    to a ``Pipeline`` or grid search that ends in one. Each goes through its own ``fit``,
    ``decision_function`` and ``threshold_at``. Tasks run through joblib on ``n_jobs`` workers: by
    default ``SCOREFUSION_JOBS``, else one per core up to four. The results do not depend on that
    number. They are cached on disk with their warnings, system by system, unless a system holds
    classes or functions of your own.

    >>> from scorefusion.scores.table import score_table
    >>> development = score_table(None, None, [1, 1, 0, 0], {"face": [3, 4, 1, 2]})
    >>> evaluation = score_table(None, None, [1, 1, 0, 0], {"face": [3, 4, 1, 3]})
    >>> task = Task("face", ["face"], [Split(development, evaluation)])
    >>> run(Benchmark("Toy scores", [task]), ["orig-mean"], cache=False).headline().to_dict()
    {'orig-mean': 0.25}
    """
    if not isinstance(systems, Mapping):
        names = [systems] if isinstance(systems, str) else systems
        systems = {name: system(name) for name in names}
    unfitted = {name: _unfitted(name, fusion) for name, fusion in systems.items()}
    weights, benchmark = np.unique(checked_alphas(alphas)), _own_copy(benchmark)

    entries = {}
    if cache:
        data = disk.fingerprint(benchmark)
        entries = {name: disk.entry(data, weights, fusion) for name, fusion in unfitted.items()}
    found = {name: disk.load(path) for name, path in entries.items() if path}
    outcomes = {name: stored for name, stored in found.items() if stored}
    missing = {name: fusion for name, fusion in unfitted.items() if name not in outcomes}
    for name, outcome in _fit_all(benchmark, missing, weights, n_jobs):
        outcomes[name] = outcome
        if path := entries.get(name):
            disk.store(path, outcome)
    for kind, text in dict.fromkeys(said for name in unfitted for said in outcomes[name].warnings):
        warnings.warn(text, kind, stacklevel=2)
    return Results.of(benchmark, weights, {name: outcomes[name].fused for name in unfitted})


def _unfitted(name: str, given: Any) -> Any:
    fusion = system(given) if isinstance(given, str) else clone(given)
    if not hasattr(_final(fusion), "threshold_at"):
        raise ValueError(
            f"System {name!r} sets no thresholds. A classifier becomes a system as in "
            "Fusion([Original()], classifier)."
        )
    return fusion


def _final(estimator: Any) -> Any:
    """The system itself, at the end of any pipelines and searches around it."""
    if isinstance(estimator, Pipeline):
        return _final(estimator[-1])
    if hasattr(estimator, "refit"):
        return _final(getattr(estimator, "best_estimator_", estimator.estimator))
    return estimator


def _own_copy(benchmark: Benchmark) -> Benchmark:
    """The benchmark with checked copies of its tables, each copied once."""
    tables: dict[int, pd.DataFrame] = {}
    splits: dict[tuple[int, ...], Split] = {}

    def own(split: Split) -> Split:
        for table in (table for table in split if id(table) not in tables):
            tables[id(table)] = checked(table, labelled=True).copy()
        return splits.setdefault(tuple(map(id, split)), Split(*(tables[id(t)] for t in split)))

    tasks = []
    for task in benchmark.tasks:
        if not len(task.splits) or not len(task.experts):
            raise ValueError(f"Task {task.name!r} needs at least one split and one expert.")
        task = dataclasses.replace(task, experts=[*task.experts], splits=[*map(own, task.splits)])
        for present in (experts(table) for split in task.splits for table in split):
            if absent := [name for name in task.experts if name not in present]:
                raise ValueError(
                    f"Task {task.name!r} needs the columns {absent} as experts, which a table "
                    f"lacks: it has {present}."
                )
        is_client = evaluation_column(task, "is_client")
        if is_client.all() or not is_client.any():
            lacking = "impostor" if is_client.any() else "client"
            raise ValueError(
                f"The evaluation data of task {task.name!r} has no {lacking} accesses."
            )
        tasks.append(task)
    return Benchmark(benchmark.label, tasks)


def _batches(benchmark: Benchmark, at_least: int) -> list[Batch]:
    """The tasks of each split, in enough groups to keep every worker busy."""
    groups: dict[int, Batch] = {}
    for task in benchmark.tasks:
        for k, split in enumerate(task.splits):
            groups.setdefault(id(split), (split, []))[1].append((task, k))
    batches = []
    for split, tasks in groups.values():
        size = min(math.ceil(len(tasks) / math.ceil(at_least / len(groups))), _MOST_IN_A_JOB)
        batches += [(split, tasks[k : k + size]) for k in range(0, len(tasks), size)]
    return batches


def _fit_all(
    benchmark: Benchmark, systems: dict[str, Any], alphas: Floats, n_jobs: int | None
) -> Iterator[tuple[str, Outcome]]:
    """Yield each system's outcome as soon as it is complete, so that an interruption loses few."""
    if not systems:
        return
    total = len(systems) * sum(len(task.splits) for task in benchmark.tasks)
    workers = worker_count(n_jobs) if total > 1 else 1
    batches = _batches(benchmark, math.ceil(2 * abs(workers) / len(systems)) if workers != 1 else 1)
    ours = {
        name for name, one in systems.items() if isinstance(one, Fusion) and disk.is_covered(one)
    }
    encoded = {id(split): _with_encoded_ids(split) for split, _ in batches if ours}
    jobs = (
        joblib.delayed(_fit_batch)(
            name,
            fusion,
            encoded[id(split)] if name in ours else split,
            [(task.name, task.experts) for task, _ in tasks],
            alphas,
            name in ours,
        )
        for name, fusion in systems.items()
        for split, tasks in batches
    )
    with in_parallel(jobs, workers) as answers, progress(None, "Fitting", total) as bar:
        for name in systems:
            parts: dict[str, dict[int, Fused]] = {task: {} for task in benchmark.names}
            said: list[Said] = []
            for _, tasks in batches:
                fused, caught = next(answers)
                for (task, k), part in zip(tasks, fused, strict=True):
                    parts[task.name][k] = part
                said += caught
                bar.update(len(tasks))
            whole = {
                task: Fused(*map(np.concatenate, zip(*map(by.get, sorted(by)), strict=True)))
                for task, by in parts.items()
            }
            yield name, Outcome(whole, list(dict.fromkeys(said)))
        next(answers, None)  # lets joblib see that its last result was taken


def _with_encoded_ids(split: Split) -> Split:
    """Ids as categories, which are quicker to send and to group. A user's own code gets none."""
    ids = {"claimed_id", "true_id"}
    return Split(*(table.astype(dict.fromkeys(ids & set(table), "category")) for table in split))


def _fit_batch(
    name: str,
    fusion: Any,
    split: Split,
    tasks: list[tuple[str, list[str]]],
    alphas: Floats,
    is_ours: bool,
) -> tuple[list[Fused], list[Said]]:
    """One system on several tasks of one split. The package's own systems share their features."""
    # One thread: workers do not fight over cores, and sums are added in one order however run.
    with (
        _thread_pools().limit(limits=1),
        warnings.catch_warnings(record=True, action="always") as caught,
        sharing(is_ours),
    ):
        fused = []
        for task, names in tasks:
            try:
                development, evaluation = (with_experts(table, names) for table in split)
                fused.append(_decide(fusion, development, evaluation, alphas))
            except ValueError as error:
                raise ValueError(f"System {name!r} on task {task!r}: {error}") from error
    return fused, list(dict.fromkeys((w.category, str(w.message)) for w in caught))


def _decide(
    fusion: Any, development: pd.DataFrame, evaluation: pd.DataFrame, alphas: Floats
) -> Fused:
    fitted, is_client = clone(fusion), development["is_client"].to_numpy()
    fitted.fit(*([development] if _final(fitted) is fitted else [development, is_client]))
    scores = np.asarray(fitted.decision_function(evaluation), dtype=float)
    final = _final(fitted)
    thresholds = np.asarray(final.threshold_at(alphas), dtype=float)
    if scores.shape != (len(evaluation),) or np.isnan(scores).any():
        raise ValueError("it must give one fused score, and no NaN, for each evaluation access.")
    if not (thresholds[:-1] <= thresholds[1:]).all():
        raise ValueError("its thresholds must not fall as alpha rises.")

    searched = np.full(len(development), np.nan, dtype=np.float32)
    if type(final).threshold_at is Fusion.threshold_at and final.threshold is wer_threshold:
        rows = fitting_rows(development)
        classes = rows & is_client, rows & ~is_client
        if [np.count_nonzero(k) for k in classes] == [len(y) for y in final.development_]:
            searched[classes[0]], searched[classes[1]] = final.development_
    return Fused(scores, thresholds[None], searched)
