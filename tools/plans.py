"""Estimate each chapter's and each teaching plan's minutes: python tools/plans.py

It rewrites the **Time.** line of each chapter, and the plans in docs/instructors.md.
"""

import re
from typing import Any, NamedTuple

import nbformat

from scorefusion.course.live import NOTE
from scorefusion.course.quiz import questions
from scorefusion.datasets.locations import BUNDLED
from scorefusion.reading.files import whole_file

GUIDE = BUNDLED / "docs" / "instructors.md"
PATHS = sorted((BUNDLED / "notebooks").glob("[0-9]*.ipynb"))
WORDS_A_MINUTE, LINES_A_MINUTE = 130, 15
FIGURE, LIVE_FIGURE, SLIDE, QUESTION = 1, 3, 3, 1
EXERCISE = {"predict": 3, "implement": 10, "investigate": 15}
USABLE = 0.85  # of a session; the rest goes to starting, questions and slow laptops
HEADING = re.compile(r"^## (.*)", re.MULTILINE)
ASKED = re.compile(r"^### Exercise ([\d.]+) \((\w+)\)", re.MULTILINE)


class Part(NamedTuple):
    """A chapter with these exercises. It stops after the section of exercise ``through``."""

    chapter: int
    exercises: str
    from_slides: bool = True
    through: str | None = None


# Each plan's sessions: their minutes without breaks, and their parts.
PLANS: dict[str, list[tuple[int, list[Part]]]] = {
    "90 minutes: errors and the margin": [
        (90, [Part(0, "0.1"), Part(1, "1.1 1.2", through="1.3"), Part(2, "2.1", through="2.2")])
    ],
    "Half a day: both papers": [
        (90, [Part(0, "0.1"), Part(1, "1.1", through="1.2"), Part(2, "2.1")]),
        (90, [Part(4, "4.1", through="4.1"), Part(5, "5.1", through="5.2"), Part(7, "7.1")]),
    ],
    "A day: both papers, with the laboratory": [
        (90, [Part(0, "0.1"), Part(1, "1.1 1.2 1.4")]),
        (90, [Part(2, "2.1"), Part(3, "3.1", through="3.2")]),
        (
            90,
            [
                Part(4, "4.1", through="4.1"),
                Part(5, "5.1", through="5.2"),
                Part(6, "6.1", through="6.3"),
            ],
        ),
        (90, [Part(7, "7.1 7.3", from_slides=False)]),
    ],
}


def cells(chapter: int) -> list[Any]:
    return nbformat.read(PATHS[chapter], 4).cells


def exercises(chapter: int) -> dict[str, str]:
    """Each exercise's number and kind."""
    return dict(ASKED.findall("\n".join(cell.source for cell in cells(chapter))))


def taught(part: Part) -> tuple[list[Any], str | None]:
    """The part's cells, and the heading before which it stops."""
    kept: list[Any] = []
    is_past = False
    for cell in cells(part.chapter):
        if is_past and cell.cell_type == "markdown" and (heading := HEADING.search(cell.source)):
            return kept, heading[1]
        is_past |= f"### Exercise {part.through} " in cell.source
        kept += [cell] * ("bookkeeping" not in cell.metadata.get("tags", []))
    return kept, None


