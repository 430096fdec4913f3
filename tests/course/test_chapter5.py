"""The data behind chapter 5's figures."""

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion._released.figures import chapter5 as figures
from scorefusion.course.exercises.chapter5 import AboveBestImpostor, boundary
from scorefusion.rules import SVM, Mean

PAIR = ["DCTs-GMM", "PAC-GMM"]
TOY = sf.score_table(list("aabb"), None, [1, 0, 1, 0], {"x": [3, -1, 1, -3], "y": [1, -1, 3, -3]})


@pytest.fixture(scope="module")
def fitted(course):
    table = course.split.development[["claimed_id", "is_client", *PAIR]]
    sources = [sf.Original(), sf.Margin(), sf.FNorm()]
    return [sf.Fusion(chosen, SVM(C=0.1)).fit(table) for chosen in (sources, sources[:1])]


def fused_at(fusion, client, points):
    """The fused score less the threshold, at points given in scaled scores."""
    zero, unit = np.transpose([fusion.scaling_[0].learned_[expert] for expert in PAIR])
    table = pd.DataFrame(zero + unit * np.asarray(points), columns=PAIR).assign(claimed_id=client)
    return fusion.decision_function(table) - fusion.threshold_at(0.5)


def test_tilt_and_shift_by_hand():
    # Every weight is 1/6. Client a has A = 1/2, 1 and B = -1, -1; b has 1/2, 1/3 and -3, -3.
    pki = sf.Fusion([sf.Original(), sf.Margin(), sf.FNorm(1)], Mean(), scaling=[]).fit(TOY)
    terms = figures.tilts_and_shifts(pki)
    assert terms.index.tolist() == ["b", "a"]
    np.testing.assert_allclose(np.tan(np.radians(terms["tilt"])), [8 / 9, 4 / 3])
    np.testing.assert_allclose(terms["shift"], [2.5 / 6, 1.5 / 6])


def test_other_sources_are_refused(fitted):
    with pytest.raises(ValueError, match="Original, Margin, FNorm"):
        figures.tilts_and_shifts(fitted[1])


def test_the_surface_is_the_systems_own_score(fitted):
    points = np.dstack(np.meshgrid(figures.GRID, figures.GRID)).reshape(-1, 2)
    for fusion in fitted:
        surface = figures.surface(fusion, "7").ravel()
        np.testing.assert_allclose(surface, fused_at(fusion, "7", points), atol=1e-9)


def test_each_drawn_boundary_is_its_own_clients(course, fitted):
    axes = figures.boundaries(*fitted, course.split.development).axes
    clients = figures.tilts_and_shifts(fitted[0]).index[[0, 20, -1]]
    for ax, client in zip(axes, clients, strict=True):
        for fusion, contour in zip(fitted, ax.collections[1:], strict=True):
            points = contour.get_paths()[0].vertices
            assert np.abs(fused_at(fusion, client, points)).max() < 0.05


def test_agreement_and_ablation_draw_what_they_are_given():
    axes = figures.agreement(np.array([1, 2]), {"a": np.array([1, 2]), "b": np.array([5, 0])}).axes
    assert axes[1].lines[1].get_xydata().tolist() == [[1, 5], [2, 0]]
    bars = figures.ablation(pd.Series({"orig-svm": 0.02, "orig-F-svm": 0.01})).axes[0].patches
    assert [bar.get_width() for bar in bars] == [2, 1]


def test_the_exercise_solutions_by_hand():
    # 2 y1 + 3 y2 - (1 + 4) = 1
    line = boundary(np.ones(2), np.ones(2), np.array([1, 2]), np.array([1, 2]), 1)
    assert line == pytest.approx((-2 / 3, 2))
    assert AboveBestImpostor().fit_transform(TOY)["x"].tolist() == [4, 0, 4, 0]


def test_the_live_figure_rings_the_chosen_client(course, fitted, move_to_extremes):
    live = figures.one_client(course, *fitted)
    move_to_extremes(live)
    everyone, chosen = live.figure.axes[1].lines
    assert chosen.get_ydata()[0] == max(everyone.get_ydata())
