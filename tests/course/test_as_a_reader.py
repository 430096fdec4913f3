"""What nbval never does: answer the exercises, in several styles, and run cells out of order.

``answers/chapterN.py`` has ``STYLES``: for each code exercise, right answers written with NumPy,
with pandas and with plain loops.
"""

import re
import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from scorefusion.course.checking import Code, exercise
from scorefusion.datasets.locations import BUNDLED

CHAPTERS = sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb"))
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def code_of(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def code_exercises(path):
    checks = re.findall(r'\bcheck\("([\d.]+)", (\w+)\)', "\n".join(code_of(path)))
    return {number: name for number, name in checks if isinstance(exercise(number), Code)}


def answers(path):
    return str(Path(__file__).parent / "answers" / f"chapter{int(path.name[:2])}.py")


def shown(cell):
    return [out.get("text") or out.get("data", {}).get("text/plain") for out in cell.outputs]


@each_chapter
def test_every_style_of_right_answer_is_marked_right(path):
    for number in code_exercises(path):
        styles = runpy.run_path(answers(path))["STYLES"][number]
        assert len(styles) >= 3, number
        for attempt in styles:
            verdict = exercise(number).judge(attempt)
            assert verdict.status == "right", (number, attempt.__name__, verdict.message)


@pytest.mark.slow
@each_chapter
def test_cells_can_be_run_again_and_can_use_any_right_answer(path, tmp_path):
    sources, new = code_of(path), nbformat.v4.new_code_cell
    first, again = [*map(new, sources)], [*map(new, sources)]
    cells, follow_ups = first + again[::-1], []
    for number, name in code_exercises(path).items():
        styles = f"__import__('runpy').run_path({answers(path)!r})['STYLES'][{number!r}]"
        later = [source for source in sources if f'solved("{number}"' in source]
        runs = [[*map(new, later)] for _ in runpy.run_path(answers(path))["STYLES"][number]]
        for k, run in enumerate(runs):
            cells += [new(f"{name} = {styles}[{k}]"), *run]
        follow_ups += zip(*runs, strict=True)
    notebook = nbformat.v4.new_notebook(cells=cells)
    client = NotebookClient(notebook, timeout=600, kernel_name="python3", coalesce_streams=True)
    client.execute(cwd=tmp_path)

    ran = {cell.id: cell for cell in notebook.cells}
    for one, other in zip(first, again, strict=True):
        assert shown(ran[one.id]) == shown(ran[other.id]), one.source
    for one, *others in follow_ups:
        assert shown(ran[one.id]), one.source
        assert all(shown(ran[cell.id]) == shown(ran[one.id]) for cell in others), one.source
