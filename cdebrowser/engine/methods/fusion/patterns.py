"""Local ternary patterns: which neighbors of a pixel are clearly lighter, or darker."""

from functools import cache

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints, Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion.colors import DETAIL_POWER
from cdebrowser.engine.methods.fusion.pyramid import lumas

KINDS = 144  # of the 256 patterns, once each is joined with its mirror image
_AROUND = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_REACH = 2  # pixels to each neighbor
_MARGIN = 8  # levels by which a neighbor must differ


def patterns(picture: Picture) -> Floats:
    """How often each kind of pattern occurs, of lighter neighbors and then of darker ones."""
    luma = picture.derive(lumas)[0]
    counts = [np.bincount(_kinds(), _count_lighter(side)) for side in (luma, ~luma)]
    shares: Floats = (np.concatenate(counts) / counts[0].sum()) ** DETAIL_POWER
    return shares


def pattern_influence(picture: Picture, slopes: Floats) -> Floats:
    """For each pixel, how fast `slopes @ patterns` rises as its patterns take a share from the rest."""
    luma, values = picture.derive(lumas)[0], patterns(picture)
    by_kind = (slopes * DETAIL_POWER * np.maximum(values, 1e-3) ** (1 - 1 / DETAIL_POWER)).reshape(2, -1)
    influence = by_kind[0][_kinds()[_codes(luma)]] + by_kind[1][_kinds()[_codes(~luma)]]
    return np.asarray(influence - influence.mean(), np.float32)


def _count_lighter(luma: Pixels) -> Floats:
    return np.asarray(cv2.calcHist([_codes(luma)], [0], None, [256], [0, 256]), float).ravel()


def _codes(luma: Pixels) -> Pixels:
    """For each pixel off the border, one bit for each neighbor that is lighter."""
    height, width = (side - 2 * _REACH for side in luma.shape)
    starts = [(_REACH * (1 + down), _REACH * (1 + across)) for down, across in _AROUND]
    limits = np.minimum(luma[_REACH:-_REACH, _REACH:-_REACH], 255 - _MARGIN) + _MARGIN
    codes = np.zeros_like(limits)
    for top, left in reversed(starts):
        codes += codes
        codes += (luma[top : top + height, left : left + width] > limits).view(np.uint8)
    return codes


@cache
def _kinds() -> Ints:
    codes = np.arange(256)
    mirror = [_AROUND.index((down, -across)) for down, across in _AROUND]
    mirrored = sum((codes >> bit & 1) << place for bit, place in enumerate(mirror))
    return np.unique(np.minimum(codes, mirrored), return_inverse=True)[1]
