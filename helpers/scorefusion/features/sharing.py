"""Work that the tasks of one run would repeat: one expert's features, for each pair that has it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd

_done: ContextVar[dict[Any, Any] | None] = ContextVar("done", default=None)


@contextmanager
def sharing(on: bool = True) -> Iterator[None]:
    """Inside, ``shared`` remembers. Only for the package's own code, whose steps have no state."""
    token = _done.set({} if on else None)
    try:
        yield
    finally:
        _done.reset(token)


def shared(step: Callable[..., Any], *arguments: Any) -> Any:
    """``step(*arguments)``, or what an equal call gave earlier inside the same ``sharing``.

    >>> with sharing():
    ...     shared(np.sort, np.array([2, 1])) is shared(np.sort, np.array([2, 1]))
    True
    """
    done = _done.get()
    if done is None:
        return step(*arguments)
    owner = getattr(step, "__self__", None)
    settings = repr(owner.get_params(deep=False)) if owner is not None else ""
    key = type(owner), settings, step.__name__, *map(_mark, arguments)
    if key not in done:
        known_by_address = [value for value in arguments if _mark_is_address(value)]
        done[key] = step(*arguments), known_by_address  # kept alive, so no address is reused
    return done[key][0]


def _mark_is_address(value: Any) -> bool:
    return not isinstance(value, np.ndarray | pd.Categorical)


def _mark(value: Any) -> Any:
    if _mark_is_address(value):
        return id(value)
    if isinstance(value, pd.Categorical):
        return _mark(value.codes), hash(value.dtype)
    return value.shape, hash(value.tobytes())
