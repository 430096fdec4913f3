"""Programs written against release 8f45f7c keep working, and what it stored still opens."""

import inspect
import json
import pickle
import pkgutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf

V1 = Path(__file__).parent / "v1"
INTERFACE, FUSED, ANSWERS = (
    json.loads((V1 / f"{name}.json").read_text()) for name in ("interface", "fused", "answers")
)
DEVELOPMENT, EVALUATION = (
    sf.read_scores(V1 / f"simulated-{side}.csv") for side in ("development", "evaluation")
)
# A pickle is tied to the libraries that wrote it, and scikit-learn says so.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("module", sorted({name.partition(":")[0] for name in INTERFACE}))
def test_every_name_and_argument_is_at_its_old_path(module):
    for name, old in INTERFACE.items():
        if not name.startswith(f"{module}:"):
            continue
        found = pkgutil.resolve_name(name)
        if old is None:
            continue
        new = inspect.signature(found).parameters
        for position, (parameter, kind, optional) in enumerate(old):
            assert new[parameter].kind.name == kind, (name, parameter)
            assert "POSITIONAL" not in kind or list(new).index(parameter) == position, name
            assert not optional or new[parameter].default is not inspect.Parameter.empty, name
        for added in set(new) - {parameter for parameter, *_ in old}:
            optional = new[added].default is not inspect.Parameter.empty
            assert optional or new[added].kind.name.startswith("VAR"), (name, added)


def test_old_modules_are_attributes_of_the_package():
    assert sf.metrics.eer is sf.eer and sf.splits.folds is sf.folds


def test_a_stored_csv_file_is_read_and_written_as_before(tmp_path):
    assert list(EVALUATION) == ["claimed_id", "true_id", "is_client", "FH-MLP", "SSC-GMM"]
    assert EVALUATION["is_client"].value_counts().to_dict() == {False: 48, True: 24}
    sf.write_scores(EVALUATION, tmp_path / "again.csv")
    before, now = (
        pd.read_csv(p) for p in (V1 / "simulated-evaluation.csv", tmp_path / "again.csv")
    )
    pd.testing.assert_frame_equal(now[list(before)], before, check_exact=True)


@pytest.mark.parametrize("name", FUSED)
def test_a_pickled_system_scores_as_it_did_and_refits_to_the_same(name):
    scores, threshold = FUSED[name]
    stored = pickle.loads((V1 / "systems.pickle").read_bytes())[name]
    assert repr(stored).startswith("Fusion(")
    np.testing.assert_allclose(stored.decision_function(EVALUATION), scores, rtol=1e-9, atol=1e-9)
    assert stored.predict(EVALUATION, 0.8).tolist() == [y > threshold for y in scores]
    refitted = stored.fit(DEVELOPMENT)
    np.testing.assert_allclose(refitted.decision_function(EVALUATION), scores, rtol=1e-3, atol=1e-3)


def test_pickled_results_count_as_they_did():
    results = pickle.loads((V1 / "results.pickle").read_bytes())
    pd.testing.assert_frame_equal(results.epc(), pd.read_csv(V1 / "simulated-epc.csv"))
    assert len(sf.bootstrap_test(results, "F-gmm", "recommended", replicates=20)) == 21


@pytest.mark.parametrize("number", ANSWERS)
def test_an_exercise_is_marked_as_before(number):
    from scorefusion.course import solved

    answer = ANSWERS[number]
    if "letter" in answer:
        right, wrong = answer["letter"], answer["wrong"]
    else:
        namespace = {"np": np, "pd": pd, "sf": sf}
        exec(answer["source"], namespace)
        right, wrong = namespace[answer["name"]], [lambda *arguments: 12345]
    assert solved(number, right)
    assert not any(solved(number, attempt) for attempt in [None, *wrong])


@pytest.mark.slow
@pytest.mark.real
def test_reproduce_writes_the_released_results(tmp_path):
    from scorefusion.cli import main

    assert main(["reproduce", "--out", str(tmp_path)]) == 0
    before, now = pd.read_csv(V1 / "lp1-results.csv"), pd.read_csv(tmp_path / "results.csv")
    before = before.replace({"system": {"recommended": "recommended-v1"}})
    assert list(now) == list(before)
    pd.testing.assert_frame_equal(before[["system", "alpha"]].merge(now), before)
