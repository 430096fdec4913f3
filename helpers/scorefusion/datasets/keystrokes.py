"""The CMU keystroke data: 51 people typed one password 50 times in each of eight sessions.

The protocol follows XM2VTS's LP1, in which each early session gives first an enrolment sample and
then a development access, and evaluation uses a later session:

- Typings 1 to 25 of sessions 1 to 4 enrol everybody.
- Five of the other 25 typings of those sessions are the development accesses.
- The remaining 20 typing numbers, in sessions 5 to 8, are the evaluation accesses. Taken from
  sessions 1 to 4 they give a test of equal size on the days of enrolment.
- Every second person is an impostor in development, and the others in evaluation. An impostor
  tries the first two of that side's typings of each session against every other person.

The experts are the two best of Killourhy and Maxion's four plain distances, each on the hold
times and on the latencies. A score is minus the logarithm of the distance, since a hesitation
makes a distance arbitrarily large. A task pairs an expert on holds with one on latencies.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from scorefusion.datasets.downloads import fetch
from scorefusion.datasets.splits import Benchmark, Split, Task, alternate
from scorefusion.scores.table import Floats

LABEL = "CMU keystrokes"
IDS = ["person", "session", "typing"]
EARLY = (1, 2, 3, 4)
LATE = (5, 6, 7, 8)
ENROLMENT_TYPINGS = range(1, 26)
DEVELOPMENT_TYPINGS = range(26, 51, 5)
EVALUATION_TYPINGS = [number for number in range(26, 51) if number not in DEVELOPMENT_TYPINGS]
IMPOSTOR_TRIES = 2


def scaled_manhattan(enrolled: Floats, typed: Floats) -> Floats:
    """Each typed row's sum of |time - enrolled mean| / enrolled mean absolute deviation.

    >>> scaled_manhattan(np.array([[1.0, 10], [3, 30]]), np.array([[4.0, 10]]))
    array([3.])
    """
    mean = enrolled.mean(axis=0)
    return (np.abs(typed - mean) / np.abs(enrolled - mean).mean(axis=0)).sum(axis=1)


def mahalanobis(enrolled: Floats, typed: Floats) -> Floats:
    """Each typed row's Mahalanobis distance. The covariance may be singular.

    >>> mahalanobis(np.array([[0.0, 0], [2, 2], [4, 4]]), np.array([[8.0, 8]]))
    array([3.])
    """
    offset = typed - enrolled.mean(axis=0)
    inverse = np.linalg.pinv(np.cov(enrolled, rowvar=False), hermitian=True, rcond=1e-10)
    return np.sqrt((offset @ inverse * offset).sum(axis=1))


# Each expert's columns, by their prefix, and its distance.
EXPERTS = {
    "hold-Manhattan": ("H.", scaled_manhattan),
    "hold-Mahalanobis": ("H.", mahalanobis),
    "latency-Manhattan": ("UD.", scaled_manhattan),
    "latency-Mahalanobis": ("UD.", mahalanobis),
}
PAIRS = list(
    product(["hold-Manhattan", "hold-Mahalanobis"], ["latency-Manhattan", "latency-Mahalanobis"])
)


def typings() -> pd.DataFrame:
    """A row for each typing: ``person``, ``session``, ``typing``, and 31 times in seconds.

    ``H.`` is how long a key was held, ``UD.`` the latency from its release to the next key's
    press, and ``DD.`` their sum.
    """
    table = pd.read_csv(fetch("DSL-StrongPasswordData.csv.zip"))
    return table.rename(columns=dict(zip(["subject", "sessionIndex", "rep"], IDS, strict=True)))


def split(
    table: pd.DataFrame,
    enrolment: Sequence[int] = EARLY,
    development: Sequence[int] = EARLY,
    evaluation: Sequence[int] = LATE,
) -> Split:
    """The two score tables of the protocol, with each step's typings taken from these sessions."""
    known = np.unique(table["session"]).tolist()
    for sessions in (enrolment, development, evaluation):
        if not len(sessions) or not set(sessions) <= set(known):
            raise ValueError(f"Choose one or more sessions from {known}, not {list(sessions)}.")
    enrolled = table[table["session"].isin(enrolment) & table["typing"].isin(ENROLMENT_TYPINGS)]
    people = table["person"].unique()
    held_out = alternate(people)
    return Split(
        _scores(table, enrolled, development, DEVELOPMENT_TYPINGS, people[~held_out]),
        _scores(table, enrolled, evaluation, EVALUATION_TYPINGS, people[held_out]),
    )


def _scores(
    table: pd.DataFrame,
    enrolled: pd.DataFrame,
    sessions: Sequence[int],
    numbers: Sequence[int],
    impostors: np.ndarray,
) -> pd.DataFrame:
    typed = table[table["session"].isin(sessions) & table["typing"].isin(numbers)]
    tries = typed["person"].isin(impostors) & typed["typing"].isin(numbers[:IMPOSTOR_TRIES])
    tables = []
    for person, own in enrolled.groupby("person", sort=False):
        claims = typed[(typed["person"] == person) | tries]
        true = claims["person"]
        columns = {"claimed_id": person, "true_id": true, "is_client": true == person}
        for name, (prefix, distance) in EXPERTS.items():
            known, new = (rows.filter(like=prefix).to_numpy() for rows in (own, claims))
            columns[name] = -np.log(distance(known, new))
        tables.append(pd.DataFrame(columns | {"info:session": claims["session"]}))
    return pd.concat(tables, ignore_index=True)


def benchmark(sides: Split, label: str) -> Benchmark:
    """The four pairs of experts on one split."""
    return Benchmark(label, [Task(" + ".join(pair), list(pair), [sides]) for pair in PAIRS])
