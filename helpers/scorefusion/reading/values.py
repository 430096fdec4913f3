"""From cells to scores, labels and ids. Each column is indexed by its line numbers."""

import re
import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorefusion.reading.escaping import unescape_text
from scorefusion.reading.report import Origin
from scorefusion.scores.table import Bools, Floats

CLIENT = "client genuine gen target tgt match mated same true t yes y positive pos"
IMPOSTOR = (
    "impostor imposter imp nontarget non nonmatch nomatch mismatch nonmated different diff "
    "false f no n negative neg"
)
LABELS = dict.fromkeys(CLIENT.split(), True) | dict.fromkeys(IMPOSTOR.split(), False)
NO_SCORE = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "none", "null", "fta", "-"}
NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf|infinity|nan)", re.IGNORECASE)
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
# How MATLAB, NumPy and pandas print a whole number that was stored as a float.
FLOAT_ID = re.compile(r"\d+\.0+|\d\.\d{4,}e\+\d+")


def simplify(text: str) -> str:
    """A name or a label without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def as_number(cell: str) -> float | None:
    """A cell's value, with a decimal point or comma, or None if it is no number."""
    return float(cell.replace(",", ".").replace("−", "-")) if NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    """Whether a cell is spelled as a number."""
    return bool(NUMBER.fullmatch(cell))


def as_label(cell: str) -> bool | None:
    """True for a client label, False for an impostor's, None for anything else."""
    number = as_number(cell)
    if number is None:
        return LABELS.get(simplify(cell))
    return number == 1 if number in (1, 0, -1) else None


def to_scores(column: pd.Series, name: str, origin: Origin) -> Floats:
    """Floats, with NaN where a cell says that there is no score."""
    with suppress(ValueError, TypeError):
        return column.to_numpy().astype(float)
    cells = [str(cell).strip() for cell in column.to_numpy()]
    scores = [np.nan if cell.lower() in NO_SCORE else as_number(cell) for cell in cells]
    if None in scores:
        row = scores.index(None)
        raise origin.error(
            f"{cells[row][:60]!r} in column {name!r} is not a number. Correct or remove the row, "
            f"or pass columns={{{name!r}: None}} if this column holds no scores.",
            column.index[row],
        )
    commas = [cell for cell in cells if "," in cell]
    grouped = all(map(THOUSANDS.fullmatch, commas)) and any(map(str.isdigit, cells))
    if commas and (grouped or any("." in cell for cell in cells)):
        raise origin.error(
            f"the comma in {commas[0]!r} could mark decimals or thousands, given the rest of "
            f"column {name!r}. Save the scores with decimal points and no thousands separator.",
            column.index[cells.index(commas[0])],
        )
    return np.array(scores, dtype=float)


def to_labels(column: pd.Series, origin: Origin) -> Bools:
    """A column of labels as booleans; anything else is an error that names its line."""
    codes, distinct = pd.factorize(column.to_numpy(), use_na_sentinel=False)
    labels = [as_label(str(cell).strip()) for cell in distinct]
    if None in labels:
        bad = labels.index(None)
        raise origin.error(
            f"{str(distinct[bad])[:60]!r} is not a label. Write 1, client, genuine or target for "
            "a client access, and 0, -1, impostor or nontarget for an impostor's; "
            "remove the row if it is no access.",
            column.index[np.argmax(codes == bad)],
        )
    return np.array(labels, dtype=bool)[codes]


def to_ids(column: pd.Series) -> NDArray[np.object_]:
    """Text as typed, with ``None`` for an empty cell."""
    codes, distinct = pd.factorize(column.to_numpy())
    ids = [unescape_text(str(cell).strip()) for cell in distinct]
    if all(FLOAT_ID.fullmatch(text) and float(text).is_integer() for text in ids if text):
        ids = [text and f"{float(text):.0f}" for text in ids]
    return np.array([text or None for text in ids] + [None], dtype=object)[codes]


def lookalikes(ids: list[str]) -> tuple[str, str] | None:
    """Two ids that differ only in case, leading zeros or the encoding of an accent."""
    seen: dict[str, str] = {}
    for text in ids:
        first = seen.setdefault(unicodedata.normalize("NFC", text).casefold().lstrip("0"), text)
        if first != text:
            return first, text
    return None
