"""The data behind chapter 3's figures."""

import numpy as np
import pytest

import scorefusion as sf
from scorefusion._released.figures import chapter3 as figures
from scorefusion.course.exercises.chapter3 import team_errors
from scorefusion.datasets import xm2vts
from scorefusion.rules import GMM, SVM, Mean

PAIR = ["face", "voice"]


def table(is_client, face, voice):
    return sf.score_table(None, None, is_client, {"face": face, "voice": voice})


def marks(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


# Both experts have threshold 0 and standard deviation 5 on the development scores.
SPLIT = sf.Split(
    table([1, 1, 0, 0], [1, 7, -1, -7], [7, 1, -7, -1]),
    table([1, 1, 0, 0, 0, 0], [10, -10, 15, -5, -5, -10], [5, 5, -10, -5, 0, -10]),
)


def test_a_pair_is_scaled_by_its_development_scores():
    evaluation = figures.scaled_pair(SPLIT, PAIR).evaluation
    assert evaluation["face"].tolist() == pytest.approx([2, -2, 3, -1, -1, -2])


def test_each_judge_circles_its_own_errors():
    figure = figures.three_judges(table([1, 0, 1], [-1, -2, 1], [2, 1, 1]))
    assert [marks(ax, "error").tolist() for ax in figure.axes] == [[[-1, 2]], [[-2, 1]], []]


def test_the_means_boundary_and_its_errors_on_unseen_accesses():
    ax = figures.boundaries(SPLIT, PAIR, {"mean": sf.system("orig-mean")}).axes[0]
    assert ax.get_title("left") == "mean\n1 FA, 1 FR, HTER 37.50%"
    np.testing.assert_allclose(marks(ax, "false acceptance"), [[3, -2]])
    np.testing.assert_allclose(marks(ax, "false rejection"), [[-2, 1]])
    tinted, outline = (contours.get_paths()[0] for contours in ax.collections)
    np.testing.assert_allclose(outline.vertices.sum(axis=1), 0, atol=1e-9)
    assert tinted.contains_point((1, 0.5)) and not tinted.contains_point((-1, -1))


def test_clouds_report_the_correlation_of_impostors_only():
    (ax, _) = figures.clouds(SPLIT, {"one": PAIR, "two": PAIR[::-1]}).axes
    assert ax.get_title("left") == "One: impostor correlation -1.00"
    np.testing.assert_allclose(marks(ax, "client"), [[0.2, 1.4], [1.4, 0.2]])


def test_gains_set_a_pair_against_its_better_expert():
    benchmark = sf.Benchmark("Invented", [sf.Task("pair", PAIR, [SPLIT], "multimodal")])
    pairs = figures.gains(sf.run(benchmark, ["orig-mean"], n_jobs=1, cache=False), "orig-mean")
    assert pairs.loc["pair"].tolist() == ["multimodal", 0, pytest.approx(0.375)]
    np.testing.assert_allclose(marks(figures.gain_plot(pairs).axes[0], "multimodal"), [[0, 37.5]])


def test_only_a_multiplied_quality_can_silence_an_expert():
    ax = figures.quality_shares([0.7, 0.3], q2=0.5).axes[0]
    assert marks(ax, "$w_i + q_i$")[[0, -1], 1] == pytest.approx([7 / 15, 17 / 25])
    assert marks(ax, "$w_i q_i$")[[0, 50], 1] == pytest.approx([0, 0.7])


def test_the_live_boundary_at_its_extremes(course, move_to_extremes):
    rules = {"mean": Mean(), "svm": SVM(C=0.1), "gmm": GMM(2)}
    systems = {name: sf.Fusion([sf.Original()], rule) for name, rule in rules.items()}
    live = figures.live_boundary(course, systems, start=["DCTs-MLP", "PAC-GMM"])
    move_to_extremes(live)
    ax = live.figure.axes[0]
    assert ax.get_title("left").startswith("gmm")
    assert ax.get_xlabel().startswith(course.benchmark.tasks[-1].experts[0])


@pytest.mark.real
def test_what_the_team_exercise_says_of_the_real_scores():
    splits, recruits = sf.folds(xm2vts.lp1()), xm2vts.EXPERTS["LP1"]

    def hter(team):
        fa, fr = np.sum([team_errors(split, team) for split in splits], axis=0)
        return (fa / 40_000 + fr / 600) / 2

    assert (np.diff([hter(recruits[:size]) for size in range(1, 9)]) < 0).all()
    assert hter(["LFCC-GMM", "DCTb-MLP"]) > hter(["LFCC-GMM"])
