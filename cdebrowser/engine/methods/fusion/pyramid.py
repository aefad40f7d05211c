"""The picture at a standard size and at its halves, so that a resized copy has the same textures."""

from functools import lru_cache

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.core.picture import Picture

LEVELS = 4
_LONG_SIDE = 256
_STEP = 16  # sides that halve evenly keep every level mirror-symmetric
_FOCUS = 0.6  # the deviation of the weights, where the picture runs from −1 to 1


def pyramid(picture: Picture) -> list[Pixels]:
    """Y, Cr and Cb at full size, a half, a quarter and an eighth."""
    scale = _LONG_SIDE / max(picture.width, picture.height)
    size = [_STEP * max(2, round(side * scale / _STEP)) for side in (picture.width, picture.height)]
    levels = [cv2.cvtColor(cv2.resize(picture.pixels, size), cv2.COLOR_RGB2YCrCb)]
    while len(levels) < LEVELS:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return [np.asarray(level, np.uint8) for level in levels]


def lumas(picture: Picture) -> list[Pixels]:
    return [np.asarray(cv2.extractChannel(level, 0), np.uint8) for level in picture.derive(pyramid)]


@lru_cache(maxsize=32)
def focus(height: int, width: int) -> Floats:
    """A weight for each pixel, adding up to 1. The middle weighs most, since a subject tends to lie there."""
    squares = np.linspace(-1, 1, height)[:, None] ** 2 + np.linspace(-1, 1, width) ** 2
    weights = np.exp(-squares.ravel() / (2 * _FOCUS**2))
    return np.asarray(weights / weights.sum(), np.float32)
