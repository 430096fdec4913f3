"""Intervals and tests that resample people, not accesses. ``docs/intervals.md`` has the method.

``attrs["resampled"]`` of each result says what was drawn. In the cases where an interval is known
to be too narrow, there is an ``IntervalWarning``. Fitted models always stay fixed; for thresholds:

``thresholds=True``
    Each replicate searches them again, on its own draw of the development people. Use this to say
    that one method beats another. Thresholds from a formula stay fixed, and an HTER then warns.
``thresholds=False``
    They stay fixed. The interval is about these fitted systems, on other people.
``thresholds=None``, the default
    As ``False``, but a comparison of systems with searched thresholds warns.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import norm

from scorefusion.datasets.splits import Task
from scorefusion.evaluation.cautions import warn
from scorefusion.evaluation.replicates import Replicates, replicated
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import z_value
from scorefusion.scores.metrics import is_inner
from scorefusion.scores.table import Floats


def bootstrap_interval(
    results: Results,
    system: str,
    confidence: float = 0.95,
    *,
    replicates: int = 2000,
    seed: int = 0,
    thresholds: bool | None = None,
) -> pd.DataFrame:
    """A system's pooled HTER at each alpha, with an interval and a simultaneous band.

    ``se`` is the standard deviation of the replicates. A small rate is skewed, so the limits are
    set on the logit scale: logit(HTER) -+ z se / (HTER (1 - HTER)). The band widens z until that
    share of the replicates stays inside at all alphas strictly between 0 and 1 at once. With no
    errors there is nothing to resample, and the interval has no width.

    >>> interval = bootstrap_interval(_example(), "a")
    >>> interval[["hter", "low", "high"]].round(1), interval.attrs["resampled"]
    (   hter  low  high
    0   0.2  0.1   0.3, '100 clients and 100 impostors')
    """
    (hter,), (drawn,), resampled = _warned(results, [system], replicates, seed, thresholds, "hter")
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
    thresholds: bool | None = None,
    measure: str = "hter",
) -> pd.DataFrame:
    """Test HTER(a) - HTER(b) at each alpha: difference -+ z se, with se from paired replicates.

    The columns are those of ``hter_test``, and a band that is simultaneous over the alphas
    strictly between 0 and 1. A negative ``difference`` favours ``a``. ``measure="wer"`` tests
    the difference in WER instead.

    >>> bootstrap_test(_example(), "a", "b")[["difference", "low", "high", "significant"]].round(1)
       difference  low  high  significant
    0        -0.2 -0.3  -0.1         True
    """
    observed, drawn, resampled = _warned(results, [a, b], replicates, seed, thresholds, measure)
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
    thresholds: bool | None = None,
    measure: str = "hter",
) -> pd.Series:
    """The mean HTER of ``a``, or that of ``a`` minus that of ``b``, with its interval.

    The mean is over the alphas strictly between 0 and 1. ``measure="wer"`` gives the mean WER.
    ``p`` tests ``estimate`` against zero. With ``b`` there is also ``gain`` = 1 - a / b. Its
    limits are Fieller's: all g for which a - (1 - g) b is within z se of zero. They are -inf and 1
    when b itself cannot be told from zero.

    >>> bootstrap_headline(_example(), "a", "b")[["estimate", "gain"]].round(2).to_dict()
    {'estimate': -0.2, 'gain': 0.5}
    """
    systems = [a] if b is None else [a, b]
    observed, drawn, resampled = _warned(results, systems, replicates, seed, thresholds, measure)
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
    results: Results,
    systems: Sequence[str],
    replicates: int = 2000,
    seed: int = 0,
    *,
    thresholds: bool | None = None,
    measure: str = "hter",
) -> Replicates:
    """The systems' pooled HTERs or WERs, from FAR = sum w FA / sum w NI and FRR alike.

    >>> resample(_example(), ["a", "b"], replicates=5).drawn.shape
    (2, 5, 1)
    """
    return _warned(results, systems, replicates, seed, thresholds, measure)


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


def _warned(results: Results, *request: Any) -> Replicates:
    found, cautions = replicated(results, *request)
    warn(cautions, stacklevel=3)
    return found


def _example() -> Results:
    """For the examples: 100 clients and 100 impostors. System a errs on 20 of each, b on 40."""
    from scorefusion.datasets.splits import Benchmark, Split
    from scorefusion.evaluation.results import Fused
    from scorefusion.scores.table import score_table

    people = np.arange(200)
    is_client, unsearched = people < 100, np.full(200, np.nan)
    table = score_table(people % 100, people, is_client, {})
    accepted = {"a": is_client ^ (people % 100 < 20), "b": is_client ^ (people % 100 < 40)}
    fused = {
        name: {"t": Fused(rows.astype(float), np.zeros((1, 1)), unsearched)}
        for name, rows in accepted.items()
    }
    task = Task("t", [], [Split(table, table)])
    return Results.of(Benchmark("Invented decisions", [task]), np.array([0.5]), fused)