def minutes(part: Part) -> int:
    """By the rule that the guide states."""
    kept, stop = taught(part)
    text = [cell.source for cell in kept if cell.cell_type == "markdown"]
    code = [cell for cell in kept if cell.cell_type == "code"]
    shown = [output.get("data", {}) for cell in code for output in cell.outputs]
    figures = sum("image/png" in data for data in shown)
    total: float = sum(
        EXERCISE[exercises(part.chapter)[number]] for number in part.exercises.split()
    )
    if part.from_slides:
        return round(total + SLIDE * (figures + sum(source.count("$$") // 2 for source in text)))
    live = sum(NOTE in data.get("text/plain", "") for data in shown)
    total += sum(len(source.split()) for source in text) / WORDS_A_MINUTE
    total += sum(len(cell.source.splitlines()) for cell in code) / LINES_A_MINUTE
    total += FIGURE * figures + LIVE_FIGURE * live
    return round(total + (0 if stop else QUESTION * len(questions(part.chapter))))


def whole(chapter: int) -> int:
    """The minutes of a reader alone, with every exercise, to the nearest five."""
    return 5 * round(minutes(Part(chapter, " ".join(exercises(chapter)), from_slides=False)) / 5)


def row(part: Part) -> str:
    kept, stop = taught(part)
    asked = ASKED.findall("\n".join(cell.source for cell in kept))
    skipped = [number for number, _ in asked if number not in part.exercises.split()]
    skips = [", ".join(skipped)] * bool(skipped) + [f"everything from *{stop}* on"] * bool(stop)
    how = "slides" if part.from_slides else "notebook"
    doing = part.exercises.replace(" ", ", ")
    return f"{minutes(part)} | {part.chapter}, {how} | {doing} | {'; '.join(skips)} |"


def week(chapter: int) -> Part:
    """A class of 90 minutes: the slides, every prediction, and such other exercises as fit."""
    kinds = exercises(chapter)
    chosen: list[str] = []
    for number in sorted(kinds, key=lambda number: EXERCISE[kinds[number]]):
        if minutes(Part(chapter, " ".join([*chosen, number]))) <= USABLE * 90:
            chosen.append(number)
    return Part(chapter, " ".join(number for number in kinds if number in chosen))


def tables() -> str:
    """Every plan, as Markdown."""
    lines = []
    for title, sessions in PLANS.items():
        lines += [
            f"### {title}",
            "",
            "| Session | Minutes | Chapter | Exercises | Skip |",
            "|---|---|---|---|---|",
        ]
        for number, (length, parts) in enumerate(sessions, 1):
            total = sum(map(minutes, parts))
            if total > USABLE * length:
                raise ValueError(
                    f"{title}: session {number} needs {total} of {length} minutes. Skip more."
                )
            names = [f"{number}: {total} of {length} minutes"] + [""] * len(parts)
            lines += [f"| {name} | {row(part)}" for name, part in zip(names, parts, strict=False)]
        lines.append("")
    lines += ["### A semester: one class of 90 minutes a week", ""]
    lines += ["| Week | Chapter | Minutes in class | Exercises | Minutes at home | Exercises |"]
    lines.append("|---|---|---|---|---|---|")
    for chapter in range(len(PATHS)):
        part = week(chapter)
        rest = [number for number in exercises(chapter) if number not in part.exercises.split()]
        home = minutes(Part(chapter, " ".join(rest), from_slides=False))
        numbers, later = part.exercises.replace(" ", ", "), ", ".join(rest)
        lines.append(
            f"| {chapter + 1} | {chapter} | {minutes(part)} | {numbers} | {home} | {later} |"
        )
    return "\n".join(lines)


def guide() -> str:
    """The instructor's guide, with today's plans."""
    before, _, after = re.split(r"\n<!-- /?plans -->\n", GUIDE.read_text("utf-8"))
    return f"{before}\n<!-- plans -->\n\n{tables()}\n\n<!-- /plans -->\n{after}"


def opening(chapter: int) -> str:
    """A chapter's first cell, with today's estimate."""
    estimate = f"**Time.** About {whole(chapter)} minutes"
    return re.sub(r"\*\*Time\.\*\* About \d+ minutes", estimate, cells(chapter)[0].source)


if __name__ == "__main__":
    for chapter, path in enumerate(PATHS):
        notebook = nbformat.read(path, 4)
        notebook.cells[0].source = opening(chapter)
        with whole_file(path) as draft:
            nbformat.write(notebook, draft)
    with whole_file(GUIDE) as draft:
        draft.write_text(guide(), encoding="utf-8")
