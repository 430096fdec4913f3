"""The library's messages name Python arguments. These put them in a reader's own terms."""

import re
from collections.abc import Callable

from scorefusion.study.typesetting import one_line

READING = ["format", "columns", "distances", "failures", "encoding", "probes", "failure_value"]
READING += ["keep_text"]
_MEASURES = ["fars", "p_target", "c_miss", "c_fa", "by", "replicates", "seed"]
_NAMES = "|".join([*READING, *_MEASURES, "confidence", "on", "overwrite"])
_TEXT = r"""'[^']*'|"[^"]*\""""
_VALUE = rf"{_TEXT}|\[(?:{_TEXT}|[^\]])*\]|\{{(?:{_TEXT}|[^}}])*\}}|True|False|-?\d+(?:\.\d+)?"
# An argument stands after a space or a bracket, so "data/format=2.csv" stays a file's name.
_ARGUMENT = re.compile(rf"(?<![^\s(])({_NAMES})=({_VALUE}|(?=[\s.,;:)]|$))")
_BARE = re.compile(rf"\b(?:{_NAMES})(?= must be one of)|(?<=Choose )distances(?= from)")
_PAIR = re.compile(r"read_scores\((\w+), (\w+)\)")
_FLAGS = {"fars": "far", "columns": "column"}


def for_command(message: str) -> str:
    """One line, with flags for arguments.

    >>> for_command("Pass failures='drop', or use columns= to say which.")
    'Pass --failures drop, or use --column to say which.'
    """
    return _reworded(message, _flag, lambda pair: f"{pair[1]} {pair[2]}".upper())


def for_template(message: str) -> str:
    """One line, with the template's settings for arguments.

    >>> for_template("Pass failures='drop'.")
    'Pass OPTIONS = {"failures": "drop"}.'
    """
    return _reworded(message, _setting, lambda pair: f'("{pair[1]}.txt", "{pair[2]}.txt")')


def _reworded(message: str, argument: Callable[..., str], pair: Callable[..., str]) -> str:
    message = _BARE.sub(r"\g<0>=", message).replace(": read each, then use join_scores", "")
    return one_line(_PAIR.sub(pair, _ARGUMENT.sub(lambda m: argument(*m.groups()), message)))


def _flag(name: str, value: str) -> str:
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    words = [text.strip("'\"") for text in re.findall(rf"{_TEXT}|None|-?[\d.]+", value)]
    if value.startswith("{"):
        pairs = zip(words[::2], words[1::2], strict=False)
        words = [f"{column}={role}".removesuffix("None") for column, role in pairs]
    quoted = [word if re.fullmatch(r"[\w.=:+-]+", word) else f'"{word}"' for word in words]
    if name == "distances" and value == "True":
        quoted = ["all"]
    return " ".join(f"{flag} {word}" for word in quoted) or flag


def _setting(name: str, value: str) -> str:
    if name == "confidence":
        return name.upper()
    setting, value = "MEASURES" if name in _MEASURES else "OPTIONS", value.replace("'", '"')
    return f'{setting} = {{"{name}": {value}}}' if value else f'"{name}" in {setting}'
