"""Tell clients from impostors and attacks: by label, by id, by a key, or by their file."""

import numpy as np
import pandas as pd

from scorefusion.reading import lines
from scorefusion.reading.formats import KEYS, SIDE
from scorefusion.reading.report import Origin, Report
from scorefusion.reading.sources import Part
from scorefusion.reading.trials import describe, match, number_trials, numbers_in_common
from scorefusion.reading.values import ATTACK, CLIENT, lookalikes
from scorefusion.scores.table import Bools, as_attacks

IDS = ["claimed_id", "true_id"]
ONE_PER_EXPERT = "For one file per expert, use join_scores."


def label(part: Part, report: Report) -> Part:
    """Make ``is_client`` and ``attack`` of the classes or the ids, and ids of the trials' names."""
    frame = part.frame
    if part.has("sasv_label"):
        frame["is_client"] = frame.pop("sasv_label")
    attacked = _settle_attacks(part)
    if part.has(*IDS):
        claimed, true = numbers_in_common([frame[role] for role in IDS])
        known, same = (claimed >= 0) & (true >= 0), (claimed == true) & ~attacked
        if not part.has("is_client") and known.any():
            if (unknown := ~known & ~attacked).any():
                message = "an id is empty. Fill it in, or remove the row if it is no access."
                raise part.origin.error(message, frame.index[unknown.argmax()])
            frame["is_client"] = same
        elif known.any() and (odd := known & (frame["is_client"] != same)).any():
            message = f"{odd.sum():,} label(s) contradict the ids. The labels were believed."
            report.note(part.origin.at(odd.idxmax()), message)
        if pair := lookalikes(text for role in IDS for text in frame[role].cat.categories.tolist()):
            message = f"ids {pair[0]!r} and {pair[1]!r} count as two people. Respell one if not."
            report.note(part.origin.at(), message)
    return part


def _settle_attacks(part: Part) -> Bools:
    """Turn three classes into ``is_client`` and ``attack``, and say which rows are attacks."""
    frame, kinds = part.frame, pd.Series(np.nan, part.frame.index, dtype="str")[:0]
    attacked = np.zeros(len(frame), dtype=bool)
    if part.has("attack"):
        frame["attack"] = kinds = pd.Series(as_attacks(frame["attack"]), frame.index)
        attacked = kinds.notna().to_numpy()
    if part.has("is_client"):
        classes = frame["is_client"].to_numpy()
        if (unnamed := (classes == ATTACK) & ~attacked).any():
            frame["attack"] = kinds.reindex(frame.index).mask(unnamed, "spoof")
            attacked = attacked | unnamed
        frame["is_client"] = (classes == CLIENT) & ~attacked
    return attacked


def add_speakers(part: Part) -> None:
    """VoxCeleb's speaker is the first folder of a path. Otherwise the enrolment is the claim."""
    frame, speakers = part.frame, []
    if not part.has("enrol") or part.has("claimed_id"):
        return
    for key in (key for key in KEYS if part.has(key)):
        paths = frame[key].cat.categories.tolist()
        if all("/" in path or "\\" in path for path in paths):
            names = [path.replace("\\", "/").removeprefix("./").partition("/")[0] for path in paths]
            speakers.append(pd.Categorical(names).take(frame[key].cat.codes, allow_fill=True))
    if len(speakers) == 2 and not part.has("true_id"):
        same = np.equal(*numbers_in_common(speakers))
        if not part.has("is_client") and 0 < same.sum() < len(same):
            frame["claimed_id"] = speakers[0]  # the other would give the label away
            return
        if part.has("is_client") and np.array_equal(same, frame["is_client"]):
            frame["claimed_id"], frame["true_id"] = speakers
            return
    frame["claimed_id"] = frame["enrol"]


def combine(first: Part, second: Part, format: str | None, report: Report) -> Part:
    """Scores and their key in either order, or the clients and then the impostors."""
    for scores, key in [(first, second), (second, first)]:
        has_both = key.has("is_client") and key.frame["is_client"].nunique() > 1
        if not key.experts or (has_both and key.has("test") and not scores.has("is_client")):
            return _look_up(scores, key, report)
    if format == "histogram":
        second = _from_counts(second)
    return _stack(first, second, format, report)


