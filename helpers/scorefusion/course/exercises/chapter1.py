"""Chapter 1: counting errors, and choosing a threshold before the test."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import scorefusion as sf
from scorefusion.course.checking import Choice, Code


def error_rates(scores: np.ndarray, is_client: np.ndarray, threshold: float) -> tuple[float, float]:
    accepted = scores > threshold
    return accepted[~is_client].mean(), (~accepted[is_client]).mean()


def _accesses(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    """Whole-number scores, so that some of each class fall exactly on the threshold."""
    for clients, impostors in [(4, 7), (30, 200), (50, 20), (15, 90)]:
        is_client = rng.permutation(np.arange(clients + impostors) < clients)
        scores = rng.integers(0, 7, is_client.size) + 2.0 * is_client
        yield scores, is_client, float(rng.integers(3, 6))


def _divided(by: Callable[[Any, Any], Any]) -> Callable[..., tuple[float, float]]:
    """The right error counts over the denominators ``by(accepted, is_client)``."""

    def rates(scores: np.ndarray, is_client: np.ndarray, threshold: float) -> tuple[float, float]:
        accepted = scores > threshold
        ni, nc = by(accepted, is_client)
        return (accepted & ~is_client).sum() / ni, (~accepted & is_client).sum() / nc

    return rates


def _accepts_ties(y: np.ndarray, is_client: np.ndarray, threshold: float) -> tuple[float, float]:
    return (y[~is_client] >= threshold).mean(), (y[is_client] < threshold).mean()


def _loses_ties(y: np.ndarray, is_client: np.ndarray, threshold: float) -> tuple[float, float]:
    return (y[~is_client] > threshold).mean(), (y[is_client] < threshold).mean()


def pooled_hter(splits: list[sf.Split], expert: str, alpha: float) -> float:
    fa = fr = ni = nc = 0
    for development, evaluation in splits:
        threshold = sf.wer_threshold(*sf.by_class(development, expert), alpha)
        client, impostor = sf.by_class(evaluation, expert)
        fa, ni = fa + (impostor > threshold).sum(), ni + impostor.size
        fr, nc = fr + (client <= threshold).sum(), nc + client.size
    return (fa / ni + fr / nc) / 2


def _folds(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    """Folds of unequal sizes, so that adding counts differs from averaging rates."""

    def table() -> pd.DataFrame:
        clients, impostors = rng.integers(15, 60), rng.integers(80, 300)
        is_client = np.arange(clients + impostors) < clients
        scores = {name: rng.normal(1.5 * is_client) for name in ("face", "voice")}
        return sf.score_table(None, None, is_client, scores)

    for expert, alpha in [("face", 0.5), ("voice", 0.2), ("face", 0.9), ("voice", 0.7)]:
        yield [sf.Split(table(), table()) for _ in range(3)], expert, alpha


def _resplit(arrange: Callable[..., Any], average: bool = False) -> Callable[..., float]:
    """``pooled_hter`` on the tables ``arrange(development, evaluation)``."""

    def hter(splits: list[sf.Split], expert: str, alpha: float) -> float:
        splits = [sf.Split(*arrange(*split)) for split in splits]
        groups = [[split] for split in splits] if average else [splits]
        return float(np.mean([pooled_hter(group, expert, alpha) for group in groups]))

    return hter


def _pooled_wer(splits: list[sf.Split], expert: str, alpha: float) -> float:
    errors, sizes = np.zeros((2, 2))
    for development, evaluation in splits:
        threshold = sf.wer_threshold(*sf.by_class(development, expert), alpha)
        size = np.bincount(evaluation["is_client"])
        errors += size * sf.far_frr(*sf.by_class(evaluation, expert), threshold)
        sizes += size
    return float(errors / sizes @ [alpha, 1 - alpha])


EXERCISES = {
    "1.1": Choice(
        hint="Write each rate as a fraction. Which numerators grow, and which denominators?",
        answer="c",
        explanation="False acceptances and impostor accesses both grow tenfold, so FAR stays put, "
        "and FRR never looks at impostors. The two rates describe the system, whoever turns up. "
        "The share of *all* decisions that are wrong does move, towards FAR.",
        mistakes={
            "a": "The *number* of false acceptances grows tenfold, but so does NI, which it is "
            "divided by.",
            "b": "FRR would fall if it were divided by all accesses. It is divided by NC, and "
            "there are no new client accesses.",
        },
    ),
    "1.2": Code(
        hint="`scores > threshold` is the decision for every access. Select one class from it "
        "with `is_client` or `~is_client`. The mean of a Boolean array is the share that is true.",
        solution=error_rates,
        explanation="Selecting the class first gives each rate its own denominator.",
        cases=_accesses,
        mistakes={
            "Your FAR divides by all accesses, and so does your FRR. Only an impostor can be "
            "falsely accepted, so divide by NI; only a client can be falsely rejected, so divide "
            "by NC.": _divided(lambda _, is_client: (is_client.size, is_client.size)),
            "Your FAR divides by all accesses. Divide by the number of impostor accesses, NI.": (
                _divided(lambda _, is_client: (is_client.size, is_client.sum()))
            ),
            "Your FRR divides by all accesses. Divide by the number of client accesses, NC.": (
                _divided(lambda _, is_client: ((~is_client).sum(), is_client.size))
            ),
            "You divide by the numbers of accepted and of rejected accesses. FAR is a share of "
            "the impostor accesses, and FRR of the client accesses.": (
                _divided(lambda accepted, _: (accepted.sum(), (~accepted).sum()))
            ),
            "You accept a score that equals the threshold. The rule here is `y > threshold`.": (
                _accepts_ties
            ),
            "A client whose score equals the threshold is rejected, and your FRR misses that. "
            "The opposite of `>` is `<=`.": _loses_ties,
            "Your two rates are swapped: FAR comes first.": lambda *case: error_rates(*case)[::-1],
            "Those are percentages. Return fractions between 0 and 1.": (
                lambda *case: 100 * np.array(error_rates(*case))
            ),
        },
    ),
    "1.3": Code(
        hint="Loop with `for development, evaluation in splits`. Take the threshold from "
        "`sf.wer_threshold` on the first table, and count on the second. Keep four running "
        "totals (false acceptances, false rejections, NI, NC) and divide only at the end.",
        solution=pooled_hter,
        explanation="Each fold has its own threshold, and each access is counted once. On the "
        "real scores the best and the worst expert keep their places, but close rivals swap, so "
        "one number cannot rank them. Every row is lowest in the middle, where the threshold is "
        "chosen for the very thing that HTER measures. Each row is three points of an *expected "
        "performance curve*, the subject of chapter 6.",
        cases=_folds,
        mistakes={
            "This threshold was chosen on the evaluation set, which makes the result a "
            "posteriori. Choose it on the development set.": _resplit(lambda _, e: (e, e)),
            "This threshold was chosen on the evaluation set: choose it on the development set. "
            "You also average the folds' rates, where you should add their counts.": (
                _resplit(lambda _, e: (e, e), average=True)
            ),
            "This threshold was chosen on both sets together, so it has seen the evaluation "
            "set.": _resplit(lambda d, e: (pd.concat([d, e]), e)),
            "You count errors on the development set, which the threshold was fitted to. Count "
            "them on the evaluation set.": _resplit(lambda d, _: (d, d)),
            "The two sets are swapped: a split is `(development, evaluation)`.": (
                _resplit(lambda d, e: (e, d))
            ),
            "You average the folds' rates, but the folds differ in size. Add the errors, add the "
            "accesses, and divide once.": _resplit(lambda d, e: (d, e), average=True),
            "That is the WER. Alpha chooses the threshold; HTER then weighs FAR and FRR "
            "equally.": _pooled_wer,
            "Your threshold has the weights reversed: alpha weighs FAR.": (
                lambda splits, expert, alpha: pooled_hter(splits, expert, 1 - alpha)
            ),
            "That is a percentage. Return a fraction between 0 and 1.": (
                lambda splits, expert, alpha: 100 * pooled_hter(splits, expert, alpha)
            ),
        },
    ),
}
