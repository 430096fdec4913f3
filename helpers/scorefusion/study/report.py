"""What a study tells its reader, kept as plain text because it quotes the reader's own names."""

import html
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from IPython.display import display

from scorefusion.evaluation import IntervalWarning

WARNING = "Warning: "
_NAME = r"(?<!\w)'[^']*'"


def kind_of(caution: str) -> str:
    """A warning about an interval without its names and counts, which differ between systems.

    >>> kind_of("'a' makes 3 false rejections") == kind_of("'b' makes 5 false acceptances")
    True
    """
    return re.sub(rf"{_NAME}|\d+|acceptance|rejection", "", caution)


class Report:
    """Sentences, each said once, in order.

    >>> report = Report()
    >>> with report.listening():
    ...     warnings.warn("Two trials are missing.")
    >>> report.lines
    ['Warning: Two trials are missing.']
    """

    def __init__(self, wording: Callable[[str], str] = str, *, once: bool = False) -> None:
        self.wording = wording  # puts a library's warning into this reader's terms
        self._once = once  # otherwise a cell that is run again shows its lines again
        self.lines: list[str] = []
        self._new: list[str] = []
        self._heard: dict[str, int] = {}  # each warning, and the length of the report at the time

    def note(self, text: str) -> None:
        """Record a fact."""
        if self._once and text in self.lines:
            return
        for lines in (self.lines, self._new):
            if text not in lines:
                lines.append(text)

    def warn(self, text: str) -> None:
        """Record something that could make the results mislead."""
        self.note(WARNING + text)

    @contextmanager
    def listening(self, prefix: str = "") -> Iterator[None]:
        """Record Python's warnings here, where they would otherwise be printed."""
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            yield
        kinds: dict[str, list[str]] = {}
        for warning in caught:
            text = self.wording(f"{prefix}{warning.message}")
            if not (self._once and text in self._heard):
                self._heard[text] = len(self.lines)
                kind = kind_of(text) if warning.category is IntervalWarning else text
                kinds.setdefault(kind, []).append(text)
        for first, *rest in kinds.values():
            names = dict.fromkeys(name for text in rest for name in re.findall(_NAME, text))
            others = [name for name in names if name not in first]
            self.warn(first + (f" Likewise for {', '.join(others)}." if others else ""))

    def keep(self, lines: int) -> None:
        """Forget all but the first lines."""
        self.lines, self._new = self.lines[:lines], []
        self._heard = {text: place for text, place in self._heard.items() if place < lines}

    def show(self) -> None:
        """Put on the page whatever was recorded since the last call."""
        if self._new:
            items = "".join(f"<li>{_markup(line)}</li>" for line in self._new)
            markup = f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>'
            display({"text/html": markup, "text/plain": "\n".join(self._new)}, raw=True)
        self._new = []


def _markup(line: str) -> str:
    # Signs that could open a formula get an element of their own, so that none is ever closed.
    text = html.escape(line.removeprefix(WARNING))
    text = text.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f"⚠️ <b>{WARNING}</b>{text}" if line.startswith(WARNING) else text
