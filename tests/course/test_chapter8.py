"""The data behind chapter 8's figures, and its last exercise on fractional savings."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy.stats import norm

import scorefusion as sf
from scorefusion._released.figures import chapter8 as figures
from scorefusion.course.exercises.chapter8 import clients_to_lose
from scorefusion.evaluation.bootstrap import rate_limits
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.findings import coverage


@pytest.fixture(scope="module")
def study():
    return coverage.stored()


def invented(truth=0.02, se=0.001):
    """Five repetitions, at 0, 1, 1.8, -2.4 and 3 standard errors from the truth."""
    estimate = (truth + se * np.array([0, 1, 1.8, -2.4, 3]))[:, None]
    plain = np.stack([estimate, estimate - 1.96 * se, estimate + 1.96 * se])
    logit = np.stack([estimate, *rate_limits(estimate, 1.96 * 3 * se)])
    rows = {
        (setting, quantity, "0.5", method): scale * row
        for setting, scale in [("pooled", 1), ("one pair", 1.1)]
        for quantity, method, row in [
            ("HTER", "binomial", plain),
            ("HTER", "bootstrap", logit),
            ("difference", "independent", plain),
            ("difference", "bootstrap", plain),
        ]
    }
    return rows, pd.Series(dict.fromkeys(rows, truth))


def test_each_clients_part_of_the_headline():
    table = sf.score_table(list("abab"), list("abxx"), [1, 1, 0, 0], {})
    benchmark = sf.Benchmark("", [sf.Task("t", [], [sf.Split(table, table)])])
    decisions = {"s": {"t": Decisions(np.array([2, 3, 1, 3]), None)}}
    results = Results(benchmark, np.array([0, 0.3, 0.6, 1]), decisions)
    parts = figures.headline_by_client(results, "s")
    # a is rejected at one inner alpha of two; b's impostor is accepted at both.
    assert parts.to_dict() == {"a": 1 / 8, "b": 1 / 4}
    assert parts.sum() == results.headline()["s"]


def test_the_bell_curve_has_the_binomial_width():
    (ax,) = figures.spread(np.linspace(0.01, 0.03, 99), 0.02, 0.001).axes
    x, y = ax.lines[0].get_data()
    assert np.allclose(y, norm.pdf(x, 2, 0.1))
    assert sum(bar.get_width() * bar.get_height() for bar in ax.patches) == pytest.approx(1)


def test_the_band_is_drawn_in_points_at_the_inner_alphas():
    columns = {"difference": -0.01, "low": -0.02, "high": 0, "band_low": -0.03, "band_high": 0.01}
    test = pd.DataFrame({"alpha": [0, 0.4, 0.6, 1], **columns})
    right = figures.two_tests(test, test, "a - b").axes[1]
    edges = [line.get_xydata().tolist() for line in right.lines[-2:]]
    assert edges == [[[0.4, -3], [0.6, -3]], [[0.4, 1], [0.6, 1]]]


def test_limits_at_another_level_are_those_computed_at_that_level():
    estimate, se = np.array([0, 0.01, 0.2]), np.array([0, 0.004, 0.05])
    rows = np.stack([estimate, *rate_limits(estimate, norm.ppf(0.975) * se)])[..., None]
    expected = rate_limits(estimate, norm.ppf(0.9) * se)
    assert np.allclose(figures.limits(rows, True, 0.8)[1:], expected)


@pytest.mark.parametrize(("confidence", "hits"), [(0.5, 1), (0.9, 2), (0.95, 3), (0.99, 4)])
def test_the_ladder_counts_its_hits(confidence, hits):
    left = figures.ladders(*invented(), confidence=confidence).axes[0]
    assert left.get_title("left") == f"Binomial: {hits} of 5 contain the truth"
    assert len(left.lines[1].get_xdata()) == 5 - hits


def test_the_live_ladder_moves(move_to_extremes):
    move_to_extremes(figures.live_ladders(*invented()))


def test_the_bars_and_dots_are_the_stored_coverages(study):
    share = 100 * study["coverage"].xs("0.5", level="where")
    hter, _, null = ([b.get_height() for b in ax.patches] for ax in figures.coverages(study).axes)
    assert hter[1] == pytest.approx(share["pooled", "HTER", "binomial"])
    assert null[2] == pytest.approx(100 - share["one pair", "null", "paired"])
    left, right = figures.breakdown(study).axes
    row = [label.get_text() for label in left.get_yticklabels()].index("best pair")
    dots = right.containers[0].lines[0].get_xydata()
    assert dots[row, 0] == pytest.approx(share["best pair", "difference", "bootstrap"])
    assert round(dots[row, 1]) == row
    band = right.containers[1].lines[0].get_xdata()
    stored = study["coverage"]["best pair", "difference", "all", "band"]
    assert band[row] == pytest.approx(100 * stored)
    assert right.get_xlim()[0] < min(band)


@pytest.mark.parametrize("size", [10, 50, 200])
def test_every_client_must_go_when_all_gain_whatever_the_rounding(size):
    assert clients_to_lose(np.full(size, 0.1)) == size


def test_the_forest_marks_gains_losses_and_draws():
    rows = {("c", "up"): [0.2, 0.1, 0.3], ("c", "down"): [-0.2, -0.3, -0.1]}
    rows["d", "down"] = [0.1, -0.1, 0.3]
    gains = pd.DataFrame(rows, index=["gain", "gain_low", "gain_high"]).T
    first, second = figures.forest(gains).axes
    assert first.lines[2].get_xydata().tolist() == [[-30, 1], [-10, 1]]
    dots = first.lines[1], first.lines[3], second.lines[1]
    faces = [to_hex(dot.get_markerfacecolor()).upper() for dot in dots]
    assert faces == [figures.COLOURS["bootstrap"], figures.MISS, "#FFFFFF"]
    assert dots[2].get_xydata().tolist() == [[10, 1]]
