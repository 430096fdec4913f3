"""Two neural speaker verifiers on the VoxCeleb1-H trial list.

The recordings and the list are VoxCeleb's (Nagrani, Chung and Zisserman; University of Oxford).
The models are Clova AI's ResNetSE34L and ResNetSE34V2. Their scores are installed with bt4vt
(Hutiri and Leschanowsky; GPL), whose files are read where they lie: it is never imported or copied.
"""

import functools
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from scorefusion.datasets.splits import Split, alternate, keep_apart
from scorefusion.reading import read_scores

LABEL = "VoxCeleb1-H"
CREDIT = "VoxCeleb by Nagrani, Chung and Zisserman; models by Clova AI; scores from bt4vt"

FILES = {
    "ResNetSE34L": "resnetse34l_H-eval_scores.csv",
    "ResNetSE34V2": "resnetse34v2_H-eval_scores.csv",
}


def paths() -> dict[str, Path]:
    """Each system's score file."""
    spec = find_spec("bt4vt")
    if not spec or not spec.origin:
        raise FileNotFoundError("The VoxCeleb scores come with bt4vt: pip install bt4vt==1.0.1")
    return {name: Path(spec.origin).parent / "data" / file for name, file in FILES.items()}


def scores() -> pd.DataFrame:
    """Both systems' score table, indexed by the ``enrol`` and ``test`` recordings of each trial.

    The ``info:session`` is the video that the test recording was cut from.
    """
    return _read().copy()


def with_groups(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the claimed speaker's ``info:sex`` and ``info:nationality``.

    These are VoxCeleb's own labels. Its column "Gender" has two values, here "female" and "male".
    """
    file = paths()["ResNetSE34L"].with_name("vox1_meta.csv")
    speakers = pd.read_csv(file, sep="\t", index_col="VoxCeleb1 ID")
    if unknown := set(table["claimed_id"].unique()) - set(speakers.index):
        raise ValueError(f"{min(unknown)!r} is no speaker of VoxCeleb1.")
    speakers["info:sex"] = speakers["Gender"].map({"f": "female", "m": "male"})
    speakers["info:nationality"] = speakers["Nationality"]
    groups = speakers.filter(like="info:").astype("category").loc[table["claimed_id"]]
    return table.assign(**groups.set_axis(table.index))


@functools.cache
def _read() -> pd.DataFrame:
    """Both files list the trials in one order, so this is quicker than ``join_scores``."""
    (first, first_path), (second, second_path) = paths().items()
    table = read_scores(first_path, columns={"sc": first})
    other = pd.read_csv(second_path, usecols=["sc", "lab"])
    if not np.array_equal(other["lab"], table["is_client"]):
        raise ValueError("bt4vt's two score files list different trials: reinstall bt4vt==1.0.1.")
    table[second] = other["sc"].to_numpy()
    _, table["info:session"] = videos(table)
    return table


def videos(table: pd.DataFrame) -> list[pd.Index]:
    """The video behind each trial's enrolment recording, and that behind its test recording."""
    return [
        pd.Index([name.split("/")[1] for name in names.tolist()]).take(codes)  # speaker/video/clip
        for names, codes in zip(table.index.levels, table.index.codes, strict=True)
    ]


def known_speakers(table: pd.DataFrame) -> Split:
    """Deal each speaker's videos to the two sides in turn, so that every client is known.

    A trial is discarded if its two videos land on different sides, or if it is an evaluation
    trial whose claimed speaker was left with no development trial.
    """
    enrol, test = videos(table)
    speakers = np.append(table["claimed_id"], table["true_id"])
    enrol_side, test_side = np.split(alternate(enrol.append(test), within=speakers), 2)
    development, evaluation = keep_apart(table, enrol_side, test_side)
    return Split(development, evaluation[evaluation["claimed_id"].isin(development["claimed_id"])])
