"""Chapter 3: fusing experts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import scorefusion as sf
from scorefusion.course.checking import Choice, Code
from scorefusion.rules import Mean
from scorefusion.scores.table import Floats


def fisher_weights(client: np.ndarray, impostor: np.ndarray) -> np.ndarray:
    spread = np.cov(client.T, bias=True) + np.cov(impostor.T, bias=True)
    w = np.linalg.solve(spread, client.mean(axis=0) - impostor.mean(axis=0))
    return w / np.abs(w).sum()


def _solved(spread: Floats, client: Floats, impostor: Floats) -> Floats:
    return np.linalg.solve(spread, client.mean(axis=0) - impostor.mean(axis=0))


def _unit(w: Floats) -> Floats:
    return w / np.abs(w).sum()


def _cov(rows: Floats) -> Floats:
    return np.cov(rows.T, bias=True)


def _clouds(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for experts, nc, ni in [(2, 6, 20), (2, 15, 60), (3, 12, 40), (4, 30, 90)]:
        client, impostor = (
            rng.normal(size=(n, experts)) @ rng.uniform(0.2, 1.5, (experts, experts))
            for n in (nc, ni)
        )
        yield client + rng.uniform(1, 4, experts), impostor


def team_errors(split: sf.Split, team: list[str]) -> tuple[int, int]:
    fusion = sf.system("orig-mean").fit(split.development[["is_client", *team]])
    accepted = fusion.predict(split.evaluation, alpha=0.5)
    is_client = split.evaluation["is_client"].to_numpy()
    return (accepted & ~is_client).sum(), (~accepted & is_client).sum()


def _threshold_from_evaluation(split: sf.Split, team: list[str]) -> tuple[int, int]:
    fusion = sf.system("orig-mean").fit(split.development[["is_client", *team]])
    client, impostor = sf.by_class(split.evaluation, fusion.decision_function(split.evaluation))
    threshold = sf.wer_threshold(client, impostor, 0.5)
    return (impostor > threshold).sum(), (client <= threshold).sum()


def _unscaled(split: sf.Split, team: list[str]) -> tuple[int, int]:
    fusion = sf.Fusion([sf.Original()], Mean(), scaling=[])
    accepted = fusion.fit(split.development[["is_client", *team]]).predict(split.evaluation)
    is_client = split.evaluation["is_client"].to_numpy()
    return (accepted & ~is_client).sum(), (~accepted & is_client).sum()


def _threshold_of_zero(split: sf.Split, team: list[str]) -> tuple[int, int]:
    fusion = sf.system("orig-mean").fit(split.development[["is_client", *team]])
    client, impostor = sf.by_class(split.evaluation, fusion.decision_function(split.evaluation))
    return (impostor > 0).sum(), (client <= 0).sum()


def _rates(split: sf.Split, team: list[str]) -> Floats:
    is_client = split.evaluation["is_client"]
    return np.divide(team_errors(split, team), [(~is_client).sum(), is_client.sum()])


def _teams(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    names, is_client = ["face", "voice", "lips", "gait"], np.arange(300) < 60
    for team in (names[:1], names[1:3], names[:3], names[1:]):
        tables = []
        for _ in range(2):
            scores = {
                name: unit * rng.normal(1.2 * is_client)
                for name, unit in zip(names, [1, 5, 0.2, 2], strict=True)
            }
            tables.append(sf.score_table(None, None, is_client, scores))
        yield sf.Split(*tables), team


EXERCISES = {
    "3.1": Choice(
        hint="Averaging helps when one expert's bad luck is met by the other's ordinary luck. "
        "What happens to each pair when the speaker has a cold?",
        answer="a",
        explanation="A cold spoils both speech scores at once, and averaging two copies of a "
        "mistake leaves the mistake. The camera does not notice the cold, so it can outvote it.",
        mistakes={
            "b": "Two speech experts hear the same recording, so they tend to be wrong about the "
            "same accesses. Agreement is comforting, but it corrects nothing.",
            "c": "An EER says how often an expert errs, but not on which accesses. Fusion depends "
            "on whether the two err together.",
        },
    ),
    "3.2": Code(
        hint="`np.cov` wants one row per expert, so pass `client.T`, and `bias=True` to divide by "
        "the number of accesses. `np.linalg.solve(S, d)` is $S^{-1} d$.",
        solution=fisher_weights,
        explanation="Solving against the covariance turns down a noisy expert, and also one that "
        "merely repeats another. A weight can even be negative, to cancel noise that is shared.",
        cases=_clouds,
        mistakes={
            "The direction is right. Now divide by the sum of the weights' absolute values.": (
                lambda c, i: _solved(_cov(c) + _cov(i), c, i)
            ),
            "You divide by the plain sum of the weights. Some are negative: add up their "
            "absolute values.": lambda c, i: fisher_weights(c, i) / fisher_weights(c, i).sum(),
            "You use each expert's variance but ignore the correlation between experts. Keep the "
            "whole covariance matrix.": lambda c, i: _unit(
                _solved(np.diag(c.var(axis=0) + i.var(axis=0)), c, i)
            ),
            "You take one covariance of all the accesses, in which impostors outnumber clients. "
            "Take one for each class, and add them.": lambda c, i: _unit(
                _solved(_cov(np.vstack([c, i])), c, i)
            ),
            "Very nearly: `np.cov` divides by n - 1 unless you pass `bias=True`.": (
                lambda c, i: _unit(_solved(np.cov(c.T) + np.cov(i.T), c, i))
            ),
            "Your weights point from the clients to the impostors. Subtract the means the other "
            "way round.": lambda c, i: -fisher_weights(c, i),
        },
    ),
    "3.3": Code(
        hint="A `Fusion` uses every expert in the table it is fitted on, so fit it on the columns "
        '`["is_client", *team]`. Its `predict` says which accesses are accepted.',
        solution=team_errors,
        explanation="A newcomer's worth depends on the team that it joins. On the real scores, "
        "in table order, every recruit lowers the error, even the weak DCTb-MLP; yet the same "
        "expert does harm as the only partner of the strong LFCC-GMM. Beware of picking the best "
        "team from these figures: that would be one more choice made on evaluation data.",
        cases=_teams,
        mistakes={
            "You fit on the evaluation set. Fit on `split.development`, and only count on "
            "`split.evaluation`.": lambda s, team: team_errors(sf.Split(s[1], s[1]), team),
            "This threshold was chosen on the evaluation set. `predict` uses the development "
            "one.": _threshold_from_evaluation,
            "You accept a fused score above 0, but the fused score needs a threshold of its own. "
            "`predict` uses the one with the lowest development WER.": _threshold_of_zero,
            "You average the raw scores. Leave out `scaling=[]`: these experts have different "
            "units, and `orig-mean` scales them first.": _unscaled,
            "You count the errors on the development set, which the system has already seen.": (
                lambda s, team: team_errors(sf.Split(s[0], s[0]), team)
            ),
            "You fuse every expert in the table, whatever the team. Select the team's columns "
            "before fitting.": lambda s, team: team_errors(s, list(s[0].columns[3:])),
            "These are rates. Return counts, so that the folds can be added up.": _rates,
            "Return the false acceptances first.": lambda s, team: team_errors(s, team)[::-1],
        },
    ),
}