def _look_up(scores: Part, key: Part, report: Report) -> Part:
    if not key.has("is_client"):
        raise key.origin.error(
            f"it holds no scores, yet is no trial list for {scores.origin.name}: it has no labels."
        )
    key.frame = key.frame.rename(columns={name: f"info:{name}" for name in key.experts})
    if scores.has("test") and key.has("test"):
        listed, scored = _by_trial(scores, key, report)
    elif len(scores.frame) == len(key.frame):
        listed = scored = np.arange(len(key.frame))
        message = f"matched to {key.origin.name} row by row, for want of trial names."
        report.note(scores.origin.at(), message)
    else:
        raise key.origin.error(
            f"it has {len(key.frame):,} rows, and {scores.origin.name} has {len(scores.frame):,}. "
            "Both need the columns enrol and test, or else the same trials in the same order."
        )
    values = scores.frame.iloc[scored]
    labels = key.frame.iloc[listed].set_axis(values.index)
    if scores.has("is_client") and (odd := values["is_client"] != labels["is_client"]).any():
        message = f"{odd.sum():,} label(s) differ from {key.origin.name}. Check the two files."
        raise scores.origin.error(message, odd.idxmax())
    own = [name for name in values if name not in labels]
    return Part(pd.concat([labels, values[own]], axis=1), scores.origin)


def _by_trial(scores: Part, key: Part, report: Report) -> tuple[np.ndarray, np.ndarray]:
    names = [name for name in (*KEYS, SIDE) if scores.has(name) and key.has(name)]
    listed, scored = match([key, scores], names, report)
    both = (listed >= 0) & (scored >= 0)
    if not both.any():
        raise scores.origin.error(
            f"none of its trials, such as {describe(scores, 0, names)}, is in {key.origin.name}, "
            f"which has {describe(key, 0, names)}. Check that the files belong together."
        )
    for kind, part, rows, lack in [
        ("missing", key, listed[scored < 0], f"have no score in {scores.origin.name}"),
        ("unlisted", scores, scored[listed < 0], f"are not listed in {key.origin.name}"),
    ]:
        if len(rows):
            where = part.origin.at(part.frame.index[rows[0]])
            report.count(kind, len(rows), where, f"trial(s) {lack} and were left out.")
    return listed[both], scored[both]


def _are_counts(part: Part) -> bool:
    values = (
        part.frame.to_numpy().ravel() if list(part.frame) == part.experts[:1] else np.array([-1])
    )
    return bool(((values >= 0) & (values == values.round())).all())


def _from_counts(part: Part) -> Part:
    """pyeer's histogram: the line k, from 0, counts the impostor scores that equal k."""
    if not _are_counts(part) or part.frame.iloc[:, 0].sum() > lines.MAX_ROWS:
        raise part.origin.error(
            f"a histogram has one whole count a line, {lines.MAX_ROWS:,} in all at most. "
            "Give the client scores first and the counts second."
        )
    counts = part.frame.iloc[:, 0].astype(int)
    scores = pd.DataFrame({counts.name: np.arange(len(counts), dtype=float)}, counts.index)
    return Part(scores.take(np.arange(len(counts)).repeat(counts)), part.origin)


def _stack(first: Part, second: Part, format: str | None, report: Report) -> Part:
    origin = Origin(f"{first.origin.name} and {second.origin.name}", "row")
    if first.experts != second.experts:
        raise origin.error(
            f"the experts differ: {first.experts} and {second.experts}. "
            f"Give the clients and the impostors the same columns. {ONE_PER_EXPERT}"
        )
    _refuse_look_alike_pairs(first, second, origin)
    highest = [part.frame[part.experts[0]].max() for part in (first, second)]
    if format != "histogram" and _are_counts(second) and highest[1] > highest[0]:
        report.histogram = second.origin.name
    for part, is_client in [(first, True), (second, False)]:
        if not part.has("is_client"):
            part.frame["is_client"] = is_client
        elif part.frame["is_client"].nunique() > 1:
            raise part.origin.error(
                "it holds both classes, but two files must hold one each. Read it alone, or pass "
                f"format='pyeer' if only its last field counts. {ONE_PER_EXPERT}"
            )
    # A row keeps its own file and line, for the messages to come.
    places = [part.origin.name + ", " + part.origin.unit for part in (first, second)]
    frames = [first.frame, second.frame]
    frame = pd.concat(frames, keys=places)
    frame = frame.drop(columns=[key for key in KEYS if first.has(key) != second.has(key)])
    return Part(frame.astype({name: "category" for name in (*IDS, *KEYS) if name in frame}), origin)


def _refuse_look_alike_pairs(first: Part, second: Part, origin: Origin) -> None:
    """Two experts' scores, or scores and their labels, can pass for clients and impostors."""
    if first.has(*KEYS) and second.has(*KEYS):
        one, other = number_trials([first.frame, second.frame], KEYS)
        if np.isin(other, one).mean() > 0.5:
            raise origin.error(f"they score the same trials. {ONE_PER_EXPERT}")
    binary = [
        part.frame.shape[1] == 1 and set(part.frame.iloc[:, 0].unique()) in ({0, 1}, {-1, 1})
        for part in (first, second)
    ]
    if len(first.frame) == len(second.frame) > 2 and sum(binary) == 1:
        raise origin.error(
            "one looks like labels, where client scores and impostor scores are expected. "
            "Pass one table, such as {'label': labels, 'score': scores}."
        )
