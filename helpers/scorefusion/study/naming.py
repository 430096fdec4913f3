"""The files of a command line, and what each system is called where each has a file of its own."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

WORD = re.compile(r"([^\W_]+)[\W_]*")  # and whatever parts it from the next


def as_path(text: str) -> Path:
    """A path with its ``~`` expanded. ``Path.expanduser`` would refuse "~draft.csv"."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def named_file(text: str) -> tuple[Path, str]:
    """The path and the name in ``NAME=FILE``. A plain file has no name.

    >>> named_file("face=june.txt")[1]
    'face'
    """
    name, _, file = text.partition("=")
    if file and not as_path(text).exists():
        return as_path(file), name
    return as_path(text), ""


class Given(NamedTuple):
    """One set's score files, and a list that holds their key, if they have one."""

    files: Any  # each as named_file gives it
    key: list[Path]

    @property
    def paths(self) -> list[Path]:
        """Every file that is read."""
        return [path for path, _ in self.files] + self.key

    @property
    def names(self) -> list[str]:
        """Each file's declared name, or its own, or its folder's where files are called alike."""
        stems = [name or path.stem for path, name in self.files]
        if len(set(stems)) == len(stems):
            return stems
        return [name or path.absolute().parent.name for path, name in self.files]


Sets = dict[str, Given]  # by the name that messages give each: DEV, then SCORES or EVAL


def sources(sets: Sets, fewest: int) -> Any:
    """Each set as ``load_sets`` takes it: a file or a pair, or else one source for each system.

    From ``fewest`` files on, or with a name, each file of a set is one system's.
    A name that was not declared loses the words that another set lacks, so files are never
    matched by order.

    >>> lines = {"DEV": "dev_face.txt dev_voice.txt", "EVAL": "voice-june.txt face-june.txt"}
    >>> sets = {side: Given([*map(named_file, line.split())], []) for side, line in lines.items()}
    >>> [list(source) for source in sources(sets, 2).values()]
    [['face', 'voice'], ['voice', 'face']]
    """
    found: Any = {side: given.paths for side, given in sets.items()}
    by_system = {
        side: given
        for side, given in sets.items()
        if len(given.files) >= fewest or any(name for _, name in given.files)
    }
    words = [WORD.findall(" ".join(given.names)) for given in by_system.values()]

    def if_shared(word: re.Match[str]) -> str:
        return word[0] if all(word[1] in each for each in words) else ""

    for side, given in by_system.items():
        shared = (WORD.sub(if_shared, name).strip("-_. ") or "score" for name in given.names)
        names = [own or name for (_, own), name in zip(given.files, shared, strict=True)]
        if len(set(names)) < len(names):
            raise ValueError(
                f"The names of {side}'s files do not tell which system is which. Write each as "
                "NAME=FILE, with the same names in every set."
            )
        paths = ([path, *given.key] for path, _ in given.files)
        found[side] = dict(zip(names, paths, strict=True))
    return found
