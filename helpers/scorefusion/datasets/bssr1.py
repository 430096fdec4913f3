"""NIST's Biometric Scores Set, release 1: two face matchers and two fingers of 517 people.

Each file is a matrix of every person against every person. The files do not say which axis is the
probe. We assume the columns, because one column of face-C is -1 throughout, which we take for a
probe that the matcher could not process.
"""

import numpy as np
import pandas as pd

from scorefusion.datasets.downloads import fetch
from scorefusion.reading import join_scores

EXPERTS = ["face-C", "face-G", "finger-left", "finger-right"]
FAILURE = -1.0


def scores(*, failure_as_score: bool = False) -> pd.DataFrame:
    """The score table, indexed by the gallery entry ``enrol`` and the probe ``test``.

    The failed sample's scores are missing, or -1 as in the file if ``failure_as_score``.
    """
    files = {name: fetch(f"{name}.csv") for name in EXPERTS}
    table = join_scores(files, format="matrix", probes="columns").sort_index()
    return table if failure_as_score else table.replace(FAILURE, np.nan)
