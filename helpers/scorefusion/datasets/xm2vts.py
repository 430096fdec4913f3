"""The XM2VTS fusion benchmark of Poh and Bengio: its experts, its pairs and its real scores.

The files name no experts. LP1's names are inferred from score ranges and correlations, LP2's
column order is assumed, and the list of 32 pairs is reconstructed from its description.

Nor do they name sessions. By the protocol, a client's three LP1 development accesses come from
three sessions, and that they stand in this order is inferred. LP2's two come from one session, as
do the evaluation accesses. An impostor access's session is left missing.
"""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from scorefusion.datasets.downloads import fetch
from scorefusion.datasets.splits import Split, Task
from scorefusion.reading import read_scores
from scorefusion.scores.table import ID_COLUMNS, experts

SPEECH = ["LFCC-GMM", "PAC-GMM", "SSC-GMM"]
FACE = {
    "LP1": ["FH-MLP", "DCTs-GMM", "DCTb-GMM", "DCTs-MLP", "DCTb-MLP"],
    "LP2": ["FH-MLP", "DCTb-GMM"],
}
EXPERTS = {protocol: face + SPEECH for protocol, face in FACE.items()}
MLP_EXPERTS = [name for name in FACE["LP1"] if name.endswith("MLP")]


def pair_tasks(protocol: str, splits: Sequence[Split]) -> list[Task]:
    """The fusion pairs of ``"LP1"`` (23) or ``"LP2"`` (9), as tasks on the given splits."""
    face = FACE[protocol]
    intramodal = [*product(face[:1], face[1:]), *product(SPEECH[:2], SPEECH[2:])]
    if protocol == "LP1":
        intramodal += [("DCTs-GMM", "DCTs-MLP"), ("DCTb-GMM", "DCTb-MLP")]
    kinds = {"multimodal": list(product(face, SPEECH)), "intramodal": intramodal}
    return [
        Task(f"{protocol} {' + '.join(pair)}", list(pair), splits, kind)
        for kind, pairs in kinds.items()
        for pair in pairs
    ]


def with_sessions(table: pd.DataFrame, only: int | None = None) -> pd.DataFrame:
    """The table with an ``info:session``: each client's accesses are 1, 2 ... or all ``only``."""
    own = table[table["is_client"]]
    session = own.groupby("claimed_id").cumcount() + 1 if only is None else only
    return table.assign(**{"info:session": pd.Series(session, own.index, "Int64")})


def lp1() -> pd.DataFrame:
    """LP1's real development set: 8 experts, 600 client and 40,000 impostor accesses."""
    import rdata  # slow to import, and no worker process needs it

    parts = [
        rdata.read_rda(fetch(f"{name}.rda"))[name] for name in ("lausanne.gen", "lausanne.imp")
    ]
    return _read(np.vstack(parts), EXPERTS["LP1"])


def lp2() -> pd.DataFrame:
    """LP2's real development set: 2 of its 5 experts, 400 client and 40,000 impostor accesses."""
    parts = [np.loadtxt(fetch(name)) for name in ("gen.scores", "imp.scores")]
    return _read(np.vstack(parts), ["DCTb-GMM", "PAC-GMM"], session=3)


def archive(folder: str | Path) -> dict[str, Split]:
    """Both protocols from Poh's archive: ``Data/multi_modal/{PI,PII}/{dev,eva}.label``.

    ``folder`` may be the archive's top, its ``Data`` or its ``multi_modal`` folder.
    """
    top = Path(folder).expanduser()
    roots = [top / "Data/multi_modal", top / "multi_modal"]
    root = next((root for root in roots if root.is_dir()), top)
    return {
        "LP1": Split(
            _read(root / "PI/dev.label", EXPERTS["LP1"]),
            _read(root / "PI/eva.label", EXPERTS["LP1"], session=4),
        ),
        "LP2": Split(
            _read(root / "PII/dev.label", EXPERTS["LP2"], session=3),
            _read(root / "PII/eva.label", EXPERTS["LP2"], session=4),
        ),
    }


def _read(source: Path | np.ndarray, names: list[str], session: int | None = None) -> pd.DataFrame:
    table = read_scores(source, format="xm2vts")
    found = len(experts(table))
    if found != len(names):
        raise ValueError(f"{source} has {found} score columns, not {len(names)}.")
    return with_sessions(table.set_axis(ID_COLUMNS + names, axis="columns"), only=session)
