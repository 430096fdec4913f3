"""The assignments, and the two commands that hand them out and mark them."""

import json
import re
import sys
from pathlib import Path

import pytest

from scorefusion.course import grading
from scorefusion.course.assignment_data import score_files

SOURCES = {path.stem: path.read_text("utf-8") for path in grading.SOURCE.glob("*/*.ipynb")}
ONE, TWO, THREE, CAPSTONE = sorted(SOURCES)
FULL = {ONE: 16, TWO: 16, THREE: 16, CAPSTONE: 20}
# What is right, a typical mistake in its place, and the marks that this costs.
MISTAKES = {
    ONE: ("client <= column", "client < column", 3),
    TWO: ("FNorm(beta=0.5).fit(development)", "FNorm(beta=0.5).fit(evaluation)", 3),
    THREE: ("0.9 * far + 0.1 * frr", "(far + frr) / 2", 3),
    CAPSTONE: ("is_client.sum() + lost_clients", "is_client.sum()", 3),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a source notebook in this process, and return its variables."""
    monkeypatch.chdir(tmp_path)

    def run(name, seed):
        for file, text in score_files(name, seed).items():
            Path(file).write_text(text)
        names = {}
        for cell in json.loads(SOURCES[name])["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
        return names

    return run


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "answer"),
    [(ONE, "face_threshold"), (TWO, "raw_hter"), (THREE, "low"), (CAPSTONE, "gain")],
)
def test_two_seeds_give_different_answers(run, name, answer):
    assert abs(run(name, 1)[answer] - run(name, 2)[answer]) > 1e-4


def test_hidden_tests_take_loops_and_pandas_but_not_the_package(run):
    names = run(ONE, 1)
    cells = json.loads(SOURCES[ONE])["cells"]
    test = next("".join(c["source"]) for c in cells if "own(error_curves" in "".join(c["source"]))
    series = names["pd"].Series

    def loops(client, impostor, thresholds):
        far = [sum(y > t for y in impostor) / len(impostor) for t in thresholds]
        return far, [sum(y <= t for y in client) / len(client) for t in thresholds]

    def pandas(client, impostor, thresholds):
        each = series(thresholds, index=thresholds)
        return each.map(lambda t: (impostor > t).mean()), each.map(lambda t: (client <= t).mean())

    for function in loops, pandas:
        exec(test, names | {"error_curves": function})
    with pytest.raises(AssertionError, match="write this yourself"):
        exec(test, names | {"error_curves": names["sf"].far_frr})


def test_a_roster_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_bytes("\r\nSeed; STUDENT\r\n;\r\n5;007\r\n6,0;Zoë\r\n".encode("utf-8-sig"))
    assert grading.read_roster(path) == {"007": 5, "Zoë": 6}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("../a,1", "not safe"),
        ("NUL,1", "not safe"),
        ("a,1\nA,2", "twice"),
        ("a,", "whole number"),
        (",1", "names no student"),
        ("", "no students"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(tmp_path, rows, cause):
    (tmp_path / "roster.csv").write_text(f"student,seed\n{rows}")
    with pytest.raises(ValueError, match=cause):
        grading.read_roster(tmp_path / "roster.csv")


def test_without_nbgrader_there_is_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    with pytest.raises(SystemExit, match="need nbgrader"):
        grading.main(["mark", "class"])


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(SOURCES))
def test_from_a_roster_to_marks(tmp_path, name):
    pytest.importorskip("nbgrader")
    roster, folder = tmp_path / "roster.csv", tmp_path / "class [1]"
    roster.write_text("student,seed\nbroken,4\nmodel,1\nblank,987654321\n=slip,3\nabsent,5")
    grading.hand_out(roster, folder)
    blank = (folder / "handouts" / "blank" / name / f"{name}.ipynb").read_text("utf-8")
    for secret in ["SOLUTION", "hidden_test", "One mark each", "987654321", MISTAKES[name][0]]:
        assert secret not in blank
    right, wrong, cost = MISTAKES[name]
    slip = SOURCES[name].replace(right, wrong)
    for student, text in {
        "broken": "{",
        "model": SOURCES[name],
        "blank": blank,
        "=slip": slip,
    }.items():
        (place := folder / "submitted" / student / name).mkdir()
        (place / f"{name}.ipynb").write_text(text, "utf-8")
        for file in score_files(name, 0):
            (place / file).write_text("edited")

    def marks(column):
        grading.mark(folder)
        return [row[column] for row in grading.read_sheet(folder / "marks.csv", ["student"])]

    assert list(map(float, marks("automatic"))) == [0, FULL[name], 0, FULL[name] - cost, 0]
    assert "'=slip" in (folder / "marks.csv").read_text("utf-8")
    assert {path.read_text() for path in folder.glob("submitted/*/*/simulated*")} == {"edited"}
    sheet = folder / "by-hand.csv"
    sheet.write_text(sheet.read_text("utf-8").replace(",,", ",2,"), "utf-8")
    for _ in range(2):
        assert float(marks("total")[1]) == FULL[name] + (8 if name == CAPSTONE else 2)


@pytest.mark.slow
def test_a_late_student_a_deleted_test_and_marking_again(tmp_path, capsys):
    pytest.importorskip("nbgrader")
    roster, folder = tmp_path / "roster.csv", tmp_path / "class"

    def hand_out(rows):
        roster.write_text(f"student,seed\n{rows}")
        grading.hand_out(roster, folder)

    def hand_in(student, notebook):
        (place := folder / "submitted" / student / ONE).mkdir()
        (place / f"{ONE}.ipynb").write_text(json.dumps(notebook), "utf-8")

    def marked(*flags):
        grading.main(["mark", str(folder), *flags])
        return re.findall(r"Running (\w+)", capsys.readouterr().out)

    hand_out("early,1")
    hand_in("early", notebook := json.loads(SOURCES[ONE]))
    assert marked() == ["early"]
    (copy := folder / "handouts" / "early" / ONE / f"{ONE}.ipynb").write_text("edited")
    with pytest.raises(ValueError, match="'early' with seed 1, but .* seed 9"):
        hand_out("early,9\nlate,2")
    hand_out("early,1\nlate,2")
    assert copy.read_text() == "edited" and (folder / "handouts" / "late" / ONE).is_dir()

    test = next(cell for cell in notebook["cells"] if "hidden_test" in "".join(cell["source"]))
    notebook["cells"].remove(test)
    hand_in("late", notebook)
    (folder / "marks.csv").write_text("edited")
    assert marked() == ["late"]
    assert (folder / "marks-edited-1.csv").read_text() == "edited"
    task = test["metadata"]["nbgrader"]
    waiting = grading.read_sheet(folder / "by-hand.csv", ["student", "task"])
    assert [row["student"] for row in waiting if row["task"] == task["grade_id"]] == ["late"]
    marks = grading.read_sheet(folder / "marks.csv", ["student"])
    assert [float(row["automatic"]) for row in marks] == [FULL[ONE], FULL[ONE] - task["points"]]
    assert marked() == [] and marked("--again") == ["early", "late"]
