"""Undoing changes of brightness, contrast and white balance between two superimposed pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Mask, Pixels

LEVELS = np.arange(256)
QUANTILES = np.linspace(0.005, 0.995, 48)


def match_tones(first: Pixels, second: Pixels) -> tuple[Pixels, Pixels]:
    """The pair, with the tones of one bent to the other's, channel by channel.

    Blown highlights cannot be brought back, so both directions are tried. Pixels that do not follow the
    others, such as a caption's, are left out of the curves.
    """
    step = max(1, round(np.sqrt(first.size / 3 / 1500)))
    ones, others = (pixels[::step, ::step].reshape(-1, 3) for pixels in (first, second))
    usual = _following(ones[:, 1], others[:, 1])
    ones, others = ones[usual], others[usual]
    ranks = (QUANTILES * len(ones)).astype(int)
    low, high = (np.sort(some, axis=0, kind="stable")[ranks].T for some in (ones, others))
    forward, backward = _curves(low, high), _curves(high, low)
    if _misfit(forward, ones, others) <= _misfit(backward, others, ones):
        return np.asarray(cv2.LUT(first, forward), np.uint8), second
    return first, np.asarray(cv2.LUT(second, backward), np.uint8)


def _following(ones: NDArray[np.uint8], others: NDArray[np.uint8]) -> Mask:
    """The pixels near the straight line that most of them follow."""
    x, y = ones.astype(np.float32), others.astype(np.float32)
    gains = np.array([0.6, 0.7, 0.8, 0.9, 1, 1.12, 1.25, 1.4, 1.6], np.float32)[:, None]
    gaps = y - gains * x
    gaps -= np.sort(gaps[:, ::8], axis=1)[:, len(x) // 16, None]
    gaps = np.abs(np.clip(y - gaps, 0, 255) - y)
    gap = gaps[np.minimum(gaps, 20).sum(axis=1).argmin()]
    near: Mask = gap <= 20 + 3 * np.sort(gap)[len(gap) // 2]
    return near


def _curves(sources: NDArray[np.uint8], targets: NDArray[np.uint8]) -> Pixels:
    """A look-up table that takes each channel's quantiles to the target's."""
    curves = []
    for source, target in zip(sources.astype(float), targets.astype(float), strict=True):
        # Beyond the known tones the curve goes on with slope 1.
        curves.append(LEVELS + np.interp(LEVELS, source, target - source))
    smooth = cv2.blur(np.transpose(curves) - LEVELS[:, None], (1, 9)) + LEVELS[:, None]
    return np.asarray(np.clip(np.rint(smooth), 0, 255), np.uint8)[:, None]


def _misfit(table: Pixels, sources: NDArray[np.uint8], targets: NDArray[np.uint8]) -> float:
    bent = cv2.LUT(sources[:, None], table)
    return float(cv2.absdiff(bent, targets[:, None]).sum() / (targets.std() + 1))
