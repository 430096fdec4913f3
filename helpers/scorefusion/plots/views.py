"""One figure of the laboratory: what it needs, how it is drawn, its code, and its saved files."""

import itertools
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from scorefusion.datasets.splits import Benchmark
from scorefusion.evaluation.results import Results
from scorefusion.findings.claims import CONFIDENCE, judge
from scorefusion.findings.settings import PAPERS, Settings
from scorefusion.plots import papers
from scorefusion.reading.files import whole_file, write_csv

MARGIN, COMPARISON = "paper-a-figure-1", "comparison"
# For each figure: its title, its function, and the paper whose systems and claims go with it.
FIGURES = {
    MARGIN: ("Paper A, Figure 1: the margin", "margin_figure", ""),
    "paper-a-figure-2": ("Paper A, Figure 2: EPC", "margin_epc_figure", "A"),
    "paper-b-figure-1": ("Paper B, Figure 1: EPC", "pki_epc_figure", "B"),
    "paper-b-figure-2": ("Paper B, Figure 2: ROC", "pki_roc_figure", "B"),
    COMPARISON: ("Systems of your choice", "comparison_figure", ""),
}
_IMPORTS = """\
import matplotlib.pyplot as plt

import scorefusion as sf
from scorefusion.findings import Settings, judge
from scorefusion.plots import RC, papers

plt.rcParams.update(RC)"""


def confidence_of(text: str) -> float | None:
    """A confidence level as people type it. Nothing means the paper's own.

    >>> [confidence_of(text) for text in ("95%", "95", "0.95", " 97,5 % ", "")]
    [0.95, 0.95, 0.95, 0.975, None]
    """
    if not (typed := text.strip()):
        return None
    try:
        number = float(typed.removesuffix("%").replace(",", "."))
    except ValueError:
        number = 0
    level = number / 100 if number >= 1 or typed.endswith("%") else number
    if not 0.5 <= level < 1:
        raise ValueError(f"Type a confidence from 50% to below 100%, such as 95%, not {text!r}.")
    return round(level, 10)


@dataclass(frozen=True)
class View:
    """A figure and all its choices. ``expert`` is for the margin, ``systems`` for a comparison."""

    figure: str = "paper-a-figure-2"
    settings: Settings = field(default_factory=Settings)
    test: str = "independent"
    confidence: float | None = None
    expert: str = papers.EXAMPLE
    systems: tuple[str, ...] = ()

    @property
    def paper(self) -> str:
        """The paper whose claims rest on this figure, if any do."""
        return FIGURES[self.figure][2]

    @property
    def level(self) -> float:
        """The confidence: the chosen one, else the paper's."""
        return self.confidence or CONFIDENCE.get(self.paper, 0.95)

    @property
    def needs(self) -> list[str]:
        """The systems to be fitted."""
        if self.figure == COMPARISON:
            return list(dict.fromkeys(self.systems))
        return PAPERS.get(self.paper, [])

    def draw(self, benchmark: Benchmark, results: Results | None) -> Figure:
        """The figure, from the results of the systems that it ``needs``."""
        if self.figure == MARGIN:
            figure = papers.margin_figure(*self.settings.scaled(benchmark, self.expert))
            return papers.labelled(figure, f"{benchmark.label}; {self.expert}", self.settings)
        chosen = [self.systems] if self.figure == COMPARISON else []
        figure = getattr(papers, FIGURES[self.figure][1])(results, *chosen, self.test, self.level)
        return papers.labelled(figure, benchmark.label, self.settings, self.test)

    def verdicts(self, results: Results | None) -> pd.DataFrame | None:
        """The verdicts on the claims that rest on this figure."""
        return judge(results, self.paper, self.test, self.level) if results and self.paper else None

    def code(self, benchmark: str) -> str:
        """A program that makes ``figure`` and ``verdicts``. ``benchmark`` is code for the data."""
        lines = [_IMPORTS, f"benchmark = {benchmark}", f"settings = {self.settings!r}"]
        call, test = f"papers.{FIGURES[self.figure][1]}", f'"{self.test}", {self.level}'
        if self.figure == MARGIN:
            lines += [
                f"expert = {self.expert!r}",
                f"figure = {call}(*settings.scaled(benchmark, expert))",
                'papers.labelled(figure, f"{benchmark.label}; {expert}", settings)',
            ]
        elif self.figure == COMPARISON:
            lines += [
                f"systems = {json.dumps(self.systems)}",
                "results = settings.run(benchmark, systems)",
                f"figure = {call}(results, systems, {test})",
            ]
        else:
            lines += [
                f'results = settings.run(benchmark, "{self.paper}")',
                f'verdicts = judge(results, "{self.paper}", {test})',
                f"figure = {call}(results, {test})",
            ]
        if self.figure != MARGIN:
            lines.append(f'papers.labelled(figure, benchmark.label, settings, "{self.test}")')
        return "\n".join(lines) + "\n"


def save(folder: Path, name: str, figure: Figure, code: str, table: pd.DataFrame | None) -> Path:
    """Write a figure, its settings as code and its verdicts to a new ``folder/name-N``."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        try:
            (place := folder / f"{name}-{number}").mkdir()
            break
        except FileExistsError:
            continue
    try:
        for kind in ("png", "pdf"):
            with whole_file(place / f"figure.{kind}") as draft:
                figure.savefig(draft, dpi=150)
        with whole_file(place / "settings.py") as draft:
            draft.write_text(code, encoding="utf-8")
        if table is not None:
            write_csv(table, place / "verdicts.csv", index=False, encoding="utf-8-sig")
    except BaseException:
        shutil.rmtree(place, ignore_errors=True)  # it was made here, and holds nothing else
        raise
    return place
