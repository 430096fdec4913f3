"""A file appears whole or not at all, and there is one way to write it."""

import ast
import os

import pandas as pd
import pytest

import scorefusion as sf
from scorefusion.datasets.locations import PACKAGE
from scorefusion.reading.files import whole_file

TABLE = sf.score_table(None, None, [1, 0], {"face": [0.9, 0.1]})


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def until_the_disk_is_full(frame, path=None, **options):
        if path is None:
            return to_csv(frame, **options)
        to_csv(frame[:1], path, **options)
        raise OSError(28, "No space left on device")

    to_csv, path = pd.DataFrame.to_csv, tmp_path / "scores.csv"
    path.write_text("mine")
    monkeypatch.setattr(pd.DataFrame, "to_csv", until_the_disk_is_full)
    with pytest.raises(OSError, match="No space"):
        sf.write_scores(TABLE, path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "mine"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.touch(0o640)
    link.symlink_to(real)
    with whole_file(link) as draft:
        draft.write_text("new")
    assert link.is_symlink() and real.read_text() == "new" and real.stat().st_mode & 0o777 == 0o640


def test_every_writer_in_the_package_is_given_a_draft():
    writers = {"to_csv", "savefig", "write_text", "write_bytes", "savez", "copyfile"}
    for path in PACKAGE.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(call, ast.Call)
                and getattr(call.func, "attr", "") in writers
                and call.args
            ):
                in_memory = ast.unparse(call.args[0]) == "file"
                assert in_memory or "draft" in ast.unparse(call), (path.name, ast.unparse(call))
