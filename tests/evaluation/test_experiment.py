import logging
import time
from contextlib import contextmanager

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import scorefusion as sf
from scorefusion.evaluation import cache, experiment, jobs
from scorefusion.rules import Mean
from scorefusion.scores.table import ID_COLUMNS

PAIR = ["DCTs-GMM", "PAC-GMM"]
SYSTEMS = ["orig-F-margin-svm", "Fx-gmm", "Z-q-fisher", "margin-poly", "recommended"]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREFUSION_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def fits(monkeypatch):
    """A list that grows by one with every rule fitted."""
    calls, recorded = [], experiment._recorded
    monkeypatch.setenv("SCOREFUSION_JOBS", "1")
    monkeypatch.setattr(experiment, "_recorded", lambda *fit: calls.append(1) or recorded(*fit))
    return calls


def one_task(*splits):
    return sf.Benchmark("Simulated", [sf.Task("pair", PAIR, splits)])


@pytest.mark.parametrize("name", SYSTEMS)
def test_evaluation_scores_change_no_fitted_parameter_or_threshold(course, name, monkeypatch):
    states = []

    def recording(method):
        def wrapper(self, *arguments):
            result = method(self, *arguments)
            states[-1].append(joblib.hash(vars(self)))  # scaling, beta, weights, C, mixtures
            return result

        return wrapper

    for method in ("decision_function", "threshold_at"):
        monkeypatch.setattr(sf.Fusion, method, recording(getattr(sf.Fusion, method)))
    development, evaluation = course.split
    changed = evaluation.assign(**{e: evaluation[e].to_numpy()[::-1] for e in PAIR})
    decisions = []
    for table in (evaluation, changed.assign(is_client=~changed["is_client"])):
        states.append([])
        results = sf.run(one_task(sf.Split(development, table)), [name], n_jobs=1, cache=False)
        decisions.append(results.decisions[name]["pair"])
    assert len(states[0]) == 2 and states[0] == states[1]
    assert (decisions[0].thresholds == decisions[1].thresholds).all()
    assert (decisions[0].levels != decisions[1].levels).any()


def test_pooling_adds_counts_and_never_averages_rates():
    def table(client, impostor):
        is_client = [True] * len(client) + [False] * len(impostor)
        return sf.score_table(None, None, is_client, {"y": client + impostor})

    development = table([3], [1])
    tests = {"small": table([0], [5]), "large": table([4, 4, 4], [0] * 9)}
    tasks = [sf.Task(name, ["y"], [sf.Split(development, t)]) for name, t in tests.items()]
    results = sf.run(sf.Benchmark("Toy", tasks), ["orig-mean"], [0.5], n_jobs=1)
    assert results.epc().loc[0, ["far", "frr"]].tolist() == [0.1, 0.25]
    assert results.select("small").headline().tolist() == [1]


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_workers(course):
    tasks, names = one_task(*course.benchmark.tasks[0].splits), ["orig-gmm", "orig-F-margin-svm"]
    one, two = (sf.run(tasks, names, n_jobs=n, cache=False).decisions for n in (1, 2))
    np.testing.assert_equal(one, two)


def test_any_classifier_is_a_rule_and_any_unit_will_do(course):
    table = course.scores[ID_COLUMNS + PAIR]
    forest = sf.Fusion([sf.Original()], RandomForestClassifier(5, random_state=0)).fit(table)
    assert (forest.predict(table) == table["is_client"]).mean() > 0.95
    moved = table.assign(**{PAIR[0]: 1000 * table[PAIR[0]] - 7})
    one, other = (
        sf.system("orig-F-margin-mean").fit(t).decision_function(t) for t in (table, moved)
    )
    assert one == pytest.approx(other)


def test_the_cache_serves_only_the_same_data_settings_and_code(course, fits, monkeypatch):
    development, evaluation = course.split
    first = sf.run(one_task(course.split), ["F-mean"]).epc()
    again = sf.run(one_task(sf.Split(development.copy(), evaluation.copy())), ["F-mean"]).epc()
    assert len(fits) == 1 and again.equals(first)
    nudged, renamed = evaluation.copy(), development.copy()
    nudged.iloc[0, nudged.columns.get_loc(PAIR[0])] += 1e-9
    renamed.iloc[0, 0] = renamed["claimed_id"].iloc[-1]
    sf.run(one_task(sf.Split(development, nudged)), ["F-mean"])
    sf.run(one_task(sf.Split(renamed, evaluation)), ["F-mean"])
    sf.run(one_task(course.split), ["F-mean"], alphas=[0.5])
    sf.run(one_task(course.split), {"F-mean": sf.Fusion([sf.FNorm(gamma=0.5)], Mean())})
    monkeypatch.setattr(cache, "CODE", "edited")
    sf.run(one_task(course.split), ["F-mean"])
    assert len(fits) == 6


