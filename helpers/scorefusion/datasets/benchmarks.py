"""Score tables and benchmarks by name."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from scorefusion.datasets import keystrokes, simulator, voxceleb, xm2vts
from scorefusion.datasets.downloads import DataUnavailable
from scorefusion.datasets.splits import Benchmark, Task, folds
from scorefusion.scores.table import experts

REAL = "XM2VTS LP1 development set"
SIMULATED = "Simulated XM2VTS LP1"


def simulated_lp1() -> pd.DataFrame:
    """Simulated scores in the shape of LP1's development set."""
    return simulator.Population().draw(client_accesses=3, impostors=25)


def lp1_or_simulation() -> tuple[pd.DataFrame, str]:
    """LP1's development set, or the simulation if it cannot be had; and a label that says which."""
    try:
        return xm2vts.lp1(), REAL
    except DataUnavailable:
        return simulated_lp1(), SIMULATED


def cross_validated(table: pd.DataFrame, label: str) -> Benchmark:
    """LP1's 23 pairs on three folds of a table with LP1's experts."""
    return Benchmark(f"{label}, 3 folds", xm2vts.pair_tasks("LP1", folds(table)))


def benchmark(source: str | Path = "lp1") -> Benchmark:
    """The papers' fusion tasks on XM2VTS, or another stock benchmark, ready for ``run``.

    Parameters
    ----------
    source : str or Path
        ``"lp1"``
            23 pairs, on three folds of the real LP1 development set.
        ``"lp2"``
            The one real LP2 pair, on two folds of its development set.
        ``"simulated"``
            32 simulated pairs at the papers' size, with development and evaluation sets.
        ``"voxceleb"``
            One real pair of neural speaker verifiers, on a split of VoxCeleb1-H in which the
            speakers are known and no video is on both sides. It needs no download.
        ``"keystrokes"``
            Four pairs of detectors on the CMU keystroke data, evaluated on later days than those
            of enrolment and development. ``datasets.keystrokes`` has the protocol.
        any other value
            The folder of Poh's full archive: the papers' own protocol, on 32 pairs.

    Returns
    -------
    Benchmark
        Real scores are downloaded once. They are never replaced by simulated ones unasked.

    Examples
    --------
    >>> benchmark("simulated").label
    'Simulated XM2VTS, LP1 and LP2'
    """
    if source == "lp1":
        return cross_validated(xm2vts.lp1(), REAL)
    if source == "lp2":
        table = xm2vts.lp2()
        names = experts(table)
        task = Task(f"LP2 {' + '.join(names)}", names, folds(table, 2), "multimodal")
        return Benchmark("XM2VTS LP2 development set, 2 folds", [task])
    if source == "voxceleb":
        names = list(voxceleb.FILES)
        split = voxceleb.known_speakers(voxceleb.scores())
        task = Task(" + ".join(names), names, [split])
        return Benchmark("VoxCeleb1-H, known speakers", [task])
    if source == "keystrokes":
        sides = keystrokes.split(keystrokes.typings())
        return keystrokes.benchmark(sides, f"{keystrokes.LABEL}, later days")
    if source == "simulated":
        label = "Simulated XM2VTS, LP1 and LP2"
        protocols = simulator.protocols()
    elif Path(source).expanduser().is_dir():
        label = "XM2VTS archive, evaluation sets"
        protocols = xm2vts.archive(source)
    else:
        raise ValueError(
            f"{str(source)!r} is neither 'lp1', 'lp2', 'simulated', 'voxceleb', 'keystrokes' "
            "nor a folder."
        )
    tasks = []
    for protocol, split in protocols.items():
        tasks += xm2vts.pair_tasks(protocol, [split])
    return Benchmark(label, tasks)
