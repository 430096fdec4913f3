"""What a ``Fusion``, ``run``, the commands and the template refuse, since it would be wrong.

Each message has a way through: a declaration that selects a reading, or a change to the data.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

from scorefusion.rules.base import Rule
from scorefusion.rules.fixed import Fixed
from scorefusion.scores.accesses import HUGE, Accesses, Expert
from scorefusion.scores.inference import ONE_FOR_EACH_PERSON, doubts
from scorefusion.scores.labels import as_ids, as_recordings, need_both_classes
from scorefusion.scores.table import Floats, checked, experts, with_experts

FEWEST_TO_COMPARE = 8  # fewer scores than this say nothing about their scale
BY_CHANCE = 1e-3  # what is rarer than this is taken not to be chance


class Range(NamedTuple):
    """Where nearly all of an expert's scores lie, and the width of its narrowest class."""

    low: float
    high: float
    narrowest: float


# The development set alone.


def settled(table: pd.DataFrame, declared: Sequence[str] | None) -> pd.DataFrame:
    """The table with its experts as ``declared``, or else as inferred, if that is not in doubt."""
    table = with_experts(table, declared) if declared is not None else checked(table)
    names = experts(table)
    for name, reason in doubts(table, names).items():
        if reason == ONE_FOR_EACH_PERSON:
            raise ValueError(
                f"{name!r} {reason}. If it describes people, rename it 'info:{name}'. If it is a "
                f"score, declare experts={names}."
            )
    return with_experts(table)


def need_experts(development: Accesses, sources: Sequence[Any], rule: Any) -> None:
    """There must be something to fuse, and it must be scores."""
    if not development.experts or not sources:
        raise ValueError("Fusion needs at least one expert column and one source.")
    need_few(list(development.experts), rule)
    for name, expert in development.experts.items():
        if not expert.is_finite and _is_mostly_huge(expert.y):
            raise ValueError(f"Scores beyond {HUGE:g} count as infinite. Rescale {name!r}.")


def need_few(names: list[str], rule: Any) -> None:
    """A rule may state the most experts that it fits in reasonable time and memory."""
    if len(names) > getattr(rule, "most_experts", np.inf):
        raise ValueError(
            f"This system fuses at most {rule.most_experts} experts, not {len(names):,}. Name "
            f"fewer, as in experts={names[:2]}, or use the system 'orig-logistic' or 'orig-mean'."
        )


def _is_mostly_huge(y: Floats) -> bool:
    """Whether a quarter of the scores are huge and differ, as codes for "certain" would not."""
    return len(np.unique(y[np.abs(y) >= HUGE])) > max(len(y) / 4, 4)


def need_classes(development: Accesses, training: Accesses) -> None:
    """Both classes must be left once the failed accesses are set aside."""
    which = f" that all of {development.marked} scored" if development.marked else ""
    need_both_classes(training.rows.is_client, which)


def need_similarities(rule: Any, outputs: list[Accesses]) -> None:
    """A rule that learns nothing cannot turn a distance round."""
    if not isinstance(rule, Fixed):
        return
    for output in outputs:
        if backwards := [name for name, expert in output.experts.items() if expert.is_backwards]:
            raise ValueError(
                f"Clients score lower than impostors on {backwards[0]!r}. If it is a distance, "
                "negate it; otherwise check that the labels are not swapped."
            )


def memorises(rule: Any, fused: Floats, development: Accesses) -> bool:
    """Whether a fitted rule may be much better on its own training scores than on new ones."""
    final = rule[-1] if hasattr(rule, "steps") else rule
    final = getattr(final, "best_estimator_", final)
    if hasattr(final, "coef_") or not getattr(final, "can_memorise", True):
        return False
    is_client = development.rows.is_client
    is_perfect = bool(np.nanmin(fused[is_client]) > np.nanmax(fused[~is_client]))
    return is_perfect or not isinstance(final, Rule)


