"""The ``scorefusion`` command."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import shutil
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from scorefusion import __version__, datasets
from scorefusion.datasets import downloads, locations, voxceleb
from scorefusion.plots import reproduce
from scorefusion.reading.files import whole_file
from scorefusion.rules.systems import RECOMMENDED
from scorefusion.study import commands, wording
from scorefusion.study.folders import refuse_to_overwrite, write
from scorefusion.study.measures import Measures
from scorefusion.study.naming import Given, as_path, named_file
from scorefusion.study.typesetting import one_line

FIRST_CHAPTER = "00-start-here.ipynb"
COPIED = ["*", "chapters/*", "problems/*", "problems/answers/*"]
FILES = "one file; scores and their key; clients and impostors; or a [NAME=]FILE for each system"


def copy_course(folder: Path) -> None:
    """Copy the notebooks into a folder, leaving every file that is already there as it is."""
    course = locations.BUNDLED / "notebooks"
    found = (path.relative_to(course) for pattern in COPIED for path in course.glob(pattern))
    sources = [path for path in found if path.suffix in (".ipynb", ".md", ".py")]
    new = [path for path in sources if not (folder / path).exists()]
    for path in new:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(folder / path, overwrite=False) as draft:
            shutil.copyfile(course / path, draft)
    print(f"{folder}: copied {len(new)} files, kept {len(sources) - len(new)} that were there.")


def _lab(options: Namespace) -> int:
    folder = locations.BUNDLED / "notebooks"
    if options.folder or locations.INSTALLED:
        folder = options.folder or Path("scorefusion-course")
        copy_course(folder)
    # The kernels start in the course folder, where a relative path would mean something else.
    environment = dict(os.environ)
    for name in ("SCOREFUSION_DATA", "SCOREFUSION_CACHE"):
        if environment.get(name):
            environment[name] = str(as_path(environment[name]).resolve())
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}",
        f"--LabApp.app_settings_dir={locations.PACKAGE / 'course/lab'}",
        "--ContentsManager.pre_save_hook=scorefusion.course.saving.before_saving",
        *options.jupyter,
    ]
    with subprocess.Popen(command, cwd=folder, env=environment) as lab:
        signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
        while lab.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # JupyterLab asks before it stops
                lab.wait()
    return lab.returncode


def _data(options: Namespace) -> int:
    print(f"Data files, in {downloads.data_folder()}")
    problems = 0
    for name in downloads.FILES:
        try:
            downloads.fetch(name)
            print(f"  {name}: present, checksum verified")
        except (downloads.DataUnavailable, ValueError) as error:
            print(f"  {name}: NOT READY. {error}")
            problems += 1
    print(f"VoxCeleb1-H scores, from the bt4vt package\n  {', '.join(voxceleb.paths())}: present")
    if not problems:
        print("For a machine with no network, copy that folder and set SCOREFUSION_DATA to it.")
    return 1 if problems else 0


def _reproduce(options: Namespace) -> None:
    out = options.out
    refuse_to_overwrite([out / name for name in reproduce.FILES], [], options.overwrite)
    if options.source in ("lp2", "voxceleb", "keystrokes"):
        raise ValueError("The papers' figures need 'lp1', 'simulated' or the archive's folder.")
    try:
        benchmark = datasets.benchmark(options.source)
    except downloads.DataUnavailable as error:
        raise ValueError(f"{error} For simulated scores, pass --source simulated.") from error
    out.mkdir(parents=True, exist_ok=True)
    files, means = reproduce.reproduce(benchmark, options.jobs)
    write(out, files, dpi=150, encoding="utf-8")
    print(f"{means}\nWrote {len(files)} files to {out}.")


def _given(options: Namespace, names: list[str]) -> dict[str, Any]:
    """Those of these options that were given."""
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def _declared(options: Namespace) -> dict[str, Any]:
    """The options for reading and fitting, as Python takes them."""
    given = _given(options, wording.OPTIONS)
    if options.distances in (["all"], ["none"]):
        given["distances"] = options.distances == ["all"]
    pairs = {"columns": options.column, "labels": options.label}
    return given | {name: dict(each) for name, each in pairs.items() if each}


def _evaluate(options: Namespace) -> None:
    measures = Measures(**_given(options, wording.MEASURES), searches=options.format == "matrix")
    if options.dev_key and not options.dev:
        raise ValueError("--dev-key labels the scores of --dev. Give those too, or write --key.")
    sets = {"DEV": Given(options.dev, options.dev_key)} if options.dev else {}
    sets["SCORES"] = Given(options.scores, options.key)
    print(commands.evaluate(sets, _declared(options), measures, options.out, options.overwrite))


def _fuse(options: Namespace) -> None:
    development = options.files[:1] + options.dev
    evaluation = options.files[1:] + options.eval
    if not development or not evaluation or len(options.files) not in (0, 2):
        raise ValueError("Give two files, DEV and EVAL, or any number after --dev and --eval.")
    sets = {"DEV": Given(development, options.dev_key), "EVAL": Given(evaluation, options.eval_key)}
    print(commands.fuse(sets, _declared(options), options.system, options.out, options.overwrite))


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {one_line(message)}. See {self.prog} --help.\n")


def _pair(text: str) -> tuple[str, str | None]:
    name, sign, role = text.rpartition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"write NAME=ROLE, not {text!r}")
    return name, role or None


_FILES = {"type": named_file, "nargs": "+", "default": [], "metavar": "FILE"}
_KEY = {"type": as_path, "nargs": 1, "default": [], "metavar": "KEY"}
_PAIRS = {"type": _pair, "action": "append", "metavar": "NAME=ROLE"}
_NAMES = {"action": "append", "metavar": "NAME"}
_PLAIN = {
    "--format": "the layout, such as bob, xm2vts, kaldi, matrix or '_ enrol test score'",
    "--labels": "column or ids: what to believe where the two disagree",
    "--repeats": "keep or once: how a trial that is listed again counts",
    "--diagonal": "keep or drop: a comparison with the same name on both sides",
    "--on": "position: match the systems' files row by row, if nothing names their trials",
    "--probes": "rows (default) or columns: a matrix's axis of probes",
    "--sheet": "of a workbook, or the file in an archive",
    "--decimal": "the decimal sign: . or ,",
    "--encoding": "of text that is not UTF-8, such as cp1252",
}


def _add_reading(parser: ArgumentParser, failures: list[str]) -> Any:
    add: Any = parser.add_argument_group("what the files hold").add_argument
    add("--dev", **_FILES, help=f"the development scores: {FILES}")
    add("--dev-key", **_KEY, help="their labels or ids, if those are apart")
    add("--experts", action="extend", nargs="+", metavar="NAME", help="the columns of scores")
    add("--column", **_PAIRS, help="label, claimed_id, true_id, probe, a new name, or nothing")
    add("--label", **_PAIRS, help="what a label means: client, impostor or attack")
    add("--distances", **_NAMES, help="lower is better for this expert, for all, or for none")
    add("--llr-base", type=float, help="the scores are likelihood ratios' logarithms to this base")
    add("--failures", choices=failures, help="what becomes of a missing score (default: reject)")
    add("--failure-value", type=float, help="a score that marks a failure, such as -1")
    add("--new-clients", action="store_true", help="nobody is in both sets, whatever the ids say")
    add("--shifted", action="store_true", help="the two sets are meant to be on different scales")
    for flag, meaning in _PLAIN.items():
        add(flag, help=meaning)
    return add


def _add_evaluate(parser: Any) -> None:
    add = parser.add_argument
    add("scores", **_FILES, help=FILES)
    add("--key", **_KEY, help="the labels of every system's trials")
    add("--out", type=as_path, metavar="DIR", help="write plots, and tables with intervals, here")
    _add_reading(parser, ["reject", "missing", "drop", "error"])
    add = parser.add_argument_group("metrics").add_argument
    add("--metrics", nargs="+", metavar="NAME", help="show these, and test the first rate")
    add("--by", **_NAMES, help="add rows for this column's values")
    add("--far", dest="fars", action="append", type=float, help="a FAR to aim at")
    add("--llr", **_NAMES, help="this expert gives likelihood ratios")
    add("--p-target", type=float, help="the DCF's prior of a client (default: 0.01)")
    add("--c-miss", type=float, help="its cost of a false rejection (default: 1)")
    add("--c-fa", type=float, help="its cost of a false acceptance (default: 1)")
    add("--confidence", type=float, help="of the intervals (default: 0.95)")
    add("--replicates", type=int, help="bootstrap draws; 0 for no intervals (default: 400)")
    add("--seed", type=int, help="of the draws (default: 0)")


def _add_fuse(parser: Any) -> None:
    add = parser.add_argument
    add("files", type=named_file, nargs="*", metavar="DEV EVAL", help="if each set is one file")
    add("--out", type=as_path, required=True, metavar="FILE", help="a CSV file of EVAL's rows")
    add("--system", default=RECOMMENDED, metavar="NAME", help="(default: %(default)s)")
    add = _add_reading(parser, ["reject", "missing", "error"])  # no row of EVAL is ever dropped
    add("--eval", **_FILES, help="the scores to fuse, in the same forms; they need no labels")
    add("--eval-key", **_KEY, help="their labels or ids, if those are apart")


def _parser() -> ArgumentParser:
    parser = _Parser("scorefusion", description="A course on score fusion.")
    parser.add_argument("--version", action="version", version=f"scorefusion {__version__}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, summary: str, **texts: Any) -> ArgumentParser:
        own = choices.add_parser(run.__name__.strip("_"), help=summary, **texts)
        own.set_defaults(command=run)
        return own

    others = "Other options go to JupyterLab: for example --no-browser or --port 8890."
    lab = command(_lab, "open the course in JupyterLab", epilog=others)
    lab.add_argument("folder", nargs="?", type=as_path, metavar="DIR", help="a copy goes here")
    command(_data, "download and verify every data set")
    papers = command(_reproduce, "write the papers' figures and results.csv")
    papers.add_argument("--out", type=as_path, required=True, metavar="DIR")
    papers.add_argument("--source", default="lp1", help="lp1 (default), simulated or Poh's folder")
    papers.add_argument("--jobs", type=int, help="worker processes (default: up to 4)")
    evaluate = command(_evaluate, "each system's metrics, and a test of their differences")
    fuse = command(_fuse, "fit a system on one set of scores, and fuse another")
    for writer in (papers, evaluate, fuse):
        writer.add_argument("--overwrite", action="store_true", help="replace an earlier run")
    _add_evaluate(evaluate)
    _add_fuse(fuse)
    return parser


def _with_values(arguments: Sequence[str]) -> list[str]:
    """JupyterLab's options joined to their values, so that ``--port 8890`` names no folder."""
    from jupyter_server.serverapp import flags as server_flags
    from jupyterlab.labapp import LabApp

    flags = {*LabApp.flags, *server_flags, "help"}
    joined = ["lab"]
    for argument in arguments[1:]:
        last = joined[-1]
        lacks_value = last.startswith("--") and "=" not in last and last[2:] not in flags
        if lacks_value and not argument.startswith("-"):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows lacks most letters
            stream.reconfigure(errors="backslashreplace")
    parser = _parser()
    given = sys.argv[1:] if arguments is None else list(arguments)
    if given[:1] == ["lab"]:
        options, for_jupyter = parser.parse_known_args(_with_values(given))
        options.jupyter = for_jupyter
    else:
        options = parser.parse_args(given)
    try:
        return options.command(options) or 0
    except (OSError, ValueError) as error:
        message = wording.reworded(error, wording.as_flag)
    except MemoryError:
        message = "these scores do not fit in this machine's memory."
    except KeyboardInterrupt:
        print("scorefusion: interrupted.", file=sys.stderr)
        return 130
    print(f"scorefusion: {one_line(message)}", file=sys.stderr)
    return 1
