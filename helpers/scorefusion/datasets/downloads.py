"""The real XM2VTS score files: fetched once, and checked on every use."""

import os
from pathlib import Path

import pooch

from scorefusion.datasets.locations import cache_folder

_LP1 = "cjrich19/schuckersbiometrics/222dde4a05f69dce69f68139bdaa60e3fadb0d02/data"
_LP2 = "normanpoh/DETConf/a9bd0886cbef0e353b653571a09073e105803224/example"
HOST = "https://raw.githubusercontent.com"
FILES = {
    "lausanne.gen.rda": (_LP1, "7a920fbf2e69aab7f2bdc990cfaf8500b2e15b2c4fe5fe5dbb26ac8077e637a0"),
    "lausanne.imp.rda": (_LP1, "223c5178a6b92666ec52f55952341f6a2de42c84660136f8394686c928a5d53d"),
    "gen.scores": (_LP2, "eb43b0d179640abdb1271dee0d5273181020d879392e6fcb0f4cbc9706138c33"),
    "imp.scores": (_LP2, "a8fcc68e34b17fb90a4dd5853f921cb06378f732bfe41da3361323c523335b7d"),
}


class DataUnavailable(OSError):
    """Real scores are not on this machine and cannot be downloaded."""


def data_folder() -> Path:
    """``SCOREFUSION_DATA``, or a folder in the cache.

    >>> data_folder().is_file()
    False
    """
    return Path(os.environ.get("SCOREFUSION_DATA") or cache_folder() / "data").expanduser()


def fetch(name: str) -> Path:
    """The path of a verified data file, downloaded first if it is missing and that is allowed.

    A wrong checksum is a ValueError, never a reason to fall back or to replace the file.
    """
    place, checksum = FILES[name]
    path = data_folder() / name
    if path.exists():
        if pooch.file_hash(str(path)) != checksum:
            raise ValueError(
                f"{path} fails its checksum: it is damaged, or another file. "
                "Remove it and run `scorefusion data`, or copy it again."
            )
        return path
    if os.environ.get("SCOREFUSION_OFFLINE", "0") not in ("", "0"):
        raise DataUnavailable(f"{name} is not in {path.parent}, and SCOREFUSION_OFFLINE is set.")
    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(timeout=10)
        pooch.retrieve(f"{HOST}/{place}/{name}", checksum, name, path.parent, downloader=downloader)
    except OSError as error:  # includes every error of requests
        cause = type(error).__name__
        raise DataUnavailable(f"{name} could not be saved in {path.parent} ({cause}).") from error
    return path
