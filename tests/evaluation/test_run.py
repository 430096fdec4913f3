"""`run` is each system's own fit and decision_function, and its results own their data."""

import tracemalloc
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import scorefusion as sf
from scorefusion.datasets.simulator import Population
from scorefusion.evaluation import cache
from scorefusion.rules import Mean
from scorefusion.rules.systems import PAPER_A, PAPER_B, RULES, SOURCES
from scorefusion.scores.metrics import ALPHAS
from scorefusion.scores.table import ID_COLUMNS

PAIRS = [["DCTs-GMM", "SSC-GMM"], ["FH-MLP", "SSC-GMM"]]
TABLE = Population(12).draw(4, 6, 4).assign(**{"info:probe": lambda t: t.index // 2 % 3})
TABLE["quality:SSC-GMM"] = np.random.default_rng(0).random(len(TABLE))
SPLITS = sf.folds(TABLE, 2)
BENCHMARK = sf.Benchmark("Simulated", [sf.Task(" + ".join(pair), pair, SPLITS) for pair in PAIRS])
NAMED = {*PAPER_A, *PAPER_B, "recommended"}
NAMED |= {f"{source}-mean" for source in SOURCES} | {f"tanh-{rule}" for rule in RULES}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREFUSION_CACHE", str(tmp_path))
    monkeypatch.setenv("SCOREFUSION_JOBS", "1")


class Negated(sf.Fusion):
    def decision_function(self, table):
        return -super().decision_function(table)


class OnHalf(sf.Fusion):
    def fit(self, table, y=None):
        return super().fit(table[::2])


class Difference(sf.PerExpert):
    def transform(self, table):
        one, other = self.learned_
        return pd.DataFrame({"difference": table[one] - table[other] * table["quality:SSC-GMM"]})


OWN = {
    "negated": Negated([sf.Original()], Mean()),
    "on half": OnHalf([sf.Margin()], Mean()),
    "two experts and a quality": sf.Fusion([sf.Original(), Difference()], Mean()),
    "held out": sf.system("orig-fisher").set_params(held_out=2),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [*sorted(NAMED), *OWN])
def test_run_equals_fitting_by_hand(name):
    fusion = OWN.get(name) or sf.system(name)
    results = sf.run(BENCHMARK, {name: fusion}, cache=False)
    scores, accepted = [], []
    for pair in PAIRS:
        for split in SPLITS:
            development, evaluation = (
                t[[*ID_COLUMNS, *pair, "info:probe", "info:session", "quality:SSC-GMM"]]
                for t in split
            )
            fitted = clone(fusion).fit(development)
            scores.append(fitted.decision_function(evaluation))
            accepted.append(
                scores[-1][~evaluation["is_client"], None] > fitted.threshold_at(ALPHAS)
            )
    np.testing.assert_allclose(
        results.scores(name)["score"], np.concatenate(scores), rtol=1e-9, atol=1e-12
    )
    assert results.epc()["fa"].tolist() == np.vstack(accepted).sum(axis=0).tolist()


def test_a_grid_search_is_a_system_and_a_bare_classifier_is_not():
    search = GridSearchCV(sf.system("orig-svm"), {"rule__C": [0.5]}, cv=2)
    results = sf.run(
        BENCHMARK, {"search": search, "fixed": sf.system("orig-svm").set_params(rule__C=0.5)}
    )
    assert results.scores("search").equals(results.scores("fixed"))
    with pytest.raises(ValueError, match="'mine' sets no thresholds"):
        sf.run(BENCHMARK, {"mine": Mean()})


def test_scores_are_the_evaluation_rows_with_their_task_and_split():
    results = sf.run(BENCHMARK, ["orig-mean"])
    scores = results.scores("orig-mean")
    rows = scores[(scores["task"] == "FH-MLP + SSC-GMM") & (scores["split"] == 1)]
    pd.testing.assert_frame_equal(rows[list(TABLE)], SPLITS[1].evaluation)
    assert (
        len(scores)
        == 2 * len(TABLE)
        == 2 * len(results.select("FH-MLP + SSC-GMM").scores("orig-mean"))
    )
    assert sf.run(BENCHMARK, ["orig-mean"]).scores("orig-mean").equals(scores)  # from the cache


def test_results_own_their_data():
    development, evaluation = (table.copy() for table in SPLITS[0])
    results = sf.run(
        sf.Benchmark("", [sf.Task("t", PAIRS[0], [sf.Split(development, evaluation)])]),
        ["orig-mean"],
    )
    before = results.epc(), results.scores("orig-mean")
    evaluation.sort_values("SSC-GMM", inplace=True)
    evaluation["is_client"] = False
    assert results.epc().equals(before[0]) and results.scores("orig-mean").equals(before[1])


def test_a_cached_run_repeats_its_warnings():
    hasty = sf.Fusion([sf.Original()], LogisticRegression(max_iter=1))
    said = []
    for _ in range(2):
        with warnings.catch_warnings(record=True, action="always") as caught:
            sf.run(BENCHMARK, hasty)
        said.append([(warning.category, str(warning.message)) for warning in caught])
    assert said[0] == said[1] and said[0][0][0] is ConvergenceWarning


def test_the_key_knows_types_and_every_folder_that_computes(tmp_path):
    def fingerprint(table):
        return cache.key(sf.Task("t", PAIRS[0], [sf.Split(table, table)]))

    assert fingerprint(TABLE) != fingerprint(TABLE.astype({"claimed_id": int}))
    (source := tmp_path / "rules" / "deep" / "rule.py").parent.mkdir(parents=True)
    digests = {(source.write_text(text), cache.code_digest(tmp_path))[1] for text in "ab"}
    assert len(digests) == 2


def test_memory_grows_with_accesses_and_systems_alone():
    def peak(impostors, systems, alphas):
        table = Population(50).draw(3, impostors)
        benchmark = sf.Benchmark("", [sf.Task("t", PAIRS[0], [sf.Split(table, table)])])
        tracemalloc.start()
        sf.run(
            benchmark,
            dict.fromkeys("abcd"[:systems], "orig-mean"),
            np.linspace(0, 1, alphas),
            cache=False,
        ).epc()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    base = peak(50, 1, 11)
    assert peak(200, 1, 11) < 4.4 * base and peak(50, 4, 11) < 4 * base
    assert peak(50, 1, 1001) < 1.5 * base


@pytest.mark.slow
def test_a_local_dask_cluster_gives_the_same_results():
    from distributed import Client

    names = ["orig-F-margin-svm", "recommended"]
    cluster = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with Client(**cluster) as client, joblib.parallel_config(backend="dask"):
        spread = sf.run(BENCHMARK, names, n_jobs=2, cache=False)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert spread.epc().equals(sf.run(BENCHMARK, names, cache=False).epc())
