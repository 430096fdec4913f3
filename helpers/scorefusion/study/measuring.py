"""The field's metrics for each expert of a score table: what ``scorefusion evaluate`` prints."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorefusion.evaluation import interval
from scorefusion.evaluation.workers import progress
from scorefusion.scores.calibration import cllr
from scorefusion.scores.metrics import eer
from scorefusion.scores.operating import act_dcf, cmc, frr_at_far, min_adcf, min_dcf
from scorefusion.scores.table import ID_COLUMNS, Bools, Floats, Ints, bona_fide, checked, experts
from scorefusion.study.checking import failed, scores_of
from scorefusion.study.report import Report, kind_of

FARS = (0.01, 0.001, 0.0001)
MOST_GROUPS = 200
EVERYONE = "all"
COUNTS = ["client accesses", "impostor accesses", "attacks", "missing", "failed"]
Row = tuple[str, str]  # a group and an expert
Metrics = Callable[[Ints, Ints], dict[str, float]]


@dataclass(frozen=True)
class Measures:
    """What to measure. ``fars=None`` means those of ``FARS`` that the impostors suffice for.

    ``by`` names ``info:`` columns, or ``attack``. With ``searches``, the accesses of one true id
    are one search of a gallery. ``replicates=0`` gives no intervals.
    """

    fars: Sequence[float] | None = None
    p_target: float = 0.01
    c_miss: float = 1
    c_fa: float = 1
    by: Sequence[str] = ()
    searches: bool = False
    confidence: float = 0.95
    replicates: int = 400
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in [("p_target", self.p_target), ("confidence", self.confidence)]:
            if not 0 < value < 1:
                raise ValueError(f"{name}= takes a fraction between 0 and 1, not {value}.")
        if not all(0 <= far <= 1 for far in self.fars or ()):
            raise ValueError(f"fars= takes fractions such as 0.001, not {self.fars}.")
        if not (0 < self.c_miss < np.inf and 0 < self.c_fa < np.inf):
            raise ValueError(f"c_miss= and c_fa= must be above 0, not {self.c_miss}, {self.c_fa}.")
        fewest = round(2 / (1 - self.confidence))  # one in each tail
        if self.replicates and self.replicates < fewest:
            raise ValueError(f"replicates= must be {fewest} or more at this confidence.")
        if self.seed < 0:
            raise ValueError(f"seed= must be 0 or more, not {self.seed}.")


def measure(table: pd.DataFrame, measures: Measures, report: Report) -> pd.DataFrame:
    """A row for each group and expert: its counts, then each metric with its ``low`` and ``high``.

    Rates are fractions. A missing score is left out, and a failed access is rejected.

    >>> table = pd.DataFrame({"is_client": [1, 1, 1, 0, 0], "face": [2, 4, np.nan, 1, 3]})
    >>> measure(table, Measures(replicates=0), Report())[["missing", "EER"]]
            missing  EER
    expert
    face          1  0.5
    """
    table = checked(table, labelled=True)
    fars = _fars(table, measures, report)
    groups = dict(_groups(table, measures.by))
    jobs = [(group, name) for group in groups for name in experts(table)]
    rows, cautions = [], defaultdict(list)
    for group, name in progress(jobs, "Metrics"):
        with warnings.catch_warnings(record=True, action="always") as caught:
            rows.append(_row(table[groups[group]], name, fars, measures))
        for text in dict.fromkeys(str(warning.message) for warning in caught):
            cautions[text].append((group, name))
    metrics = pd.DataFrame(rows, pd.MultiIndex.from_tuples(jobs, names=["group", "expert"]))
    _explain(metrics, fars, measures, report)
    _pass_on(cautions, jobs, report)
    metrics = metrics.drop(columns=[name for name in COUNTS[2:] if not metrics[name].any()])
    return metrics if measures.by else metrics.droplevel("group")


def match_curves(table: pd.DataFrame) -> pd.DataFrame:
    """Each expert's CMC, for a table in which the accesses of one true id are one search."""
    curves = {}
    for name in experts(table):
        y = scores_of(table, name)
        rows = table[~np.isnan(y)]
        if rows["is_client"].any():
            curves[name] = cmc(y[~np.isnan(y)], rows["is_client"], rows["true_id"])
    return pd.DataFrame(curves).ffill()


