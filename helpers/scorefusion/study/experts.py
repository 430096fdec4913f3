"""Each expert of a score table on its own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas import DataFrame

from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import equal_error
from scorefusion.scores.table import Bools, Floats, experts, failed, memberships

Splits = Sequence[Split]


def lacks(table: DataFrame, expert: str) -> Bools:
    """The accesses for which an expert has no score."""
    return failed(table, expert) | table[expert].isna().to_numpy()


def scores_of(table: DataFrame, expert: str) -> Floats:
    """An expert's scores. On its own, it rejects an access that it lacks.

    >>> scores_of(DataFrame({"face": [0.9, np.nan]}), "face")
    array([ 0.9, -inf])
    """
    return np.where(lacks(table, expert), -np.inf, table[expert])


def classes(table: DataFrame, expert: str) -> list[Floats]:
    """The client and the impostor scores of ``scores_of``."""
    client, impostor, _ = memberships(table).values()
    scores = scores_of(table, expert)
    return [scores[client], scores[impostor]]


def equal_errors(table: DataFrame) -> pd.Series:
    """Each expert's EER.

    >>> table = DataFrame({"is_client": [True, True, False, False], "face": [4, 2, 3, 1]})
    >>> equal_errors(table).to_dict()
    {'face': 0.5}
    """
    return pd.Series({name: equal_error(*classes(table, name)) for name in experts(table)})


def evaluated(splits: Splits) -> DataFrame:
    """Every evaluation access, in one table."""
    return pd.concat(split.evaluation for split in splits)


def sides(splits: Splits) -> dict[str, DataFrame]:
    """Each split's two tables by name, with the split's number if there are several."""
    return {
        f"{side} {number}" if len(splits) > 1 else side: table
        for number, split in enumerate(splits, 1)
        for side, table in split._asdict().items()
    }


def expert_table(splits: Splits) -> DataFrame:
    """Each expert's EER in per cent, in each development set and over all evaluation accesses."""
    tables = {side: table for side, table in sides(splits).items() if "development" in side}
    tables["evaluation"] = evaluated(splits)
    columns = {f"EER, {side} (%)": 100 * equal_errors(table) for side, table in tables.items()}
    return DataFrame(columns).rename_axis("expert")
