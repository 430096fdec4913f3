"""The ordinary job: one file for each system and a key, to a table with a test."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.datasets import voxceleb
from scorefusion.evaluation import paired_interval
from scorefusion.rules import systems
from scorefusion.scores.inference import OUR_FUSION

pytestmark = pytest.mark.usefixtures("no_pictures")
IDS = ["is_client", "claimed_id", "true_id"]


def write_lists(table, pattern):
    """VoxCeleb's lists: one of scores for each system, each in another order, and one of labels."""
    table = table.assign(label=table["is_client"].astype(int))
    table["enrol"] = table["claimed_id"] + "/session1/0.wav"
    table["test"] = table["true_id"] + f"/{pattern.format('take')[:3]}/" + table.index.astype(str)
    for seed, name in enumerate(["label", "face", "voice"]):
        path = Path(pattern.format(name))
        path.parent.mkdir(exist_ok=True)
        rows = table.sample(frac=1, random_state=seed) if seed else table
        rows[[name, "enrol", "test"]].to_csv(path, sep=" ", header=False, index=False)


@pytest.fixture
def lists(typed, invented):
    write_lists(invented(0), "dev-{}.txt")
    write_lists(invented(1), "eval-{}.txt")


def test_two_systems_and_a_key_get_the_librarys_paired_test(typed, invented):
    table = invented(0, people=30).assign(voice=lambda t: t["voice"] - 1.5 * t["is_client"])
    write_lists(table, "{}.txt")
    done = typed("evaluate voice.txt face.txt --key label.txt --replicates 60 --out r")
    ids = (table[name] for name in IDS)
    expected = paired_interval(sf.eer, table["face"], table["voice"], *ids, replicates=60)
    (row,) = pd.read_csv("r/differences.csv").to_numpy().tolist()
    assert row[:2] == ["face", "voice"] and row[2:5] == pytest.approx(list(expected))
    for text in (done.out, *(Path(f"r/differences.{k}").read_text() for k in ("md", "tex"))):
        assert "significantly lower" in text


def test_the_verdicts_allow_for_every_pair_and_a_copy_does_not_differ(typed, invented):
    table = invented(0).assign(twin=lambda t: 2 * t["face"])
    table.to_csv("s.csv", index=False)
    typed("evaluate s.csv --replicates 60 --out r --far 0.25 --metrics minDCF FRR@FAR=25%")
    tested = pd.read_csv("r/differences.csv", index_col=[0, 1])
    assert tested["verdict"]["face", "twin"] == "not significant" and len(tested) == 3
    a, b = next(pair for pair in tested.index if "voice" in pair)
    ids = [table[name] for name in IDS]
    at_far = lambda client, impostor: sf.frr_at_far(client, impostor, 0.25)  # noqa: E731
    expected = paired_interval(at_far, table[a], table[b], *ids, 1 - 0.05 / 3, replicates=60)
    assert tested.loc[a, b].iloc[:3].tolist() == pytest.approx(list(expected))
    assert tested.columns[0] == "FRR@FAR=25% difference"


def test_without_ids_nothing_is_tested_and_the_reason_is_given(typed):
    done = typed("evaluate s", s="label,a,b / 1,3,1 / 1,4,9 / 0,1,2 / 0,2,0")
    assert "verdict" not in done.out and "no claimed_id" in done.out


def test_kaldi_lists_are_tested_once_a_key_names_the_people(typed, invented):
    for side, seed in [("dev", 0), ("eval", 1)]:
        table = invented(seed).assign(enrol=lambda t: t["claimed_id"] + "-model")
        table["test"] = [f"{side}-clip-{k}" for k in range(len(table))]
        table[["enrol", "test", *IDS]].to_csv(f"{side}.key", index=False)
        for name in ("face", "voice"):
            rows = table[["enrol", "test", name]]
            rows.to_csv(f"{side}.{name}.txt", sep=" ", header=False, index=False)
    done = typed("evaluate face=eval.face.txt voice=eval.voice.txt --key eval.key --replicates 40")
    assert (
        done.out.split("\n\n")[1:3]
        == typed("evaluate eval.csv --replicates 40").out.split("\n\n")[1:3]
    )

    Path("new.txt").write_text("enrol test score\n" + Path("eval.face.txt").read_text())
    for name in ("", "face="):  # as one file, and as the file of one system
        files = f"--dev {name}dev.face.txt --dev-key dev.key --eval {name}new.txt"
        assert not typed(f"fuse {files} --out f.csv --system orig-mean --overwrite").err
        done = typed("evaluate f.csv eval.key --dev f-dev.csv --replicates 40")
        assert "HTER difference" in done.out


