"""The checks that every format passes, once: what is declared is believed, and the rest is said."""

import re

import numpy as np

from scorefusion.reading.parts import Part, Reading, as_list
from scorefusion.reading.trials import set_aside_self_comparisons, settle_repeats
from scorefusion.scores.calibration import nats_per_unit
from scorefusion.scores.inference import OUR_FUSION
from scorefusion.scores.labels import absent_class
from scorefusion.scores.metrics import is_backwards
from scorefusion.scores.table import (
    bona_fide,
    experts,
    failed,
    memberships,
    need_columns,
    with_experts,
    with_stand_ins,
)

FATES = {"reject": "rejected", "missing": "left missing", "drop": "dropped"}
LOG10 = re.compile(r"log[ _]?10(?=[ _(-]*l?lr)|(?<=lr[ _])log[ _]?10", re.IGNORECASE)


def choose_experts(part: Part, reading: Reading) -> None:
    """Take the declared experts; or else leave out, aloud, the columns that hold no scores."""
    empty = [name for name in part.experts if part.frame[name].isna().all()]
    if empty == part.experts:
        raise part.origin.error(
            "no column holds scores. If it is a key, give its scores too; beside several systems, "
            f"pass key={part.origin.name!r}."
        )
    if empty and reading.failures != "missing" and not reading.experts:
        reading.note(part.origin, f"the columns {empty} hold no scores: left out.")
        part.frame = part.frame.drop(columns=empty)
    part.frame = with_experts(part.frame, reading.experts or earlier_experts(part, reading))
    notes = part.frame.attrs.pop("notes", [])
    chosen = experts(part.frame)
    if not chosen:
        raise part.origin.error(notes[0])
    for note in notes:
        reading.note(part.origin, note)
    for name in set(part.experts).difference(chosen):
        part.rename_expert(name, f"info:{name}")


def earlier_experts(part: Part, reading: Reading) -> list[str] | None:
    """An evaluation set's names for all of development's experts. They count as declared."""
    earlier = {name.casefold() for name in reading.earlier_experts}
    found = [name for name in part.experts if LOG10.sub("ln", name).casefold() in earlier]
    return found if 0 < len(earlier) == len(found) else None


def convert(part: Part, reading: Reading) -> None:
    """Take out the failure value, negate the distances, and make logarithms natural ones.

    A base may stand in a name. That name changes too, so that it stays true.
    """
    distances = _distances(part, reading)
    need_columns(part.frame, distances)
    for name in part.experts:
        scores = part.frame[name]
        scores = scores.mask(scores == reading.failure_value)
        if not OUR_FUSION.fullmatch(name):
            scores *= nats_per_unit(reading.llr_base or (10 if LOG10.search(name) else np.e))
        part.frame[name] = 0.0 - scores if name in distances else scores
        new = LOG10.sub("ln", name)
        if new != name:
            part.rename_expert(name, new)
            reading.note(part.origin, f"{name!r} is now {new!r}, in natural logarithms.")


def _distances(part: Part, reading: Reading) -> list[str]:
    """The experts that are declared to be distances. "All" does not take in a fusion of ours."""
    if reading.distances is True:
        return [name for name in part.experts if not OUR_FUSION.fullmatch(name)]
    return as_list(reading.distances)


def check(part: Part, reading: Reading) -> None:
    """Decide which rows are accesses, and ask about scores that point the wrong way."""
    if part.has("is_client"):
        set_aside_self_comparisons(part, reading)
        _name_the_classes(part, reading)
    settle_repeats(part, reading)
    if part.has("is_client") and reading.distances is not False:
        need_similarities(part, _distances(part, reading))


def _name_the_classes(part: Part, reading: Reading) -> None:
    is_client = part.frame["is_client"]
    if absent := absent_class(is_client):
        reading.note(
            part.origin,
            f"there are no {absent} accesses, so it can be scored, but not fitted. If they are in "
            "another file, give both, the clients' first. Without labels, a client access has two "
            "equal ids.",
        )
    elif part.has("attack") and is_client[bona_fide(part.frame)].all():
        # A countermeasure's file has two classes: bona fide is the client, and spoof the other.
        part.frame["info:attack"] = part.frame.pop("attack")


def need_similarities(part: Part, negated: list[str]) -> None:
    """Ask about an expert, not declared a distance, on which clients plainly score lowest."""
    is_client, _, is_attack = memberships(part.frame).values()
    backwards = [
        name
        for name in part.experts
        if name not in negated and is_backwards(part.frame[name].to_numpy(), is_client, is_attack)
    ]
    if not backwards:
        return
    message = (
        f"clients score worse than impostors on {backwards}. If lower is "
        f"better, pass distances={negated + backwards}; to keep the scores as they are, "
        "distances=False."
    )
    if backwards == part.experts and "is_client" in part.roles:
        message += " If 0 marks the clients, pass labels={0: 'client', 1: 'impostor'}."
    raise part.origin.error(f"{message} Of two files, the clients' comes first.")


def settle_failures(part: Part, reading: Reading) -> None:
    """Reject, drop or refuse the trials that lack a score, as ``reading.failures`` says."""
    frame = part.frame
    lacking = [name for name in part.experts if frame[name].hasnans]
    if not lacking:
        return
    rows = frame[lacking].isna().any(axis=1).to_numpy()
    first = frame.index[rows.argmax()]
    fate = reading.failures or "reject"
    message = f"access(es) have no score for {lacking[:8]}"
    if fate == "error":
        raise part.origin.error(f"{rows.sum():,} {message}.", first)
    message += f" and were {FATES[fate]}"
    if part.has("is_client"):
        clients = frame["is_client"][rows].sum()
        message += f" ({clients:,} client, {rows.sum() - clients:,} other)"
    reading.count("failed", rows, part.origin, f"{message}.", first)
    if fate == "drop":
        part.keep(~rows)
    elif fate == "reject":
        for name in lacking:
            gaps = frame[name].isna().to_numpy()
            frame[name] = with_stand_ins(frame[name].to_numpy(), gaps)
            frame[f"failed:{name}"] = gaps | failed(frame, name)
