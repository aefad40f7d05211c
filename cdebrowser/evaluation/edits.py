"""The changed copies that the robustness test queries with. Each starts from the working picture."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.evaluation.descriptors import Edit
from cdebrowser.imaging import shrink


@dataclass(frozen=True)
class Change:
    key: str
    label: str
    edit: Edit


def _turn(pixels: Pixels, degrees: float) -> Pixels:
    """Within the same frame. Corners are filled by reflection, since a fill color would count as content."""
    height, width = pixels.shape[:2]
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    return np.asarray(cv2.warpAffine(pixels, turn, (width, height), borderMode=cv2.BORDER_REFLECT), np.uint8)


def _shift(pixels: Pixels, share: float) -> Pixels:
    """Right and down. What leaves comes back on the other side, so only positions change."""
    return np.roll(pixels, (round(share * pixels.shape[0]), round(share * pixels.shape[1])), (0, 1))


def _scale(pixels: Pixels, factor: float) -> Pixels:
    return shrink(pixels, max(1, round(factor * max(pixels.shape[:2]))))


def _zoom(pixels: Pixels, factor: float) -> Pixels:
    height, width = pixels.shape[:2]
    top, left = (int(side * (1 - 1 / factor) / 2) for side in (height, width))
    return np.asarray(cv2.resize(pixels[top : height - top, left : width - left], (width, height)), np.uint8)


CHANGES = (
    Change("turned_30", "Turned 30°", partial(_turn, degrees=30)),
    Change("turned_90", "Turned 90°", np.rot90),
    Change("turned_180", "Turned 180°", partial(np.rot90, k=2)),
    Change("mirrored", "Mirrored", np.fliplr),
    Change("shifted_10", "Shifted 10%", partial(_shift, share=0.1)),
    Change("shifted_25", "Shifted 25%", partial(_shift, share=0.25)),
    Change("scaled_50", "Scaled to 50%", partial(_scale, factor=0.5)),
    Change("scaled_25", "Scaled to 25%", partial(_scale, factor=0.25)),
    Change("zoomed_150", "Zoomed 150%", partial(_zoom, factor=1.5)),
)
