"""What it takes to repeat a result: the inputs' checksums, the settings and the versions."""

import hashlib
import json
import os
import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

LIBRARIES = ["scorefusion", "numpy", "scipy", "pandas", "scikit-learn", "matplotlib"]


def inputs(source: Any) -> list[dict[str, Any]]:
    """The size and SHA-256 of each file or table in a source, or in a list or dict of sources.

    >>> inputs({"face": pd.DataFrame({"score": [1, 2]})})
    [{'rows': 2, 'sha256 of the row hashes': '...'}]
    """
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():  # a pipe can be read only once
            return [{"file": str(source)}]
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        return [{"file": str(source), "bytes": path.stat().st_size, "sha256": checksum}]
    parts = list(source.values()) if isinstance(source, Mapping) else source
    if isinstance(parts, list | tuple) and any(map(_is_source, parts[:1])):
        return [entry for part in parts for entry in inputs(part)]
    if source is None:
        return []
    rows = pd.util.hash_pandas_object(pd.DataFrame(source)).to_numpy()
    return [{"rows": len(rows), "sha256 of the row hashes": hashlib.sha256(rows).hexdigest()}]


def _is_source(part: Any) -> bool:
    return isinstance(part, str | os.PathLike) or not np.isscalar(part)


def record(read: list[dict[str, Any]], settings: Mapping[str, Any]) -> str:
    """The text of ``record.json``."""
    versions = {"python": platform.python_version()} | {name: _version(name) for name in LIBRARIES}
    whole = {"inputs": read, "settings": _plain(settings), "versions": versions}
    return json.dumps(whole, indent=2) + "\n"


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "not installed"


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    is_plain = (
        isinstance(value, str | int | None) or isinstance(value, float) and np.isfinite(value)
    )
    return value if is_plain else " ".join(str(value).split())
