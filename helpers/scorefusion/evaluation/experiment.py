"""Fit systems on every task of a benchmark, and record their decisions."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation import cache as disk
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.evaluation.workers import progress, worker_count
from scorefusion.features import labels
from scorefusion.rules.fusion import Fusion, fused_scores
from scorefusion.rules.systems import system
from scorefusion.scores.metrics import ALPHAS, checked_alphas
from scorefusion.scores.table import ID_COLUMNS, Bools, Floats

_thread_pools = functools.cache(ThreadpoolController)


def run(
    benchmark: Benchmark,
    systems: Iterable[str] | Mapping[str, Fusion],
    alphas: ArrayLike = ALPHAS,
    *,
    n_jobs: int | None = None,
    cache: bool = True,
) -> Results:
    """Fit each system on each development set and record its decisions on the evaluation set.

    ``systems`` is a list of names (see ``system``) or a dict from names to ``Fusion`` objects.
    Tasks run through joblib on ``n_jobs`` workers: by default ``SCOREFUSION_JOBS``, else one per
    core up to four. The results do not depend on that number. They are cached on disk, system by
    system, unless a system holds classes or functions of your own.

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
    unfitted = {name: clone(fusion) for name, fusion in systems.items()}
    weights = np.unique(checked_alphas(alphas))
    for task in benchmark.tasks:
        _check(task)

    entries = {}
    if cache:
        data = disk.fingerprint(benchmark)
        entries = {name: disk.entry(data, weights, fusion) for name, fusion in unfitted.items()}
    found = {name: disk.load(path, benchmark.names) for name, path in entries.items() if path}
    decisions = {name: stored for name, stored in found.items() if stored}
    missing = {name: fusion for name, fusion in unfitted.items() if name not in decisions}
    for name, fitted in _fit_all(benchmark, missing, weights, n_jobs):
        decisions[name] = fitted
        if path := entries.get(name):
            disk.store(path, fitted)
    return Results(benchmark, weights, {name: decisions[name] for name in unfitted})


def _check(task: Task) -> None:
    if not task.splits or not task.experts:
        raise ValueError(f"Task {task.name!r} needs at least one split and one expert.")
    for table in (table for split in task.splits for table in split):
        if absent := [name for name in [*task.experts, "is_client"] if name not in table]:
            raise ValueError(f"Task {task.name!r} needs the columns {absent}, which a table lacks.")
    is_client = np.concatenate([split.evaluation["is_client"] for split in task.splits])
    for name, accesses in [("client", is_client), ("impostor", ~is_client)]:
        if not accesses.any():
            raise ValueError(f"The evaluation data of task {task.name!r} has no {name} accesses.")


def _fit_all(
    benchmark: Benchmark, systems: dict[str, Fusion], alphas: Floats, n_jobs: int | None
) -> Iterator[tuple[str, dict[str, Decisions]]]:
    """Yield each system's decisions as soon as they are complete, so an interruption loses few."""
    if not systems:
        return
    total = len(systems) * sum(len(task.splits) for task in benchmark.tasks)
    workers = worker_count(n_jobs) if total > 1 else 1
    parallel = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
    outcomes = parallel(_jobs(benchmark, systems.values(), alphas))
    with progress(None, "Fitting", total) as bar:
        for name in systems:
            decisions = {}
            for task in benchmark.tasks:
                levels, thresholds = zip(*[next(outcomes) for _ in task.splits], strict=True)
                decisions[task.name] = Decisions(np.concatenate(levels), np.stack(thresholds))
                bar.update(len(task.splits))
            yield name, decisions
    next(outcomes, None)  # lets joblib see that its last result was taken


def _jobs(benchmark: Benchmark, systems: Iterable[Fusion], alphas: Floats) -> Iterator[Any]:
    """One job per system, task and split. An expert's features are computed once for all its
    tasks, and kept for as long as consecutive systems differ only in their rule."""
    shared: dict[tuple[int, str], tuple[Floats, Floats]] = {}
    front_end = None
    for fusion in systems:
        key = disk.entry(fusion.scaling, fusion.sources)
        if key is None or key != front_end:
            shared, front_end = {}, key
        for task in benchmark.tasks:
            for split in task.splits:
                for expert in task.experts:
                    if (id(split), expert) not in shared:
                        shared[id(split), expert] = _features(fusion, split, expert)
                parts = zip(*(shared[id(split), expert] for expert in task.experts), strict=True)
                development, evaluation = map(np.hstack, parts)
                is_client = labels(split.development)
                yield joblib.delayed(_decide)(fusion, development, is_client, evaluation, alphas)


def _features(fusion: Fusion, split: Split, expert: str) -> tuple[Floats, Floats]:
    fusion = clone(fusion)
    development, evaluation = (table.filter([*ID_COLUMNS, expert]) for table in split)
    return fusion.fit_features(development), fusion.features(evaluation)


def _decide(
    fusion: Fusion, development: Floats, is_client: Bools, evaluation: Floats, alphas: Floats
) -> Decisions:
    # One thread: workers do not fight over cores, and sums are added in one order however run.
    with _thread_pools().limit(limits=1):
        fitted = clone(fusion).fit_rule(development, is_client)
        fused = fused_scores(fitted.rule_, evaluation)
        thresholds = np.asarray(fitted.threshold_at(alphas), dtype=float)
    if np.isnan(fused).any():
        raise ValueError(f"{fusion} gave NaN as the fused score of an evaluation access.")
    if not (thresholds[:-1] <= thresholds[1:]).all():
        raise ValueError(f"The thresholds of {fusion} must not fall as alpha rises.")
    levels = thresholds.searchsorted(fused).astype(np.min_scalar_type(len(alphas)))
    return Decisions(levels, thresholds)
