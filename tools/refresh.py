"""Store notebooks' outputs, from the real scores: python tools/refresh.py [NOTEBOOK...]"""

import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from scorefusion.datasets import downloads
from scorefusion.datasets.locations import BUNDLED

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> None:
    """Execute one notebook in an empty folder, and save it without anything that varies by run."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=600, record_timing=False, coalesce_streams=True)
        client.kernel_name = "python3"
        client.execute(cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            # A stored widget has no kernel behind it, and would open as an error message.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in downloads.FILES:
        downloads.fetch(name)
    os.environ["SCOREFUSION_DATA"] = str(downloads.data_folder().resolve())
    os.environ["TQDM_DISABLE"] = "1"
    for path in [*map(Path, sys.argv[1:])] or sorted((BUNDLED / "notebooks").glob("*.ipynb")):
        started = time.perf_counter()
        refresh(path)
        print(f"{path.name}: {time.perf_counter() - started:.0f} s")
