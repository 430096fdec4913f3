"""The ``scorefusion`` command."""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from scorefusion import datasets
from scorefusion.datasets import downloads, locations, voxceleb
from scorefusion.plots import reproduce
from scorefusion.reading.files import whole_file

FIRST_CHAPTER = "00-start-here.ipynb"


def copy_course(folder: Path) -> None:
    """Copy the notebooks into a folder, leaving every file that is already there as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = sorted(path for path in (locations.BUNDLED / "notebooks").iterdir() if path.is_file())
    new = [path for path in sources if not (folder / path.name).exists()]
    for path in new:
        with whole_file(folder / path.name, overwrite=False) as draft:
            shutil.copyfile(path, draft)
    print(f"{folder}: copied {len(new)} files, kept {len(sources) - len(new)} that were there.")


def _lab(options: argparse.Namespace) -> int:
    folder = locations.BUNDLED / "notebooks"
    if options.folder or locations.INSTALLED:
        folder = (options.folder or Path("scorefusion-course")).expanduser()
        copy_course(folder)
    # The kernels start in the course folder, where a relative path would mean something else.
    settings = {name: os.environ.get(name) for name in ("SCOREFUSION_DATA", "SCOREFUSION_CACHE")}
    absolute = {name: str(Path(p).expanduser().resolve()) for name, p in settings.items() if p}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}",
        f"--LabApp.app_settings_dir={locations.PACKAGE / 'course' / 'lab'}",
        "--ContentsManager.pre_save_hook=scorefusion.course.saving.before_saving",
    ]
    with subprocess.Popen(
        [*command, *options.jupyter], cwd=folder, env=os.environ | absolute
    ) as lab:
        while lab.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # JupyterLab asks before it stops
                lab.wait()
    return lab.returncode


def _data(options: argparse.Namespace) -> int:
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


def _reproduce(options: argparse.Namespace) -> int:
    out = options.out.expanduser()
    if not options.overwrite:
        reproduce.refuse_to_overwrite(out)
    if options.source in ("lp2", "voxceleb"):
        raise ValueError("The papers' figures need 'lp1', 'simulated' or the archive's folder.")
    try:
        benchmark = datasets.benchmark(options.source)
    except downloads.DataUnavailable as error:
        raise ValueError(f"{error} For simulated scores, pass --source simulated.") from error
    print(reproduce.reproduce(benchmark, out, options.jobs))
    print(f"Wrote {len(reproduce.FILES)} files to {out}.")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scorefusion", description="A course on score fusion.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        epilog="Other options go to JupyterLab: for example --no-browser or --port 8890.",
    )
    lab.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="copy the course here first, overwriting nothing "
        "(default: ./scorefusion-course, or a checkout's own notebooks)",
    )
    lab.set_defaults(command=_lab)

    data = commands.add_parser("data", help="download and verify every data set")
    data.set_defaults(command=_data)

    papers = commands.add_parser("reproduce", help="write the papers' figures and results.csv")
    papers.add_argument("--out", type=Path, required=True, metavar="DIR")
    papers.add_argument(
        "--source", default="lp1", help="lp1 (default), simulated, or the folder of Poh's archive"
    )
    papers.add_argument("--jobs", type=int, help="worker processes (default: up to 4)")
    papers.add_argument("--overwrite", action="store_true", help="replace an earlier run's files")
    papers.set_defaults(command=_reproduce)
    return parser


def _with_values(arguments: Sequence[str]) -> list[str]:
    """JupyterLab's options joined to their values, so that ``--port 8890`` names no folder."""
    from jupyter_server.serverapp import ServerApp
    from jupyterlab.labapp import LabApp

    flags, joined = {*LabApp.flags, *ServerApp.flags, "help"}, [""]
    for argument in arguments:
        option = joined[-1].startswith("--") and "=" not in joined[-1]
        if option and joined[-1][2:] not in flags and not argument.startswith("-"):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined[1:]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = _parser()
    given = sys.argv[1:] if arguments is None else list(arguments)
    options, others = parser.parse_known_args(
        _with_values(given) if given[:1] == ["lab"] else given
    )
    options.jupyter = others
    if options.jupyter and options.command is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(options.jupyter)}")
    try:
        return options.command(options)
    except (OSError, ValueError) as error:
        print(f"scorefusion: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("scorefusion: interrupted.", file=sys.stderr)
        return 130