def _fars(table: pd.DataFrame, measures: Measures, report: Report) -> list[float]:
    if measures.fars is not None:
        return list(dict.fromkeys(measures.fars))
    impostors = np.count_nonzero(~table["is_client"] & bona_fide(table))
    if beyond := [_percent(far) for far in FARS if far * impostors < 1]:
        report.note(
            f"{impostors:,} impostor accesses are too few for the FRR at FAR {', '.join(beyond)}."
        )
    return [far for far in FARS if far * impostors >= 1]


def _percent(rate: float) -> str:
    return f"{100 * rate:.10g}%"


def _frr_name(far: float) -> str:
    return f"FRR@FAR={_percent(far)}"


def _groups(table: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[str, Bools]]:
    yield EVERYONE, np.ones(len(table), dtype=bool)
    others = [c for c in table if c not in ("is_client", *experts(table))]
    known = {
        str(column).removeprefix("info:"): column
        for column in others
        if not str(column).startswith(("failed:", "quality:")) and table[column].notna().any()
    }
    for name in (str(name).removeprefix("info:") for name in ([by] if isinstance(by, str) else by)):
        if name not in known:
            raise ValueError(
                f"There is no column {name!r} to group by. Choose by= from {list(known)}, or "
                f"name a column 'info:{name}' in the file."
            )
        codes, values = pd.factorize(table[known[name]], sort=True)
        if len(values) > MOST_GROUPS:
            raise ValueError(
                f"{name!r} has {len(values):,} values, and a table takes {MOST_GROUPS} groups at "
                "most. Give by= a column with fewer."
            )
        shared = bona_fide(table) & (known[name] == "attack")  # every attack meets all of these
        for code, value in enumerate(values):
            yield f"{name}={value}", (codes == code) | shared
        if known[name] != "attack" and (codes < 0).any():
            yield f"no {name}", codes < 0


class _Ranked:
    """One expert's scored accesses, in rising order.

    The bootstrap resamples one number for each access. It is given the access's position here,
    which sorts as the score does, and which also tells whether it is an attack or a failure.
    """

    def __init__(self, table: pd.DataFrame, name: str, fars: list[float], measures: Measures):
        y = scores_of(table, name)
        order = np.lexsort([~table["is_client"], y])[: np.count_nonzero(~np.isnan(y))]
        self.table, self.y = table.iloc[order], y[order]
        self.is_client = self.table["is_client"].to_numpy()
        self.is_attack, self.is_failed = ~bona_fide(self.table), failed(self.table, name)
        self.is_impostor = ~self.is_client & ~self.is_attack
        self.fars, self.measures = fars, measures
        self.first = self._first() if measures.searches else None

    def _first(self) -> Floats:
        """For the best mate of each search, whether it beats every impostor; else NaN."""
        search, names = pd.factorize(self.table["true_id"], use_na_sentinel=False)
        mate, other = np.full((2, len(names)), -1)
        for top, rows in [(mate, self.is_client), (other, ~self.is_client)]:
            np.maximum.at(top, search[rows], np.flatnonzero(rows))
        first = np.full(len(search), np.nan)
        first[mate[mate >= 0]] = (mate > other)[mate >= 0]
        return first

    def against_impostors(self, clients: Ints, impostors: Ints) -> dict[str, float]:
        both = self.y[clients], self.y[impostors]
        costs = self.measures.p_target, self.measures.c_miss, self.measures.c_fa
        llrs = [self.y[rows[~self.is_failed[rows]]] for rows in (clients, impostors)]
        return {
            "EER": eer(*both),
            **{_frr_name(far): frr_at_far(*both, far) for far in self.fars},
            "minDCF": min_dcf(*both, *costs),
            "actDCF": act_dcf(*both, *costs),
            "Cllr": cllr(*llrs) if min(map(len, llrs)) else np.nan,
            **({} if self.first is None else {"rank 1": float(np.nanmean(self.first[clients]))}),
        }

    def against_attacks(self, clients: Ints, others: Ints) -> dict[str, float]:
        # A draw from very few people can miss a class altogether: it keeps its accesses.
        impostor, attack = (
            self.y[others[kind[others]] if kind[others].any() else kind]
            for kind in (self.is_impostor, self.is_attack)
        )
        client = self.y[clients]
        return {
            "spoof EER": eer(client, attack),
            "SASV-EER": eer(client, self.y[others]),
            "min a-DCF": min_adcf(client, impostor, attack) if impostor.size else np.nan,
        }

    def measured(self, metrics: Metrics, others: Bools) -> dict[str, float]:
        """The metrics of the clients against these other accesses, each followed by its limits."""
        with warnings.catch_warnings(action="ignore"):  # _explain says each thing once
            values = metrics(np.flatnonzero(self.is_client), np.flatnonzero(others))
        if not self.measures.replicates:
            return values

        def numbers(clients: Floats, rest: Floats) -> list[float]:
            with warnings.catch_warnings(action="ignore"):
                return list(metrics(clients.astype(int), rest.astype(int)).values())

        rows = np.flatnonzero(self.is_client | others)
        claimed, true = (
            self.table[c].iloc[rows] if c in self.table else None for c in ID_COLUMNS[:2]
        )
        limits = interval(
            numbers,
            rows,
            self.is_client[rows],
            claimed,
            true,
            self.measures.confidence,
            replicates=self.measures.replicates,
            seed=self.measures.seed,
        )
        names = [name + end for name in values for end in ("", " low", " high")]
        return dict(zip(names, np.transpose(limits).ravel(), strict=True))


