"""Exercises of chapter 5: PKI fusion."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import scorefusion as sf
from scorefusion.course.checking import Choice, Code
from scorefusion.course.quiz import Question


def boundary(
    w1: np.ndarray, w3: np.ndarray, A: np.ndarray, B: np.ndarray, delta: float
) -> tuple[float, float]:
    weight = w1 + A * w3
    shift = -np.sum(A * B * w3)
    return -weight[0] / weight[1], (delta - shift) / weight[1]


def _clients(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for _ in range(4):
        w1, w3, slope = rng.integers(1, 20, (3, 2)) / 10
        yield w1, w3, slope, rng.integers(-20, -1, 2) / 10, int(rng.integers(1, 5))


class AboveBestImpostor(sf.PerExpert):
    def learn(self, y: np.ndarray, is_client: np.ndarray, claimed: pd.Categorical) -> pd.Series:
        return pd.Series(y[~is_client]).groupby(np.asarray(claimed)[~is_client]).max()

    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return y - learned.reindex(np.asarray(claimed)).fillna(learned.max()).to_numpy()


class _CountsClients(AboveBestImpostor):
    def learn(self, y: np.ndarray, is_client: np.ndarray, claimed: pd.Categorical) -> pd.Series:
        return super().learn(y, np.zeros_like(is_client), claimed)


class _OneForAll(AboveBestImpostor):
    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return y - learned.max()


class _ForgetsUnknown(AboveBestImpostor):
    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return y - learned.reindex(np.asarray(claimed)).to_numpy()


class _AveragesForUnknown(AboveBestImpostor):
    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return y - learned.reindex(np.asarray(claimed)).fillna(learned.mean()).to_numpy()


class _LearnsFromNewScores(AboveBestImpostor):
    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return y - pd.Series(y).groupby(np.asarray(claimed)).transform("max").to_numpy()


class _RemembersOnItself(AboveBestImpostor):
    def learn(self, y: np.ndarray, is_client: np.ndarray, claimed: pd.Categorical) -> pd.Series:
        self.best = super().learn(y, is_client, claimed)
        return self.best

    def apply(self, learned: pd.Series, y: np.ndarray, claimed: pd.Categorical) -> np.ndarray:
        return super().apply(self.best, y, claimed)


def _accesses(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    claimed, is_client = pd.Categorical(list("abc" * 4)), np.arange(12) < 3
    for new in ("abcabc", "ccb", "azb"):
        y = rng.integers(0, 50, 12) / 10 + 5 * is_client
        yield y, is_client, claimed, rng.integers(0, 99, len(new)) / 10, pd.Categorical(list(new))


def _as_a_source(attempt: Any, *case: Any) -> Any:
    """The first expert's feature, made as a ``Fusion`` makes it: from a fold with two experts."""
    y, is_client, claimed, new_y, new_claimed = case
    source = attempt()
    direct = source.apply(source.learn(y.copy(), is_client, claimed), new_y.copy(), new_claimed)
    if direct is None or direct is ...:
        return direct

    def fold(scores: np.ndarray, ids: pd.Categorical, labels: Any) -> pd.DataFrame:
        table = sf.score_table(ids, None, labels, {"face": scores, "voice": 3 * scores + 1})
        return table.set_axis(3 * table.index + 1)

    fitted = clone(source).fit(fold(y, claimed, is_client))
    return fitted.transform(fold(new_y, new_claimed, None))["face"].to_numpy()


