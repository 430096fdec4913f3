"""Build a slide deck from each chapter: python course.py slides [FOLDER]

A cell's ``slideshow`` metadata says what it becomes. A ``slide`` gives its figure, its question or
each of its display formulas a slide, under the heading of its section. The prose of ``slide`` and
``notes`` cells becomes the speaker's notes. ``tools/refresh.py`` marks any cell that has no mark.
"""

import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbconvert import SlidesExporter
from nbformat.v4 import new_markdown_cell, new_notebook

import assets
from scorefusion.course.checking import exercise
from scorefusion.course.quiz import questions
from scorefusion.datasets.locations import BUNDLED

FORMULA = re.compile(r"\$\$.*?\$\$", re.DOTALL)
PREDICTION = re.compile(r"^### Exercise ([\d.]+) \(predict\).*", re.MULTILINE | re.DOTALL)


class Slide(NamedTuple):
    text: str
    notes: list[str]


def usual_mark(cell: Any) -> str:
    """What a cell is in a deck, unless its author says otherwise."""
    if cell.cell_type == "markdown":
        stands = (
            cell.source.startswith("# ")
            or FORMULA.search(cell.source)
            or PREDICTION.search(cell.source)
        )
        return "slide" if stands else "notes"
    kinds = {kind for output in cell.outputs for kind in output.get("data", {})}
    if "image/png" in kinds or cell.source.startswith("quiz("):
        return "slide"
    return "notes" if "text/markdown" in kinds and "check(" not in cell.source else "skip"


def _quiz(chapter: int) -> Iterator[Slide]:
    for text, options, right in questions(chapter):
        lines = [
            f"- **({x})** {html.escape(option)}"
            for x, option in zip("abcdef", options, strict=False)
        ]
        reply = f"The answer: {html.escape(right)} {html.escape(options[right])}"
        yield Slide("\n".join([f"## Recap\n\n{html.escape(text)}\n", *lines]), [reply])


def _from_prose(text: str, heading: str) -> Iterator[Slide]:
    if asked := PREDICTION.search(text):
        question = re.sub(r"### Exercise ([\d.]+) \(predict\)", r"## Predict (\1)", asked[0])
        yield from _from_prose(text[: asked.start()], heading)
        yield Slide(question, [f"The answer: {exercise(asked[1]).worked}"])
        return
    for formula in FORMULA.finditer(text):
        before = text[: formula.start()].rstrip()
        title = [heading, *re.findall(r"^##+ (?:Exercise [^:]*: )?(.*)", before, re.MULTILINE)][-1]
        lead = re.split(r"\n\n|(?<=[.?])(?<!eq\.) (?=[A-Z])", before)[
            -1
        ]  # the sentence that leads to it
        lead = "" if lead.startswith("#") or "$$" in lead or lead.count("**") % 2 else lead
        shown = re.sub(r"[.,]\s*((\\end\{\w+\}\s*)?\$\$)$", r"\1", formula[0])
        title = title[0].upper() + title[1:]
        yield Slide(f'## {title}\n\n{lead}\n\n<div class="formula"></div>\n\n{shown}', [text])


def slides(cells: list[Any], chapter: int) -> list[Slide]:
    """A chapter's slides. Notes go to the slide before them, or to their section's first one."""
    title, question, rest = cells[0].source.split("\n\n", 2)
    deck, heading = [Slide(f"{title}\n\n{question}", [rest])], title.lstrip("# ")
    waiting: list[str] | None = None
    for cell in cells[1:]:
        mark, new, earlier = cell.metadata["slideshow"]["slide_type"], [], heading
        if cell.cell_type == "markdown" and (
            found := re.findall(r"^##+ (?!Exercise)(.*)", cell.source, re.M)
        ):
            heading, waiting = found[-1], waiting or []
        data = [output.get("data", {}) for output in cell.get("outputs", [])]
        prose = (
            [cell.source]
            if cell.cell_type == "markdown"
            else [d["text/markdown"] for d in data if "text/markdown" in d]
        )
        if mark == "slide" and cell.cell_type == "markdown":
            new, prose = list(_from_prose(cell.source, earlier)), []
            if not new:  # an author's own choice
                new = [Slide(cell.source, [])]
        elif mark == "slide" and cell.source.startswith("quiz("):
            new = list(_quiz(chapter))
        elif mark == "slide":
            for picture in (d["text/html"] for d in data if "image/png" in d):
                image = re.match(r'<img alt="([^"]*)"[^>]*>', picture)
                assert image is not None
                new.append(Slide(f"## {heading}\n\n{image[0]}", [f"On the slide: {image[1]}"]))
        if new:
            new[0].notes[:0], waiting = waiting or [], None
        deck += new
        if mark != "skip":
            (deck[-1].notes if waiting is None else waiting).extend(prose)
    deck[-1].notes.extend(waiting or [])
    return deck


def export(path: Path) -> str:
    """One chapter as a reveal.js page."""
    deck, cells = slides(nbformat.read(path, 4).cells, int(path.name[:2])), []
    for text, notes in deck:
        for kind, source in [("slide", text), ("notes", "\n\n".join(notes))]:
            unlinked = re.sub(r"\[([^\]]+)\]\((?!http)[^)]+\.(ipynb|md)[^)]*\)", r"\1", source)
            cells.append(new_markdown_cell(unlinked, metadata={"slideshow": {"slide_type": kind}}))
    exporter = SlidesExporter(
        template_file=str(assets.WEB / "slides.html.j2"), exclude_anchor_links=True
    )
    title = deck[0].text.partition("\n")[0].lstrip("# ")
    return exporter.from_notebook_node(new_notebook(cells=cells, metadata={"title": title}))[0]


def build(out: Path) -> None:
    """Write every deck, the scripts that they share, and an index."""
    assets.mathjax(out / "assets" / "mathjax")
    assets.reveal(out / "assets" / "reveal")
    links = []
    for path in sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb")):
        (out / f"{path.stem}.html").write_text(export(path), encoding="utf-8")
        title = nbformat.read(path, 4).cells[0].source.partition("\n")[0].lstrip("# ")
        links.append(f'<p><a href="{path.stem}.html">{html.escape(title)}</a></p>')
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Slides</title>'
    head += '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
    body = "<h1>Slides</h1><p>Arrow keys turn the page. S opens the speaker's notes.</p>"
    (out / "index.html").write_text("\n".join([head, body, *links]), encoding="utf-8")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else BUNDLED / "slides"
    build(folder)
    print(f"Open {folder / 'index.html'}")
