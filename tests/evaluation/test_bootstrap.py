"""The bootstrap against exact variances and a plain loop, and the coverage study."""

import importlib.util
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scorefusion as sf
from scorefusion.datasets import xm2vts
from scorefusion.datasets.simulator import Population
from scorefusion.evaluation import draws
from scorefusion.evaluation.bootstrap import (
    bootstrap_headline,
    bootstrap_interval,
    bootstrap_test,
    resample,
)
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.evaluation.significance import hter_interval, z_value
from scorefusion.findings import coverage

pytestmark = pytest.mark.filterwarnings("ignore::scorefusion.evaluation.IntervalWarning")
ROOT = Path(__file__).parents[2]
ALPHAS = np.array([0.25, 0.5, 0.75])


def results_of(*tasks, alphas=ALPHAS):
    """Results from (table, levels of a, levels of b), one triple per task."""
    listed = [sf.Task(str(k), [], [sf.Split(t[0], t[0])]) for k, t in enumerate(tasks)]
    decisions = {
        name: {str(k): Decisions(np.asarray(t[column]), None) for k, t in enumerate(tasks)}
        for column, name in [(1, "a"), (2, "b")]
    }
    return Results(sf.Benchmark("Invented", listed), alphas, decisions)


def crossed(seed=0, clients=30, impostors=8, shared=False):
    """Two accesses per cell. Some people are error-prone, and b errs wherever a does."""
    rng = np.random.default_rng(seed)
    others = range(clients) if shared else range(clients, clients + impostors)
    cells = [(j, k) for j in range(clients) for k in sorted({j, *others})]
    claimed, true = np.repeat(cells, 2, axis=0).T
    prone = rng.beta(0.6, 2, clients + impostors)
    chance = (prone[claimed] + prone[true]) / 2
    a = rng.binomial(3, chance)
    b = a + rng.binomial(3 - a, chance / 3)
    table = sf.score_table(claimed.astype(str), true.astype(str), claimed == true, {})
    return table, *(np.where(claimed == true, 3 - wrong, wrong) for wrong in (a, b))


def looped(table, levels, replicates=2000):
    """HTER at the middle alpha, drawing people and weighting each access in a plain loop."""
    rng = np.random.default_rng(1)
    claimed, true = (table[name].astype(int).to_numpy() for name in ("claimed_id", "true_id"))
    is_client = table["is_client"].to_numpy()
    wrong = (levels > 1) != is_client
    groups = [group for group in (np.unique(claimed), np.setdiff1d(true, claimed)) if len(group)]
    hters = []
    for _ in range(replicates):
        drawn = np.concatenate([rng.choice(group, len(group)) for group in groups])
        times = np.bincount(drawn, minlength=true.max() + 1)
        weight = times[claimed] * np.where(is_client, 1, times[true])
        rates = [np.average(wrong[k], weights=weight[k]) for k in (is_client, ~is_client)]
        hters.append(np.mean(rates))
    return np.array(hters)


@pytest.mark.parametrize("shared", [False, True])
def test_the_standard_errors_are_those_of_a_plain_loop(shared):
    table, a, b = crossed(shared=shared)
    results = results_of((table, a, b))
    one, other = looped(table, a), looped(table, b)
    interval, test = bootstrap_interval(results, "a"), bootstrap_test(results, "a", "b")
    assert interval["se"][1] == pytest.approx(one.std(), rel=0.06)
    assert test["se"][1] == pytest.approx((one - other).std(), rel=0.06)
    assert test.attrs["resampled"] == ("30 clients" if shared else "30 clients and 8 impostors")


def test_the_estimates_and_columns_are_those_of_the_pooled_epc():
    results = results_of(crossed(0), crossed(1, clients=20))
    test, plain = bootstrap_test(results, "a", "b"), sf.hter_test(results, "a", "b")
    assert list(test) == [*plain, "band_low", "band_high"]
    assert np.allclose(test["difference"], plain["difference"])
    assert np.allclose(bootstrap_interval(results, "b")["hter"], results.epc("b")["hter"])
    a, b = results.headline()
    assert bootstrap_headline(results, "a")["estimate"] == pytest.approx(a)
    summary = bootstrap_headline(results, "a", "b")
    assert summary[["estimate", "gain"]].tolist() == pytest.approx([a - b, 1 - a / b])


def test_the_headline_leaves_out_the_ends_of_the_epc():
    results = results_of(crossed(), alphas=np.array([0, 0.5, 1]))
    middle = bootstrap_interval(results, "a").loc[1]
    summary = bootstrap_headline(results, "a")
    assert summary[["se", "low", "high"]].tolist() == pytest.approx(middle[["se", "low", "high"]])
    assert middle["band_high"] == pytest.approx(middle["high"], rel=0.02)


