"""The papers' figures and claims, on decisions that are set by hand."""

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from chapters.specifications import claims_table, gains, readable
from scorefusion import plots
from scorefusion.evaluation.results import Fused, Results
from scorefusion.findings import claims, judge
from scorefusion.findings.settings import SYSTEMS
from scorefusion.plots import papers
from scorefusion.rules.systems import PAPER_A, PKI
from scorefusion.scores.metrics import ALPHAS

N = 2000
ERRORS = dict.fromkeys(SYSTEMS, 200)
ERRORS |= {PKI: 20, "F-svm": 100, "orig-gmm": 150, "margin-mean": 120, "orig-margin-mean": 199}


@pytest.fixture(scope="module")
def results():
    """At every alpha a system errs on its first ERRORS accesses of each class, or half as many."""
    people = np.arange(2 * N).astype(str)
    table = sf.score_table(np.tile(people[:N], 2), people, np.arange(2 * N) < N, {})
    splits = [sf.Split(table, table)]
    tasks = [sf.Task("one", [], splits, "multimodal"), sf.Task("two", [], splits, "intramodal")]

    def fused(errors):
        wrong = np.arange(N) < errors
        scores = 1.0 * np.append(~wrong, wrong)
        development = 1.0 * table["is_client"].to_numpy()  # so that each threshold is 0.5
        return Fused(scores, np.full((1, len(ALPHAS)), 0.5), development)

    made = {name: {"one": fused(n), "two": fused(n // 2)} for name, n in ERRORS.items()}
    return Results.of(sf.Benchmark("Invented", tasks), ALPHAS, made)


def heights(ax):
    return {line.get_label(): np.mean(line.get_ydata()) for line in ax.lines}


def expected(*names):
    return pytest.approx({n: 100 * (ERRORS[n] + ERRORS[n] // 2) / (2 * N) for n in names})


def test_figure_1_of_paper_a_draws_the_distance_between_the_rates():
    left, right = papers.margin_figure([2, 4, 5], [1, 3]).axes
    far, frr, margin = (line.get_ydata() for line in [*left.lines[:2], right.lines[0]])
    assert margin == pytest.approx(abs(far - frr) / 100)
    assert margin.min() == pytest.approx(1 / 6)


def test_figure_2_of_paper_a_marks_nothing_for_a_difference_of_one_access(results):
    (ax,) = papers.margin_epc_figure(results).axes
    assert heights(ax) == expected(*PAPER_A)


def test_paper_b_sets_the_best_of_each_panel_against_pki(results):
    epc, roc = papers.pki_epc_figure(results).axes, papers.pki_roc_figure(results).axes
    assert heights(epc[1]) == heights(roc[1]) == expected("F-gmm", "F-svm", "F-mean")
    marks = epc[3].lines[-1]
    assert marks.get_label() == roc[3].lines[-1].get_label()
    assert marks.get_label() == "PKI beats F-Norm SVM\n(bootstrap, 90%)"
    assert list(marks.get_xdata()) == list(ALPHAS[1:-1])
    marks.remove()
    assert heights(epc[3]) == expected("orig-gmm", "F-svm", "margin-mean", PKI)


def test_each_panel_names_its_own_systems_in_words(results):
    legends = [ax.get_legend().get_texts() for ax in papers.pki_roc_figure(results).axes]
    assert [text.get_text() for text in legends[1]] == ["F-Norm GMM", "F-Norm SVM", "F-Norm mean"]
    assert legends[3][3].get_text() == "PKI"


@pytest.mark.parametrize("systems", [["F-svm"], ["F-svm", "F-svm"]])
def test_a_system_never_leads_itself(results, systems):
    assert heights(papers.comparison_figure(results, systems).axes[0]) == expected("F-svm")


def test_a_roc_of_one_point_or_with_no_errors_still_shows():
    curves = pd.DataFrame({"system": ["a", "b"], "alpha": 0.5, "far": 0.01, "frr": [0.02, 0]})
    ax = plots.panels()[1]
    plots.roc(ax, curves.assign(ni=1000, nc=100))
    drawn = [(line.get_marker(), *line.get_xydata()[0]) for line in ax.lines]
    assert drawn == [("o", 1, 2), ("o", 1, 0.5), ("v", 1, 0.5)]
    assert "zeros" in ax.get_ylabel() and "zeros" not in ax.get_xlabel()


@pytest.mark.parametrize("test", claims.TESTS)
def test_paper_b_is_judged_against_f_mean_and_against_the_best_control(results, test):
    table = judge(results, "B", test).set_index("claim")
    assert table.loc[["B3", "B3*"], "rival"].tolist() == ["F-mean", "F-svm"]
    assert table.loc[["B3", "B3*"], "gain"].tolist() == pytest.approx([0.9, 0.8])
    assert table.loc["B3*", ["alphas", "significant", "verdict"]].tolist() == [7, 7, "holds"]
    assert table.loc["B5*", ["alphas", "verdict"]].tolist() == [0, "inconclusive"]
    assert table.loc["B2", "verdict"] == "does not hold" and "A1" not in table.index


def test_the_test_and_its_level_change_a_verdict(results):
    """The two systems differ on 2 of 4,000 accesses of each class: paired, z is 2."""

    def a3(*how):
        return judge(results, "A", *how).set_index("claim").loc["A3", "verdict"]

    assert a3("paired", 0.95) == "holds"
    assert a3("paired", 0.96) == a3("independent", 0.95) == "inconclusive"
    with pytest.raises(ValueError, match="must be one of"):
        a3("t-test")


@pytest.mark.parametrize("test", ["independent", "bootstrap"])
def test_verdicts(results, test):
    verdicts = judge(results, test=test).set_index("claim")["verdict"]
    assert set(verdicts[["A1", "A4", "A6", "B1", "B3"]]) == {"holds"}
    assert set(verdicts[["A2", "B2"]]) == {"does not hold"}
    assert set(verdicts[["A3", "A5", "B5"]]) == {"inconclusive"}
    assert set(verdicts[["B4", "B6", "B4*", "B6*"]]) == {"a difference shows here"}


def test_by_default_a_pair_counted_many_times_is_no_more_evidence(results):
    """Pooled 30 times, two disagreements convince the paired HTER test but not the bootstrap."""
    tasks = [sf.Task(str(k), [], results.benchmark.tasks[0].splits) for k in range(30)]
    fused = {n: {task.name: results.fused[n]["one"] for task in tasks} for n in PAPER_A[::2]}
    repeated = Results.of(sf.Benchmark("Invented", tasks), ALPHAS, fused)
    assert set(judge(repeated, "A", "paired")["verdict"]) == {"holds"}
    assert set(judge(repeated)["verdict"]) == {"inconclusive"}


def test_a_gain_is_the_share_of_the_rivals_error_that_is_removed(results):
    found = pd.concat(gains(results, paper) for paper in "AB")
    found = found.query("measure == 'hter'").set_index("claim")
    assert found["gain"].tolist() == pytest.approx([0.4, 1 - 298 / 180, 2 / 300, 0.9, 0.9, 0.8])
    assert found["confidence"].tolist() == [0.95] * 3 + [0.9] * 3
    assert found.eval("low < gain < high").all() and found.loc["B1", "rival"] == "F-svm"


@pytest.mark.slow
def test_one_wording_has_one_verdict_on_the_page_and_in_the_file(results):
    in_file = judge(results).set_index("text")["verdict"]
    on_page = readable(pd.concat(gains(results, paper) for paper in "AB")).xs("HTER", level=1)
    assert in_file.index.is_unique
    assert on_page["verdict"].to_dict() == in_file[on_page.index].to_dict()
    assert claims_table(results)["by HTER"].tolist() == in_file.tolist()


def test_the_measure_can_turn_a_verdict(results):
    """PKI rejects 100 clients where that costs most, and its rival accepts 300 impostors."""
    is_client = np.arange(2 * N) < N
    development = np.where(is_client, 1.0, 0)
    rejects = np.where(np.arange(2 * N) < 100, 0, development)
    accepts = np.where(np.arange(2 * N) >= 2 * N - 300, 1, development)
    fused = {
        name: {"one": Fused(scores, np.full((1, 1), 0.5), development)}
        for name, scores in [(PKI, rejects), ("orig-svm", accepts)]
    }
    lenient = Results.of(results.benchmark.select("one"), np.array([0.05]), fused)
    by_hter, by_wer = (judge(lenient, measure=measure).iloc[0] for measure in ("hter", "wer"))
    assert (by_hter["verdict"], by_wer["verdict"]) == ("holds", "does not hold")
    assert by_wer["gain"] == pytest.approx(1 - (0.95 * 100) / (0.05 * 300))