@contextmanager
def naming_gaps(rule: Any, accesses: Accesses) -> Iterator[None]:
    """If the rule refuses its features, and scores are missing, say whose."""
    try:
        yield
    except ValueError as error:
        lacks = ", ".join(
            f"{name!r} lacks {np.count_nonzero(~expert.scored):,}"
            for name, expert in accesses.experts.items()
            if not expert.scored.all()
        )
        if not lacks or "NaN" not in str(error):
            raise
        raise ValueError(
            f"The rule {' '.join(repr(rule).split())} cannot take missing scores (NaN): "
            f"{lacks}. Use 'recommended' or a mean, or have those accesses rejected."
        ) from error


# The evaluation set against the development set.


def ranges(development: Accesses) -> dict[str, Range]:
    """The range of each expert that has enough scores, and more than one value."""
    found = {}
    for name, expert in development.experts.items():
        if Range not in expert.derived:
            expert.derived[Range] = _range(expert)
        found[name] = expert.derived[Range]
    return {name: ends for name, ends in found.items() if ends.low < ends.high}


def _range(expert: Expert) -> Range:
    finite = np.abs(expert.y) < HUGE
    if finite.sum() < FEWEST_TO_COMPARE:
        return Range(0, 0, 0)
    classes = expert.rows.is_client, expert.rows.is_impostor, expert.rows.is_attack
    scores = [expert.y[finite & members] for members in classes]
    quantiles = [np.quantile(y, [0.005, 0.05, 0.95, 0.995]) for y in scores if y.size]
    lowest, low, high, highest = np.transpose(quantiles)
    return Range(lowest.min(), highest.max(), (high - low).min())


def need_same_scale(fitted: Mapping[str, Range], accesses: Accesses) -> None:
    """Refuse scores that are plainly on another scale than the development scores.

    Either a third of them lie more than half the development range outside it, or they are a whole
    distribution in miniature. Drift does neither, nor does a choice of accesses that are alike.
    """
    is_one_client = len(accesses.rows.claimed.categories) == 1
    for name, (low, high, narrowest) in fitted.items():
        expert = accesses.experts[name]
        if fitted[name] in expert.derived:  # another task has found it in this range
            continue
        y = expert.y[np.abs(expert.y) < HUGE]
        if y.size < FEWEST_TO_COMPARE:
            continue
        outside = np.mean(np.abs(y - (low + high) / 2) > high - low)
        is_narrow = np.ptp(y) < narrowest / 5 and not is_one_client
        if outside > 1 / 3 or (is_narrow and _has_tails(y)):
            raise ValueError(
                f"The scores of {name!r} run from {y.min():.3g} to {y.max():.3g}, and in "
                f"development from {low:.3g} to {high:.3g}: that is another scale. If the unit "
                "changed, convert one set. If the shift is meant, declare shifted=True."
            )
        expert.derived[fitted[name]] = True


def _has_tails(y: Floats) -> bool:
    """Whether scores thin out at both ends. A thin slice of a wider distribution is flat."""
    tenth = np.ptp(y) / 10
    at_the_ends = np.count_nonzero((y <= y.min() + tenth) | (y >= y.max() - tenth))
    return bool(binom.cdf(at_the_ends - 2, y.size - 2, 0.2) < BY_CHANCE)  # two are the ends


