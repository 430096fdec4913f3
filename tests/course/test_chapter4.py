"""The data behind chapter 4's figures."""

import numpy as np
import pytest

import scorefusion as sf
from scorefusion._released.figures import chapter4 as figures

EXPERT = "SSC-GMM"
TOY = sf.score_table(
    ["Ana"] * 5 + ["Ben"] * 5,
    None,
    [0, 0, 0, 1, 1] * 2,
    {"voice": [2, 4, 6, 8, 12, 0.5, 1, 1.5, 2.5, 3.5]},
)


def test_strips_put_each_score_in_its_clients_row():
    impostor, client = figures.strips({"y": TOY}, "voice").axes[0].lines
    assert client.get_xydata().tolist() == [[8, 0], [12, 0], [2.5, 1], [3.5, 1]]
    assert impostor.get_ydata().tolist() == [0, 0, 0, 1, 1, 1]


def test_a_ladder_ranks_clients_by_impostor_mean():
    ax = figures.ladders({"y": TOY}, "voice").axes[0]
    bars = [[[1, 0.55], [1, 1.45]], [[2, 2.2], [2, 5.8]]]
    np.testing.assert_allclose(ax.collections[0].get_segments(), bars)
    means, dots, threshold = ax.lines
    assert means.get_xydata().tolist() == [[1, 1], [2, 4]]
    assert dots.get_xydata().tolist() == [[2, 8], [2, 12], [1, 2.5], [1, 3.5]]
    assert threshold.get_ydata()[0] == 3  # FAR 2/6, FRR 1/4


@pytest.mark.parametrize(("gamma", "cross_fit"), [(1, False), (0.25, True)])
def test_held_out_errors_agree_with_the_experiment_runner(course, gamma, cross_fit):
    splits = course.benchmark.tasks[0].splits
    errors = figures.errors_along_beta(splits, EXPERT, gamma, cross_fit)
    system = sf.system("F-mean").set_params(sources=[sf.FNorm(0.7, gamma, cross_fit=cross_fit)])
    benchmark = sf.Benchmark("", [sf.Task("t", [EXPERT], splits)])
    expected = sf.run(benchmark, {"F": system}, [0.5], cache=False).epc()[["far", "frr", "hter"]]
    np.testing.assert_allclose(errors.loc[0.7, "held out"], expected.iloc[0])


def test_leak_and_cure_draw_each_side_in_per_cent():
    # At beta 1 the threshold is 1, midway from 2/3 to 4/3, which is a raw score of 2 for Ben.
    new = sf.score_table(["Ben"] * 3, None, [1, 1, 0], {"voice": [3, 1.8, 1]})
    errors = figures.errors_along_beta([sf.Split(TOY, new)], "voice")
    assert errors.loc[1].tolist() == [0, 0, 0, 0, 0.5, 0.25]
    left, right = figures.leak(errors).axes
    assert [line.get_ydata()[-1] for line in left.lines + right.lines] == [0, 25, 0, 0, 0, 50]
    axes = figures.cure(errors, errors / 5).axes
    assert [ax.lines[1].get_ydata()[-1] for ax in axes] == [25, 5]


def test_the_collapse_shows_the_development_threshold_on_both_sides():
    fitted = sf.FNorm(beta=1).fit_transform(TOY.drop([4, 9]))
    axes = figures.collapse(fitted, TOY, "voice").axes
    # Both client scores become 2, and the best impostor 2 (6 - 4) / (8 - 4) = 1.
    assert [ax.lines[0].get_xdata()[0] for ax in axes] == [1.5, 1.5]


def test_the_live_figure_lines_the_clients_up(course, move_to_extremes):
    live = figures.beta_and_gamma(course, EXPERT)
    assert np.ptp(live.figure.axes[0].lines[0].get_ydata()) > 0.01
    move_to_extremes(live)
    live.controls["cross_fit"].value = False
    left, right = live.figure.axes
    np.testing.assert_allclose(left.lines[0].get_ydata(), 0, atol=1e-12)
    assert left.lines[1].get_ydata().mean() == pytest.approx(2)
    *curves, marker = right.lines
    assert list(marker.get_ydata()) == [curve.get_ydata()[-1] for curve in curves]
