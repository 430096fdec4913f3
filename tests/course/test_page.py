"""What a reader sees when an answer, a setting or the data is not what we had."""

import numpy as np
import pytest

from scorefusion import plots
from scorefusion.course import Course, agree, show, start
from scorefusion.course.checking import Code
from scorefusion.course.saving import LIVE, WIDGET, before_saving

DOUBLE = Code("", lambda x: 2 * x, "", lambda rng: [(1,), (3,)], {})


def test_an_answer_that_is_printed_or_not_returned_is_told_so():
    def keeps_it(x):
        _result = 2 * x

    assert "prints, but returns nothing" in DOUBLE.judge(lambda x: print(2 * x)).message
    assert "returns nothing" in DOUBLE.judge(keeps_it).message


def test_a_slip_is_shown_in_the_readers_own_line():
    def slips(x):
        return np.reshape(x, (5, 5))

    assert "your line `return np.reshape(x, (5, 5))`" in DOUBLE.judge(slips).message


def test_checks_stop_the_tests_and_never_a_reader(monkeypatch, capsys):
    real = Course(None, "Real scores")
    checks = [lambda: real.confirm(False), lambda: agree(1, 2)]
    for check in checks:
        with pytest.raises(AssertionError):
            check()
    monkeypatch.delenv("SCOREFUSION_STRICT")
    for check in checks:
        check()
        assert "differ" in capsys.readouterr().out
    with real.bookkeeping():
        raise KeyError("an expert that the reader took out")
    assert "differ" in capsys.readouterr().out


def test_offline_the_banner_names_a_command_that_works_in_a_clone(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    assert not start().real
    assert "`python course.py data`" in capsys.readouterr().out


@pytest.mark.parametrize(("data", "stamps"), [(None, 0), ("none (a diagram)", 0), ("Mine", 1)])
def test_alt_text_reaches_the_page_and_a_diagram_has_no_stamp(data, stamps, capsys):
    figure, _ = plots.panels()
    show(figure, 'Two <boxes> and an "arrow"', data)
    assert len(figure.texts) == stamps
    assert '<img alt="Two &lt;boxes&gt; and an &quot;arrow&quot;"' in capsys.readouterr().out


def test_saving_drops_our_widgets_and_leaves_the_readers_own():
    ours = {"data": {WIDGET: {}, "image/png": "picture"}, "metadata": {LIVE: True}}
    theirs = {"data": {WIDGET: {}}, "metadata": {}}
    before_saving({"type": "notebook", "content": {"cells": [{"outputs": [ours, theirs]}, {}]}})
    assert (list(ours["data"]), list(theirs["data"])) == (["image/png"], [WIDGET])
