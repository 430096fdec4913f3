"""Every solution passes its check, and every named mistake gets its own message."""

import importlib
import pkgutil
import re

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.course import check, exercises
from scorefusion.course.checking import Choice, Code

ALL = {
    number: exercise
    for module in pkgutil.iter_modules(exercises.__path__)
    for number, exercise in importlib.import_module(
        f"{exercises.__name__}.{module.name}"
    ).EXERCISES.items()
}


@pytest.mark.parametrize("number", ALL)
def test_the_solution_as_the_reader_sees_it_passes(number):
    exercise = ALL[number]
    if isinstance(exercise, Choice):
        attempt = exercise.answer.upper()
    else:
        namespace = {"np": np, "pd": pd, "sf": sf}
        exec(re.search(r"```python\n(.*?)```", exercise.worked, re.S)[1], namespace)
        attempt = namespace[exercise.solution.__name__]
    assert exercise.judge(attempt).status == "right"


@pytest.mark.parametrize("number", ALL)
def test_each_named_mistake_gets_its_message(number):
    exercise = ALL[number]
    assert exercise.mistakes
    for key, value in exercise.mistakes.items():
        attempt, message = (key, value) if isinstance(exercise, Choice) else (value, key)
        assert exercise.judge(attempt) == ("wrong", message)


@pytest.mark.parametrize("number", ALL)
def test_an_unattempted_exercise_only_offers_help(number, capsys):
    check(number, None)
    shown = capsys.readouterr().out
    assert "Not attempted" in shown and shown.count("<details>") == 2 * 2  # as Markdown and as text


def test_crashes_and_unknown_mistakes_become_feedback():
    double = Code("", lambda x: 2 * x, "", lambda rng: [(1,), (3,)], {})
    assert "ZeroDivisionError" in double.judge(lambda x: x / 0).message
    assert (
        double.judge(lambda x: x + 1).message == "Given `(3)`, you return `4`; the answer is `6`."
    )
    rows = Code("", len, "", lambda rng: [(pd.DataFrame({"y": [1, 2], "q": 0}),)], {})
    assert "Given `(<a table of 2 rows: y, q>)`" in rows.judge(np.size).message
    assert double.judge(lambda x: ...).status == "unattempted"
