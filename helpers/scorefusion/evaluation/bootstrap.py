"""Intervals and tests that resample people, not accesses. ``docs/intervals.md`` has the method.

One replicate draws the clients with replacement, and separately those who are only impostors. A
client access then counts as often as its client was drawn; an impostor access, as often as its
claimed client times as often as its impostor. One draw serves every task, alpha and system. Fitted
models and thresholds stay fixed, so the luck of the development data is left out.

Equal ids are one person, in whichever task or role. Where an access has one id, that person alone
is drawn; where it has none, the access itself. ``attrs["resampled"]`` of each result says which.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import norm

from scorefusion.datasets.splits import Task
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import z_value
from scorefusion.scores.labels import as_ids
from scorefusion.scores.metrics import is_inner
from scorefusion.scores.table import ID_COLUMNS, Floats, Ints, bona_fide

# Each kind of unit is drawn among its own. Unit 0 stands in for an unknown id, and has weight 1.
_KINDS = ["nobody", "clients", "impostors", "client accesses", "impostor accesses"]
_BLOCK = 500_000  # weights held in memory at once


class Replicates(NamedTuple):
    """Pooled HTERs, ``observed[system, alpha]`` and ``drawn[system, replicate, alpha]``."""

    observed: Floats
    drawn: Floats
    resampled: str


def bootstrap_interval(
    results: Results,
    system: str,
    confidence: float = 0.95,
    *,
    replicates: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """A system's pooled HTER at each alpha, with an interval and a simultaneous band.

    ``se`` is the standard deviation of the replicates. A small rate is skewed, so the limits are
    set on the logit scale: logit(HTER) -+ z se / (HTER (1 - HTER)). The band widens z until that
    share of the replicates stays inside at all alphas strictly between 0 and 1 at once. With no
    errors there is nothing to resample, and the interval has no width.

    >>> interval = bootstrap_interval(_example(), "a")
    >>> interval[["hter", "se", "low", "high"]].round(1), interval.attrs["resampled"]
    (   hter   se  low  high
    0   0.2  0.1  0.1   0.4, '10 clients and 2 impostors')
    """
    (hter,), (drawn,), resampled = resample(results, [system], replicates, seed)
    se = drawn.std(axis=0, ddof=1)
    low, high = rate_limits(hter, z_value(confidence) * se)
    reach = band_factor((drawn - hter)[:, _inner(results)], confidence) * se
    band_low, band_high = rate_limits(hter, reach)
    table = pd.DataFrame({"system": system, "alpha": results.alphas, "hter": hter, "se": se})
    table = table.assign(low=low, high=high, band_low=band_low, band_high=band_high)
    table.attrs["resampled"] = resampled
    return table


def bootstrap_test(
    results: Results,
    a: str,
    b: str,
    confidence: float = 0.95,
    *,
    replicates: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """Test HTER(a) - HTER(b) at each alpha: difference -+ z se, with se from paired replicates.

    The columns are those of ``hter_test``, and a band that is simultaneous over the alphas
    strictly between 0 and 1. A negative ``difference`` favours ``a``.

    >>> bootstrap_test(_example(), "a", "b")[["difference", "low", "high", "significant"]].round(1)
       difference  low  high  significant
    0        -0.2 -0.4  -0.0         True
    """
    observed, drawn, resampled = resample(results, [a, b], replicates, seed)
    difference, differences = observed[0] - observed[1], drawn[0] - drawn[1]
    table = pd.DataFrame({"alpha": results.alphas, "difference": difference})
    table = table.assign(**_symmetric(difference, differences, confidence))
    reach = band_factor((differences - difference)[:, _inner(results)], confidence) * table["se"]
    table["significant"] = (table["low"] > 0) | (table["high"] < 0)
    table = table.assign(band_low=difference - reach, band_high=difference + reach)
    table.attrs["resampled"] = resampled
    return table


def bootstrap_headline(
    results: Results,
    a: str,
    b: str | None = None,
    confidence: float = 0.95,
    *,
    replicates: int = 2000,
    seed: int = 0,
) -> pd.Series:
    """The headline figure of ``a``, or that of ``a`` minus that of ``b``, with its interval.

    ``p`` tests ``estimate`` against zero. With ``b`` there is also ``gain`` = 1 - a / b. Its
    limits are Fieller's: all g for which a - (1 - g) b is within z se of zero. They are -inf and 1
    when b itself cannot be told from zero.

    >>> bootstrap_headline(_example(), "a", "b")[["estimate", "gain"]].to_dict()
    {'estimate': -0.2, 'gain': 0.5}
    """
    observed, drawn, resampled = resample(results, [a] if b is None else [a, b], replicates, seed)
    observed, drawn = (hter[..., _inner(results)].mean(axis=-1) for hter in (observed, drawn))
    if b is None:
        row = {"estimate": observed[0], **_symmetric(observed[0], drawn[0], confidence)}
        row["low"], row["high"] = rate_limits(observed[0], z_value(confidence) * row["se"])
    else:
        difference = observed[0] - observed[1]
        row = {"estimate": difference, **_symmetric(difference, drawn[0] - drawn[1], confidence)}
        row["gain"], row["gain_low"], row["gain_high"] = gain_limits(observed, drawn, confidence)
    summary = pd.Series({name: float(value) for name, value in row.items()})
    summary.attrs["resampled"] = resampled
    return summary


def resample(
    results: Results, systems: Sequence[str], replicates: int = 2000, seed: int = 0
) -> Replicates:
    """The systems' pooled HTERs: FAR = sum w FA / sum w NI over claimed x true cells, FRR alike.

    >>> resample(_example(), ["a", "b"], replicates=5).drawn.shape
    (2, 5, 1)
    """
    if replicates < 2:
        raise ValueError(f"A standard error takes at least 2 replicates, not {replicates}.")
    counts, (first, second), kinds, sizes = _cells(results, systems)
    shape = len(systems), 2, len(results.alphas) + 1, -1
    plain = counts.sum(axis=1).reshape(shape)
    streams = np.random.default_rng(seed).spawn(len(_KINDS))
    step, blocks = max(8, _BLOCK // len(first)), [_hter(plain)]
    for done in range(0, replicates, step):
        weights = np.ones((len(kinds), min(step, replicates - done)))
        for kind in set(kinds[1:]):
            size = sizes[kinds == kind]
            times = streams[kind].multinomial(size.sum(), size / size.sum(), weights.shape[1])
            weights[kinds == kind] = (times / size).T
        totals = (counts @ (weights[first] * weights[second])).reshape(shape)
        # A draw from very few people can miss a class altogether: it keeps its observed rate.
        blocks.append(_hter(np.where(totals.any(axis=2, keepdims=True), totals, plain)))
    hter = np.concatenate(blocks, axis=1)
    numbers = np.bincount(kinds, sizes).astype(int)
    drawn = [f"{n:,} {name}" for n, name in zip(numbers[1:], _KINDS[1:], strict=False) if n]
    return Replicates(hter[:, 0], hter[:, 1:], " and ".join(drawn))


def rate_limits(rate: Any, reach: Any) -> tuple[Any, Any]:
    """``rate -+ reach``, taken on the logit scale: logit(rate) -+ reach / (rate (1 - rate)).

    >>> np.round(rate_limits(0.01, 0.01), 3)
    array([0.004, 0.027])
    """
    half = _ratio(reach, rate * (1 - rate))
    low, high = expit(logit(rate) - half), expit(logit(rate) + half)
    return np.minimum(low, rate), np.maximum(high, rate)


def band_factor(deviations: Floats, confidence: float) -> float:
    """The quantile, over replicates (rows), of the largest |deviation| / se in a row; at least z.

    >>> round(band_factor(np.random.default_rng(0).normal(size=(9999, 19)), 0.95), 1)
    3.0
    """
    largest = _ratio(np.abs(deviations), deviations.std(axis=0, ddof=1)).max(axis=1)
    return max(float(np.quantile(largest, confidence)), z_value(confidence))


def gain_limits(observed: Floats, drawn: Floats, confidence: float) -> tuple[float, float, float]:
    """1 - a / b and its Fieller limits, from ``observed`` = (a, b) and a row of replicates of each.

    >>> np.round(gain_limits(np.array([1, 2]), np.array([[0.9, 1, 1.1], [2, 2, 2]]), 0.95), 2)
    array([0.5, 0.4, 0.6])
    """
    a, b = observed
    (aa, ab), (_, bb) = np.outer(observed, observed) - z_value(confidence) ** 2 * np.cov(drawn)
    gain = 1 - a / b if b else -np.inf if a else 0.0
    if bb <= 0:
        return gain, -np.inf, 1.0
    root = np.sqrt(max(ab**2 - aa * bb, 0))
    return gain, min(1 - (ab + root) / bb, gain), max(1 - max(ab - root, 0) / bb, gain)


def _inner(results: Results) -> Any:
    """The alphas strictly between 0 and 1, or all of them if there are no others."""
    inside = is_inner(results.alphas)
    return inside if inside.any() else ~inside


def _ratio(top: Any, bottom: Any) -> Any:
    """top / bottom, or 0 where the bottom is zero but for rounding."""
    return top / np.where(bottom > 1e-14, bottom, np.inf)


def _symmetric(estimate: Any, drawn: Floats, confidence: float) -> dict[str, Any]:
    se = drawn.std(axis=0, ddof=1)
    reach, p = z_value(confidence) * se, 2 * norm.sf(np.abs(estimate) / np.maximum(se, 1e-14))
    return {"se": se, "low": estimate - reach, "high": estimate + reach, "p": p}


def _hter(totals: Floats) -> Floats:
    """From weighted accesses [system, class, level, draw] to HTERs [system, draw, alpha]."""
    below = totals.cumsum(axis=2)
    rejected = below[:, :, :-1] / below[:, :, -1:]
    return ((1 - rejected[:, 0] + rejected[:, 1]) / 2).transpose(0, 2, 1)


def _cells(results: Results, systems: Sequence[str]) -> tuple[Any, Any, Ints, Ints]:
    """Accesses counted by (system, class, level) and cell; each cell's two units; and each unit's
    kind and size. Nameless accesses with the same decisions are one unit, to save drawing each."""
    for name in systems:
        next(results.levels(name))  # names an unknown system
    groups = _same_accesses(results.benchmark.tasks)
    levels = [
        np.array([[results.decisions[system][task].levels for task in tasks] for system in systems])
        for _, tasks in groups
    ]
    everyone = pd.concat([ids for ids, _ in groups])
    ends = np.cumsum([0, *(len(ids) for ids, _ in groups)])
    parts = [slice(*pair) for pair in pairwise(ends)]
    is_client = everyone["is_client"].to_numpy(dtype=int)
    first, second, people = _people(everyone)
    kinds, sizes = [people], [np.ones(len(people), dtype=int)]
    for part, level in zip(parts, levels, strict=True):
        if (nameless := first[part] + second[part] == 0).any():
            table = pd.DataFrame(np.vstack([is_client[part], *level]).T[nameless])
            alike = table.groupby(list(table))
            first[part][nameless] = sum(map(len, kinds)) + alike.ngroup()
            kinds.append(4 - alike[0].first().to_numpy())
            sizes.append(alike.size().to_numpy())
    units = sum(map(len, kinds))
    cell, pairs = pd.factorize(first * units + second, sort=True)
    shape = len(results.alphas) + 1, len(pairs)
    counts = sum(
        _counts(level, is_client[part], cell[part], *shape)
        for part, level in zip(parts, levels, strict=True)
    )
    return counts, divmod(pairs, units), np.concatenate(kinds), np.concatenate(sizes)


def _counts(levels: Ints, is_client: Ints, cell: Ints, depth: int, cells: int) -> Any:
    """From levels[system, task, access] to a sparse table of (system, class, level) by cell."""
    blocks = []
    for level in levels:
        task, access = np.nonzero(level)  # most are rejected at every alpha: count those at once
        at_zero = len(level) - np.bincount(access, minlength=len(cell))
        rows = np.append(is_client * depth, is_client[access] * depth + level[task, access])
        entries = np.append(at_zero, np.ones(len(access))), (rows, np.append(cell, cell[access]))
        blocks.append(sparse.csc_array(entries, (2 * depth, cells)))
    return sparse.vstack(blocks, format="csc")


def _same_accesses(tasks: Sequence[Task]) -> list[tuple[pd.DataFrame, list[str]]]:
    """The ids and labels of each distinct list of evaluation accesses, and its tasks' names."""
    groups: list[tuple[pd.DataFrame, list[str]]] = []
    seen: dict[tuple[int, ...], list[str]] = {}
    for task in tasks:
        key = tuple(id(split.evaluation) for split in task.splits)
        if key not in seen:
            parts = [t.reindex(columns=ID_COLUMNS)[bona_fide(t)] for _, t in task.splits]
            ids = pd.concat(parts, ignore_index=True)
            seen[key] = next((names for other, names in groups if other.equals(ids)), [])
            if not seen[key]:
                groups.append((ids, seen[key]))
        seen[key].append(task.name)
    return groups


