"""Which accesses a system gets wrong, and whose they are."""

import numpy as np
import pandas as pd

from scorefusion.evaluation.results import Results
from scorefusion.scores.table import ID_COLUMNS, bona_fide


def errors_at(results: Results, system: str, alpha: float = 0.5) -> pd.DataFrame:
    """Every pooled bona fide access: its ids, ``is_client``, and whether the decision is ``wrong``.

    An access has a row for each task that judges it. The rows are the same for every system.

    >>> from scorefusion.evaluation.bootstrap import _example
    >>> errors_at(_example(), "a").groupby("is_client")["wrong"].sum().tolist()
    [20, 20]
    """
    (columns,) = np.nonzero(np.isclose(results.alphas, alpha))
    if not columns.size:
        raise ValueError(f"No decisions at alpha = {alpha}, only at {results.alphas.tolist()}.")
    tables, wrong = [], []
    for task, is_client, levels in results.levels(system):
        tables += [table.reindex(columns=ID_COLUMNS)[bona_fide(table)] for _, table in task.splits]
        wrong.append((levels > columns[0]) != is_client)
    return pd.concat(tables, ignore_index=True).assign(wrong=np.concatenate(wrong))
