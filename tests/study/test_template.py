"""The template notebook's own cells, run on files of many kinds with only the settings replaced."""

import html
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.course import output as page
from scorefusion.datasets.locations import BUNDLED
from scorefusion.study import report

QUICK = ["orig-mean", "F-mean", "recommended"]
FILES = {
    *(f"{name}.{kind}" for name in ("det", "epc", "differences") for kind in ("png", "pdf")),
    *(f"{name}.csv" for name in ("experts", "epc", "results", "comparisons")),
    "report.txt",
}


@dataclass
class Outcome:
    variables: dict
    markup: str
    folder: Path

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]+>", "", self.markup))

    @property
    def systems(self):
        return self.saved("results")["system"].tolist()

    def saved(self, name):
        return pd.read_csv(self.folder / f"{name}.csv")

    def verdict(self, system):
        return self.saved("comparisons").set_index(["system", "against"])["verdict"][
            system, "best expert"
        ]


@pytest.fixture
def run_all(tmp_path, monkeypatch, recwarn):
    """Run every cell in an empty folder. No Python warning may reach the page."""
    notebook = json.loads((BUNDLED / "notebooks" / "template.ipynb").read_text(encoding="utf-8"))
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert [cell["metadata"].get("tags") for cell in cells if cell["metadata"]] == [["parameters"]]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCOREFUSION_JOBS", "1")

    def run(**settings):
        shown, variables = [], {}

        def display(item, raw=False, **_):
            shown.append(item.get("text/html", "") if raw else item.data)

        for module in (page, report):
            monkeypatch.setattr(module, "display", display)
        monkeypatch.setattr(page, "png", lambda figure: b"")  # saving draws each figure anyway
        for cell in cells:
            exec("".join(cell["source"]), variables)
            if cell["metadata"]:
                assert set(settings) <= set(variables)
                variables |= {"REPLICATES": 200, "SYSTEMS": QUICK, **settings}
        assert not [str(w.message) for w in recwarn if w.category is not ResourceWarning]
        folders = sorted(tmp_path.glob("results/run-*"))
        return Outcome(variables, "\n".join(shown), folders[-1] if folders else tmp_path)

    return run


def invented(names=("face", "voice"), own=4, impostors=12, seed=0, clients=20):
    """Independent experts of equal skill. With `impostors=None` the clients attack each other."""
    people = [f"c{k}" for k in range(clients)]
    others = people if impostors is None else [f"x{seed}-{k}" for k in range(impostors)]
    rows = [(j, j) for j, n in zip(people, np.resize(own, clients), strict=True) for _ in range(n)]
    claimed, true = np.array(rows + [(j, k) for j in people for k in others if j != k]).T
    rng = np.random.default_rng(seed)
    scores = {name: rng.normal(1.5 * (claimed == true)) for name in names}
    return sf.score_table(claimed, true, claimed == true, scores)


def write(name, table, columns):
    table[columns].to_csv(name, sep=" ", header=False, index=False)
    return name