@pytest.mark.parametrize("hidden", [[], ["true_id"], ["claimed_id"], ["claimed_id", "true_id"]])
def test_a_copy_of_a_task_adds_no_evidence(hidden):
    table, a, b = crossed()
    table = table.assign(**dict.fromkeys(hidden))
    once, twice = results_of((table, a, b)), results_of((table, a, b), (table.copy(), a, b))
    pd.testing.assert_frame_equal(bootstrap_test(once, "a", "b"), bootstrap_test(twice, "a", "b"))


def test_protocols_with_the_same_people_share_the_draw():
    table, a, b = crossed()
    order = np.random.default_rng(0).permutation(len(table))
    both = results_of((table, a, b), (table.iloc[order], a[order], b[order]))
    once = results_of((table, a, b))
    pd.testing.assert_frame_equal(bootstrap_interval(both, "a"), bootstrap_interval(once, "a"))


def test_without_ids_it_is_the_binomial_interval_and_says_so():
    table, a, b = crossed()
    results = results_of((table[["is_client"]], a, b))
    interval = bootstrap_interval(results, "a")
    assert np.allclose(interval["se"], hter_interval(results.epc("a"))["se"], rtol=0.05)
    assert interval.attrs["resampled"] == "60 client accesses and 480 impostor accesses"


def test_without_true_ids_it_is_the_spread_between_claimed_clients():
    table, a, b = crossed()
    wrong = table.assign(wrong=(a > 1) != table["is_client"])
    each = wrong.groupby(["claimed_id", "is_client"])["wrong"].mean().groupby(level=0).mean()
    interval = bootstrap_interval(results_of((table.assign(true_id=None), a, b)), "a")
    assert interval["se"][1] == pytest.approx(each.std(ddof=0) / np.sqrt(30), rel=0.05)
    assert interval.attrs["resampled"] == "30 clients"


def test_a_single_client_falls_back_to_that_clients_accesses():
    results = results_of(crossed(clients=1))
    assert resample(results, ["a"]).resampled == "8 impostors and 2 client accesses"


def test_a_system_does_not_differ_from_itself():
    test = bootstrap_test(results_of(crossed()), "a", "a")
    assert (test[["se", "band_low", "band_high"]] == 0).all(axis=None)
    assert (test["p"] == 1).all() and not test["significant"].any()


def test_the_seed_alone_decides_the_replicates(monkeypatch):
    results = results_of(crossed())
    drawn = resample(results, ["a"], 50).drawn[0]
    assert not np.allclose(drawn, resample(results, ["a"], 50, seed=1).drawn[0])
    monkeypatch.setattr(draws, "_BLOCK", 1)
    monkeypatch.setattr(draws, "_KEPT", 1)
    results = results_of(crossed())
    assert np.allclose(drawn, resample(results, ["b", "a"], 50).drawn[1])


def test_the_band_holds_the_stated_share_of_whole_replicates():
    results = results_of(crossed())
    test = bootstrap_test(results, "a", "b", 0.9)
    a, b = resample(results, ["a", "b"]).drawn
    inside = (test["band_low"].to_numpy() <= a - b) & (a - b <= test["band_high"].to_numpy())
    assert inside.all(axis=1).mean() == pytest.approx(0.9, abs=0.005)


def test_at_each_limit_of_the_gain_the_test_is_on_the_edge():
    results = results_of(crossed())
    summary = bootstrap_headline(results, "a", "b")
    observed, drawn, _ = resample(results, ["a", "b"])
    for gain in summary[["gain_low", "gain_high"]]:
        contrast = np.array([1, gain - 1])
        se = (contrast @ drawn.mean(axis=2)).std(ddof=1)
        assert abs(contrast @ observed.mean(axis=1)) / se == pytest.approx(z_value(0.95))
    assert summary["gain_low"] < summary["gain"] < summary["gain_high"]


IDS = st.sampled_from([None, "p", "q", "r"])
ACCESS = st.tuples(IDS, IDS, st.integers(0, 3), st.integers(0, 3))


