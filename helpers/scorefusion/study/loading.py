"""From the template's settings to one or two score tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from scorefusion.datasets.simulator import Population
from scorefusion.reading import join_scores, read_scores
from scorefusion.scores.table import ID_COLUMNS, experts
from scorefusion.study.checking import count_missing, only_experts
from scorefusion.study.remedies import READING
from scorefusion.study.report import Report

SIMULATED = "Simulated scores (demonstration)"
_DEMONSTRATION = {"DCTs-GMM": "face 1", "DCTb-MLP": "face 2", "PAC-GMM": "voice"}
_OPTIONS = [*READING, "on"]


class Data(NamedTuple):
    """The development and evaluation tables, or one table yet to be split; and their name."""

    tables: list[pd.DataFrame]
    label: str

    @property
    def simulated(self) -> bool:
        """Whether these are the demonstration's scores."""
        return self.label == SIMULATED


def load(
    scores: Any, evaluation: Any, options: Mapping[str, Any], label: str, report: Report
) -> Data:
    """Read the user's scores, or simulate some if there are none.

    ``scores`` and ``evaluation`` are each a source for ``read_scores``, a pair of sources, or a
    dict from experts' names to either. ``options`` go to ``read_scores``, except that ``on`` goes
    to ``join_scores`` and that an expert's name holds further options for its own file.

    >>> load(([0.9, 0.8], [0.1]), None, {}, "Mine", Report()).tables[0]["score"].tolist()
    [0.9, 0.8, 0.1]
    """
    if scores is None:
        if evaluation is not None:
            raise ValueError("EVALUATION is set and SCORES is not. Give a single file as SCORES.")
        report.warn("These are simulated scores. Set SCORES to analyse your own.")
        return Data(_demonstration(), SIMULATED)
    if not isinstance(options, Mapping):
        raise ValueError(f'OPTIONS must be a dict, such as {{"format": "bob"}}, not {options!r}.')
    given = {"SCORES": scores} | ({} if evaluation is None else {"EVALUATION": evaluation})
    with report.listening():
        tables = [_read_setting(name, source, options) for name, source in given.items()]
    tables = with_common_experts(tables, ("SCORES", "EVALUATION"), report)
    count_missing(dict(zip(given, tables, strict=True)), report)
    return Data(tables, str(label))


def with_common_experts(
    tables: list[pd.DataFrame], sides: tuple[str, str], report: Report
) -> list[pd.DataFrame]:
    """One or two tables, with the experts that both have. ``sides`` is what the user calls them."""
    names = [experts(table) for table in tables]
    common = [name for name in names[0] if name in names[-1]]
    if not common:
        raise ValueError(
            f"{sides[0]} has the experts {names[0]} and {sides[1]} has {names[-1]}. "
            "Give each expert the same name in both."
        )
    for name in (name for group in names for name in group if name not in common):
        report.warn(f"Expert “{name}” is left out: only one of the two sets has it.")
    return [only_experts(table, common) for table in tables]


def _read_setting(name: str, source: Any, options: Mapping[str, Any]) -> pd.DataFrame:
    try:
        table = _read(source, options)
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"{name} names a file that is not there. {error} (Paths start from {Path.cwd()}.)"
        ) from error
    except (OSError, TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot be read with these OPTIONS. {error}") from error
    if "is_client" not in table:
        raise ValueError(
            f"{name} has no labels, so no errors can be counted. Add the trial list, as in "
            f'{name} = ("scores.txt", "trials.txt"), or name the column of labels, as in '
            'OPTIONS = {"columns": {"Match": "is_client"}}.'
        )
    return table


def _read(source: Any, options: Mapping[str, Any]) -> pd.DataFrame:
    names = list(source) if isinstance(source, Mapping) else []
    if unknown := [key for key in options if key not in _OPTIONS + names]:
        raise ValueError(f"OPTIONS has {unknown[0]!r}. Choose from {_OPTIONS + names}.")
    shared = {key: value for key, value in options.items() if key in _OPTIONS and key != "on"}
    if not isinstance(source, Mapping):
        return _read_one(source, shared)
    tables = {}
    for name, files in source.items():
        own = dict(shared)
        distances = shared.get("distances")
        listed = [distances] if isinstance(distances, str) else distances
        if isinstance(listed, list | tuple | set) and set(listed) <= set(names):
            own["distances"] = name in listed  # inside its own file, an expert has another name
        if name not in _OPTIONS:
            own |= options.get(name, {})
        tables[str(name)] = _read_one(files, own)
    return join_scores(tables, on=options.get("on", "trial"))


def _read_one(source: Any, options: dict[str, Any]) -> pd.DataFrame:
    sources = source if isinstance(source, tuple | list) else [source]
    if len(sources) not in (1, 2):
        raise ValueError(
            f"Expected a file or a pair of files, not {len(sources)}. "
            'For one file per expert, write {"face": "face.txt", "voice": "voice.txt"}.'
        )
    return read_scores(*sources, **options)


def _demonstration() -> list[pd.DataFrame]:
    people = Population(clients=100)
    tables = people.draw(4, impostors=20, shots=2), people.draw(4, impostors=40, shots=2)
    return [
        table[[*ID_COLUMNS, *_DEMONSTRATION]].rename(columns=_DEMONSTRATION) for table in tables
    ]