@pytest.mark.parametrize("key", ["", "--eval-key eval-label.txt"])
def test_fuse_matches_files_by_name_and_its_output_can_be_tested(typed, lists, invented, key):
    dev = "--dev dev-face.txt dev-voice.txt --dev-key dev-label.txt"
    typed(f"fuse {dev} --eval eval-voice.txt eval-face.txt {key} --out f.csv --system orig-mean")
    fused = pd.read_csv("f.csv").sort_values("test", key=lambda t: t.str.split("/").str[2].map(int))
    expected = sf.system("orig-mean").fit(invented(0)).decision_function(invented(1))
    assert fused["score"].tolist() == pytest.approx(expected)
    done = typed("evaluate f.csv eval-label.txt --dev f-dev.csv --replicates 40")
    assert "HTER difference" in done.out


def test_systems_are_named_by_their_folders_or_outright(typed, lists, invented):
    write_lists(invented(0), "{}/scores.txt")
    eer = f"{sf.eer(*sf.by_class(invented(0), 'voice')):.2%}"
    options = "--key dev-label.txt --replicates 0"
    assert typed(f"evaluate a=dev-face.txt b=dev-voice.txt {options}").cell("b", "EER") == eer
    Path("x.txt").write_text(Path("dev-face.txt").read_text())
    Path("y.txt").write_text(Path("dev-voice.txt").read_text())
    line = "evaluate eval-face.txt eval-voice.txt --key eval-label.txt --dev-key dev-label.txt"
    assert "NAME=FILE" in typed(f"{line} --dev x.txt y.txt").err
    assert typed(f"{line} --dev voice=y.txt face=x.txt --replicates 0").cell("face", "HTER")


def test_files_called_alike_take_their_folders_names(typed, invented):
    for name in ("face", "voice"):
        Path(name).mkdir()
        table = invented(0).assign(probe=[f"p{k}" for k in range(256)])
        table[["claimed_id", "true_id", "probe", name]].to_csv(f"{name}/s.csv", index=False)
    done = typed("evaluate face/s.csv voice/s.csv --replicates 0")
    assert done.cell("voice", "EER") == f"{sf.eer(*sf.by_class(table, 'voice')):.2%}"


def test_a_key_among_the_systems_is_told_its_option(typed, lists):
    assert "--key dev-label.txt" in typed("evaluate dev-face.txt dev-voice.txt dev-label.txt").err


def test_unnamed_trials_are_joined_by_position_on_request(typed):
    files = {"a": "1 3 / 1 4 / 0 1 / 0 2", "b": "1 1 / 1 4 / 0 3 / 0 0"}
    assert "--on position" in typed("evaluate a b", **files).err
    assert typed("evaluate a b --on position").cell("b", "EER") == "50.00%"


def test_a_joined_file_keeps_the_sign_and_the_base_of_its_sources(typed, invented):
    for side, seed in [("dev", 0), ("eval", 1)]:
        write_lists(invented(seed).assign(face=lambda t: -t["face"]), side + "-{}.txt")
    dev = "--dev dev-face.txt dev-voice.txt --dev-key dev-label.txt --distances face --llr-base 10"
    assert not typed(f"fuse {dev} --eval eval-face.txt eval-voice.txt --out f.csv").err
    assert pd.read_csv("f-dev.csv")["face"].tolist() == pytest.approx(-invented(0)["face"])


