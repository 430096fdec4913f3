"""From the published PKI system to the recommended one, one idea at a time."""

import pandas as pd
from sklearn.base import clone

from scorefusion.datasets.locations import BUNDLED
from scorefusion.evaluation.results import Results
from scorefusion.features import Margin, Original
from scorefusion.features.normalisation import FNorm
from scorefusion.features.shrinkage import ClientLLR, ClientMean, ClientSource, Profile, ShrunkZ
from scorefusion.features.straightening import Straighten
from scorefusion.rules.fusion import Fusion
from scorefusion.rules.likelihood import LLR
from scorefusion.rules.systems import PKI, RECOMMENDED, system
from scorefusion.scores.table import Floats

STORED = BUNDLED / "data" / "ladder.csv"


class AboveImpostors(ClientSource):
    """y - mu_I(j): ``ShrunkZ`` before it divides by the impostors' spread.

    >>> AboveImpostors().feature(7, Profile(mu_c=9, mu_i=1, var_c=1, var_i=4))
    6
    """

    def feature(self, y: Floats, profile: Profile) -> Floats:
        return y - profile.mu_i


def rungs() -> dict[str, Fusion]:
    """Each system is the one before it with one change, up to ``recommended``, which makes several.

    The last but one differs from ``recommended-v1`` only in that it searches for its thresholds.

    >>> list(rungs())[:2]
    ['orig-F-margin-svm', 'cross-fit F-Norm']
    """
    plain = [Original(), Margin()]
    changes: dict[str, dict[str, object]] = {
        PKI: {},
        "cross-fit F-Norm": {"sources": [Original(), FNorm(cross_fit=True), Margin()]},
        "straighten": {"scaling": [Straighten()]},
        "logistic rule": {"rule": LLR()},
        "shrunk means": {"sources": [*plain, ClientMean(), AboveImpostors()]},
        "impostor spread": {"sources": [*plain, ClientMean(), ShrunkZ()]},
        "client LLR": {"sources": [*plain, ClientMean(), ShrunkZ(), ClientLLR()]},
    }
    systems, fusion = {}, system(PKI)
    for name, change in changes.items():
        systems[name] = fusion = clone(fusion).set_params(**change)
    return systems | {RECOMMENDED: system(RECOMMENDED)}


def costs(results: Results) -> pd.DataFrame:
    """Each system's pooled ``hter`` and ``wer``, averaged over the alphas between 0 and 1.

    WER = alpha FAR + (1 - alpha) FRR is what each alpha asked for.

    >>> from scorefusion.evaluation.bootstrap import _example
    >>> costs(_example()).loc["a"].to_dict()
    {'hter': 0.2, 'wer': 0.2}
    """
    return results.averages()


def stored() -> pd.DataFrame:
    """Stored results, indexed by ``data`` and ``system``, which copies of the first release read.

    ``benchmarks/recommended.py steps`` recomputes the ``lp1`` rows from today's ``rungs``. All
    other rows record how ``recommended-v1`` was chosen and tested, and call it ``recommended``.

    ``gain`` is the share of the published system's HTER that is saved, and ``step`` that of the
    previous rung's. Both come with a 95% bootstrap interval, on the test data only.

    >>> stored().loc["lp1"].index.tolist() == list(rungs())
    True
    """
    return pd.read_csv(STORED, index_col=["data", "system"])
