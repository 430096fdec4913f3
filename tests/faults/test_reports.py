"""Reports practise what chapter 1 teaches, and say no more than they know. Scores are simulated."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion import evaluation, study
from scorefusion.datasets.simulator import Population
from scorefusion.scores import table as tables
from scorefusion.study.fusing import like_new
from scorefusion.study.measures import Measures
from scorefusion.study.measuring import measure


def test_thresholds_come_from_the_development_scores(typed):
    files = {"d": "label,y / 1,3 / 1,4 / 0,1 / 0,2", "e": "label,y / 1,5 / 1,6 / 0,3 / 0,4"}
    done = typed("evaluate e --dev d --out r --far 0.5", **files)
    found = [done.cell("y", name) for name in ("FAR", "FRR", "HTER", "EER", "FAR@dev FAR=50%")]
    assert found == ["100.00%", "0.00%", "50.00%", "0.00%", "100.00%"]
    assert set(pd.read_csv("r/epc.csv")["hter"]) == {0.5} and Path("r/epc.png").exists()
    assert "No interval is given: some accesses have no claimed_id" in done.out


def test_groups_share_one_threshold(typed):
    rows = "1,3,x / 1,4,x / 0,1,x / 0,2,x / 1,7,y / 1,8,y / 0,5,y / 0,6,y"
    done = typed("evaluate s --by group", s=f"label,score,group / {rows}")
    found = [done.cell(f"group={g}", name) for g in "xy" for name in ("FAR", "FRR", "EER")]
    assert found == ["0.00%", "100.00%", "0.00%", "100.00%", "0.00%", "0.00%"]


def test_a_score_on_the_threshold_is_rejected(typed):
    development = "label,y,attack / 1,3, / 1,4, / 0,0, / 0,1, / 0,2,mask"  # the threshold is 2
    evaluation = "label,y,attack / 1,2, / 1,5, / 0,2, / 0,-1, / 0,2,mask"
    done = typed("evaluate e --dev d", d=development, e=evaluation)
    assert [done.cell("y", name) for name in ("FAR", "FRR", "IAPAR")] == [
        "0.00%",
        "50.00%",
        "0.00%",
    ]


def test_a_mate_that_ties_is_not_first(typed):
    done = typed("evaluate m --format matrix --diagonal keep", m=",a,b,c / a,5,5,0 / b,1,8,2")
    assert done.cell("m", "rank 1") == "50.00%"


def test_each_group_has_its_own_eer_and_mindcf(typed, invented):
    done = typed("evaluate eval.csv --by sex --replicates 0 --column voice=")
    for sex, rows in invented(1).groupby("sex"):
        scores = sf.by_class(rows, "face")
        assert done.cell(f"sex={sex}", "EER") == f"{sf.eer(*scores):.2%}"
        assert done.cell(f"sex={sex}", "minDCF") == f"{sf.min_dcf(*scores, 0.01):.3f}"


def test_a_group_whose_clients_all_failed_is_all_rejected(typed):
    rows = "1,3,x / 1,4,x / 0,1,x / 0,2,x / 1,,y / 1,,y / 0,0,y / 0,0.5,y"
    done = typed("evaluate s --by site", s=f"label,score,site / {rows}")
    assert done.cell("site=y", "FRR") == "100.00%"


def test_a_challenges_subsets_each_get_their_eer_unasked(typed):
    trials = [("bonafide", 3), ("bonafide", 4), ("spoof", 1), ("spoof", 2)]
    trials = [(*trial, "eval") for trial in trials]
    trials += [(label, y, "progress") for label, y in [("bonafide", 5), ("spoof", 5)]]
    key = " / ".join(
        f"LA_01 LA_E_{k} alaw ita_tx {'A07' if label == 'spoof' else label} {label} notrim {subset}"
        for k, (label, _, subset) in enumerate(trials)
    )
    scores = " / ".join(f"LA_E_{k} {y}.5" for k, (_, y, _) in enumerate(trials))
    done = typed("evaluate s k", s=scores, k=key)
    found = [done.cell(group, "EER") for group in ("subset=eval", "subset=progress", "all")]
    assert found == ["0.00%", "50.00%", "33.33%"]


def test_only_likelihood_ratios_get_cllr_and_actdcf(typed):
    assert "Cllr" not in (out := typed("evaluate eval.csv").out) and "actDCF" not in out
    done = typed("evaluate eval.csv --llr face")
    assert float(done.cell("face", "Cllr")) < 1 and done.cell("voice", "actDCF") == "-"


def test_no_errors_is_not_certainty(invented):
    table = invented(0).assign(face=lambda t: t["face"] + 99 * t["is_client"])
    row = measure(table, Measures(replicates=40), study.Report()).metrics.loc["face"]
    expected = [0, 0, 1 - 0.025 ** (1 / 16)]  # each of the 16 clients is one trial
    assert row[["EER", "EER low", "EER high"]].tolist() == pytest.approx(expected)
    ids = (table[name] for name in ("is_client", "claimed_id", "true_id"))
    assert evaluation.interval(sf.eer, table["face"], *ids, replicates=40) == pytest.approx(
        expected
    )


def test_fuse_names_its_system_and_keeps_the_users_columns(typed, invented):
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        table = invented(seed).assign(face=lambda t: -t["face"])
        table["is_client"] = np.where(table["is_client"], "Target", "non-target")
        table.set_axis(["Door", "Visitor", "Label", "iris", "voice", "sex"], axis=1).to_csv(
            name, index=False
        )
    options = "--column Door=claimed_id --column Visitor=true_id --distances iris"
    typed(f"fuse dev.csv eval.csv --out f.csv {options}")
    for given, written in [("eval.csv", "f.csv"), ("dev.csv", "f-dev.csv")]:
        kept = pd.read_csv(written).drop(columns=["score", "score_name"])
        pd.testing.assert_frame_equal(kept, pd.read_csv(given))
    done = typed(f"evaluate f.csv --dev f-dev.csv {options}")
    assert float(done.cell("recommended", "HTER")[:-1]) < 15 and done.cell("recommended", "Cllr")


def test_a_far_set_on_the_development_scores_holds_for_new_clients():
    columns, found = [*tables.ID_COLUMNS, "PAC-GMM", "SSC-GMM"], []
    for seed in range(3):
        development, new = (Population(100, 2 * seed + k).draw(3, 60, 1)[columns] for k in (0, 1))
        new["claimed_id"] += " new"
        fusion = sf.system("recommended").fit(development)
        known = sf.by_class(development, like_new(fusion, development, new))
        scores = sf.by_class(new, fusion.decision_function(new))
        found.append(sf.far_frr(*scores, sf.threshold_at_far(*known, 0.005))[0])
    assert 0.0025 < np.mean(found) < 0.01


def test_the_work_grows_in_step_with_the_experts(monkeypatch):
    looks, look = [], tables._is_expert
    monkeypatch.setattr(tables, "_is_expert", lambda *column: looks.append(1) or look(*column))
    counts = []
    for experts in (20, 80):
        scores = np.random.default_rng(0).normal([1] * 10 + [0] * 10, size=(experts, 20))
        table = sf.score_table(
            None, None, np.arange(20) < 10, {f"e{k}": y for k, y in enumerate(scores)}
        )
        looks.clear()
        measure(table, Measures(replicates=0), study.Report())
        counts.append(len(looks))
    assert counts[1] <= 4 * counts[0]


@pytest.mark.slow
def test_output_survives_a_pipe_that_lacks_its_letters(tmp_path):
    (tmp_path / "s.csv").write_text("label,лицо\n1,0.9\n0,0.1\n", encoding="utf-8")
    command = [sys.executable, "-m", "scorefusion", "evaluate", tmp_path / "s.csv"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.returncode == 0 and b"0.00%" in done.stdout
