"""read_scores against pandas.read_csv, in CPU time and peak memory, on simulated files (Linux).

python benchmarks/reading.py [ROWS ...]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from scorefusion import read_scores

CLIENTS = 1000
KINDS = {"Bob's four columns": " ", "CSV, two ids and 4 experts": ",", "label and score": " "}
KINDS["Kaldi, all names distinct, 17 digits"] = " "


def write_file(path: Path, kind: str, rows: int) -> None:
    """Every probe against each of 1,000 clients. Scores have six decimals unless stated."""
    rng = np.random.default_rng(0)
    for start in range(0, rows, 500_000):
        probe, claimed = np.divmod(np.arange(start, min(start + 500_000, rows)), CLIENTS)
        is_client = claimed == probe % CLIENTS
        table = pd.DataFrame({"claimed_id": claimed, "true_id": probe % CLIENTS, "test": probe})
        table = table.astype(str).radd(["s", "s", "probe"])
        if kind.startswith("CSV"):
            del table["test"]
        elif kind.startswith("label"):
            table = pd.DataFrame({"label": is_client.astype(int)})
        elif kind.startswith("Kaldi"):
            table = table[["claimed_id"]].assign(test=[f"u{rng.integers(2**60):x}" for _ in probe])
        for name in "abcd" if kind.startswith("CSV") else "a":
            table[name] = (rng.random(len(table)) + is_client).round(17 if "17" in kind else 6)
        if kind.startswith("Kaldi"):
            table["label"] = np.where(is_client, "target", "nontarget")
        header = kind.startswith("CSV") and not start
        table.to_csv(path, sep=KINDS[kind], header=header, index=False, mode="a")


def measure(path: Path, separator: str | None) -> tuple[float, float]:
    """The least of three times, and the peak memory with the imports, in GB."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        read_scores(path) if separator is None else pd.read_csv(path, sep=separator)
        seconds.append(time.process_time() - start)
    return min(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    print("| File | Rows | Ours | pandas | Ratio | Our peak memory |\n|---|---|---|---|---|---|")
    for rows in [int(word) for word in sys.argv[1:]] or [1_000_000, 10_000_000]:
        for kind, separator in KINDS.items():
            fresh = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
            with tempfile.TemporaryDirectory() as folder, fresh:
                path = Path(folder) / "scores.txt"
                fresh.apply(write_file, (path, kind, rows))
                ours, peak = fresh.apply(measure, (path, None))
                theirs, _ = fresh.apply(measure, (path, separator))
            times = f"{ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}"
            print(f"| {kind} | {rows:,} | {times} | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    main()
