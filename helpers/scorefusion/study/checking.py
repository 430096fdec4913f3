"""The data check: what the tables hold, and which experts can be used."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import Bools, Floats, bona_fide, by_class, experts, with_experts
from scorefusion.study.report import Report


def failed(table: pd.DataFrame, expert: str) -> Bools:
    """The accesses on which an expert failed, and which are to be rejected."""
    return np.asarray(table.get(f"failed:{expert}", np.zeros(len(table))), dtype=bool)


def scores_of(table: pd.DataFrame, expert: str) -> Floats:
    """An expert's scores: NaN where one is missing, and minus infinity where the expert failed.

    >>> scores_of(pd.DataFrame({"a": [1, np.nan, 9], "failed:a": [False, False, True]}), "a")
    array([  1.,  nan, -inf])
    """
    return np.where(failed(table, expert), -np.inf, table[expert].to_numpy(dtype=float))


def classes(table: pd.DataFrame, expert: str) -> tuple[Floats, Floats]:
    """The client and the impostor scores of ``scores_of``, without the missing ones."""
    client, impostor = (y[~np.isnan(y)] for y in by_class(table, scores_of(table, expert)))
    return client, impostor


def _eer(client: Floats, impostor: Floats) -> float:
    return SortedScores(client, impostor).eer() if client.size and impostor.size else np.nan


def equal_error(table: pd.DataFrame, expert: str) -> float:
    """One expert's EER, without a warning if it is above a half; NaN if a class has no score."""
    return _eer(*classes(table, expert))


def only_experts(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table without its other experts and their marks. Every other role is kept."""
    others = [name for name in experts(table) if name not in names]
    marks = [f"{role}:{name}" for role in ("failed", "quality") for name in others]
    return with_experts(table, names).drop(columns=marks, errors="ignore")


def count_missing(tables: Mapping[str, pd.DataFrame], report: Report) -> None:
    """Say how many scores each expert lacks in each of the named tables."""
    for side, table in tables.items():
        counts = {name: np.isnan(scores_of(table, name)).sum() for name in experts(table)}
        if lacks := ", ".join(f"“{name}” lacks {n:,}" for name, n in counts.items() if n):
            report.warn(f"Scores are missing among the {len(table):,} {side} accesses: {lacks}.")


def _given(table: pd.DataFrame, expert: str) -> pd.Series:
    """The scores that an expert really gave, with NaN for the rest."""
    return table[expert].mask(failed(table, expert))


def _is_backwards(table: pd.DataFrame, expert: str) -> bool:
    """A countermeasure cannot tell clients from impostors, so attacks must agree too."""
    y = _given(table, expert).to_numpy(dtype=float)
    scored, is_client = ~np.isnan(y), table["is_client"].to_numpy()
    others = [~is_client & bona_fide(table), ~bona_fide(table)]
    rates = [_eer(y[scored & is_client], y[scored & rows]) for rows in others]
    return max(np.nan_to_num(rates)) > 0.5 and not any(rate <= 0.5 for rate in rates)


def _negated(table: pd.DataFrame, expert: str) -> pd.Series:
    """The stand-in for a failure lies below the other scores, and must stay there."""
    y = 0.0 - _given(table, expert)
    low, high = np.nan_to_num(y[np.isfinite(y)].agg(["min", "max"]))
    return y.mask(failed(table, expert) & table[expert].notna(), low - (high - low or 1.0))


def screen(splits: list[Split], report: Report) -> list[Split]:
    """Leave out constant experts and negate distance-like ones, judging by development data alone.

    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(None, None, [1, 0], {"iris": [0.2, 0.5], "dead": [1, 1]})
    >>> screen([Split(table, table)], Report())[0].evaluation.iloc[:, 3:].to_dict("list")
    {'iris': [-0.2, -0.5]}
    """
    names = experts(splits[0].development)
    kept = [
        name for name in names if all(_given(s.development, name).nunique() > 1 for s in splits)
    ]
    if not kept:
        raise ValueError(f"Every expert in {names} gives all development accesses the same score.")
    for name in (name for name in names if name not in kept):
        report.warn(f"Expert “{name}” is left out: all its development scores are the same.")
    screened = []
    for split in splits:
        backwards = [name for name in kept if _is_backwards(split.development, name)]
        tables = [only_experts(table, kept) for table in split]
        for name in backwards:
            report.warn(
                f"Expert “{name}” scores impostors above clients in development, so it was taken "
                "for a distance and negated. If it is no distance, check it and the labels."
            )
            for table in tables:
                table[name] = _negated(table, name)
        screened.append(Split(*tables))
    return screened


def describe(splits: list[Split]) -> pd.DataFrame:
    """The accesses and people on each side of each split."""
    rows = {}
    for k, split in enumerate(splits, 1):
        for side, table in split._asdict().items():
            is_client, attacks = table["is_client"], ~bona_fide(table)
            is_impostor = ~is_client & ~attacks
            rows[f"{side} {k}" if len(splits) > 1 else side] = {
                "client accesses": is_client.sum(),
                "impostor accesses": is_impostor.sum(),
                **({"attacks": attacks.sum()} if "attack" in table else {}),
                "clients": table["claimed_id"].nunique() or "no ids",
                "impostors": table["true_id"][is_impostor].nunique() or "no ids",
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def evaluated(splits: list[Split]) -> pd.DataFrame:
    """Every evaluation access, in one table."""
    return pd.concat([split.evaluation for split in splits], ignore_index=True)


def expert_table(splits: list[Split]) -> pd.DataFrame:
    """Each expert's EER in per cent, in each development set and over all evaluation accesses."""
    tables = {
        f"development {k}" if len(splits) > 1 else "development": split.development
        for k, split in enumerate(splits, 1)
    }
    tables["evaluation"] = evaluated(splits)
    names = experts(splits[0].development)
    columns = {
        f"EER, {side} (%)": [100 * equal_error(table, name) for name in names]
        for side, table in tables.items()
    }
    return pd.DataFrame(columns, pd.Index(names, name="expert"))
