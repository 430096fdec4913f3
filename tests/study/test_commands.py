"""``scorefusion evaluate`` and ``scorefusion fuse``, as a user types them."""

import hashlib
import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion import cli
from scorefusion.datasets import downloads
from scorefusion.evaluation import interval
from scorefusion.study.measuring import Measures, measure
from scorefusion.study.publishing import ALWAYS, FOR_SEARCHES
from scorefusion.study.report import Report

pytestmark = pytest.mark.filterwarnings("ignore::scorefusion.evaluation.IntervalWarning")


class Done(NamedTuple):
    status: int
    out: str
    err: str

    def cell(self, expert, metric):
        rows = [re.split(r"  +", line) for line in self.out.split("\n\n")[1].splitlines()]
        return next(row for row in rows if row[0] == expert)[rows[0].index(metric)]


@pytest.fixture
def typed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        invented(seed).to_csv(name, index=False)

    def run(line):
        try:
            status = cli.main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        done = Done(status, *capsys.readouterr())
        assert all(line.startswith(("Warning: ", "scorefusion")) for line in done.err.splitlines())
        return done

    return run


def invented(seed, people=16):
    """Rounded scores, so that there are ties."""
    own = [(f"c{j}", f"c{j}") for j in range(people) for _ in range(4)]
    others = [(f"c{j}", f"x{seed}-{k}") for j in range(people) for k in range(12)]
    claimed, true = np.array(own + others).T
    rng = np.random.default_rng(seed)
    scores = {name: rng.normal(2 * (claimed == true) - 1).round(1) for name in ("face", "voice")}
    sex = np.where(claimed < "c3", "f", "m")
    return sf.score_table(claimed, true, claimed == true, scores).assign(sex=sex)


def test_evaluate_prints_the_hand_worked_values_and_writes_nothing(typed):
    Path("clients.txt").write_text("50.5\n99.3\n99.6\n120\n")
    Path("impostors.txt").write_text("".join(f"{k}.0\n" for k in range(1, 101)))
    before = set(Path().iterdir())
    done = typed("evaluate clients.txt impostors.txt --p-target 0.05")
    assert done.status == 0 and done.out.startswith("4 client accesses, 100 impostor accesses")
    assert done.cell("score", "minDCF") == "0.440" and done.cell("score", "FRR@FAR=1%") == "25.00%"
    assert "too few for the FRR at FAR 0.1%, 0.01%" in done.out and set(Path().iterdir()) == before
    assert "takes 1,000 impostor" in typed("evaluate clients.txt impostors.txt --far 0.001").err


def test_the_report_has_every_file_with_intervals_groups_and_a_record(typed):
    done = typed("evaluate eval.csv --out a/b --by sex --replicates 50 --column voice==v_1")
    assert done.status == 1 and not Path("a").exists()
    invented(1).rename(columns={"voice": "=v_1"}).to_csv("eval.csv", index=False)
    done = typed("evaluate eval.csv --out a/b --by sex --replicates 50 --seed 3")
    assert done.status == 0 and sorted(p.name for p in Path("a/b").iterdir()) == ALWAYS
    assert done.err.count("only 16 clients") == done.err.count("the EER rests on") == 1

    metrics = pd.read_csv("a/b/metrics.csv").set_index(["group", "expert"])
    assert metrics.index.tolist()[:3] == [("all", "face"), ("all", "'=v_1"), ("sex=f", "face")]
    rows = invented(1).query("sex == 'm'")
    ids = (rows[name] for name in ("is_client", "claimed_id", "true_id"))
    expected = interval(sf.eer, rows["face"], *ids, replicates=50, seed=3)
    found = metrics.loc[("sex=m", "face"), ["EER", "EER low", "EER high"]]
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


def test_every_metric_is_the_library_s_with_attacks_and_ties():
    table = invented(0).assign(attack=np.resize([None] * 200 + ["A", "B"] * 28, 256))
    metrics = measure(table, Measures([0.1], 0.2, 3, 2, "attack", replicates=40), Report())
    client, impostor = both = sf.by_class(table, "face")
    attack = table["face"][table["attack"].notna()]
    expected = {
        "EER": sf.eer(*both),
        "FRR@FAR=10%": sf.frr_at_far(*both, 0.1),
        "minDCF": sf.min_dcf(*both, 0.2, 3, 2),
        "actDCF": sf.act_dcf(*both, 0.2, 3, 2),
        "Cllr": sf.cllr(*both),
        "SASV-EER": sf.eer(client, np.append(impostor, attack)),
        "min a-DCF": sf.min_adcf(*both, attack),
    }
    row = metrics.loc["all", "face"]
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert all(row[f"{name} low"] < row[name] < row[f"{name} high"] for name in expected)
    assert metrics["spoof EER"]["attack=B", "face"] == sf.eer(client, attack[1::2])


