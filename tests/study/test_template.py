"""The template notebook's own cells, run on files of many kinds with only the settings replaced."""

import ast
import html
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.dummy import DummyClassifier

import scorefusion as sf
from scorefusion import cli
from scorefusion.course import output as page
from scorefusion.datasets.locations import BUNDLED
from scorefusion.evaluation import bootstrap_headline
from scorefusion.study import report
from scorefusion.study.steps import Stop

CELLS = json.loads((BUNDLED / "notebooks" / "template.ipynb").read_text(encoding="utf-8"))["cells"]
QUICK = ["orig-mean", "F-mean", "recommended"]
FILES = {
    *(f"{n}.{kind}" for n in ("det", "scores", "epc", "differences") for kind in ("png", "pdf")),
    *(f"{name}.csv" for name in ("experts", "epc", "results", "comparisons", "fused", "metrics")),
    *("report.txt", "record.json", "metrics.md", "metrics.tex"),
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


def printed(language):
    """The example in this language that the template's text gives."""
    text = "".join(line for cell in CELLS for line in cell["source"])
    (example,) = re.findall(rf"```{language}\n(.*?)```", text, re.S)
    return example


def coarse(figure, file, savefig=Figure.savefig, **options):
    savefig(figure, file, **{**options, "dpi": 30})


def blank(figure, file, **options):
    Path(file).touch()


@pytest.fixture
def run_all(tmp_path, monkeypatch, recwarn):
    """Run every cell in an empty folder. No Python warning may reach the page."""
    cells = [cell for cell in CELLS if cell["cell_type"] == "code"]
    assert [tag for cell in cells for tag in cell["metadata"].get("tags", [])] == ["parameters"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCOREFUSION_JOBS", "1")

    variables = {}  # one kernel for all the runs of a test

    def run(*, only=None, stops=None, draws=False, **settings):
        """With a list of `stops`, go on after each message, as a reader with Shift+Enter would.

        Drawing takes most of the time, so the saved figures are empty unless `draws` is set.
        """
        shown = []

        def display(item, raw=False, **_):
            forms = item if raw else {"text/html": item.data}
            shown.append(forms.get("text/html") or forms.get("text/markdown", ""))

        for module in (page, report):
            monkeypatch.setattr(module, "display", display)
        for name in ("png", "small_png"):
            monkeypatch.setattr(page, name, lambda *figure: b"")
        monkeypatch.setattr(Figure, "savefig", coarse if draws else blank)
        for cell in cells if only is None else [cells[k] for k in only]:
            try:
                exec("".join(cell["source"]), variables)
            except Stop as stop:
                if stops is None:
                    raise
                stops += stop._render_traceback_()
            if cell["metadata"].get("tags"):
                assert set(settings) <= set(variables)
                quick = {"REPLICATES": 100, "SYSTEMS": QUICK, "MEASURES": {"replicates": 40}}
                variables.update(quick | settings)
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


@pytest.mark.slow
def test_xm2vts_files_get_every_system_and_right_numbers(run_all):
    names = ["a", "b", "c", "d"]
    development, evaluation = (invented(names, own=8, seed=seed) for seed in (0, 1))
    out = run_all(
        SCORES=write("dev.label", development, ["true_id", "claimed_id", *names]),
        EVALUATION=write("eva.label", evaluation, ["true_id", "claimed_id", *names]),
        OPTIONS={"format": "xm2vts"},
        SYSTEMS=None,
        LABEL="Lab 3",
        draws=True,
    )
    assert len(out.systems) == 13 and {"orig-F-margin-svm", "recommended"} < set(out.systems)
    assert "imulated" not in out.text and out.text.count("**Figure.** ") == 3
    eers = [100 * sf.eer(*sf.by_class(evaluation, name)) for name in names]
    assert out.saved("experts")["EER, evaluation (%)"].tolist() == pytest.approx(eers)

    best = min(names, key=lambda name: sf.eer(*sf.by_class(development, name)))
    expected = sf.epc(*sf.by_class(development, best), *sf.by_class(evaluation, best))["hter"]
    baseline = out.saved("epc").query("system == 'best expert'")
    assert baseline["hter"].tolist() == pytest.approx(expected.tolist())
    assert baseline.query("alpha > 0.2").eval("low < hter < high").all()
    assert out.saved("results")["mean HTER (%)"][0] == pytest.approx(100 * expected[1:-1].mean())
    wer = baseline.eval("alpha * far + (1 - alpha) * frr")[1:-1].mean()
    assert out.saved("results")["mean WER (%)"][0] == pytest.approx(100 * wer)
    assert out.verdict("orig-mean") == "better"
    assert "Significantly better than best expert at keeping out impostors: orig-mean" in out.text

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
    assert "1 access(es) have no score" in out.text
    assert out.saved("metrics")["failed"].tolist() == [0, 1, 1]
    assert "No test recording is in both" in out.text
    assert out.systems == ["best expert", *QUICK]
    eer = out.saved("experts").set_index("expert")["EER, evaluation (%)"]["iris"]
    assert eer == pytest.approx(
        100 * sf.eer(*sf.by_class(table, table["voice"].mask(table.index == 0, -99)))
    )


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
    assert "No recording or video is in both" in out.text and "accesses are discarded" in out.text
    assert out.systems == ["best expert", *QUICK]


def test_the_example_file_in_the_settings_reads_as_described(tmp_path):
    (tmp_path / "scores.csv").write_text(printed("text"))
    table = sf.read_scores(tmp_path / "scores.csv")
    assert table["is_client"].tolist() == [True, False]
    assert list(table.columns[3:]) == ["face", "voice"] and table.index.name == "test"


def test_without_ids_it_leaves_out_what_needs_them(run_all):
    table = invented().assign(label=lambda table: np.where(table["is_client"], 1, -1))
    out = run_all(SCORES=write("scores.txt", table, ["label", "face", "voice"]), SYSTEMS=None)
    assert not any("F-" in name for name in out.systems) and out.systems[-1] == "recommended"
    for words in ["F-Norm and PKI are left out", "two random halves", "No interval is given"]:
        assert words in out.text
    assert out.saved("results")[["low (%)", "high (%)"]].isna().all(axis=None)
    assert set(out.saved("comparisons")["verdict"]) == {"not tested"}


@pytest.mark.slow
def test_ten_experts_with_odd_names_and_a_constant(run_all):
    odd = ["$x_1$", "_a", "=A1", "<b>", "a/b", r"$\bad{$", "../up"]
    names = odd + [f"net {k}" for k in range(3)]
    table = invented(names).assign(dead=1.0)
    table.to_csv("scores.csv", index=False)
    out = run_all(
        SCORES="scores.csv", LABEL=r"$\bad{$ <i>", SYSTEMS=[*QUICK, "orig-gmm"], draws=True
    )

    assert re.search("Not fused: .*dead", out.text)
    assert "3 folds" in out.text and len(out.systems) == 5
    experts = out.saved("experts")
    assert experts["expert"].tolist() == [name.replace("=", "'=") for name in names]
    assert experts["EER, evaluation (%)"].max() < 35
    assert "&lt;b&gt;" in out.markup and "$x_1$" not in out.markup and "$x_1$" in out.text
    assert {path.name for path in out.folder.iterdir()} == FILES

    figure = out.variables["files"]["det.png"]
    labels = [text.get_text().rpartition(" (")[0] for text in figure.legends[0].get_texts()]
    assert len(labels) == 11 and {r"\$x_1\$", " _a", "=A1", "<b>", "a/b"} < set(labels)
    assert len({(line.get_color(), line.get_linestyle()) for line in figure.axes[0].lines}) == 11
    assert figure.legends[0].get_window_extent().y0 > 0


@pytest.mark.slow
def test_a_tiny_file_gets_no_verdict_and_nothing_is_overwritten(run_all):
    Path("genuine.txt").write_text("0.91\n0.85\n0.40\n")
    Path("impostor.txt").write_text("0.12\n0.45\n0.30\n")
    mine = Path("results/run-1/results.csv")
    mine.parent.mkdir(parents=True)
    mine.write_text("precious")
    out = run_all(SCORES=("genuine.txt", "impostor.txt"), SYSTEMS=None, draws=True)
    assert out.saved("experts")["EER, evaluation (%)"].tolist() == pytest.approx([100 / 3])
    assert set(out.saved("comparisons")["verdict"]) == {"not tested"}
    assert "Nothing is tested" in out.text
    assert out.folder.name == "run-2" and mine.read_text() == "precious"
    assert list(mine.parent.iterdir()) == [mine]


def test_as_shipped_it_says_simulated_and_leaves_no_files(run_all, tmp_path):
    out = run_all(SYSTEMS=[])
    assert "These are simulated scores" in out.text and "Nothing is tested" in out.text
    for figure in out.variables["figures"].values():
        assert any("Simulated" in text.get_text() for text in figure.texts)
    assert not list(tmp_path.iterdir())


def two_files():
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        invented(seed=seed).to_csv(name, index=False)
    return {"SCORES": "dev.csv", "EVALUATION": "eval.csv"}


def test_after_a_failed_or_partial_rerun_nothing_stale_is_shown_or_saved(run_all):
    good = {**two_files(), "SYSTEMS": ["orig-mean"]}
    run_all(**good, LABEL="Old")
    for only, settings in [(None, {"SCORES": "typo.csv"}), ([0, 2, 3, 4, 5, 6, 7], good)]:
        stops = []
        out = run_all(only=only, stops=stops, **settings, LABEL="New")
        assert not out.markup and out.folder.name == "run-1"
        assert all("Nothing is shown or saved" in message for message in stops[-6:])

    stops = []
    out = run_all(stops=stops, **two_files(), SYSTEMS=["orig-maen"], LABEL="New")
    assert stops[0].startswith("No system is named 'orig-maen'") and len(stops) == 5
    assert "mean HTER" not in out.text and out.folder.name == "run-1"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"SCORES": "typo.csv"}, "typo.csv: no such file"),
        ({"EVALUATION": "typo.csv"}, "typo.csv: no such file"),
        ({"SCORES": 3}, "not a table"),
        ({"OPTIONS": "bob"}, "OPTIONS must be a dict"),
        ({"OPTIONS": {"columns": {"Subjet": "claimed_id"}}}, "no column 'Subjet'"),
        ({"SCORES": "far.csv"}, r"OPTIONS = {'distances': .'face'.}"),
        ({"SCORES": "bare.csv"}, "SCORES has no labels"),
        ({"SYSTEMS": [sf.Fusion]}, "so it is no system"),
        ({"SYSTEMS": ["orig-mean", "orig-product"]}, "orig-product cannot be fitted"),
        ({"SYSTEMS": ["orig-product", "orig-mean"], "MAIN": "orig-product"}, "MAIN .* not fitted"),
        ({"SYSTEMS": {"best expert": "orig-mean"}}, "SYSTEMS uses the name"),
        ({"SYSTEMS": [], "CONFIDENCE": "95%"}, "CONFIDENCE is a fraction"),
    ],
)
def test_a_wrong_setting_gets_one_message_that_names_it(run_all, settings, words):
    Path("far.csv").write_text("label,face\n1,0.1\n0,0.9\n")
    Path("bare.csv").write_text("face,voice\n0.9,0.8\n0.1,0.2\n")
    with pytest.raises(Stop, match=words) as stop:
        run_all(**two_files() | settings)
    (message,) = stop.value._render_traceback_()
    assert not Path("results").exists()
    assert "\n" not in message and not re.search(r"\w=|read_scores", message)


