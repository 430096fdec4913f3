"""What a score table reveals about the people and recordings behind its accesses."""

from typing import NamedTuple

import pandas as pd

from scorefusion.datasets import voxceleb


class Recordings(NamedTuple):
    """A name for each end of each access, or None; and whether they name videos or recordings."""

    enrol: pd.Index | None
    test: pd.Index | None
    kind: str


def has(table: pd.DataFrame, *columns: str) -> bool:
    """Whether every access has these ids.

    >>> has(pd.DataFrame({"claimed_id": ["a", None]}), "claimed_id")
    False
    """
    return bool(table.reindex(columns=list(columns)).notna().all(axis=None))


def recordings(table: pd.DataFrame) -> Recordings:
    """The recordings that the index names. For ``speaker/video/recording``, it is the videos.

    Where the people are known, two people's recordings stay distinct even if both are called "1".

    >>> trials = pd.Index(["1", "1"], name="test")
    >>> table = pd.DataFrame({"claimed_id": ["a", "a"], "true_id": ["a", "b"]}, trials)
    >>> recordings(table).test.tolist()
    ['a 1', 'b 1']
    """
    owners = {"enrol": "claimed_id", "test": "true_id"}
    names = {
        end: table.index.get_level_values(end).astype(str).fillna("")
        for end in owners
        if end in table.index.names
    }
    if has(table, *owners.values()):
        if table.index.names == list(owners) and all(
            name.count("/") == 2 and name.startswith(f"{person}/")
            for end, owner in owners.items()
            for name, person in zip(names[end].tolist(), table[owner].tolist(), strict=True)
        ):
            enrol, test = voxceleb.videos(table)
            return Recordings(enrol, test, "video")
        names = {end: pd.Index(table[owners[end]]) + " " + name for end, name in names.items()}
    return Recordings(names.get("enrol"), names.get("test"), "recording")
