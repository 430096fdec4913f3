"""Record what a release promises: python tests/released/record.py, with that release installed.

Everything in ``v1/`` was written by commit 8f45f7c, from simulated scores. Never edit it by hand.
"""

import importlib
import inspect
import json
import pickle
import pkgutil
import re
from pathlib import Path

import nbformat
from scorefusion.locations import BUNDLED
from scorefusion.simulator import Population

import scorefusion as sf
from scorefusion.course.checking import Choice, exercise

FOLDER = Path(__file__).parent / "v1"
# The insides of the file reader, the cache and the exercises, which no notebook imports.
PRIVATE = re.compile(r"scorefusion\.(__main__|cache|reading\..*|course\.exercises\..*)")
SYSTEMS = ["orig-margin-mean", "orig-q-fisher", "Z-logistic", "Fx-poly", "F-gmm"]
SYSTEMS += ["orig-F-margin-svm", "recommended"]


def parameters(function):
    """Each parameter as [name, kind, whether it has a default]."""
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, p.default is not p.empty] for p in found]


def members(module):
    """A module's own public names, with the parameters of its functions and methods."""
    for name, value in vars(module).items():
        own = getattr(value, "__module__", None) == module.__name__
        if name.startswith("_") or not (own or name in getattr(module, "__all__", [])):
            if name.isupper() and name[0] != "_" and f"\n{name}" in inspect.getsource(module):
                yield name, None
            continue
        is_error = inspect.isclass(value) and issubclass(value, BaseException)
        yield name, parameters(value) if callable(value) and not is_error else None
        for method, code in vars(value).items() if own and inspect.isclass(value) else []:
            if not method.startswith(("_", "set_")) and hasattr(code, "__get__"):
                yield f"{name}.{method}", parameters(code) if inspect.isfunction(code) else None


def interface():
    names = ["scorefusion", *(m.name for m in pkgutil.walk_packages(sf.__path__, "scorefusion."))]
    modules = [importlib.import_module(name) for name in names if not PRIVATE.fullmatch(name)]
    return {f"{m.__name__}:{name}": found for m in modules for name, found in members(m)}


def answers(number):
    """The right answer as a student would type it, and the wrong letters."""
    task = exercise(number)
    if isinstance(task, Choice):
        return {"letter": task.answer, "wrong": list(task.mistakes)}
    source = re.search(r"```python\n(.*?)```", task.worked, re.S)[1]
    return {"source": source, "name": task.solution.__name__}


def write_json(name, entries):
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    (FOLDER / name).write_text(f"{{\n{lines}\n}}\n")


def main():
    (FOLDER / "notebooks").mkdir(parents=True)
    write_json("interface.json", interface())
    numbers = []
    for path in sorted((BUNDLED / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            cell.outputs, cell.execution_count = [], None
            numbers += re.findall(r'\bcheck\("([\d.]+)"', cell.source)
        nbformat.write(notebook, FOLDER / "notebooks" / path.name)
    write_json("answers.json", {number: answers(number) for number in numbers})

    people, kept = Population(12), ["claimed_id", "true_id", "is_client", "FH-MLP", "SSC-GMM"]
    development, evaluation = people.draw(4, 6, 2)[kept], people.draw(2, 4, 1)[kept]
    sf.write_scores(development, FOLDER / "simulated-development.csv")
    sf.write_scores(evaluation, FOLDER / "simulated-evaluation.csv")
    fitted = {name: sf.system(name).fit(development) for name in SYSTEMS}
    task = sf.Task("pair", kept[3:], [sf.Split(development, evaluation)])
    results = sf.run(sf.Benchmark("Simulated", [task]), SYSTEMS, cache=False)
    (FOLDER / "systems.pickle").write_bytes(pickle.dumps(fitted))
    (FOLDER / "results.pickle").write_bytes(pickle.dumps(results))
    results.epc().to_csv(FOLDER / "simulated-epc.csv", index=False)
    expected = {
        name: [fusion.decision_function(evaluation).tolist(), fusion.threshold_at(0.8)]
        for name, fusion in fitted.items()
    }
    write_json("fused.json", expected)


if __name__ == "__main__":
    main()
