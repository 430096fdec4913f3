"""The site that `python course.py site` built, opened from disk."""

import re

from playwright.sync_api import expect

from scorefusion.datasets.locations import BUNDLED

SITE = BUNDLED / "site"
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, mjx-container, .output").forEach(e => e.remove());
    return article.textContent;
}"""


def test_every_page_renders_with_no_outside_request(page, tmp_path):
    pages = sorted(set(SITE.rglob("*.html")) - {SITE / "search.html", SITE / "genindex.html"})
    assert len(pages) > len(list((BUNDLED / "notebooks").glob("*.ipynb")))
    for path in pages:
        page.goto(path.as_uri())
        page.evaluate("window.MathJax?.startup?.promise")
        assert not re.findall(r".{0,30}(?:\$|\\[a-z(\[]|\*\*).{0,30}", page.evaluate(PROSE)), path
        expect(page.locator("[data-mjx-error]")).to_have_count(0)
        assert page.evaluate("[...document.images].every(i => i.naturalWidth && i.alt)"), path
        page.screenshot(path=tmp_path / f"{path.stem}.png", full_page=True)
    assert page.outside == []


def test_search_finds_a_chapter(page):
    page.goto((SITE / "search.html").as_uri() + "?q=slack")
    expect(page.locator("#search-results a[href*='02-margin']").first).to_be_visible()
