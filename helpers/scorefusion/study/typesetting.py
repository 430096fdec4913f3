"""The table of metrics as text for a terminal, as Markdown and as LaTeX. Names stay text."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd

from scorefusion.study.measuring import COUNTS

_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"{\ttfamily\char34}",  # the default font encoding has no other straight one
    # At the start of a row, these would be taken for arguments of the \\ that ends the last.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def one_line(text: object) -> str:
    r"""Text with a space for each line break, control character and change of direction.

    >>> one_line("a\n\x1b[31mb")
    'a [31mb'
    """
    hidden = {"Cc", "Cs", "Zl", "Zp"}
    signs = (
        " "
        if unicodedata.category(c) in hidden or re.match("[\u202a-\u202e\u2066-\u2069]", c)
        else c
        for c in str(text)
    )
    return re.sub(" +", " ", "".join(signs)).strip()


def latex_text(text: object) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(latex_text(r"\x_1 -- 5%"))
    \textbackslash{}x\_1 -{}- 5\%
    """
    escaped = "".join(_LATEX.get(sign, sign) for sign in one_line(text))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or a pair would be joined into one sign


def markdown_text(text: object) -> str:
    r"""Text that Markdown shows as it is: no emphasis, link, formula, HTML or table border.

    >>> print(markdown_text("*a|b*"))
    \*a\|b\*
    """
    return re.sub(
        r"([\\`*_\[\]<>|&~$^]|:(?! )|@(?!FAR=)|(?<=www)\.)", r"\\\1", one_line(text), flags=re.I
    )


def cells(metrics: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each metric, and its interval, as text. Rates are in per cent; "-" cannot be measured."""
    names = [c for c in metrics if c not in COUNTS and not c.endswith((" low", " high"))]
    values, limits = {}, {}
    for name in names:
        values[name] = [_number(x, name) for x in metrics[name]]
        ends = metrics.reindex(columns=[f"{name} low", f"{name} high"]).to_numpy(dtype=float)
        limits[name] = [
            "" if np.isnan(pair).any() else f"[{', '.join(_number(x, name, '') for x in pair)}]"
            for pair in ends
        ]
    lost = {name: metrics[name].map("{:,}".format) for name in COUNTS[3:] if name in metrics}
    shown = pd.DataFrame(values, metrics.index).assign(**lost)
    return shown, pd.DataFrame(limits, metrics.index).reindex(columns=shown.columns, fill_value="")


def with_intervals(metrics: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with each interval after its metric."""
    values, limits = cells(metrics)
    return (values + " " + limits).map(str.strip)


def _number(x: float, metric: str, unit: str = "%") -> str:
    if np.isnan(x):
        return "-"
    if "DCF" in metric or "Cllr" in metric:
        return f"{x:.3f}" if x < 1000 else f"{x:.3g}"
    return f"{100 * x:.1g}{unit}" if 0 < x < 0.0001 else f"{100 * x:.2f}{unit}"


def _rows(table: pd.DataFrame, escape: Callable[[object], str]) -> list[list[str]]:
    """The heading and the rows. Only the heading and the names can need escaping."""
    flat, names = table.reset_index(), table.index.nlevels
    body = [[*map(escape, row[:names]), *row[names:]] for row in flat.to_numpy().tolist()]
    return [[escape(name) for name in flat], *body]


def as_text(metrics: pd.DataFrame) -> str:
    """The metrics in aligned columns, without their intervals."""
    rows, names = _rows(cells(metrics)[0], one_line), metrics.index.nlevels
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{'<' if k < names else '>'}{width}" for k, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, row, formats)) for row in rows)


def as_markdown(metrics: pd.DataFrame, caption: str) -> str:
    """A pipe table, and its caption below it."""
    heading, *body = _rows(with_intervals(metrics), markdown_text)
    rule = ["---" if k < metrics.index.nlevels else "--:" for k in range(len(heading))]
    lines = [f"| {' | '.join(row)} |" for row in (heading, rule, *body)]
    return "\n".join([*lines, "", markdown_text(caption), ""])


def as_latex(metrics: pd.DataFrame, caption: str) -> str:
    """A ``tabular`` that needs no package. Each interval stands under its metric."""
    values, limits = cells(metrics)
    names = metrics.index.nlevels
    heading, *body = _rows(values.map(latex_text), latex_text)
    heading = [re.sub("FRR@(.*)", r"\\shortstack[r]{FRR at\\\\\1}", title) for title in heading]
    lines = [r"\hline", _latex_row(heading), r"\hline"]
    for row, under in zip(body, limits.to_numpy().tolist(), strict=True):
        lines.append(_latex_row(row))
        if any(under):
            lines.append(_latex_row([""] * names + [rf"{{\scriptsize {x}}}" for x in under]))
    start = rf"\begin{{tabular}}{{{'l' * names}{'r' * values.shape[1]}}}"
    return "\n".join([f"% {one_line(caption)}", start, *lines, r"\hline", r"\end{tabular}", ""])


def _latex_row(row: list[str]) -> str:
    return " & ".join(row) + r" \\"
