"""Labels and ids, however they are spelled."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

CLIENT = re.compile(
    "client|genuine|gen|target|tgt|match|mated|same|true|t|yes|y|positive|pos|bonafide|live|real"
)
IMPOSTOR = re.compile(
    "impost[eo]r|imp|nontarget|non|(non?|mis)match|nonmated|different|diff|false|f|no|n|negative"
    "|neg|random(forgery)?|zeroeffort"
)


class LabelError(ValueError):
    """A value that is no label."""


def simplify(text: str) -> str:
    """A name or a label without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def as_label(value: object) -> bool | None:
    """True for a client's label, False for an impostor's, None for anything else.

    >>> [as_label(value) for value in ["Genuine", -1, "1.0", 2, float("nan")]]
    [True, False, True, None, None]
    """
    text = str(value).replace("−", "-").replace(",", ".")
    try:
        return {1: True, 0: False, -1: False}.get(float(text))  # type: ignore[call-overload]
    except ValueError:
        word = simplify(text)
    if CLIENT.fullmatch(word):
        return True
    return False if IMPOSTOR.fullmatch(word) else None


def as_labels(values: ArrayLike) -> NDArray[np.bool_]:
    """Which accesses are client accesses. Every label in the package is read here.

    >>> as_labels([1, -1]), as_labels(["client", "impostor"])
    (array([ True, False]), array([ True, False]))
    """
    array = np.asarray(values)
    if array.ndim > 1 and array.size != max(array.shape):
        raise ValueError(f"The labels have shape {array.shape}: give one label for each access.")
    if array.dtype == bool:
        return array.ravel()
    codes, distinct = pd.factorize(array.ravel(), use_na_sentinel=False)
    labels = [as_label(value) for value in distinct]
    if None in labels:
        raise LabelError(
            f"{str(distinct[labels.index(None)])[:60]!r} is not a label. Write 1, client, genuine "
            "or target for a client access, and 0, -1, impostor or nontarget for an impostor's; "
            "remove the row if it is no access."
        )
    return np.array(labels, dtype=bool)[codes]


def absent_class(is_client: Any) -> str | None:
    """The class that these labels lack, if any.

    >>> absent_class(np.array([True, True])), absent_class(np.array([True, False]))
    ('impostor', None)
    """
    if not is_client.any():
        return "client"
    return "impostor" if is_client.all() else None


def need_both_classes(is_client: NDArray[np.bool_], which: str = "") -> None:
    """Refuse development labels from which nothing can be learned. ``which`` qualifies them."""
    if absent := absent_class(is_client):
        raise ValueError(
            f"The development data has no {absent} accesses{which}: one class is not enough."
        )


def class_names(values: ArrayLike, is_client: NDArray[np.bool_]) -> NDArray[Any]:
    """The impostor's label and the client's, as spelled. 0 and 1 become booleans.

    scikit-learn's scorers take the label that sorts last for the one with the higher scores.
    """
    names = np.asarray(values).ravel()[[is_client.argmin(), is_client.argmax()]]
    impostor, client = names.tolist()
    if (impostor, client) == (0, 1) or impostor == client:
        return np.array([False, True])
    if isinstance(client, str) and client < str(impostor):
        raise ValueError(
            f"scikit-learn takes {impostor!r}, which sorts last, for the positive class, so a "
            f"score such as roc_auc would be upside down. Give booleans: y == {client!r}."
        )
    return names


def as_ids(values: ArrayLike) -> pd.Index:
    """Ids as text, so that 7, 7.0 and "7" are one person. A missing id stays missing.

    >>> as_ids([7, 7.0, "7", None]).tolist()
    ['7', '7', '7', nan]
    """
    if isinstance(getattr(values, "dtype", None), pd.StringDtype):
        return pd.Index(values, dtype="str")
    codes, distinct = pd.factorize(np.asarray(values, dtype=object))
    names = [
        f"{value:.0f}" if isinstance(value, float | np.floating) and value % 1 == 0 else str(value)
        for value in distinct
    ]
    return pd.Index([*names, None], dtype="str").take(codes)


def as_recordings(owners: pd.Index, names: pd.Index) -> pd.Index:
    """Each name with its owner. Of ``owner/video/clip``, it is the video that counts.

    >>> as_recordings(pd.Index(["ann", "bo"]), pd.Index(["1.wav", "bo/talk/1.wav"])).tolist()
    ['ann 1.wav', 'bo/talk']
    """
    return (owners + " " + names).str.replace(r"^(.+) (\1/[^/]+)/[^/]+$", r"\2", regex=True)
