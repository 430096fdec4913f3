"""Fitted experiments on disk, keyed on data, settings and code."""

import io
import pickle
import tempfile
import types
import warnings
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from scorefusion.datasets.locations import PACKAGE, cache_folder
from scorefusion.datasets.splits import Benchmark
from scorefusion.evaluation.results import Decisions

# Read at import, so that it describes the code that is running even if a file is edited later.
_CODE = joblib.hash(
    [path.read_bytes() for path in sorted(PACKAGE.glob("*.py"))]
    + [version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")]
)
_COVERED = {"builtins", "copyreg", "functools", "numpy", "pandas", "scipy", "sklearn"}
_COVERED_MODULES = {f"scorefusion.{path.stem}" for path in PACKAGE.glob("*.py")}


class _CoveredCodeOnly(pickle.Pickler):
    """Refuses any class or function whose source the key would not notice changing."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | types.FunctionType):
            module = obj.__module__
            if module.split(".")[0] not in _COVERED and module not in _COVERED_MODULES:
                raise pickle.PicklingError(module)
        return NotImplemented


def fingerprint(benchmark: Benchmark) -> str:
    """A digest of every task's name, experts, ids, labels and scores.

    >>> from scorefusion.datasets.splits import Task
    >>> one, other = (Benchmark("", [Task("t", [expert], [])]) for expert in "ab")
    >>> fingerprint(one) == fingerprint(other)
    False
    """
    tables = {id(t): t for task in benchmark.tasks for split in task.splits for t in split}
    digests = {
        key: joblib.hash([list(t), pd.util.hash_pandas_object(t, index=False).to_numpy()])
        for key, t in tables.items()
    }
    layout = [
        (task.name, list(task.experts), [digests[id(t)] for split in task.splits for t in split])
        for task in benchmark.tasks
    ]
    return joblib.hash(repr(layout))


def entry(*settings: Any) -> Path | None:
    """The file for these settings, or None if they hold code of the user's, which is never cached.

    >>> entry(0.1) == entry(0.1), entry(0.1) == entry(0.2), entry(lambda y: y)
    (True, False, None)
    """
    try:
        _CoveredCodeOnly(io.BytesIO()).dump(settings)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    return cache_folder() / "experiments" / f"{joblib.hash([_CODE, settings])}.npz"


def load(path: Path, tasks: list[str]) -> dict[str, Decisions] | None:
    """The stored decisions, or None if the entry is missing or damaged.

    >>> load(Path("no such entry.npz"), ["t"])
    """
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = iter([stored[f"arr_{k}"] for k in range(2 * len(tasks))])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    return {task: Decisions(next(arrays), next(arrays)) for task in tasks}


def store(path: Path, decisions: dict[str, Decisions]) -> None:
    """Write an entry under another name, then rename it, so that it is whole or absent."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            np.savez(draft, *(array for task in decisions.values() for array in task))
            draft.replace(path)
    except OSError as error:
        message = f"Results were not cached ({error}). Point SCOREFUSION_CACHE at another folder."
        warnings.warn(message, stacklevel=2)
