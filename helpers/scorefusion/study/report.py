"""What a study tells its reader, kept as plain text because it quotes the reader's own names."""

import html
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from IPython.display import display

WARNING = "Warning: "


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
        for warning in caught:
            self.warn(self.wording(f"{prefix}{warning.message}"))

    def keep(self, lines: int) -> None:
        """Forget all but the first lines."""
        self.lines, self._new = self.lines[:lines], []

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
