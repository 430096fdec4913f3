"""Sphinx's settings for the site."""

import re
from typing import Any

from sphinx.search.en import SearchEnglish

project = html_title = "Biometric score fusion"
extensions = ["myst_nb"]
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"  # the stored outputs are the tested ones
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
smartquotes = False
mathjax_path = "mathjax/tex-svg-full.js"
html_theme = "furo"
html_favicon = "static/icon.svg"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_js_files = ["live.js", ("mathjax/speech.js", {"priority": 100})]
html_show_copyright = html_copy_source = False
html_show_search_summary = False  # it fetches pages, which a site opened from disk may not


class KeepHyphens(SearchEnglish):
    """F-Norm is one term. Split, a search for it would mark every letter f."""

    js_splitter_code = (
        r"var splitQuery = (query) => query.match(/[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)*/gu) || [];"
    )

    def split(self, input: str) -> list[str]:
        return [*super().split(input), *re.findall(r"\w+(?:-\w+)+", input)]


def setup(app: Any) -> None:
    app.add_search_language(KeepHyphens)