def test_xm2vts_files_get_every_system_and_right_numbers(run_all):
    names = ["a", "b", "c", "d"]
    development, evaluation = (invented(names, own=8, seed=seed) for seed in (0, 1))
    out = run_all(
        SCORES=write("dev.label", development, ["true_id", "claimed_id", *names]),
        EVALUATION=write("eva.label", evaluation, ["true_id", "claimed_id", *names]),
        OPTIONS={"format": "xm2vts"},
        SYSTEMS=None,
        LABEL="Lab 3",
    )
    assert len(out.systems) == 13 and {"orig-F-margin-svm", "recommended"} < set(out.systems)
    assert "Warning" not in out.text and "imulated" not in out.text
    eers = [100 * sf.eer(*sf.by_class(evaluation, name)) for name in names]
    assert out.saved("experts")["EER, evaluation (%)"].tolist() == pytest.approx(eers)

    best = min(names, key=lambda name: sf.eer(*sf.by_class(development, name)))
    expected = sf.epc(*sf.by_class(development, best), *sf.by_class(evaluation, best))["hter"]
    baseline = out.saved("epc").query("system == 'best expert'")
    assert baseline["hter"].tolist() == pytest.approx(expected.tolist())
    assert (baseline["low"] < baseline["hter"]).all()
    assert (baseline["hter"] < baseline["high"]).all()
    assert out.saved("results")["mean HTER (%)"][0] == pytest.approx(100 * expected[1:-1].mean())
    wer = baseline.eval("alpha * far + (1 - alpha) * frr")[1:-1].mean()
    assert out.saved("results")["mean WER (%)"][0] == pytest.approx(100 * wer)
    assert out.verdict("orig-mean") == "better"
    assert "Significantly better than the best expert: orig-mean" in out.text
    assert "20 clients and 12 impostors" in out.text

    assert {path.name for path in out.folder.iterdir()} == FILES
    assert (out.folder / "epc.pdf").read_bytes().startswith(b"%PDF")
    assert (out.folder / "epc.png").read_bytes().startswith(b"\x89PNG")
    for figure in out.variables["figures"].values():
        assert "Data: Lab 3" in [text.get_text() for text in figure.texts]


def test_one_file_per_expert_in_two_formats_with_a_distance_and_a_gap(run_all):
    table = invented(impostors=None)
    takes = table.groupby(["claimed_id", "true_id"]).cumcount()
    takes += table["claimed_id"].str[1:].astype(int) * ~table["is_client"]
    table["probe"] = table["true_id"] + "_" + (takes % 4).astype(str)
    iris = table.assign(voice=-table["voice"]).iloc[:0:-1].drop(columns="face")
    iris.to_csv("iris.csv", sep=";", decimal=",", index=False)
    face = write("face.txt", table, ["claimed_id", "true_id", "probe", "face"])
    out = run_all(
        SCORES={"face": face, "iris": "iris.csv"},
        OPTIONS={"distances": ["iris"], "face": {"format": "bob"}},
    )
    assert "1 trial(s) are missing" in out.text and "negated" not in out.text
    assert "No test recording is in both" in out.text
    assert out.systems == ["best expert", *QUICK]
    eer = out.saved("experts").set_index("expert")["EER, evaluation (%)"]["iris"]
    assert eer == pytest.approx(100 * sf.eer(*sf.by_class(table[1:], "voice")))


def test_voxceleb_lists_with_one_expert_are_split_by_video(run_all):
    table, rng = invented(["y"], own=30, impostors=None), np.random.default_rng(0)
    for end, person in [("enrol", "claimed_id"), ("test", "true_id")]:
        videos = rng.integers(6, size=len(table))
        table[end] = [
            f"{j}/{j}v{v}/{k}.wav"
            for k, (j, v) in enumerate(zip(table[person], videos, strict=True))
        ]
    table["label"] = table["is_client"].astype(int)
    scores = write("scores.txt", table, ["y", "enrol", "test"])
    out = run_all(SCORES=(scores, write("trials.txt", table, ["label", "enrol", "test"])))
    assert "No video is in both" in out.text and "accesses are discarded" in out.text
    assert "with one expert there is nothing to fuse" in out.text
    assert out.systems == ["best expert", "F-mean", "recommended"]


def test_the_example_file_in_the_settings_reads_as_described(tmp_path):
    notebook = json.loads((BUNDLED / "notebooks" / "template.ipynb").read_text(encoding="utf-8"))
    example = re.search(r"```text\n(.*?)```", "".join(notebook["cells"][0]["source"]), re.S)[1]
    (tmp_path / "scores.csv").write_text(example)
    table = sf.read_scores(tmp_path / "scores.csv")
    assert table["is_client"].tolist() == [True, False]
    assert list(table.columns[3:]) == ["face", "voice"] and table.index.name == "test"


