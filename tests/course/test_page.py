"""What a reader sees when an answer, a setting or the data is not what we had."""

import importlib
import shutil
import sys
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from IPython.core.events import EventManager, available_events

from contents import NOTEBOOKS
from scorefusion import plots
from scorefusion.course import Course, Data, agree, output, say, show, show_table, start
from scorefusion.course.comparing import same
from scorefusion.course.output import digest
from scorefusion.course.saving import LIVE, WIDGET, before_saving
from scorefusion.datasets.downloads import DataUnavailable


def test_checks_stop_the_tests_and_never_a_reader(monkeypatch, capsys):
    real = Course(None, "Real scores")
    with pytest.raises(AssertionError):
        agree(1, 2)
    with pytest.raises(KeyError), real.bookkeeping():
        raise KeyError("an expert that the reader took out")
    monkeypatch.delenv("SCOREFUSION_STRICT")
    agree(1, 2)
    assert "differ" in capsys.readouterr().out
    with real.bookkeeping():
        raise KeyError("an expert that the reader took out")
    assert "differ" in capsys.readouterr().out


def test_long_tables_with_text_are_compared_cell_by_cell():
    table = pd.DataFrame({"who": "someone", "score": np.arange(500.0)})
    changed = table.assign(score=table["score"].mask(table.index == 250, -1))
    assert same(table, table.copy()) and not same(table, changed)


def test_a_figure_with_a_flipped_sign_has_another_digest():
    panels = [plots.panels()[1] for _ in range(2)]
    for ax, sign in zip(panels, (1, -1), strict=True):
        ax.plot([0, 1, 2], sign * np.array([-1, 0, 1]))
    assert digest(panels[0]) != digest(panels[1])


def test_an_exercise_edited_in_a_copy_changes_that_copys_check(tmp_path, monkeypatch, capsys):
    copy = shutil.copyfile(NOTEBOOKS / "chapters" / "scores_and_errors.py", tmp_path / "mine.py")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    chapter = importlib.import_module("mine")
    start(chapter).check("1.1", "a")
    assert "Not yet" in capsys.readouterr().out
    copy.write_text(copy.read_text("utf-8").replace('answer="c"', 'answer="a"', 1), "utf-8")
    start(chapter).check("1.1", "a")
    assert "Right" in capsys.readouterr().out
    start(chapter).check("1.1", "c")
    assert "Not yet" in capsys.readouterr().out


@pytest.mark.parametrize(("data", "stamps"), [(None, 0), ("Mine", 1)])
def test_a_figure_has_a_caption_and_a_diagram_has_no_stamp(data, stamps, capsys):
    figure, _ = plots.panels()
    show(figure, "Two boxes", data)
    assert len(figure.texts) == stamps and "**Figure.** Two boxes" in capsys.readouterr().out


def test_saving_drops_our_widgets_and_leaves_the_readers_own():
    ours = {"data": {WIDGET: {}, "image/png": "picture"}, "metadata": {LIVE: True}}
    theirs = {"data": {WIDGET: {}}, "metadata": {}}
    before_saving({"type": "notebook", "content": {"cells": [{"outputs": [ours, theirs]}, {}]}})
    assert (list(ours["data"]), list(theirs["data"])) == (["image/png"], [WIDGET])


@pytest.fixture
def shown(monkeypatch):
    """What a page displays, each as its text."""
    texts = []

    def display(thing, **_):
        texts.append(thing["text/plain"] if isinstance(thing, dict) else thing.data)

    monkeypatch.setattr(output, "display", display)
    monkeypatch.setitem(output.page, "flag", "")
    return texts


@pytest.mark.filterwarnings("error::UserWarning", "ignore:The figure layout has changed")
@pytest.mark.parametrize(
    "draw",
    [
        lambda table: sns.heatmap(table[["x", "y"]], cbar=False),
        lambda table: sns.relplot(table, x="x", y="y", hue="kind", height=2),
        lambda table: sns.jointplot(table, x="x", y="y", height=3),
    ],
)
def test_a_readers_own_drawing_is_stamped_closed_and_compared_by_its_data(draw, shown):
    table = pd.DataFrame({"x": [1.0, 2, 4], "y": [3.0, 0, 5], "kind": list("aab")})
    plt.close("all")
    drawings = [draw(table).figure]
    Course(None, "Mine").show(drawings[0], "A caption")
    drawings.append(draw(table.assign(y=[3.0, 1, 5])))
    Course(None, "Mine").show(drawings[1], "A caption")
    assert shown[0] != shown[2] and not plt.get_fignums()
    figure = drawings[1].figure
    assert figure.texts[-1].get_text() == "Data: Mine"
    figure.draw_without_rendering()
    for legend in figure.legends:
        assert not legend.get_window_extent().overlaps(figure.axes[0].get_window_extent())


@pytest.mark.parametrize("is_real", [True, False])
def test_a_stand_in_is_named_at_the_top_and_beside_each_result(is_real, shown, monkeypatch):
    def load():
        if not is_real:
            raise DataUnavailable("offline")

    events = EventManager(None, available_events)
    monkeypatch.setattr(output, "get_ipython", lambda: SimpleNamespace(events=events))
    monkeypatch.setattr(importlib, "reload", lambda chapter: chapter)
    course = start(SimpleNamespace(DATA=Data(load, "Ours", "us", list, "Simulated")))
    say("It is 3%.")
    show_table(pd.Series([3.0]))
    course.show(plots.panels()[0], "A caption")
    shown.remove("Figure")
    for last_line in None, 3:
        events.trigger("post_run_cell", SimpleNamespace(result=last_line))
    assert len(shown) == (4 if is_real else 5)
    for text in shown:
        assert ("simulated data" in text and "may not match" in text) != is_real
    output.use_style()  # as when the data has arrived, and the first cell is run again
    events.trigger("post_run_cell", SimpleNamespace(result=3))
    assert len(shown) == (4 if is_real else 5)
