"""Local ternary patterns (Tan and Triggs): which neighbors of a pixel are clearly lighter, or darker."""

from functools import cache

import cv2
import numpy as np

from cdebrowser.engine.arrays import Floats, Ints, Pixels
from cdebrowser.engine.methods.fusion.colors import POWER
from cdebrowser.engine.methods.fusion.pyramid import lumas
from cdebrowser.engine.picture import Picture

KINDS = 144  # of the 256 patterns, once each is joined with its mirror image
_AROUND = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))


def patterns(picture: Picture, reach: int = 2, margin: int = 8, level: int = 0) -> Floats:
    luma = picture.derive(lumas)[level]
    counts = [np.bincount(_kinds(), _count(side, reach, margin)) for side in (luma, ~luma)]
    shares: Floats = (np.concatenate(counts) / counts[0].sum()) ** POWER
    return shares


def _count(luma: Pixels, reach: int, margin: int) -> Floats:
    """How often each pattern of lighter neighbors occurs."""
    height, width = (side - 2 * reach for side in luma.shape)
    starts = [(reach * (1 + down), reach * (1 + across)) for down, across in _AROUND]
    around = np.stack([luma[top : top + height, left : left + width] for top, left in starts])
    lighter = (around > np.minimum(luma[reach:-reach, reach:-reach], 255 - margin) + margin).view(np.uint8)
    lighter *= (1 << np.arange(8, dtype=np.uint8))[:, None, None]
    return np.asarray(
        cv2.calcHist([np.bitwise_or.reduce(lighter)], [0], None, [256], [0, 256]), float
    ).ravel()


@cache
def _kinds() -> Ints:
    codes = np.arange(256)
    mirror = [_AROUND.index((down, -across)) for down, across in _AROUND]
    mirrored = sum((codes >> bit & 1) << place for bit, place in enumerate(mirror))
    return np.unique(np.minimum(codes, mirrored), return_inverse=True)[1]