EXERCISES: dict[str, Choice | Code] = {
    "5.1": Choice(
        hint="Recall how $q$ and $y^F$ are computed. Which needs to know the claimed client $j$?",
        answer="c",
        explanation="$q$ comes from error rates over all clients, so equal scores have equal "
        "margins. Only $y^F$ knows who is claimed. The margin varies *per access*, with the score; "
        "F-Norm varies *per client*.",
        mistakes={
            "a": "That holds for the fusion of chapter 3. But one of these features looks up the "
            "claimed client.",
            "b": "The margin uses the FAR and FRR of all clients together: it sees only the score.",
        },
    ),
    "5.2": Code(
        hint="Compute the two weights and the shift. The boundary is where "
        "`weight[0] * y_1 + weight[1] * y_2 + shift` equals `delta`; solve that for `y_2`.",
        solution=boundary,
        explanation="The slope involves $A(j)$ and not $B(j)$: an offset can move the boundary, "
        "but only a scale can turn it.",
        cases=_clients,
        mistakes={
            "The slope has the wrong sign: the $y_1$ term changes sides when you solve for "
            "$y_2$.": (
                lambda w1, w3, A, B, delta: np.multiply(boundary(w1, w3, A, B, delta), [-1, 1])
            ),
            "You swapped $A$ and $B$, as the printed eq. 8 does. $A$ is the one that multiplies.": (
                lambda w1, w3, A, B, delta: boundary(w1, w3, B, A, delta)
            ),
            "Your boundary tilts but does not shift: $B$ is missing.": (
                lambda w1, w3, A, B, delta: boundary(w1, w3, A, 0 * B, delta)
            ),
            "The shift has the wrong sign. It is subtracted in $y^F = A y - A B$.": (
                lambda w1, w3, A, B, delta: boundary(w1, w3, A, -B, delta)
            ),
            "$A$ multiplies $B$ as well as $y$: the shift holds their product.": (
                lambda w1, w3, A, B, delta: boundary(w1, w3, A, B / A, delta)
            ),
        },
    ),
    "5.3": Code(
        hint="In `learn`, group the impostor scores by claimed id and take each maximum. In "
        "`apply`, `per_access(learned, claimed, default)` does the look-up.",
        solution=AboveBestImpostor,
        explanation="Client scores play no part in what it learns, but each development impostor "
        "score is measured against a maximum that includes itself. None can exceed zero, though "
        "new ones will: a leak on the impostors' side. Look for it in the FAR in the next cell.",
        cases=_accesses,
        call=_as_a_source,
        mistakes={
            "Your maximum includes the client's own scores. Use impostor scores only.": (
                _CountsClients
            ),
            "You use one maximum for everybody. Take one for each claimed client.": _OneForAll,
            "An unknown client gets NaN. Fall back on the highest impostor score of all.": (
                _ForgetsUnknown
            ),
            "An unknown client gets the mean of the maxima. Use the highest of them.": (
                _AveragesForUnknown
            ),
            "You keep the maxima on `self`, where the second expert's replace the first's. Return "
            "them from `learn`, and read `learned` in `apply`.": _RemembersOnItself,
            "You take the maximum of the scores being transformed, which may be evaluation data. "
            "Use what `learn` returned.": _LearnsFromNewScores,
        },
    ),
}

QUIZ = [
    Question(
        "You think of a new kind of prior knowledge. What must you write to use it in PKI?",
        {
            "A new training algorithm for the classifier.": "Avoiding that is the purpose of PKI: "
            "the classifier only gets more columns.",
            "One transformer.": "It joins the union of sources, and any standard classifier can "
            "follow.",
            "One classifier for each client.": "No client has enough accesses for that. The "
            "weights are shared.",
        },
        "One transformer.",
    ),
    Question(
        "Under a linear rule, which of these can tilt the boundary differently for two clients?",
        {
            "F-Norm's scale A(j).": "It multiplies the score, so it changes that expert's weight "
            "for that client.",
            "F-Norm's offset B(j).": "It enters only the constant term, so it shifts the boundary.",
            "The margin q.": "It bends the boundary, but in the same way for every client.",
        },
        "F-Norm's scale A(j).",
    ),
    Question(
        "The SVM gives one expert's feature q·y a negative weight. What follows?",
        {
            "The margin harms this system.": "Only a system fitted without the margin could show "
            "that.",
            "Higher scores from that expert count against the claim.": "That depends on the sum of "
            "all three terms of the tilt.",
            "Little, because the expert's features are strongly correlated.": "Weight can pass "
            "between them at little cost. An ablation is the better test.",
        },
        "Little, because the expert's features are strongly correlated.",
    ),
    Question(
        "Paper B compares PKI with F-mean. Why do we compare it with F-svm too?",
        {
            "The paper did not try F-svm.": "It did. F-mean was the best of its nine controls.",
            "F-svm is the stronger control on our folds, with our floor.": "A new system should "
            "face the best alternative. Which one that is depends on the data and the settings.",
            "F-mean cannot be cross-fitted.": "It can: that is Fx-mean, from chapter 4.",
        },
        "F-svm is the stronger control on our folds, with our floor.",
    ),
]
