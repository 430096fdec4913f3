"""The reader's entry point: load, label, then check the scores."""

from __future__ import annotations

import pandas as pd

from scorefusion.reading.formats import IDS, KEYS
from scorefusion.reading.labelling import add_speakers, label
from scorefusion.reading.pairs import combine
from scorefusion.reading.parts import Part, Reading
from scorefusion.reading.settling import check, choose_experts, convert, settle_failures
from scorefusion.reading.sources import Source, load
from scorefusion.scores.table import checked


def read_scores(source: Source, second: Source | None = None, /, **options: object) -> pd.DataFrame:
    """Read a score table from a file, a DataFrame, a dict of columns, or a pair of sources.

    What an option declares is believed. What is inferred, rejected or left out is a warning, and
    is kept in ``table.attrs``. Where a file has two readings, the error gives the option for
    each. ``docs/formats.md`` has the formats and the limits.

    Parameters
    ----------
    source, second : path, DataFrame, dict or array
        A pair is either scores and their key, or client scores and then impostor scores.
    format : str, optional
        The layout of a file without a header: a name such as ``"bob"`` or ``"matrix"``, or the
        header that it lacks, such as ``"_ enrol test score"``, where ``_`` is not read.
    columns : dict, optional
        New names for columns: any name of a role, as in ``{"Sample": "probe"}``; an expert's
        name; or None, to leave a column out.
    experts : list of str, optional
        The columns that hold scores. The other columns of numbers become ``info:``.
    labels : dict, "column" or "ids", optional
        What labels mean, as in ``{"A": "client", "B": "impostor", "C": "attack"}``. Or, where
        labels and ids disagree, which of them to go by.
    distances : bool or list of str, optional
        The experts for which lower is better, or True for all. Their scores are negated.
        False keeps even an expert on which clients score lowest.
    llr_base : float, optional
        The scores are log-likelihood ratios to this base, and become natural logarithms.
        A column named like ``log10_LLR`` needs no option, and becomes ``ln_LLR``.
    failures : {"reject", "missing", "drop", "error"}, optional
        What becomes of a trial without a score. By default it is rejected: it gets a finite
        score below all others, and a mark in ``failed:<expert>``. ``"missing"`` leaves a NaN.
    failure_value : float, optional
        A score that marks a failure, such as -1.
    repeats : {"keep", "once"}, optional
        Whether every row of a repeated trial is an access, or only its first.
    diagonal : {"keep", "drop"}, optional
        What becomes of a comparison with the same name on both sides, as on a matrix's diagonal.
    probes : {"rows", "columns"}, optional
        Which axis of a matrix holds the probes. By default the rows.
    sheet : str, optional
        The sheet of a workbook, or the file in an archive, that has several.
    decimal : {".", ","}, optional
        The decimal mark. The other one then separates thousands.
    encoding : str, optional
        That of a text file which is not UTF-8, such as ``"utf-16"`` or ``"cp1252"``.
    keep_text : bool, optional
        Carry every column of text along as ``info:<name>``. A pair of sources always does.

    Returns
    -------
    DataFrame
        One row for each access: ``claimed_id``, ``true_id``, ``is_client`` if there are labels,
        the experts, and any other roles. Where the source names its trials, they are the index,
        with the levels ``enrol`` and ``test``.

    Examples
    --------
    >>> read_scores({"Claimed ID": ["001", "001"], "True ID": ["001", "NA"], "face": [0.9, 0.1]})
      claimed_id true_id  is_client  face
    0        001     001       True   0.9
    1        001      NA      False   0.1
    """
    reading = Reading(**options)  # type: ignore[arg-type]
    sources = [source] if second is None else [source, second]
    return reading.deliver(as_table(read(sources, reading)))


def read(sources: list[Source], reading: Reading) -> Part:
    """What ``read_scores`` does, up to making the table."""
    part = gather(sources, reading)
    if part.given is None:
        part.remember_scores()
    convert(part, reading)
    check(part, reading)
    settle_failures(part, reading)
    return part


def gather(sources: list[Source], reading: Reading) -> Part:
    """The labels and the experts of one source, or of a pair."""
    part, *other = (label(part, reading) for part in load(sources, reading))
    if other:
        part = combine(part, other[0], reading)
    add_speakers(part, reading)
    choose_experts(part, reading)
    return part


def as_table(part: Part) -> pd.DataFrame:
    """The score table: ids, label and experts first, and the names of the trials as its index."""
    frame = part.frame.reset_index(drop=True)
    keys = {key: frame.pop(key).array for key in KEYS if part.has(key)}
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    for role in IDS:
        frame[role] = frame.get(role, pd.Series(dtype="str"))
    first = [name for name in (*IDS, "is_client", *part.experts) if name in frame]
    table = frame[[*first, *frame.columns.drop(first)]]
    if len(keys) > 1:
        levels = [key.categories.astype("str") for key in keys.values()]
        codes = [key.codes for key in keys.values()]
        table.index = pd.MultiIndex(levels, codes, names=KEYS, verify_integrity=False)
    elif keys:
        name, key = keys.popitem()
        table.index = pd.Index(key, dtype="str", name=name)
    return checked(table)
