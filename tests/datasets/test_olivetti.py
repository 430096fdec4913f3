"""The Olivetti faces: their layout, their stand-in, and when one gives way to the other."""

import numpy as np
import pytest
from scipy.io import savemat

from scorefusion.course import start
from scorefusion.datasets import downloads, olivetti


@pytest.fixture
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path))
    return tmp_path


def nearest_is_the_same_person(faces):
    rows = faces.reshape(400, -1)
    likeness = np.corrcoef(rows) - 2 * np.eye(400)
    return np.mean(likeness.argmax(axis=1) // 10 == np.arange(400) // 10)


def test_each_column_of_the_file_becomes_one_upright_photograph(monkeypatch, tmp_path):
    columns = np.zeros((4096, 400), dtype=np.uint8)
    columns[5 * 64 + 2, 37] = 255  # MATLAB runs down each column of a picture: column 5, row 2
    savemat(tmp_path / "faces.mat", {"faces": columns})
    monkeypatch.setattr(downloads, "fetch", lambda name: tmp_path / "faces.mat")
    faces, label = olivetti.or_simulation()
    assert label == "Olivetti faces" and faces.max() == 1
    assert np.argwhere(faces).tolist() == [[3, 7, 2, 5]]


@pytest.mark.real
def test_the_real_photographs_are_upright_and_grouped_by_person():
    faces = olivetti.photographs()
    mean = faces.mean(axis=(0, 1))
    assert np.abs(mean - mean[:, ::-1]).mean() < np.abs(mean - mean[::-1]).mean() / 2
    assert nearest_is_the_same_person(faces) > 0.8


def test_without_the_file_a_chapter_runs_on_a_labelled_stand_in(empty_folder):
    with pytest.warns(UserWarning, match="simulated faces.*olivettifaces.mat"):
        faces, _ = olivetti.or_simulation()
    course = start("olivetti")
    assert not course.real and np.array_equal(course.scores, faces)
    assert faces.shape == (40, 10, 64, 64) and 0 <= faces.min() < faces.max() <= 1
    assert nearest_is_the_same_person(faces) > 0.5


def test_a_damaged_file_is_an_error(empty_folder):
    (empty_folder / "olivettifaces.mat").write_text("not the photographs")
    with pytest.raises(ValueError, match="checksum"):
        start("olivetti")
