"""Time scorefusion beside its peers, in one run: python benchmarks/speed.py [PART...]

The parts are metrics, fusion, scaling, redraws, reading and intervals (all by default), and
binning, which is slow.
The peers are installed in .venv-benchmark, with the course's own pinned NumPy.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE.parent / ".venv-benchmark"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PEERS = ["llreval==0.0.3", "score-analysis==0.3.12"]
# bob.measure pins NumPy 1.26 but runs on 2, so it goes in without its pins, after what it imports.
BOB = ["bob.measure==6.1.1", "bob.io.base==5.1.1"]
BOB_NEEDS = ["numba", "h5py", "imageio", "tabulate"]
PARTS = {
    "metrics": "speed_of_metrics.py",
    "fusion": "speed_of_fusion.py",
    "scaling": "speed_of_scaling.py",
    "redraws": "speed_of_redraws.py",
    "reading": "reading.py",
    "intervals": "speed_of_intervals.py",
    "binning": "binning.py",
}

if __name__ == "__main__":
    parts = sys.argv[1:] or list(PARTS)[:-1]
    if not set(parts) <= set(PARTS):
        sys.exit(__doc__)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-c", "constraints.txt"]
    subprocess.run([*pip, "-e", ".", *PEERS, *BOB_NEEDS], cwd=HERE.parent, check=True)
    subprocess.run([*pip, "--no-deps", *BOB], cwd=HERE.parent, check=True)
    for part in parts:
        subprocess.run([PYTHON, HERE / PARTS[part]], check=True)
