"""What the papers leave open, and the systems that follow from one way of settling it."""

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import joblib

from scorefusion.datasets.splits import Benchmark
from scorefusion.datasets.xm2vts import MLP_EXPERTS
from scorefusion.evaluation.experiment import run
from scorefusion.evaluation.results import Results
from scorefusion.features import FNorm, InverseTanh, PerExpert, Scale
from scorefusion.findings.claims import SYSTEMS
from scorefusion.rules import GMM, SVM
from scorefusion.rules.fusion import Fusion
from scorefusion.rules.systems import PAPER_A, PAPER_B, system
from scorefusion.scores.table import Floats, by_class

SCALINGS = {"eer": "zero at the EER threshold", "z": "z-scores", "raw": "raw scores"}
PAPERS = {"A": [*PAPER_A, "orig-fisher", "orig-q-fisher"], "B": PAPER_B, "AB": SYSTEMS}
# F-Norm, q and the trained rules all undo a shift or a stretch of an expert's scores.
ANY_SCALING = {"orig-gmm", "orig-svm", "orig-fisher", "orig-q-fisher", "F-gmm", "F-svm", "F-mean"}


@dataclass(frozen=True, repr=False, kw_only=True)
class Settings:
    """One set of assumptions. The defaults give the named systems.

    Parameters
    ----------
    scaling
        ``"eer"`` (zero at the EER threshold), ``"z"`` (zero at the mean) or ``"raw"``.
    inverse_tanh
        Whether the MLP experts' scores pass through artanh first.
    beta, floor, cross_fit
        As for ``FNorm``. ``beta=None`` searches.
    components
        Of each mixture of a GMM. ``None`` searches.
    class_weights
        Whether an SVM gives both classes the same total weight.
    pairs
        The tasks to pool: ``"all"``, a kind or a name.

    >>> Settings(beta=0.5).systems(["F-mean"])
    {'F-mean': Fusion(rule=Mean(), sources=[FNorm(beta=0.5)])}
    """

    scaling: str = "eer"
    inverse_tanh: bool = False
    beta: float | None = None
    floor: float = 0.1
    cross_fit: bool = False
    components: int | None = None
    class_weights: bool = True
    pairs: str = "all"

    def __post_init__(self) -> None:
        if self.scaling not in SCALINGS:
            raise ValueError(f"scaling must be one of {list(SCALINGS)}, not {self.scaling!r}.")
        if self.beta is not None and not 0 <= self.beta <= 1:
            raise ValueError(f"beta must lie in [0, 1], or be None to search, not {self.beta}.")
        if not self.floor > 0:
            raise ValueError(f"floor must be above zero, not {self.floor}.")
        if self.components is not None and (self.components < 1 or self.components % 1):
            raise ValueError(f"components must be 1, 2, 3 ... or None, not {self.components}.")

    def __repr__(self) -> str:
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        changed = [f"{field.name}={value!r}" for field, value in values if value != field.default]
        return f"Settings({', '.join(changed)})"

    def systems(self, which: str | Iterable[str] = "AB") -> dict[str, Fusion]:
        """The unfitted systems of paper ``"A"``, ``"B"`` or ``"AB"``, or those in a list of names.

        A system that a setting cannot change stays exactly as it was, so its fit is found again.
        """
        names = PAPERS.get(which, [which]) if isinstance(which, str) else list(which)
        if unknown := [name for name in names if name not in SYSTEMS]:
            raise ValueError(f"The papers have no {unknown}. Ask for 'A', 'B' or any of {SYSTEMS}.")
        return {name: self._system(name) for name in names}

    def run(self, benchmark: Benchmark, which: str | Iterable[str] = "AB") -> Results:
        """Fit these ``systems`` on every task, and pool the chosen pairs."""
        benchmark.select(self.pairs)  # refuses an unknown name before the work
        return run(benchmark, self.systems(which)).select(self.pairs)

    def scaled(self, benchmark: Benchmark, expert: str) -> tuple[Floats, Floats]:
        """An expert's scaled client and impostor scores, in the first development set with it."""
        tasks = [task for task in benchmark.tasks if expert in task.experts]
        if not tasks:
            raise ValueError(f"No task of {benchmark.label} has an expert named {expert!r}.")
        table = tasks[0].splits[0].development
        for step in self._steps(self.scaling):
            table = step.fit_transform(table)
        return by_class(table, expert)

    def _steps(self, scaling: str) -> list[PerExpert]:
        steps: list[PerExpert] = [InverseTanh(MLP_EXPERTS)] if self.inverse_tanh else []
        return steps + {"eer": [Scale()], "z": [Scale("mean")], "raw": []}[scaling]

    def _system(self, name: str) -> Fusion:
        fusion, scaling = system(name), "eer" if name in ANY_SCALING else self.scaling
        if self.inverse_tanh or scaling != "eer":
            fusion.set_params(scaling=self._steps(scaling))
        for source in fusion.sources:
            if isinstance(source, FNorm):
                source.set_params(beta=self.beta, floor=self.floor, cross_fit=self.cross_fit)
        if isinstance(fusion.rule, GMM) and self.components:
            fusion.rule.set_params(components=int(self.components))
        if isinstance(fusion.rule, SVM) and not self.class_weights:
            fusion.rule.set_params(class_weight=None)
        return fusion


class Fits:
    """The latest fit of each system on one benchmark. Earlier ones are in ``run``'s cache."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self._kept: dict[str, tuple[str, Results]] = {}
        self._last: tuple[tuple[str, ...], Results] | None = None

    def touched(self, settings: Settings, names: Iterable[str]) -> list[str]:
        """Those of the systems that are not fitted as the settings ask."""
        return [
            name
            for name, fusion in settings.systems(names).items()
            if name not in self._kept or self._kept[name][0] != joblib.hash(fusion)
        ]

    def results(
        self,
        settings: Settings,
        names: list[str],
        report: Callable[[str, int, int], None] = lambda *_: None,
    ) -> Results:
        """As ``settings.run``. Before each fit it calls ``report(name, done, total)``."""
        pooled, touched = self.benchmark.select(settings.pairs), self.touched(settings, names)
        request = settings.pairs, *names
        if self._last and self._last[0] == request and not touched:
            return self._last[1]  # the bootstrap remembers its work on this very object
        self._last = None
        for done, (name, fusion) in enumerate(settings.systems(touched).items()):
            report(name, done, len(touched))
            fitted = run(self.benchmark, {name: fusion})
            if self._kept:  # one copy of the tables serves all
                tables = next(iter(self._kept.values()))[1].benchmark
                fitted = dataclasses.replace(fitted, benchmark=tables)
            self._kept[name] = joblib.hash(fusion), fitted
        parts = {name: self._kept[name][1] for name in names}
        decisions = {name: part.decisions[name] for name, part in parts.items()}
        fused = {name: part.fused[name] for name, part in parts.items() if part.fused}
        whole = dataclasses.replace(parts[names[0]], decisions=decisions, fused=fused)
        self._last = request, whole.select(*pooled.names)
        return self._last[1]
