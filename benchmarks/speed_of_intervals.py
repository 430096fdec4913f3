"""The template's bootstrap calls, today against release 8f45f7c, on simulated scores.

python benchmarks/speed_of_intervals.py   # in a clone: the released code is read from git
"""

import subprocess
import time
import types
from pathlib import Path
from typing import Any

import numpy as np

import scorefusion as sf
from scorefusion.datasets.simulator import Population
from scorefusion.evaluation import bootstrap, interval
from scorefusion.evaluation.results import Results

SYSTEMS = [f"{x}-{rule}" for x in ("orig", "margin", "F") for rule in ("mean", "fisher")]


def released() -> types.ModuleType:
    """The module ``bootstrap`` as it was released, on top of today's package."""
    command = ["git", "show", "8f45f7c:helpers/scorefusion/bootstrap.py"]
    source = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, check=True)
    module = types.ModuleType("released_bootstrap")
    module.__package__ = "scorefusion"
    exec(source.stdout, module.__dict__)
    return module


def report(module: Any, results: Results, **options: Any) -> tuple[float, list[float]]:
    """CPU seconds and standard errors of: a curve and a mean per system, and the comparisons."""
    fresh = Results(results.benchmark, results.alphas, results.decisions, results.fused)
    started, errors = time.process_time(), []
    for name in SYSTEMS:
        errors += [*module.bootstrap_interval(fresh, name, **options)["se"]]
        errors.append(module.bootstrap_headline(fresh, name, **options)["se"])
    for name in SYSTEMS[1:]:
        errors.append(module.bootstrap_headline(fresh, name, SYSTEMS[0], **options)["se"])
    return time.process_time() - started, errors


def main() -> None:
    people = Population(clients=2000)
    split = sf.Split(people.draw(3, 25, shots=1), people.draw(2, 50, shots=1))
    task = sf.Task("pair", ["PAC-GMM", "SSC-GMM"], [split])
    results = sf.run(sf.Benchmark("Simulated", [task]), SYSTEMS, n_jobs=1, cache=False)
    before, expected = report(released(), results)
    now, found = report(bootstrap, results, thresholds=False)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)
    again, _ = report(bootstrap, results, thresholds=True)
    print(f"2,000 clients, {len(split.evaluation):,} accesses, {len(SYSTEMS)} systems")
    print(f"  {'released':<18}{before:6.1f} CPU s")
    for name, seconds in [("same numbers", now), ("thresholds=True", again)]:
        print(f"  {name:<18}{seconds:6.1f} CPU s, {before / seconds:.1f} times as fast")

    table = people.draw(2, 31)
    started = time.process_time()
    interval(sf.eer, *(table[name] for name in ("PAC-GMM", "is_client", "claimed_id", "true_id")))
    print(f"interval(eer), {len(table):,} accesses: {time.process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    main()
