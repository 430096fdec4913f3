"""Chapter 5's figures and exercises, on cases worked by hand."""

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from chapters import pki_fusion
from scorefusion.rules import Mean

# Both experts have their threshold at 0 and a standard deviation of √5.
TOY = sf.score_table(
    list("aabb"), None, [1, 0, 1, 0], {"face": [3, -1, 1, -3], "voice": [1, -1, 3, -3]}
)
SHARES = pd.Series({"b": 0.6, "a": 1 / 3})


@pytest.fixture(scope="module")
def fitted():
    return [sf.Fusion([source], Mean()).fit(TOY) for source in (sf.FNorm(beta=1), sf.Original())]


def test_a_larger_share_for_the_face_is_a_steeper_boundary(fitted):
    # A(j) is 2 over the gap: 1/2 and 1 for client a, 1/2 and 1/3 for b.
    first, _, last = pki_fusion.three_clients(*fitted, TOY, SHARES).axes
    for ax, share, slope in [(first, "33%", -1 / 2), (last, "60%", -3 / 2)]:
        personal, common = (c.get_paths()[0].vertices.T for c in ax.collections[1:])
        assert share in ax.get_title("left")
        assert np.polyfit(*personal, 1)[0] == pytest.approx(slope)
        assert np.polyfit(*common, 1)[0] == pytest.approx(-1)


@pytest.mark.slow
def test_the_live_figure_at_its_extremes(course, move_to_extremes):
    table = course.split.development[["claimed_id", "is_client", "DCTs-GMM", "PAC-GMM"]]
    systems = [sf.system(name).fit(table) for name in ("F-mean", "orig-mean")]
    shares = pd.Series([0.9, 0.1], table["claimed_id"].unique()[:2])
    live = pki_fusion.one_client(*systems, table, shares, course.label)
    move_to_extremes(live)
    assert live.figure.axes[1].lines[0].get_xdata()[0] == 90


def test_the_exercise_solutions_by_hand():
    # 2 y1 + 3 y2 - (1 + 4) = 1
    line = pki_fusion.boundary(np.ones(2), np.ones(2), np.array([1, 2]), np.array([1, 2]), 1)
    assert line == pytest.approx((-2 / 3, 2))
    assert pki_fusion.AboveBestImpostor().fit_transform(TOY)["face"].tolist() == [4, 0, 4, 0]


def test_a_class_that_is_no_source_is_caught():
    class Plain:
        learn, apply = pki_fusion.AboveBestImpostor.learn, pki_fusion.AboveBestImpostor.apply

    assert pki_fusion.EXERCISES["5.3"].judge(Plain).status == "wrong"
