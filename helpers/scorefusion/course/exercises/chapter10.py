"""Chapter 10: your own scores."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.course.checking import Choice, Code

Trials = list[tuple[str, str]]


def leaks(development: list[tuple[str, str]], evaluation: list[tuple[str, str]]) -> int:
    used = {video for trial in development for video in trial}
    return sum(enrol in used or test in used for enrol, test in evaluation)


def _same_role(development: Trials, evaluation: Trials) -> int:
    enrolled, tested = map(set, zip(*development, strict=True))
    return sum(enrol in enrolled or test in tested for enrol, test in evaluation)


def _used(trials: Trials) -> set[str]:
    return {video for trial in trials for video in trial}


def _trial_lists(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for videos, n in [(8, 3), (12, 4), (20, 5), (30, 8), (40, 10)]:
        trials = [(f"v{a}", f"v{b}") for a, b in rng.integers(videos, size=(2 * n, 2))]
        yield trials[:n], trials[n:]


def across_videos(table: pd.DataFrame) -> pd.DataFrame:
    differ = [enrol.split("/")[1] != test.split("/")[1] for enrol, test in table.index]
    return table[differ]


def _keeping(keep: Callable[[list[str], list[str]], bool]) -> Callable[..., pd.DataFrame]:
    return lambda table: table[[keep(a.split("/"), b.split("/")) for a, b in table.index]]


def _tables(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for n in (12, 20, 40):
        speakers = rng.choice(["ann", "bo"], (2, n))
        names = [
            [f"{who}/{who}{rng.integers(2)}/{k}{end}.wav" for k, who in enumerate(row)]
            for end, row in enumerate(speakers)
        ]
        trials = pd.MultiIndex.from_arrays(names, names=["enrol", "test"])
        columns = {"is_client": speakers[0] == speakers[1], "score": rng.normal(size=n).round(2)}
        yield (pd.DataFrame(columns, trials),)


def _kept_scores(attempt: Callable[..., Any], table: pd.DataFrame) -> Any:
    kept = attempt(table)
    return kept["score"].tolist() if isinstance(kept, pd.DataFrame) else kept


EXERCISES = {
    "10.1": Choice(
        hint="When the better expert is wrong, what does the other one usually say?",
        answer="c",
        explanation=(
            "The weaker expert is wrong on much the same trials as the stronger one, and on more "
            "besides. Half the vote buys little news and a good deal of noise, so the mean lands "
            "between the two."
        ),
        mistakes={
            "a": "That is what a face and a voice did, because they fail on different accesses. "
            "These two listen to the same recordings in much the same way.",
            "b": "A trained rule can do that, by giving the weaker expert almost no weight. "
            "The mean has to give it half.",
        },
    ),
    "10.2": Code(
        hint="Collect every video of the development trials in one set, from both ends.",
        solution=leaks,
        explanation="A video carries its room and its microphone into either role.",
        cases=_trial_lists,
        mistakes={
            "You count only trials that are repeated whole. One shared video is enough.": (
                lambda development, evaluation: sum(trial in development for trial in evaluation)
            ),
            "You compare enrolment with enrolment and test with test. A video that is enrolled in "
            "development and tested in evaluation leaks too.": _same_role,
            "You count the shared videos. Count the evaluation trials that use one.": (
                lambda development, evaluation: len(_used(development) & _used(evaluation))
            ),
            "You ask for both videos to be shared. Either one is enough.": (
                lambda development, evaluation: sum(
                    set(trial) <= _used(development) for trial in evaluation
                )
            ),
        },
    ),
    "10.3": Code(
        hint='Each item of `table.index` is a pair of names, and `name.split("/")[1]` is a video.',
        solution=across_videos,
        explanation=(
            "Compare the two rows of the table below. The absolute error rates depend a good deal "
            "on which trials are in the list; see whether the order of the systems does."
        ),
        cases=_tables,
        mistakes={
            "You compare the speakers, which throws away every client access. The video is the "
            "second part of the name.": _keeping(lambda a, b: a[0] != b[0]),
            "You compare whole names. Two different recordings can come from one video.": (
                _keeping(lambda a, b: a != b)
            ),
            "You keep the trials within one video. Those are the ones to drop.": (
                _keeping(lambda a, b: a[1] == b[1])
            ),
            "That is the right mask. Return the rows that it selects: `table[mask]`.": (
                lambda table: table.index.isin(across_videos(table).index)
            ),
        },
        call=_kept_scores,
    ),
}
