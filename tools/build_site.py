"""Build the static site from the notebooks' stored, tested outputs: python course.py site

Nothing is executed, and the pages make no outside request: MathJax comes from npm and is copied in.
"""

import ast
import base64
import html
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from sphinx.cmd.build import build_main

from scorefusion.course.live import NOTE
from scorefusion.datasets.locations import BUNDLED, cache_folder

MATHJAX = "3.2.2"
CONFIGURATION = """
project = html_title = "Biometric score fusion"
extensions = ["myst_parser"]
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
smartquotes = False
mathjax_path = "mathjax.js"
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_show_copyright = html_copy_source = False
"""
STYLE = """
.output { overflow-x: auto; margin: 1em 0; }
.output table { border-collapse: collapse; font-size: 0.85em; }
.output td, .output th { padding: 0.25em 0.6em; border-bottom: 1px solid #8884; text-align: left; }
.highlight pre { white-space: pre-wrap; font-size: 0.77em; }
@media (min-width: 82em) { .content { width: 49em; } }  /* room for 100 columns of code */
details { margin: 0.4em 0; padding: 0.3em 0.8em; border-left: 3px solid #0072B2; }
details.code { padding: 0; border: none; }
details.code summary { font-size: 0.8em; color: var(--color-foreground-secondary); }
summary { cursor: pointer; }
"""
DISPLAY_CALLS = {"say", "show", "course.show", "course.confirm"}
LIVE = (
    "```{note}\nIn JupyterLab this is a live figure, with controls. "
    "The static figure beside it makes the same point.\n```"
)


def mathjax() -> bytes:
    """MathJax as one script that draws SVG, so that it needs no fonts and no further files."""
    archive = cache_folder() / f"mathjax-{MATHJAX}.tgz"
    if not archive.exists():
        npm = shutil.which("npm") or sys.exit("Building the site needs npm, to fetch MathJax once.")
        archive.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([npm, "pack", "-s", f"mathjax@{MATHJAX}"], cwd=archive.parent, check=True)
    with tarfile.open(archive) as package:
        script = package.extractfile("package/es5/tex-svg-full.js")
        assert script is not None
        return script.read()


def code_text(source: str) -> str:
    """A code cell as Markdown, folded if it only spells out the sentence or figure below it."""
    block = f"```python\n{source}\n```"
    for statement in ast.parse(source).body:
        match statement:
            case ast.Expr(ast.Call(function)) if ast.unparse(function) in DISPLAY_CALLS:
                continue
        return block
    return f'<details class="code"><summary>Code</summary>\n\n{block}\n\n</details>'


def output_text(output: Any, image: Path) -> str:
    """One stored output as Markdown. A picture is written to ``image``."""
    data = output.get("data", {})
    if "image/png" in data:
        image.write_bytes(base64.b64decode(data["image/png"]))
        alt = html.unescape(output["metadata"]["image/png"]["alt"])
        return f"```{{image}} {image.name}\n:alt: {json.dumps(alt, ensure_ascii=False)}\n```"
    if "text/markdown" in data:
        return data["text/markdown"]
    if "text/html" in data:
        return f'```{{raw}} html\n<div class="output">{data["text/html"]}</div>\n```'
    text = output.get("text") or data["text/plain"]
    return LIVE if text == NOTE else f"```text\n{text.rstrip()}\n```"


def page_text(path: Path, folder: Path) -> str:
    """A Markdown file or a notebook as a page in ``folder``, with its links to other pages."""
    if path.suffix == ".md":
        blocks = [path.read_text(encoding="utf-8")]
    else:
        blocks = []
        for cell in nbformat.read(path, as_version=4).cells:
            blocks.append(code_text(cell.source) if cell.cell_type == "code" else cell.source)
            for output in cell.get("outputs", []):
                blocks.append(output_text(output, folder / f"{path.stem}-{len(blocks)}.png"))
    return re.sub(r"\.ipynb(?=[)#])", ".md", "\n\n".join(blocks))


def build(out: Path) -> int:
    """Write the site to ``out``. Any warning, such as a broken link, fails the build."""
    notebooks = sorted((BUNDLED / "notebooks").glob("*.ipynb"))
    sections = {
        "Course": [*notebooks, BUNDLED / "notebooks" / "glossary.md"],
        "Manual": [*sorted((BUNDLED / "docs").glob("*.md")), BUNDLED / "data" / "README.md"],
    }
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary)
        shutil.copytree(BUNDLED / "docs", source / "docs")
        index = page_text(BUNDLED / "README.md", source)
        for caption, paths in sections.items():
            pages = [path.relative_to(BUNDLED).with_suffix(".md") for path in paths]
            for path, page in zip(paths, pages, strict=True):
                (source / page).parent.mkdir(exist_ok=True)
                (source / page).write_text(page_text(path, (source / page).parent), "utf-8")
            listing = "\n".join(page.as_posix() for page in pages)
            index += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{listing}\n```\n"
        (source / "index.md").write_text(index, encoding="utf-8")
        (source / "conf.py").write_text(CONFIGURATION, encoding="utf-8")
        (source / "static").mkdir()
        (source / "static" / "course.css").write_text(STYLE, encoding="utf-8")
        (source / "static" / "mathjax.js").write_bytes(mathjax())
        return build_main(["-q", "-W", "-d", str(source / ".trees"), str(source), str(out)])


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else BUNDLED / "site"
    status = build(folder)
    if not status:
        print(f"Open {folder / 'index.html'}")
    sys.exit(status)
