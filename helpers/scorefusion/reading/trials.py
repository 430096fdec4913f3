"""Which rows are the same trial: repeats, and comparisons of a sample with itself."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scorefusion.reading.formats import IDS, KEYS
from scorefusion.reading.parts import Part, Reading
from scorefusion.scores.labels import as_ids
from scorefusion.scores.table import Bools, Floats, Ints


def are_equal(one: pd.Series, other: pd.Series) -> Bools:
    """Where two categorical columns hold the same text. A missing cell equals nothing."""
    return (one == other.cat.set_categories(one.cat.categories)).to_numpy()


def number_trials(frames: Sequence[pd.DataFrame], keys: Sequence[str]) -> list[Ints]:
    """A number for each row of each frame, from 0 up, equal wherever all the keys are equal."""
    ends = np.cumsum(list(map(len, frames)))
    trial = np.zeros(ends[-1], dtype=np.int64)
    for key in keys:
        names = as_ids(pd.concat(frame[key] for frame in frames))
        codes, distinct = names.factorize(use_na_sentinel=False)
        trial, _ = pd.factorize(trial * len(distinct) + codes)
    return np.split(trial, ends[:-1])


def settle_repeats(part: Part, reading: Reading) -> None:
    """Use a trial once that is listed again. If its rows differ, ask."""
    frame = part.frame
    if reading.repeats == "keep" or not part.has("test"):
        return
    if len(frame["test"].cat.categories) == len(frame):
        return
    keys = [*part.identifiers, *frame.filter(regex="^info:")]
    again = (frame.duplicated(keys) & frame["test"].notna()).to_numpy()
    if not again.any():
        return
    differing = again & ~frame.duplicated().to_numpy()
    if reading.repeats == "once" or not differing.any():
        message = "duplicated trial(s): used once. repeats='keep' counts every row."
        reading.count("duplicated", again, part.origin, message)
        part.keep(~again)
    elif part.has("info:attack"):  # a countermeasure scores each frame of a video
        message = "rows of one name count as frames. repeats='once' takes only the first."
        reading.note(part.origin, message)
    else:
        row = frame[differing].iloc[0]
        raise part.origin.error(
            f"{differing.sum():,} duplicated trial(s) differ in score or label, such as "
            f"{' '.join(map(str, row[keys]))!r}. Pass repeats='keep' if every row is an access, "
            "or repeats='once' to take the first row of each trial.",
            row.name,
        )


def set_aside_self_comparisons(part: Part, reading: Reading) -> None:
    """A sample is no test of itself. But where names stand for people, equal names are clients."""
    ends = KEYS if part.has(*KEYS) else IDS
    if reading.diagonal == "keep" or not part.has(*ends):
        return
    enrol, test = (part.frame[end] for end in ends)
    is_same = are_equal(enrol, test)
    is_client = part.frame["is_client"].to_numpy()
    if not is_same.any() or not is_client[is_same].all():  # then each side has its own numbering
        return
    if is_client[~is_same].any() or reading.diagonal == "drop":
        if ends == KEYS:
            reading.note(
                part.origin,
                f"{is_same.sum():,} comparison(s) of a sample with itself were set aside. If those "
                "are two samples, pass diagonal='keep'.",
            )
            part.keep(~is_same)
    elif is_same.sum() == enrol[is_same].nunique() > 2:
        y = part.frame[part.experts[0]].to_numpy()
        is_constant = ends == KEYS and len(np.unique(y[is_same])) == 1
        is_above = enrol.astype(object) < test.astype(object)
        if is_constant or _are_mirrored(y[is_above], y[~is_above & ~is_same]):
            raise part.origin.error(
                "each name seems to be compared with itself, and nothing says whose samples they "
                "are. Use the person's id for each of their samples, so that ids repeat. If the "
                "names are people, with another sample on each side, pass diagonal='keep'."
            )


def _are_mirrored(one: Floats, other: Floats) -> bool:
    """Whether each pair has the same score both ways round, as only the same two samples do."""
    if len(one) != len(other) or len(np.unique(one)) < 3:
        return False
    return np.allclose(np.sort(one), np.sort(other), rtol=1e-5, atol=0, equal_nan=True)