def test_each_remedy_is_a_setting_that_works(run_all):
    settings = two_files() | {"SYSTEMS": ["F-mean"], "only": range(4)}
    invented(seed=1).assign(face=lambda table: 99 - table["face"]).to_csv("eval.csv", index=False)
    invented(seed=0).assign(face=lambda table: -table["face"]).to_csv("dev.csv", index=False)
    options = {}
    for _ in range(2):
        with pytest.raises(Stop) as stop:
            run_all(**settings, OPTIONS=dict(options))
        options |= ast.literal_eval(re.search("OPTIONS = ({.*?})", str(stop.value))[1])
    assert options == {"distances": ["face"], "shifted": True}
    out = run_all(**settings, OPTIONS=options | {"new_clients": True})
    assert out.text.startswith("Development")
    moved = invented(seed=1).assign(face=lambda table: table["face"] - 99)
    fusion = sf.system("F-mean").set_params(shifted=True, new_clients=True).fit(invented(seed=0))
    found = out.variables["results"].scores("F-mean")["score"]
    assert found.tolist() == pytest.approx(fusion.decision_function(moved))


def test_a_file_in_the_way_of_the_output_is_named_and_left_alone(run_all):
    Path("mine").write_text("precious")
    with pytest.raises(Stop, match="mine"):
        run_all(**two_files(), SYSTEMS=[], OUTPUT="mine", MEASURES={"replicates": 0})
    assert Path("mine").read_text() == "precious"


