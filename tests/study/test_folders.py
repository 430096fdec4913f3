"""An output folder holds one run, whole, and nothing of the user's is deleted."""

import os
import signal
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import scorefusion as sf
from scorefusion import datasets
from scorefusion.plots import reproduce
from scorefusion.study import folders

TINY = "label,face,voice / 1,3,2 / 1,4,1.5 / 0,-1,0 / 0,-2,-3"
pytestmark = pytest.mark.usefixtures("no_pictures")


def held(folder="r"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_report_without_dev_removes_the_old_epc_and_nothing_else(typed):
    typed("evaluate eval.csv --dev dev.csv --out r --replicates 40")
    Path("r/epc-notes.csv").write_text("mine")
    typed("evaluate eval.csv --out r --overwrite --replicates 0")
    typed("evaluate eval.csv --out fresh --replicates 0")
    assert held() == held("fresh") | {"epc-notes.csv": b"mine"}


@pytest.mark.parametrize("record", [None, "[]", "not JSON", '{"files": ["../dev.csv"]}'])
def test_a_file_that_only_looks_like_ours_is_never_deleted(typed, record):
    Path("r").mkdir()
    Path("r/epc.csv").write_text("mine")
    if record:
        Path("r/record.json").write_text(record)
    before = held()
    line = "evaluate eval.csv --out r --overwrite --replicates 0"
    assert "epc.csv would pass" in typed(line).err and held() == before
    Path("r/epc.csv").rename("mine.csv")
    assert typed(line).status == 0 and Path("dev.csv").exists()


def test_a_dev_too_small_to_fold_leaves_no_older_development_file(typed):
    options = "eval.csv --out f.csv --system orig-mean --overwrite"
    typed(f"fuse dev.csv {options}")
    assert "too small to fold" in typed(f"fuse tiny {options}", tiny=TINY).out
    assert not Path("f-dev.csv").exists()
    Path("f-dev.csv").write_text("mine,yours\n")
    assert "f-dev.csv would pass" in typed(f"fuse tiny {options}").err
    assert Path("f-dev.csv").read_text() == "mine,yours\n"


def test_fuse_says_which_column_is_the_fusion_in_a_written_file(typed, invented):
    for name, seed in [("dev.csv", 0), ("eval.csv", 1)]:
        sf.write_scores(invented(seed), name, overwrite=True)
    assert (
        "The fusion is the column 'orig-mean'"
        in typed("fuse dev.csv eval.csv --out f.csv --system orig-mean").out
    )
    assert pd.read_csv("f.csv")["score"].equals(invented(1)["voice"])


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (OSError(28, "No space left on device"), "det.png could not be written: No space left"),
        (KeyboardInterrupt(), "interrupted"),
    ],
)
def test_a_run_that_breaks_off_leaves_the_old_one_whole(typed, monkeypatch, fault, words):
    def fail(*figure, **options):
        raise fault

    typed("evaluate eval.csv --dev dev.csv --out r --replicates 0")
    before = held()
    monkeypatch.setattr(Figure, "savefig", fail)
    message = typed("evaluate dev.csv --out r --overwrite --replicates 0").err
    assert words in message and "draft" not in message and held() == before


@pytest.mark.skipif(os.name == "nt", reason="a signal there ends the process")
def test_ctrl_c_while_the_files_take_their_places_waits_for_the_rest(tmp_path, monkeypatch):
    def interrupted(path, target, replace=Path.replace):
        monkeypatch.setattr(Path, "replace", replace)
        os.kill(os.getpid(), signal.SIGINT)
        return replace(path, target)

    folders.write(tmp_path, dict.fromkeys("abc", "old"))
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        folders.write(tmp_path, dict.fromkeys("ab", "new"), [tmp_path / "c"])
    assert held(tmp_path) == dict.fromkeys("ab", b"new")


def test_ctrl_c_in_reproduce_leaves_the_old_run_whole(typed, monkeypatch):
    def interrupt(*figure, **options):
        raise KeyboardInterrupt

    new = {"results.csv": "new", "paper-a-figure-1.png": Figure()}
    Path("r").mkdir()
    folders.write(Path("r"), dict.fromkeys(reproduce.FILES, "old"))
    monkeypatch.setattr(datasets, "benchmark", lambda source: None)
    monkeypatch.setattr(reproduce, "reproduce", lambda benchmark, jobs: (new, ""))
    monkeypatch.setattr(Figure, "savefig", interrupt)
    assert typed("reproduce --out r --overwrite").status == 130
    assert held() == dict.fromkeys(reproduce.FILES, b"old")
