"""How often each interval contains the truth, measured on simulated people.

Two systems are fitted once, on one simulated development set, and frozen. Each repetition tests
them on new clients and new impostors. The truth is their error rate over the whole population,
taken as the mean over all repetitions. ``docs/intervals.md`` has the results.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorefusion.datasets import xm2vts
from scorefusion.datasets.locations import BUNDLED
from scorefusion.datasets.simulator import Population
from scorefusion.datasets.splits import Benchmark, Split, Task
from scorefusion.evaluation.bootstrap import band_factor, gain_limits, rate_limits
from scorefusion.evaluation.replicates import replicated
from scorefusion.evaluation.results import Decisions, Results
from scorefusion.evaluation.significance import hter_variance, z_value
from scorefusion.evaluation.workers import progress
from scorefusion.rules.systems import system
from scorefusion.scores.metrics import ALPHAS, wer_threshold
from scorefusion.scores.table import ID_COLUMNS, Floats, by_class

STORED = BUNDLED / "data" / "coverage.csv"
LABEL = "Simulated XM2VTS LP1, new people in each repetition"
A, B = "margin-mean", "orig-mean"
# A true null. One twin is A for even-numbered clients and B for odd ones, the other the reverse.
# They disagree wherever A and B do, but clients are numbered at random, so neither is better.
TWINS = "twin 1", "twin 2"
INNER = ALPHAS[1:-1]
MIDDLE = len(INNER) // 2
REPETITIONS = 1000
AGAIN = "pooled, fresh seeds"
KEYS = ["setting", "quantity", "where", "method"]


class Setting(NamedTuple):
    """The pairs (``"all"``, or the ``"median"`` or ``"best"`` in development) and the people."""

    pairs: str = "all"
    clients: int = 200
    impostors: int = 25


SETTINGS = {
    "pooled": Setting(),
    "one pair": Setting("median"),
    "best pair": Setting("best"),
    "pooled, 50 clients": Setting(clients=50),
    "pooled, 10 clients": Setting(clients=10),
    "one pair, 10 clients": Setting("median", clients=10),
    "pooled, 5 impostors": Setting(impostors=5),
    "pooled, 2 impostors": Setting(impostors=2),
}


def people(seed: int) -> pd.DataFrame:
    """Scores of 200 new clients and 25 new impostors, in the shape of LP1's development set.

    >>> len(people(1))
    40600
    """
    return Population(200, seed).draw(client_accesses=3, impostors=25)


class Frozen:
    """Systems ``A`` and ``B`` on LP1's 23 pairs, with their scaling, margins and thresholds fixed.

    It decides as ``run`` would, but fits only once.

    >>> small = Population(10).draw(3, 2)
    >>> Frozen(small).decide(small).systems
    ['margin-mean', 'orig-mean']
    """

    def __init__(self, development: pd.DataFrame) -> None:
        self.tasks = xm2vts.pair_tasks("LP1", [])
        self._front_end = system("orig-margin-mean").fit(development)
        self._thresholds = {
            key: wer_threshold(*by_class(development, fused), INNER)
            for key, fused in self._fused(development)
        }
        self._development = development

    @cached_property
    def pairs(self) -> dict[str, list[Task]]:
        """The tasks of each choice of ``Setting.pairs``, ranked by B's development error."""
        fitted = self.decide(self._development)
        ranked = sorted(self.tasks, key=lambda task: fitted.select(task.name).headline()[B])
        return {"all": self.tasks, "best": ranked[:1], "median": [ranked[len(ranked) // 2]]}

    def decide(self, table: pd.DataFrame) -> Results:
        """Both systems' decisions on these accesses."""
        decisions: dict[str, dict[str, Decisions]] = {A: {}, B: {}}
        for (name, task), fused in self._fused(table):
            thresholds = self._thresholds[name, task]
            levels = np.zeros(len(fused), dtype=np.uint8)
            above = fused > thresholds[0]  # few are, which saves most of the search
            levels[above] = thresholds.searchsorted(fused[above])
            decisions[name][task] = Decisions(levels, thresholds[None])
        return _results(self.tasks, table, decisions)

    def _fused(self, table: pd.DataFrame) -> Iterator[tuple[tuple[str, str], Floats]]:
        features = self._front_end.features(table).T.copy()
        for name, rows in [(A, features[1::2]), (B, features[::2])]:
            columns = dict(zip(self._front_end.experts_, rows, strict=True))
            for task in self.tasks:
                one, other = task.experts
                yield (name, task.name), (columns[one] + columns[other]) / 2


def trial(frozen: Frozen, results: Results, setting: Setting) -> Results:
    """The part of ``frozen.decide(people(seed))`` that a setting keeps, with the twins added.

    >>> frozen = Frozen(Population(10).draw(3, 2))
    >>> int(trial(frozen, frozen.decide(people(1)), Setting("best", 10, 2)).epc(A)["ni"][0])
    160
    """
    table = results.benchmark.tasks[0].splits[0].evaluation
    claimed, true = table["claimed"].to_numpy(), table["true"].to_numpy()
    kept = (claimed < setting.clients) & (true < 200 + setting.impostors)
    even, tasks = claimed[kept] % 2 == 0, frozen.pairs[setting.pairs]
    decisions: dict[str, dict[str, Decisions]] = {name: {} for name in (A, B, *TWINS)}
    for task in tasks:
        a, b = (results.decisions[name][task.name].levels[kept] for name in (A, B))
        levels = a, b, np.where(even, a, b), np.where(even, b, a)
        for name, row in zip(decisions, levels, strict=True):
            decisions[name][task.name] = Decisions(row, np.empty((1, 0)))
    return _results(tasks, table[kept], decisions)


def intervals(
    results: Results, confidence: float = 0.95, replicates: int = 500, seed: int = 0
) -> dict[tuple[str, str, str], tuple[Any, Any, Any]]:
    """Every method's (estimate, low, high) for one trial, by quantity, place on the EPC and method.

    The quantities are ``"HTER"`` (of B), ``"difference"`` (A - B), ``"null"`` (between the twins)
    and ``"gain"``. The places are alpha ``"0.5"``, ``"each"`` alpha on its own, ``"all"`` alphas
    at once, and the ``"headline"`` figure. One set of replicates serves them all.

    >>> frozen = Frozen(Population(10).draw(3, 2))
    >>> found = intervals(trial(frozen, frozen.decide(people(1)), Setting("best")))
    >>> estimate, low, high = found["HTER", "0.5", "bootstrap"]
    >>> bool(low < estimate < high)
    True
    """
    z, found = z_value(confidence), {}
    # Without the warnings: the study enters the cases that they name on purpose.
    (observed, drawn, _), _ = replicated(results, [A, B, *TWINS], replicates, seed, False, "hter")
    for quantity, signs, binomial in zip(
        ["HTER", "difference", "null"],
        np.array([[0, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, -1]]),
        _binomial_variances(results),
        strict=True,
    ):
        limits = rate_limits if quantity == "HTER" else _plus_minus
        curve, curves = signs @ observed, np.tensordot(signs, drawn, 1)
        se, middle = curves.std(axis=0, ddof=1), curve[MIDDLE]
        band = band_factor(curves - curve, confidence) * se
        headline = z * curves.mean(axis=1).std(ddof=1)
        for method, variance in binomial.items():
            found[quantity, "0.5", method] = middle, *_plus_minus(middle, z * np.sqrt(variance))
        found[quantity, "0.5", "bootstrap"] = middle, *limits(middle, z * se[MIDDLE])
        found[quantity, "each", "bootstrap"] = curve, *limits(curve, z * se)
        found[quantity, "all", "bootstrap"] = found[quantity, "each", "bootstrap"]
        found[quantity, "all", "band"] = curve, *limits(curve, band)
        found[quantity, "headline", "bootstrap"] = curve.mean(), *limits(curve.mean(), headline)
        if quantity == "HTER":
            tails = np.quantile(curves[:, MIDDLE], [(1 - confidence) / 2, (1 + confidence) / 2])
            found[quantity, "0.5", "symmetric"] = middle, *_plus_minus(middle, z * se[MIDDLE])
            found[quantity, "0.5", "percentile"] = middle, *tails
    headlines = observed[:2].mean(axis=1), drawn[:2].mean(axis=2)
    found["gain", "headline", "bootstrap"] = gain_limits(*headlines, confidence)
    return found


def repeat(
    seeds: Sequence[int], settings: Sequence[str] = tuple(SETTINGS), replicates: int = 500
) -> dict[tuple[str, str, str, str], Floats]:
    """One repetition per seed, as arrays [estimate / low / high, repetition, alpha] under ``KEYS``.

    Seed 0 gives the development set, so it is no test.

    >>> repeat([1, 2], ["best pair"])["best pair", "HTER", "all", "band"].shape
    (3, 2, 19)
    """
    if 0 in seeds or not len(seeds):
        raise ValueError("Give one or more seeds other than 0, which draws the development set.")
    frozen = Frozen(people(0))
    rows: dict[tuple[str, str, str, str], list[Floats]] = {}
    for seed in progress(seeds, "Repeating"):
        results = frozen.decide(people(seed))
        for name in settings:
            found = intervals(trial(frozen, results, SETTINGS[name]), 0.95, replicates, seed)
            for key, row in found.items():
                rows.setdefault((name, *key), []).append(np.reshape(row, (3, -1)))
    return {key: np.stack(row, axis=1) for key, row in rows.items()}


def summarise(repetitions: dict[tuple[str, str, str, str], Floats]) -> pd.DataFrame:
    """Each interval's ``coverage``, its Monte Carlo ``error`` and its mean ``width``.

    The error is the standard error of a mean over the repetitions, about sqrt(c (1 - c) / n). A
    null's false-positive rate is 1 - coverage. The truth comes from the full-size setting with the
    same pairs. ``check`` is the mean of the first two repetitions' upper limits, which lets a test
    tell whether a stored table came from the present code.

    >>> table = summarise(repeat([1, 2], ["best pair"]))
    >>> table.loc[("best pair", "null", "0.5", "paired"), ["truth", "repetitions"]].tolist()
    [0.0, 2.0]
    """
    rows = {}
    for (name, quantity, where, method), (_, low, high) in repetitions.items():
        truth = _truth(repetitions, name, quantity, where)
        inside = (low <= truth) & (truth <= high)
        covered = inside.all(axis=1) if where == "all" else inside.mean(axis=1)
        rows[name, quantity, where, method] = {
            "truth": truth.mean(),
            "coverage": covered.mean(),
            "error": covered.std() / np.sqrt(len(covered)),
            "width": (high - low).mean(),
            "repetitions": len(covered),
            "check": high[:2].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(KEYS)


def stored() -> pd.DataFrame:
    """The full study, as ``benchmarks/coverage_study.py`` wrote it.

    >>> stored().index.names
    FrozenList(['setting', 'quantity', 'where', 'method'])
    """
    return pd.read_csv(STORED, index_col=KEYS, keep_default_na=False).sort_index()


def _truth(repetitions: dict[Any, Floats], name: str, quantity: str, where: str) -> Floats:
    full = next(key for key, value in SETTINGS.items() if value == Setting(SETTINGS[name].pairs))
    if quantity == "gain":
        difference, hter = (_truth(repetitions, name, q, where) for q in ("difference", "HTER"))
        return -difference / hter
    mean = repetitions[full, quantity, where, "bootstrap"][0].mean(axis=0)
    return np.zeros_like(mean) if quantity == "null" else mean


def _binomial_variances(results: Results) -> list[dict[str, float]]:
    """At alpha 0.5, the variances of ``significance`` for B, for A - B and between the twins."""
    is_client = next(results.levels(A))[1]
    accepted = [
        np.stack([row.levels for row in results.decisions[name].values()]) > MIDDLE
        for name in (A, B, *TWINS)
    ]
    nc, ni = (len(accepted[0]) * np.count_nonzero(k) for k in (is_client, ~is_client))

    def shares(events: Any) -> tuple[float, float]:
        clients = np.count_nonzero(events[:, is_client])
        return (np.count_nonzero(events) - clients) / ni, clients / nc

    a, b, one, other = (hter_variance(*shares(row != is_client), ni, nc) for row in accepted)
    impostors, clients = shares(accepted[0] != accepted[1])  # the twins disagree just there too
    paired = impostors / (4 * ni) + clients / (4 * nc)
    differences = [{"independent": both, "paired": paired} for both in (a + b, one + other)]
    return [{"binomial": b}, *differences]


def _plus_minus(estimate: Any, reach: Any) -> tuple[Any, Any]:
    return estimate - reach, estimate + reach


def _results(tasks: Sequence[Task], table: pd.DataFrame, decisions: Any) -> Results:
    """Results on these accesses. The ids are kept as numbers too, for ``trial`` to choose by."""
    if "claimed" not in table:
        ids = {name: table[f"{name}_id"].astype("category") for name in ("claimed", "true")}
        numbers = {k: v.cat.categories.astype(int)[v.cat.codes] for k, v in ids.items()}
        table = table[ID_COLUMNS].assign(**numbers)
    splits = [Split(table, table)]
    pairs = [Task(task.name, task.experts, splits, task.kind) for task in tasks]
    return Results(Benchmark(LABEL, pairs), INNER, decisions)
