"""The bootstrap against exact variances and a plain loop."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import scorefusion as sf
from scorefusion.evaluation import IntervalWarning, bootstrap, draws
from scorefusion.evaluation.limits import rate_limits, t_value
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.evaluation.significance import z_value

# These tests invent decisions, which have no thresholds to set again.
bootstrap_headline, bootstrap_interval, bootstrap_test, resample = (
    partial(getattr(bootstrap, name), thresholds=False)
    for name in ("bootstrap_headline", "bootstrap_interval", "bootstrap_test", "resample")
)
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
    assert test.attrs["resampled"] == f"30 clients and {0 if shared else 8} impostors"


def test_the_estimates_and_columns_are_those_of_the_pooled_epc():
    results = results_of(crossed(0), crossed(1, clients=20))
    test, plain = bootstrap_test(results, "a", "b"), sf.hter_test(results, "a", "b")
    assert list(test) == [*plain, "band_low", "band_high"]
    assert np.allclose(test["difference"], plain["difference"])
    assert np.allclose(bootstrap_interval(results, "b")["hter"], results.epc("b")["hter"])
    wer = results.epc("b").eval("alpha * far + (1 - alpha) * frr")
    assert np.allclose(bootstrap_interval(results, "b", measure="wer")["wer"], wer)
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


def test_a_copy_of_a_task_adds_no_evidence():
    table, a, b = crossed()
    once, twice = results_of((table, a, b)), results_of((table, a, b), (table.copy(), a, b))
    pd.testing.assert_frame_equal(bootstrap_interval(once, "a"), bootstrap_interval(twice, "a"))


def test_protocols_with_the_same_people_share_the_draw():
    table, a, b = crossed()
    order = np.random.default_rng(0).permutation(len(table))
    both = results_of((table, a, b), (table.iloc[order], a[order], b[order]))
    once = results_of((table, a, b))
    pd.testing.assert_frame_equal(bootstrap_interval(both, "a"), bootstrap_interval(once, "a"))


def test_a_system_does_not_differ_from_itself():
    test = bootstrap_test(results_of(crossed()), "a", "a")
    assert test["se"].tolist() == pytest.approx([1 / 120] * 3)  # one client access in 60
    assert (test["p"] == 1).all() and not test["significant"].any()


def test_the_seed_alone_decides_the_replicates(monkeypatch):
    results = results_of(crossed())
    drawn = resample(results, ["a"], 50).drawn["a"]
    assert not np.allclose(drawn, resample(results, ["a"], 50, seed=1).drawn["a"])
    monkeypatch.setattr(draws, "BLOCK", 1)
    results = results_of(crossed())
    assert np.allclose(drawn, resample(results, ["b", "a"], 50).drawn["a"])


def test_the_band_holds_the_stated_share_of_whole_replicates():
    results = results_of(crossed(clients=100, impostors=100))
    test = bootstrap_test(results, "a", "b", 0.9)
    a, b = resample(results, ["a", "b"]).drawn.values()
    inside = (test["band_low"].to_numpy() <= a - b) & (a - b <= test["band_high"].to_numpy())
    assert 0.9 <= inside.all(axis=1).mean() < 0.95


def test_at_each_limit_of_the_gain_the_test_is_on_the_edge():
    results = results_of(crossed(clients=200))
    summary, sample = bootstrap_headline(results, "a", "b"), resample(results, ["a", "b"])
    t = (summary["high"] - summary["estimate"]) / summary["se"]
    for gain in summary[["gain_low", "gain_high"]]:
        estimate, drawn = (
            of["a"].mean(axis=-1) - (1 - gain) * of["b"].mean(axis=-1)
            for of in (sample.observed, sample.drawn)
        )
        assert abs(estimate) / drawn.std(ddof=1) == pytest.approx(t)


def erring(clients_err, impostors_err):
    """200 clients and 4 impostors. System a errs on every access of these shares of them."""
    table = crossed(clients=200, impostors=4)[0]
    claimed, true = (table[name].astype(int) for name in ("claimed_id", "true_id"))
    wrong = np.where(table["is_client"], true < 200 * clients_err, true < 200 + 4 * impostors_err)
    levels = [np.where(table["is_client"] != errs, 3, 0) for errs in (wrong, False)]
    return results_of((table, *levels))


@pytest.mark.parametrize(("shares", "people"), [((0.2, 0), 200), ((0, 0.5), 4)])
def test_t_goes_by_the_people_who_make_the_spread(shares, people):
    row = bootstrap_test(erring(*shares), "a", "b").loc[1]
    reach = (row["high"] - row["difference"]) / row["se"]
    assert reach == pytest.approx(t_value(0.95, people), rel=0.03)
    edge = bootstrap_test(erring(*shares), "a", "b", 1 - row["p"]).loc[1] if people == 4 else None
    assert edge is None or edge["low"] == pytest.approx(0, abs=1e-9)


def test_a_difference_is_significant_whichever_system_comes_first():
    for systems in ("ab", "ba"):
        assert bootstrap_test(erring(0.2, 0), *systems)["significant"].all()


def test_the_upper_limit_allows_for_three_unseen_clients_who_always_fail():
    table = crossed(clients=100, impostors=100)[0]
    levels = np.where(table["is_client"], 3, 0)
    levels[np.flatnonzero(~table["is_client"])[::7]] = 3  # a steady FAR, and no false rejection
    results = results_of((table, levels, levels))
    row = bootstrap_interval(results, "a").loc[1]
    assert row["high"] - row["hter"] == pytest.approx(0.5 * 3 / 103, rel=0.01)
    row = bootstrap_headline(results, "a", measure="wer")
    assert row["high"] - row["estimate"] == pytest.approx(0.5 * 3 / 103, rel=0.01)


def test_clients_with_unequal_numbers_of_accesses_are_worth_fewer():
    table = crossed(clients=100)[0]
    busy = pd.concat([table, *[table[table["is_client"] & (table["claimed_id"] == "0")]] * 99])
    support = resample(results_of((busy, *np.zeros((2, len(busy)), int))), ["a"], 9).support
    assert (support.clients, support.impostors) == pytest.approx((199**2 / (100**2 + 99), 8))


def test_for_independent_trials_the_limits_are_clopper_and_pearsons():
    reach = z_value(0.95) * np.sqrt(0.03 * 0.97 / 100)
    expected = beta.ppf(0.025, 3, 98), beta.ppf(0.975, 4, 97)
    assert rate_limits(0.03, reach, 0.95, people=100) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("table", "why"),
    [
        (crossed()[0].assign(true_id=None), "no true_id"),
        (crossed()[0][["is_client"]], "no claimed_id"),
        (crossed(clients=1)[0], "one person alone"),
    ],
)
def test_where_no_interval_holds_none_is_given(table, why):
    results = results_of((table, np.arange(len(table)) % 4, np.arange(len(table)) % 3))
    with pytest.warns(IntervalWarning, match=why):
        test, mean = bootstrap_test(results, "a", "b"), bootstrap_headline(results, "a", "b")
        one = bootstrap_interval(results, "a")
    assert test[["low", "high", "p"]].isna().all(axis=None) and not test["significant"].any()
    assert mean.dropna().index.tolist() == ["estimate", "gain"] and one["high"].isna().all()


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
