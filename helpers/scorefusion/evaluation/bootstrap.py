"""Intervals and tests that resample people, not accesses. ``docs/intervals.md`` has the method.

Each replicate sets the thresholds again on its own draw of the development people, so a comparison
is one of methods. With ``thresholds=False`` it is about these very thresholds, on other people.
``attrs["resampled"]`` of a result says who was drawn. Where no interval can be vouched for, as
without ids, the limits are NaN and an ``IntervalWarning`` says why.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from scorefusion.evaluation.limits import (
    IntervalWarning,
    NoInterval,
    Support,
    rate_limits,
    say_why,
    t_value,
    unseen_clients,
)
from scorefusion.evaluation.replicates import MANY_CLIENTS, Bootstrap
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import z_value
from scorefusion.scores.metrics import is_inner
from scorefusion.scores.table import Floats


def bootstrap_test(
    results: Results, a: str, b: str, confidence: float = 0.95, **options: Any
) -> pd.DataFrame:
    """Test whether two systems differ at each alpha, by a paired bootstrap over people.

    Each replicate draws clients and impostors with replacement, sets both systems' thresholds again
    on the drawn development scores, and pools their errors on the drawn evaluation scores.

        difference = HTER(a) - HTER(b),  se = its standard deviation over the replicates
        interval = difference -+ t se

    Parameters
    ----------
    results : Results
        What ``run`` returned, for tables that have ``claimed_id`` and ``true_id``.
    a, b : str
        The two systems' names. A negative difference favours ``a``.
    confidence : float
    **options
        ``measure="wer"`` tests the WER. ``thresholds=False`` keeps the thresholds, and so speaks of
        these fitted systems and not of their methods. Also ``replicates`` (2,000) and ``seed``.

    Returns
    -------
    DataFrame
        For each ``alpha``: ``difference``, ``se``, ``low``, ``high``, ``p`` and ``significant``.
        ``band_low`` and ``band_high`` hold at all alphas between 0 and 1 at once.

    Examples
    --------
    >>> import scorefusion as sf
    >>> from scorefusion.datasets.simulator import Population
    >>> simulated = sf.folds(Population(clients=40).draw(client_accesses=3, impostors=9))
    >>> pair = sf.Task("pair", ["FH-MLP", "PAC-GMM"], simulated)
    >>> results = sf.run(sf.Benchmark("Simulated", [pair]), ["F-mean", "orig-mean"], [0.5])
    >>> sf.bootstrap_test(results, "F-mean", "orig-mean", replicates=200)["significant"].tolist()
    [False]
    """
    sample = resample(results, [a, b], **options)
    difference = sample.observed[a] - sample.observed[b]
    drawn = sample.drawn[a] - sample.drawn[b]
    tested = _tested(difference, drawn, confidence, sample)
    table = pd.DataFrame({"alpha": results.alphas, "difference": difference, **tested})
    table["significant"] = (table["low"] > 0) | (table["high"] < 0)
    reach = (table["high"] - difference) * _band_factor(drawn - difference, results, confidence)
    table["band_low"] = difference - reach
    table["band_high"] = difference + reach
    return _vouched_for(table, sample)


class Replicates(NamedTuple):
    """Each system's pooled HTERs or WERs: ``observed[alpha]`` and ``drawn[replicate, alpha]``."""

    observed: dict[str, Floats]
    drawn: dict[str, Floats]
    frr_weight: Floats
    one_access: float  # what one false rejection adds to a pooled HTER
    support: Support
    who: str
    shaky: Any  # the alphas that get no interval of their own


def resample(
    results: Results,
    systems: Sequence[str],
    replicates: int = 2000,
    seed: int = 0,
    *,
    thresholds: bool = True,
    measure: str = "hter",
) -> Replicates:
    """The systems' pooled HTERs or WERs, from FAR = sum w FA / sum w NI and FRR alike."""
    if measure not in ("hter", "wer"):
        raise ValueError(f"measure is 'hter' or 'wer', not {measure!r}.")
    frr_weight = 1 - results.alphas if measure == "wer" else np.full(len(results.alphas), 0.5)

    def error(far: Any, frr: Any) -> Floats:
        return np.asarray((1 - frr_weight) * far + frr_weight * frr)

    curves = {name: results.epc(name) for name in systems}
    observed = {name: error(curve["far"], curve["frr"]) for name, curve in curves.items()}
    settings = replicates, seed, thresholds
    try:
        if settings not in results.resamplings:
            results.resamplings[settings] = Bootstrap(results, *settings)
        bootstrap = results.resamplings[settings]
        drawn = {name: error(*bootstrap.rates(name)) for name in systems}
        support = bootstrap.draws.support
        who = bootstrap.draws.description
        shaky = bootstrap.shaky_alphas(systems)
    except NoInterval as reason:
        say_why(reason)
        drawn = dict.fromkeys(systems, np.full((2, len(frr_weight)), np.nan))
        support = Support(np.nan, np.nan, np.ones((0, 2), dtype=int))
        who = ""
        shaky = False
    one_access = 0.5 / curves[systems[0]]["nc"][0]
    return Replicates(observed, drawn, frr_weight, one_access, support, who, shaky)


