"""The data check: what the tables hold, and which experts can be used."""

import pandas as pd

from scorefusion.datasets.splits import Split
from scorefusion.scores.metrics import SortedScores
from scorefusion.scores.table import ID_COLUMNS, by_class, experts
from scorefusion.study.report import Report


def equal_error(table: pd.DataFrame, expert: str) -> float:
    """One expert's EER, without a warning if it is above a half."""
    return SortedScores(*by_class(table, expert)).eer()


def screen(splits: list[Split], report: Report) -> list[Split]:
    """Leave out constant experts and negate distance-like ones, judging by development data alone.

    >>> from scorefusion.scores.table import score_table
    >>> table = score_table(None, None, [1, 0], {"iris": [0.2, 0.5], "dead": [1, 1]})
    >>> screen([Split(table, table)], Report())[0].evaluation.iloc[:, 3:].to_dict("list")
    {'iris': [-0.2, -0.5]}
    """
    names = experts(splits[0].development)
    kept = [name for name in names if all(s.development[name].nunique() > 1 for s in splits)]
    if not kept:
        raise ValueError(f"Every expert in {names} gives all development accesses the same score.")
    for name in (name for name in names if name not in kept):
        report.warn(f"Expert “{name}” is left out: all its development scores are the same.")
    screened = []
    for split in splits:
        backwards = [name for name in kept if equal_error(split.development, name) > 0.5]
        tables = [table[ID_COLUMNS + kept] for table in split]
        for name in backwards:
            report.warn(
                f"Expert “{name}” scores impostors above clients in development, so it was taken "
                "for a distance and negated. If it is no distance, check it and the labels."
            )
            for table in tables:
                table[name] = 0.0 - table[name]
        screened.append(Split(*tables))
    return screened


def describe(splits: list[Split]) -> pd.DataFrame:
    """The accesses and people on each side of each split."""
    rows = {}
    for k, split in enumerate(splits, 1):
        for side, table in split._asdict().items():
            is_client = table["is_client"]
            rows[f"{side} {k}" if len(splits) > 1 else side] = {
                "client accesses": is_client.sum(),
                "impostor accesses": (~is_client).sum(),
                "clients": table["claimed_id"].nunique() or "no ids",
                "impostors": table["true_id"][~is_client].nunique() or "no ids",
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
