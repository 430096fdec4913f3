"""Intervals over people for any metric of plain arrays of scores."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scorefusion.evaluation import cautions
from scorefusion.evaluation.draws import Draws, bundled, people
from scorefusion.evaluation.significance import z_value
from scorefusion.scores.labels import as_ids, as_labels
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Floats

Metric = Callable[[Floats, Floats], Any]


class Interval(NamedTuple):
    """A value with its limits: floats, or arrays if the metric gives several numbers."""

    estimate: Any
    low: Any
    high: Any


def interval(
    metric: Metric,
    scores: ArrayLike,
    is_client: ArrayLike,
    claimed_id: ArrayLike | None = None,
    true_id: ArrayLike | None = None,
    confidence: float = 0.95,
    *,
    replicates: int = 400,
    seed: int = 0,
) -> Interval:
    """``metric(client scores, impostor scores)``, with percentile limits from resampling people.

    Each replicate calls the metric once, so a metric that returns several numbers is cheaper than
    several calls. Missing ids, few people and few errors give an ``IntervalWarning``.

    >>> from scorefusion import eer
    >>> claimed, true = np.indices((100, 100)).reshape(2, -1)
    >>> scores = np.random.default_rng(0).normal(size=10_000) + (claimed == true)
    >>> estimate, low, high = interval(eer, scores, claimed == true, claimed, true)
    >>> 0.1 < low < estimate < high < 0.4
    True
    """
    ids = is_client, claimed_id, true_id
    return _percentiles(metric, {"scores": scores}, ids, confidence, replicates, seed)


def paired_interval(
    metric: Metric,
    a: ArrayLike,
    b: ArrayLike,
    is_client: ArrayLike,
    claimed_id: ArrayLike | None = None,
    true_id: ArrayLike | None = None,
    confidence: float = 0.95,
    *,
    replicates: int = 400,
    seed: int = 0,
) -> Interval:
    """The metric of scores ``a`` minus that of scores ``b``, for the same accesses in one order.

    Both get the same draw of people. The difference is significant if the limits exclude zero. To
    compare at fixed thresholds, subtract each system's threshold and let the metric decide at zero.

    >>> from scorefusion import eer
    >>> claimed, true = np.indices((100, 100)).reshape(2, -1)
    >>> scores = np.random.default_rng(0).normal(size=10_000) + (claimed == true)
    >>> paired_interval(eer, scores, 2 * scores, claimed == true, claimed, true)
    Interval(estimate=0.0, low=0.0, high=0.0)
    """
    ids = is_client, claimed_id, true_id
    return _percentiles(metric, {"a": a, "b": b}, ids, confidence, replicates, seed)


def _percentiles(
    metric: Metric,
    given: dict[str, ArrayLike],
    ids: tuple[Any, Any, Any],
    confidence: float,
    replicates: int,
    seed: int,
) -> Interval:
    z_value(confidence)  # refuses a percentage
    table = _table(given, *ids)
    accesses, kinds = people(table)
    classes = accesses.is_client, ~accesses.is_client
    systems = [[table[name].to_numpy()[rows] for rows in classes] for name in given]
    said = []
    for client, impostor in systems:
        ranked = SortedScores(client, impostor, lowest=np.inf)
        said += cautions.of_errors(*ranked.errors(ranked.eer_threshold()), "the EER rests on")
    said = cautions.of_people(accesses) + said
    accesses, kinds = bundled(accesses, kinds)
    parts = [accesses.at(rows) for rows in classes]

    def value(rows: list[Any]) -> Floats:
        one, *other = (
            np.asarray(metric(client[rows[0]], impostor[rows[1]]), dtype=float)
            for client, impostor in systems
        )
        return one - other[0] if other else one

    everyone = [np.arange(len(part.first)) for part in parts]
    draws, estimate, drawn = Draws(kinds, replicates, seed), value(everyone), []
    with warnings.catch_warnings(action="ignore"):  # the estimate has given the metric's warnings
        for weights in (row for block in draws for row in block.T.astype(np.int32, order="C")):
            times = [weights[part.first] * weights[part.second] for part in parts]
            # A draw from very few people can miss a class altogether: it keeps its accesses.
            pairs = zip(everyone, times, strict=True)
            drawn.append(value([rows.repeat(n) if n.any() else rows for rows, n in pairs]))
    cautions.warn(said, stacklevel=3)
    rank = max(int((replicates + 1) * (1 - confidence) / 2 + 1e-9), 1)
    low, high = np.sort(drawn, axis=0)[[rank - 1, -rank]]
    limits = estimate, np.minimum(low, estimate), np.maximum(high, estimate)
    return Interval(*(limit if estimate.ndim else float(limit) for limit in limits))


def _table(scores: dict[str, ArrayLike], labels: Any, claimed: Any, true: Any) -> pd.DataFrame:
    """The arrays side by side, by position. An access with a masked score is left out."""
    is_client = as_labels(labels)
    columns: dict[str, Any] = {**scores, "claimed_id": claimed, "true_id": true}
    for name, values in columns.items():
        if values is not None and np.shape(values) != is_client.shape:
            raise ValueError(
                f"{name} has shape {np.shape(values)}, for {len(is_client):,} labels: "
                "give one value for each access."
            )
    masked = np.any([np.ma.getmaskarray(np.ma.asarray(y)) for y in scores.values()], axis=0)
    for name, values in columns.items():
        if values is not None:
            columns[name] = np.asarray(values, dtype=float) if name in scores else as_ids(values)
    return pd.DataFrame({"is_client": is_client, **columns})[~masked]
