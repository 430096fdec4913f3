"""Match rows on the trial that they score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.reading.formats import is_expert
from scorefusion.reading.report import Report
from scorefusion.reading.sources import Part
from scorefusion.scores.table import Ints


def numbers_in_common(columns: Sequence[Any]) -> list[Ints]:
    """A number for each cell, equal wherever the text is, and -1 where it is missing."""
    coded = [pd.Categorical(column) for column in columns]
    if len(coded) == 1:
        return [coded[0].codes.astype(np.int32)]
    names = [np.asarray(column.categories, dtype=object) for column in coded]
    numbers = pd.factorize(np.concatenate(names))[0].astype(np.int32)
    parts = np.split(numbers, np.cumsum([len(part) for part in names])[:-1])
    return [np.append(part, np.int32(-1))[c.codes] for part, c in zip(parts, coded, strict=True)]


def trial_keys(frames: Sequence[pd.DataFrame], keys: list[str]) -> Ints:
    """One integer for each row of all the frames, equal wherever all the keys are equal."""
    trial = np.zeros(sum(len(frame) for frame in frames), dtype=np.int64)
    for key in keys:
        codes = np.concatenate(numbers_in_common([frame[key] for frame in frames]))
        if trial.max(initial=0) >= 2**31:  # so that the product below still fits
            trial = pd.factorize(trial)[0]
        trial *= int(codes.max(initial=0)) + 2
        trial += codes + 1
    return trial


def number_trials(frames: Sequence[pd.DataFrame], keys: list[str]) -> list[Ints]:
    """The same, frame by frame, and counting from 0 in order of first appearance."""
    trial = pd.factorize(trial_keys(frames, keys))[0]
    return np.split(trial, np.cumsum([len(frame) for frame in frames])[:-1])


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
    values = part.frame[[name for name in part.frame if name == "is_client" or is_expert(name)]]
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
