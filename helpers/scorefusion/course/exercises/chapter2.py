"""Chapter 2: what the margin ignores, how it differs from a slack, and whether to trust it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import scorefusion as sf
from scorefusion.course.checking import Choice, Code


def slack(scores: np.ndarray, is_client: np.ndarray, threshold: float, gamma: float) -> np.ndarray:
    t = np.where(is_client, 1, -1)
    return np.maximum(0, gamma - (scores - threshold) * t)


def _labelled_scores(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for size, threshold, gamma in [(5, 2.0, 1.0), (40, -1.5, 0.5), (25, 10.0, 2.0)]:
        is_client = rng.permutation(np.arange(size) % 3 == 0)
        scores = rng.normal(threshold + 2 * is_client - 1, 1.5).round(1)
        yield scores, is_client, threshold, gamma


def disputes(development: pd.DataFrame, evaluation: pd.DataFrame, pair: list[str]) -> tuple:
    accepts, q = [], []
    for expert in pair:
        known, y = sf.by_class(development, expert), evaluation[expert].to_numpy()
        accepts.append(y > sf.eer_threshold(*known))
        q.append(sf.margin(*known, y))
    disputed = accepts[0] != accepts[1]
    verdict = np.where(q[0] >= q[1], accepts[0], accepts[1])
    right = verdict == evaluation["is_client"].to_numpy()
    return (right & disputed).sum(), disputed.sum()


def _two_experts(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    """Experts on different scales, so that the margin and the raw distance disagree."""

    def table(clients: int, impostors: int) -> pd.DataFrame:
        is_client = np.arange(clients + impostors) < clients
        scores = {"face": rng.normal(2.0 * is_client), "voice": rng.normal(50 + 15 * is_client, 10)}
        return sf.score_table(None, None, is_client, scores)

    for pair in (["face", "voice"], ["voice", "face"], ["face", "voice"]):
        yield table(53, 307), table(60, 200), pair


def _variant(
    confidence: Callable[..., np.ndarray], everyone: bool = False
) -> Callable[..., tuple[int, int]]:
    """``disputes``, settled by ``confidence(development scores, evaluation scores, y)``."""

    def count(development: pd.DataFrame, evaluation: pd.DataFrame, pair: list[str]) -> Any:
        accepts, sure = [], []
        for expert in pair:
            known, y = sf.by_class(development, expert), evaluation[expert].to_numpy()
            accepts.append(y > sf.eer_threshold(*known))
            sure.append(confidence(known, sf.by_class(evaluation, expert), y))
        counted = (accepts[0] != accepts[1]) | everyone
        right = np.where(sure[0] >= sure[1], *accepts) == evaluation["is_client"].to_numpy()
        return (right & counted).sum(), counted.sum()

    return count


EXERCISES = {
    "2.1": Choice(
        hint="FAR and FRR count the scores on either side of $y$. Does any score change sides?",
        answer="b",
        explanation="The exponential keeps the scores in order, so the same accesses lie above "
        "and below each one, and FAR, FRR and $q$ are what they were. The margin depends on ranks "
        "alone, which is why two experts' margins can be compared when their scores cannot.",
        mistakes={
            "a": "The *distance* to the threshold grows, but the margin is made of counts.",
            "c": "The scores spread out, but the margin never measures a distance between "
            "scores. It only asks how many lie on each side.",
        },
    ),
    "2.2": Code(
        hint="Turn `is_client` into +1 and -1 with `np.where`. `np.maximum` works element by "
        "element; `np.max` does not.",
        solution=slack,
        explanation="The impostor who scored 7 has a slack of 3, which is above $\\gamma$ and so "
        "reveals the mistake. The margin there is 0.5: fairly sure, and unaware of being wrong. "
        "But the slack needs `is_client`, the very thing that a working system does not know.",
        cases=_labelled_scores,
        mistakes={
            "Your $t$ is 0 for an impostor, so every impostor gets the slack gamma. It must be "
            "-1.": lambda y, c, delta, gamma: np.maximum(0, gamma - (y - delta) * c),
            "You measure from 0. Subtract the threshold from the score first.": (
                lambda y, c, _, gamma: slack(y, c, 0, gamma)
            ),
            "Your slack goes negative. An access that clears the target has a slack of 0.": (
                lambda y, c, delta, gamma: gamma - (y - delta) * (2 * c - 1)
            ),
            "You use the distance to the threshold and ignore the label, so a gross error gets "
            "no slack.": lambda y, _, delta, gamma: np.maximum(0, gamma - abs(y - delta)),
            "Your signs are reversed: $t$ is +1 for a client.": (
                lambda y, c, delta, gamma: slack(y, ~c, delta, gamma)
            ),
        },
    ),
    "2.3": Code(
        hint="For each expert, get the development scores with `sf.by_class`, and pass them to "
        "both `sf.eer_threshold` and `sf.margin`. Then `np.where(q1 >= q2, accepts1, accepts2)` "
        "is the surer expert's decision. Count only where `accepts1 != accepts2`.",
        solution=disputes,
        explanation="In a dispute exactly one expert is right, so a coin would settle half of "
        "them correctly: that is the figure to compare with. On the real scores the surer expert "
        "is right in more than three disputes out of four in both classes, and a little more "
        "often for impostors than for clients. The classes are kept apart because "
        "impostor accesses are so many that always siding with the expert who rejects would look "
        "excellent overall, and lose every client's dispute.",
        cases=_two_experts,
        mistakes={
            "This margin was built from the evaluation set, whose labels a working system does "
            "not have. Build it from the development set.": (
                _variant(lambda _, tested, y: sf.margin(tested[0], tested[1], y))
            ),
            "This threshold was chosen on the evaluation set, and the margin was built there "
            "too. Both belong to the development set.": lambda _, e, pair: disputes(e, e, pair),
            "You compare distances to the thresholds, but the two experts have different units. "
            "Compare their margins.": _variant(
                lambda known, _, y: abs(y - sf.eer_threshold(*known))
            ),
            "You count every access. Count only those on which the experts disagree.": (
                _variant(lambda known, _, y: sf.margin(known[0], known[1], y), everyone=True)
            ),
            "You follow the expert with the smaller margin. The larger is the surer.": (
                _variant(lambda known, _, y: -sf.margin(known[0], known[1], y))
            ),
        },
    ),
}
