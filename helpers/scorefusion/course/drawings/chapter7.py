"""Chapter 7: the choice of scores, the laboratory, and its main choices as one live figure."""

import functools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from scorefusion import datasets, plots
from scorefusion.course import page
from scorefusion.course.laboratory import COLOURS, Laboratory
from scorefusion.course.live import Live
from scorefusion.course.output import say, use_style
from scorefusion.datasets.splits import Benchmark
from scorefusion.findings import claims
from scorefusion.findings.robustness import ASSUMPTIONS
from scorefusion.findings.settings import Fits
from scorefusion.plots import papers
from scorefusion.rules.systems import PAPER_A, PKI

__all__ = ["COLOURS", "laboratory", "main_choices", "start_on"]

MAIN = ["our defaults", "z-scores", "raw scores", "inverse tanh", "low floor", "cross-fitted"]
# For each paper: the systems to draw, and two comparisons among them.
CONTESTS = {
    "A": (PAPER_A, [("margin-mean", "orig-mean"), ("orig-margin-mean", "margin-mean")]),
    "B": (["F-mean", "F-svm", PKI], [(PKI, "F-mean"), (PKI, "F-svm")]),
}


@dataclass(frozen=True, repr=False)
class _OnBenchmark(page.Course):
    """A chapter whose ``scores`` are a whole benchmark."""

    source: str

    @cached_property
    def benchmark(self) -> Benchmark:
        return self.scores


def start_on(source: str) -> page.Course:
    """``start``, on any source of ``sf.benchmark``."""
    if source == "lp1":
        return page.start()
    use_style()
    benchmark = datasets.benchmark(source)
    course = _OnBenchmark(benchmark, benchmark.label, str(source))
    say(
        f"> ⚠️ **This page is running on {'other' if course.real else 'simulated'} scores:** "
        f"{course.label}. Computed numbers and figures describe these scores. The fixed text "
        "describes the default source, and may differ."
    )
    return course


def laboratory(course: page.Course) -> Laboratory:
    """The laboratory on a chapter's benchmark."""
    made_by = f"sf.benchmark({getattr(course, 'source', 'lp1')!r})"
    if course.label == datasets.SIMULATED:
        made_by = "sf.datasets.cross_validated(*sf.datasets.lp1_or_simulation())"
    return Laboratory(course.benchmark, made_by)


def main_choices(course: page.Course) -> Live:
    """A paper's main systems, and two differences with their verdicts. A new choice may refit."""
    fits = Fits(course.benchmark)

    @functools.cache
    def measured(paper: str, assumptions: str, test: str) -> tuple[Any, list[Any]]:
        systems, contests = CONTESTS[paper]
        results, level = fits.results(ASSUMPTIONS[assumptions], systems), claims.CONFIDENCE[paper]
        return results.epc(), [
            (
                claims.along_alpha(results, *contest, test, level),
                claims.better(claims.on_average(results, *contest, test, level), None),
            )
            for contest in contests
        ]

    def draw(paper: str, assumptions: str, test: str) -> Figure:
        curves, tests = measured(paper, assumptions, test)
        figure = Figure(figsize=(10, 4.8), layout="constrained")
        axes = figure.subplot_mosaic("ab;ac")
        plots.epc(axes["a"], curves)
        papers.legend_above_curves(axes["a"])
        axes["a"].set_title(f"Paper {paper}, {assumptions}")
        for key, (a, b), (tested, verdict) in zip("bc", CONTESTS[paper][1], tests, strict=True):
            ax, label = axes[key], f"{claims.CONFIDENCE[paper]:.0%} interval, {test} test"
            plots.difference(ax, tested, plots.look(a)["color"])
            box = {"facecolor": COLOURS[verdict], "linewidth": 0, "pad": 2}
            ax.set_title(f"{papers.short(a)} beats {b}: {verdict}", bbox=box, size=10)
            ax.set(ylabel="Difference (points)", xlabel=f"$\\alpha$ (band: {label})" * (key == "c"))
        for key, ax in axes.items():
            ax.locator_params(axis="y", nbins=5 if key == "a" else 4)
            ax.yaxis.set_major_formatter("{x:.2f}" if key == "a" else "{x:+.2f}")
        axes["b"].tick_params(labelbottom=False)
        return figure

    return Live(
        draw,
        course.benchmark.label,
        paper=widgets.Dropdown(options=list(CONTESTS), description="Paper"),
        assumptions=widgets.Dropdown(options=MAIN, description="Assumptions"),
        test=widgets.Dropdown(options=["independent", "bootstrap"], description="Test"),
    )
