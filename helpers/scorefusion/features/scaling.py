"""Scalings that treat every client alike."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.features.base import PerExpert
from scorefusion.scores.metrics import eer_threshold
from scorefusion.scores.table import Bools, Floats, checked, experts


class Original(PerExpert):
    """The score itself, y.

    >>> Original().apply(None, np.array([2.0]), None)
    array([2.])
    """

    def apply(self, learned: None, y: Floats, claimed: pd.Categorical) -> Floats:
        return y


class Location(NamedTuple):
    """Where an expert's zero is put, and the size of its unit."""

    zero: float
    unit: float


class Scale(PerExpert):
    """(y - zero) / s, where s is the standard deviation of all the development scores.

    ``zero`` is ``"eer"`` (the development EER threshold, so that the sign of a score is its
    decision) or ``"mean"`` (a z-score).

    >>> table = pd.DataFrame({"is_client": [True, False], "face": [30.0, 10.0]})
    >>> Scale().fit_transform(table)["face"].tolist()
    [1.0, -1.0]
    """

    def __init__(self, zero: str = "eer") -> None:
        self.zero = zero

    def learn(self, y: Floats, is_client: Bools, claimed: pd.Categorical) -> Location:
        if self.zero not in ("eer", "mean"):
            raise ValueError(f"zero must be 'eer' or 'mean', not {self.zero!r}.")
        if y.min() == y.max():
            raise ValueError("every development score is the same, so there is nothing to fuse.")
        zero = eer_threshold(y[is_client], y[~is_client]) if self.zero == "eer" else y.mean()
        return Location(float(zero), float(y.std()))

    def apply(self, learned: Location, y: Floats, claimed: pd.Categorical) -> Floats:
        return (y - learned.zero) / learned.unit


class InverseTanh(PerExpert):
    """artanh(y) for the named experts, which undoes an MLP's output squashing.

    Scores are first clipped to [-limit, limit], since some reach or pass 1. Other experts go
    through unchanged.

    >>> table = pd.DataFrame({"is_client": [True, False], "mlp": [np.tanh(2), 0], "gmm": [9, 1]})
    >>> InverseTanh(["mlp"]).fit_transform(table).round(6).loc[0, ["mlp", "gmm"]].tolist() == [2, 9]
    True
    """

    def __init__(self, squashed: Sequence[str], limit: float = 0.999) -> None:
        self.squashed = squashed
        self.limit = limit

    def fit(self, table: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        self.experts_, self._experts_only = experts(checked(table)), False
        self.n_features_in_ = len(self.experts_)
        self.learned_ = {name: None for name in self.experts_ if name in self.squashed}
        return self

    def apply(self, learned: None, y: Floats, claimed: pd.Categorical) -> Floats:
        return np.arctanh(np.clip(y, -self.limit, self.limit))
