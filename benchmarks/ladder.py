"""Choose the recommended system, then test it. Every step needs the real XM2VTS scores.

    python benchmarks/ladder.py select    simulations, and validation inside LP1's training folds
    python benchmarks/ladder.py confirm   LP1's test folds, the LP2 pair and VoxCeleb
    python benchmarks/ladder.py time      CPU seconds for one fit, printed

The first two replace their own rows of data/ladder.csv, and the tables of docs/recommended.md.
"""

import argparse
import re
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import scorefusion as sf
from scorefusion.datasets import voxceleb, xm2vts
from scorefusion.datasets.simulator import Population
from scorefusion.evaluation.bootstrap import bootstrap_headline
from scorefusion.features import FallbackWarning
from scorefusion.features.shrinkage import ClientLLR, ClientMean, ShrunkZ
from scorefusion.findings import ladder
from scorefusion.rules.likelihood import LLR
from scorefusion.rules.systems import PKI, RECOMMENDED
from scorefusion.scores.calibration import bayes_threshold, cllr, min_cllr
from scorefusion.scores.table import Bools, Floats

DOCS = Path(__file__).parents[1] / "docs" / "recommended.md"
SELECTION = {"simulated": "Simulated LP1", "inner": "Inner folds", "shapes": "Other shapes"}
TESTS = {
    "lp1": "LP1, 23 pairs",
    "lp1 eight": "LP1, all eight experts",
    "lp2": "LP2 pair",
    "voxceleb": "VoxCeleb, known speakers",
    "voxceleb unseen": "VoxCeleb, unseen speakers",
}
SHAPES: dict[str, dict[str, Any]] = {
    "Gaussian": {},
    "all clients alike": {"effect": 0},
    "weak experts": {"gap": 1.5},
    "one expert": {"experts": 1},
    "twenty experts": {"experts": 20, "gap": 2},
    "no ids": {"ids": False},
    "unseen clients": {"unseen": True},
    "one client score each": {"enrolled": 1},
    "forty client scores each": {"enrolled": 40, "impostors": 40, "shots": 1},
    "16 + 40 accesses": {"clients": 8, "enrolled": 2, "impostors": 5, "shots": 1},
    "heavy tails": {"tails": 3},
    "a few distinct values": {"warp": lambda y, rng: (y / 1.5).round()},
    "probabilities": {"warp": lambda y, rng: expit(3 * y - 5)},
    "exponentiated": {"warp": lambda y, rng: np.exp(2 * y)},
    "2% failure codes": {"warp": lambda y, rng: np.where(rng.random(y.shape) < 0.02, -20, y)},
}


