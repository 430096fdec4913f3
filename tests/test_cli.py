import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

from scorefusion import __version__, cli, datasets, run
from scorefusion.datasets import downloads, locations
from scorefusion.plots import reproduce


def test_copying_the_course_overwrites_nothing(tmp_path):
    (tmp_path / cli.FIRST_CHAPTER).write_text("my notes")
    cli.copy_course(tmp_path)
    assert (tmp_path / cli.FIRST_CHAPTER).read_text() == "my notes"
    assert (tmp_path / "glossary.md").is_file() and (tmp_path / "template.ipynb").is_file()


def test_the_copy_has_every_notebook_but_the_assignments(tmp_path):
    def notebooks(folder):
        found = (path.relative_to(folder).as_posix() for path in folder.rglob("*.ipynb"))
        return {
            name for name in found if not name.startswith("assignments") and "/." not in f"/{name}"
        }

    cli.copy_course(tmp_path)
    assert notebooks(tmp_path) == notebooks(locations.BUNDLED / "notebooks")


def test_version(typed):
    assert typed("--version").out == f"scorefusion {__version__}\n"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="has no such signal")
def test_kill_stops_jupyterlab(tmp_path):
    options = ["--no-browser", "--allow-root", "--ip", "127.0.0.1", "--port", "0"]
    command = [sys.executable, "-m", "scorefusion", "lab", tmp_path / "course", *options]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path)}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as lab:
        try:
            assert any("To access the server" in line for line in lab.stderr)
            assert list(tmp_path.glob("jpserver-*.json"))
            lab.terminate()
            lab.communicate(timeout=60)  # the pipe closes only once the server has gone
        except BaseException:
            os.killpg(lab.pid, signal.SIGKILL)
            raise
    assert not list(tmp_path.glob("jpserver-*.json"))


def test_data_says_what_is_missing_or_damaged(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    (tmp_path / "gen.scores").write_text("damaged")
    assert cli.main(["data"]) == 1
    report = capsys.readouterr().out
    assert (
        report.count("NOT READY") == len(downloads.FILES)
        and report.count("fails its checksum") == 1
    )


@pytest.mark.real
def test_data_verifies_the_real_files(capsys):
    assert cli.main(["data"]) == 0
    assert capsys.readouterr().out.count("checksum verified") == len(downloads.FILES)


def test_reproduce_never_simulates_unasked(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    assert cli.main(["reproduce", "--out", str(tmp_path / "out")]) == 1
    assert "--source simulated" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_reproduce_writes_everything_and_replaces_it_only_on_request(
    course, tmp_path, monkeypatch, capsys
):
    small = course.benchmark.select(course.benchmark.names[3])
    monkeypatch.setattr(datasets, "benchmark", lambda source: small)
    command = ["reproduce", "--out", str(tmp_path), "--jobs", "1"]
    (tmp_path / "results.csv").write_text("mine")
    assert cli.main(command) == 1 and "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "results.csv").read_text() == "mine"
    assert cli.main([*command, "--overwrite"]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(reproduce.FILES)
    written = pd.read_csv(tmp_path / "results.csv")
    assert written["data"].str.startswith("Simulated").all() and "recommended" in set(
        written.system
    )
    expected = run(small, ["F-svm"]).epc()["hter"].tolist()
    assert written.query("system == 'F-svm'")["hter"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "options", [["--port", "8890", "--no-browser", "mine"], ["mine", "--no-browser", "--port=8890"]]
)
def test_an_options_value_is_not_taken_for_the_folder(options, tmp_path, monkeypatch):
    from unittest import mock

    monkeypatch.chdir(tmp_path)
    with mock.patch("subprocess.Popen") as start, mock.patch("signal.signal"):
        cli.main(["lab", *options])
    assert {"--port=8890", "--no-browser"} <= set(start.call_args.args[0])
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
