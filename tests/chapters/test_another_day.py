"""The data behind chapter 9's figures, worked by hand, and its live figure."""

import numpy as np
import pandas as pd
import pytest

from chapters import another_day
from contents import CHAPTERS


def test_rates_are_pooled_over_the_pairs_and_a_tie_is_rejected():
    accesses = pd.DataFrame({"is_client": [True, False, False] * 2})
    accesses["info:session"] = [1, 1, 1, 2, 2, 2]
    excess = np.array([[1, 2], [1, -1], [-1, -1], [0, 1], [-2, 0], [-1, -1]])
    rates = another_day.rates_by_session(accesses, excess)
    assert rates.to_dict("list") == {"FAR": [25, 0], "FRR": [0, 50], "HTER": [12.5, 25]}


def test_a_template_is_drawn_in_milliseconds():
    holds = np.array([[0.08], [0.12]]).repeat(11, axis=1)
    (ax,) = another_day.templates_figure({"a": holds, "b": 2 * holds}).axes
    assert ax.lines[0].get_ydata() == pytest.approx([100] * 11)
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1].round()) == {80, 120}


def test_a_redrawn_access_counts_as_often_as_its_people():
    (page,) = (c for c in CHAPTERS if c.name == "another_day")
    (cell,) = page.tagged("by-hand")
    notebook = {"np": np}
    exec(cell.source, notebook)
    table = pd.DataFrame({"claimed_id": list("aaab"), "true_id": list("abcb")})
    table["is_client"] = table["claimed_id"] == table["true_id"]
    client, impostor = notebook["rows_of"](table, pd.Series({"a": 2, "b": 3, "c": 0}))
    assert client.tolist() == [0, 0, 3, 3, 3]
    assert impostor.tolist() == [1] * 6


def test_a_template_that_forgets_follows_the_typist_further():
    forgetful, whole, *_ = another_day.EXERCISES["9.4"].cases(np.random.default_rng(0))
    assert another_day.guarded(*forgetful).ravel().tolist() == [3, 5]
    assert another_day.guarded(*whole).ravel().tolist() == [0, 2, 3]


@pytest.mark.slow
def test_the_live_figure_moves_through_the_sessions(move_to_extremes):
    sessions, is_client = np.arange(1, 9).repeat(2), np.tile([True, False], 8)
    accesses = pd.DataFrame({"is_client": is_client, "info:session": sessions})
    drifting = np.where(is_client, 6.5 - sessions, -2)[:, None]
    live = another_day.through_the_sessions(accesses, {"a": drifting, "b": -drifting}, "Invented")
    assert live.figure.axes[1].get_title("left") == "FRR 100%, FAR 0%"
    live.controls["session"].value = 6
    assert live.figure.axes[1].get_title("left") == "FRR 0%, FAR 0%"
    move_to_extremes(live)
