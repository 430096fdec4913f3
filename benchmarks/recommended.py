"""Recompute the tables of docs/recommended.md: python benchmarks/recommended.py [TABLE ...]

Without a name, all are recomputed. ``real``, ``steps`` and ``time`` need the real scores.
"""

import argparse
import re
import time
import warnings
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from shapes import SHAPES, shaped_task

import scorefusion as sf
from scorefusion.datasets import bssr1, sasv, voxceleb, xm2vts
from scorefusion.evaluation import IntervalWarning, bootstrap_headline
from scorefusion.evaluation.results import Results
from scorefusion.features import FallbackWarning
from scorefusion.findings import ladder
from scorefusion.reading.files import whole_file
from scorefusion.rules import LLR
from scorefusion.rules.systems import PKI, RECOMMENDED, RECOMMENDED_V1
from scorefusion.scores.table import experts

DOCS = Path(__file__).parents[1] / "docs" / "recommended.md"
BASELINES = {"orig-mean": "Mean", "orig-logistic": "Logistic", PKI: "PKI"}
SYSTEMS = [*BASELINES, RECOMMENDED_V1, RECOMMENDED]
SEEDS = range(100, 104)

Row = dict[str, str]


def whole(*splits: sf.Split) -> list[sf.Task]:
    """One task that fuses every expert."""
    return [sf.Task("all", experts(splits[0].development), splits)]


def among(table: pd.DataFrame, people: pd.Index) -> pd.DataFrame:
    """The accesses between these people."""
    return table[table["claimed_id"].isin(people) & table["true_id"].isin(people)]


def real_protocols() -> Iterator[tuple[str, list[sf.Task]]]:
    """Real evaluation sets. The docs say how far each is from the data that the design saw."""
    folds = sf.folds(xm2vts.lp1())
    yield "LP1, 23 pairs", xm2vts.pair_tasks("LP1", folds)
    yield "LP1, eight experts", whole(*folds)
    clients = np.sort(folds[0].development["claimed_id"].unique())
    strangers = [
        sf.Split(dev[dev["claimed_id"].isin(known)], new[~new["claimed_id"].isin(known)])
        for dev, new in folds
        for known in (clients[::2], clients[1::2])
    ]
    yield "LP1, 23 pairs, unseen clients", xm2vts.pair_tasks("LP1", strangers)
    yield "LP2 pair", list(sf.benchmark("lp2").tasks)

    table = bssr1.scores(failure_as_score=True)  # the baselines cannot take a missing score
    people = pd.Index(table["claimed_id"].unique()).sort_values()
    halves = sf.Split(among(table, people[::2]), among(table, people[1::2]))
    yield "BSSR1, four experts, unseen", whole(halves)
    pairs = combinations(experts(table), 2)
    yield "BSSR1, six pairs, unseen", [sf.Task(str(two), two, [halves]) for two in pairs]

    table = voxceleb.scores()
    known, unseen = voxceleb.known_speakers(table), voxceleb.unseen_speakers(table)
    yield "VoxCeleb, known", whole(known)
    design = voxceleb.unseen_speakers(known.development).development
    used = pd.concat([design["claimed_id"], design["true_id"]])
    untouched = among(unseen.evaluation, pd.Index(table["claimed_id"].unique()).difference(used))
    yield "VoxCeleb, unseen", whole(sf.Split(unseen.development, untouched))
    yield (
        "SASV without attacks, unseen",
        whole(sf.Split(*(t[t["attack"].isna()] for t in sasv.scores()))),
    )


