"""What nbval cannot see: each chapter's shape, and that its outputs are fit to compare."""

import re

import nbformat
import pytest

from scorefusion._released import MOVED
from scorefusion.course.live import NOTE
from scorefusion.course.quiz import questions
from scorefusion.datasets.locations import BUNDLED

FOLDER = BUNDLED / "notebooks"
NOTEBOOKS = {path.name: nbformat.read(path, 4).cells for path in sorted(FOLDER.glob("*.ipynb"))}
CHAPTERS = [name for name in NOTEBOOKS if name[0].isdigit()]
# Whatever a notebook imports is a promise to the students who copy it, so the list stays short.
SUBMODULES = {"course", "course.drawings", "datasets", "features", "plots", "rules", "study"}
SUBMODULES |= {"evaluation", "findings"}


def text(name, kind="markdown"):
    return "\n\n".join(cell.source for cell in NOTEBOOKS[name] if cell.cell_type == kind)


def outputs(name):
    return [output for cell in NOTEBOOKS[name] for output in cell.get("outputs", [])]


def tagged(name, tag):
    return [cell for cell in NOTEBOOKS[name] if tag in cell.metadata.get("tags", [])]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_outputs_are_whole_and_compared(name):
    counts = [cell.execution_count for cell in NOTEBOOKS[name] if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))  # nbval skips a cell without a count
    assert "NBVAL" not in text(name, "code")
    for output in outputs(name):
        assert output.output_type != "error" and output.get("name") != "stderr"
        if "image/png" in output.get("data", {}):
            assert len(output.metadata["image/png"]["alt"]) > 40
    assert "is running on simulated" not in str(outputs(name))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_links_lead_to_files_that_travel_with_the_course(name):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text(name)):
        assert (FOLDER / target).is_file() and "/" not in target


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_imports_are_few_and_none_is_an_old_path(name):
    code = text(name, "code")
    assert set(re.findall(r"(?:from|import) scorefusion\.([\w.]+)", code)) <= SUBMODULES
    for names in re.findall(r"from scorefusion import (.*)", code):
        assert not {f"scorefusion.{one}" for one in names.split(", ")} & set(MOVED)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_opens_and_closes_as_the_others_do(name):
    for part in ("**Objectives.**", "**Prerequisites.**", "**Time.**"):
        assert part in NOTEBOOKS[name][0].source
    assert re.search(r"## Summary.*## Recap quiz.*## Further reading.*\*\*Next:", text(name), re.S)
    assert f"quiz({int(name[:2])})" in text(name, "code")
    assert len(asked := questions(int(name[:2]))) >= 3
    assert all(q.right in q.options and 3 <= len(q.options) <= 6 for q in asked)


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_check_in_view_can_stop_a_reader(name):
    hidden = tagged(name, "bookkeeping")
    assert all(cell.metadata.jupyter.source_hidden for cell in hidden)
    assert all("with course.bookkeeping():" in cell.source for cell in hidden)
    for cell in (c for c in NOTEBOOKS[name] if c.cell_type == "code" and c not in hidden):
        assert not re.search(r"^\s*assert |\.confirm\(", cell.source, re.M), cell.source


@pytest.mark.parametrize("name", CHAPTERS[1:])
def test_the_reader_draws_moves_and_answers(name):
    code = [cell for cell in NOTEBOOKS[name] if cell.cell_type == "code"]
    drawn = [c for c in code if re.search(r"\b(sns|plt)\.", c.source) and "image/png" in str(c)]
    assert len(drawn) >= 2
    (main,) = tagged(name, "main-figure")
    assert NOTE in str(main.outputs)
    headed = dict(re.findall(r"^#+ Exercise (\d+\.\d+) \((\w+)\)", text(name), re.M))
    assert len(headed) >= 3 and set(headed.values()) == {"predict", "implement", "investigate"}
    checks = dict(re.findall(r'\bcheck\("([\d.]+)", (\w+)\)', text(name, "code")))
    assert list(headed) == list(checks)
    assert len(set(checks.values())) == len(checks)  # or one answer would be marked for another


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_cell_has_its_place_in_the_slides(name):
    marks = [cell.metadata["slideshow"]["slide_type"] for cell in NOTEBOOKS[name]]
    assert set(marks) <= {"slide", "notes", "skip"} and marks.count("slide") >= 4
