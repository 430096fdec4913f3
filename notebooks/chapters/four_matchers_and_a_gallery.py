"""Chapter 14: its figures, exercises and quiz."""

from collections.abc import Callable, Iterator
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from scipy.stats import zscore

import scorefusion as sf
from scorefusion import plots
from scorefusion.course import Choice, Code, Data, Live, Question
from scorefusion.datasets import bssr1
from scorefusion.datasets.splits import Split, keep_apart
from scorefusion.scores.table import Floats

Searches = tuple[Floats, Floats]  # each probe's score against its mate, and against the others
COLOURS = {
    "face C": plots.PALETTE[0],
    "face G": plots.PALETTE[4],
    "left finger": plots.PALETTE[1],
    "right finger": plots.PALETTE[2],
    "plain mean": plots.look("orig-mean")["color"],
    "Borda count": plots.PALETTE[6],
}


def simulation(people: int = 300, seed: int = 0) -> pd.DataFrame:
    """Invented scores with the real table's columns, rough ranges and one failed probe."""
    rng = np.random.default_rng(seed)
    face, finger = rng.normal(size=(2, people))  # how well each person's samples came out
    matrices = []
    for shared in (face, face, finger, finger):
        entry, probe = rng.normal(0, 0.35, (2, people))
        z = rng.normal(0, 0.87, (people, people)) + entry[:, None] + probe
        z[np.diag_indices(people)] = 4.4 + 1.1 * shared + rng.normal(0, 1.2, people)
        matrices.append(z)
    face_c, face_g, left, right = matrices
    face_c[:, people // 2] = np.nan
    faces = [0.53 + 0.036 * face_c, 66 + 2.7 * face_g]
    fingers = [np.exp(1.9 + 0.42 * z).round() for z in (left, right)]
    scores = dict(zip(bssr1.EXPERTS, faces + fingers, strict=True))
    names = [f"P{k:03}" for k in range(people)]
    trials = pd.MultiIndex.from_product([names, names], names=["enrol", "test"])
    claimed, true = (trials.get_level_values(end) for end in trials.names)
    return sf.score_table(claimed, true, claimed == true, scores).set_axis(trials)


DATA = Data(
    bssr1.scores,
    "NIST BSSR1, set 1",
    "National Institute of Standards and Technology",
    simulation,
    "Simulated BSSR1",
)


def halves(table: pd.DataFrame, seed: int = 0) -> Split:
    """Deal the people to two sides at random. A comparison between the sides is discarded."""
    people = np.sort(table["claimed_id"].unique())
    held_out = np.random.default_rng(seed).permutation(people)[len(people) // 2 :]
    entry_held_out = table["claimed_id"].isin(held_out).to_numpy()
    probe_held_out = table["true_id"].isin(held_out).to_numpy()
    return keep_apart(table, entry_held_out, probe_held_out)


def _grid(ax: Axes, scores: pd.DataFrame, threshold: float, title: str) -> None:
    """Print a matrix of scores, with the mates boxed and the scores above the threshold tinted."""
    for (row, column), score in np.ndenumerate(scores.to_numpy(dtype=float)):
        tint = "#DDDDDD" if score > threshold else "none"
        edge = plots.CLIENT if row == column else "none"
        ax.add_patch(Rectangle((column - 0.45, row - 0.45), 0.9, 0.9, fc=tint, ec=edge, lw=2))
        ax.text(
            column, row, "" if np.isnan(score) else f"{score:g}", ha="center", va="center", size=16
        )
    places = range(len(scores))
    ax.set_xticks(places, scores.columns)
    ax.set_yticks(places, scores.index)
    ax.set(xlim=(-0.5, len(scores) - 0.5), ylim=(len(scores) - 0.5, -0.5))
    ax.set(xlabel="Gallery entry", ylabel="Probe", title=title)
    ax.grid(False)


def score_matrix(scores: pd.DataFrame) -> Figure:
    """A small matrix of probes against gallery entries."""
    figure, ax = plots.panels(size=(4.6, 3.2))
    _grid(ax, scores, np.inf, "Each row is one search")
    return figure


def with_and_without_mates(scores: pd.DataFrame, threshold: float) -> Figure:
    """The same searches twice: as they are, and with each probe's own entry deleted."""
    figure, (left, right) = plots.panels(2, size=(8, 3.4))
    _grid(left, scores, threshold, "Enrolled people")
    _grid(right, scores.mask(np.eye(len(scores), dtype=bool)), threshold, "The same, as strangers")
    return figure


def growing_gallery(
    development: Searches,
    evaluation: Searches,
    open_set: Callable[[Floats, Floats, float], tuple[float, float]],
    label: str,
) -> Live:
    """The errors of ``open_set`` when each probe meets only some of the others, drawn at random."""
    known_mate, known_others = development
    mate, others = evaluation
    others = np.random.default_rng(0).permuted(others, axis=1)
    everyone = others.shape[1]
    sizes = [size for size in (1, 3, 10, 30, 100) if 2 * size < everyone] + [everyone]
    bins = np.linspace(min(mate.min(), others.min()), max(mate.max(), others.max()), 45).tolist()

    def draw(size: int, far: float) -> Figure:
        threshold = sf.threshold_at_far(known_mate, known_others.ravel(), far)
        figure, (left, right) = plots.panels(2, size=(9, 4))
        best = others[:, :size].max(axis=1)
        left.hist(best, bins, color=plots.IMPOSTOR, alpha=0.6, label="a stranger's best score")
        left.hist(mate, bins, color=plots.CLIENT, alpha=0.6, label="the mate's score")
        left.axvline(threshold, color="black", label="threshold")
        left.set(xlabel="Score", ylabel="Searches", title=f"Gallery size {size}")

        fpir, fnir = 100 * np.array([open_set(mate, others[:, :n], threshold) for n in sizes]).T
        independent = 100 * (1 - (1 - np.mean(others > threshold)) ** np.array(sizes))
        right.plot(sizes, fpir, "o-", color=plots.IMPOSTOR, label="FPIR")
        right.plot(sizes, fnir, "s-", color=plots.CLIENT, label="FNIR")
        right.plot(sizes, independent, ":", color=plots.IMPOSTOR, label="FPIR if independent")
        right.axvline(size, color="0.85", lw=8, zorder=0)
        here = sizes.index(size)
        right.set(xscale="log", xlabel="Gallery size", ylabel="Searches in error (%)")
        right.set(ylim=(0, None), title=f"FPIR {fpir[here]:.1f}%, FNIR {fnir[here]:.1f}%")
        right.set_xticks(sizes, map(str, sizes))
        right.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        figure.legend(loc="outside upper center", ncols=6, columnspacing=1, handlelength=1.4)
        return figure

    fars = {"0.01%": 0.0001, "0.1%": 0.001, "1%": 0.01}
    return Live(
        draw,
        label,
        size=widgets.SelectionSlider(options=sizes, value=everyone, description="Gallery size"),
        far=widgets.SelectionSlider(options=fars, value=0.001, description="Development FAR"),
    )


def borda(scores: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(scores).rank(ascending=False, method="max")
    return ranks.sum(axis=1).to_numpy()


def _one_search(rng: np.random.Generator) -> Iterator[tuple[Floats]]:
    yield (np.array([[9.0, 20], [4, 70], [4, 10]]),)
    yield (rng.normal(size=(6, 4)),)
    yield (rng.poisson(3, (8, 3)).astype(float),)


def _rank_sums(scores: Floats, **options: Any) -> pd.Series:
    return pd.DataFrame(scores).rank(**options).sum(axis=1)


def with_t_norm(matrix: np.ndarray, threshold: float) -> tuple[float, float]:
    named, missed = [], []
    for probe, row in enumerate(matrix):
        others = np.delete(row, probe)  # all that a stranger's search can see
        named.append((others.max() - others.mean()) / others.std() > threshold)
        passes = (row[probe] - row.mean()) / row.std() > threshold
        missed.append(not (passes and row[probe] > others.max()))
    return float(np.mean(named)), float(np.mean(missed))


def _normed_first(matrix: Floats, threshold: float) -> tuple[float, float]:
    strangers = zscore(matrix, axis=1)
    np.fill_diagonal(strangers, -np.inf)
    return np.mean(strangers.max(axis=1) > threshold), with_t_norm(matrix, threshold)[1]


def _any_rank(matrix: Floats, threshold: float) -> tuple[float, float]:
    mates = np.diag(zscore(matrix, axis=1))
    return with_t_norm(matrix, threshold)[0], float(np.mean(mates <= threshold))


def _searches(rng: np.random.Generator) -> Iterator[tuple[Floats, float]]:
    """The small cases put a stranger, and then a mate, exactly on the threshold or in a tie."""
    yield np.array([[9.0, 1, 3], [2, 6, 6], [4, 8, 6]]), 1.0
    yield np.array([[9.0, 1, 3], [2, 6, 6], [4, 8, 6]]), 0.5
    on_the_threshold = rng.normal(size=(6, 6)).round(1)
    on_the_threshold[0] = [4, 1, -1, -1, -1, -2]  # its mean is 0, and its deviation 2
    yield on_the_threshold, 2.0
    for threshold in (1.5, 2.0, 2.5):
        yield rng.normal(5, 1, (30, 30)) + np.diag(rng.uniform(0, 5, 30)), threshold


EXERCISES: dict[str, Choice | Code] = {
    "14.1": Choice(
        hint="Think of a mate with one bad sample, and of a wrong entry with one lucky score. "
        "Which rule survives both?",
        answer="c",
        explanation="One bad sample sinks the mate under the minimum, and one lucky score lifts a "
        "wrong entry under the maximum. The mean lets the other three scores outvote either.",
        mistakes={
            "a": "The minimum is hard on wrong entries, but just as hard on a mate with one bad "
            "sample.",
            "b": "The maximum forgives a bad sample, but it gives every wrong entry four chances.",
        },
    ),
    "14.2": Code(
        hint="An entry's rank is the number of scores in its column that are at least as high as "
        "its own. `DataFrame.rank` can count that: see its `ascending` and `method`.",
        solution=borda,
        explanation="No scaling was needed, because stretching a matcher's scores changes none of "
        "its ranks.",
        cases=_one_search,
        mistakes={
            "The highest score should get rank 1, not the lowest.": (
                lambda y: _rank_sums(y, method="max")
            ),
            "Tied entries all take the last of their places, not the average.": (
                lambda y: _rank_sums(y, ascending=False)
            ),
            "Tied entries all take the last of their places, not the first.": (
                lambda y: _rank_sums(y, ascending=False, method="min")
            ),
            "Ranks start at 1, not 0.": lambda y: borda(y) - y.shape[1],
        },
    ),
    "14.3": Choice(
        hint="How many comparisons does one stranger get, and how many of them need to succeed?",
        answer="c",
        explanation="The FAR is the risk of one comparison. A stranger is compared with every "
        "entry, and one score above the threshold is enough.",
        mistakes={
            "a": "That is the risk of one comparison. How many does a search make?",
            "b": "That would suit a gallery of about ten. Ours is far larger.",
        },
    ),
    "14.4": Code(
        hint="Take one row at a time. An enrolled probe's cohort is its whole row. A stranger's "
        "search never had the mate in it. As before, a tie for first place is a miss.",
        solution=with_t_norm,
        explanation="A test must remove the mate before anything reads the row.",
        cases=_searches,
        mistakes={
            "You normalise, and then delete the mate. Its high score has widened the standard "
            "deviation and shrunk the stranger's other scores. A real stranger gives no such "
            "help, so your FPIR is too low.": _normed_first,
            "A mate above the threshold is still missed if another entry beats it.": _any_rank,
        },
    ),
}

QUIZ = [
    Question(
        "A system puts every mate at rank 1. What does that say about its FPIR?",
        {
            "It is zero": "A stranger has no mate, and some entry still comes first.",
            "It equals the FAR": "The FAR is for one comparison, and a search makes many.",
            "Little: that depends on a threshold": "Ranks order the entries within a search. Only "
            "a threshold can say that even the first is not good enough.",
        },
        "Little: that depends on a threshold",
    ),
    Question(
        "The gallery grows from 500 people to 50,000, and the threshold stays. What rises most?",
        {
            "The FAR": "Each comparison is as risky as before.",
            "The FPIR": "Every stranger gets a hundred times as many chances.",
            "The rank-1 rate": "The new entries compete with the mate, so that rate can only fall.",
        },
        "The FPIR",
    ),
    Question(
        "The mate scores above the threshold, but another entry scores higher. The system returns "
        "one name. What is this?",
        {
            "A success": "The name returned is somebody else's.",
            "An error that counts in the FNIR": "An enrolled person was not found.",
            "An error that counts in the FPIR": "That rate counts only strangers' searches.",
        },
        "An error that counts in the FNIR",
    ),
    Question(
        "When is the Borda count a better choice than the mean of scores?",
        {
            "When the matchers give only sorted lists": "Then there are no scores to average.",
            "When the matchers have different units": "Scaling deals with units, and keeps the "
            "size of each win.",
            "When strangers must be turned away": "Each matcher ranks someone first, however poor "
            "the match.",
        },
        "When the matchers give only sorted lists",
    ),
]
