"""Chapter 6: the EPC and significance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.course.checking import Choice, Code
from scorefusion.evaluation.significance import hter_variance
from scorefusion.scores.table import Bools


def pooled_hter(fa: np.ndarray, fr: np.ndarray, ni: np.ndarray, nc: np.ndarray) -> float:
    return (fa.sum() / ni.sum() + fr.sum() / nc.sum()) / 2


def _experiments(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for size in (2, 3, 5, 8):
        ni, nc = rng.integers(200, 2000, size), rng.integers(20, 200, size)
        yield rng.integers(1, 60, size), rng.integers(1, 15, size), ni, nc


def paired_z(wrong_a: np.ndarray, wrong_b: np.ndarray, is_client: np.ndarray) -> float:
    difference = variance = 0.0
    for rows in (is_client, ~is_client):
        a, b = wrong_a[rows], wrong_b[rows]
        difference += (a.mean() - b.mean()) / 2
        variance += (a != b).mean() / (4 * rows.sum())
    return abs(difference) / np.sqrt(variance)


def _difference(a: Bools, b: Bools, is_client: Bools) -> float:
    return sum(a[k].mean() - b[k].mean() for k in (is_client, ~is_client)) / 2


def _independent_z(a: Bools, b: Bools, c: Bools) -> float:
    variances = (hter_variance(x[~c].mean(), x[c].mean(), (~c).sum(), c.sum()) for x in (a, b))
    return abs(_difference(a, b, c)) / np.sqrt(sum(variances))


def _comparisons(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for nc, ni, harder in [(30, 90, 0.7), (50, 400, -0.6), (80, 200, 0.4), (200, 900, -0.3)]:
        difficulty = rng.normal(size=nc + ni)
        a, b = difficulty + rng.normal(scale=0.6, size=(2, nc + ni))
        yield a + harder > 1, b > 1, rng.permutation(nc + ni) < nc


def between_client_se(decisions: pd.DataFrame) -> float:
    frr = decisions.groupby("claimed_id")["rejected"].mean()
    return frr.std(ddof=1) / np.sqrt(len(frr))


def _per_client(decisions: pd.DataFrame) -> pd.Series:
    return decisions.groupby("claimed_id")["rejected"].mean()


def _clients(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for clients, each in [(4, 6), (10, 8), (25, 20)]:
        who = rng.permutation(np.arange(clients).repeat(each))
        rejected = rng.random(who.size) < rng.beta(1, 2, clients)[who]
        yield (pd.DataFrame({"claimed_id": who.astype(str), "rejected": rejected}),)


EXERCISES = {
    "6.1": Choice(
        hint="A DET curve tries every threshold. Which of them does the door use?",
        answer="b",
        explanation="Adding a constant keeps the scores in the same order, so some threshold "
        "still gives each pair of error rates, and the DET curve is unchanged. But the door's own "
        "threshold stayed behind, and more impostors now pass it.",
        mistakes={
            "a": "The DET curve is indeed the same. But the door's threshold was set before the "
            "scores rose: what happens to the impostors who were just below it?",
            "c": "The door does admit more impostors. But a DET curve slides the threshold over "
            "all values, so it depends only on the order of the scores, which has not changed.",
        },
    ),
    "6.2": Code(
        hint="Make one FAR from all the impostor accesses and one FRR from all the client "
        "accesses. Only then take the mean of the two.",
        solution=pooled_hter,
        explanation="Adding counts gives every access of a class the same say. Averaging rates "
        "gives every experiment the same say, however few accesses it has.",
        cases=_experiments,
        mistakes={
            "You average the experiments' rates, so a small experiment counts as much as a large "
            "one. Add the counts first.": lambda fa, fr, ni, nc: np.mean(fa / ni + fr / nc) / 2,
            "You divide all the errors by all the accesses, so the impostors swamp the clients. "
            "Pool each class separately.": lambda fa, fr, ni, nc: sum(fa + fr) / sum(ni + nc),
            "That is FAR + FRR. The HTER is half of it.": lambda fa, fr, ni, nc: (
                2 * pooled_hter(fa, fr, ni, nc)
            ),
            "You divide by the wrong classes: false acceptances are made on impostor accesses.": (
                lambda fa, fr, ni, nc: pooled_hter(fa, fr, nc, ni)
            ),
        },
    ),
    "6.3": Code(
        hint="Work one class at a time. Within a class, `(a != b).mean()` is the sum of the two "
        "shares of disagreements.",
        solution=paired_z,
        explanation="An access that both systems get wrong, or both right, adds nothing to the "
        "difference or to its variance.",
        cases=_comparisons,
        mistakes={
            "Your z is twice too large. The numerator is the difference in HTER, which is half "
            "the difference in FAR + FRR, and the variance has a 4 below each term. A public "
            "implementation doubles the numerator too; the next section shows what that costs.": (
                lambda a, b, c: 2 * paired_z(a, b, c)
            ),
            "This is the independent test. The paired variance counts only the accesses on which "
            "the systems disagree.": _independent_z,
            "The size is right, but take the absolute value: either system may be the better.": (
                lambda a, b, c: np.sign(_difference(a, b, c)) * paired_z(a, b, c)
            ),
            "You divide by the variance. Divide by its square root, the standard error.": (
                lambda a, b, c: paired_z(a, b, c) ** 2 / abs(_difference(a, b, c))
            ),
            "You treat all the accesses as one class. The HTER weighs clients and impostors "
            "equally, so keep them apart.": lambda a, b, c: (
                abs(a.sum() - b.sum()) / np.sqrt((a != b).sum())
            ),
        },
    ),
    "6.4": Code(
        hint='`decisions.groupby("claimed_id")["rejected"].mean()` is each client\'s own FRR. The '
        "standard error of a mean of n values is their standard deviation over the root of n.",
        solution=between_client_se,
        explanation="If accesses were independent, the two standard errors would agree. The "
        "square of their ratio says how many pooled accesses are worth one independent access. "
        "Compare it for one pair and for all of them.",
        cases=_clients,
        mistakes={
            "That is the spread of the clients' FRRs. The error of their mean is smaller, by the "
            "root of the number of clients.": lambda d: _per_client(d).std(),
            "You divide by the root of the number of accesses. The independent units here are "
            "the clients.": lambda d: _per_client(d).std() / np.sqrt(len(d)),
            "Very nearly: use `ddof=1`, since the mean was estimated from the same clients.": (
                lambda d: _per_client(d).sem(ddof=0)
            ),
            "This is the binomial standard error again. Reduce each client to one FRR first.": (
                lambda d: d["rejected"].sem(ddof=0)
            ),
            "You treat each access as a unit. Group by `claimed_id` first.": (
                lambda d: d["rejected"].sem()
            ),
        },
    ),
}
