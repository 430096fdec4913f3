"""A run's files take their places together, or not at all."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from scorefusion import plots
from scorefusion.reading.files import whole_file, write_csv

Files = dict[str, Any]  # figures, tables and texts, by file name


def refuse_to_overwrite(targets: Iterable[Path], inputs: list[Path], overwrite: bool) -> None:
    """An input is never replaced, and another file only on request."""
    taken = [path for path in targets if path.exists()]
    for path in taken:
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise FileExistsError(f"{path} is an input, and is never replaced. Change --out.")
    if taken and not overwrite:
        raise FileExistsError(f"{taken[0]} exists. Change --out, or pass --overwrite.")


def write(folder: Path, files: Files, stale: Iterable[Path] = (), **saving: Any) -> None:
    """Write the files, and remove the ``stale`` ones of an earlier run.

    Nothing changes until all have been drafted. After that, Ctrl-C waits for the rest.
    The ``saving`` options are the figures' ``dpi`` and the tables' ``encoding``.

    >>> folder = getfixture("tmp_path")
    >>> write(folder, {"report.txt": "Done."})
    >>> [path.name for path in folder.iterdir()]
    ['report.txt']
    """

    def put_in_place(finished: ExitStack) -> None:
        finished.close()
        for path in stale:
            path.unlink()

    with ExitStack() as drafts, rc_context(plots.RC):
        for name, content in files.items():
            try:
                _save(content, drafts.enter_context(whole_file(folder / name)), **saving)
            except OSError as error:
                reason = error.strerror or error
                raise OSError(f"{folder / name} could not be written: {reason}") from error
        with ThreadPoolExecutor() as thread:  # Ctrl-C reaches the main thread alone
            thread.submit(put_in_place, drafts.pop_all()).result()


def _save(content: Any, draft: Path, dpi: int = 200, encoding: str = "utf-8-sig") -> None:
    """A byte-order mark tells a spreadsheet that a table's accented names are UTF-8."""
    if isinstance(content, str):
        draft.write_text(content, encoding="utf-8", errors="backslashreplace")
    elif isinstance(content, Figure):
        content.savefig(draft, dpi=dpi)
    else:
        flat = content.reset_index() if any(content.index.names) else content
        write_csv(flat, draft, index=False, encoding=encoding)