def bootstrap_interval(
    results: Results, system: str, confidence: float = 0.95, **options: Any
) -> pd.DataFrame:
    """A system's pooled ``hter`` or ``wer`` by alpha, with an interval and a simultaneous band.

    ``se`` is the standard deviation of the replicates. The band is as wide as it takes for that
    share of them to stay inside at all alphas strictly between 0 and 1 at once. The ``options``
    are those of ``bootstrap_test``.
    """
    sample = resample(results, [system], **options)
    error = sample.observed[system]
    drawn = sample.drawn[system]
    measure = options.get("measure", "hter")
    table = pd.DataFrame({"system": system, "alpha": results.alphas, measure: error})
    table["se"] = drawn.std(axis=0, ddof=1)
    band = _band_factor(drawn - error, results, confidence)
    for prefix, factor in {"": 1, "band_": band}.items():
        limits = _limits(error, drawn, sample.frr_weight, confidence, sample.support, factor)
        table[f"{prefix}low"], table[f"{prefix}high"] = limits
    return _vouched_for(table, sample)


def bootstrap_headline(
    results: Results, a: str, b: str | None = None, confidence: float = 0.95, **options: Any
) -> pd.Series:
    """The mean HTER of ``a``, or that of ``a`` minus that of ``b``, with its interval.

    The mean is over the alphas strictly between 0 and 1, and the ``options`` are those of
    ``bootstrap_test``. ``p`` tests ``estimate`` against zero. With ``b`` there is also
    ``gain`` = 1 - a / b, with Fieller's limits: all g for which a - (1 - g) b is within t se of
    zero. They are -inf and 1 when b itself cannot be told from zero.
    """
    sample = resample(results, [a] if b is None else [a, b], **options)
    inner = _inner(results)
    observed: dict = {name: errors[inner].mean() for name, errors in sample.observed.items()}
    drawn: dict = {name: errors[:, inner].mean(axis=1) for name, errors in sample.drawn.items()}
    estimate = observed[a] - observed.get(b, 0)
    differences = drawn[a] - drawn.get(b, 0)
    row = {"estimate": estimate, **_tested(estimate, differences, confidence, sample)}
    if b is None:
        row["se"] = drawn[a].std(ddof=1)
        weight = sample.frr_weight[inner].mean()
        row["low"], row["high"] = _limits(estimate, drawn[a], weight, confidence, sample.support)
    else:
        allowance = row["se"] ** 2 - differences.var(ddof=1)
        covariance = np.cov(drawn[a], drawn[b]) + np.eye(2) * allowance / 2
        t = (row["high"] - estimate) / row["se"]
        gain = gain_limits(np.array([observed[a], observed[b]]), t**2 * covariance)
        row["gain"], row["gain_low"], row["gain_high"] = gain
    summary = pd.Series(row, dtype=float)
    summary.attrs["resampled"] = sample.who
    return summary


def gain_limits(observed: Floats, reach: Floats) -> tuple[float, float, float]:
    """1 - a / b and its Fieller limits, from ``observed`` = (a, b) and t^2 times their covariance.

    >>> np.round(gain_limits(np.array([1, 2]), np.diag([0.04, 0])), 2)
    array([0.5, 0.4, 0.6])
    """
    a, b = observed
    if not b:
        return -np.inf if a else 0.0, -np.inf, 1.0
    (aa, ab), (_, bb) = np.outer(observed, observed) - reach
    if bb <= 0:
        return 1 - a / b, -np.inf, 1.0
    root = np.sqrt(np.maximum(ab**2 - aa * bb, 0))
    return 1 - a / b, 1 - (ab + root) / bb, 1 - np.maximum(ab - root, 0) / bb


def _tested(estimate: Any, drawn: Floats, confidence: float, sample: Replicates) -> dict[str, Any]:
    # Systems that happen to agree are not certain to, so se is at least one disagreement's worth.
    se = np.maximum(drawn.std(axis=0, ddof=1), sample.one_access)
    people = sample.support.people(drawn)
    reach = t_value(confidence, people) * se
    p = 2 * stats.t.sf(np.abs(estimate) / se * np.sqrt(1 - 1 / people), people - 1)
    return {"se": se, "low": estimate - reach, "high": estimate + reach, "p": p}


def _limits(
    error: Any, drawn: Floats, frr_weight: Any, confidence: float, support: Support, widen: Any = 1
) -> tuple[Any, Any]:
    """The limits of a rate. The upper one allows for unseen clients who are always rejected."""
    people = support.people(drawn)
    reach = widen * t_value(confidence, people) * drawn.std(axis=0, ddof=1)
    low, high = rate_limits(error, reach, confidence, people)
    unseen = unseen_clients(confidence)
    with_failing = error + frr_weight * unseen / (support.clients + unseen)
    return low, with_failing.clip(high, 1)


def _band_factor(deviations: Floats, results: Results, confidence: float) -> float:
    """How much wider than an interval a band must be: from each replicate's largest deviation."""
    z = z_value(confidence)
    deviations = deviations[:, _inner(results)]
    se = deviations.std(axis=0, ddof=1)
    largest = (np.abs(deviations) / np.where(se > 1e-14, se, np.inf)).max(axis=1)
    return np.maximum(np.quantile(largest, confidence) / z, 1)


def _vouched_for(table: pd.DataFrame, sample: Replicates) -> pd.DataFrame:
    table.attrs["resampled"] = sample.who
    if np.any(sample.shaky):
        message = (
            f"With under {MANY_CLIENTS} development clients, intervals are given only for an alpha "
            "above 0.2. For a system with F-Norm, it must lie between 0.3 and 0.7."
        )
        warnings.warn(message, IntervalWarning, stacklevel=3)
        table.loc[sample.shaky, table.filter(regex="low|high|^p$").columns] = np.nan
        table.loc[sample.shaky, table.filter(["significant"]).columns] = False
    return table


def _inner(results: Results) -> Any:
    """The alphas strictly between 0 and 1, or all of them if there are no others."""
    inside = is_inner(results.alphas)
    return inside if inside.any() else ~inside