def test_what_a_worker_made_with_other_code_is_neither_used_nor_stored(course, monkeypatch):
    benchmark = one_task(*course.benchmark.tasks[0].splits)
    expected = sf.run(benchmark, ["margin-mean"], cache=False).epc()

    @contextmanager
    def with_edited_code(delayed, workers):
        answers = (work(*arguments) for work, arguments, _ in delayed)
        yield (
            answer._replace(code="edited", fused={"pair": fused._replace(evaluation=-fused[0])})
            for answer in answers
            for fused in answer.fused.values()
        )

    with monkeypatch.context() as edited:
        edited.setattr(jobs, "in_parallel", with_edited_code)
        assert sf.run(benchmark, ["margin-mean"]).epc().equals(expected)
    assert sf.run(benchmark, ["margin-mean"]).epc().equals(expected)


def test_an_edited_package_neither_reads_nor_writes_the_cache(course, fits, monkeypatch):
    sf.run(one_task(course.split), ["F-mean"])
    with monkeypatch.context() as edited:
        edited.setattr(cache, "code_digest", lambda: "edited")
        sf.run(one_task(course.split), ["F-mean", "Z-mean"])
    sf.run(one_task(course.split), ["F-mean", "Z-mean"])
    assert len(fits) == 1 + 2 + 1


@pytest.mark.parametrize(("seed", "fitted"), [(None, 2), (0, 1)])
def test_a_forest_is_cached_only_if_it_is_seeded(course, fits, seed, fitted):
    forest = sf.Fusion([sf.Original()], RandomForestClassifier(2, random_state=seed))
    for _ in range(2):
        sf.run(one_task(course.split), forest)
    assert len(fits) == fitted


@pytest.mark.parametrize("name", ["orig-F-margin-svm", "orig-gmm", "orig-logistic", "recommended"])
def test_the_stock_systems_are_cached(course, fits, name):
    for _ in range(2):
        sf.run(one_task(course.split), name)
    assert len(fits) == 1


def test_logging_that_was_switched_off_stays_off(course):
    logging.disable(logging.ERROR)
    try:
        sf.run(one_task(course.split), "orig-mean")
        assert not logging.getLogger().isEnabledFor(logging.ERROR)
    finally:
        logging.disable(logging.NOTSET)


class Mine(sf.PerExpert):
    def apply(self, learned, y, claimed):
        return y


def test_a_users_own_code_is_never_served_stale(course, monkeypatch):
    mine = {"mine": sf.Fusion([Mine()], Mean())}
    before = sf.run(one_task(course.split), mine).headline()
    monkeypatch.setattr(Mine, "apply", lambda self, learned, y, claimed: 0 * y)
    assert before["mine"] < 0.1 and sf.run(one_task(course.split), mine).headline()["mine"] == 0.5


def test_a_full_cache_loses_its_longest_unused_entry(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 25_000)
    keys = [cache.key(name) for name in "abc"]
    for key in keys:
        cache.store(key, bytes(10_000))
        time.sleep(0.02)
    assert [cache.load(key) is None for key in keys] == [True, False, False]


def test_hter_tests_by_hand():
    # Thresholds are 0. Of 4 clients a rejects 2 and b none; of 8 impostors each accepts another.
    development = sf.score_table(None, None, [1, 0], {"a": [1, -1], "b": [1, -1]})
    scores = {"a": [-1, -1, 1, 1, 1] + [-1] * 7, "b": [1, 1, 1, 1] + [-1] * 7 + [1]}
    split = sf.Split(development, sf.score_table(None, None, [1] * 4 + [0] * 8, scores))
    runs = {
        name: sf.run(sf.Benchmark("Toy", [sf.Task("t", [name], [split])]), ["orig-mean"], [0.5])
        for name in scores
    }
    decisions = {name: run.decisions["orig-mean"] for name, run in runs.items()}
    results = type(runs["a"])(runs["a"].benchmark, runs["a"].alphas, decisions)
    both = pd.concat([sf.hter_test(results, "a", "b", 0.9, paired=p) for p in (False, True)])
    variances = [2 * (7 / 64) / 32 + 0.25 / 16, (2 / 8) / 32 + (2 / 4) / 16]
    assert both["difference"].tolist() == [0.25, 0.25]
    assert (both["se"] ** 2).tolist() == pytest.approx(variances)
    assert both["p"].tolist() == pytest.approx([0.0953, 0.2059], abs=1e-4)
    assert both["significant"].tolist() == [True, False]


def test_bad_requests_are_named(course):
    with pytest.raises(ValueError, match="No system is named 'orig-median'"):
        sf.system("orig-median")
    with pytest.raises(ValueError, match="no expert 'iris'"):
        sf.run(sf.Benchmark("", [sf.Task("t", ["iris"], [course.split])]), ["orig-mean"])
    with pytest.raises(ValueError, match="No task is named"):
        course.benchmark.select("unimodal")