def _row(table: pd.DataFrame, name: str, fars: list[float], measures: Measures) -> dict[str, Any]:
    ranked = _Ranked(table, name, fars, measures)
    kinds = ranked.is_client, ranked.is_impostor, ranked.is_attack
    counts = [*map(np.sum, kinds), len(table) - len(ranked.y), ranked.is_failed.sum()]
    row: dict[str, Any] = dict(zip(COUNTS, counts, strict=True))
    if ranked.is_client.any() and ranked.is_impostor.any():
        row |= ranked.measured(ranked.against_impostors, ranked.is_impostor)
    if ranked.is_client.any() and ranked.is_attack.any():
        row |= ranked.measured(ranked.against_attacks, ~ranked.is_client)
    return row


def _explain(metrics: pd.DataFrame, fars: list[float], measures: Measures, report: Report) -> None:
    """Say what was left out, and which numbers mean little."""
    if list(metrics) == COUNTS:
        raise ValueError("No expert has scores for both classes, so no errors can be counted.")
    whole, everyone = metrics.loc[EVERYONE], list(metrics.index)
    for count, effect in [
        ("missing", "Missing scores are left out, which favours an expert that skips hard cases"),
        ("failed", "Failed accesses count as rejected, and Cllr leaves them out"),
    ]:
        if found := ", ".join(f"“{name}” has {n:,}" for name, n in whole[count].items() if n):
            report.warn(f"{effect}: {found}.")
    is_empty = metrics.drop(columns=COUNTS).isna().all(axis=1)
    if is_empty.any():
        who = _naming(list(metrics.index[is_empty]), everyone)
        report.warn(f"Nothing is measured where one class has no score{who}.")
    for far in (far for far in fars if far > 0):
        if (few := ~is_empty & (far * metrics["impostor accesses"]).between(0, 1, "neither")).any():
            report.warn(
                f"A FAR of {_percent(far)} takes {np.ceil(1 / far):,.0f} impostor accesses, and "
                f"there are fewer{_naming(list(metrics.index[few]), everyone)}. The table gives "
                "the FRR at which none is accepted."
            )
    if "minDCF" in metrics:
        report.note(
            f"The DCFs use P_target {measures.p_target:g}, C_miss {measures.c_miss:g} and C_fa "
            f"{measures.c_fa:g}. actDCF and Cllr mean something only for scores that are "
            "natural-log likelihood ratios."
        )
    if "SASV-EER" in metrics:
        report.note(
            "Attacks count only in the spoof EER (against attacks), the SASV-EER (against attacks "
            "and impostors) and min a-DCF (with the priors and costs of ASVspoof 5)."
        )


def _pass_on(cautions: dict[str, list[Row]], everyone: list[Row], report: Report) -> None:
    """One line for each kind of warning, however many rows gave it with counts of their own."""
    kinds = defaultdict(list)
    for text in cautions:
        kinds[kind_of(text)].append(text)
    for first, *rest in kinds.values():
        line = report.wording(first).removesuffix(".") + _naming(cautions[first], everyone)
        if others := [row for text in rest for row in cautions[text]]:
            line += f". Other rows have too few as well{_naming(others, everyone)}"
        report.warn(f"{line}.")


def _naming(some: list[Row], everyone: list[Row]) -> str:
    """In brackets, the first few of these rows of the table; nothing if they are all of them."""
    names = [f"“{name}”" + (f" in {group}" if group != EVERYONE else "") for group, name in some]
    more = f" and {len(names) - 4} more" if len(names) > 4 else ""
    return "" if some == everyone else f" ({', '.join(names[:4])}{more})"
