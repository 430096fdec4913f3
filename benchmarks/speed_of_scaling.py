"""Time and memory of paper B's ten systems on simulated scores, by size. Run by speed.py."""

import threading
import time

import psutil

import scorefusion as sf
from scorefusion.datasets import simulator, xm2vts
from scorefusion.rules.systems import PAPER_B


def measure(scale: int, every: int) -> tuple[int, float, float]:
    """Pairs, seconds, and the peak GB of this process and its workers together."""
    protocols = simulator.protocols(scale=scale).items()
    tasks = [task for name, split in protocols for task in xm2vts.pair_tasks(name, [split])]
    benchmark = sf.Benchmark("Simulated", tasks[::every])
    me, done, samples = psutil.Process(), threading.Event(), []

    def watch() -> None:
        while not done.wait(0.05):
            samples.append(sum(p.memory_info().rss for p in [me, *me.children(recursive=True)]))

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    sf.run(benchmark, PAPER_B, cache=False)
    done.set()
    return len(benchmark.tasks), time.perf_counter() - started, max(samples) / 1e9


if __name__ == "__main__":
    print("\nPaper B's ten systems on simulated scores")
    print("  {} pairs at full size: {:.0f} s, {:.2f} GB".format(*measure(1, every=1)))
    (pairs, once, _), (_, tenfold, memory) = measure(1, every=4), measure(10, every=4)
    print(f"  {pairs} pairs: {once:.1f} s; with ten times the accesses {tenfold:.1f} s,")
    print(f"  which is {tenfold / once:.1f} times as long, in {memory:.2f} GB")
