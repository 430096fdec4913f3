"""Each claim under each set of assumptions. ``benchmarks/robustness.py`` stores the whole table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scorefusion.datasets.locations import BUNDLED
from scorefusion.datasets.splits import Benchmark
from scorefusion.findings.claims import TESTS, judge
from scorefusion.findings.settings import PAPERS, Fits, Settings

STORED = BUNDLED / "data" / "robustness.csv"
DEFAULT = "our defaults"
# Each changes one thing that the papers leave open.
ASSUMPTIONS = {
    DEFAULT: Settings(),
    "z-scores": Settings(scaling="z"),
    "raw scores": Settings(scaling="raw"),
    "inverse tanh": Settings(inverse_tanh=True),
    "β fixed at 0.5": Settings(beta=0.5),
    "low floor": Settings(floor=0.001),
    "cross-fitted": Settings(cross_fit=True),
    "2 components": Settings(components=2),
    "no class weights": Settings(class_weights=False),
    "multimodal pairs": Settings(pairs="multimodal"),
    "intramodal pairs": Settings(pairs="intramodal"),
}


def robustness(
    benchmark: Benchmark,
    assumptions: Mapping[str, Settings] = ASSUMPTIONS,
    paper: str = "AB",
    tests: Sequence[str] = tuple(TESTS),
) -> pd.DataFrame:
    """The rows of ``judge`` for each set of ``assumptions`` and each ``test``."""
    fits, parts = Fits(benchmark), []
    for name, settings in assumptions.items():
        results = fits.results(settings, PAPERS[paper])
        parts += [judge(results, paper, test).assign(assumptions=name, test=test) for test in tests]
    return pd.concat(parts, ignore_index=True).assign(data=benchmark.label)


def stored_verdicts() -> pd.DataFrame:
    """Every claim under eleven sets of assumptions and three tests, on the real LP1 scores."""
    return pd.read_csv(STORED, dtype={"significant": "Int64"}, encoding="utf-8")


def changes_with(table: pd.DataFrame, test: str) -> pd.Series:
    """For each claim, the assumptions under which a test gives another verdict than by default.

    >>> table = pd.DataFrame({"assumptions": [DEFAULT, "z", "raw"], "verdict": ["a", "b", "a"]})
    >>> changes_with(table.assign(claim="A1", test="paired"), "paired").to_dict()
    {'A1': 'z'}
    """
    rows = table[table["test"] == test]
    default = rows[rows["assumptions"] == DEFAULT].set_index("claim")["verdict"]
    changed = rows[rows["verdict"] != rows["claim"].map(default)]
    return changed.groupby("claim")["assumptions"].agg(", ".join).reindex(default.index).fillna("")
