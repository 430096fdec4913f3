"""The study of refitted systems measures what readers call, and the docs hold its tables."""

import importlib
from pathlib import Path

import pandas as pd
import pytest

from scorefusion.evaluation import bootstrap_headline
from scorefusion.evaluation.bootstrap import bootstrap_test

ROOT = Path(__file__).parents[2]


@pytest.fixture
def study(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("false_rejections")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_limits_are_those_of_the_public_functions(study):
    results = study.fitted(study.Setting(clients=20, impostors=4), seed=1)
    found = {row[:2]: row[2:] for row in study.limits(results, True, seed=1)}
    options = {"replicates": study.REPLICATES, "seed": 1, "thresholds": True}
    test = bootstrap_test(results, "F-mean", "F-mean twin", **options).set_index("alpha")
    alone = bootstrap_headline(results, "F-mean", measure="wer", **options)
    assert found["F-mean − F-mean twin", "α = 0.9"] == pytest.approx(
        [*test.loc[0.9, ["difference", "low", "high"]], True]
    )
    assert found["F-mean", "mean WER"] == pytest.approx([*alone[["estimate", "low", "high"]], True])


def test_the_truth_is_zero_between_twins_and_else_the_mean(study):
    rows = pd.DataFrame({"estimate": [0.5, 2, 3.5], "warned": [True, False, False]})
    rows = rows.eval("low = estimate - 1").eval("high = estimate + 1")
    both = pd.concat([rows.assign(question=q) for q in ("a − a twin", "a − b")], ignore_index=True)
    counts = study.summarise(both.assign(setting="", thresholds="", quantity=""))
    assert counts.to_numpy().tolist() == [[3, 2, 2, 2], [3, 2, 2, 1]]


def test_the_docs_hold_the_stored_tables(study):
    docs = (ROOT / "docs/intervals.md").read_text(encoding="utf-8")
    for table in study.report(pd.read_csv(study.STORED, index_col=study.KEYS)).values():
        assert study.markdown(table) in docs
