"""The notebooks that students copied from 8f45f7c, run against today's package.

Their cells are unchanged. After each check the right answer is typed in and checked again, so that
the cells which build on it run too.
"""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

V1 = Path(__file__).parent / "v1"
ANSWERS = json.loads((V1 / "answers.json").read_text())


def answered(number, name):
    answer = ANSWERS[number]
    typed = f"{name} = {answer['letter']!r}" if "letter" in answer else answer["source"]
    if "name" in answer:
        typed += f"\n{name} = {answer['name']}"
    return nbformat.v4.new_code_cell(f"{typed}\ncheck({number!r}, {name})")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(V1.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_copied_notebook_runs_and_marks_its_exercises(path, tmp_path):
    notebook, cells, verdicts = nbformat.read(path, 4), [], []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.cell_type == "code":
            for number, name in re.findall(r'\bcheck\("([\d.]+)", (\w+)\)', cell.source):
                cells.append(answered(number, name))
                verdicts += [(cell, "Not attempted"), (cells[-1], "**Right.**")]
    notebook.cells = cells
    NotebookClient(notebook, timeout=600, kernel_name="python3").execute(cwd=tmp_path)
    for cell, verdict in verdicts:
        assert verdict in str(cell.outputs), cell.source
