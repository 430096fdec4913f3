"""Finished experiments on disk, in a ``joblib.Memory``, keyed on data, settings and code."""

import gzip
import hashlib
import io
import pickle
import types
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from scorefusion.datasets.locations import PACKAGE, cache_folder

MAX_CACHE_BYTES = 2 * 10**9
FOLDERS = ["scores", "datasets", "features", "rules", "evaluation", "findings"]
LIBRARIES = {"builtins", "copyreg", "functools", "numpy", "pandas", "scipy", "sklearn"}
LIBRARIES |= {"datetime", "decimal", "pyarrow", "zoneinfo"}  # which a table's cells may come from


def code_digest(package: Path = PACKAGE) -> str:
    """A digest of every source file that computes, and of the libraries' versions."""
    files = [path for folder in FOLDERS for path in sorted((package / folder).rglob("*.py"))]
    versions = [version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")]
    return joblib.hash([[path.read_bytes() for path in files], versions])


# Read at import, so that it describes the code that is running even if a file is edited later.
CODE = code_digest()


class _CoveredCodeOnly(pickle.Pickler):
    """Refuses any class or function whose source ``CODE`` would not notice changing."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | types.FunctionType):
            library, folder, *_ = f"{obj.__module__}.".split(".")
            if library not in LIBRARIES and not (library == "scorefusion" and folder in FOLDERS):
                raise pickle.PicklingError(obj.__module__)
        return NotImplemented


def key(*contents: Any) -> str | None:
    """The key for these tables and settings; None if they hold code of the user's own."""
    pickled = io.BytesIO()
    try:
        _CoveredCodeOnly(pickled).dump([CODE, contents])
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    return hashlib.sha256(pickled.getbuffer()).hexdigest()


def _memory() -> joblib.Memory:
    return joblib.Memory(cache_folder() / "experiments", verbose=0)


def load(key: str) -> Any:
    """What was stored under a key, or None if the entry is missing or damaged."""
    try:
        packed = _memory().store_backend.load_item([key])
        return pickle.loads(gzip.decompress(packed))
    except Exception:  # damaged bytes can raise anything
        return None


def store(key: str, value: Any) -> None:
    """Write an entry if the folder allows it, and make room by deleting the longest unused."""
    packed = gzip.compress(pickle.dumps(value), 0)  # for gzip's checksum, since joblib has none
    with suppress(OSError):
        _memory().store_backend.dump_item([key], packed)
        _memory().reduce_size(MAX_CACHE_BYTES)
