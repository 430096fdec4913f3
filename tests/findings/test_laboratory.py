"""The laboratory, on two small simulated pairs."""

import asyncio
import runpy

import pandas as pd
import pytest
from IPython import display

import scorefusion as sf
from chapters import laboratory, specifications
from chapters.recipes import AUTOMATIC, FIGURES
from scorefusion.datasets.locations import BUNDLED
from scorefusion.findings import Settings
from scorefusion.plots import papers

PAIRS = "LP1 DCTs-MLP + PAC-GMM", "LP1 DCTs-GMM + DCTs-MLP"
pytestmark = pytest.mark.filterwarnings("ignore:No interval is given")  # few clients


@pytest.fixture(scope="module")
def small(course):
    tasks = course.benchmark.select(*PAIRS).tasks
    tasks = [sf.Task(task.name, task.experts, task.splits[:1], task.kind) for task in tasks]
    return sf.Benchmark("Simulated pairs, 3 folds", tasks)


@pytest.fixture
def lab(small, tmp_path, monkeypatch):
    monkeypatch.setattr(laboratory, "PATIENCE", 0)
    monkeypatch.setattr(laboratory, "PAUSE", 0)
    return laboratory.Laboratory(small, "simulated", tmp_path / "results")


@pytest.fixture
def fitted(lab, monkeypatch):
    """The settings of every fit from now on."""
    calls, run = [], Settings.run
    monkeypatch.setattr(Settings, "run", lambda *given: calls.append(given[0]) or run(*given))
    return calls


def choose(lab, **values):
    """Set several controls in quick succession, and wait for the result."""

    async def change():
        for name, value in values.items():
            lab.controls[name].value = value
        await lab.work

    asyncio.run(change())


def test_no_menu_goes_blank_at_its_default(lab):
    assert all(None not in dict(menu.options).values() for menu in lab.controls.values())
    choose(lab, confidence=0.8)
    choose(lab, confidence=AUTOMATIC)
    assert lab.controls["confidence"].label == "the paper's" and "0.95" in lab.code


def test_what_is_shown_names_its_own_settings(lab):
    """A busy kernel hears of no change, so nothing may claim to follow the controls."""
    assert "Zero: at the EER threshold" in lab.heading.value and "date" not in lab.status.value
    choose(lab, scaling="z")
    assert "Zero: at the mean" in lab.heading.value


def test_of_quick_changes_only_the_last_is_fitted(lab, fitted):
    choose(lab, scaling="z", unit="gap", inverse_tanh=True, pairs="multimodal")
    assert set(fitted) == {Settings(scaling="z", unit="gap", inverse_tanh=True, pairs="multimodal")}


def test_work_that_a_change_overtakes_is_never_shown(lab):
    shown = []
    lab.heading.observe(lambda change: shown.append(change.new), "value")

    async def change_twice():
        lab.controls["scaling"].value = "z"
        while "drawing" not in lab.status.value:
            await asyncio.sleep(0)
        lab.controls["scaling"].value = "midway"
        await lab.work

    asyncio.run(change_twice())
    assert len(shown) == 1 and "midway" in shown[0]


def test_a_verdict_that_changed_says_what_it_was(lab):
    before = lab.view.findings.assign(verdict="other")
    before.loc[1:, "verdict"] = lab.view.findings["verdict"]
    assert laboratory._compared(lab.view.findings, before).count("(before: ") == 1


def test_results_are_out_of_date_until_a_fit_succeeds(lab, monkeypatch):
    def fail(*arguments):
        raise ValueError("<b>No fit.</b>")

    with monkeypatch.context() as patch:
        patch.setattr(Settings, "run", fail)
        choose(lab, scaling="z")
    lab.save()
    assert "Out of date: &lt;b&gt;No fit." in lab.status.value and not lab.folder.exists()
    assert "out-of-date" in lab.output._dom_classes
    choose(lab, unit="gap")
    assert not lab.output._dom_classes and "Settings(scaling='z', unit='gap')" in lab.code


def test_saving_replaces_nothing_makes_one_folder_and_says_when_it_cannot(lab):
    lab.folder.write_text("a file")
    lab.save_button.click()
    assert "Not saved" in lab.status.value and lab.folder.read_text() == "a file"
    lab.folder.unlink()
    (lab.folder / "paper-a-figure-2-1").mkdir(parents=True)
    lab.save_button.click()
    lab.save_button.click()
    saved = sorted(lab.folder.rglob("*.*"))
    assert [p.name for p in saved] == ["figure.pdf", "figure.png", "settings.py", "verdicts.csv"]
    assert saved[0].parent.name == "paper-a-figure-2-2" and saved[2].read_text() == lab.code
    assert list(pd.read_csv(saved[3])["gain"]) == pytest.approx(list(lab.view.findings["gain"]))


@pytest.mark.parametrize(
    "figure",
    [
        "paper-a-figure-1",
        *(pytest.param(name, marks=pytest.mark.slow) for name in list(FIGURES)[1:]),
    ],
)
@pytest.mark.slow
def test_the_saved_program_shows_the_same_picture(lab, small, figure, monkeypatch):
    choose(lab, figure=figure, scaling="z", unit="gap", beta=0.5, components=1, pairs="multimodal")
    assert "scaling='z'" in lab.code and ("beta" in lab.code) != figure.startswith("paper-a")
    assert ("PKI beats the best control" in lab.table.value) == figure.startswith("paper-b")
    stamp = lab.view.figure.texts[-1].get_text()
    assert ("first fold" if figure == "paper-a-figure-1" else "3 folds") in stamp
    lab.save()
    shown = []
    monkeypatch.setattr(sf, "benchmark", {"simulated": small}.get)
    monkeypatch.setattr(display, "display", shown.append)
    runpy.run_path(lab.folder / f"{figure}-1" / "settings.py")  # as %run does
    assert [image.data for image in shown] == [bytes(lab.image.value)]


def test_the_settings_that_version_3_saved_still_draw(small, monkeypatch):
    monkeypatch.setattr(sf.datasets, "cross_validated", lambda *table: small)
    monkeypatch.setattr(sf.datasets, "lp1_or_simulation", tuple)
    made = runpy.run_path(BUNDLED / "tests" / "released" / "v3" / "laboratory-settings.txt")
    assert made["settings"].cross_fit and len(made["figure"].axes) == len(papers.PANELS) + 1


@pytest.mark.real
def test_a_pair_with_hardly_any_errors_says_so():
    pair = sf.benchmark("lp1").select("LP1 DCTb-GMM + LFCC-GMM")
    table = specifications.readable(specifications.gains(Settings().run(pair, "A"), "A"))
    assert "Too few errors" in table.to_string() and "inf" not in table.to_string()


def test_a_source_without_the_papers_experts_is_refused(course):
    with pytest.raises(ValueError, match="not 'lp2'"):
        laboratory.benchmark_from("lp2", course)
