"""The stored specification curves: whole, as the docs give them, and as they come out today."""

import itertools
import runpy

import pandas as pd
import pytest

import scorefusion as sf
from chapters import specifications
from chapters.specifications import CHOICES, STORED, specification_curve, stored_curve
from scorefusion.datasets.locations import BUNDLED
from scorefusion.rules.systems import PKI


def test_a_curve_is_sorted_and_each_choice_stands_under_its_gain():
    curve = stored_curve("B").query("claim == 'B1' and measure == 'wer'").head(3)
    curve = curve.assign(gain=[0.2, -0.1, 0.05], verdict=["holds", "does not hold", "holds"])
    curve = curve.assign(beta=[None, 0.5, None], cross_fit=[True, True, False])
    top, f_norm, _ = specifications.curve_figure(curve, "B1", "wer").axes
    gains = {line.get_label(): line.get_xydata().tolist() for line in top.lines}
    assert gains["holds (2)"] == [[1, 5], [2, 20]] and gains["does not hold (1)"] == [[0, -10]]
    names = [label.get_text() for label in f_norm.get_yticklabels()]
    marks = dict(zip(names, (line.get_xdata().tolist() for line in f_norm.lines), strict=True))
    assert marks == {"cross-fitted": [0, 2], "β fixed at 0.5": [0], "low floor": []}
    assert top.patches[0].get_x() == 1.5  # the default has the highest gain


@pytest.mark.slow
def test_the_live_figure_offers_both_curves(move_to_extremes):
    live = specifications.live_curves(*map(stored_curve, "AB"), claim="B8", measure="wer")
    assert len(live.controls["claim"].options) == 6
    move_to_extremes(live)


@pytest.mark.parametrize("paper", "AB")
def test_each_finding_is_stored_under_every_combination(paper):
    curve, choices = stored_curve(paper), CHOICES[paper]
    every = pd.DataFrame(itertools.product(*choices.values()), columns=list(choices))
    assert curve["claim"].nunique() == 3 and curve["default"].sum() == 6
    for _, rows in curve.groupby(["claim", "measure"]):
        pd.testing.assert_frame_equal(rows[list(choices)].reset_index(drop=True), every)


def test_the_docs_give_the_stored_results():
    summary = runpy.run_path(str(BUNDLED / "benchmarks" / "specifications.py"))["summary"]
    assert summary(pd.read_csv(STORED)) in (BUNDLED / "docs" / "papers.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("scaling", "plain", "margin"),
    [
        (("eer", "sd", False), 1.794, 1.588),
        (("z", "sd", False), 1.794, 2.277),
        (("unshifted", "raw", False), 1.601, 3.024),
        (("eer", "sd", True), 1.536, 1.552),
    ],
)
def test_the_stored_scalings_agree_with_the_released_package(scaling, plain, margin):
    rows = stored_curve("A").query("claim == 'A1' and measure == 'hter'")
    rows = rows.set_index(list(CHOICES["A"]))
    found = 100 * rows.loc[scaling, ["rival_error", "system_error"]]
    assert found.tolist() == pytest.approx([plain, margin], abs=0.001)


@pytest.mark.real
@pytest.mark.parametrize(
    ("paper", "choice", "systems"),
    [
        ("A", {"scaling": "midway", "unit": "gap"}, ["orig-mean", "margin-mean"]),
        ("B", {"beta": 0.5, "cross_fit": True}, [PKI, "F-mean"]),
    ],
)
@pytest.mark.slow
def test_a_stored_row_is_computed_again(paper, choice, systems):
    choices = {field: [choice.get(field, values[0])] for field, values in CHOICES[paper].items()}
    again = specification_curve(sf.benchmark("lp1"), paper, choices, systems)
    stored = stored_curve(paper).merge(again[["claim", "measure", *choices]])
    numbers = ["system_error", "rival_error", "gain", "low", "high"]
    assert len(stored) == 2 and stored["verdict"].equals(again["verdict"])
    pd.testing.assert_frame_equal(again[numbers], stored[numbers], rtol=0.02, atol=1e-5)
