"""What nbval cannot see: each chapter's shape, and that its outputs are fit to compare."""

import re

import nbformat
import pytest

from scorefusion.course.live import NOTE
from scorefusion.datasets.locations import BUNDLED

FOLDER = BUNDLED / "notebooks"
NOTEBOOKS = {path.name: nbformat.read(path, 4).cells for path in sorted(FOLDER.glob("*.ipynb"))}
CHAPTERS = [name for name in NOTEBOOKS if name[0].isdigit()]


def text(name, kind="markdown"):
    return "\n\n".join(cell.source for cell in NOTEBOOKS[name] if cell.cell_type == kind)


def outputs(name):
    return [output for cell in NOTEBOOKS[name] for output in cell.get("outputs", [])]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_outputs_are_whole_and_compared(name):
    counts = [cell.execution_count for cell in NOTEBOOKS[name] if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))  # nbval skips a cell without a count
    assert "NBVAL" not in text(name, "code")
    for output in outputs(name):
        assert output.output_type != "error" and output.get("name") != "stderr"
        if "image/png" in output.get("data", {}):
            assert len(output.metadata["image/png"]["alt"]) > 30
    assert "is running on simulated scores" not in str(outputs(name))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_links_lead_to_files_that_travel_with_the_course(name):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text(name)):
        assert (FOLDER / target).is_file() and "/" not in target


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_opens_and_closes_as_the_others_do(name):
    for part in ("**Objectives.**", "**Prerequisites.**", "**Time.**"):
        assert part in NOTEBOOKS[name][0].source
    following = list(NOTEBOOKS)[list(NOTEBOOKS).index(name) + 1]
    ending = rf"## Summary.*## Further reading.*\*\*Next:\*\*.*\({following}\)"
    assert re.search(ending, text(name), re.S)


@pytest.mark.parametrize("name", [name for name in CHAPTERS if name[:2] not in ("00", "07")])
def test_a_teaching_chapter_has_figures_controls_and_checked_exercises(name):
    assert sum("image/png" in output.get("data", {}) for output in outputs(name)) >= 4
    assert NOTE in str(outputs(name))
    headed = dict(re.findall(r"^#+ Exercise (\d+\.\d+) \((\w+)\)", text(name), re.M))
    assert set(headed.values()) == {"predict", "implement", "investigate"}
    assert list(headed) == re.findall(r'\bcheck\("([\d.]+)"', text(name, "code"))
