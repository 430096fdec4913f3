"""Sets of assumptions: the systems that they make, and the stored verdicts."""

import runpy

import joblib
import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.datasets.locations import BUNDLED
from scorefusion.findings import Settings, claims
from scorefusion.findings.robustness import ASSUMPTIONS, robustness, stored_verdicts
from scorefusion.findings.settings import ANY_SCALING
from scorefusion.rules.systems import PKI


def test_the_defaults_are_the_named_systems():
    for name, fusion in Settings().systems().items():
        assert joblib.hash(fusion) == joblib.hash(sf.system(name))


def test_each_setting_reaches_its_parameter():
    settings = Settings(
        scaling="z", inverse_tanh=True, beta=0.3, floor=0.01, cross_fit=True, components=4
    )
    systems = settings.systems()
    found = systems[PKI].get_params()
    assert [found[f"sources__fnorm__{k}"] for k in ("beta", "floor", "cross_fit")] == [0.3, 0.01, 1]
    assert [type(step).__name__ for step in systems[PKI].scaling] == ["InverseTanh", "Scale"]
    assert found["scaling__scale__zero"] == "mean" and systems["F-gmm"].rule.components == 4
    assert Settings(class_weights=False).systems()[PKI].rule.class_weight is None
    assert eval(repr(settings)) == settings


@pytest.mark.parametrize("name", claims.SYSTEMS)
def test_a_scaling_is_skipped_only_where_it_changes_no_decision(course, name):
    development, evaluation = (t.iloc[:, [0, 1, 2, 4, 9]] for t in course.split)
    scaled, raw = (
        sf.system(name).set_params(scaling=steps).fit(development).decision_function(evaluation)
        for steps in (None, [])
    )
    assert np.allclose(scaled / scaled.std(), raw / raw.std(), atol=1e-5) == (name in ANY_SCALING)


@pytest.mark.parametrize(
    "wrong", [{"scaling": "minmax"}, {"beta": 2}, {"floor": 0}, {"components": 1.5}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Settings(**wrong)


def test_the_stored_table_is_whole_and_is_the_one_in_the_docs():
    stored = stored_verdicts()
    expected = [(a, t, c.name) for a in ASSUMPTIONS for t in claims.TESTS for c in claims.CLAIMS]
    assert (
        list(zip(stored["assumptions"], stored["test"], stored["claim"], strict=True)) == expected
    )
    script = runpy.run_path(str(BUNDLED / "benchmarks" / "robustness.py"))
    for table in ("rate_table", "verdict_table"):
        printed = script["markdown"](script[table](stored))
        assert printed in (BUNDLED / "docs" / "papers.md").read_text("utf-8")


def test_the_stored_scalings_agree_with_the_released_package():
    rows = stored_verdicts().query("test == 'paired'").set_index(["claim", "assumptions"])
    for name, (orig, margin, both) in {
        "raw scores": (1.601, 3.024, 1.534),
        "z-scores": (1.794, 2.277, 1.696),
        "our defaults": (1.794, 1.588, 1.692),
        "inverse tanh": (1.536, 1.552, 1.495),
    }.items():
        found = [rows.loc[(c, name), ["system_hter", "rival_hter"]] for c in ("A1", "A2")]
        assert 100 * np.ravel(found) == pytest.approx([margin, orig, both, margin], abs=0.001)


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "paper"),
    [("intramodal pairs", "A"), pytest.param("cross-fitted", "B", marks=pytest.mark.slow)],
)
def test_a_part_of_the_stored_table_is_computed_again(name, paper):
    benchmark = sf.benchmark("lp1").select(ASSUMPTIONS[name].pairs)
    again = robustness(benchmark, {name: ASSUMPTIONS[name]}, paper)
    stored = stored_verdicts().query("assumptions == @name and claim.str.startswith(@paper)")
    pd.testing.assert_frame_equal(again, stored.reset_index(drop=True), atol=1e-4, rtol=0.01)
