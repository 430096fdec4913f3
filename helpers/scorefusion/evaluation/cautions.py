"""The cases in which an interval is known to be too narrow. ``docs/intervals.md`` measures them."""

import warnings
from typing import NamedTuple

import numpy as np

from scorefusion.evaluation.draws import Accesses

FEWEST_CLIENTS, FEWEST_IMPOSTORS, FEWEST_ERRORS = 100, 10, 10
_UNNAMED = 0.1  # the share of accesses that may lack an id

FIXED_THRESHOLDS = (
    "the luck of the searched thresholds is left out. Pass thresholds=True to compare methods, or "
    "thresholds=False to compare just these fitted systems"
)
UNSEARCHED_THRESHOLDS = (
    "thresholds from a formula cannot be searched again, and their luck matters for the HTER. "
    'Compare by measure="wer"'
)


class IntervalWarning(UserWarning):
    """An interval is likely to be too narrow, and its test to find differences that are luck."""


class Caution(NamedTuple):
    """A short name for the cause, and a sentence that gives it with its remedy."""

    cause: str
    text: str


def of_people(accesses: Accesses, side: str = "") -> list[Caution]:
    """Whether ids are missing, or the people are few."""
    is_client, claimed, true = accesses
    roles = [
        ("claimed_id", "clients", claimed, claimed[is_client], FEWEST_CLIENTS),
        ("true_id", "impostors", true[~is_client], true[~is_client], FEWEST_IMPOSTORS),
    ]
    lacking, found = [], []
    for column, name, everyone, counted, fewest in roles:
        if np.mean(everyone == 0) > _UNNAMED:
            lacking.append(column)
        elif (number := np.count_nonzero(np.bincount(counted)[1:])) < fewest:
            text = f"there are only {number} {side}{name}. At least {fewest} are needed"
            found.append(Caution(f"few {name}", text))
    if lacking:
        text = (
            f"{side}accesses lack {' and '.join(lacking)}, or all have the same, so one person's "
            "accesses count as independent. Give both ids"
        )
        found.append(Caution("ids", text))
    return found


def of_errors(false_acceptances: int, false_rejections: int, whose: str) -> list[Caution]:
    """Whether one kind of error is too rare for a sample to show how much it varies."""
    number, name = min((false_rejections, "rejection"), (false_acceptances, "acceptance"))
    text = f"{whose} only {number} false {name}(s). At least {FEWEST_ERRORS} are needed"
    text += ": test more people"
    return [Caution("few errors", text)] if number < FEWEST_ERRORS else []


def of_disagreements(number: int) -> list[Caution]:
    """Whether two fitted systems differ on too few client accesses."""
    text = (
        f"the systems disagree on only {number} client access(es). "
        f"At least {FEWEST_ERRORS} are needed: "
        "test more people"
    )
    return [Caution("few errors", text)] if number < FEWEST_ERRORS else []


def warn(cautions: list[Caution], stacklevel: int) -> None:
    """One warning for each cause. ``stacklevel`` counts from the caller."""
    for text in dict(reversed(cautions)).values():
        message = f"The interval may be too narrow: {text}."
        warnings.warn(message, IntervalWarning, stacklevel=stacklevel + 1)