def test_without_ids_it_leaves_out_what_needs_them(run_all):
    table = invented().assign(label=lambda table: np.where(table["is_client"], 1, -1))
    out = run_all(SCORES=write("scores.txt", table, ["label", "face", "voice"]))
    assert out.systems == ["best expert", "orig-mean", "recommended"]
    for words in ["Left out: F-mean", "no claimed ids", "two random halves", "too narrow"]:
        assert words in out.text


def test_twenty_experts_with_odd_names_a_constant_and_a_distance(run_all):
    odd = ["$x_1$", "_a", "=A1", "<b>", "a/b", r"$\bad{$", "../up"]
    names = odd + [f"net {k}" for k in range(13)]
    table = invented(names).assign(dead=1.0)
    table["<b>"] *= -1
    table.to_csv("scores.csv", index=False)
    out = run_all(SCORES="scores.csv", LABEL=r"$\bad{$ <i>", SYSTEMS=[*QUICK, "orig-gmm"])

    assert "“dead” is left out" in out.text and "“<b>” scores impostors above" in out.text
    assert "3 folds" in out.text and len(out.systems) == 5
    experts = out.saved("experts")
    assert experts["expert"].tolist() == [name.replace("=", "'=") for name in names]
    assert experts["EER, evaluation (%)"].max() < 35
    assert "&lt;b&gt;" in out.markup and "$x_1$" not in out.markup and "$x_1$" in out.text
    assert {path.name for path in out.folder.iterdir()} == FILES

    figure = out.variables["figures"]["det"]
    labels = [text.get_text().rpartition(" (")[0] for text in figure.legends[0].get_texts()]
    assert len(labels) == 20 and {r"\$x_1\$", " _a", "=A1", "<b>", "a/b"} < set(labels)
    assert len({(line.get_color(), line.get_linestyle()) for line in figure.axes[0].lines}) == 20
    assert figure.legends[0].get_window_extent().y0 > 0


def test_clients_with_one_client_score_or_none_and_overlapping_sets(run_all):
    development = invented(own=[0, 1, 3, 3], clients=16)
    evaluation = pd.concat([invented(seed=1), development.tail(15)])
    development.to_csv("dev.csv", index=False)
    evaluation.to_csv("eval.csv", index=False)
    out = run_all(SCORES="dev.csv", EVALUATION="eval.csv")
    assert out.systems == ["best expert", *QUICK]
    assert "64 of 335 evaluation accesses claim a client who is unknown" in out.text
    assert "64 of 335 evaluation accesses claim a client who has no client score" in out.text
    assert "64 of 335 evaluation accesses claim a client who has one client score" in out.text
    assert "overlap: of 335 evaluation accesses, 15 repeat" in out.text
    assert "overlap" in (out.folder / "report.txt").read_text(encoding="utf-8")


def test_a_tiny_file_gets_no_verdict_and_nothing_is_overwritten(run_all):
    Path("genuine.txt").write_text("0.91\n0.85\n0.40\n")
    Path("impostor.txt").write_text("0.12\n0.45\n0.30\n")
    mine = Path("results/run-1/results.csv")
    mine.parent.mkdir(parents=True)
    mine.write_text("precious")
    out = run_all(SCORES=("genuine.txt", "impostor.txt"), SYSTEMS=None)
    assert out.saved("experts")["EER, evaluation (%)"].tolist() == pytest.approx([100 / 3])
    assert set(out.saved("comparisons")["verdict"]) == {"too few data"}
    assert "No difference is called significant" in out.text
    assert out.folder.name == "run-2" and mine.read_text() == "precious"
    assert list(mine.parent.iterdir()) == [mine]


def test_as_shipped_it_says_simulated_and_leaves_no_files(run_all, tmp_path):
    out = run_all(SYSTEMS=[])
    assert "These are simulated scores" in out.text and "nothing to compare" in out.text
    for figure in out.variables["figures"].values():
        assert any("Simulated" in text.get_text() for text in figure.texts)
    assert not list(tmp_path.iterdir())
