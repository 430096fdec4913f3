"""Long work: how many processes it gets, and its progress bar."""

import os
from collections.abc import Iterable
from typing import Any

import joblib
from tqdm.auto import tqdm

MOST_WORKERS = 4  # leaves a workshop laptop or a shared hub usable


def worker_count(n_jobs: int | None = None) -> int:
    """``n_jobs`` if given, else ``SCOREFUSION_JOBS``, else one per core up to four.

    >>> worker_count(3)
    3
    """
    default = os.environ.get("SCOREFUSION_JOBS") or min(joblib.cpu_count(), MOST_WORKERS)
    return int(default) if n_jobs is None else n_jobs


def progress(steps: Iterable[Any] | None, description: str, total: int | None = None) -> Any:
    """A tqdm bar that appears after a second and leaves no trace. ``TQDM_DISABLE=1`` hides it.

    >>> list(progress(range(3), "Counting"))
    [0, 1, 2]
    """
    hidden = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar ignores the variable
    return tqdm(steps, description, total, leave=False, delay=1, disable=hidden)
