"""The one data shape: a score table.

A score table is a plain DataFrame with one row per access: ``claimed_id`` and ``true_id``
(text, missing where the source has none), ``is_client`` (bool), then one float column per expert.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]

ID_COLUMNS = ["claimed_id", "true_id", "is_client"]


def score_table(
    claimed_id: ArrayLike | None,
    true_id: ArrayLike | None,
    is_client: ArrayLike,
    scores: Mapping[str, ArrayLike],
) -> pd.DataFrame:
    """Assemble a score table from its columns, by position. Ids may be ``None``.

    >>> score_table(["a", "a"], ["a", "b"], [True, False], {"face": [0.9, 0.1]})
      claimed_id true_id  is_client  face
    0          a       a       True   0.9
    1          a       b      False   0.1
    """
    if reserved := [name for name in scores if name in ID_COLUMNS]:
        raise ValueError(f"An expert cannot be named {reserved[0]!r}: rename it.")
    table = pd.DataFrame(
        {
            "claimed_id": None if claimed_id is None else np.asarray(claimed_id, dtype=object),
            "true_id": None if true_id is None else np.asarray(true_id, dtype=object),
            "is_client": np.asarray(is_client, dtype=bool),
            **{name: np.asarray(column, dtype=float) for name, column in scores.items()},
        }
    )
    return table.astype({"claimed_id": "str", "true_id": "str"})


def experts(table: pd.DataFrame) -> list[str]:
    """The names of a table's experts: every column but the ids and the label.

    >>> experts(score_table(None, None, [True], {"face": [0.9], "voice": [2.0]}))
    ['face', 'voice']
    """
    return [name for name in table.columns if name not in ID_COLUMNS]


def by_class(table: pd.DataFrame, scores: str | ArrayLike) -> tuple[Floats, Floats]:
    """The client scores and the impostor scores of one expert, or of one score per row.

    >>> by_class(score_table(None, None, [True, False], {"face": [0.9, 0.1]}), "face")
    (array([0.9]), array([0.1]))
    """
    values = np.asarray(table[scores] if isinstance(scores, str) else scores, dtype=float)
    is_client = table["is_client"].to_numpy(dtype=bool)
    return values[is_client], values[~is_client]
