"""Tests in Chromium. They leave screenshots in their temporary folders: see pytest's --basetemp."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=180_000)
SCREENS = {"desktop": {"width": 1400, "height": 1100}, "phone": {"width": 375, "height": 700}}


@pytest.fixture
def page():
    """A page that reaches only this machine.

    `page.outside` lists whatever else it asked for, `page.asked` every address, and `page.errors`
    what its console and its scripts reported.
    """
    program = os.environ.get("SCOREFUSION_CHROMIUM") or shutil.which("chromium")
    assert program, "Put chromium on PATH, or set SCOREFUSION_CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_page(viewport=SCREENS["desktop"])
        page.set_default_timeout(120_000)
        page.outside, page.asked, page.errors = [], [], []
        page.context.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "file:", "blob:")),
            lambda route: (page.outside.append(route.request.url), route.abort()),
        )
        page.on("request", lambda request: page.asked.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and page.errors.append(said.text))
        yield page
        browser.close()


@pytest.fixture(params=SCREENS)
def screen(request, page):
    """The page at a desktop's and at a phone's width. It must end with no error and no request."""
    page.set_viewport_size(SCREENS[request.param])
    yield page
    assert page.outside == page.errors == []
