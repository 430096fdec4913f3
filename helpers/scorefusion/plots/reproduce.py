"""Every figure of both papers, and the numbers behind them."""

from __future__ import annotations

from typing import Any

import matplotlib

from scorefusion.datasets.splits import Benchmark
from scorefusion.evaluation.experiment import run
from scorefusion.findings import Settings, judge, settings
from scorefusion.plots import RC, papers, stamp

SYSTEMS = [*settings.SYSTEMS, "Fx-mean", "Fx-svm", "orig-Fx-margin-svm", "recommended"]
FIGURES = ["paper-a-figure-1", "paper-a-figure-2", "paper-b-figure-1", "paper-b-figure-2"]
FORMATS = ["png", "pdf"]
FILES = ["results.csv", "claims.csv", *(f"{name}.{kind}" for name in FIGURES for kind in FORMATS)]


def reproduce(benchmark: Benchmark, n_jobs: int | None = None) -> tuple[dict[str, Any], str]:
    """The table or figure for each of ``FILES``, and each system's mean errors as text."""
    results = run(benchmark, SYSTEMS, n_jobs=n_jobs)
    data = results.label

    claims = judge(results).rename(columns={"claim": "id", "text": "claim", "verdict": "bootstrap"})
    claims["HTER test"] = judge(results, test="independent")["verdict"]
    claims["bootstrap by WER"] = judge(results, measure="wer")["verdict"]
    files = {"results.csv": results.epc().assign(data=data), "claims.csv": claims.assign(data=data)}

    with matplotlib.rc_context(RC):
        example = papers.margin_figure(*Settings(scaling="raw").scaled(benchmark, papers.EXAMPLE))
        figures = [stamp(example, papers.one_expert(data, papers.EXAMPLE))]
        for draw in (papers.margin_epc_figure, papers.pki_epc_figure, papers.pki_roc_figure):
            figures.append(stamp(draw(results), data))
    for name, figure in zip(FIGURES, figures, strict=True):
        files |= {f"{name}.{kind}": figure for kind in FORMATS}

    means = results.averages().rename(columns=str.upper).to_string(float_format="{:.2%}".format)
    return files, f"Pooled errors, mean over alpha ({data}):\n{means}"
