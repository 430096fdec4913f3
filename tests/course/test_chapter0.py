import numpy as np
import pytest

from scorefusion._released.figures import chapter0


def test_each_panel_holds_two_densities_of_its_own_expert(course):
    for ax in chapter0.all_experts(course).axes:
        scores = course.scores[ax.get_title("left")]
        for density, edges, _ in (patch.get_data() for patch in ax.patches):
            assert density @ np.diff(edges) == pytest.approx(1)
            assert (edges[0], edges[-1]) == (scores.min(), scores.max())
        assert len(ax.patches) == 2


def test_the_live_figure(course, move_to_extremes):
    move_to_extremes(chapter0.one_expert(course))
