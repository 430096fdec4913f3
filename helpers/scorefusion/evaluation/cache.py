"""Finished experiments on disk, keyed on data, settings and code.

``joblib.Memory`` does not serve: it notices a change in one function's source but not in what that
calls, and it cannot fit several missing entries in one parallel batch.
"""

import io
import json
import os
import pickle
import time
import types
import warnings
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from scorefusion.datasets.locations import PACKAGE, cache_folder
from scorefusion.datasets.splits import Benchmark
from scorefusion.evaluation.results import Fused, Outcome
from scorefusion.features import FallbackWarning
from scorefusion.reading.files import whole_file

ROOM, DAY = 2 * 10**9, 24 * 3600  # bytes and seconds: see make_room
_FOLDERS = ["scores", "datasets", "features", "rules", "evaluation", "findings"]
_LIBRARIES = {"builtins", "copyreg", "functools", "numpy", "pandas", "scipy", "sklearn"}
_WARNINGS = {kind.__name__: kind for kind in (FallbackWarning, ConvergenceWarning, RuntimeWarning)}


def code_digest(package: Path = PACKAGE) -> str:
    """A digest of every source file that computes, and of the libraries' versions."""
    files = [path for folder in _FOLDERS for path in sorted((package / folder).rglob("*.py"))]
    versions = [version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")]
    return joblib.hash([[path.read_bytes() for path in files], versions])


# Read at import, so that it describes the code that is running even if a file is edited later.
_CODE = code_digest()


class _CoveredCodeOnly(pickle.Pickler):
    """Refuses any class or function whose source the key would not notice changing."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | types.FunctionType):
            library, folder, *_ = f"{obj.__module__}.".split(".")
            if library not in _LIBRARIES and not (library == "scorefusion" and folder in _FOLDERS):
                raise pickle.PicklingError(obj.__module__)
        return NotImplemented


def is_covered(settings: Any) -> bool:
    """Whether these settings hold no class or function of the user's.

    >>> is_covered(0.1), is_covered(lambda y: y)
    (True, False)
    """
    try:
        _CoveredCodeOnly(io.BytesIO()).dump(settings)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True


def fingerprint(benchmark: Benchmark) -> str:
    """A digest of every task's name and experts, and of its tables' values and types.

    >>> from scorefusion.datasets.splits import Task
    >>> one, other = (Benchmark("", [Task("t", [expert], [])]) for expert in "ab")
    >>> fingerprint(one) == fingerprint(other)
    False
    """
    tables = {id(t): t for task in benchmark.tasks for split in task.splits for t in split}
    digests = {key: _digest(table) for key, table in tables.items()}
    layout = [
        (task.name, list(task.experts), [digests[id(t)] for split in task.splits for t in split])
        for task in benchmark.tasks
    ]
    return joblib.hash(repr(layout))


def _digest(table: pd.DataFrame) -> str:
    as_text = {name: str for name in table if table[name].dtype == object}  # may be unhashable
    rows = pd.util.hash_pandas_object(table.astype(as_text), index=False).to_numpy()
    return joblib.hash([repr(table.dtypes.to_dict()), rows])


def entry(*settings: Any) -> Path | None:
    """The file for these settings, or None if they hold code of the user's, which is never cached.

    >>> entry(0.1) == entry(0.1), entry(0.1) == entry(0.2), entry(lambda y: y)
    (True, False, None)
    """
    if not is_covered(settings):
        return None
    return cache_folder() / "experiments" / f"{joblib.hash([_CODE, settings])}.npz"


def load(path: Path) -> Outcome | None:
    """The stored outcome, or None if the entry is missing or damaged.

    >>> load(Path("no such entry.npz"))
    """
    try:
        with path.open("rb") as file, np.load(file) as stored:
            tasks, said = json.loads(str(stored["contents"]))
            arrays = (stored[f"arr_{k}"] for k in range(len(stored) - 1))
            fused = {task: Fused(*(next(arrays) for _ in Fused._fields)) for task in tasks}
    except (OSError, ValueError, KeyError, EOFError, StopIteration, zipfile.BadZipFile):
        return None
    with suppress(OSError):  # a cache may be read-only
        os.utime(path)
    return Outcome(fused, [(_WARNINGS.get(kind, UserWarning), text) for kind, text in said])


def store(path: Path, outcome: Outcome) -> None:
    """Write an entry, or warn that it could not be written."""
    said = [(kind.__name__, text) for kind, text in outcome.warnings]
    arrays = (array for task in outcome.fused.values() for array in task)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as draft:
            np.savez(draft, *arrays, contents=json.dumps([list(outcome.fused), said]))
    except OSError as error:
        message = f"Results were not cached ({error}). Point SCOREFUSION_CACHE at another folder."
        warnings.warn(message, stacklevel=2)
    make_room(path.parent)


def make_room(folder: Path) -> None:
    """Delete the longest unused entries until the rest fit in ``ROOM``. The last day's all stay."""
    with suppress(OSError):  # another process may be doing the same
        entries = {path: path.stat() for path in folder.glob("[0-9a-f]" * 32 + ".npz")}
        size = 0
        for path, status in sorted(entries.items(), key=lambda entry: -entry[1].st_mtime):
            size += status.st_size
            if size > ROOM and status.st_mtime < time.time() - DAY:
                path.unlink()
