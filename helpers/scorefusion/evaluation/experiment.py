"""Fit systems on every task of a benchmark, and record their scores and decisions."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from scorefusion.datasets.splits import Benchmark, Split
from scorefusion.evaluation.jobs import on_every_split
from scorefusion.evaluation.results import BAYES, SEARCHED, Fused, Results
from scorefusion.rules.guards import need_separate
from scorefusion.rules.systems import system
from scorefusion.scores.accesses import Accesses
from scorefusion.scores.calibration import bayes_threshold
from scorefusion.scores.labels import absent_class
from scorefusion.scores.metrics import ALPHAS, checked_alphas, wer_threshold
from scorefusion.scores.table import Floats, bona_fide, checked


def run(
    benchmark: Benchmark,
    systems: Any,
    alphas: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    cache: bool = True,
) -> Results:
    """The papers' experiment: fit on development, set thresholds there, and count on evaluation.

    This is done for each system, on each split (a development and an evaluation set) of each task
    (a pair of experts, in the papers). ``Results.of`` accepts an access where its score exceeds the
    threshold. ``Results.epc`` counts FA and FR, and pools them over the splits and tasks (the
    margin paper, eq. 21-23):

        FAR = sum FA / sum NI,  FRR = sum FR / sum NC,  HTER = (FAR + FRR) / 2

    Parameters
    ----------
    benchmark : Benchmark
        The tasks. An evaluation set that shares accesses with its development set is refused,
        unless one and the same table is given for both.
    systems
        A name (see ``system``), a ``Fusion``, a dict from names to either, or a list of any of
        those. A ``Pipeline`` or a grid search that ends in a ``Fusion`` will do too.
    alphas : array, optional
        The weights of a false acceptance to set thresholds for. The default is 0, 0.05 ... 1.
    n_jobs : int, optional
        Worker processes, which change no result. The default is ``SCOREFUSION_JOBS``, or else one
        for each core up to four.
    cache : bool
        Keep the results on disk, unless a system holds code of your own or unseeded randomness.

    Returns
    -------
    Results
        ``epc()`` has the pooled rates at each alpha, ``averages()`` their means over alpha, and
        ``scores(name)`` every fused score.

    Examples
    --------
    >>> import scorefusion as sf
    >>> development = sf.score_table(None, None, [1, 1, 0, 0], {"face": [3, 4, 1, 2]})
    >>> evaluation = sf.score_table(None, None, [1, 1, 0, 0], {"face": [3, 4, 1, 3]})
    >>> task = sf.Task("face", ["face"], [sf.Split(development, evaluation)])
    >>> sf.run(sf.Benchmark("Toy scores", [task]), ["orig-mean"], cache=False).averages()
               hter   wer
    system
    orig-mean  0.25  0.25
    """
    alphas = np.unique(checked_alphas(ALPHAS if alphas is None else alphas))

    def fit_and_score(estimator: Any, development: Accesses, evaluation: Accesses) -> Fused:
        fusion = _fit(estimator, development)
        thresholds = fusion.threshold_at(alphas)  # a priori: from the development set alone
        scores = _score(estimator, evaluation)
        return _recorded(fusion, development, scores, thresholds, alphas)

    unfitted = {name: _unfitted(name, given) for name, given in named(systems).items()}
    benchmark = _checked(benchmark, unfitted.values())
    fused = on_every_split(fit_and_score, unfitted, benchmark, alphas, n_jobs, cache)
    return Results.of(benchmark, alphas, fused)


def named(systems: Any) -> dict[str, Any]:
    """Each system, or the name of a stock one, under the name that the results will give it."""
    is_one = isinstance(systems, str | Mapping) or not isinstance(systems, Iterable)
    found: dict[str, Any] = {}
    for item in [systems] if is_one or hasattr(systems, "fit") else systems:
        if isinstance(item, str):
            item = {item: item}
        elif not isinstance(item, Mapping):
            names = (f"my system {k}".removesuffix(" 1") for k in itertools.count(1))
            item = {next(name for name in names if name not in found): item}
        for name, one in item.items():
            if found.setdefault(str(name), one) != one:
                raise ValueError(f"Two systems are named {name!r}. Choose another name.")
    if not found:
        raise ValueError('Give at least one system, such as "orig-mean".')
    return found


def _unfitted(name: str, given: Any) -> Any:
    if isinstance(given, str):
        return system(given)
    if isinstance(given, type) or not hasattr(_final(given), "threshold_at"):
        raise ValueError(
            f"{name!r} sets no thresholds, so it is no system. A classifier becomes one as in "
            "sf.Fusion([sf.Original()], classifier)."
        )
    return clone(given)


def _final(estimator: Any) -> Any:
    """The system itself, at the end of any pipelines and searches around it."""
    if isinstance(estimator, Pipeline):
        return _final(estimator[-1])
    if hasattr(estimator, "refit"):
        return _final(getattr(estimator, "best_estimator_", estimator.estimator))
    return estimator


def _as_taken(accesses: Accesses, estimator: Any) -> Any:
    """The arrays, or a table for a pipeline, a search or a subclass that works on tables."""
    return accesses if getattr(estimator, "takes_arrays", False) else accesses.table()


def _fit(estimator: Any, development: Accesses) -> Any:
    """Fit it, and return the system itself. A pipeline or a search needs the labels apart."""
    if _final(estimator) is estimator:
        estimator.fit(_as_taken(development, estimator))
    else:
        estimator.fit(development.table(), development.rows.is_client)
    return _final(estimator)


def _score(estimator: Any, evaluation: Accesses) -> Floats:
    scores = np.asarray(estimator.decision_function(_as_taken(evaluation, estimator)), dtype=float)
    if scores.shape != (len(evaluation),) or np.isnan(scores).any():
        raise ValueError("it must give one fused score, and no NaN, for each access.")
    return scores


def _recorded(
    fusion: Any, development: Accesses, scores: Floats, thresholds: Any, alphas: Floats
) -> Fused:
    """One fit's outcome, and which rule the bootstrap can set its thresholds again by, if any."""
    thresholds = np.asarray(thresholds, dtype=float)
    if not (thresholds[:-1] <= thresholds[1:]).all():
        raise ValueError("its thresholds must not fall as alpha rises.")
    fused = np.full(len(development), np.nan)
    known_rule = ""
    if len(getattr(fusion, "fused_", [])) == len(development):
        fused = fusion.fused_
        client, impostor = fusion.development_
        if getattr(fusion, "takes_arrays", False) and fusion.threshold is wer_threshold:
            known_rule = SEARCHED  # which saves a second search
        elif np.array_equal(thresholds, bayes_threshold(client, impostor, alphas)):
            known_rule = BAYES
        elif np.array_equal(thresholds, wer_threshold(client, impostor, alphas)):
            known_rule = SEARCHED
    is_steady = all(getattr(step, "is_steady", True) for step in getattr(fusion, "sources_", []))
    return Fused(scores, thresholds[np.newaxis], fused, known_rule, is_steady)


def _checked(benchmark: Benchmark, systems: Iterable[Any]) -> Benchmark:
    """A copy of the benchmark with checked tables. Tasks that shared a split still do."""
    new_clients = any(getattr(_final(one), "new_clients", False) for one in systems)
    copies: dict[tuple[int, int], Split] = {}
    tasks = []
    for task in benchmark.tasks:
        if not len(task.splits) or not len(task.experts):
            raise ValueError(f"Task {task.name!r} needs at least one split and one expert.")
        splits = []
        for development, evaluation in task.splits:
            key = id(development), id(evaluation)
            if key not in copies:
                tables = development, evaluation  # copied, so that equal tables pickle alike
                copies[key] = Split._make(checked(table, labelled=True).copy() for table in tables)
                if development is not evaluation:
                    need_separate(*copies[key], new_clients)
            splits.append(copies[key])
        labels = np.concatenate([table["is_client"][bona_fide(table)] for _, table in splits])
        if kind := absent_class(labels):
            raise ValueError(f"The evaluation data of task {task.name!r} has no {kind} accesses.")
        tasks.append(dataclasses.replace(task, experts=list(task.experts), splits=splits))
    return Benchmark(benchmark.label, tasks)
