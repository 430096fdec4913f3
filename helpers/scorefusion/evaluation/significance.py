"""The HTER interval and tests of Bengio and Mariethoz (Odyssey 2004).

The formulas follow public implementations; the paper itself was not at hand. Papers A and B cite it
without saying which form they use, so the independent form as the default is our assumption. All
treat every access as an independent trial, which pooled accesses are not: see ``bootstrap``.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm

from scorefusion.evaluation.results import Results
from scorefusion.scores.table import Ints


def hter_variance(far: Any, frr: Any, ni: Any, nc: Any) -> Any:
    """The binomial variance of an HTER: FAR (1 - FAR) / (4 NI) + FRR (1 - FRR) / (4 NC)."""
    return far * (1 - far) / (4 * ni) + frr * (1 - frr) / (4 * nc)


def z_value(confidence: float) -> float:
    """How many standard errors a two-sided normal interval reaches on each side."""
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be a fraction such as 0.95, not {confidence}.")
    return float(norm.ppf((1 + confidence) / 2))


def hter_interval(curve: pd.DataFrame, confidence: float = 0.95) -> pd.DataFrame:
    """Add ``se``, and ``low`` and ``high`` = HTER -+ z se (within [0, 1]), to a pooled EPC.

    >>> curve = pd.DataFrame({"far": [0.1], "frr": 0.1, "hter": 0.1, "ni": 450, "nc": 450})
    >>> hter_interval(curve)[["se", "low", "high"]].round(4)
         se     low    high
    0  0.01  0.0804  0.1196
    """
    se = np.sqrt(hter_variance(curve["far"], curve["frr"], curve["ni"], curve["nc"]))
    reach = z_value(confidence) * se
    hter = curve["hter"]
    return curve.assign(se=se, low=(hter - reach).clip(0, 1), high=(hter + reach).clip(0, 1))


def hter_test(
    results: Results, a: str, b: str, confidence: float = 0.95, *, paired: bool = False
) -> pd.DataFrame:
    """The papers' test of whether two systems' HTERs differ, at each alpha.

        z = |HTER(a) - HTER(b)| / se,  two-sided
        independent: se^2 = the sum, over a and b, of FAR (1 - FAR) / 4 NI + FRR (1 - FRR) / 4 NC
        paired:      se^2 = (FAR_ab + FAR_ba) / 4 NI + (FRR_ab + FRR_ba) / 4 NC

    where ab is the share of accesses that a gets right and b wrong. It takes every access for an
    independent trial, which pooled accesses are not: for a result of your own, use
    ``bootstrap_test``.

    Parameters
    ----------
    results : Results
        What ``run`` returned.
    a, b : str
        The two systems' names. A negative difference favours ``a``.
    confidence : float
    paired : bool
        Use the paired variance.

    Returns
    -------
    DataFrame
        For each ``alpha``: ``difference``, ``se``, ``low``, ``high``, ``p`` and ``significant``.

    Examples
    --------
    >>> import scorefusion as sf
    >>> from scorefusion.datasets.simulator import Population
    >>> simulated = sf.folds(Population(clients=40).draw(client_accesses=3, impostors=9))
    >>> pair = sf.Task("pair", ["FH-MLP", "PAC-GMM"], simulated)
    >>> results = sf.run(sf.Benchmark("Simulated", [pair]), ["F-mean", "orig-mean"], [0.5])
    >>> sf.hter_test(results, "F-mean", "orig-mean")["significant"].tolist()
    [False]
    """
    of_a = hter_interval(results.epc(a))
    of_b = hter_interval(results.epc(b))
    difference = of_a["hter"] - of_b["hter"]
    se = np.hypot(of_a["se"], of_b["se"])
    if paired:
        impostors, clients = _disagreements(results, a, b)
        se = np.hypot(np.sqrt(impostors) / of_a["ni"], np.sqrt(clients) / of_a["nc"]) / 2
    reach = z_value(confidence) * se
    return pd.DataFrame(
        {
            "alpha": results.alphas,
            "difference": difference,
            "se": se,
            "low": difference - reach,
            "high": difference + reach,
            "p": 2 * norm.sf((difference.abs() / se).fillna(0)),
            "significant": difference.abs() > reach,
        }
    )


def _disagreements(results: Results, a: str, b: str) -> Ints:
    """How many impostor accesses, and client accesses, the systems decide differently by alpha."""
    is_client, of_a = results.levels(a)
    _, of_b = results.levels(b)
    differs = ((of_a > place) != (of_b > place) for place in range(len(results.alphas)))
    return np.transpose([np.bincount(is_client[rows], minlength=2) for rows in differs])
