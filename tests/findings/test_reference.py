"""Figures that a separate implementation computed from the real scores, in per cent."""

import pytest

import scorefusion as sf
from scorefusion.datasets import xm2vts
from scorefusion.rules import SVM
from scorefusion.scores.table import experts

pytestmark = pytest.mark.real
EXACT, ROUGH = 0.005, 0.08  # ties in the search for beta move a figure by up to 0.08


@pytest.fixture(scope="module")
def lp1():
    return sf.benchmark("lp1")


@pytest.mark.parametrize(
    ("load", "expected"),
    [
        (xm2vts.lp1, [1.6671, 4.3729, 1.5000, 2.9912, 4.8329, 0.8329, 5.8329, 4.3467]),
        (xm2vts.lp2, [0.7500, 5.5375]),
    ],
)
def test_each_experts_eer(load, expected):
    table = load()
    found = [100 * sf.eer(*sf.by_class(table, name)) for name in experts(table)]
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "settings", "mean", "at_half", "tolerance"),
    [
        ("orig-mean", {}, 1.7942, 1.4316, EXACT),
        ("margin-mean", {}, 1.5879, 1.2680, EXACT),
        ("orig-margin-mean", {}, 1.6917, 1.3871, EXACT),
        ("F-mean", {"sources": [sf.FNorm(beta=0.5)]}, 1.2602, 1.0045, EXACT),
        ("F-mean", {}, 1.41, 1.10, ROUGH),
        ("Fx-mean", {}, 1.23, 0.98, ROUGH),
        ("orig-svm", {"rule": SVM(C=0.1)}, 1.36, 1.08, ROUGH),
        ("margin-svm", {"rule": SVM(C=0.1)}, 1.49, 1.19, ROUGH),
        # These agree only if F-Norm's denominator may come close to zero: see docs/papers.md.
        ("F-svm", {"rule": SVM(C=0.1), "sources": [sf.FNorm(floor=0.001)]}, 1.43, 1.16, ROUGH),
        ("orig-F-margin-svm", {"rule": SVM(C=0.1)}, 1.10, 0.90, ROUGH),
        ("orig-Fx-margin-svm", {"rule": SVM(C=0.1)}, 0.92, 0.76, ROUGH),
    ],
)
def test_pooled_hter(lp1, name, settings, mean, at_half, tolerance):
    results = sf.run(lp1, {name: sf.system(name).set_params(**settings)}, n_jobs=1)
    found = results.headline()[name], results.epc().set_index("alpha").loc[0.5, "hter"]
    assert [100 * rate for rate in found] == pytest.approx([mean, at_half], abs=tolerance)
