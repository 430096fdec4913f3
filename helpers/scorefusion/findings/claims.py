"""The papers' claims, each put as a comparison of two systems, and the rules that judge them."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from scorefusion.evaluation.bootstrap import bootstrap_headline, bootstrap_test
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import hter_test
from scorefusion.rules.systems import PAPER_A, PAPER_B, PKI
from scorefusion.scores.metrics import inner

CONFIDENCE = {"A": 0.95, "B": 0.90}
SYSTEMS = list(dict.fromkeys([*PAPER_A, "orig-fisher", "orig-q-fisher", *PAPER_B]))
# The papers cite an HTER test without saying which form. That it is the first is our assumption.
TESTS = ["independent", "paired", "bootstrap"]
# A claim is about methods, so each replicate searches the thresholds again. That is slow; 500
# replicates give a standard error to within about 3%.
_BOOTSTRAP: dict[str, Any] = {"thresholds": True, "replicates": 500}
HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"


def better(overall: pd.Series, along: pd.DataFrame) -> str:
    """Holds if the interval of the difference in mean HTER lies below zero; fails if above.

    >>> better(pd.Series({"low": -2, "high": 1}), None)
    'inconclusive'
    """
    return HOLDS if overall["high"] < 0 else FAILS if overall["low"] > 0 else OPEN


def no_better(overall: pd.Series, along: pd.DataFrame) -> str:
    """Fails if the mean HTER is significantly lower; holds if it is not lower at all.

    >>> no_better(pd.Series({"low": -2, "high": -1, "difference": -1.5}), None)
    'does not hold'
    """
    return FAILS if overall["high"] < 0 else HOLDS if overall["difference"] >= 0 else OPEN


def significant_throughout(overall: pd.Series, along: pd.DataFrame) -> str:
    """Holds if significantly lower at every alpha; fails if at some alpha it is not even lower.

    >>> significant_throughout(None, pd.DataFrame({"difference": [-2, -1], "high": [-1, 1]}))
    'inconclusive'
    """
    if (along["high"] < 0).all():
        return HOLDS
    return OPEN if (along["difference"] < 0).all() else FAILS


def nowhere_significant(overall: pd.Series, along: pd.DataFrame) -> str:
    """Holds if the systems differ significantly at no alpha; fails if they do at most.

    >>> nowhere_significant(None, pd.DataFrame({"significant": [True, True, False]}))
    'does not hold'
    """
    share = along["significant"].mean()
    return HOLDS if share == 0 else FAILS if share > 0.5 else OPEN


class Claim(NamedTuple):
    """``system`` against the best of its ``rivals``, at the alphas where its EPC fits ``where``."""

    name: str
    text: str
    rule: Callable[[pd.Series, pd.DataFrame], str]
    system: str
    rivals: list[str]
    where: str = "alpha >= 0"


_BOTH, _ORIG, _F = "orig-margin-mean", ["orig-mean"], ["F-mean"]
_CONTROLS = [name for name in PAPER_B if name != PKI]
CLAIMS = [
    Claim("A1", "The margin beats the original scores", better, "margin-mean", _ORIG),
    Claim("A2", "Both together beat the margin alone", better, _BOTH, ["margin-mean"]),
    Claim("A3", "Both beat the original scores at every α", significant_throughout, _BOTH, _ORIG),
    Claim(
        "A4", "Fisher weights do not beat the mean (footnote 3)", no_better, "orig-fisher", _ORIG
    ),
    Claim("A5", "The mean of y beats the {y, q} control", better, "orig-mean", ["orig-q-fisher"]),
    Claim("A6", "q adds nothing to a weighted sum", no_better, "orig-q-fisher", ["orig-fisher"]),
    Claim("B1", "PKI is the best of the ten systems", better, PKI, _CONTROLS),
    Claim(
        "B2",
        "F-mean is the best of the nine controls",
        better,
        "F-mean",
        [name for name in _CONTROLS if name != "F-mean"],
    ),
    Claim(
        "B3", "PKI beats F-mean at every α > 0.6", significant_throughout, PKI, _F, "alpha > 0.6"
    ),
    Claim("B4", "For α ≤ 0.6 they do not differ", nowhere_significant, PKI, _F, "alpha <= 0.6"),
    Claim(
        "B5", "PKI beats F-mean where FRR > 1.2%", significant_throughout, PKI, _F, "frr > 0.012"
    ),
    Claim(
        "B6", "Where FRR ≤ 1.2% they do not differ", nowhere_significant, PKI, _F, "frr <= 0.012"
    ),
]
# Paper B names F-mean because that was its best control. On other scores another may be.
CLAIMS += [
    claim._replace(name=f"{claim.name}*", text=text, rivals=_CONTROLS)
    for claim, text in zip(
        CLAIMS[-4:],
        [
            "PKI beats the best control at every α > 0.6",
            "For α ≤ 0.6 PKI and the best control do not differ",
            "PKI beats the best control where FRR > 1.2%",
            "Where FRR ≤ 1.2% PKI and the best control do not differ",
        ],
        strict=True,
    )
]
_ALONG_ALPHA = significant_throughout, nowhere_significant
_COLUMNS = ["claim", "text", "system", "rival", "system_hter", "rival_hter", "gain"]
_COLUMNS += ["alphas", "significant", "verdict"]


def along_alpha(results: Results, a: str, b: str, test: str, confidence: float) -> pd.DataFrame:
    """HTER(a) - HTER(b) at each alpha, with its interval by one of ``TESTS``."""
    if test not in TESTS:
        raise ValueError(f"The test must be one of {TESTS}, not {test!r}.")
    if test == "bootstrap":
        return bootstrap_test(results, a, b, confidence, **_BOOTSTRAP)
    return hter_test(results, a, b, confidence, paired=test == "paired")


def on_average(results: Results, a: str, b: str, test: str, confidence: float) -> pd.Series:
    """The ``difference`` in mean HTER, with its limits ``low`` and ``high``.

    The HTER tests have no interval for a mean over alpha, so they get the mean of their pointwise
    limits, the widest that their standard errors allow.
    """
    if test == "bootstrap":
        overall = bootstrap_headline(results, a, b, confidence, **_BOOTSTRAP)
        return overall.rename({"estimate": "difference"})[["difference", "low", "high"]]
    return inner(along_alpha(results, a, b, test, confidence))[["difference", "low", "high"]].mean()


def judge(
    results: Results, paper: str = "AB", test: str = "independent", confidence: float | None = None
) -> pd.DataFrame:
    """A row for each claim of paper "A", "B" or both whose systems are in ``results``.

    ``test`` is one of ``TESTS``, and ``confidence`` is by default the paper's. The two HTERs are
    means over the ``alphas`` that the claim covers, and ``gain`` is the share of the rival's that
    the system removes. For a claim about each alpha, ``significant`` counts where the two differ.
    """
    if paper not in ("A", "B", "AB"):
        raise ValueError(f"The paper must be 'A', 'B' or 'AB', not {paper!r}.")
    tests = (functools.partial(function, results) for function in (along_alpha, on_average))
    along, overall = map(functools.cache, tests)  # several claims share one pair of systems
    curves = {name: inner(results.epc(name)) for name in results.systems if name in SYSTEMS}
    rows = []
    for claim in _claims_about(results):
        if claim.name[0] not in paper:
            continue
        rival = min(claim.rivals, key=lambda name: curves[name]["hter"].mean())
        level = CONFIDENCE[claim.name[0]] if confidence is None else confidence
        covered = curves[claim.system].query(claim.where).index
        ours, theirs = (curves[name].loc[covered, "hter"].mean() for name in (claim.system, rival))
        significant: Any = pd.NA
        if covered.empty:
            verdict = OPEN
        elif claim.rule in _ALONG_ALPHA:
            table = along(claim.system, rival, test, level).loc[covered]
            verdict, significant = claim.rule(None, table), table["significant"].sum()
        else:
            verdict = claim.rule(overall(claim.system, rival, test, level), None)
        gain = 1 - ours / theirs if theirs else float("nan")
        contest = claim.name, claim.text, claim.system, rival
        rows.append([*contest, ours, theirs, gain, len(covered), significant, verdict])
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"significant": "Int64"})


def _claims_about(results: Results) -> list[Claim]:
    return [claim for claim in CLAIMS if {claim.system, *claim.rivals} <= set(results.systems)]


def verdicts(results: Results) -> pd.DataFrame:
    """Judge every claim whose systems are in ``results``, at its paper's confidence level.

    Each is judged twice: by the independent HTER test, and by the bootstrap with the thresholds
    held fixed, which compares the fitted systems. To compare the methods, use ``judge``. "Our
    figure" is the mean HTER over the claim's alphas.
    """
    headline = results.headline()
    rows = {
        claim.name: _judged(claim, headline[claim.rivals].idxmin(), results)
        for claim in _claims_about(results)
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def _judged(claim: Claim, rival: str, results: Results) -> dict[str, str]:
    contest = results, claim.system, rival, CONFIDENCE[claim.name[0]]
    curve = inner(results.epc(claim.system)).query(claim.where)
    if curve.empty:
        figure, verdict = "no alpha falls in that range", OPEN
        return {
            "claim": claim.text,
            "our figure": figure,
            "HTER test": verdict,
            "bootstrap": verdict,
        }
    binomial = hter_test(*contest).loc[curve.index]
    sound = bootstrap_test(*contest, thresholds=False).loc[curve.index]
    ours, theirs = curve["hter"].mean(), results.epc(rival).loc[curve.index, "hter"].mean()
    figure = f"{claim.system} {ours:.2%}, {rival} {theirs:.2%}"
    if claim.rule in _ALONG_ALPHA:
        counts = [test["significant"].sum() for test in (binomial, sound)]
        figure += f"; significant at {counts[0]} of {len(curve)} α (bootstrap: {counts[1]})"
    overall = bootstrap_headline(*contest, thresholds=False).rename({"estimate": "difference"})
    return {
        "claim": claim.text,
        "our figure": figure,
        "HTER test": claim.rule(binomial.mean(), binomial),
        "bootstrap": claim.rule(overall, sound),
    }
