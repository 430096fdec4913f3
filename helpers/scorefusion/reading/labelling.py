"""Tell clients from impostors and attacks, by their labels or their ids."""

import re
import unicodedata

import numpy as np
import pandas as pd

from scorefusion.reading.formats import IDS, KEYS
from scorefusion.reading.parts import Part, Reading
from scorefusion.reading.trials import are_equal
from scorefusion.scores.table import Bools, as_attacks

BOB_ATTACK = re.compile(r"(attack|spoof)(/.*)?", re.IGNORECASE)  # stands for the true id
FIRST_FOLDER = re.compile(r"(?:\.[/\\])?([^/\\]*)[/\\].*")


def label(part: Part, reading: Reading) -> Part:
    """Make ``is_client`` and ``attack`` of the classes or the ids."""
    frame = part.frame
    for role in IDS:
        if part.has(role) and not _names(part, role):
            del frame[role]
    kinds = pd.Series(np.nan, frame.index, dtype="category")
    if part.has("attack"):
        kinds = pd.Series(as_attacks(frame["attack"]), frame.index)
    elif part.has("true_id") and (
        named := [*filter(BOB_ATTACK.fullmatch, _names(part, "true_id"))]
    ):
        kinds = frame["true_id"].astype("str").where(frame["true_id"].isin(named))
        frame["true_id"] = frame["true_id"].cat.remove_categories(named)
    if part.has("is_client"):
        unnamed = (frame["is_client"] == "attack") & kinds.isna()
        if unnamed.any():
            kinds = kinds.astype("str").mask(unnamed, "spoof")
        frame["is_client"] = (frame["is_client"] == "client") & kinds.isna()
    frame["attack"] = kinds
    if kinds.isna().all():
        del frame["attack"]
    if part.has(*IDS):
        _label_by_ids(part, kinds.isna().to_numpy(), reading)
    return part


def _names(part: Part, role: str) -> list[str]:
    return part.frame[role].cat.categories.tolist()


def _label_by_ids(part: Part, is_bona_fide: Bools, reading: Reading) -> None:
    frame = part.frame
    known = frame[IDS].notna().all(axis=1)
    same = are_equal(frame["claimed_id"], frame["true_id"]) & is_bona_fide
    if part.has("is_client") and reading.labels != "ids":
        odd = known & (frame["is_client"] != same)
        if odd.any() and not reading.labels and not _is_a_score_table(part):
            raise part.origin.error(
                f"{odd.sum():,} label(s) contradict the ids. Pass labels='column' to go by the "
                f"labels ({frame['is_client'].sum():,} client accesses), as when a person can say "
                f"the wrong phrase, or labels='ids' to go by the ids ({same.sum():,}).",
                odd.idxmax(),
            )
        return
    unknown = ~known & is_bona_fide
    if unknown.any():
        message = "an id is empty. Fill it in, or remove the row if it is no access."
        raise part.origin.error(message, unknown.idxmax())
    if reading.labels != "ids":
        _need_distinct_ids(part)
    frame["is_client"] = same


def _is_a_score_table(part: Part) -> bool:
    """Its labels are declared. In a file, ``write_scores`` says so by a second pair of ids."""
    mark = "is_client" if part.origin.unit == "row" else "probe_subject_id"
    return {mark, "true_id"} <= set(getattr(part.given, "columns", []))


def _need_distinct_ids(part: Part) -> None:
    """Refuse ids that differ only in case, leading zeros, a stray mark or how a letter is coded."""
    seen: dict[str, str] = {}
    for name in _names(part, "claimed_id") + _names(part, "true_id"):
        bare = unicodedata.normalize("NFKC", name).casefold().lstrip("0#%").rstrip(".")
        if seen.setdefault(bare, name) != name:
            raise part.origin.error(
                f"the ids {seen[bare]!r} and {name!r} could be one person or two. If one, spell "
                "them alike; if two, pass labels='ids'. A comment starts with '# '."
            )


def add_speakers(part: Part, reading: Reading) -> None:
    """VoxCeleb's speaker is the first folder of a path. Otherwise the enrolment is the claim."""
    frame = part.frame
    claims = frame.get("enrol")
    names = (name for key in KEYS for name in frame[key].cat.categories)
    if part.has(*KEYS) and not part.has("true_id") and all(map(FIRST_FOLDER.match, names)):
        claimed, true = (frame[key].map(_first_folder, "ignore").astype("category") for key in KEYS)
        same = are_equal(claimed, true)
        if reading.labels == "ids":
            frame["is_client"] = same
        if not part.has("is_client") and 0 < same.sum() < len(same):
            claims = claimed  # the true speaker would give the label away
        elif np.array_equal(same, frame.get("is_client")):
            frame["claimed_id"] = claimed
            frame["true_id"] = true
    if part.has("enrol") and not part.has("claimed_id"):
        frame["claimed_id"] = claims
    if reading.labels == "ids" and not part.has(*IDS):
        raise part.origin.error("the labels were to come from the ids, but it lacks them.")


def _first_folder(path: str) -> str:
    return FIRST_FOLDER.split(path)[1]
