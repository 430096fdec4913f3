"""The field's metrics for each expert of a score table: what ``scorefusion evaluate`` prints."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame

from scorefusion.evaluation.arrays import drawn_rows, failing_rows, limits_of
from scorefusion.evaluation.draws import Draws
from scorefusion.evaluation.limits import NoInterval, Support
from scorefusion.evaluation.workers import progress
from scorefusion.scores.calibration import cllr, min_cllr
from scorefusion.scores.metrics import SortedScores, equal_error
from scorefusion.scores.operating import (
    act_dcf,
    min_adcf,
    min_dcf,
    ranks_of_mates,
    threshold_at_far,
)
from scorefusion.scores.table import Bools, Floats, Ints, checked, experts, memberships
from scorefusion.study.experts import lacks, scores_of
from scorefusion.study.measures import COUNTS, EVERYONE, Measures
from scorefusion.study.report import Report
from scorefusion.study.typesetting import cells

FEWEST_ACCEPTED = 30  # a threshold that rests on fewer impostor scores gets no interval
LLR_NAME = re.compile(r"recommended( again)*|(.*[\W_])?llr([\W_].*)?", re.IGNORECASE)
Numbers = dict[str, float]  # by the name of a metric, or by the ending of one


class Measured(NamedTuple):
    """The ``metrics``, the ``texts`` of those to show, and what a paired test takes.

    ``drawn`` has the rates of each group and expert, with a row for each of the ``draws``.
    """

    metrics: DataFrame
    texts: DataFrame
    drawn: Any
    draws: Any


def measure(
    table: DataFrame, measures: Measures, report: Report, development: Any = None
) -> Measured:
    """A row for each group and expert: its counts, then each metric with its ``low`` and ``high``.

    Thresholds come from the ``development`` table if there is one, and all groups share them. An
    EER or a minDCF has the group's own. Rates are fractions. An access without a score is rejected.

    >>> table = DataFrame({"is_client": [1, 1, 0, 0], "face": [4, np.nan, 1, 3]})
    >>> metrics = measure(table, Measures(replicates=0), Report()).metrics
    >>> metrics.loc["face", ["failed", "EER"]].tolist()
    [1.0, 0.5]
    """
    tables = [checked(each, labelled=True) for each in (table, development) if each is not None]
    names = experts(tables[0])
    if unknown := set(measures.llr) - set(names):
        raise ValueError(f"There is no expert {min(unknown)!r} to be an LLR, only {names}.")
    groups = dict(measures.groups(tables[0]))
    impostors = memberships(tables[-1])["impostor"].sum()
    fars = measures.reachable_fars(impostors, "@" if development is None else "@dev ", report)
    judged = {name: _Expert(name, tables, groups, fars, measures) for name in names}
    rows = {(group, name): judged[name].row(group) for group in groups for name in names}
    found = list(_table(rows).columns.drop(COUNTS))
    if not found:
        raise ValueError("No expert has scores of both classes. Give the other, or a --dev set.")
    shown = measures.picked(found)

    draws = _draws(tables, measures, report)
    shaky = tuple(ending for ending, far in fars.items() if far * impostors < FEWEST_ACCEPTED)
    drawn = {}
    for name in progress(names if draws else [], "Intervals"):
        replicates = [judged[name].drawn(draws, number) for number in range(measures.replicates)]
        for group, members in groups.items():
            row = rows[group, name]
            # A draw that misses a class of this group keeps the observed rate.
            rates = DataFrame(each[group] for each in replicates).fillna(row).dropna(axis=1)
            drawn[group, name] = rates
            support = draws.among(members)
            worst = judged[name].with_failing(members, support)
            for rate in rates:
                if support.is_enough and not rate.endswith(shaky):
                    row[f"{rate} low"], row[f"{rate} high"] = limits_of(
                        row[rate], rates[rate], measures.confidence, support, True, worst[rate]
                    )

    if "HTER" in shown:
        whose = "all groups together" if development is None else "the development scores"
        report.note(f"FAR, FRR and HTER are counted at the EER threshold of {whose}.")
    report.note("An EER or a minimum cost takes its threshold from the very scores that it judges.")
    if draws:
        report.note("Costs and small FARs rest on a few extreme scores, and get no interval.")
    metrics = _table(rows)
    columns = [name for name in COUNTS if metrics[name].any()]
    columns += [name + end for name in found for end in ("", " low", " high")]
    metrics = metrics.filter(columns)
    if len(groups) == 1:
        metrics = metrics.loc[EVERYONE]
    return Measured(metrics, cells(metrics, shown), drawn, draws)


def thresholds_at(client: Floats, impostor: Floats, fars: Numbers) -> Numbers:
    """The threshold at the EER and at each FAR, under the ending that it gives a metric's name.

    >>> thresholds_at(np.array([3.0, 5]), np.array([0.0, 1, 2, 4]), {"@FAR=50%": 0.5})
    {'': 2.5, '@FAR=50%': 1.5}
    """
    if not client.size or not impostor.size:
        return {}
    with warnings.catch_warnings(action="ignore"):  # a draw may have too few impostors
        at_fars = {ending: threshold_at_far(client, impostor, far) for ending, far in fars.items()}
    return {"": SortedScores(client, impostor).eer_threshold(), **at_fars}


class _Expert:
    """One expert on the first of the ``tables``, at thresholds from the last."""

    def __init__(
        self, name: str, tables: Any, groups: Any, fars: Numbers, measures: Measures
    ) -> None:
        self.table = tables[0]
        self.groups = groups
        self.fars = fars
        self.measures = measures
        self.is_llr = name in measures.llr or LLR_NAME.fullmatch(name)
        self.failed = lacks(self.table, name)
        self.scores = [scores_of(table, name) for table in tables]
        self.classes = [_classes(table, name) for table in tables]
        if measures.searches:
            probes = self.table.index.get_level_values("test")
            self.ranks = ranks_of_mates(self.scores[0], self.table["is_client"], probes).to_numpy()
        self.observed = self._rates(self.classes)

    def row(self, group: str) -> dict[str, Any]:
        """A group's counts, rates and costs."""
        members = self.groups[group]
        kinds = [*memberships(self.table).values(), self.failed]
        counts = {name: np.sum(members & kind) for name, kind in zip(COUNTS, kinds, strict=True)}
        return counts | self.observed[group] | self._costs(_among(self.classes[0], members))

    def drawn(self, draws: Draws, replicate: int) -> dict[str, Numbers]:
        """Every group's rates on one draw of the people, with the thresholds set again."""
        return self._rates(
            [
                [drawn_rows(draws, table, rows, replicate) for rows in classes]
                for table, classes in enumerate(self.classes)
            ]
        )

    def with_failing(self, members: Bools, support: Support) -> Numbers:
        """A group's rates if it also held the clients who always fail that it could have missed."""
        client, impostor, attack = _among(self.classes[0], members)
        failing = failing_rows(self.scores[0], len(client), self.measures.confidence, support)
        rows = [np.append(client, failing), impostor, attack]
        rates = self._rates_of(rows, self._thresholds(self.classes))
        if "rank 1" in rates and client.size:
            rates["rank 1"] *= len(client) / len(rows[0])
        return rates

    def _thresholds(self, classes: Any) -> Numbers:
        client, impostor, _ = (self.scores[-1][rows] for rows in classes[-1])
        return thresholds_at(client, impostor, self.fars)

    def _rates(self, classes: Any) -> dict[str, Numbers]:
        thresholds = self._thresholds(classes)
        return {
            group: self._rates_of(_among(classes[0], members), thresholds)
            for group, members in self.groups.items()
        }

    def _rates_of(self, rows: list[Ints], thresholds: Numbers) -> Numbers:
        client, impostor, attack = (self.scores[0][kind] for kind in rows)
        is_shared = len(self.scores) > 1 or len(self.groups) > 1  # else a FAR is what was aimed at
        rates = {"EER": equal_error(client, impostor), "spoof EER": equal_error(client, attack)}
        if impostor.size and attack.size:
            rates["SASV-EER"] = equal_error(client, np.append(impostor, attack))
        for ending, threshold in thresholds.items():
            far = _share(impostor > threshold)
            frr = _share(client <= threshold)
            if is_shared:
                rates[f"FAR{ending}"] = far
            if is_shared or ending:
                rates[f"FRR{ending}"] = frr
            if is_shared and not ending:
                rates["HTER"] = (far + frr) / 2
                rates["IAPAR"] = _share(attack > threshold)
        if self.measures.searches:
            ranks = self.ranks[rows[0]]
            rates["rank 1"] = _share(ranks[~np.isnan(ranks)] == 1)
        return rates

    def _costs(self, rows: list[Ints]) -> Numbers:
        scores = self.scores[0]
        client, impostor, attack = (scores[kind] for kind in rows)
        if not client.size or not impostor.size:
            return {}
        prices = self.measures.p_target, self.measures.c_miss, self.measures.c_fa
        costs = {"min a-DCF": min_adcf(client, impostor, attack)} if attack.size else {}
        costs |= {"minDCF": min_dcf(client, impostor, *prices), "actDCF": np.nan, "Cllr": np.nan}
        if self.is_llr:
            costs["actDCF"] = act_dcf(client, impostor, *prices)
            # A failure is no likelihood ratio: it costs what "no idea" does.
            client, impostor, _ = (np.where(self.failed, 0, scores)[kind] for kind in rows)
            costs["Cllr"] = cllr(client, impostor)
        return costs | {"minCllr": min_cllr(client, impostor)}


def _table(rows: Any) -> DataFrame:
    metrics = DataFrame.from_dict(rows, orient="index").rename_axis(["group", "expert"])
    return metrics.dropna(axis=1, how="all")


def _draws(tables: list[DataFrame], measures: Measures, report: Report) -> Any:
    if not measures.replicates:
        return None
    # The second class of a countermeasure's file is made of attacks, which need no true id.
    tables = [
        each if "attack" in each else each.rename(columns={"info:attack": "attack"})
        for each in tables
    ]
    try:
        return Draws(tables, range(len(tables)), measures.replicates, measures.seed)
    except NoInterval as reason:
        report.note(f"No interval is given: {reason}. A key with a header can hold the ids.")
        return None


def _classes(table: DataFrame, expert: str) -> list[Ints]:
    """Each class's rows by rising score. A class with no score at all would look perfect: none."""
    order = scores_of(table, expert).argsort()
    classes = [order[members[order]] for members in memberships(table).values()]
    return [rows[:0] if lacks(table, expert)[rows].all() else rows for rows in classes]


def _among(classes: list[Ints], members: Bools) -> list[Ints]:
    return [rows[members[rows]] for rows in classes]


def _share(events: Any) -> float:
    return events.mean() if events.size else np.nan
