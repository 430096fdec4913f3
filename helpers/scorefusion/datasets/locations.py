"""Where files live: the course's own, and the user's cache."""

import os
from pathlib import Path

import pooch

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "bundled").is_dir()
# The folder that holds notebooks/ and data/: inside the wheel, or the checkout itself.
BUNDLED = PACKAGE / "bundled" if INSTALLED else PACKAGE.parents[1]
# How the reader runs a command. A clone keeps `scorefusion` in .venv, which is not on the PATH.
COMMAND = "scorefusion" if INSTALLED else "python course.py"


def cache_folder() -> Path:
    """``SCOREFUSION_CACHE``, or the platform's usual cache folder. It is safe to delete."""
    return Path(os.environ.get("SCOREFUSION_CACHE") or pooch.os_cache("scorefusion")).expanduser()