def need_same_ids(
    clients: pd.Index, accesses: Accesses, features: Callable[[Accesses], Floats]
) -> None:
    """Refuse claims that may be of known ``clients`` and do not say so, if that changes features.

    Ids that are plainly other people's need no declaration.
    """
    claimed = accesses.rows.claimed.categories
    if claimed.equals(clients):
        return
    unknown = claimed[~claimed.isin(clients)]
    twins = _look_alikes(unknown, clients)
    if clients.empty or not len(accesses) or (len(claimed) and not twins):
        return
    as_given = features(accesses)
    as_known = features(accesses.claiming(pd.Categorical(clients[:1].repeat(len(accesses)))))
    differs = ~np.isclose(as_given, as_known, equal_nan=True)
    if twins and differs.any():
        raise ValueError(
            f"The claimed id {twins[0]!r} is unknown, and development has {twins[1]!r}. If they "
            "are one person, write the ids alike in both sets. If nobody is in both, declare "
            "new_clients=True."
        )
    if (differs & ~np.isnan(as_given)).any():  # a rule that is left gaps has a fit for nobody
        raise ValueError(
            "This system was fitted to each client, and these accesses do not say whom they "
            "claim. Add the claimed_id. If nobody is in both sets, declare new_clients=True."
        )


def _look_alikes(unknown: pd.Index, known: pd.Index) -> tuple[str, ...]:
    """An unknown id and a known one that differ in case, zeros or punctuation, or by a prefix.

    >>> _look_alikes(pd.Index(["b1", "007"]), pd.Index(["a1", "S7"]))
    ('007', 'S7')
    """
    if unknown.empty:
        return ()
    new, old = (
        ids.str.casefold().str.replace(r"\.0+$|[\W_]+|(?<!\d)0+(?=\d)", "", regex=True)
        for ids in (unknown, known)
    )
    new_number, old_number = (ids.str.replace(r"^\D+", "", regex=True) for ids in (new, old))
    for ours, theirs in [(new, old), (new_number, old), (new, old_number)]:
        if len(both := ours.intersection(theirs).drop("", errors="ignore")):
            return unknown[ours == both[0]][0], known[theirs == both[0]][0]
    return ()


def need_separate(
    development: pd.DataFrame, evaluation: pd.DataFrame, new_clients: bool = False
) -> None:
    """Refuse an evaluation set that development has seen, since its errors would be too few."""
    repeats = copied_rows(development, evaluation)
    what = "repeat a development access score for score"
    if not repeats and not new_clients:
        repeats = int(_recordings(evaluation).isin(_recordings(development)).sum())
        what = "test a recording or video that development tests too"
    if repeats:
        raise ValueError(
            f"Development and evaluation overlap: {repeats:,} of the {len(evaluation):,} "
            f"evaluation accesses {what}. Remove them from one of the two sets. If two people's "
            "recordings merely have one name, declare new_clients=True or give their true_id."
        )


def _recordings(table: pd.DataFrame) -> pd.Index:
    """The recordings of the named probes.

    Probes that are merely numbered are left out: other recordings may have their numbers.
    """
    if "test" not in table.index.names:
        return pd.Index([])
    names = as_ids(table.index.get_level_values("test")).fillna("0")
    owners = as_ids(table.reindex(columns=["true_id"])["true_id"]).fillna("")
    is_numbered = names.str.fullmatch(r"\D?\d+")
    return as_recordings(owners, names)[~is_numbered]


def copied_rows(development: pd.DataFrame, evaluation: pd.DataFrame) -> int:
    """How many evaluation rows have a development row's label and scores, or 0 if chance would do.

    Rounded scores coincide. But of the rows that occur exactly twice, chance puts at most about
    half on opposite sides, so a clear excess (which takes ten rows) means copies.
    """
    columns = evaluation.columns.intersection([*experts(development), "is_client"])
    old = pd.util.hash_pandas_object(development[columns], index=False)
    new = pd.util.hash_pandas_object(evaluation[columns], index=False)
    if not (copies := int(new.isin(old).sum())):
        return 0
    counts = pd.concat([old, new]).value_counts()
    twice = counts.index[counts == 2]
    across = np.count_nonzero(twice.isin(old) & twice.isin(new))
    is_excess = binom.sf(across - 1, len(twice), 0.5) < BY_CHANCE
    is_same = np.array_equal(np.sort(old), np.sort(new))
    return copies if is_excess or is_same else 0