def test_picked_metrics_make_one_narrow_table_and_the_spreadsheet_keeps_all(typed):
    line = "evaluate eval.csv --dev dev.csv --replicates 0"
    assert "not among" in typed(f"{line} --metrics Cllr").err
    typed(f"{line} --out r --metrics mindcf,EER hter minCllr FAR")
    heading = "expert & minDCF & EER & HTER & minCllr & FAR \\\\"
    assert Path("r/metrics.tex").read_text().splitlines()[3] == heading
    assert "FRR" in pd.read_csv("r/metrics.csv")
    typed(f"{line} --out r --overwrite")
    assert max(row.count("&") for row in Path("r/metrics.tex").read_text().splitlines()) == 4


def test_next_months_impostors_are_scored_and_counted(typed, invented):
    june = invented(1).query("not is_client").drop(columns="is_client")
    june.to_csv("june.csv", index=False)
    said = typed("fuse dev.csv june.csv --out june-fused.csv").out
    threshold = float(said.partition("accept above: ")[2].split()[0])
    far = np.mean(pd.read_csv("june-fused.csv")["score"] > threshold)
    done = typed("evaluate june-fused.csv --dev june-fused-dev.csv --replicates 40 --out r")
    assert done.cell("recommended", "FAR") == f"{far:.2%}" and 0 < far < 0.3
    assert "FAR difference" in done.out and done.cell("recommended", "EER") is None
    assert "--dev" in typed("evaluate june-fused.csv").err


@pytest.mark.slow
def test_the_voxceleb_systems_split_by_speaker_reach_a_table_with_a_test(typed):
    for name, path in voxceleb.paths().items():
        trials = pd.read_csv(path, dtype=str)
        speakers = trials[["ref_file", "com_file"]].apply(lambda end: end.str[2:7].astype(int))
        for side, remainder in [("dev", 0), ("eval", 1)]:
            rows = (speakers % 2 == remainder).all(axis=1)
            trials[rows].to_csv(f"{side}-{name}.csv", index=False)
    dev, evaluation = (f"{s}-ResNetSE34L.csv {s}-ResNetSE34V2.csv" for s in ("dev", "eval"))
    assert typed(f"fuse --dev {dev} --eval {evaluation} --out fused.csv").status == 0
    done = typed("evaluate fused.csv --dev fused-dev.csv --replicates 100 --out r")
    last = trials[rows].astype({"sc": float})
    eer = sf.eer(last["sc"][last["lab"] == "1"], last["sc"][last["lab"] == "0"])
    assert done.cell("ResNetSE34V2", "EER") == f"{eer:.2%}"
    assert (
        0
        <= float(done.cell("recommended", "Cllr")) - float(done.cell("recommended", "minCllr"))
        < 0.01
    )
    verdicts = pd.read_csv("r/differences.csv").groupby("against")["verdict"].agg(list)
    assert verdicts.pop("ResNetSE34L") == ["significantly lower"] * 2
    assert verdicts.tolist() == [["not significant"]]  # the weaker system adds nothing


def as_class_lists(table, side):
    for name, rows in [("client", table["is_client"]), ("impostor", ~table["is_client"])]:
        np.savetxt(f"{side}-{name}.txt", table["face"][rows])
    return f"{side}-client.txt {side}-impostor.txt"


def as_one_file_each(table, side):
    write_lists(table, side + "-{}.txt")
    return f"{side}-face.txt {side}-voice.txt --{side}-key {side}-label.txt"


def as_one_table(table, side):
    table.to_csv(f"{side}.csv", index=False)
    return f"{side}.csv"


@pytest.mark.parametrize("saved", [as_class_lists, as_one_file_each, as_one_table])
@pytest.mark.parametrize("system", ["recommended", "orig-mean"])
def test_distances_come_out_of_fuse_as_they_went_in(typed, invented, saved, system):
    dev, new = (invented(seed).eval("face = -face\nvoice = -voice") for seed in (0, 1))
    sets = f"--dev {saved(dev, 'dev')} --eval {saved(new, 'eval')}"
    assert typed(f"fuse {sets} --distances all --system {system} --out f.csv").status == 0
    written = pd.read_csv("f.csv")
    expert = "face" if "face" in written else "score"
    assert sorted(written[expert]) == sorted(new["face"])

    done = typed("evaluate f.csv --distances all --replicates 0")
    assert done.cell(expert, "EER") == f"{sf.eer(*sf.by_class(invented(1), 'face')):.2%}"
    assert float(done.cell(system, "EER").rstrip("%")) < 25
    assert f"{system!r} is a fusion" in done.out


