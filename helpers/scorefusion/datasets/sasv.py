"""SASV 2022: a speaker verifier and a spoofing countermeasure on ASVspoof 2019 LA.

The scores are Xin Wang's (Apache-2.0; Wang, Kinnunen, Lee, Noe and Yamagishi, Interspeech 2024).
The challenge's trial lists name the claimed speakers and the attacks. That they match the scores
by position is inferred: the development labels agree on every row, and the evaluation error rates
equal the published ones. The lists do not say who an impostor is.
"""

import warnings

import numpy as np
import pandas as pd

from scorefusion.datasets.downloads import DataUnavailable, fetch
from scorefusion.datasets.splits import Split
from scorefusion.scores.table import score_table

CREDIT = "ASVspoof 2019 and the SASV challenge; scores by Xin Wang"
REAL, SIMULATED = "SASV 2022", "Simulated SASV"
EXPERTS = {"asv_score": "verifier", "cm_score": "countermeasure"}


def scores() -> Split:
    """Both score tables, indexed by the speaker ``enrol`` and the recording ``test``.

    No speaker and no attack's name is on both sides.
    """
    return Split(_read("dev_scores_label.csv", "dev"), _read("eval_scores.csv", "eval"))


def _read(file: str, part: str) -> pd.DataFrame:
    values = pd.read_csv(fetch(file))
    listed = fetch(f"ASVspoof2019.LA.asv.{part}.gi.trl.txt")
    trials = pd.read_csv(listed, sep=" ", names=["enrol", "test", "attack", "label"])
    columns = {"attack": trials["attack"]} | {new: values[old] for old, new in EXPERTS.items()}
    table = score_table(trials["enrol"], None, trials["label"] == "target", columns)
    return table.set_axis(pd.MultiIndex.from_frame(trials[["enrol", "test"]]))


def simulation(seed: int = 0) -> Split:
    """Invented scores with the real tables' columns. The new attacks are harder to detect.

    >>> [side["attack"].nunique() for side in simulation()]
    [6, 13]
    """
    rng = np.random.default_rng(seed)

    def side(speakers: range, attacks: range, detected: tuple[float, float]) -> pd.DataFrame:
        # Each kind of access: how many, the verifier's mean and spread, the countermeasure's.
        kinds = {"client": (1500, 0.7, 0.11, 8, 2.0), "impostor": (4000, 0.18, 0.12, 7.6, 2.0)}
        for k in attacks:
            kinds[f"A{k:02}"] = 800, rng.uniform(0.25, 0.7), 0.12, rng.uniform(*detected), 2.2
        sizes, *moments = zip(*kinds.values(), strict=True)
        kind, drawn = np.repeat(list(kinds), sizes), np.repeat(moments, sizes, axis=1)
        columns = dict(zip(EXPERTS.values(), rng.normal(drawn[::2], drawn[1::2]), strict=True))
        attack = np.where(np.isin(kind, ["client", "impostor"]), "", kind)
        claimed = rng.choice([f"S{k:02}" for k in speakers], len(kind))
        return score_table(claimed, None, kind == "client", {"attack": attack} | columns)

    return Split(side(range(10), range(1, 7), (-8, -4)), side(range(10, 58), range(7, 20), (-7, 0)))


def or_simulation() -> tuple[Split, str]:
    """The two tables and their label; simulated, with a warning, if the files cannot be had."""
    try:
        return scores(), REAL
    except DataUnavailable as error:
        warnings.warn(f"Using simulated scores: {error}", stacklevel=2)
        return simulation(), SIMULATED