@settings(max_examples=40)
@given(st.lists(ACCESS, min_size=1, max_size=4), st.lists(ACCESS, min_size=1, max_size=4))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_tiny_table_gives_ordered_limits(clients, impostors):
    claimed, true, a, b = zip(*clients, *impostors, strict=True)
    table = sf.score_table(claimed, true, np.arange(len(a)) < len(clients), {})
    results = results_of((table, a, b))
    interval = bootstrap_interval(results, "a", replicates=40)
    limits = interval[["band_low", "low", "hter", "high", "band_high"]].to_numpy()
    assert (np.diff(limits, prepend=0, append=1) >= 0).all()
    assert bootstrap_test(results, "a", "b", replicates=40).notna().all(axis=None)
    summary = bootstrap_headline(results, "a", "b", replicates=40)
    assert summary.notna().all() and summary["gain_low"] <= summary["gain"] <= summary["gain_high"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": "c"}, "No results for 'c'"),
        ({"system": "a", "confidence": 95}, "fraction"),
        ({"system": "a", "replicates": 1}, "at least 2 replicates"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        bootstrap_interval(results_of(crossed()), **options)


@pytest.fixture(scope="module")
def development():
    return Population(30).draw(3, 6)


def test_frozen_systems_decide_as_run_does(development):
    evaluation = Population(20, seed=1).draw(3, 4)
    tasks = xm2vts.pair_tasks("LP1", [sf.Split(development, evaluation)])
    systems = [coverage.A, coverage.B]
    expected = sf.run(sf.Benchmark("", tasks), systems, coverage.INNER, n_jobs=1, cache=False)
    found = coverage.Frozen(development).decide(evaluation)
    pd.testing.assert_frame_equal(found.epc(), expected.epc())


def test_the_study_measures_the_functions_that_readers_call(development):
    frozen, (a, b) = coverage.Frozen(development), (coverage.A, coverage.B)
    results = coverage.trial(
        frozen, frozen.decide(coverage.people(1)), coverage.Setting("all", 50, 5)
    )
    found = coverage.intervals(results, replicates=2000)
    interval = bootstrap_interval(results, b)
    tables = {("HTER", "binomial"): hter_interval(results.epc(b)), ("HTER", "bootstrap"): interval}
    whole = {"HTER": (interval, bootstrap_headline(results, b))}
    for quantity, rivals in [("difference", (a, b)), ("null", coverage.TWINS)]:
        tables[quantity, "independent"] = sf.hter_test(results, *rivals)
        tables[quantity, "paired"] = sf.hter_test(results, *rivals, paired=True)
        tables[quantity, "bootstrap"] = bootstrap_test(results, *rivals)
        whole[quantity] = tables[quantity, "bootstrap"], bootstrap_headline(results, *rivals)
    for (quantity, method), table in tables.items():
        expected = table.set_index("alpha").loc[0.5, ["low", "high"]].tolist()
        assert found[quantity, "0.5", method][1:] == pytest.approx(expected)
    for quantity, (table, summary) in whole.items():
        assert np.allclose(found[quantity, "all", "band"][1:], table[["band_low", "band_high"]].T)
        assert np.allclose(found[quantity, "headline", "bootstrap"][1:], summary[["low", "high"]])
    gain = whole["difference"][1][["gain", "gain_low", "gain_high"]]
    assert np.allclose(found["gain", "headline", "bootstrap"], gain)
    assert not np.array_equal(*(results.epc(twin)["fa"] for twin in coverage.TWINS))


def test_coverage_is_counted_against_the_mean_of_the_full_setting():
    estimate = np.array([[1.0, 1], [2, 2], [2, 5], [3, 0]])  # the truth is 2 at both alphas
    rows = np.stack([estimate, estimate - 1, estimate + 1])
    table = coverage.summarise(
        {
            ("pooled", "HTER", "each", "bootstrap"): rows,
            ("pooled", "HTER", "all", "bootstrap"): rows,
            ("pooled, 10 clients", "HTER", "all", "bootstrap"): rows + 5,
            ("pooled", "null", "all", "bootstrap"): rows,
        }
    )
    assert table["coverage"].tolist() == [0.75, 0.5, 0, 0.25]
    assert table["error"].iloc[1] == pytest.approx(np.sqrt(0.5 * 0.5 / 4))


def test_the_stored_study_came_from_this_code():
    stored, n = coverage.stored(), coverage.REPETITIONS
    again = coverage.summarise(coverage.repeat([n + 1, n + 2], ["pooled"]))
    again = again.rename({"pooled": coverage.AGAIN}, level="setting")
    fresh = pd.concat([coverage.summarise(coverage.repeat([1, 2])), again]).sort_index()
    pd.testing.assert_series_equal(stored["check"], fresh["check"], rtol=1e-4)
    assert (stored["repetitions"] == n).all()


def test_the_docs_hold_the_stored_tables():
    spec = importlib.util.spec_from_file_location("study", ROOT / "benchmarks/coverage_study.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    docs = (ROOT / "docs/intervals.md").read_text(encoding="utf-8")
    for table in script.report(coverage.stored()).values():
        assert script.markdown(table) in docs
