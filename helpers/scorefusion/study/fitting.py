"""Fit the baseline, and every system that the data allow."""

import warnings
from collections.abc import Iterable

import numpy as np

from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation.experiment import run
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.workers import progress
from scorefusion.features import FallbackWarning
from scorefusion.rules.fusion import Fusion
from scorefusion.rules.systems import PAPER_A, PAPER_B, RECOMMENDED, system
from scorefusion.scores.table import ID_COLUMNS, experts
from scorefusion.study.checking import equal_error
from scorefusion.study.report import Report

BASELINE = "best expert"
SYSTEMS = [*dict.fromkeys(PAPER_A + PAPER_B), RECOMMENDED]
_CLIENT_DEPENDENT = {"F", "Fx", "Z"}
_MONOTONIC = [*PAPER_A, "orig-svm", "margin-svm"]


def fit(splits: list[Split], systems: Iterable[str] | None, label: str, report: Report) -> Results:
    """The decisions of the best single expert and of the named systems (by default ``SYSTEMS``).

    A system that these data cannot support is left out, and the report says why.

    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(None, None, [1, 1, 0, 0], {"a": [3, 4, 1, 2], "b": [3, 1, 4, 0]})
    >>> fit([Split(table, table)], ["orig-mean", "F-mean"], "Toy", Report()).systems
    ['best expert', 'orig-mean']
    """
    names = SYSTEMS if systems is None else [systems] if isinstance(systems, str) else systems
    wanted = {name: system(name) for name in names}
    baseline = run(_benchmark(_best_expert(splits, report), label), {BASELINE: _alone()})
    decisions, seen = dict(baseline.decisions), splits
    if len(experts(splits[0].development)) == 1:
        reason = "with one expert there is nothing to fuse, and they keep its scores in order"
        _leave_out(wanted, _MONOTONIC, reason, report)
    if reason := _why_not_by_client(splits, report):
        by_client = [name for name in wanted if _CLIENT_DEPENDENT & set(name.split("-"))]
        _leave_out(wanted, by_client, f"they treat each client separately, but {reason}", report)
        if RECOMMENDED in wanted:
            report.note(f"So {RECOMMENDED} uses global statistics throughout, in fitting too.")
        seen = [Split(*(table.assign(claimed_id=None) for table in split)) for split in splits]
    for name, fusion in progress(wanted.items(), "Systems"):
        try:
            with report.listening(f"{name}: "):
                warnings.simplefilter("ignore", FallbackWarning)  # counted once, above
                decisions |= run(_benchmark(seen, label), {name: fusion}).decisions
        except ValueError as error:
            report.warn(f"{name} is left out, because it could not be fitted. {error}")
    return Results(_benchmark(splits, label), baseline.alphas, decisions)


def _benchmark(splits: list[Split], label: str) -> Benchmark:
    return Benchmark(label, [Task("all experts", experts(splits[0].development), splits)])


def _alone() -> Fusion:
    return system("orig-mean").set_params(scaling=[])


def _best_expert(splits: list[Split], report: Report) -> list[Split]:
    """The splits with one expert each: that with the lowest EER in the split's development set."""
    names = experts(splits[0].development)
    best = [names[np.argmin([equal_error(s.development, name) for name in names])] for s in splits]
    chosen = " or ".join(f"“{name}”" for name in dict.fromkeys(best))
    report.note(
        f"The baseline, called {BASELINE}, is the expert with the lowest development EER: "
        f"{chosen}{', depending on the fold' if len(set(best)) > 1 else ''}."
    )
    return [
        Split(*(table[ID_COLUMNS].assign(best=table[name].to_numpy()) for table in split))
        for split, name in zip(splits, best, strict=True)
    ]


def _leave_out(wanted: dict[str, Fusion], names: list[str], reason: str, report: Report) -> None:
    if dropped := [name for name in names if wanted.pop(name, None) is not None]:
        report.note(f"Left out: {', '.join(dropped)}; {reason}.")


def _why_not_by_client(splits: list[Split], report: Report) -> str:
    """Why client-dependent methods cannot run, or "" after a warning of where they are weak."""
    if all(split.development["claimed_id"].isna().all() for split in splits):
        return "the scores have no claimed ids"
    total = unknown = none = one = 0
    for development, evaluation in splits:
        own = development.groupby("claimed_id")["is_client"].sum()
        scores = own.reindex(evaluation["claimed_id"])
        total, unknown = total + len(scores), unknown + scores.isna().sum()
        none, one = none + (scores == 0).sum(), one + (scores == 1).sum()
    if unknown == total:
        return "no evaluation client has development scores"
    for count, who, effect in [
        (unknown, "is unknown in development", "falls back on the global statistics"),
        (none, "has no client score in development", "uses the global client mean"),
        (
            one,
            "has one client score in development",
            "as published takes that score for the client's mean, and can do very badly",
        ),
    ]:
        if count:
            report.warn(
                f"{count:,} of {total:,} evaluation accesses claim a client who {who}. "
                f"For them F-Norm {effect}."
            )
    return ""
