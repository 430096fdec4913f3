"""Exercises of chapter 9: better than PKI."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scorefusion.course.checking import Choice, Code
from scorefusion.features.shrinkage import Profile


def door_threshold(p_client: float, cost_fa: float, cost_fr: float) -> float:
    return np.log((1 - p_client) * cost_fa / (p_client * cost_fr))


def _doors(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield from [(0.9, 20, 1), (0.99, 5, 2), (0.2, 1, 3), (0.5, 4, 4)]


def shrunk_f(y: np.ndarray, profile: "Profile") -> np.ndarray:
    gap = np.maximum(profile.mu_c - profile.mu_i, np.sqrt(profile.var_i))
    return 2 * (y - profile.mu_i) / gap


def _profiles(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for gaps in ([3, 4, 5], [4, 0.2, -1], [0.5, 6, 2]):
        y, mu_i = rng.normal(size=(2, 3)).round(1)
        yield y, Profile(mu_i + gaps, mu_i, np.full(3, 2.0), np.array([0.64, 2.25, 1.44]))


EXERCISES: dict[str, Choice | Code] = {
    "9.1": Choice(
        hint="Each measured figure is the true one plus luck. What did you select for?",
        answer="c",
        explanation="All twenty are equally good, so the winner is simply the luckiest, and its "
        "luck stays behind with the test set. Expect 1.0% again. The best of twenty independent "
        "draws lies nearly two standard errors below the truth, so it can even look significant.",
        mistakes={
            "a": "That figure is a true 1.0% plus the best luck of twenty. New accesses bring new "
            "luck.",
            "b": "It would keep part of its lead if the twenty really differed. Here they do not, "
            "so the whole lead is luck.",
        },
    ),
    "9.2": Code(
        hint="Accepting risks `cost_fa` times P(impostor | y), and rejecting risks `cost_fr` times "
        "P(client | y). The odds of a client are `p_client / (1 - p_client)` times exp(LLR).",
        solution=door_threshold,
        explanation=r"It is the Bayes threshold, with $\alpha / (1 - \alpha)$ equal to the "
        r"fraction inside the logarithm. So one $\alpha$ stands for both the costs and how often "
        "impostors call, and the LLR depends on neither.",
        cases=_doors,
        mistakes={
            "Your threshold falls when false acceptances get dearer. Turn the fraction over.": (
                lambda p, fa, fr: np.log(p * fr / ((1 - p) * fa))
            ),
            "That is a threshold for the likelihood ratio. The score is its logarithm.": (
                lambda p, fa, fr: (1 - p) * fa / (p * fr)
            ),
            "You left out `p_client`. Where impostors are rare, less evidence is needed.": (
                lambda p, fa, fr: np.log(fa / fr)
            ),
            "A false acceptance takes an impostor, so `cost_fa` goes with `1 - p_client`.": (
                lambda p, fa, fr: np.log(p * fa / ((1 - p) * fr))
            ),
            "Only Cllr is counted in bits. An LLR is a natural logarithm: use `np.log`.": (
                lambda p, fa, fr: np.log2((1 - p) * fa / (p * fr))
            ),
            r"That is her $\alpha$. Now put it into the formula for the Bayes threshold.": (
                lambda p, fa, fr: (1 - p) * fa / ((1 - p) * fa + p * fr)
            ),
        },
    ),
    "9.3": Code(
        hint="`np.maximum` compares two arrays element by element. `profile.var_i` is a variance.",
        solution=shrunk_f,
        explanation="In the next cell, a gain is worth having only if it keeps its sign from seed "
        "to seed, in the WER as well as the HTER. If it does not, ask which of this source's "
        "ingredients the rule had already. Either way, finding out costs no test data.",
        cases=_profiles,
        mistakes={
            "Nothing holds your denominator up, so a weak client's scores explode or reverse.": (
                lambda y, p: 2 * (y - p.mu_i) / (p.mu_c - p.mu_i)
            ),
            "Your floor is the impostors' variance. It should be their standard deviation.": (
                lambda y, p: 2 * (y - p.mu_i) / np.maximum(p.mu_c - p.mu_i, p.var_i)
            ),
            "Your client mean lands on 1. F-Norm puts it on 2.": lambda y, p: shrunk_f(y, p) / 2,
        },
    ),
}
