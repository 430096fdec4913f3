"""What earlier releases offered, for the programs, pickles and notebooks that still ask for it.

Each old import path leads to the very module that took its place. ``figures/`` holds drawing code
that only copies of the released notebooks call. Nothing else in the package imports from here.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_FOLDERS = {
    "scores": "calibration metrics table",
    "datasets": "downloads locations simulator splits voxceleb xm2vts",
    "features": "normalisation shrinkage straightening",
    "rules": "fusion likelihood mixtures systems",
    "evaluation": "bootstrap cache experiment results significance workers",
    "findings": "claims coverage ladder",
    "plots": "reproduce",
}
MOVED = {
    f"scorefusion.{old}": f"scorefusion.{new}"
    for old, new in [
        *((name, f"{folder}.{name}") for folder in _FOLDERS for name in _FOLDERS[folder].split()),
        ("course.figures", "_released.figures"),
        *((f"course.figures.chapter{k}", f"_released.figures.chapter{k}") for k in range(11)),
    ]
}


class OldPaths:
    """An import hook that answers an old path with its module."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes a placeholder, which ``exec_module`` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MOVED[module.__name__])


def old_attribute(name: str) -> ModuleType:
    """``scorefusion.metrics`` and its like, which needed no import of their own."""
    if f"scorefusion.{name}" not in MOVED:
        raise AttributeError(f"module 'scorefusion' has no attribute {name!r}")
    return importlib.import_module(f"scorefusion.{name}")


sys.meta_path.insert(0, OldPaths())