def test_step_4_says_what_its_intervals_are(run_all):
    out = run_all(only=range(5), **two_files(), SYSTEMS=["orig-mean"])
    table = out.variables["tables"]["results"]
    assert table["low (%)"].notna().all() and "No interval is given" not in out.text
    again = bootstrap_headline(
        out.variables["results"], "orig-mean", replicates=100, thresholds=True
    )
    assert table["high (%)"]["orig-mean"] == pytest.approx(100 * again["high"])
    assert "sets the thresholds again" in "".join(line for cell in CELLS for line in cell["source"])


def test_your_own_system_runs_even_under_a_stock_name_or_with_a_plain_class(run_all):
    class Sum:
        def fit(self, X, y):
            pass

        def decision_function(self, X):
            return X.sum(axis=1)

    blind = sf.Fusion([sf.Original()], DummyClassifier())
    mine = sf.Fusion([sf.Margin()], Sum())
    out = run_all(**two_files(), SYSTEMS=[{"orig-mean": blind}, mine, "F-mean"], MAIN="my system")
    assert out.systems == ["best expert", "orig-mean", "my system", "F-mean"]
    assert out.saved("results")["mean HTER (%)"][1] == 50
    expected = mine.fit(invented(seed=0)).decision_function(invented(seed=1))
    assert out.saved("fused")["score"].tolist() == pytest.approx(expected)


