"""The data behind chapter 2's figures and exercises."""

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion._released.figures import chapter2 as figures
from scorefusion.course.exercises.chapter2 import disputes, slack
from scorefusion.datasets import xm2vts

CLIENT, IMPOSTOR = np.array([4.0, 6, 8, 9]), np.array([0.0, 1, 2, 3, 5, 7])
TEN = np.append(CLIENT, IMPOSTOR)
DEVELOPMENT = sf.score_table(None, None, np.arange(10) < 4, {"voice": TEN, "face": 100 * TEN})


def test_decisions_are_judged_by_the_development_threshold_and_margin():
    evaluation = sf.score_table(None, None, [1, 1, 0], {"voice": [8.5, 3.5, 6.2]})
    decisions = figures.judged([sf.Split(DEVELOPMENT.drop(columns="face"), evaluation)])
    assert decisions["q"].tolist() == pytest.approx([3 / 4, 1 / 3, 1 / 3])
    assert decisions["wrong"].tolist() == [False, True, True]


def test_risk_gives_both_classes_the_same_weight():
    decisions = pd.DataFrame(
        {
            "is_client": [True, False, False, False, False],
            "q": [0, 0.005, 0.9, 0.9, 1],
            "wrong": [True, False, True, False, False],
        }
    )
    assert figures.risk(decisions).to_dict() == pytest.approx({"0–0.01": 4 / 5, "0.5–1": 1 / 3})
    bars = figures.confidence_figure(decisions).axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx([80, 100 / 3])


def test_a_margin_spread_alike_in_both_classes_is_a_useless_score():
    decisions = pd.DataFrame({"is_client": [True, True, False, False], "q": [0.1, 0.9, 0.2, 0.8]})
    assert figures.eer_of_margin(decisions) == 0.5


def test_the_three_margins_at_one_score():
    axes = figures.three_margins(CLIENT, IMPOSTOR, gamma=1.5).axes
    drawn = [np.interp(6.2, *line.get_data()) for ax in axes for line in ax.lines[:-1]]
    assert drawn == pytest.approx([0.7, -0.7, 0.8, 2.2, 1 / 3])


def test_products_and_their_eer_depend_on_zero():
    client, impostor = figures.products(CLIENT, IMPOSTOR, 0)
    assert client == pytest.approx([1 / 3, 2, 6, 9])
    assert impostor == pytest.approx([0, 2 / 3, 1, 1, 5 / 12, 3.5])
    for ax, zero in zip(
        figures.zeros_figure(CLIENT, IMPOSTOR, {"raw": 0, "centred": 5.5}).axes,
        [0, 5.5],
        strict=True,
    ):
        assert np.interp(6.5, *ax.lines[0].get_data()) == pytest.approx((6.5 - zero) / 3)


def test_only_the_centred_product_keeps_the_order(course):
    client, impostor = sf.by_class(course.scores, "PAC-GMM")
    order = np.argsort(np.append(client, impostor))
    for zero, kept in [(sf.eer_threshold(client, impostor), True), (0, False), (4, False)]:
        product = np.concatenate(figures.products(client, impostor, zero))
        assert (np.diff(product[order]) >= 0).all() == kept


def test_the_experiment_agrees_with_plain_numpy(course):
    pair, (development, evaluation) = ["DCTs-GMM", "PAC-GMM"], course.split
    hter = figures.zero_experiment(sf.Benchmark("", [sf.Task("pair", pair, [course.split])]))

    def feature(table, name, scaling, weighted):
        known, y, fitted = sf.by_class(development, name), table[name], development[name]
        zero, unit = {
            "raw scores": (0, 1),
            "zero at the mean": (fitted.mean(), fitted.std()),
            "zero at the EER": (sf.eer_threshold(*known), fitted.std()),
        }[scaling]
        return (y - zero) / unit * (sf.margin(*known, y) if weighted else 1)

    for (scaling, column), value in hter.stack().items():
        dev, ev = (
            sf.by_class(table, sum(feature(table, name, scaling, column == "qy") for name in pair))
            for table in (development, evaluation)
        )
        assert value == pytest.approx(sf.epc(*dev, *ev, np.arange(1, 20) / 20)["hter"].mean())
    bars = figures.experiment_figure(hter).axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx(100 * hter.to_numpy().T.ravel())


def test_the_live_zero_moves(course, move_to_extremes):
    move_to_extremes(figures.live_zero(*sf.by_class(course.scores, "PAC-GMM"), course.label))


def test_the_solutions_on_accesses_worked_by_hand():
    is_client = np.array([True, True, False])
    assert slack(np.array([9, 6, 7]), is_client, 5.5, 1.5).tolist() == [0, 1, 3]
    assert sf.margin(CLIENT, IMPOSTOR, 7) == 0.5
    # They agree; the surer face is wrong; the surer face is right.
    scores = {"voice": [9, 6.2, 6.2], "face": [900, 50, 50]}
    evaluation = sf.score_table(None, None, is_client, scores)
    assert disputes(DEVELOPMENT, evaluation, ["voice", "face"]) == (1, 2)


@pytest.mark.real
def test_what_the_disputes_exercise_says_of_the_real_scores():
    tasks = xm2vts.pair_tasks("LP1", sf.folds(xm2vts.lp1()))

    def share_right(is_client):
        counts = [
            disputes(development, evaluation[evaluation["is_client"] == is_client], task.experts)
            for task in tasks
            for development, evaluation in task.splits
        ]
        return np.divide(*np.sum(counts, axis=0))

    clients, impostors = share_right(True), share_right(False)
    assert 0.75 < clients < impostors < clients + 0.1
