"""Build the static site: python course.py site [FOLDER]

MyST-NB renders the notebooks' stored, tested outputs. This script replaces what needs a kernel:
the main live figures get computed frames, and predictions get their replies.
"""

import ast
import html
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import joblib
import nbformat
from sphinx.cmd.build import build_main

import assets
import frames
from scorefusion.course.checking import Choice, exercise, folded, help_with
from scorefusion.course.live import NOTE
from scorefusion.datasets.locations import BUNDLED
from scorefusion.evaluation.workers import worker_count

DISPLAY_CALLS = {"say", "show", "course.show", "show_table", "agree"}
IN_THE_NOTEBOOK = "*In the notebook, this is live: it has controls that redraw it.*"


def output(kind: str, text: str) -> Any:
    return nbformat.v4.new_output("display_data", {f"text/{kind}": text})


def feedback(number: str) -> str:
    """An exercise's check, for a page: a reply under each letter, or the hint and the solution."""
    task = exercise(number)
    if not isinstance(task, Choice):
        return f"*Write your answer in the notebook, where it is checked.*\n\n{help_with(task)}"
    letters = sorted([task.answer, *task.mistakes])
    replies = [folded(f"My answer is ({x})", task.judge(x).text) for x in letters]
    return "\n\n".join([*replies, folded("Hint", task.hint)])


def only_displays(source: str) -> bool:
    """Whether a cell only spells out the sentence or the figure below it."""
    calls = [getattr(getattr(s, "value", None), "func", None) for s in ast.parse(source).body]
    return all(call and ast.unparse(call) in DISPLAY_CALLS for call in calls)


def adapt(cell: Any, name: str, static: Path) -> None:
    """Give one code cell the outputs and the tags that suit a page."""
    tags = cell.metadata.setdefault("tags", [])
    if "bookkeeping" in tags or re.match(r"answer_\d+_\d+ = None", cell.source):
        tags.append("remove-cell")
    elif checked := re.fullmatch(r'check\("([\d.]+)", \w+\)', cell.source):
        tags.append("remove-input")
        cell.outputs = [output("markdown", feedback(checked[1]))]
    elif cell.source.startswith("quiz("):
        tags.append("remove-input")
    elif only_displays(cell.source) or "main-figure" in tags:
        tags.append("hide-input")
    for shown in list(cell.outputs):
        data = shown.get("data", {})
        is_live = NOTE in data.get("text/plain", "")
        if "image/png" in data:
            alt = shown.metadata["image/png"]["alt"]
            cell.metadata["mystnb"] = {"image": {"alt": html.unescape(alt)}}
            shown.data = {"image/png": data["image/png"]}
            if is_live and "main-figure" in tags:
                figure = frames.markup(static / "frames" / name, f"../_static/frames/{name}", alt)
                shown.data, is_live = {"text/html": figure}, False
        elif is_live:
            cell.outputs.remove(shown)
        if is_live:
            cell.outputs.append(output("markdown", IN_THE_NOTEBOOK))


def build(out: Path) -> int:
    """Write the site to ``out``. Any warning, such as a broken link, fails the build."""
    notebooks = sorted((BUNDLED / "notebooks").glob("*.ipynb"))
    sections = {
        "Course": [*notebooks, BUNDLED / "notebooks" / "glossary.md"],
        "Manual": [*sorted((BUNDLED / "docs").glob("*.md")), BUNDLED / "data" / "README.md"],
    }
    with tempfile.TemporaryDirectory() as temporary:
        source, static = Path(temporary), Path(temporary, "static")
        shutil.copytree(BUNDLED / "docs", source / "docs")
        assets.mathjax(static / "mathjax")
        shutil.copy(assets.WEB / "conf.py", source)
        for name in ("course.css", "live.js", "icon.svg"):
            shutil.copy(assets.WEB / name, static)
        print("Drawing the live figures' frames. The first time, this takes several minutes.")
        joblib.Parallel(worker_count(), backend="threading")(
            joblib.delayed(frames.compute)(path, static / "frames" / path.stem)
            for path in notebooks
        )
        index = (BUNDLED / "README.md").read_text("utf-8")
        for caption, paths in sections.items():
            pages = [path.relative_to(BUNDLED) for path in paths]
            for path, page in zip(paths, pages, strict=True):
                (source / page).parent.mkdir(exist_ok=True)
                shutil.copyfile(path, source / page)
            listing = "\n".join(page.with_suffix("").as_posix() for page in pages)
            index += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{listing}\n```\n"
        (source / "index.md").write_text(index, encoding="utf-8")
        for path in notebooks:
            notebook = nbformat.read(path, 4)
            for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
                adapt(cell, path.stem, static)
            nbformat.write(notebook, source / "notebooks" / path.name)
        built = source / "_build" / "html"
        status = build_main(
            [
                "-q",
                "-W",
                "-D",
                "exclude_patterns=_build",
                "-d",
                str(built.parent / "trees"),
                str(source),
                str(built),
            ]
        )
        shutil.copytree(built, out, dirs_exist_ok=True)
        return status


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else BUNDLED / "site"
    status = build(folder)
    if not status:
        print(f"Open {folder / 'index.html'}")
    sys.exit(status)