def test_missing_scores_are_counted_or_rejected(typed):
    Path("s.csv").write_text("label,a,b\n1,3.5,3.5\n1,,4.5\n0,1.5,1.5\n0,2.5,2.5\n")
    done = typed("evaluate s.csv")
    assert [done.cell("a", name) for name in ("EER", "missing")] == ["0.00%", "1"]
    assert "“a” has 1" in done.err
    done = typed("evaluate s.csv --failures reject")
    assert [done.cell("a", name) for name in ("EER", "failed")] == ["50.00%", "1"]
    assert float(done.cell("a", "Cllr")) == pytest.approx(sf.cllr([3.5], [1.5, 2.5]), abs=1e-3)


def test_an_expert_or_group_with_one_class_gets_no_numbers(typed):
    table = invented(0).assign(sex=["x"] + [None] * 255)
    table.assign(voice=table["voice"].where(table["is_client"])).to_csv("s.csv", index=False)
    done = typed("evaluate s.csv --by sex --out r --replicates 40")
    assert done.status == 0 and "Nothing is measured" in done.err
    assert pd.read_csv("r/metrics.csv")["EER"].notna().tolist() == [1, 0, 0, 0, 1, 0]


def test_infinite_huge_and_constant_scores_can_be_drawn(typed):
    rows = "1,inf,1e20,1e300\n1,0.5,1e20,2.5\n0,-inf,1e20,-1e308\n0,0.7,1e20,1e308\n"
    Path("s.csv").write_text(f"label,llr,constant,huge\n{rows}")
    done = typed("evaluate s.csv --out r --replicates 40")
    assert done.status == 0 and done.cell("constant", "EER") == "50.00%"


def test_matrices_give_rank_1_along_either_axis(typed):
    cells = np.array([[9, 1, 2], [8, 5, 5], [1, 2, 3.5]])
    for name, sign in [("face", 1), ("iris", -1)]:
        pd.DataFrame(sign * cells, list("abc"), list("abc")).to_csv(f"{name}.csv")
    line = "evaluate face.csv iris.csv --format matrix"
    assert "pass --distances iris" in typed(line).err
    done = typed(f"{line} --distances iris --probes columns --out r --replicates 40")
    assert done.cell("iris", "rank 1") == done.cell("face", "rank 1") == "66.67%"
    assert pd.read_csv("r/cmc.csv")["iris"].tolist() == pytest.approx([2 / 3, 1, 1])
    assert sorted(p.name for p in Path("r").iterdir()) == sorted(ALWAYS + FOR_SEARCHES)


def test_rank_1_is_the_start_of_the_cmc_with_ties_and_several_mates():
    rng = np.random.default_rng(0)
    probe, is_client = rng.integers(40, size=300).astype(str), rng.random(300) < 0.2
    table = sf.score_table(None, probe, is_client, {"y": rng.integers(4, size=300) + 2 * is_client})
    found = measure(table, Measures(searches=True, replicates=0), Report())["rank 1"]["y"]
    assert 0 < found == pytest.approx(sf.cmc(table["y"], is_client, probe)[1]) and found < 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("evaluate typo.csv", "typo.csv"),
        ("evaluate .", "."),
        ("evaluate empty.csv", "empty.csv"),
        ("evaluate bare.csv", "KEY"),
        ("evaluate latin.csv", "--encoding cp1252"),
        ("evaluate eval.csv --encoding nonsense", "--encoding"),
        ("evaluate gap.csv --failures error", "--failures missing"),
        ("evaluate eval.csv --format nonsense", "--format must be one of"),
        ("evaluate eval.csv --distances iris", "Choose --distances from"),
        ("evaluate eval.csv --column Subjet=claimed_id", "no column 'Subjet'"),
        ("evaluate eval.csv --column voice", "NAME=ROLE"),
        ("evaluate eval.csv --by site", "Choose --by from"),
        ("evaluate eval.csv --far 5", "--far takes fractions"),
        ("evaluate eval.csv --confidence 95", "--confidence takes"),
        ("evaluate eval.csv --replicates 3", "--replicates must be 40"),
        ("evaluate eval.csv --p-target x", "--p-target"),
        ("evaluate eval.csv dev.csv bare.csv", "--format matrix"),
        ("evaluate eval.csv --out dev.csv/report", "--out"),
        ("fuse dev.csv eval.csv", "--out"),
        ("fuse dev.csv eval.csv --out no/f.csv", "--out"),
        ("fuse dev.csv eval.csv --out f.csv --system best", "No system is named 'best'"),
        ("fuse bare.csv eval.csv --out f.csv", "--dev-key"),
        ("fuse dev.csv other.csv --out f.csv", "same name in both"),
        ("fuse dev.csv gap.csv --out f.csv --system orig-svm", "missing scores"),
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
    assert not re.search(r"\b[a-z_]+=|read_scores", done.err) and set(Path().iterdir()) == before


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
def test_fuse_scores_unlabelled_rows_in_order_as_the_library_does(typed, name):
    evaluation = invented(1).sample(frac=1, random_state=0)
    evaluation[["voice", "claimed_id", "sex", "face"]].to_csv("new.csv", index=False)
    evaluation[["is_client"]].to_csv("key.csv", index=False)
    option = "" if name == "recommended" else f"--system {name}"
    done = typed(f"fuse dev.csv new.csv --out fused.csv {option}")
    assert done.status == 0 and not done.err
    fused, expected = pd.read_csv("fused.csv"), sf.system(name).fit(invented(0))
    assert fused["score"].tolist() == pytest.approx(expected.decision_function(evaluation))
    assert fused["info:sex"].tolist() == evaluation["sex"].tolist()
    eer = sf.eer(*sf.by_class(evaluation, fused["score"]))
    assert typed("evaluate fused.csv key.csv").cell("score", "EER") == f"{eer:.2%}"


