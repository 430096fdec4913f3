"""What a file's suffix says about its bytes. Each kind is opened by its library's own call."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import scipy.io

from scorefusion.reading.report import Origin

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARRAYS: dict[str, Callable[[Path], Any]] = {
    ".npy": np.load,
    ".npz": lambda path: dict(np.load(io.BytesIO(path.read_bytes()))),
    ".mat": lambda path: scipy.io.loadmat(path, simplify_cells=True),
}
_DAMAGED = EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, OSError


def load_arrays(path: Path, origin: Origin) -> Any:
    """The one array in a NumPy or MATLAB file, or its several arrays by name."""
    try:
        loaded = ARRAYS[path.suffix.lower()](path)
    except (*_DAMAGED, ValueError, NotImplementedError, scipy.io.matlab.MatReadError) as error:
        raise origin.error(
            f"it cannot be read as {path.suffix} ({error}). Save plain arrays again; in MATLAB, "
            "with save(..., '-v7')."
        ) from None
    if not isinstance(loaded, dict):
        return loaded
    arrays = {name: value for name, value in loaded.items() if not name.startswith("__")}
    return arrays.popitem()[1] if len(arrays) == 1 else arrays


@contextmanager
def open_text(path: Path, encoding: str | None, origin: Origin) -> Iterator[TextIO]:
    """A score file as text, whether plain, compressed, alone in an archive or in a workbook."""
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]] or [""]
    try:
        with ExitStack() as stack:
            raw: Any
            if suffixes[-1] == ".xlsx":
                sheets = pd.read_excel(
                    path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
                )
                sheet = sheets[_only([name for name in sheets if sheets[name].size], origin)]
                raw, encoding = io.BytesIO(sheet.to_csv(header=False, index=False).encode()), None
            elif suffixes[-1] == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                raw = archive.open(_only([n for n in archive.namelist() if n[-1] != "/"], origin))
            elif ".tar" in suffixes or suffixes[-1] == ".tgz":
                tar = stack.enter_context(tarfile.open(path))
                raw = tar.extractfile(_only([m.name for m in tar if m.isfile()], origin))
            else:
                raw = COMPRESSED.get(suffixes[-1], open)(path, "rb")
            stack.enter_context(raw)
            name = (
                "utf-8-sig" if (encoding or "utf8").lower().replace("-", "") == "utf8" else encoding
            )
            yield io.TextIOWrapper(raw, name, errors="replace")
    except PermissionError:
        raise
    except (LookupError, UnicodeError) as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise origin.error(f"it cannot be read with encoding={encoding!r} ({error}).") from None
    except _DAMAGED as error:
        kind = {".gz": "gzip"}.get(suffixes[-1], suffixes[-1])
        raise origin.error(f"not a whole {kind} file ({error}). Copy or save it anew.") from None


def _only(names: list[str], origin: Origin) -> str:
    """The one file of an archive, or the one sheet of a workbook. macOS adds files of its own."""
    names = [name for name in names if not Path(name).name.startswith(".")]
    if len(names) != 1:
        raise origin.error(f"it must hold one table, not {names[:5]}. Save that one by itself.")
    return names[0]
