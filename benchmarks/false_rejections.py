"""How often each test rejects a true null, when the systems are fitted anew in each repetition.

python benchmarks/false_rejections.py            # run the study; writes data/false_rejections.csv
python benchmarks/false_rejections.py --stored   # only print the tables of docs/intervals.md

All scores are simulated. Each repetition draws new people, and fits and tests every system on them.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from coverage_study import markdown

import scorefusion as sf
from scorefusion.datasets.locations import BUNDLED
from scorefusion.datasets.simulator import Population
from scorefusion.evaluation import interval, paired_interval
from scorefusion.evaluation.bootstrap import rate_limits
from scorefusion.evaluation.replicates import replicated
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import z_value
from scorefusion.evaluation.workers import progress
from scorefusion.reading.files import whole_file
from scorefusion.rules.systems import PKI
from scorefusion.scores.calibration import bayes_threshold

STORED = BUNDLED / "data" / "false_rejections.csv"
ALPHAS = np.arange(1, 20) / 20
REPLICATES = 200
KEYS = ["setting", "thresholds", "question", "quantity"]
FORMULA = "logistic, Bayes threshold"
# A twin is the same method on another recording of the same people, so the true difference is 0.
TWINS = ["orig-mean", "F-mean", PKI, FORMULA]
RIVALS = [("margin-mean", "orig-mean"), ("F-mean", "orig-mean"), (PKI, "F-mean"), (FORMULA, PKI)]
QUANTITIES: dict[str, tuple[str, Any]] = {
    "α = 0.1": ("hter", [1]),
    "α = 0.5": ("hter", [9]),
    "α = 0.9": ("hter", [17]),
    "mean HTER": ("hter", slice(None)),
    "mean WER": ("wer", slice(None)),
}


class Setting(NamedTuple):
    """People, accesses per client in evaluation, accesses per couple, experts, repetitions."""

    clients: int = 200
    impostors: int = 20
    accesses: int = 4
    shots: int = 2
    experts: tuple[str, str] = ("PAC-GMM", "SSC-GMM")
    repetitions: int = 80


MAIN = "200 clients, 20 impostors"
SETTINGS = {
    MAIN: Setting(repetitions=300),
    "100 clients, 10 impostors": Setting(100, 10, accesses=8, repetitions=300),
    "20 clients": Setting(clients=20, accesses=20),
    "2 impostors": Setting(impostors=2, shots=8),
    "strong experts": Setting(shots=1, experts=("FH-MLP", "LFCC-GMM")),
}
HIDDEN = {"claimed ids only": ["true_id"], "no ids": ["claimed_id", "true_id"]}


def fitted(setting: Setting, seed: int) -> Results:
    """Every system and twin on one new population. The clients are on both sides."""
    systems = {name: sf.system(name) for name in ("orig-mean", "margin-mean", "F-mean", PKI)}
    systems[FORMULA] = sf.system("orig-logistic").set_params(threshold=bayes_threshold)
    fused: dict[str, Any] = {}
    for recording, names in enumerate([list(systems), TWINS]):
        people = Population(setting.clients, seed, recording)
        tables = (people.draw(n, setting.impostors, setting.shots) for n in (3, setting.accesses))
        task = sf.Task("pair", setting.experts, [sf.Split(*tables)])
        chosen = {name + " twin" * recording: systems[name] for name in names}
        results = sf.run(sf.Benchmark("Simulated", [task]), chosen, ALPHAS, n_jobs=1, cache=False)
        fused.update(results.fused or {})
    return Results.of(results.benchmark, ALPHAS, fused)


def without(results: Results, columns: list[str]) -> Results:
    """The same scores and decisions, with these ids hidden from the bootstrap."""
    (task,) = results.benchmark.tasks
    split = sf.Split(*(table.drop(columns=columns) for table in task.splits[0]))
    benchmark = sf.Benchmark(results.label, [sf.Task(task.name, task.experts, [split])])
    return Results(benchmark, results.alphas, results.decisions, results.fused)


def limits(results: Results, thresholds: bool | None, seed: int) -> Iterator[tuple[Any, ...]]:
    """Each question and quantity, with the estimate, its 95% limits and whether it warned."""
    questions = [(name, f"{name} twin") for name in TWINS] + RIVALS
    for systems in [*questions, *([(name,) for name in TWINS] if thresholds else [])]:
        found = {
            measure: replicated(results, systems, REPLICATES, seed, thresholds, measure)
            for measure in ("hter", "wer")
        }
        signs = np.array([1, -1][: len(systems)])
        for quantity, (measure, where) in QUANTITIES.items():
            (observed, drawn, _), said = found[measure]
            estimate = signs @ observed[:, where].mean(axis=1)
            reach = z_value(0.95) * (signs @ drawn[..., where].mean(axis=2)).std(ddof=1)
            ends = estimate - reach, estimate + reach
            ends = rate_limits(estimate, reach) if len(systems) == 1 else ends
            yield " − ".join(systems), quantity, estimate, *ends, bool(said)


def limits_of_eer(results: Results, seed: int) -> Iterator[tuple[Any, ...]]:
    """The same for the functions on arrays, with the scores of ``orig-mean`` and of its twin."""
    one, twin = (results.scores(name) for name in ("orig-mean", "orig-mean twin"))
    ids = [one.get(name) for name in ("is_client", "claimed_id", "true_id")]
    calls: list[tuple[str, Any, list[Any]]] = [
        ("orig-mean", interval, [one["score"]]),
        ("orig-mean − orig-mean twin", paired_interval, [one["score"], twin["score"]]),
    ]
    for question, function, scores in calls:
        with warnings.catch_warnings(record=True, action="always") as said:
            found = function(sf.eer, *scores, *ids, replicates=REPLICATES - 1, seed=seed)
        yield question, "EER", *found, bool(said)


def repetition(name: str, seed: int) -> Iterator[tuple[Any, ...]]:
    """Rows of ``KEYS``, estimate, low, high and warned. The first repetitions also hide ids."""
    with warnings.catch_warnings(action="ignore"):
        variants = {name: fitted(SETTINGS[name], seed)}
    if name == MAIN and seed <= Setting().repetitions:
        variants |= {key: without(variants[name], columns) for key, columns in HIDDEN.items()}
    for setting, results in variants.items():
        if setting == MAIN:
            yield from ((setting, "fixed", *row) for row in limits(results, None, seed))
        yield from ((setting, "searched", *row) for row in limits(results, True, seed))
        yield from ((setting, "none", *row) for row in limits_of_eer(results, seed))


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """Counts of repetitions: all, rejected, without a warning, and rejected without one.

    A null says that the quantity has its true value: 0 between twins, else the setting's mean.
    """
    truth = rows.groupby(KEYS)["estimate"].transform("mean")
    truth = truth.where(~rows["question"].str.endswith("twin"), 0)
    rejected, silent = (truth < rows["low"]) | (truth > rows["high"]), ~rows["warned"]
    counts = {"rejected": rejected, "silent": silent, "silently_rejected": rejected & silent}
    return rows[KEYS].assign(repetitions=1, **counts).groupby(KEYS, sort=False).sum()


def study() -> pd.DataFrame:
    """Every setting, on seeds from 1 upwards."""
    runs = [(name, k + 1) for name, one in SETTINGS.items() for k in range(one.repetitions)]
    rows = [row for run in progress(runs, "Repeating") for row in repetition(*run)]
    return summarise(pd.DataFrame(rows, columns=[*KEYS, "estimate", "low", "high", "warned"]))


def report(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The stored counts as tables of text, in percent."""
    rate = 100 * table["rejected"] / table["repetitions"]
    main = rate[MAIN].drop("EER", level="quantity").map("{:.1f}".format).unstack("thresholds")
    both = main["searched"] + main["fixed"].map(" ({})".format, na_action="ignore").fillna("")
    questions = rate[MAIN].index.unique("question")
    by_question = both.unstack().loc[
        questions[np.argsort(~questions.str.contains("−"), stable=True)]
    ]

    rows = table.query("thresholds != 'fixed'").reset_index()
    is_pair, is_eer = rows["question"].str.contains("−"), rows["quantity"] == "EER"
    kinds = {
        "Differences": is_pair & ~is_eer,
        "One system": ~is_pair & ~is_eer,
        "EER difference": is_pair & is_eer,
        "One EER": ~is_pair & is_eer,
    }

    def cell(counts: pd.DataFrame) -> str:
        total = counts.sum(numeric_only=True)
        text = f"{100 * total['rejected'] / total['repetitions']:.1f}"
        if not total["silent"]:
            return f"{text}, all warn"
        warned = 100 * (1 - total["silent"] / total["repetitions"])
        silent = 100 * total["silently_rejected"] / total["silent"]
        return f"{text}; {warned:.0f}% warn; {silent:.1f} without"

    by_setting = {
        kind: {name: cell(part) for name, part in rows[chosen].groupby("setting", sort=False)}
        for kind, chosen in kinds.items()
    }
    return {"By question": by_question[list(QUANTITIES)], "By setting": pd.DataFrame(by_setting)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stored", action="store_true", help="print the stored results")
    if not parser.parse_args().stored:
        table = study()
        with whole_file(STORED) as path:
            table.to_csv(path)
        print(f"{time.process_time():.0f} CPU seconds\n")
    for title, text in report(pd.read_csv(STORED, index_col=KEYS)).items():
        print(f"{title}\n\n{markdown(text)}\n")


if __name__ == "__main__":
    main()
