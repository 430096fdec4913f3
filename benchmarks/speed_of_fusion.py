"""Paper B's ten systems on real LP1, against the textbook route. Run by speed.py."""

import io
import os
import tempfile
import time
from typing import Any

import matplotlib
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import scorefusion as sf
from scorefusion import plots
from scorefusion.datasets.downloads import data_folder
from scorefusion.evaluation.workers import worker_count
from scorefusion.findings import Settings
from scorefusion.plots import papers
from scorefusion.rules import Mean, Rule
from scorefusion.rules.systems import PAPER_B
from scorefusion.scores.table import Bools, Floats


class TextbookGMM(Rule):
    """A grid search over scikit-learn's mixture, for each class."""

    def learn(self, X: Floats, is_client: Bools) -> None:
        grid = {"n_components": [1, 2, 4, 8]}
        self.searches_ = [
            GridSearchCV(GaussianMixture(random_state=0), grid, cv=3).fit(X[rows])
            for rows in (is_client, ~is_client)
        ]

    def decision_function(self, X: Any) -> Floats:
        client, impostor = (search.score_samples(X) for search in self.searches_)
        return client - impostor


def textbook(name: str) -> sf.Fusion:
    """The named system with a textbook rule. Its features are ours."""
    svc = GridSearchCV(SVC(kernel="linear", class_weight="balanced"), {"C": [0.01, 0.1, 1]}, cv=3)
    rules = {
        "gmm": make_pipeline(StandardScaler(), TextbookGMM()),
        "svm": make_pipeline(StandardScaler(), svc),
        "mean": Mean(),
    }
    return sf.system(name).set_params(rule=rules[name.rpartition("-")[2]])


def timed(benchmark: sf.Benchmark, systems: Any) -> tuple[Any, float]:
    """The results of a run, and its seconds."""
    started = time.perf_counter()
    return sf.run(benchmark, systems), time.perf_counter() - started


def main() -> None:
    """Print cold, cached and extrapolated textbook times, and how far the answers agree."""
    lp1 = sf.benchmark("lp1")
    _, cold = timed(lp1, PAPER_B)
    started = time.perf_counter()
    results = sf.run(sf.benchmark("lp1"), PAPER_B)
    with matplotlib.rc_context(plots.RC):
        for draw in (papers.pki_epc_figure, papers.pki_roc_figure):
            draw(results).savefig(io.BytesIO())
    cached = time.perf_counter() - started

    started = time.perf_counter()
    with matplotlib.rc_context(plots.RC):
        papers.margin_epc_figure(Settings(scaling="z").run(lp1, "A")).savefig(io.BytesIO())
    print(f"\nPaper A's figure, with another scaling: {time.perf_counter() - started:.1f} s")

    chosen = enumerate(lp1.tasks[::2])  # every other pair, each on one fold in turn
    tasks = [sf.Task(task.name, task.experts, [task.splits[k % 3]]) for k, task in chosen]
    sample = sf.Benchmark(lp1.label, tasks)
    theirs, seconds = timed(sample, {name: textbook(name) for name in PAPER_B})
    whole = seconds * 3 * len(lp1.tasks) / len(tasks)
    print(f"\nPaper B's ten systems on real LP1, {worker_count()} workers")
    print(f"  cold cache {cold:.1f} s; cached, from loading to both figures, {cached:.1f} s")
    print(f"  textbook {seconds:.0f} s for {len(tasks)} of 69 fits, so {whole:.0f} s in all")
    print(f"  textbook / ours: {whole / cold:.1f}\n  pooled HTER on that sample, ours and theirs:")
    for name, ours in sf.run(sample, PAPER_B).headline().items():
        other = theirs.headline()[name]
        print(f"    {name:<18} {ours:.2%} {other:.2%}")
        # Only the means are the same estimator on both sides: see docs/speed.md.
        assert ours == other or not name.endswith("mean"), f"{name} differs"
        assert ours < other + 0.003, f"{name} buys its speed with 0.3 points of HTER or more"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SCOREFUSION_CACHE"], os.environ["SCOREFUSION_DATA"] = folder, str(data_folder())
        main()
