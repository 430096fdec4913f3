"""The data behind chapter 9's figures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import scorefusion as sf
from scorefusion._released.figures import chapter9 as figures
from scorefusion.features.shrinkage import Profile, Profiles
from scorefusion.findings import ladder
from scorefusion.rules.systems import PKI


@pytest.fixture(scope="module")
def llrs():
    """True LLRs, N(2, 4) and N(-2, 4), at evenly spaced quantiles."""
    z = norm.ppf((np.arange(4000) + 0.5) / 4000)
    return 2 * z + 2, 2 * z - 2


def lines(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_shrinking_puts_each_mark_on_its_client_s_row():
    toy = pd.DataFrame({"a": [0, 2], "b": [4, 6]})
    drawn = lines(figures.shrinking(toy, pd.Series({"a": 1.25, "b": 4.75})).axes[0])
    assert sorted(drawn["client score"].tolist()) == [[0, 0], [2, 0], [4, 1], [6, 1]]
    assert drawn["own mean"].tolist() == [[1, 0], [5, 1]]
    assert drawn["shrunk mean"].tolist() == [[1.25, 0], [4.75, 1]]


def test_the_learned_map_of_squashed_scores_is_an_inverse_tanh(llrs):
    table = sf.score_table(None, None, np.arange(8000) < 4000, {"y": np.tanh(np.append(*llrs) / 3)})
    y, mapped = figures.straightening(table, "y").axes[1].lines[0].get_data()
    assert np.corrcoef(np.arctanh(y), mapped)[0, 1] > 0.999


def test_client_llrs_are_ratios_of_gaussians():
    profiles = Profiles(pd.DataFrame([Profile(3, -2, 1, 1)]), Profile(2, -2, 1, 1))
    drawn = lines(figures.client_llrs(profiles).axes[0])
    y = drawn["one client"][:, 0]
    assert drawn["one client"][:, 1] == pytest.approx(5 * (y - 0.5))
    assert drawn["unknown client"][:, 1] == pytest.approx(4 * y)


def test_miscalibration_costs_what_gaussian_theory_says(llrs):
    drawn = lines(figures.Miscalibration(*llrs).draw(stretch=2, shift=1).axes[1])
    alpha = drawn["altered"][:, 0]
    bayes = np.log(alpha / (1 - alpha))
    for name, cut in [
        ("altered", (bayes - 1) / 2),
        ("as fitted", bayes),
        ("best in hindsight", bayes),
    ]:
        wer = alpha * norm.sf(cut, -2, 2) + (1 - alpha) * norm.cdf(cut, 2, 2)
        assert drawn[name][:, 1] == pytest.approx(100 * wer, abs=0.05)


def test_the_live_figure_moves(llrs, move_to_extremes):
    move_to_extremes(figures.Miscalibration(*llrs).live("True LLRs"))


def test_on_true_llrs_the_searched_threshold_follows_the_bayes_one(llrs):
    drawn = lines(figures.thresholds({"true": llrs}).axes[0])
    assert drawn["searched, true"] == pytest.approx(drawn["Bayes"], abs=0.15)


def test_the_ladder_shows_the_stored_rungs_and_the_target():
    stored = ladder.stored().loc["lp1"]
    left, right = figures.ladder(stored).axes
    for ax, column in [(left, "hter"), (right, "wer")]:
        assert [bar.get_width() for bar in ax.patches] == pytest.approx(list(100 * stored[column]))
    assert lines(left)["target"][0, 0] == pytest.approx(75 * stored.loc[PKI, "hter"])


def test_the_difference_is_recommended_minus_published(course):
    results = sf.run(course.benchmark.select(course.benchmark.names[-1]), [PKI, "recommended"])
    left, right = figures.verdict(results).axes
    expected = (lines(left)["recommended"] - lines(left)[PKI])[:, 1]
    assert expected.any() and right.lines[-1].get_ydata() == pytest.approx(expected)
