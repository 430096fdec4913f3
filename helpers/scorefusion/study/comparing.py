"""Intervals, tests, and a plain statement of which differences are significant."""

from numbers import Integral, Real
from typing import Any

import pandas as pd

from scorefusion.evaluation.bootstrap import bootstrap_headline, bootstrap_interval
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.workers import progress
from scorefusion.rules.systems import PKI, RECOMMENDED
from scorefusion.scores.table import bona_fide
from scorefusion.study.checking import evaluated
from scorefusion.study.fitting import BASELINE
from scorefusion.study.report import Report

# Fixed before any scores are seen: each paper's main claim, and the course's own.
QUESTIONS = [("margin-mean", "orig-mean"), (PKI, "orig-svm"), (RECOMMENDED, PKI)]
FEWEST_ACCESSES, FEWEST_PEOPLE = 30, 10
UNCLEAR, UNTESTED = "not significant", "too few data"
_DIFFERENCE = ["difference (points)", "low (points)", "high (points)"]


def curves(results: Results, confidence: float, replicates: int) -> pd.DataFrame:
    """Every system's EPC with its counts, and a bootstrap interval at each alpha, as fractions."""
    if not isinstance(confidence, Real) or not 0 < float(confidence) < 1:
        raise ValueError(f"CONFIDENCE is a fraction such as 0.95, not {confidence!r}.")
    if not isinstance(replicates, Integral) or replicates < 2:
        raise ValueError(f"REPLICATES is a whole number such as 2000, not {replicates!r}.")
    intervals = pd.concat(
        bootstrap_interval(results, name, confidence, replicates=replicates)
        for name in progress(results.systems, "Intervals")
    )
    return results.epc().merge(intervals[["system", "alpha", "low", "high"]])


def results_table(results: Results, confidence: float, replicates: int) -> pd.DataFrame:
    """Each system's mean HTER with its interval, its mean WER, and its rates at alpha = 0.5."""
    rows, middle = {}, results.epc().query("alpha == 0.5").set_index("system")
    middle["wer"] = results.averages()["wer"]
    for name in progress(results.systems, "Mean HTER"):
        headline = bootstrap_headline(results, name, None, confidence, replicates=replicates)
        rates = middle.loc[name, ["wer", "far", "frr"]]
        rows[name] = [*headline[["estimate", "low", "high"]], *rates]
    titles = ["mean HTER", "low", "high", "mean WER", "FAR at 0.5", "FRR at 0.5"]
    columns = [f"{title} (%)" for title in titles]
    return 100 * pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("system")


def compare(
    results: Results,
    confidence: float = 0.95,
    replicates: int = 2000,
    pairs: list[tuple[str, str]] | None = None,
    *,
    thresholds: bool = False,
    measure: str = "hter",
) -> pd.DataFrame:
    """Test pairs of systems as one family: by default each against the baseline, and QUESTIONS.

    ``measure`` is the mean ``"hter"`` or ``"wer"``. With ``thresholds``, each replicate searches
    the thresholds again, which it takes to say that one method beats another.

    With m comparisons each interval has confidence 1 - (1 - confidence) / m, and p is multiplied
    by m (Bonferroni). So the chance of any false verdict is at most about 1 - confidence.
    """
    if pairs is None:
        pairs = [(name, BASELINE) for name in results.systems if name != BASELINE]
        pairs += [pair for pair in QUESTIONS if set(pair) <= set(results.systems)]
    accesses = evaluated(list(results.benchmark.tasks[0].splits))
    rows, resampled, testable = [], "", _enough_data(accesses[bona_fide(accesses)])
    options: dict[str, Any] = {"replicates": replicates, "thresholds": thresholds}
    for a, b in progress(pairs, "Comparisons"):
        level = 1 - (1 - confidence) / len(pairs)
        test = bootstrap_headline(results, a, b, level, measure=measure, **options)
        verdict = "better" if test["high"] < 0 else "worse" if test["low"] > 0 else UNCLEAR
        p = min(1.0, len(pairs) * test["p"])
        outcome = (p, verdict) if testable else (float("nan"), UNTESTED)
        rows.append([a, b, *100 * test[["estimate", "low", "high"]], *outcome])
        resampled = test.attrs["resampled"]
    table = pd.DataFrame(rows, columns=["system", "against", *_DIFFERENCE, "adjusted p", "verdict"])
    table.attrs.update(resampled=resampled, confidence=confidence, measure=measure)
    return table


def _enough_data(table: pd.DataFrame) -> bool:
    """A handful of people can all agree by luck, and resampling them then shows no spread."""
    is_client = table["is_client"]
    people = table["claimed_id"][is_client].nunique(), table["true_id"][~is_client].nunique()
    few_people = any(0 < number < FEWEST_PEOPLE for number in people)
    return not few_people and min(is_client.sum(), (~is_client).sum()) >= FEWEST_ACCESSES


def state(comparisons: pd.DataFrame, report: Report) -> None:
    """Put the table of ``compare`` into words."""
    if comparisons.empty:
        report.note("There is only the baseline, so there is nothing to compare.")
        return
    if (comparisons["verdict"] == UNTESTED).any():
        report.warn(
            f"No difference is called significant, and the intervals are not to be trusted: that "
            f"takes {FEWEST_ACCESSES} evaluation accesses of each class and, where there are ids, "
            f"{FEWEST_PEOPLE} clients and {FEWEST_PEOPLE} impostors."
        )
        return
    resampled, confidence = comparisons.attrs["resampled"], comparisons.attrs["confidence"]
    report.note(
        f"The verdicts hold together at {100 * confidence:g}% confidence, allowing for "
        f"the number of comparisons ({len(comparisons)}). The bootstrap resampled {resampled}."
    )
    phrases = {
        "better": "significantly better than",
        "worse": "significantly worse than",
        UNCLEAR: "not significantly different from",
    }
    on_baseline = comparisons["against"] == BASELINE
    for verdict, phrase in phrases.items():
        names = comparisons["system"][on_baseline & (comparisons["verdict"] == verdict)]
        report.note(f"{phrase.capitalize()} the {BASELINE}: {', '.join(names) or 'none'}.")
    for row in comparisons[~on_baseline].itertuples():
        report.note(f"{row.system} is {phrases[row.verdict]} {row.against}.")
