"""pyproject.toml, constraints.txt and environment.yml say the same thing."""

import tomllib

import yaml
from packaging.requirements import Requirement

from scorefusion.datasets.locations import BUNDLED

PROJECT = tomllib.loads((BUNDLED / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
PINS = dict(
    line.lower().split("==")
    for line in (BUNDLED / "constraints.txt").read_text().splitlines()
    if not line.startswith("#")
)


def test_every_dependency_has_a_pin_that_satisfies_it():
    for wanted in map(Requirement, PROJECT["dependencies"] + EXTRAS["test"] + EXTRAS["dev"]):
        assert PINS[wanted.name] in wanted.specifier, wanted


def test_conda_installs_the_same_packages_at_the_same_versions():
    *conda, pip = yaml.safe_load((BUNDLED / "environment.yml").read_text())["dependencies"]
    lines = [line.replace("==", "=").replace("-base", "") for line in conda + pip["pip"]]
    listed = dict(line.split("=") for line in lines if line not in ("pip", "-e ."))
    assert listed.pop("python") in Requirement("python" + PROJECT["requires-python"]).specifier
    names = [Requirement(line).name for line in PROJECT["dependencies"] + EXTRAS["test"]]
    assert listed == {name: PINS[name] for name in names}
