"""The papers' claims, each put as a comparison of two systems, and the rules that judge them."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from scorefusion.evaluation.bootstrap import bootstrap_headline, bootstrap_test
from scorefusion.evaluation.results import Results
from scorefusion.evaluation.significance import hter_test
from scorefusion.rules.systems import PAPER_A, PAPER_B, PKI
from scorefusion.scores.metrics import inner

CONFIDENCE = {"A": 0.95, "B": 0.90}
SYSTEMS = list(dict.fromkeys([*PAPER_A, "orig-fisher", "orig-q-fisher", *PAPER_B]))
HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive"


def better(overall: pd.Series, along: pd.DataFrame) -> str:
    """Holds if the interval of the headline difference lies below zero; fails if above.

    >>> better(pd.Series({"low": -2, "high": 1}), None)
    'inconclusive'
    """
    return HOLDS if overall["high"] < 0 else FAILS if overall["low"] > 0 else OPEN


def no_better(overall: pd.Series, along: pd.DataFrame) -> str:
    """Fails if the headline figure is significantly lower; holds if it is not lower at all.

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


def verdicts(results: Results) -> pd.DataFrame:
    """Judge every claim whose systems are in ``results``, at its paper's confidence level.

    Each is judged twice: by the papers' independent HTER test, and by the bootstrap. The papers'
    test has no interval for a mean over alpha, so it gets the mean of its pointwise limits, the
    widest that its standard errors allow. "Our figure" is the mean HTER over the claim's alphas.
    """
    headline = results.headline()
    rows = {
        claim.name: _judged(claim, headline[claim.rivals].idxmin(), results)
        for claim in CLAIMS
        if {claim.system, *claim.rivals} <= set(results.systems)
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
    binomial, sound = (test(*contest).loc[curve.index] for test in (hter_test, bootstrap_test))
    ours, theirs = curve["hter"].mean(), results.epc(rival).loc[curve.index, "hter"].mean()
    figure = f"{claim.system} {ours:.2%}, {rival} {theirs:.2%}"
    if claim.rule in (significant_throughout, nowhere_significant):
        counts = [test["significant"].sum() for test in (binomial, sound)]
        figure += f"; significant at {counts[0]} of {len(curve)} α (bootstrap: {counts[1]})"
    overall = bootstrap_headline(*contest).rename({"estimate": "difference"})
    return {
        "claim": claim.text,
        "our figure": figure,
        "HTER test": claim.rule(binomial.mean(), binomial),
        "bootstrap": claim.rule(overall, sound),
    }
