"""Open each chapter with `scorefusion lab`, Run All, and move every control."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from scorefusion.course.live import NOTE
from scorefusion.datasets.locations import BUNDLED

NOTEBOOKS = sorted((BUNDLED / "notebooks").glob("*.ipynb"))


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab of our own, with a `{}` for the notebook's name."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    settings = tmp_path / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    options = [
        *["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"],
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        f"--LabApp.user_settings_dir={tmp_path / 'settings'}",
        f"--LabApp.workspaces_dir={tmp_path / 'workspaces'}",
    ]
    command = [sys.executable, "-m", "scorefusion", "lab", tmp_path / "course", *options]
    environment = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or server.poll() is not None:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def moves(page, live):
    """One action for each control of a live figure, each of which changes its value."""
    for handle in live.locator(".noUi-handle").all():
        now, top = (float(handle.get_attribute(f"aria-value{end}")) for end in ("now", "max"))
        track = handle.locator("xpath=ancestor::*[contains(@class, 'noUi-base')]").bounding_box()
        handle.hover()
        page.mouse.down()
        page.mouse.move(track["x"] + (track["width"] if now < top else 0), track["y"], steps=3)
        yield page.mouse.up()
    for menu in live.locator("select").all():
        last = menu.evaluate("menu => menu.length - 1")
        yield menu.select_option(index=0 if menu.evaluate("m => m.selectedIndex") == last else last)
    for box in live.locator("input[type=checkbox]").all():
        yield box.click()
    for group in live.locator(".widget-toggle-buttons, .widget-radio-box").all():
        yield group.locator("button:not(.mod-active), input:not(:checked)").last.click()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_run_all_and_move_every_control(path, lab, page, tmp_path):
    cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
    page.goto(lab.format(path.name))
    page.get_by_text("| Idle").wait_for(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-CodeCell .jp-InputPrompt").last).to_have_text(f"[{len(cells)}]:")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    page.locator(".jp-Cell").first.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / f"{path.stem}-top.png")

    figures = page.locator(".live-figure")
    expect(figures).to_have_count(json.dumps(cells).count(NOTE), timeout=30_000)
    for number, live in enumerate(figures.all()):
        live.scroll_into_view_if_needed()
        live.screenshot(path=tmp_path / f"{path.stem}-live{number}-before.png")
        picture, count = live.locator("img"), 0
        before = picture.get_attribute("src")
        for _ in moves(page, live):
            expect(picture).not_to_have_attribute("src", before, timeout=30_000)
            page.wait_for_timeout(1500)  # a drag may have queued further redraws
            before, count = picture.get_attribute("src"), count + 1
        assert count == live.locator(".widget-hbox > *").count() > 0
        live.screenshot(path=tmp_path / f"{path.stem}-live{number}-after.png")

    for solution in page.get_by_text("Worked solution", exact=True).all()[-1:]:
        text = solution.locator("xpath=following-sibling::*[1]")
        expect(text).to_be_hidden()
        solution.click()
        expect(text).to_be_visible()
        page.screenshot(path=tmp_path / f"{path.stem}-solution.png")
    assert page.outside == []
