"""Imports follow the table in docs/contributing.md."""

import ast
import re

import pytest

from scorefusion.datasets.locations import BUNDLED, PACKAGE

ROWS = re.findall(
    r"^\| [A-Z][^|`]* \| (`.*`) \|$", (BUNDLED / "docs/contributing.md").read_text("utf-8"), re.M
)
STEP = {name: k for k, row in enumerate(ROWS) for name in re.findall(r"`(\w+)/?`", row)}
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if not path.name.startswith("__")]


def imported(path):
    """Each import's top-level name: a module of the package, or another library."""
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, depth):
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from (name.split(".")[0] for name in names)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_imports_never_point_backwards(path):
    step = STEP[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    later = {name for name, other in STEP.items() if other > step}
    if step < STEP["plots"]:
        later |= {"matplotlib", "seaborn", "ipywidgets", "IPython"}
    assert not later & set(imported(path))
