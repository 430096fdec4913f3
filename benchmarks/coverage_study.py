"""Measure the coverage of every interval, write data/coverage.csv, and print the docs' tables.

python benchmarks/coverage_study.py            # run the study
python benchmarks/coverage_study.py --stored   # only print the tables
"""

import argparse
import time

import pandas as pd

from scorefusion.findings import coverage
from scorefusion.reading.files import whole_file

_COVERAGE = {
    "HTER at α = 0.5: binomial": ("HTER", "0.5", "binomial"),
    "HTER at α = 0.5: bootstrap": ("HTER", "0.5", "bootstrap"),
    "HTER at α = 0.5: bootstrap, symmetric form": ("HTER", "0.5", "symmetric"),
    "HTER at α = 0.5: bootstrap, percentile form": ("HTER", "0.5", "percentile"),
    "HTER, mean coverage over α: bootstrap": ("HTER", "each", "bootstrap"),
    "HTER at all α at once: pointwise bootstrap": ("HTER", "all", "bootstrap"),
    "HTER at all α at once: band": ("HTER", "all", "band"),
    "Mean HTER: bootstrap": ("HTER", "headline", "bootstrap"),
    "Difference at α = 0.5: independent": ("difference", "0.5", "independent"),
    "Difference at α = 0.5: paired": ("difference", "0.5", "paired"),
    "Difference at α = 0.5: bootstrap": ("difference", "0.5", "bootstrap"),
    "Difference at all α at once: band": ("difference", "all", "band"),
    "Difference in mean HTER: bootstrap": ("difference", "headline", "bootstrap"),
    "Gain in mean HTER: bootstrap": ("gain", "headline", "bootstrap"),
}
_FALSE_POSITIVES = {
    "At α = 0.5: independent": ("null", "0.5", "independent"),
    "At α = 0.5: paired": ("null", "0.5", "paired"),
    "At α = 0.5: bootstrap": ("null", "0.5", "bootstrap"),
    "At any α: pointwise bootstrap": ("null", "all", "bootstrap"),
    "At any α: band": ("null", "all", "band"),
    "Difference in mean HTER: bootstrap": ("null", "headline", "bootstrap"),
}
_SMALL = {
    "HTER": ("HTER", "0.5", "bootstrap"),
    "HTER, symmetric": ("HTER", "0.5", "symmetric"),
    "HTER, percentile": ("HTER", "0.5", "percentile"),
    "Difference": ("difference", "0.5", "bootstrap"),
    "Difference, band": ("difference", "all", "band"),
    "False positives": ("null", "0.5", "bootstrap"),
}


def study(repetitions: int) -> pd.DataFrame:
    """Every setting, then the pooled one again on as many seeds that the first run never saw."""
    seeds = range(1, 2 * repetitions + 1)
    first = coverage.summarise(coverage.repeat(seeds[:repetitions]))
    again = coverage.summarise(coverage.repeat(seeds[repetitions:], ["pooled"]))
    return pd.concat([first, again.rename({"pooled": coverage.AGAIN}, level="setting")])


def report(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A study as three tables of text: percentages, each with its Monte Carlo error."""
    main, rest = ["one pair", "pooled", coverage.AGAIN], list(coverage.SETTINGS)[2:]

    def cell(setting: str, key: tuple[str, str, str]) -> str:
        row = table.loc[(setting, *key)]
        share = 1 - row["coverage"] if key[0] == "null" else row["coverage"]
        return f"{100 * share:.1f} ± {100 * row['error']:.1f}"

    def cells(rows: dict[str, tuple[str, str, str]], settings: list[str]) -> pd.DataFrame:
        return pd.DataFrame(
            {s: {name: cell(s, key) for name, key in rows.items()} for s in settings}
        )

    return {
        "Coverage": cells(_COVERAGE, main),
        "False positives": cells(_FALSE_POSITIVES, main),
        "Small samples": cells(_SMALL, rest).T,
    }


def markdown(table: pd.DataFrame) -> str:
    """A table of text as Markdown."""
    rule = ["---", *["---:"] * table.shape[1]]
    rows = [["", *table.columns], rule, *table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stored", action="store_true", help="print the stored results")
    if not parser.parse_args().stored:
        table = study(coverage.REPETITIONS)
        with whole_file(coverage.STORED) as draft:
            table.to_csv(draft, float_format="%.6g")
        print(f"{time.process_time():.0f} CPU seconds\n")
    for title, table in report(coverage.stored()).items():
        print(f"{title}\n\n{markdown(table)}\n")


if __name__ == "__main__":
    main()
