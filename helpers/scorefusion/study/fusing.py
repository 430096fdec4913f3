"""From a development table to the fused score of every evaluation access."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.datasets.splits import Split
from scorefusion.evaluation.results import Results
from scorefusion.rules.fusion import REJECTED, Fusion
from scorefusion.study.checking import count_missing, screen
from scorefusion.study.loading import with_common_experts
from scorefusion.study.overlap import warn_of_overlap
from scorefusion.study.report import Report


def fuse(split: Split, fusion: Fusion, report: Report) -> pd.DataFrame:
    """Fit a system, and return the evaluation rows with its ``score``. They need no labels.

    >>> from scorefusion.rules.systems import system
    >>> development = pd.DataFrame({"is_client": [True, False], "a": [3.0, 1], "b": [5.0, 1]})
    >>> evaluation = pd.DataFrame({"b": [3.0], "a": 4.0})
    >>> fuse(Split(development, evaluation), system("orig-mean"), Report())
         b    a  score
    0  3.0  4.0    1.0
    """
    usable = Split(*with_common_experts(list(split), ("DEV", "EVAL"), report))
    count_missing(usable._asdict(), report)
    warn_of_overlap(usable, report)
    ((development, evaluation),) = screen([usable], report)
    with report.listening():
        return with_score(split.evaluation, fusion.fit(development).decision_function(evaluation))


def fused_scores(results: Results, system: str | None, report: Report) -> pd.DataFrame:
    """The evaluation rows of a study with one system's ``score``: by default, the last one's."""
    name = results.systems[-1] if system is None else system
    if name not in results.systems:
        raise ValueError(f"MAIN is {name!r}, which was not fitted. Choose from {results.systems}.")
    report.note(f"From here on, “score” is the fused score of {name}.")
    (task,) = results.benchmark.tasks
    parts = [split.evaluation for split in task.splits]
    if len(parts) > 1:
        parts = [part.assign(**{"info:fold": str(k)}) for k, part in enumerate(parts, 1)]
        report.note("Each fold has its own fitted system. The column info:fold tells them apart.")
    return with_score(pd.concat(parts), results.scores(name)["score"])


def with_score(table: pd.DataFrame, fused: ArrayLike) -> pd.DataFrame:
    """The table with a fused ``score``, and a ``failed:score`` mark where that is a rejection.

    An expert that is already called ``score`` becomes ``given score``.
    """
    name = "score"
    while name in table:
        name = f"given {name}"
    roles = ("", "failed:", "quality:")
    table = table.rename(columns={f"{role}score": f"{role}{name}" for role in roles})
    rejected = np.asarray(fused) == REJECTED
    marks = {"failed:score": rejected} if rejected.any() else {}
    return table.assign(**marks, score=np.asarray(fused, dtype=float))
