"""The laboratory and chapter 7's live figure, on two simulated pairs."""

import re

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion import datasets
from scorefusion.course import Course
from scorefusion.course.drawings import chapter7 as drawings
from scorefusion.course.laboratory import Laboratory
from scorefusion.course.output import png
from scorefusion.findings import settings
from scorefusion.plots import views
from scorefusion.rules.systems import PKI

pytestmark = pytest.mark.filterwarnings("ignore:The interval may be too narrow")
PAIRS = "LP1 DCTs-MLP + PAC-GMM", "LP1 DCTs-GMM + DCTs-MLP"


@pytest.fixture(scope="module")
def small(course):
    tasks = course.benchmark.select(*PAIRS).tasks
    tasks = [sf.Task(task.name, task.experts, task.splits[:1], task.kind) for task in tasks]
    return sf.Benchmark(course.benchmark.label, tasks)


@pytest.fixture
def lab(small, tmp_path):
    return Laboratory(small, "small", tmp_path / "results")


@pytest.fixture
def fitted(monkeypatch):
    """The names of the systems that are fitted from now on."""
    names = []

    def run(benchmark, systems):
        names.extend(systems)
        return sf.run(benchmark, systems)

    monkeypatch.setattr(settings, "run", run)
    return names


def choose(lab, **values):
    for name, value in values.items():
        lab.controls[name].value = value


def test_refit_fits_only_what_a_change_touches(lab, fitted):
    choose(lab, figure="paper-b-figure-1")
    lab.refit_button.click()
    before, steps = lab.image.value, []
    fitted.clear()
    choose(lab, cross_fit=True)
    assert "to fit 4 of the 10 systems" in lab.status.value
    assert lab.image.value == before and not fitted
    lab.progress.observe(lambda _: steps.append(lab.progress.layout.visibility), "value")
    lab.refit_button.click()
    assert fitted == ["F-gmm", "F-svm", "F-mean", PKI] and steps.count("visible") >= 3
    assert lab.image.value != before and "Up to date" in lab.status.value
    assert lab.progress.layout.visibility == "hidden"


def test_pairs_test_and_level_are_drawn_at_once(lab, fitted):
    for change in [{"pairs": "intramodal"}, {"test": "bootstrap"}, {"confidence": "80%"}]:
        before = lab.table.value
        choose(lab, **change)
        assert lab.table.value != before
    assert not fitted and lab.shown.level == 0.8 and "bootstrap test at 80%" in lab.table.value


def test_a_verdict_that_changed_says_what_it_was(lab):
    choose(lab, test="paired", confidence="99.9%")
    before = lab.verdicts["verdict"]
    choose(lab, confidence="50%")
    changed = before[before != lab.verdicts["verdict"]].tolist()
    assert changed and re.findall(r"before: ([a-z ]+)", lab.table.value) == changed


@pytest.mark.parametrize("figure", views.FIGURES)
def test_the_printed_code_makes_the_figure_and_its_verdicts(lab, small, figure):
    choose(lab, figure=figure, scaling="z", inverse_tanh=True, beta=0.5, components=1)
    choose(lab, pairs="multimodal", test="paired", confidence="97.5", expert="DCTs-MLP")
    choose(lab, beside=("orig-svm",))
    lab.refit_button.click()
    assert "Up to date" in lab.status.value and "inverse_tanh=True" in lab.listing.value
    exec(lab.code, made := {"small": small})
    assert png(made["figure"]) == bytes(lab.image.value)
    if lab.verdicts is not None:
        pd.testing.assert_frame_equal(made["verdicts"], lab.verdicts)


def test_saving_keeps_what_is_shown_and_replaces_nothing(lab):
    mine = lab.folder / "paper-a-figure-2-1"
    mine.mkdir(parents=True)
    (mine / "figure.png").write_text("mine")
    choose(lab, pairs="multimodal", scaling="raw")  # the scaling waits for Refit
    lab.save_button.click()
    saved = lab.folder / "paper-a-figure-2-2"
    assert str(saved) in lab.status.value and (mine / "figure.png").read_text() == "mine"
    names = sorted(path.name for path in saved.iterdir())
    assert names == ["figure.pdf", "figure.png", "settings.py", "verdicts.csv"]
    assert "Settings(pairs='multimodal')" in (saved / "settings.py").read_text()
    assert pd.read_csv(saved / "verdicts.csv")["data"].str.startswith("Simulated").all()


@pytest.mark.parametrize("typed", ["<b>high</b>", "100%", "0.95%", "nan", "5"])
def test_a_bad_confidence_is_a_line_in_the_widget(lab, typed):
    before = lab.image.value
    choose(lab, confidence=typed)
    assert "Error: Type a confidence" in lab.status.value and "<b>" not in lab.status.value
    assert lab.image.value == before and not lab.refit_button.disabled
    choose(lab, confidence="95%")
    assert "Up to date" in lab.status.value and lab.shown.level == 0.95


def test_a_folder_that_cannot_be_made_is_a_line_in_the_widget(lab):
    lab.folder.write_text("a file")
    lab.save_button.click()
    assert "Error:" in lab.status.value and lab.folder.read_text() == "a file"


def test_the_banner_the_stamp_and_the_code_follow_the_source(small, monkeypatch, capsys):
    monkeypatch.setattr(datasets, "benchmark", lambda source: small)
    course = drawings.start_on("simulated")
    banner = capsys.readouterr().out
    assert "running on simulated scores" in banner and "real" not in banner
    lab = drawings.laboratory(course)
    assert "sf.benchmark('simulated')" in lab.code and not course.real
    assert any(text.get_text().startswith("Data: Simulated") for text in lab.figure.texts)


def test_the_code_of_an_offline_chapter_makes_its_simulation(small, tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    with pytest.warns(match="simulated"):
        course = Course(*datasets.lp1_or_simulation())
        monkeypatch.setattr(drawings, "Laboratory", lambda benchmark, made_by: made_by)
        made = eval(drawings.laboratory(course))
    pd.testing.assert_frame_equal(made.tasks[0].splits[0].evaluation, course.split.evaluation)


def test_the_live_figure_draws_the_chosen_assumptions(small, monkeypatch, move_to_extremes):
    monkeypatch.setattr(datasets, "benchmark", lambda source: small)
    live = drawings.main_choices(drawings.start_on("simulated"))
    live.controls["assumptions"].value = "raw scores"
    raw = sf.run(small, {"margin-mean": sf.system("margin-mean").set_params(scaling=[])})
    drawn = live.figure.axes[0].lines[1].get_ydata()
    assert np.mean(drawn) == pytest.approx(100 * raw.headline().item())
    move_to_extremes(live)
