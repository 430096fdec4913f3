"""nbval leaves exercises unattempted, so it never runs the cells that build on a solution."""

import re
import symtable

import matplotlib
import nbformat
import pytest

from scorefusion.course.checking import exercise
from scorefusion.datasets.locations import BUNDLED

FOLLOW_UPS = {}
for path in sorted((BUNDLED / "notebooks").glob("*.ipynb")):
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for k, cell in enumerate(cells):
        if guard := re.search(r'if solved\("([\d.]+)", (\w+)\)', cell):
            FOLLOW_UPS[guard[1]] = guard[2], cells[:k], cell


def names(cell):
    """The global names that a cell binds, and those that it reads."""
    scopes = [symtable.symtable(cell, "cell", "exec")]
    bound = {s.get_name() for s in scopes[0].get_symbols() if s.is_assigned() or s.is_imported()}
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [s for scope in scopes for s in scope.get_symbols()]
    return bound, {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}


def needed_by(last, earlier):
    """The earlier cells that the last one depends on, so that the rest need not run again."""
    kept, wanted = [], names(last)[1]
    for cell in reversed(earlier):
        bound, read = names(cell)
        if bound & wanted:
            kept, wanted = [cell, *kept], wanted | read
    return kept


@pytest.mark.filterwarnings("ignore::scorefusion.features.FallbackWarning")
@pytest.mark.parametrize("number", FOLLOW_UPS)
def test_the_cell_after_an_exercise_runs_on_its_solution(number, capsys):
    attempt, earlier, last = FOLLOW_UPS[number]
    page = {"__name__": "__main__"}
    with matplotlib.rc_context():
        exec("\n".join(needed_by(last, earlier)), page)
        capsys.readouterr()
        exec(last, page | {attempt: exercise(number).solution})
    assert capsys.readouterr().out
