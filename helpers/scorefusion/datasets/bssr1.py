"""NIST's Biometric Scores Set, release 1: two face matchers and two fingers of 517 people.

Each file is a matrix of every person against every person. The files do not say which axis is the
probe. We assume the columns, because one column of face-C is -1 throughout, which we take for a
probe that the matcher could not process.
"""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorefusion.datasets.downloads import DataUnavailable, fetch
from scorefusion.datasets.splits import Split, keep_apart

CREDIT = "National Institute of Standards and Technology"
REAL, SIMULATED = "NIST BSSR1, set 1", "Simulated BSSR1"
EXPERTS = ["face-C", "face-G", "finger-left", "finger-right"]
FAILURE = -1.0


def scores(*, failure_as_score: bool = False) -> pd.DataFrame:
    """The score table, indexed by the gallery entry ``enrol`` and the probe ``test``.

    The failed sample's scores are missing, or -1 as in the file if ``failure_as_score``.
    """
    files = {name: pd.read_csv(fetch(f"{name}.csv"), index_col=0) for name in EXPERTS}
    people = files[EXPERTS[0]].columns
    table = _table(people, {name: f.loc[people, people].to_numpy() for name, f in files.items()})
    if not failure_as_score:
        table[EXPERTS] = table[EXPERTS].mask(table[EXPERTS] == FAILURE)
    return table


def simulation(people: int = 300, seed: int = 0) -> pd.DataFrame:
    """Invented scores with the real table's columns, rough ranges and one failed probe.

    >>> simulation(10).isna().sum().loc[EXPERTS].tolist()
    [10, 0, 0, 0]
    """
    rng = np.random.default_rng(seed)
    face, finger = rng.normal(size=(2, people))  # how well each person's samples came out
    matrices = []
    for shared in (face, face, finger, finger):
        entry, probe = rng.normal(0, 0.35, (2, people))
        z = rng.normal(0, 0.87, (people, people)) + entry[:, None] + probe
        z[np.diag_indices(people)] = 4.4 + 1.1 * shared + rng.normal(0, 1.2, people)
        matrices.append(z)
    c, g, left, right = matrices
    c[:, people // 2] = np.nan
    fingers = [np.exp(1.9 + 0.42 * z).round() for z in (left, right)]
    ranged = dict(zip(EXPERTS, [0.53 + 0.036 * c, 66 + 2.7 * g, *fingers], strict=True))
    return _table(pd.Index([f"P{k:03}" for k in range(people)]), ranged)


def _table(people: pd.Index, matrices: Mapping[str, np.ndarray]) -> pd.DataFrame:
    trials = pd.MultiIndex.from_product([people, people], names=["enrol", "test"])
    claimed, true = (trials.get_level_values(end) for end in trials.names)
    ids = {"claimed_id": claimed, "true_id": true, "is_client": claimed == true}
    return pd.DataFrame(ids | {name: m.ravel() for name, m in matrices.items()}, trials)


def or_simulation() -> tuple[pd.DataFrame, str]:
    """The score table and its label; simulated, with a warning, if the files cannot be had."""
    try:
        return scores(), REAL
    except DataUnavailable as error:
        warnings.warn(f"Using simulated scores: {error}", stacklevel=2)
        return simulation(), SIMULATED


def halves(table: pd.DataFrame, seed: int = 0) -> Split:
    """Deal the people to two sides at random. A comparison between the sides is discarded.

    >>> [len(side) for side in halves(simulation(10))]
    [25, 25]
    """
    people = np.sort(table["claimed_id"].unique())
    held_out = np.random.default_rng(seed).permutation(people)[len(people) // 2 :]
    sides = (table[end].isin(held_out).to_numpy() for end in ("claimed_id", "true_id"))
    return keep_apart(table, *sides)
