"""Every test run is offline, starts from a cold cache, and checks the notebooks with nbval."""

import os
import tempfile

import pytest

from scorefusion.datasets import downloads

# Settle the data folder first: by default it lies in the cache, which is about to be moved.
os.environ["SCOREFUSION_DATA"] = str(downloads.data_folder().resolve())
_cache = tempfile.TemporaryDirectory(prefix="scorefusion-", ignore_cleanup_errors=True)
os.environ.update(SCOREFUSION_OFFLINE="1", TQDM_DISABLE="1")
os.environ["SCOREFUSION_STRICT"] = "1"  # a notebook whose text and results differ then fails
if "PYTEST_XDIST_WORKER" in os.environ:  # the workers fill the cores: one for each notebook
    os.environ.update(SCOREFUSION_JOBS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
else:  # the workers inherit this cache, and share their fits
    os.environ["SCOREFUSION_CACHE"] = _cache.name

REAL = all((downloads.data_folder() / name).exists() for name in downloads.FILES)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if os.environ.get("SCOREFUSION_REQUIRE_REAL") and not REAL:
        raise pytest.UsageError(f"No real scores in {downloads.data_folder()}.")
    config.option.nbval, config.option.nbval_lax = REAL, not REAL
    config.option.nbval_current_env = True
    config.option.nbval_cell_timeout = 600


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The chapters and the template are in every run, and the other notebooks are slow tests."""
    for item in items:
        if item.nodeid.startswith(("notebooks/laboratory", "notebooks/problems/")):
            item.add_marker("slow")


def pytest_unconfigure():
    _cache.cleanup()


def pytest_runtest_setup(item):
    if item.get_closest_marker("real") and not REAL:
        pytest.skip("needs the real data")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(
        "Real scores found: nbval compares stored outputs strictly."
        if REAL
        else "No real scores: notebooks ran on the simulation, and their "
        "outputs were NOT compared. `python course.py data` downloads the real scores."
    )