def test_the_system_in_the_settings_runs_as_printed(run_all):
    settings = {}
    exec(printed("python"), settings)
    settings["forest"].set_params(rule__n_estimators=5)
    out = run_all(only=range(4), **two_files(), SYSTEMS=settings["SYSTEMS"])
    assert out.variables["results"].systems[-1] == "my forest"


def test_a_system_pasted_above_the_settings_is_not_ignored(run_all):
    run_all(only=[0]).variables["forest"] = sf.system("orig-mean")
    with pytest.raises(Stop, match="'forest' is not in SYSTEMS"):
        run_all(SYSTEMS=None)


def test_it_writes_what_the_two_commands_write(run_all):
    out = run_all(**two_files())
    assert cli.main(["fuse", "dev.csv", "eval.csv", "--out", "fused.csv"]) == 0
    assert cli.main(["evaluate", "fused.csv", "--out", "report", "--replicates", "40"]) == 0
    pd.testing.assert_frame_equal(out.saved("fused"), pd.read_csv("fused.csv"))
    given = out.saved("fused").drop(columns=["score", "score_name"])
    pd.testing.assert_frame_equal(given, pd.read_csv("eval.csv"))
    pd.testing.assert_frame_equal(out.saved("metrics"), pd.read_csv("report/metrics.csv"))
    record = json.loads((out.folder / "record.json").read_text())
    assert [entry["file"] for entry in record["inputs"]] == ["dev.csv", "eval.csv"]
    assert record["settings"]["SYSTEMS"] == QUICK


def test_attacks_groups_and_missing_scores_reach_the_report(run_all):
    """Masks fool the voice, so the face must screen every access, and can do without the voice."""
    table = invented(own=6)
    attacks = invented(own=3, seed=2).query("is_client").assign(is_client=False, attack="mask")
    table = pd.concat([table, attacks.assign(face=attacks["face"] - 3)], ignore_index=True)
    table["voice"] += 2 * (table["claimed_id"] == table["true_id"])
    table["info:site"] = np.where(table["claimed_id"] < "c2", "north", "south")
    table.loc[[0, 200], "voice"] = table.loc[[1], "face"] = np.nan
    measures = {"by": ["site"], "replicates": 0}
    out = run_all(SCORES=table, OPTIONS={"failures": "missing"}, MEASURES=measures)
    assert "3 access(es) have no score" in out.text and out.systems[-1] == "recommended"
    metrics = out.saved("metrics").set_index(["group", "expert"])
    counts = metrics.loc[("all", "recommended"), ["impostor accesses", "attacks"]]
    assert counts.tolist() == [240, 60]
    failed = metrics["failed"]["all"]
    assert failed[["face", "voice"]].tolist() == [1, 2] and 1 <= failed["recommended"] < 3
    assert metrics["IAPAR"]["site=north"].notna().all() and "keeping out attacks" in out.text
