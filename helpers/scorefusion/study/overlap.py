"""Signs that a development set and an evaluation set are not independent."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from scorefusion.datasets.splits import Split
from scorefusion.scores.table import bona_fide, experts
from scorefusion.study.recordings import recordings
from scorefusion.study.report import Report


def warn_of_overlap(split: Split, report: Report) -> None:
    """Warn of accesses, recordings or impostors that both sets have."""
    development, evaluation = split
    found = []
    if copied := copied_rows(split):
        found.append(f"{copied:,} repeat a development access score for score")
    before, after = recordings(development), recordings(evaluation)
    if before.test is not None and after.test is not None:
        used = after.test.isin(before.test)
        if before.enrol is not None and after.enrol is not None:
            used |= after.test.isin(before.enrol) | after.enrol.isin(before.test)
        if used.any():
            found.append(f"{used.sum():,} use a {after.kind} that is named in development")
    if found:
        report.warn(
            f"Development and evaluation overlap: of {len(evaluation):,} evaluation accesses, "
            f"{' and '.join(found)}. Error rates on them will look too good."
        )
    if "is_client" not in evaluation:
        return
    old, new = (
        t["true_id"][~t["is_client"] & bona_fide(t)].dropna().drop_duplicates() for t in split
    )
    if shared := new.isin(old).sum():
        report.warn(
            f"{shared:,} of the {len(new):,} evaluation impostors are development impostors too, "
            "so the results may not carry over to strangers."
        )


def copied_rows(split: Split) -> int:
    """How many evaluation rows have a development row's label and scores, or 0 if chance would do.

    Rounded scores coincide. But of the rows that occur exactly twice, chance puts at most about
    half on opposite sides, so a clear excess (p < 0.001, which takes ten rows) means copies.

    >>> table = pd.DataFrame({"is_client": True, "face": np.arange(40.0)})
    >>> copied_rows(Split(table[:30], table[18:])), copied_rows(Split(table[:30], table[29:]))
    (12, 0)
    """
    columns = experts(split.development)
    columns += ["is_client"] if "is_client" in split.evaluation else []
    old, new = (pd.util.hash_pandas_object(table[columns], index=False) for table in split)
    counts = pd.concat([old, new]).value_counts()
    twice = counts.index[counts == 2]
    across = np.count_nonzero(twice.isin(old) & twice.isin(new))
    identical = np.array_equal(np.sort(old), np.sort(new))
    return (
        int(new.isin(old).sum()) if identical or binom.sf(across - 1, len(twice), 0.5) < 1e-3 else 0
    )