def saving(results: Results, system: str, baseline: str) -> str:
    """The share of the baseline's mean WER that is saved; a dagger if the bootstrap warns."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        test = bootstrap_headline(
            results, system, baseline, replicates=300, thresholds=True, measure="wer"
        )
    gain, low, high = 100 * test[["gain", "gain_low", "gain_high"]]
    interval = "too few errors" if np.isinf(low) else f"{low:z.0f} to {high:z.0f}"
    return f"{gain:z.0f} ({interval}){'†' * bool(caught)}"


def compared(wer: pd.Series) -> Row:
    """The baselines' mean WER, and the two recommended systems' as a multiple of the best."""
    best = wer[list(BASELINES)].min()
    row = {label: f"{100 * wer[name]:.3f}" for name, label in BASELINES.items()}
    row["Recommended"] = f"{100 * wer[RECOMMENDED]:.3f}"
    ratios = {"Ratio": RECOMMENDED, "Ratio of v1": RECOMMENDED_V1}
    return row | {label: f"{wer[name] / best:.3f}" for label, name in ratios.items()}


def with_summary(rows: list[Row]) -> list[Row]:
    """Add the geometric mean of the ratios."""
    logs = np.log(pd.DataFrame(rows).filter(like="Ratio").astype(float)).mean()
    means = {name: f"**{np.exp(value):.2f}**" for name, value in logs.items()}
    return [*rows, {next(iter(rows[0])): "**Geometric mean**", **means}]


def real() -> list[Row]:
    rows = []
    for name, tasks in real_protocols():
        results = sf.run(sf.Benchmark(name, tasks), SYSTEMS)
        wer = results.averages()["wer"]
        row = {"Data": name, **compared(wer)}
        row["Saved, %"] = saving(results, RECOMMENDED, wer[list(BASELINES)].idxmin())
        by_task = results.scores(RECOMMENDED).groupby("task")
        classes = [sf.by_class(part, "score") for _, part in by_task]
        costs = np.mean([[sf.cllr(*two), sf.min_cllr(*two)] for two in classes], axis=0)
        rows.append(row | {"Cllr / minimum": "{:.3f} / {:.3f}".format(*costs)})
    return with_summary(rows)


def simulated(shape: str) -> sf.Benchmark:
    """Independent draws of one shape."""
    return sf.Benchmark(shape, [shaped_task(seed, **SHAPES[shape]) for seed in SEEDS])


def shape_row(shape: str) -> Row:
    return {"Shape": shape, **compared(sf.run(simulated(shape), SYSTEMS).averages()["wer"])}


def shapes() -> list[Row]:
    return with_summary([shape_row(shape) for shape in SHAPES])


def parts() -> list[Row]:
    """What each part is worth: the mean WER without it, as a multiple of that with it."""
    sources = list(sf.system(RECOMMENDED).sources)
    changes: dict[str, dict[str, object]] = {
        "Weights shrunk to zero (`LLR`), global statistics for unseen clients": {"rule": LLR()},
        "Only the tightest tie": {"rule__ties": (0.2,)},
        "Only the loosest tie": {"rule__ties": (0.0002,)},
        "No `PositivePart` or `PooledLLR`": {"sources": sources[:1] + sources[3:]},
        "No client statistics": {"sources": sources[:3]},
        "`Scale` for `Straighten`": {"scaling": [sf.Scale()]},
    }
    systems = {name: sf.system(RECOMMENDED).set_params(**new) for name, new in changes.items()}
    systems[RECOMMENDED] = sf.system(RECOMMENDED)
    wer = pd.DataFrame({s: sf.run(simulated(s), systems).averages()["wer"] for s in SHAPES})
    ratios = (wer / wer.loc[RECOMMENDED]).drop(RECOMMENDED)
    return [
        {
            "Change": str(name),
            "Geometric mean": f"{np.exp(np.log(row).mean()):.2f}",
            "Best": f"{row.min():.2f}",
            "Worst": f"{row.max():.2f} ({row.idxmax()})",
        }
        for name, row in ratios.iterrows()
    ]


def steps() -> list[Row]:
    """From PKI to the recommended system on LP1. This also renews those rows of ``ladder.csv``."""
    results = sf.run(sf.benchmark("lp1"), ladder.rungs())
    averages, stored, rows = results.averages(), ladder.stored(), []
    for before, name in zip([None, *results.systems], results.systems, strict=False):
        row = {f"Mean {k.upper()}": f"{100 * v:.3f}" for k, v in averages.loc[name].items()}
        rows.append({"Step": name, **row})
        stored.loc[("lp1", name), ["hter", "wer"]] = averages.loc[name]
        if before:
            rows[-1]["WER saved on the step before, %"] = saving(results, name, before)
            for column, baseline in [("gain", PKI), ("step", before)]:
                with warnings.catch_warnings(action="ignore", category=IntervalWarning):
                    test = bootstrap_headline(results, name, baseline, thresholds=False)
                for end in ("", "_low", "_high"):
                    stored.loc[("lp1", name), column + end] = test["gain" + end]
    stored.loc[("lp1", RECOMMENDED), ["cllr", "min_cllr"]] = np.nan
    save(ladder.STORED, stored.to_csv(float_format="%.6g", lineterminator="\n"))
    return rows


def times() -> list[Row]:
    eight = sf.folds(xm2vts.lp1())[0].development
    large = shaped_task(0, clients=1000, enrolled=30, impostors=90)
    wide = shaped_task(0, **SHAPES["74 experts, 546 accesses, unseen"])
    rows = []
    for table in (eight.iloc[:, [0, 1, 2, 4, 10]], eight, *(t.splits[0][0] for t in (large, wide))):
        rows.append({"Table": f"{len(table):,} rows, {len(experts(table))} experts"})
        for name in (RECOMMENDED, RECOMMENDED_V1, PKI):
            start = time.process_time()
            sf.system(name).fit(table)
            rows[-1][f"`{name}`"] = f"{time.process_time() - start:.2f}"
    return rows


TABLES = {"real": real, "shapes": shapes, "parts": parts, "steps": steps, "time": times}


def markdown(rows: list[Row]) -> str:
    """A table, with a column for each key."""
    table = pd.DataFrame(rows).fillna("")
    lines = [list(table), ["---"] * table.shape[1], *table.to_numpy()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def filled(page: str, name: str, rows: list[Row]) -> str:
    """The page, with a new table under its ``<!-- name -->`` marker."""
    page, found = re.subn(rf"(<!-- {name} -->\n\n)(\|.*\n)*", lambda m: m[1] + markdown(rows), page)
    if not found:
        raise ValueError(f"{DOCS} has no marker <!-- {name} --> followed by an empty line.")
    return page


def save(path: Path, text: str) -> None:
    with whole_file(path) as file:
        file.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    names = parser.parse_args().tables or list(TABLES)
    if unknown := set(names) - set(TABLES):
        parser.error(f"No table is named {sorted(unknown)}. Choose from {list(TABLES)}.")
    for name in names:
        start = time.process_time()
        with warnings.catch_warnings(action="ignore", category=FallbackWarning):
            rows = TABLES[name]()
        save(DOCS, filled(DOCS.read_text("utf-8"), name, rows))
        print(f"{markdown(rows)}{name}: {time.process_time() - start:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
