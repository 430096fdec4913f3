"""Match rows on the trial that they score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorefusion.reading.report import Report
from scorefusion.reading.sources import Part
from scorefusion.scores.table import Ints


def number_trials(frames: Sequence[pd.DataFrame], keys: list[str]) -> list[Ints]:
    """One number per row, counting from 0, equal wherever all the keys are equal."""
    sizes = [len(frame) for frame in frames]
    trial = np.zeros(sum(sizes), dtype=np.intp)
    for key in keys:
        codes, distinct = pd.factorize(np.concatenate([np.asarray(f[key]) for f in frames]))
        trial = pd.factorize(trial * (len(distinct) + 1) + codes + 1)[0]
    return np.split(trial, np.cumsum(sizes)[:-1])


def match(parts: Sequence[Part], keys: list[str], report: Report) -> list[Ints]:
    """For each part, the row of every trial (-1 if it has none), in order of first appearance."""
    trials = number_trials([part.frame for part in parts], keys)
    total = max(trial.max(initial=-1) for trial in trials) + 1
    return [_rows(*pair, total, keys, report) for pair in zip(parts, trials, strict=True)]


def describe(part: Part, row: int, keys: list[str]) -> str:
    """One row's trial, as a message names it."""
    return repr(" ".join(str(part.frame[key].iloc[row]) for key in keys))


def _rows(part: Part, trial: Ints, total: int, keys: list[str], report: Report) -> Ints:
    repeated = pd.Index(trial).duplicated()
    rows = np.full(total, -1)
    rows[trial[~repeated]] = np.flatnonzero(~repeated)
    again = np.flatnonzero(repeated)
    values = part.frame.select_dtypes([float, bool])
    first, later = (values.iloc[k].to_numpy(dtype=float) for k in (rows[trial[again]], again))
    differ = again[~np.isclose(first, later, rtol=0, atol=0, equal_nan=True).all(axis=1)]
    if len(differ):
        raise part.origin.error(
            f"{len(differ):,} duplicated trial(s) differ in score or label, such as "
            f"{describe(part, differ[0], keys)}. Keep one row for each trial.",
            part.frame.index[differ[0]],
        )
    report.count("duplicated", len(again), part.origin.at(), "duplicated trial(s) were used once.")
    return rows
