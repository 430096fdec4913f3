"""The papers' figures and claims, on decisions that are set by hand."""

import numpy as np
import pytest

import scorefusion as sf
from scorefusion._released.figures import chapter7
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.findings import claims
from scorefusion.plots import papers
from scorefusion.rules.systems import PAPER_A, PKI
from scorefusion.scores.metrics import ALPHAS

N = 2000
ERRORS = dict.fromkeys(claims.SYSTEMS, 200)
ERRORS |= {PKI: 20, "F-svm": 100, "orig-gmm": 150, "margin-mean": 120, "orig-margin-mean": 199}


@pytest.fixture(scope="module")
def results():
    """At every alpha a system errs on its first ERRORS accesses of each class, or half as many."""
    people = np.arange(2 * N).astype(str)
    table = sf.score_table(np.tile(people[:N], 2), people, np.arange(2 * N) < N, {})
    splits = [sf.Split(table, table)]
    tasks = [sf.Task("one", [], splits, "multimodal"), sf.Task("two", [], splits, "intramodal")]

    def decisions(errors):
        wrong = np.arange(N) < errors
        return Decisions(len(ALPHAS) * np.append(~wrong, wrong), np.zeros((1, len(ALPHAS))))

    made = {name: {"one": decisions(n), "two": decisions(n // 2)} for name, n in ERRORS.items()}
    return Results(sf.Benchmark("Invented", tasks), ALPHAS, made)


def heights(ax):
    return {line.get_label(): np.mean(line.get_ydata()) for line in ax.lines}


def expected(*names):
    return pytest.approx({n: 100 * (ERRORS[n] + ERRORS[n] // 2) / (2 * N) for n in names})


def test_figure_1_of_paper_a_draws_the_gap_between_the_rates():
    left, right = papers.margin_figure([2, 4, 5], [1, 3]).axes
    far, frr, margin = (line.get_ydata() for line in [*left.lines[:2], right.lines[0]])
    assert margin == pytest.approx(abs(far - frr) / 100)
    assert margin.min() == pytest.approx(1 / 6)


def test_figure_2_of_paper_a_tints_nothing_for_a_difference_of_one_access(results):
    (ax,) = papers.margin_epc_figure(results).axes
    assert heights(ax) == expected(*PAPER_A) and not ax.collections


def test_paper_b_sets_the_best_of_each_panel_against_pki(results):
    epc, roc = papers.pki_epc_figure(results).axes, papers.pki_roc_figure(results).axes
    assert heights(epc[1]) == heights(roc[1]) == expected("F-gmm", "F-svm", "F-mean")
    assert heights(epc[3]) == expected("orig-gmm", "F-svm", "margin-mean", PKI)
    (tint,) = epc[3].collections
    assert tint.get_label() == f"{PKI} beats F-svm (90%)" and len(tint.get_paths()) == 19


@pytest.mark.parametrize("test", ["HTER test", "bootstrap"])
def test_verdicts(results, test):
    verdicts = claims.verdicts(results)[test]
    assert set(verdicts[["A1", "A4", "A6", "B1", "B3"]]) == {"holds"}
    assert set(verdicts[["A2", "B2", "B4", "B6"]]) == {"does not hold"}
    assert set(verdicts[["A3", "A5", "B5"]]) == {"inconclusive"}


def test_the_explorer_pools_only_the_chosen_pairs(results, move_to_extremes):
    live = chapter7.explorer(results)
    live.controls["pairs"].value = "intramodal"
    assert heights(live.figure.axes[0]) == pytest.approx({PKI: 0.5, "F-mean": 5, "orig-svm": 5})
    live.controls["first"].value = "orig-margin-mean"
    live.controls["second"].value = "orig-gmm"
    move_to_extremes(live)
