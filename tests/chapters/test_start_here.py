"""Chapter 0's figures, and its map of the course."""

import numpy as np
import pytest

from chapters import start_here
from contents import CHAPTERS, NOTEBOOKS


def test_the_live_figure_holds_two_densities_of_the_chosen_expert(course):
    (ax,) = start_here.one_expert(course).draw("PAC-GMM", False).axes
    scores = course.scores["PAC-GMM"]
    assert len(ax.patches) == 2
    for density, edges, _ in (patch.get_data() for patch in ax.patches):
        assert density @ np.diff(edges) == pytest.approx(1)
        assert (edges[0], edges[-1]) == (scores.min(), scores.max())


def test_each_panel_shows_the_expert_that_it_names(course):
    for ax in start_here.every_expert(course.scores).axes:
        assert ax.patches[0].get_data().edges[-1] == course.scores[ax.get_title("left")].max()


@pytest.mark.slow
def test_the_live_figure_moves(course, move_to_extremes):
    move_to_extremes(start_here.one_expert(course))


def test_the_map_links_every_chapter_by_its_title():
    first, *others = CHAPTERS
    for chapter in others:
        assert f"| [{chapter.title}]({chapter.path.name}) |" in first.source()


def test_the_map_leads_to_every_problem_and_every_other_notebook():
    for path in [*NOTEBOOKS.glob("problems/*.ipynb"), *NOTEBOOKS.glob("[a-z]*.ipynb")]:
        assert f"]({path.relative_to(NOTEBOOKS).as_posix()})" in CHAPTERS[0].source()
