"""``scorefusion evaluate`` and ``scorefusion fuse``, as a user types them."""

import hashlib
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.datasets import downloads
from scorefusion.evaluation import interval
from scorefusion.study.measures import Measures
from scorefusion.study.measuring import measure
from scorefusion.study.report import Report

ALWAYS = ["det.pdf", "det.png", "metrics.csv", "metrics.md", "metrics.tex", "record.json"]
ALWAYS += ["report.txt", "scores.pdf", "scores.png"]
ALWAYS = sorted([*ALWAYS, "differences.csv", "differences.md", "differences.tex"])


def test_evaluate_prints_the_hand_worked_values_and_writes_nothing(typed):
    Path("clients.txt").write_text("50.5\n99.3\n99.6\n120\n")
    Path("impostors.txt").write_text("".join(f"{k}.0\n" for k in range(1, 101)))
    before = set(Path().iterdir())
    done = typed("evaluate clients.txt impostors.txt --p-target 0.05")
    assert done.status == 0 and "Impostor accesses: 100" in done.out
    assert done.cell("score", "minDCF") == "0.440" and done.cell("score", "FRR@FAR=1%") == "25.00%"
    assert "too few for a FAR of 0.1%, 0.01%" in done.out and set(Path().iterdir()) == before


def test_the_report_has_every_file_with_intervals_groups_and_a_record(typed, invented):
    done = typed("evaluate eval.csv --out a/b --by sex --replicates 50 --column voice==v_1")
    assert done.status == 1 and not Path("a").exists()
    invented(1).rename(columns={"voice": "=v_1"}).to_csv("eval.csv", index=False)
    done = typed("evaluate eval.csv --out a/b --by sex --replicates 50 --seed 3")
    assert done.status == 0 and sorted(p.name for p in Path("a/b").iterdir()) == ALWAYS

    metrics = pd.read_csv("a/b/metrics.csv").set_index(["group", "expert"])
    assert metrics.index.tolist()[:3] == [("all", "face"), ("all", "'=v_1"), ("sex=f", "face")]
    rows = invented(1)
    ids = (rows[name] for name in ("is_client", "claimed_id", "true_id"))
    expected = interval(sf.eer, rows["face"], *ids, replicates=50, seed=3)
    found = metrics.loc[("all", "face"), ["EER", "EER low", "EER high"]]
    assert found.tolist() == pytest.approx(list(expected)) and expected.low < expected.high
    assert r"=v\_1" in Path("a/b/metrics.tex").read_text()
    assert (
        f"{expected.estimate:.2%} [{100 * expected.low:.2f}," in Path("a/b/metrics.md").read_text()
    )

    record = json.loads(Path("a/b/record.json").read_text())
    assert (
        record["inputs"][0]["sha256"] == hashlib.sha256(Path("eval.csv").read_bytes()).hexdigest()
    )
    assert record["settings"]["seed"] == 3 and record["versions"]["numpy"] == np.__version__


def test_every_metric_is_the_library_s_with_attacks_and_ties(invented):
    table = invented(0).assign(attack=np.resize([None] * 200 + ["A", "B"] * 28, 256))
    metrics = measure(
        table, Measures([0.1], 0.2, 3, 2, "attack", ["face"], replicates=40), Report()
    ).metrics
    client, impostor = both = sf.by_class(table, "face")
    attack = table["face"][table["attack"].notna()]
    expected = {
        "EER": sf.eer(*both),
        "FRR@FAR=10%": sf.frr_at_far(*both, 0.1),
        "minDCF": sf.min_dcf(*both, 0.2, 3, 2),
        "actDCF": sf.act_dcf(*both, 0.2, 3, 2),
        "Cllr": sf.cllr(*both),
        "minCllr": sf.min_cllr(*both),
        "SASV-EER": sf.eer(client, np.append(impostor, attack)),
        "min a-DCF": sf.min_adcf(*both, attack),
    }
    row = metrics.loc["all", "face"]
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert all(row[f"{name} low"] < row[name] < row[f"{name} high"] for name in ("EER", "SASV-EER"))
    assert metrics["spoof EER"]["attack=B", "face"] == sf.eer(client, attack[1::2])


def test_an_expert_or_group_with_one_class_gets_no_numbers(typed, invented):
    table = invented(0).assign(sex=["x"] + [None] * 255)
    table.assign(voice=table["voice"].where(table["is_client"])).to_csv("s.csv", index=False)
    done = typed("evaluate s.csv --by sex --out r --replicates 40")
    assert done.status == 0
    assert pd.read_csv("r/metrics.csv")["HTER"].notna().tolist() == [1, 0, 0, 0, 1, 0]


