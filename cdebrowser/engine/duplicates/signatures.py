"""Short vectors that are alike for a picture and its copies: the coarse waves of its relief."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.duplicates.alignment import TURNS, pixel_centers, relief, window_at
from cdebrowser.engine.duplicates.miniature import SIDE

WAVES = [(across, down) for across in range(12) for down in range(12) if 1 < np.hypot(across, down) < 11.3]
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
    flat = relief(miniatures.astype(np.float32)).reshape(len(miniatures), SIDE * SIDE)
    waves = (flat @ _basis(windows)).reshape(len(miniatures), windows, len(WAVES))
    waves *= UNIT / (np.sqrt(np.vecdot(waves, waves))[..., None] + 1e-6)
    return np.asarray(np.clip(np.rint(waves), -127, 127), np.int8)


@cache
def turn_matrices() -> Floats:
    """`signature @ turn_matrices()[t]` is the signature of the picture read through `TURNS[t]`."""
    plain = _waves(np.eye(3))
    turned = [np.linalg.lstsq(plain, _waves(turn))[0] for turn in TURNS]
    return np.asarray(np.rint(turned), np.float32)


@cache
def _basis(windows: int) -> Floats:
    return np.concatenate([_waves(window) for window in WINDOWS[:windows]], axis=1).astype(np.float32)


def _waves(window: Floats) -> Floats:
    """Pixels × waves: cosines over a window. They fade toward its edges, where crops and captions act."""
    x, y = np.meshgrid(pixel_centers(SIDE), pixel_centers(SIDE))
    u, v, _ = np.linalg.inv(window) @ [x.ravel(), y.ravel(), np.ones(SIDE * SIDE)]
    fade = np.sqrt(np.maximum(1 - u * u, 0) * np.maximum(1 - v * v, 0))
    across, down = np.transpose(WAVES) * np.pi / 2
    weights = np.where(across * down == 0, STRIPE_WEIGHT, 1)
    waves: Floats = np.outer(fade, weights) * np.cos(np.outer(u + 1, across)) * np.cos(np.outer(v + 1, down))
    return waves
