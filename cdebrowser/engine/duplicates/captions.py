"""Telling a caption from a change in the scene."""

from dataclasses import dataclass

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.duplicates.differences import median

SPECK = 0.003  # a change below this excess, averaged over the frame, is noise
HALO = 4  # pixels that the comparison's window adds to the size of a change


@dataclass(frozen=True, order=True)
class Changes:
    scene: float  # the strength of the strongest change that is no caption
    captions: float  # the share of the frame under what could be captions


def find_changes(excess: Floats, first: Pixels, second: Pixels, *, sideways: bool) -> Changes:
    """Sort the places where `excess` is positive. Lines of text run level in one of the two pictures."""
    if excess.max() <= 0:
        return Changes(0, 0)
    level = _along_rows(excess, first, second)
    if not (sideways and level.scene):
        return level
    return min(level, _along_rows(excess.T, first.swapaxes(0, 1), second.swapaxes(0, 1)))


def _along_rows(excess: Floats, first: Pixels, second: Pixels) -> Changes:
    height, width = excess.shape
    changed = np.ascontiguousarray(excess > 0, np.uint8)
    words = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((1, width // 16 * 2 + 1), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(words)
    scene = captions = 0.0
    for label, (x, y, across, down, area) in enumerate(boxes[1:].tolist(), 1):
        box = np.s_[y : y + down, x : x + across]
        strength = float(np.maximum(excess[box][labels[box] == label], 0).sum()) / excess.size
        if strength < SPECK:
            continue
        line = across - HALO >= 2 * (down - HALO) and down <= 0.35 * height
        banner = across >= 0.6 * width and down <= 0.4 * height
        stamp = y + down <= 0.22 * height or y >= 0.78 * height
        if (line or banner or stamp) and not rearranged(first[box], second[box]):
            captions += area / excess.size
        else:
            scene = max(scene, strength)
    return Changes(scene, captions)


def rearranged(first: Pixels, second: Pixels) -> bool:
    """Whether the same colors only changed places, as when something moves or a page has other words.

    A caption brings a color of its own.
    """
    gap = (first.astype(np.float32) - second) @ np.full(3, 1 / 3, np.float32)
    differs = np.abs(gap) > max(15, 0.25 * np.abs(gap).max())
    count = differs.sum()
    if not count or not 0.2 < (gap[differs] > 0).mean() < 0.8:
        return False
    sharpness = [np.abs(np.diff(pixels[..., 1].astype(np.int16))).sum() for pixels in (first, second)]
    if max(sharpness) > 1.3 * min(sharpness) and not _share_a_ground(gap, first):
        return False  # outlined letters are both lighter and darker than what they cover
    one, other = (
        np.bincount(pixels[differs] // 52 @ [25, 5, 1], minlength=125) for pixels in (first, second)
    )
    return bool(np.minimum(one, other).sum() > 0.4 * count)


def _share_a_ground(gap: Floats, pixels: Pixels) -> bool:
    green = pixels[..., 1].astype(np.float32)
    return bool(((np.abs(gap) < 8) & (np.abs(green - median(green)) < 8)).mean() > 0.25)
