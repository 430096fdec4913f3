"""The teaching plans and the chapters' times follow the rule that the guide states."""

import runpy
from types import SimpleNamespace

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from scorefusion.datasets.locations import BUNDLED

plans = SimpleNamespace(**runpy.run_path(str(BUNDLED / "tools" / "plans.py")))


def test_the_guide_and_the_chapters_are_up_to_date():
    assert plans.GUIDE.read_text("utf-8") == plans.guide(), "Run tools/plans.py"
    for chapter in range(len(plans.PATHS)):
        assert plans.cells(chapter)[0].source == plans.opening(chapter), "Run tools/plans.py"


def test_the_rule_by_hand(monkeypatch):
    figure = new_output("display_data", {"image/png": ""})
    cells = [
        new_markdown_cell("word " * 255 + "$$y$$\n### Exercise 1.1 (implement): it"),
        new_code_cell("line\n" * 45, outputs=[figure]),
        new_markdown_cell("## Later"),
    ]
    monkeypatch.setitem(plans.minutes.__globals__, "cells", lambda chapter: cells)
    assert plans.minutes(plans.Part(1, "1.1", False, "1.1")) == 2 + 3 + 1 + 10
    assert plans.minutes(plans.Part(1, "1.1")) == 2 * 3 + 10
