"""The transformers in front of a rule: their names, and how their outputs become its features."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from scorefusion.features.base import PerExpert
from scorefusion.scores.table import Floats, experts


class NamedSteps(BaseEstimator):
    """An estimator with lists of steps, whose parameters are ``<list>__<step>__<parameter>``.

    A step is named as ``make_pipeline`` would name it: ``fnorm``, or ``fnorm-1`` and ``fnorm-2``.
    """

    def _step_lists(self) -> dict[str, Sequence[Any]]:
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, and with ``deep`` those of every step."""
        params = super().get_params(deep)
        for group, steps in self._step_lists().items() if deep else []:
            for name, step in _named(steps).items():
                params[f"{group}__{name}"] = step
                params |= {f"{group}__{name}__{k}": v for k, v in step.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, or replace steps. A step that the caller still holds is not changed."""
        groups = tuple(f"{group}__" for group in self._step_lists())
        super().set_params(**{k: v for k, v in params.items() if not k.startswith(groups)})
        for key in sorted((key for key in params if key.startswith(groups)), key=len):
            group, name, *parameter = key.split("__", 2)
            steps = _named(self._step_lists()[group])
            if name not in steps:
                raise ValueError(f"Invalid parameter {key!r}: the {group} are {list(steps)}.")
            change = dict.fromkeys(parameter, params[key])
            step = clone(steps[name]).set_params(**change) if change else params[key]
            setattr(self, group, list((steps | {name: step}).values()))
        return self


def _named(steps: Any) -> dict[str, Any]:
    if not isinstance(steps, list | tuple) or not all(hasattr(s, "get_params") for s in steps):
        return {}  # fit says what is wrong
    kinds = [type(step).__name__.lower() for step in steps]
    total = Counter(kinds)
    names = [n if total[n] == 1 else f"{n}-{kinds[: k + 1].count(n)}" for k, n in enumerate(kinds)]
    return dict(zip(names, steps, strict=True))


def run_step(
    step: Any, table: pd.DataFrame, names: list[str], fitting: bool, in_place: bool = False
) -> Any:
    """One step's output; ``in_place``, the table with that output for its experts.

    A transformer that knows nothing of score tables gets the experts alone, and as a source the
    ``quality:`` columns too, so that no label or id can reach the rule through it.
    """
    given, labels = table.copy(deep=False), None
    if not isinstance(step, PerExpert):
        quality = [] if in_place else [n for n in table if str(n).startswith("quality:")]
        given, labels = table[[*names, *quality]], table.get("is_client")
    output = step.fit_transform(given, labels) if fitting else step.transform(given)
    if len(output) != len(table):
        raise ValueError(f"{step!r} gave {len(output)} rows for {len(table)} accesses.")
    if not in_place or (isinstance(step, PerExpert) and isinstance(output, pd.DataFrame)):
        return output
    result = table.copy(deep=False)
    result[names] = np.asarray(output[names] if isinstance(output, pd.DataFrame) else output)
    return result


def side_by_side(outputs: list[Any], names: list[str]) -> Floats:
    """Each expert's column from every source in turn, then whatever else the sources made."""
    tables = [output for output in outputs if isinstance(output, pd.DataFrame)]
    columns = [table[name] for name in names for table in tables if name in table]
    for output in outputs:
        if isinstance(output, pd.DataFrame):
            columns += [output[name] for name in experts(output) if name not in names]
        else:
            columns.append(output)
    return np.column_stack([np.asarray(column, dtype=float) for column in columns])
