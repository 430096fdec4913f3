"""The data behind chapter 6's figures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import scorefusion as sf
from scorefusion._released.figures import chapter6 as figures
from scorefusion.course.exercises.chapter6 import paired_z
from scorefusion.evaluation.significance import hter_interval

DEVELOPMENT = np.array([3.0, 6, 8, 9, 10]), np.array([0.0, 1, 2, 5, 7])
EVALUATION = np.array([5.0, 6, 7, 9, 10]), np.array([0.0, 1, 2, 3, 4])


def dots(ax):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() in "os"])


@pytest.fixture(scope="module")
def results():
    """Two experts that reject client a once each; the second also accepts one impostor."""
    ids, is_client = list("aabbab"), [1, 1, 1, 1, 0, 0]
    known = [1, 1, 1, 1, -1, -1]
    development = sf.score_table(ids, None, is_client, {"x": known, "y": known})
    unseen = {"x": [-1, 1, 1, 1, -1, -1], "y": [1, -1, 1, 1, 1, -1]}
    split = sf.Split(development, sf.score_table(ids, None, is_client, unseen))
    benchmark = sf.Benchmark("Invented", [sf.Task(name, [name], [split]) for name in "xy"])
    return sf.run(benchmark, ["orig-mean"], n_jobs=1, cache=False)


def test_a_drift_moves_the_epc_but_not_the_det_curve():
    left, right = figures.drift(DEVELOPMENT, EVALUATION, shift=2).axes
    steady, drifting = (line.get_xydata() for line in left.lines[::2])
    np.testing.assert_array_equal(steady, drifting)
    # At the lowest alpha the threshold is 2.5: two impostors pass it, and then four.
    assert [line.get_ydata()[0] for line in right.lines] == pytest.approx([20, 40])


def test_the_three_steps_share_one_threshold():
    choose, count, plot = figures.construction(DEVELOPMENT, EVALUATION, [0.2, 0.8]).axes
    np.testing.assert_allclose(dots(choose), [[2.5, 8], [7.5, 8]])
    assert choose.lines[0].get_ydata().min() == pytest.approx(8)
    np.testing.assert_allclose(dots(count), [[2.5, 40], [2.5, 0], [7.5, 0], [7.5, 60]])
    np.testing.assert_allclose(dots(plot), [[0.2, 20], [0.8, 30]])


def test_the_live_alpha_at_its_extremes(move_to_extremes):
    live = figures.live_construction(DEVELOPMENT, EVALUATION, "Invented")
    move_to_extremes(live)
    np.testing.assert_allclose(dots(live.figure.axes[2]), [[0.95, 30]])


def test_pooling_draws_each_task_and_their_sum(results):
    left, right = figures.pooling(results, "orig-mean").axes
    assert [line.get_ydata()[0] for line in left.lines] == pytest.approx([12.5, 37.5, 25])
    np.testing.assert_allclose(dots(right), [[25, 25]] * 3)


def test_the_band_reaches_the_binomial_interval(results):
    band = figures.intervals(hter_interval(results.epc())).axes[0].collections[0]
    top = 0.25 + norm.ppf(0.975) * np.sqrt(3 / 16 / 16 + 3 / 16 / 32)
    assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx(100 * top)


def test_only_significant_alphas_are_tinted():
    test = pd.DataFrame({"alpha": [0.45, 0.5, 0.55], "difference": 0.01, "low": 0.0, "high": 0.02})
    tests = {"one": test.assign(significant=[0, 1, 0]), "none": test.assign(significant=0)}
    one, none = (ax.collections[-1].get_paths() for ax in figures.verdicts(tests).axes)
    assert [path.get_extents().intervalx.tolist() for path in one] == [
        pytest.approx([0.475, 0.525])
    ]
    assert not none


@pytest.mark.parametrize("shared", [0.05, 0.75])
def test_simulated_statistics_have_the_spread_that_theory_gives(shared):
    z = figures.null_statistics(0.05, shared, ni=50_000, nc=5_000, repeats=20_000)
    assert z["paired"].std() == pytest.approx(1, abs=0.02)
    assert z["independent"].std() == pytest.approx(np.sqrt((1 - shared) / 0.95), abs=0.02)


def test_calibration_counts_both_tails():
    z = pd.DataFrame({"a": [-2.0, 0, 1.9, 2], "b": [0.0, 0, 0, 9]})
    titles = [ax.get_title("left") for ax in figures.calibration(z).axes]
    assert titles == ["a: 50.0% significant", "b: 25.0% significant"]


def test_rejections_are_traced_to_their_clients(results):
    decisions = figures.client_decisions(results, "orig-mean", 0.5)
    assert decisions.loc[decisions["rejected"], "claimed_id"].tolist() == ["a", "a"]
    observed, chance = figures.concentration(decisions).axes[0].patches
    assert observed.get_data().values.tolist() == [2, 0]
    assert chance.get_data().values.tolist() == [2, 0]  # the quartiles of Binomial(4, 1/4)
    with pytest.raises(ValueError, match="No decisions at alpha = 0.33"):
        figures.client_decisions(results, "orig-mean", 0.33)


def test_the_exercises_paired_z_is_the_packages(course):
    names, task = ["orig-mean", "margin-mean"], course.benchmark.tasks[-1]
    development, evaluation = (table[["is_client", *task.experts]] for table in course.split)
    truth = evaluation["is_client"].to_numpy()
    wrong = [sf.system(name).fit(development).predict(evaluation) != truth for name in names]
    benchmark = sf.Benchmark("One fold", [sf.Task("pair", task.experts, [course.split])])
    test = sf.hter_test(sf.run(benchmark, names, [0.5], cache=False), *names, paired=True)
    assert paired_z(*wrong, truth) == pytest.approx((test["difference"] / test["se"]).abs().item())
