"""What nbval cannot see: each chapter's shape, its exercises, and its deck.

``answers/NAME.py`` has ``STYLES``: for each code exercise, right answers that were written apart
from the worked solution, with NumPy, with pandas and with plain loops.
"""

import re
import runpy
import statistics
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import build_slides
import scorefusion as sf
from contents import CHAPTERS, NOTEBOOKS
from scorefusion.course import Choice, start
from scorefusion.course.saving import LIVE
from scorefusion.datasets import downloads

pytestmark = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def test_stored_outputs_are_whole_and_compared(chapter):
    code = [cell for cell in chapter.cells if cell.cell_type == "code"]
    counts = [cell.execution_count for cell in code]
    assert counts == list(range(1, len(code) + 1))  # nbval skips a cell without a count
    assert "NBVAL" not in chapter.source("code")
    assert "is running on simulated" not in str(outputs(code))
    shown = outputs(code)
    for output, following in zip(shown, [*shown[1:], {}], strict=True):
        assert output.output_type != "error" and output.get("name") != "stderr"
        if "image/png" in output.get("data", {}):
            assert following["data"]["text/markdown"].startswith("**Figure.** ")


def test_links_lead_to_files_that_travel_with_the_course(chapter):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", chapter.source()):
        assert (NOTEBOOKS / target).is_file() and ".." not in target


def test_it_opens_and_closes_as_the_others_do(chapter):
    for part in ("**Objectives.**", "**Prerequisites.**", "**Time.**"):
        assert part in chapter.cells[0].source
    closing = r"## Summary.*## Recap quiz.*## Further reading.*\]\(https://.*\*\*Next:"
    assert re.search(closing, chapter.source(), re.S)
    assert "course.quiz()" in chapter.source("code") and len(chapter.module.QUIZ) >= 3
    assert all(q.right in q.options and 3 <= len(q.options) <= 6 for q in chapter.module.QUIZ)


def test_a_text_cell_takes_one_step(chapter):
    words = [len(cell.source.split()) for cell in chapter.cells if cell.cell_type == "markdown"]
    assert statistics.median(words) <= 65


def test_no_check_in_view_can_stop_a_reader(chapter):
    (hidden,) = chapter.tagged("bookkeeping")
    assert hidden.metadata.jupyter.source_hidden and "with course.bookkeeping():" in hidden.source
    for cell in (c for c in chapter.cells if c.cell_type == "code" and c is not hidden):
        assert not re.search(r"^\s*assert ", cell.source, re.M), cell.source


def test_the_reader_moves_and_answers(chapter):
    headed = dict(re.findall(r"^#+ Exercise (\d+\.\d+) \((\w+)\)", chapter.source(), re.M))
    checked = re.findall(r'\bcourse\.check\("([\d.]+)"', chapter.source("code"))
    numbers = [f"{chapter.number}.{k + 1}" for k in range(len(headed))]
    assert list(headed) == checked == list(chapter.module.EXERCISES) == numbers
    if chapter.number:
        assert set(headed.values()) == {"predict", "implement", "investigate"}
        (main,) = chapter.tagged("main-figure")
        assert any(LIVE in output.metadata for output in main.outputs)


def test_right_answers_in_any_style_are_marked_right(chapter):
    for number, exercise in chapter.module.EXERCISES.items():
        if isinstance(exercise, Choice):
            assert exercise.judge(f"({exercise.answer.upper()})").status == "right"
            continue
        styles = runpy.run_path(Path(__file__).parent / "answers" / f"{chapter.name}.py")["STYLES"]
        assert len(styles[number]) >= 3, number
        pasted = {"np": np, "pd": pd, "sf": sf}  # the worked solution must stand on its own
        exec(re.search(r"```python\n(.*?)```", exercise.worked, re.S)[1], pasted)
        for attempt in [*styles[number], pasted[exercise.solution.__name__]]:
            verdict = exercise.judge(attempt)
            assert verdict.status == "right", (number, attempt.__name__, verdict.message)


@pytest.mark.slow
def test_each_named_mistake_gets_its_own_message(chapter):
    for number, exercise in chapter.module.EXERCISES.items():
        assert exercise.mistakes and exercise.judge(None).status == "unattempted", number
        for key, value in exercise.mistakes.items():
            attempt, message = (key, value) if isinstance(exercise, Choice) else (value, key)
            assert exercise.judge(attempt) == ("wrong", message), number


@pytest.mark.slow
def test_only_missing_data_is_a_reason_to_simulate(chapter, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    if start(chapter.module).real:
        assert chapter.module.DATA.label == "VoxCeleb1-H"  # it is installed with the course
        return
    assert "`python course.py data`" in capsys.readouterr().out
    for name in downloads.FILES:
        (tmp_path / name).write_text("damaged")
    with pytest.raises(ValueError, match="checksum"):
        start(chapter.module)


def test_its_deck_is_whole(chapter):
    title, *rest = deck = build_slides.slides(chapter)
    assert title.text.startswith(f"# {chapter.title}")
    assert all(slide.text.lstrip().startswith("## ") for slide in rest)
    assert all(slide.notes.strip() and "{{ " not in slide.text + slide.notes for slide in deck)
    assert any(slide.text.lstrip().startswith("## Predict") for slide in deck)
    assert any("<img" in slide.text for slide in deck) and "## Summary" in deck[-1].text
