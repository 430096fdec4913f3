"""Chapter 8: clustered errors, one replicate's FAR, and how few clients carry a conclusion."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from scorefusion.course.checking import Choice, Code


def replicate_far(
    accepted: np.ndarray, attempts: np.ndarray, client_times: np.ndarray, impostor_times: np.ndarray
) -> float:
    weights = np.outer(client_times, impostor_times)
    return (weights * accepted).sum() / (weights * attempts).sum()


def _cells(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    for clients, impostors in [(4, 3), (5, 5), (9, 4), (12, 7)]:
        attempts = rng.integers(2, 9, (clients, impostors))
        times = [rng.multinomial(n, np.full(n, 1 / n)) for n in (clients, impostors)]
        yield rng.binomial(attempts, 0.3), attempts, *times


def _far(accepted: Any, attempts: Any, weights: Any) -> Any:
    return (weights * accepted).sum() / (weights * attempts).sum()


def clients_to_lose(saved: np.ndarray) -> int:
    rest = np.sort(saved)
    while rest.sum() > 0:
        rest = rest[:-1]  # the largest saving is the last
    return len(saved) - len(rest)


def _savings(rng: np.random.Generator) -> Iterator[tuple[Any, ...]]:
    yield (np.array([1, 4, -2, 0, 3, -1, 2]),)
    yield (np.array([2, -5, 1]),)
    yield (np.array([3, 1, 2]),)
    yield (np.array([1, -9, 6, 2, 5, -1]),)
    for size in (20, 60):
        yield (rng.integers(-4, 8, size),)


def _removed(order: Any) -> int:
    return int(np.argmax(np.sum(order) - np.append(0, np.cumsum(order)) <= 0))


EXERCISES = {
    "8.1": Choice(
        hint="In each lab, swap one client for a stranger. How far can the FRR move?",
        answer="b",
        explanation=(
            "In the second lab a client's two accesses always agree, so the ten accesses hold "
            "only five pieces of news. Swapping an easy client for a difficult one moves the FRR "
            "by 20 points. In the first lab, people seem much alike."
        ),
        mistakes={
            "a": "More people are touched by errors in the first lab, but each only a little. "
            "Where does the result depend most on who happened to volunteer?",
            "c": "So says the binomial formula, which sees only 4 out of 10. It does not know "
            "that accesses belong to people.",
        },
    ),
    "8.2": Code(
        hint="`np.outer` makes the table of weights. It multiplies the errors and the attempts.",
        solution=replicate_far,
        explanation=(
            "A client drawn twice meets an impostor drawn three times in six copies of their "
            "cell. The denominator needs the same weights, since cells may differ in size."
        ),
        cases=_cells,
        mistakes={
            "You weight the errors but not the attempts. A cell that counts twice brings its "
            "attempts twice too.": lambda a, n, c, i: (np.outer(c, i) * a).sum() / n.sum(),
            "You use only the clients' draw, so a few gifted impostors would go unnoticed.": (
                lambda a, n, c, i: _far(a, n, c[:, None])
            ),
            "You use only the impostors' draw, so a few easily imitated clients would go "
            "unnoticed.": lambda a, n, c, i: _far(a, n, i),
            "You return a percentage. Return a fraction.": (
                lambda a, n, c, i: 100 * replicate_far(a, n, c, i)
            ),
            "You add the two counts. If either person was not drawn, the cell must vanish: "
            "multiply them.": lambda a, n, c, i: _far(a, n, np.add.outer(c, i)),
            "You keep each drawn person once. Someone drawn twice must count twice.": (
                lambda a, n, c, i: _far(a, n, np.outer(c > 0, i > 0))
            ),
            "You average the cells' rates. Add the counts, then divide once.": (
                lambda a, n, c, i: np.average(a / n, weights=np.outer(c, i))
            ),
        },
    ),
    "8.3": Code(
        hint="Sort the savings, and keep dropping the largest while the total is above zero.",
        solution=clients_to_lose,
        explanation=(
            "This is not a test: you chose whom to remove after seeing the results, and that "
            "will undo any gain in the end. It shows whether a gain is spread over many people "
            "or rests on a few, and so why two gains of one size can have different intervals."
        ),
        cases=_savings,
        mistakes={
            "You remove clients in the order given. Start with the one who gains most.": _removed,
            "You start with the smallest saving. Start with the largest.": (
                lambda saved: _removed(np.sort(saved))
            ),
            "You sort by size and ignore the sign. Removing a client who loses only adds to "
            "the gain.": lambda saved: _removed(saved[np.argsort(-np.abs(saved))]),
            "You go on when the total is exactly zero. By then the lead is already gone.": (
                lambda saved: int(np.sum(np.sort(saved).cumsum() >= 0))
            ),
            "You return the position of the last client removed, which is one less than their "
            "number.": lambda saved: int(np.argmax(np.sort(saved)[::-1].cumsum() >= saved.sum())),
        },
    ),
}