def _people(ids: pd.DataFrame) -> tuple[Ints, Ints, Ints]:
    """The unit numbers of each access's client and impostor, and the kind of each unit."""
    is_client = ids["is_client"].to_numpy(dtype=bool)
    roles = as_ids(ids["claimed_id"]).append(as_ids(ids["true_id"]).where(~is_client))
    codes = pd.factorize(roles, sort=True)[0].reshape(2, -1) + 1
    for role, among in zip(codes, [is_client, ~is_client], strict=True):
        if np.count_nonzero(pd.unique(role[among])) < 2:  # one name alone shows no spread
            role[:] = 0
    present = np.bincount(codes.ravel()) > 0
    present[0] = True
    claimed, true = (present.cumsum() - 1)[codes]
    kinds = np.full(present.sum(), 2)
    kinds[claimed], kinds[0] = 1, 0
    return claimed, np.where(true == claimed, 0, true), kinds


def _example() -> Results:
    """For the examples: ten clients, of whom system a rejects four and b eight."""
    from scorefusion.datasets.splits import Benchmark, Split
    from scorefusion.evaluation.results import Decisions
    from scorefusion.scores.table import score_table

    clients = list("0123456789")
    table = score_table(clients + ["0", "1"], clients + ["x", "y"], np.arange(12) < 10, {})
    decisions = {
        name: {"t": Decisions((np.arange(12) < accepted).astype(int), np.zeros((1, 1)))}
        for name, accepted in [("a", 6), ("b", 2)]
    }
    task = Task("t", [], [Split(table, table)])
    return Results(Benchmark("Invented decisions", [task]), np.array([0.5]), decisions)