def test_infinite_huge_and_constant_scores_can_be_drawn(typed):
    rows = "1,inf,1e20,1e300\n1,0.5,1e20,2.5\n0,-inf,1e20,-1e308\n0,0.7,1e20,1e308\n"
    Path("s.csv").write_text(f"label,llr,constant,huge\n{rows}")
    done = typed("evaluate s.csv --out r --replicates 40")
    assert done.status == 0 and done.cell("constant", "EER") == "50.00%"


def test_matrices_give_rank_1_along_either_axis(typed):
    cells = np.array([[9, 1, 2, 0], [3, 8, 5, 1], [1, 2, 4, 0], [2, 1, 0, 7]])
    for name, sign in [("face", 1), ("iris", -1)]:
        pd.DataFrame(sign * cells, list("abcd"), list("abcd")).to_csv(f"{name}.csv")
    line = "evaluate face.csv iris.csv --format matrix"
    assert "pass --distances iris" in typed(line).err
    done = typed(f"{line} --distances iris --probes columns --out r --replicates 40")
    assert done.cell("iris", "rank 1") == done.cell("face", "rank 1") == "75.00%"
    assert pd.read_csv("r/cmc.csv")["iris"].tolist() == pytest.approx([3 / 4, 1, 1, 1])
    assert sorted(p.name for p in Path("r").iterdir()) == sorted(
        ALWAYS + ["cmc.csv", "cmc.pdf", "cmc.png"]
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evaluate typo.csv", "typo.csv"),
        ("evaluate .", "."),
        ("evaluate empty.csv", "empty.csv"),
        ("evaluate eval.csv --dev-key dev.csv", "write --key"),
        ("evaluate bare.csv", "Give its key"),
        ("evaluate latin.csv", "--encoding cp1252"),
        ("evaluate eval.csv --encoding nonsense", "no encoding"),
        ("evaluate gap.csv --failures error", "1 access(es) have no score"),
        ("evaluate eval.csv --format nonsense", "is not one of"),
        ("evaluate eval.csv --distances iris", "no expert 'iris'"),
        ("evaluate eval.csv --column Subjet=claimed_id", "no column 'Subjet'"),
        ("evaluate eval.csv --column voice", "NAME=ROLE"),
        ("evaluate eval.csv --by site", "--by site must name"),
        ("evaluate eval.csv --far 5", "--far 5.0 must be"),
        ("evaluate eval.csv --confidence 95", "--confidence 95.0 must"),
        ("evaluate eval.csv --replicates 3", "--replicates 3 must"),
        ("evaluate eval.csv --p-target x", "--p-target"),
        ("evaluate eval.csv dev.csv bare.csv", "--on position"),
        ("evaluate eval.csv --out dev.csv/report --replicates 0", "dev.csv/report"),
        ("fuse dev.csv eval.csv", "--out"),
        ("fuse dev.csv eval.csv --out no/f.csv", "--out"),
        ("fuse dev.csv eval.csv --out f.csv --system best", "No system is named 'best'"),
        ("fuse bare.csv eval.csv --out f.csv", "DEV has no labels"),
        ("fuse dev.csv other.csv --out f.csv", "same name in both"),
        ("fuse dev.csv gap.csv --out f.csv --system orig-svm --failures missing", "missing scores"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(typed, line, words):
    Path("empty.csv").touch()
    Path("bare.csv").write_text("face,voice\n0.9,0.8\n0.1,0.2\n")
    Path("other.csv").write_text("iris,hand\n0.9,0.8\n0.1,0.2\n")
    Path("gap.csv").write_text("label,face,voice\n1,0.9,\n0,0.1,0.2\n")
    Path("latin.csv").write_bytes("label,café\n1,0.9\n0,0.1\n".encode("cp1252"))
    before, done = set(Path().iterdir()), typed(line)
    assert done.status and not done.out and done.err.count("\n") == 1 and words in done.err
    assert (
        not re.search(r"(?<!--column )\b[a-z_]+=|read_scores", done.err)
        and set(Path().iterdir()) == before
    )


def test_nothing_is_overwritten_unasked_and_never_an_input(typed):
    Path("mine.csv").write_text("mine")
    Path("link.csv").hardlink_to("eval.csv")
    Path("r").mkdir()
    Path("r/metrics.csv").hardlink_to("eval.csv")
    fuse, scores = "fuse dev.csv eval.csv --system orig-mean --out", Path("eval.csv").read_text()
    for line in [f"{fuse} dev.csv", f"{fuse} link.csv", "evaluate eval.csv --out r"]:
        assert "is an input" in typed(f"{line} --overwrite").err
    for line in [f"{fuse} mine.csv", "evaluate dev.csv --out r"]:
        assert "pass --overwrite" in typed(line).err
    assert Path("mine.csv").read_text() == "mine" and len(list(Path("r").iterdir())) == 1
    assert typed(f"{fuse} mine.csv --overwrite").status == 0
    assert typed("evaluate dev.csv --out r --overwrite --replicates 0").status == 0
    assert Path("eval.csv").read_text() == scores and len(pd.read_csv("mine.csv")) == 256


@pytest.mark.parametrize("name", ["recommended", "orig-F-margin-svm"])
def test_fuse_scores_unlabelled_rows_in_order_as_the_library_does(typed, name, invented):
    evaluation = invented(1).sample(frac=1, random_state=0)
    evaluation[["voice", "claimed_id", "sex", "face"]].to_csv("new.csv", index=False)
    evaluation[["is_client"]].to_csv("key.csv", index=False)
    option = "" if name == "recommended" else f"--system {name}"
    done = typed(f"fuse dev.csv new.csv --out fused.csv {option}")
    assert done.status == 0 and not done.err
    fused, expected = pd.read_csv("fused.csv"), sf.system(name).fit(invented(0))
    assert fused["score"].tolist() == pytest.approx(expected.decision_function(evaluation))
    assert fused["sex"].tolist() == evaluation["sex"].tolist()
    eer = sf.eer(*sf.by_class(evaluation, fused["score"]))
    assert typed("evaluate fused.csv key.csv").cell(name, "EER") == f"{eer:.2%}"


def test_fuse_keeps_a_failed_row_rejected_and_an_expert_called_score(typed, invented):
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        table = invented(seed).assign(score=lambda t: -t["face"]).drop(columns="face")
        table.loc[0, ["score", "voice"]] = np.nan, 9
        table.to_csv(name, index=False)
    typed("fuse dev.csv eval.csv --out f.csv --distances score")
    fused = pd.read_csv("f.csv")
    assert fused["recommended"].idxmin() == 0 and fused["score"].equals(table["score"])
    done = typed("evaluate f.csv --distances score")
    assert done.cell("recommended", "failed") == "1" and float(done.cell("recommended", "Cllr")) < 1


def test_fuse_keeps_the_place_of_a_row_with_no_score_at_all(typed):
    Path("new.csv").write_text("face,voice\n,\n0.5,0.1\n,\n0.2,\n,\n")
    assert "left missing" in typed("fuse dev.csv new.csv --out f.csv --failures missing").out
    assert pd.read_csv("f.csv")["failed:score"].tolist() == [True, False, True, False, True]


@pytest.mark.real
@pytest.mark.slow
def test_one_command_fuses_the_sasv_files(typed):
    names = "dev_scores_label.csv", "eval_scores.csv", "ASVspoof2019.LA.asv.eval.gi.trl.txt"
    dev, scores, key = (shlex.quote(str(downloads.fetch(name))) for name in names)
    assert typed(f"fuse {dev} {scores} --out fused.csv").status == 0
    assert len(pd.read_csv("fused.csv")) == 102_579
    done = typed(f"evaluate fused.csv {key} --dev fused-dev.csv --out r")
    alone = [done.cell("asv_score", name) for name in ("EER", "spoof EER", "SASV-EER", "min a-DCF")]
    assert alone == ["1.64%", "30.75%", "23.84%", "0.550"]
    assert float(done.cell("recommended", "SASV-EER")[:-1]) < 2
    assert (
        float(done.cell("recommended", "IAPAR")[:-1]) < 10
        and "recommended" in Path("r/metrics.md").read_text()
    )


@pytest.mark.real
@pytest.mark.slow
def test_one_command_takes_the_bssr1_matrices_to_a_report(typed):
    names = ["face-C", "face-G", "finger-left", "finger-right"]
    files = shlex.join(str(downloads.fetch(f"{name}.csv")) for name in names)
    done = typed(f"evaluate {files} --format matrix --out r --replicates 40")
    assert done.status == 0
    metrics = 100 * pd.read_csv("r/metrics.csv", index_col="expert").loc[names]
    assert metrics["EER"].tolist() == pytest.approx([4.45, 5.80, 8.51, 5.04], abs=0.005)
    gar = 100 - metrics["FRR@FAR=0.01%"]
    assert gar.tolist() == pytest.approx([74.3, 68.3, 77.0, 85.3], abs=0.05)
    for name in names:  # the fingers' scores are whole numbers, and a tie is a miss
        cells = pd.read_csv(downloads.fetch(f"{name}.csv"), index_col=0).to_numpy()
        alone_on_top = (cells >= cells.diagonal()[:, None]).sum(axis=1) == 1
        assert metrics["rank 1"][name] == pytest.approx(100 * alone_on_top.mean())
    assert (metrics["rank 1 low"] < metrics["rank 1"]).all() and Path("r/cmc.pdf").is_file()
