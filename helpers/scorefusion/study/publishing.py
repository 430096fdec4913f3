"""The report on a score table: its figures, and its metrics as CSV, Markdown and LaTeX."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib import rc_context

from scorefusion import plots
from scorefusion.datasets.splits import Split
from scorefusion.study import figures
from scorefusion.study.measuring import Measures, match_curves, measure
from scorefusion.study.report import Report
from scorefusion.study.saving import Files, as_files
from scorefusion.study.typesetting import as_latex, as_markdown, one_line, with_intervals

ALWAYS = ["det.pdf", "det.png", "metrics.csv", "metrics.md", "metrics.tex", "record.json"]
ALWAYS += ["report.txt", "scores.pdf", "scores.png"]
FOR_SEARCHES = ["cmc.csv", "cmc.pdf", "cmc.png"]


def evaluate(
    table: pd.DataFrame, settings: Mapping[str, Any], confidence: float, label: str, report: Report
) -> tuple[pd.DataFrame, Files]:
    """The metrics as text for a page, and the files that ``scorefusion evaluate`` would write.

    ``settings`` holds fields of ``Measures``.
    """
    try:
        measures = Measures(**{"confidence": confidence, **settings})
    except TypeError as error:
        names = [field.name for field in dataclasses.fields(Measures)]
        example = '{"fars": [0.001], "p_target": 0.05}'
        raise ValueError(
            f"MEASURES is a dict such as {example}, with keys from {names}."
        ) from error
    metrics = measure(table, measures, report)
    return with_intervals(metrics), report_files(table, metrics, measures, label)


def report_files(
    table: pd.DataFrame, metrics: pd.DataFrame, measures: Measures, label: str
) -> Files:
    """The figures and tables for ``metrics = measure(table, measures, ...)``, by file name."""
    tables, label = {"metrics": metrics}, one_line(label)
    with rc_context(plots.RC):
        drawn = {"det": figures.det([Split(table, table)]), "scores": figures.scores(table)}
        if measures.searches:
            tables["cmc"] = match_curves(table)
            drawn["cmc"] = figures.cmc(tables["cmc"])
        for figure in drawn.values():
            plots.stamp(figure, label)
    caption = f"Data: {label}. DCFs at a target prior of {measures.p_target:g}."
    if measures.replicates:
        caption += f" In brackets: {100 * measures.confidence:g}% bootstrap intervals."
    texts = {"md": as_markdown(metrics, caption), "tex": as_latex(metrics, caption)}
    return {**as_files(drawn, tables), **{f"metrics.{kind}": t for kind, t in texts.items()}}