def test_fuse_keeps_a_failed_row_rejected_and_an_expert_called_score(typed):
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        table = invented(seed).assign(score=lambda t: -t["face"]).drop(columns="face")
        table.loc[0, ["score", "voice"]] = np.nan, 9
        table.to_csv(name, index=False)
    assert "negated" in typed("fuse dev.csv eval.csv --out f.csv --failures reject").err
    fused = pd.read_csv("f.csv")
    assert fused["score"].idxmin() == 0 and fused["given score"][1:].equals(table["score"][1:])
    done = typed("evaluate f.csv")
    assert done.cell("score", "failed") == "1" and float(done.cell("score", "Cllr")) < 1


def test_fuse_keeps_the_place_of_a_row_with_no_score_at_all(typed):
    Path("new.csv").write_text("face,voice\n,\n0.5,0.1\n,\n0.2,\n,\n")
    assert "no score at all" in typed("fuse dev.csv new.csv --out f.csv").err
    assert pd.read_csv("f.csv")["failed:score"].tolist() == [True, False, True, False, True]


@pytest.mark.real
def test_one_command_fuses_the_sasv_files(typed):
    names = "dev_scores_label.csv", "eval_scores.csv", "ASVspoof2019.LA.asv.eval.gi.trl.txt"
    dev, scores, key = (shlex.quote(str(downloads.fetch(name))) for name in names)
    assert typed(f"fuse {dev} {scores} --out fused.csv").status == 0
    assert len(pd.read_csv("fused.csv")) == 102_579
    done = typed(f"evaluate fused.csv {key}")
    alone = [done.cell("asv_score", name) for name in ("EER", "spoof EER", "SASV-EER", "min a-DCF")]
    assert alone == ["1.64%", "30.75%", "23.84%", "0.550"]
    assert float(done.cell("score", "SASV-EER")[:-1]) < 2


@pytest.mark.real
def test_one_command_takes_the_bssr1_matrices_to_a_report(typed):
    names = ["face-C", "face-G", "finger-left", "finger-right"]
    files = shlex.join(str(downloads.fetch(f"{name}.csv")) for name in names)
    done = typed(f"evaluate {files} --format matrix --out r --replicates 40")
    assert done.status == 0 and "--failure-value -1" in done.err
    metrics = 100 * pd.read_csv("r/metrics.csv", index_col="expert").loc[names]
    assert metrics["EER"].tolist() == pytest.approx([4.45, 5.80, 8.51, 5.04], abs=0.005)
    gar = 100 - metrics["FRR@FAR=0.01%"]
    assert gar.tolist() == pytest.approx([74.3, 68.3, 77.0, 85.3], abs=0.05)
    for name in names:  # the fingers' scores are whole numbers, and a tie is a miss
        cells = pd.read_csv(downloads.fetch(f"{name}.csv"), index_col=0).to_numpy()
        alone_on_top = (cells >= cells.diagonal()[:, None]).sum(axis=1) == 1
        assert metrics["rank 1"][name] == pytest.approx(100 * alone_on_top.mean())
    assert (metrics["rank 1 low"] < metrics["rank 1"]).all() and Path("r/cmc.pdf").is_file()
