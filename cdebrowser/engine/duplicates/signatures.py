"""Short vectors that are alike for a picture and its copies: the coarse waves of its relief."""

import math
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.duplicates.alignment import TURNS, pixel_centers, relief, window_at
from cdebrowser.engine.duplicates.miniature import SIDE

_FINEST = 12
WAVES = [wave for wave in product(range(_FINEST), repeat=2) if 1 < math.hypot(*wave) < 11.3]  # across, down
STRIPE_WEIGHT = 0.2  # waves along one axis mostly tell of horizons, borders and caption bars
UNIT = 255  # the length of a stored signature; no single wave comes near half of it


# A picture is filed under its whole frame, and looks for its copies with each of these parts of itself.
WINDOWS = np.array(
    [
        *(window_at(0, 0, size, size) for size in (1, 0.91, 0.82)),
        *(window_at(x, y, 0.9, 0.9) for x in (-0.06, 0.06) for y in (-0.06, 0.06)),
        *(window_at(x, y, 0.85, 0.85) for x in (-0.14, 0.14) for y in (-0.14, 0.14)),
        *(window_at(x, y, 0.92, 0.92) for x, y in ((-0.09, 0), (0.09, 0), (0, -0.09), (0, 0.09))),
        *(window_at(x, 0, 0.82, 1) for x in (-0.17, 0.17)),
        *(window_at(0, y, 1, 0.82) for y in (-0.17, 0.17)),
    ]
)
PARTS = len(WINDOWS)
# A new picture can also be a crop of an old one, which does not look again. So it looks beyond its own edges
# too.
WINDOWS = np.concatenate([WINDOWS, np.linalg.inv(WINDOWS[1:])])


def signatures(miniatures: NDArray[np.uint8], windows: int = PARTS) -> NDArray[np.int8]:
    """Pictures × windows × waves, for the first so many of `WINDOWS`."""
    count, rows = len(miniatures), relief(miniatures.astype(np.float32)).reshape(-1, SIDE)
    along_rows = (_cosines(0, windows).reshape(-1, SIDE) @ rows.T).reshape(windows, _FINEST * count, SIDE)
    both = (along_rows @ _cosines(1, windows).swapaxes(1, 2)).reshape(windows, _FINEST, count, _FINEST)
    across, down = np.transpose(WAVES)
    waves = np.ascontiguousarray(both.transpose(2, 0, 1, 3)[:, :, across, down])
    waves *= UNIT / (np.sqrt(np.vecdot(waves, waves))[..., None] + 1e-6)
    return np.asarray(np.clip(np.rint(waves), -127, 127), np.int8)


@cache
def turn_matrices() -> Floats:
    """`signature @ turn_matrices()[t]` is the signature of the picture read through `TURNS[t]`."""
    matrices = np.zeros((len(TURNS), len(WAVES), len(WAVES)), np.float32)
    for turn, matrix in enumerate(matrices):
        for column, (across, down) in enumerate(WAVES):
            # Mirroring an axis changes the sign of its odd waves.
            sign = (-1) ** (across * (turn & 1) + down * (turn >> 1 & 1))
            matrix[WAVES.index((down, across)) if turn & 4 else column, column] = sign
    return matrices


@cache
def _cosines(axis: int, windows: int) -> Floats:
    """Windows × waves × pixels along one axis. They fade toward the edges, where crops and captions act."""
    places = (pixel_centers(SIDE) - WINDOWS[:windows, axis, 2:]) / WINDOWS[:windows, axis, axis, None]
    fade = np.sqrt(np.maximum(1 - places**2, 0))[:, None]
    waves = fade * np.cos(np.arange(_FINEST)[:, None] * np.pi / 2 * (places[:, None] + 1))
    waves[:, 0] *= STRIPE_WEIGHT
    return np.asarray(waves, np.float32)
