"""Resolve a reader's installation, from wheels alone, on every system that the README claims.

python tools/check_wheels.py (needs uv, which evaluates each system's markers; pip cannot)
"""

import os
import subprocess
import sys
from itertools import product
from multiprocessing.pool import ThreadPool
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ["3.11.2", "3.12", "3.13", "3.14"]  # Debian 12 has 3.11.2
SYSTEMS = ["x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin"]
SYSTEMS += ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28"]


def resolves(python: str, system: str) -> bool:
    """Whether the course and its tests resolve there. If not, print why."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--system-certs"]
    command += ["pyproject.toml", "--extra=test", "--constraint=constraints.txt"]
    command += ["--only-binary=:all:", f"--python-version={python}", f"--python-platform={system}"]
    settings = os.environ | {"UV_PYTHON": sys.executable, "MACOSX_DEPLOYMENT_TARGET": "13.0"}
    done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    print(f"Python {python} on {system}: {done.stderr if done.returncode else 'resolves'}")
    return not done.returncode


if __name__ == "__main__":
    with ThreadPool(len(SYSTEMS)) as pool:
        sys.exit(not all(pool.starmap(resolves, product(PYTHONS, SYSTEMS))))