def test_every_named_system_is_known_for_a_fusion():
    names = [f"orig-{source}-{rule}" for source in systems.SOURCES for rule in systems.RULES]
    assert all(map(OUR_FUSION.fullmatch, names)) and not OUR_FUSION.fullmatch("DCTs-gmm")


def test_a_fusions_name_can_still_be_declared_a_distance():
    table = sf.read_scores({"label": [1, 0], "F-mean": [0.5, 2.5]}, distances=["F-mean"])
    assert table["F-mean"].tolist() == [-0.5, -2.5]


def test_an_expert_named_like_a_fusion_keeps_its_failures_and_is_asked_about():
    scores = {"label": [1, 1, 0], "T-max": [2, -1, 0.5]}
    with pytest.warns(UserWarning, match="rejected"):
        assert sf.read_scores(scores, failure_value=-1)["failed:T-max"].sum() == 1
    backwards = {"label": [1, 0] * 20, "T-max": np.arange(40) % 2 + np.arange(40) / 100}
    with pytest.raises(ValueError, match=r"distances=\['T-max'\]"):
        sf.read_scores(backwards, distances=True)


def test_labels_that_were_declared_the_other_way_round_survive_fuse(typed, invented):
    for seed, side in enumerate(["dev", "eval"]):
        as_one_file_each(invented(seed).eval("is_client = ~is_client"), side)
    labels = "--label 0=client --label 1=impostor"
    sets = " ".join(f"--{s} height={s}-face.txt --{s}-key {s}-label.txt" for s in ("dev", "eval"))
    assert typed(f"fuse {sets} {labels} --out f.csv").status == 0
    done = typed(f"evaluate f.csv {labels} --replicates 0")
    assert done.cell("height", "EER") == f"{sf.eer(*sf.by_class(invented(1), 'face')):.2%}"


def test_joined_files_of_fuse_keep_their_fusions_the_right_way_round(invented):
    fused = invented(0).eval("recommended = face\nface = -face").drop(columns="voice")
    both = sf.join_scores({"a": fused, "b": fused}, on="position", distances=True)
    assert both["a face"].equals(both["a recommended"])


def test_a_failed_mate_is_a_miss_even_with_no_rival(typed):
    done = typed("evaluate m --format matrix", m=",a,b,c / a,,, / b,1,5, / c,1,2,6")
    assert done.cell("m", "rank 1") == "66.67%"


def test_a_system_that_development_lacks_raises_no_question(typed, lists, invented):
    write_lists(invented(1).eval("face = -face"), "eval-{}.dat")
    dev = "--dev face=dev-face.txt voice=dev-voice.txt --dev-key dev-label.txt"
    new = "--eval face=eval-face.txt voice=eval-voice.txt iris=eval-face.dat"
    done = typed(f"fuse {dev} {new} --eval-key eval-label.txt --out f.csv --system orig-mean")
    assert done.status == 0 and "iris" in pd.read_csv("f.csv")


def test_an_expert_that_looks_odd_in_evaluation_alone_is_converted_there_too(typed, invented):
    new = invented(1).drop(columns="sex")
    new["voice"] = new.groupby("true_id")["voice"].transform("first")
    for name, table in {"dev.csv": invented(0), "eval.csv": new}.items():
        table.eval("face = -face\nvoice = -voice").to_csv(name, index=False)
    done = typed("evaluate eval.csv --dev dev.csv --distances all --replicates 0")
    assert done.cell("voice", "EER") == f"{sf.eer(*sf.by_class(new, 'voice')):.2%}"
    assert "not fused" not in done.out
