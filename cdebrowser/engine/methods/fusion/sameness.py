"""Telling a copy by a tiny version of it, since shrinking or compressing a picture changes its texture."""

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints, Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion.pyramid import pyramid

_LUMA_SIDE, _CHROMA_SIDE = 12, 4
SIZE = _LUMA_SIDE**2 + 2 * _CHROMA_SIDE**2
_CHROMA_SLACK = 4  # levels by which strong compression moves Cr and Cb
_CHROMA_WEIGHT = 0.5
_NOISE = 0.1  # added to every squared difference, so that plain pictures never pass for copies
_TOLERANCE = 0.25  # the difference, as a share of the contrast, at which sameness ends


def mosaic(picture: Picture) -> Pixels:
    """The mean Y of each window of a grid, then the mean Cr and Cb on a coarser one."""
    fine = cv2.resize(picture.derive(pyramid)[2], (_LUMA_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    coarse = cv2.resize(fine, (_CHROMA_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return np.concatenate([fine[..., 0].ravel(), coarse[..., 1:].ravel()], dtype=np.uint8)


def bands(mosaics: Pixels) -> Ints:
    """The lightness of six horizontal bands, with pictures along the last axis. It is quick to scan."""
    sums: Ints = _grids(mosaics)[0].reshape(len(mosaics), 6, -1).sum(axis=2, dtype=np.int16).T.copy()
    return sums


def sameness(ours: Pixels, mosaics: Pixels) -> Floats:
    """Near 1 for the mosaics that are ours or its mirror image, and 0 for most others."""
    luma, chroma = (grid.astype(np.float32) for grid in _grids(ours[None]))
    lumas, chromas = _grids(mosaics)
    errors = [
        np.square(lumas - luma[:, :, ::way]).mean(axis=(1, 2))
        + _CHROMA_WEIGHT
        * np.square((abs(chromas - chroma[:, :, ::way]) - _CHROMA_SLACK).clip(0)).mean(axis=(1, 2, 3))
        for way in (1, -1)
    ]
    same: Floats = 1 - (np.minimum(*errors) + _NOISE) / max(_TOLERANCE**2 * luma.var(), _NOISE)
    return same.clip(0)


def _grids(mosaics: Pixels) -> tuple[Pixels, Pixels]:
    lumas, chromas = np.hsplit(mosaics, [_LUMA_SIDE**2])
    return lumas.reshape(-1, _LUMA_SIDE, _LUMA_SIDE), chromas.reshape(-1, _CHROMA_SIDE, _CHROMA_SIDE, 2)
