"""The margin as a confidence in each score."""

import pandas as pd

from scorefusion.features.base import PerExpert
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Bools, Floats


class Margin(PerExpert):
    """q y, where q = |FAR(y) - FRR(y)| on the development scores (A, eq. 19).

    With ``times_score=False`` it is q alone, as in paper A's control experiment.

    >>> table = pd.DataFrame({"is_client": [True, True, False, False], "face": [1, 2, -2, -1]})
    >>> Margin().fit_transform(table)["face"].tolist()
    [0.5, 2.0, -1.0, -0.0]
    """

    def __init__(self, times_score: bool = True) -> None:
        self.times_score = times_score

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> SortedScores:
        return SortedScores(y[is_client], y[~is_client])

    def apply(self, learned: SortedScores, y: Floats, claimed: pd.Categorical) -> Floats:
        return learned.margin(y) * (y if self.times_score else 1)
