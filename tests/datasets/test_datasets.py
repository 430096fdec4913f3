import functools
import hashlib
import http.server
import json
import runpy
import threading
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import scorefusion as sf
from scorefusion import datasets
from scorefusion.datasets import downloads, simulator, xm2vts
from scorefusion.datasets.locations import BUNDLED
from scorefusion.scores.table import experts

FITTING = runpy.run_path(str(BUNDLED / "tools" / "fit_simulator.py"))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback host that serves one invented file, and an empty data folder."""
    served = tmp_path / "host" / "place" / "gen.scores"
    served.parent.mkdir(parents=True)
    served.write_bytes(b"1 1 0.5 0.5\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "host")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{host.server_port}")
        checksum = hashlib.sha256(served.read_bytes()).hexdigest()
        monkeypatch.setitem(downloads.FILES, "gen.scores", ("place", checksum))
        monkeypatch.setenv("SCOREFUSION_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SCOREFUSION_OFFLINE")
        yield served
        host.shutdown()


def test_a_file_is_downloaded_once(server):
    assert downloads.fetch("gen.scores").read_bytes() == server.read_bytes()
    server.unlink()
    assert downloads.fetch("gen.scores").is_file()


def test_a_bad_download_is_an_error_and_is_not_kept(server):
    server.write_bytes(b"something else")
    with pytest.raises(ValueError, match="hash"):
        downloads.fetch("gen.scores")
    assert list(downloads.data_folder().iterdir()) == []


def test_offline_forbids_a_download_that_would_work(server, monkeypatch):
    monkeypatch.setenv("SCOREFUSION_OFFLINE", "1")
    with pytest.raises(downloads.DataUnavailable, match="SCOREFUSION_OFFLINE"):
        downloads.fetch("gen.scores")


def test_unreachable_scores_fall_back_but_damaged_ones_do_not(server):
    with pytest.warns(UserWarning, match="simulated"):
        table, label = datasets.lp1_or_simulation()
    assert label.startswith("Simulated") and table.shape == (40_600, 11)
    damaged = downloads.data_folder() / "lausanne.gen.rda"
    damaged.write_bytes(b"damaged")
    with pytest.raises(ValueError, match="fails its checksum"):
        datasets.lp1_or_simulation()
    assert damaged.read_bytes() == b"damaged"


def test_folds_test_each_access_once_and_keep_impostors_apart(course):
    splits = sf.folds(course.scores)
    assert pd.concat([s.evaluation for s in splits]).sort_index().equals(course.scores)
    for development, evaluation in splits:
        seen, tested = (set(t.query("not is_client")["true_id"]) for t in (development, evaluation))
        assert not seen & tested
        assert set(development.query("is_client").groupby("claimed_id").size()) == {2}


def test_the_simulation_has_the_papers_shape():
    tasks = sf.benchmark("simulated").tasks
    assert Counter(task.kind for task in tasks) == {"multimodal": 21, "intramodal": 11}
    assert len({(task.name[:3], expert) for task in tasks for expert in task.experts}) == 13
    for task in (tasks[0], tasks[-1]):
        evaluation = task.splits[0].evaluation
        assert evaluation["is_client"].value_counts().to_dict() == {False: 111_800, True: 400}


def test_the_archive_is_read_from_simulated_files_in_its_layout(tmp_path):
    written = {}
    for protocol, part in [("LP1", "PI"), ("LP2", "PII")]:
        folder = tmp_path / "Data" / "multi_modal" / part
        folder.mkdir(parents=True)
        people = simulator.Population(12)
        written[protocol] = people.draw(3, 3), people.draw(2, 4)
        for name, table in zip(["dev", "eva"], written[protocol], strict=True):
            rows = table[["true_id", "claimed_id", *xm2vts.EXPERTS[protocol]]]
            rows.to_csv(folder / f"{name}.label", sep=" ", header=False, index=False)
    benchmark = sf.benchmark(tmp_path)
    assert len(benchmark.tasks) == 32
    pd.testing.assert_frame_equal(benchmark.tasks[0].splits[0].evaluation, written["LP1"][1])
    assert sf.run(benchmark, ["F-mean"], n_jobs=1).epc()["nc"][0] == 32 * 24
    (folder / "eva.label").unlink()
    with pytest.raises(FileNotFoundError, match="eva.label"):
        sf.benchmark(tmp_path)


@pytest.mark.real
def test_the_stored_parameters_are_what_the_script_fits():
    stored, fitted = json.loads(simulator.PARAMETERS.read_text()), FITTING["fit"](xm2vts.lp1())
    for name, covariance in fitted["covariance"].items():
        np.testing.assert_allclose(stored["covariance"][name], covariance, atol=2e-5)
    for name, quantiles in fitted["marginal"].items():
        np.testing.assert_allclose(
            *map(pd.DataFrame, (stored["marginal"][name], quantiles)), atol=2e-5
        )


def statistics(table):
    """EERs, and the correlations and variance shares of each class's normal scores."""
    classes = [FITTING["normal_scores"](scores) for scores in FITTING["arranged"](table)]
    return {
        "eer": [sf.eer(*sf.by_class(table, name)) for name in experts(table)],
        "correlation": [np.corrcoef(z.reshape(-1, 8).T) for z in classes],
        "share": np.concatenate([np.diag(c) for c in FITTING["components"](*classes).values()]),
    }


@pytest.mark.real
def test_the_simulation_resembles_the_real_scores():
    real = statistics(xm2vts.lp1())
    draws = [statistics(simulator.Population(seed=seed).draw(3, 25)) for seed in range(10)]
    for name, tolerance in {"eer": 0.005, "correlation": 0.06, "share": 0.06}.items():
        mean = np.mean([draw[name] for draw in draws], axis=0)
        np.testing.assert_allclose(mean, real[name], atol=tolerance, err_msg=name)