def shaped_task(
    seed: int,
    experts: int = 2,
    clients: int = 100,
    enrolled: int = 3,
    impostors: int = 15,
    shots: int = 3,
    gap: float = 3.5,
    effect: float = 0.5,
    tails: int | None = None,
    warp: Callable[[Floats, np.random.Generator], Floats] = lambda y, rng: y,
    ids: bool = True,
    unseen: bool = False,
) -> sf.Task:
    """Correlated experts that owe nothing to XM2VTS. ``effect`` is how much the clients differ."""
    rng = np.random.default_rng(seed)
    gaps, widths = gap * rng.uniform(0.6, 1.2, experts), 0.8 * rng.uniform(1, 1.5, experts)
    names = [f"expert {i}" for i in range(experts)]

    def noise(*size: int) -> Floats:
        z = 0.6 * rng.normal(size=(*size, 1)) + 0.8 * rng.normal(size=(*size, experts))
        return z / np.sqrt(rng.chisquare(tails, z.shape) / tails) if tails else z

    def people(tag: str) -> tuple[Any, ...]:
        own, lure = 1.6 * effect * noise(clients, 1), effect * noise(clients, 1, 1)
        spread = np.exp(0.3 * effect * rng.normal(size=(clients, 1, 1, experts)))
        return np.array([f"{tag} {j}" for j in range(clients)]), own, lure, spread

    def draw(who: tuple[Any, ...], n: int, m: int, k: int) -> pd.DataFrame:
        name, own, lure, spread = who
        client = gaps + own + widths * noise(clients, n)
        impostor = lure + 0.6 * spread * (noise(clients, m, 1) + noise(clients, m, k))
        y = warp(np.vstack([client.reshape(-1, experts), impostor.reshape(-1, experts)]), rng)
        claimed = np.append(name.repeat(n), name.repeat(m * k))
        true = np.append(name.repeat(n), np.tile(np.arange(m).repeat(k), clients).astype(str))
        columns = dict(zip(names, y.T, strict=True))
        return sf.score_table(
            claimed if ids else None, true if ids else None, claimed == true, columns
        )

    known = people("client")
    development = draw(known, enrolled, impostors, shots)
    evaluation = draw(people("new") if unseen else known, 3000 // clients, 6000 // clients, 1)
    return sf.Task(f"seed {seed}", names, [sf.Split(development, evaluation)])


def selection_data() -> Iterator[tuple[str, sf.Benchmark]]:
    """Everything that a choice may rest on."""
    people = [Population(200, seed) for seed in range(1, 5)]
    simulated = [sf.Split(one.draw(2, 17, 4), one.draw(15, 60, 1)) for one in people]
    inner = [split for outer in sf.folds(xm2vts.lp1()) for split in sf.folds(outer.development, 2)]
    for name, splits in [("simulated", simulated), ("inner", inner)]:
        yield name, sf.Benchmark(name, xm2vts.pair_tasks("LP1", splits))
    for name, options in SHAPES.items():
        yield name, sf.Benchmark(name, [shaped_task(seed, **options) for seed in range(8)])


class NormalScores(sf.PerExpert):
    """A score's rank within each class, as a normal deviate; the two are added."""

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Any:
        classes = y[is_client], y[~is_client]
        grids = [ndtri(1 / (s.size + 1)) * np.linspace(1, -1, 15) for s in classes]
        return [(np.quantile(s, ndtr(z)), z) for s, z in zip(classes, grids, strict=True)]

    def apply(self, learned: Any, y: Floats, claimed: pd.Categorical) -> Floats:
        return np.sum([np.interp(y, *knots) for knots in learned], axis=0)


def with_products(X: Floats) -> Floats:
    """Add the product of each expert's score with the next expert's."""
    y = X[:, :: len(sf.system(RECOMMENDED).sources)]
    return np.hstack([X, y[:, 1:] * y[:, :-1]])


def smoothed_threshold(client: Floats, impostor: Floats, alphas: Floats, kernel: bool) -> Floats:
    """Search a smooth WER: each class is a kernel estimate (Silverman's width), or one Gaussian."""
    grid = np.linspace(np.median(impostor), np.median(client), 200)[:, None]

    def below(scores: Floats) -> Floats:
        if not kernel:
            return ndtr((grid[:, 0] - scores.mean()) / scores.std())
        counts, edges = np.histogram(scores, 200)
        width = 0.9 * scores.std() * scores.size**-0.2
        return ndtr((grid - (edges[1:] + edges[:-1]) / 2) / width) @ counts / scores.size

    wer = np.outer(alphas, 1 - below(impostor)) + np.outer(1 - alphas, below(client))
    return np.maximum.accumulate(grid[wer.argmin(axis=1), 0])


def damped_threshold(client: Floats, impostor: Floats, alphas: Floats, share: float) -> Floats:
    """A threshold that goes only part of the way that alpha asks."""
    return share * bayes_threshold(client, impostor, alphas)


def alternatives() -> dict[str, sf.Fusion]:
    """The recommended system, with one thing changed."""
    sources = list(sf.system(RECOMMENDED).sources)
    separately = [kind(by_impostor=False) for kind in (ClientMean, ShrunkZ, ClientLLR)]
    changes: dict[str, dict[str, Any]] = {
        "kernel-smoothed threshold": {"threshold": partial(smoothed_threshold, kernel=True)},
        "Gaussian-tail threshold": {"threshold": partial(smoothed_threshold, kernel=False)},
        "half the Bayes threshold": {"threshold": partial(damped_threshold, share=0.5)},
        "ignore alpha": {"threshold": partial(damped_threshold, share=0)},
        "equal class weights": {"rule": LLR(prior=0.5)},
        "ridge x 10": {"rule": LLR(penalty=0.01)},
        "ridge / 10": {"rule": LLR(penalty=0.0001)},
        "products of scores": {"rule": make_pipeline(FunctionTransformer(with_products), LLR())},
        "F-Norm as well": {"sources": [*sources, sf.FNorm(cross_fit=True)]},
        "no margin": {"sources": sources[:1] + sources[2:]},
        "every attempt an observation": {"sources": sources[:2] + separately},
        "no straightening": {"scaling": [sf.Scale()]},
        "ranks for straightening": {"scaling": [NormalScores(), sf.Scale()]},
    }
    return {name: sf.system(RECOMMENDED).set_params(**change) for name, change in changes.items()}


def select() -> dict[str, pd.DataFrame]:
    found = {}
    for name, benchmark in selection_data():
        found[name] = ladder.costs(sf.run(benchmark, ladder.rungs() | alternatives()))
        print(name, "done", flush=True)
    found["shapes"] = np.exp(sum(np.log(found[name]) for name in SHAPES) / len(SHAPES))
    return found | {name: found[name].loc[[PKI, RECOMMENDED]] for name in SHAPES}


def test_data() -> Iterator[tuple[str, sf.Benchmark]]:
    """What no choice may rest on."""
    lp1, everyone = sf.benchmark("lp1"), xm2vts.EXPERTS["LP1"]
    yield "lp1", lp1
    yield "lp1 eight", sf.Benchmark("", [sf.Task("all", everyone, lp1.tasks[0].splits)])
    yield "lp2", sf.benchmark("lp2")
    yield "voxceleb", sf.benchmark("voxceleb")
    unseen = voxceleb.unseen_speakers(voxceleb.scores())
    yield "voxceleb unseen", sf.Benchmark("", [sf.Task("both", list(voxceleb.FILES), [unseen])])


def calibration(benchmark: sf.Benchmark) -> pd.Series:
    """The recommended system's Cllr and minimum Cllr: over all of a task's folds, then averaged."""
    rows = []
    for task in benchmark.tasks:
        parts = []
        for development, evaluation in task.splits:
            columns = ["claimed_id", "true_id", "is_client", *task.experts]
            fusion = sf.system(RECOMMENDED).fit(development[columns])
            parts.append(sf.by_class(evaluation, fusion.decision_function(evaluation)))
        classes = [np.concatenate(one) for one in zip(*parts, strict=True)]
        rows.append({"cllr": cllr(*classes), "min_cllr": min_cllr(*classes)})
    return pd.DataFrame(rows).mean()


def confirm() -> dict[str, pd.DataFrame]:
    found, rungs = {}, ladder.rungs()
    for name, benchmark in test_data():
        names = list(rungs) if name == "lp1" else [PKI, "cross-fit F-Norm", RECOMMENDED]
        results = sf.run(benchmark, {system: rungs[system] for system in names})
        table = ladder.costs(results)
        for before, system in zip(names, names[1:], strict=False):
            for column, baseline in [("gain", PKI), ("step", before)]:
                test = bootstrap_headline(results, system, baseline)
                for end in ("", "_low", "_high"):
                    table.loc[system, column + end] = test["gain" + end]
        for column, value in calibration(benchmark).items():
            table.loc[RECOMMENDED, column] = value
        found[name] = table
        print(name, "done", flush=True)
    return found


def print_times() -> None:
    eight = sf.folds(xm2vts.lp1())[0].development
    large = shaped_task(0, clients=1000, enrolled=30, impostors=90).splits[0].development
    for table in (eight.iloc[:, [0, 1, 2, 4, 10]], eight, large):
        for name in (RECOMMENDED, PKI):
            start = time.process_time()
            sf.system(name).fit(table)
            seconds = time.process_time() - start
            print(f"{len(table):>7,} rows, {table.shape[1] - 3} experts: {seconds:.2f} s, {name}")


def tables(figures: pd.DataFrame) -> dict[str, str]:
    """The Markdown tables of the docs, by the name in their marker."""
    rows = figures.to_dict("index")

    def both(data: str, system: str) -> str:
        return "{hter:.3%} / {wer:.3%}".format(**rows[data, system]).replace("%", "")

    def saved(data: str, system: str, column: str) -> str:
        values = [100 * rows[data, system][column + end] for end in ("", "_low", "_high")]
        interval = "{:z.1f} to {:z.1f}".format(*values[1:])
        interval = "too few errors" if np.isinf(values[1]) else interval
        return "" if system == PKI else f"{values[0]:z.1f} ({interval})"

    def selection(systems: list[str]) -> list[list[str]]:
        body = [[name, *(both(data, name) for data in SELECTION)] for name in systems]
        return [["System", *SELECTION.values()], *body]

    rungs, compared = list(ladder.rungs()), [PKI, "cross-fit F-Norm", RECOMMENDED]
    made = {
        "selection": selection(rungs),
        "alternatives": selection([RECOMMENDED, *alternatives()]),
        "shapes": [["Shape", PKI, RECOMMENDED]]
        + [[name, both(name, PKI), both(name, RECOMMENDED)] for name in SHAPES],
    }
    if ("lp1", PKI) in rows:
        made["ladder"] = [["Rung", "HTER / WER", "Saved on the first", "Saved on the previous"]] + [
            [name, both("lp1", name), saved("lp1", name, "gain"), saved("lp1", name, "step")]
            for name in rungs
        ]
        heading = ["Data", *compared, "Saved on the first", "Saved on the second", "Cllr / minimum"]
        made["confirmations"] = [heading] + [
            [label, *(both(data, name) for name in compared)]
            + [saved(data, RECOMMENDED, "gain"), saved(data, RECOMMENDED, "step")]
            + ["{cllr:.3f} / {min_cllr:.3f}".format(**rows[data, RECOMMENDED])]
            for data, label in list(TESTS.items())[1:]
        ]
    return {
        name: "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *body])
        for name, (head, *body) in made.items()
    }


def filled(page: str, figures: pd.DataFrame) -> str:
    """The page, with each table under its ``<!-- name -->`` marker."""
    for name, table in tables(figures).items():
        page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)*", rf"\g<1>{table}", page)
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description="Choose the recommended system, or test it.")
    parser.add_argument("step", choices=["select", "confirm", "time"])
    if (name := parser.parse_args().step) == "time":
        return print_times()
    step = select if name == "select" else confirm
    with warnings.catch_warnings(action="ignore", category=FallbackWarning):
        figures = pd.concat(step(), names=["data", "system"])
    if ladder.STORED.exists():
        figures = pd.concat([ladder.stored().drop(figures.index, errors="ignore"), figures])
    figures.to_csv(ladder.STORED, float_format="%.6g", lineterminator="\n")
    DOCS.write_text(filled(DOCS.read_text("utf-8"), ladder.stored()), "utf-8")


if __name__ == "__main__":
    main()
