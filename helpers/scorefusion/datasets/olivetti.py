"""The Olivetti faces: ten photographs of each of 40 people, by AT&T Laboratories Cambridge.

They are samples, not scores: an array indexed by person, photograph, row and column, with grey
levels from 0 to 1. They show real people, so no photograph goes into a stored output.
"""

import warnings

import numpy as np
from scipy import ndimage
from scipy.io import loadmat

from scorefusion.datasets import downloads
from scorefusion.scores.table import Floats

LABEL = "Olivetti faces"
SIMULATED = "Simulated faces (random patterns)"
CREDIT = "AT&T Laboratories Cambridge"
SHAPE = (40, 10, 64, 64)


def photographs() -> Floats:
    """The real photographs, upright. The file holds one in each column, in MATLAB's order."""
    columns = loadmat(downloads.fetch("olivettifaces.mat"))["faces"]
    return np.ascontiguousarray(columns.T.reshape(SHAPE).swapaxes(2, 3)) / 255


def simulated(seed: int = 0) -> Floats:
    """Smooth random patterns in place of faces. Nothing in them is fitted to the photographs.

    A picture is the sum of three patterns: everyone's, its person's and its own. It is then moved
    by a few pixels, as a head moves between photographs.

    >>> simulated().shape
    (40, 10, 64, 64)
    """
    rng = np.random.default_rng(seed)

    def patterns(people: int, each: int) -> Floats:
        smooth = ndimage.gaussian_filter(rng.normal(size=(people, each, 64, 64)), (0, 0, 3, 3))
        return smooth / smooth.std()

    pictures = patterns(1, 1) + 0.7 * patterns(40, 1) + patterns(40, 10)
    for picture in pictures.reshape(-1, 64, 64):
        picture[:] = np.roll(picture, rng.integers(-2, 3, size=2), axis=(0, 1))
    return np.clip(0.5 + 0.1 * pictures, 0, 1)


def or_simulation() -> tuple[Floats, str]:
    """The photographs and their label; simulated, with a warning, if they cannot be had."""
    try:
        return photographs(), LABEL
    except downloads.DataUnavailable as error:
        warnings.warn(f"Using simulated faces: {error}", stacklevel=2)
        return simulated(), SIMULATED
