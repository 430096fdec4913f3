"""EER and EPC on simulated Gaussian scores, against np.sort and the peers. Run by speed.py."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import bob.measure
import numpy as np
from llreval.pav_rocch import PAV, ROCCH
from llreval.utils import tarnon_2_scoreslabels
from score_analysis import Scores
from sklearn.metrics import roc_curve

import scorefusion as sf
from scorefusion.scores.table import Floats

RANDOM = np.random.default_rng(0)


def draw(nc: int, ni: int) -> tuple[Floats, Floats]:
    """Client and impostor scores with an EER near 2%."""
    return RANDOM.normal(4, 1, nc), RANDOM.normal(0, 1, ni)


def roc(client: Floats, impostor: Floats) -> tuple[Floats, Floats, Floats]:
    """scikit-learn's FAR, FRR and thresholds."""
    truth = np.repeat([True, False], [client.size, impostor.size])
    far, hits, thresholds = roc_curve(truth, np.append(client, impostor), drop_intermediate=False)
    return far, 1 - hits, thresholds


def race(title: str, runners: dict[str, Callable[[], Any]], rounds: int, tolerance: float) -> None:
    """Print warm median times, taken in turns, after checking each peer's answer against ours."""
    answers = {name: runner() for name, runner in runners.items()}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, runner in runners.items():
            runner()  # so that none is timed on caches that another has emptied
            started = time.perf_counter()
            runner()
            times[name].append(time.perf_counter() - started)
    median = {name: np.median(taken) for name, taken in times.items()}
    print(f"\n{title}")
    for name, seconds in median.items():
        line = f"  {name:<15}{1000 * seconds:9.2f} ms {seconds / median['np.sort']:7.2f} x sort"
        if name not in ("np.sort", "scorefusion"):
            gap = np.abs(answers[name] - answers["scorefusion"]).max()
            assert gap <= tolerance, f"{name} differs by {gap}"
            line += f" {seconds / median['scorefusion']:6.1f} x ours, differs by {gap:.1e}"
        print(line)


def eer_race(nc: int, ni: int, rounds: int) -> None:
    """Peers define the EER differently between two client scores, hence the tolerance."""
    client, impostor = draw(nc, ni)

    def scikit_learn() -> float:
        far, frr, _ = roc(client, impostor)
        best = np.abs(far - frr).argmin()
        return (far[best] + frr[best]) / 2

    runners: dict[str, Callable[[], Any]] = {
        "np.sort": lambda: (np.sort(client).size, np.sort(impostor).size),
        "scorefusion": lambda: sf.eer(client, impostor),
        "bob.measure": lambda: bob.measure.eer(impostor, client),
        "score-analysis": lambda: Scores(client, impostor).eer()[1],
        "llreval": lambda: ROCCH(PAV(*tarnon_2_scoreslabels(client, impostor))).EER(),
        "scikit-learn": scikit_learn,
    }
    race(f"EER, {nc:,} + {ni:,} scores", runners, rounds, tolerance=0.1 / np.sqrt(nc))
    tracemalloc.start()
    sf.eer(client, impostor)
    print(f"  extra memory: {tracemalloc.get_traced_memory()[1] / (8 * (nc + ni)):.2f} x the input")
    tracemalloc.stop()


def epc_race() -> None:
    """HTERs are compared inside 0 < alpha < 1, where the peers' tie rules matter least."""
    sets = (*draw(600, 40_000), *draw(400, 111_800))
    alphas = np.linspace(0, 1, 101)

    def scikit_learn() -> Floats:
        far, frr, thresholds = roc(*sets[:2])
        best = np.array([(alpha * far + (1 - alpha) * frr).argmin() for alpha in alphas[1:-1]])
        chosen = (thresholds[best] + thresholds[best + 1]) / 2
        return np.array([((sets[2] <= t).mean() + (sets[3] > t).mean()) / 2 for t in chosen])

    runners: dict[str, Callable[[], Any]] = {
        "np.sort": lambda: [np.sort(scores).size for scores in sets],
        "scorefusion": lambda: sf.epc(*sets, alphas)["hter"].to_numpy()[1:-1],
        "bob.measure": lambda: bob.measure.epc(sets[1], sets[0], sets[3], sets[2], 101)[1, 1:-1],
        "scikit-learn": scikit_learn,
    }
    race("EPC, 101 points, 600 + 40,000 and 400 + 111,800 scores", runners, 31, tolerance=1 / 400)


if __name__ == "__main__":
    print(f"NumPy {np.__version__}")
    eer_race(400, 111_800, rounds=31)
    eer_race(10**4, 10**7, rounds=3)
    epc_race()
