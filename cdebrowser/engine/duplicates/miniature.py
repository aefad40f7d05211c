"""The tiny gray picture that is stored for finding copies."""

from dataclasses import dataclass
from typing import Any, ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Descriptor, Mask
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture

SIDE = 32


@dataclass(frozen=True)
class Miniature(Feature):
    """The picture in gray, squeezed into a square, so that a quarter turn only reorders its pixels."""

    name: ClassVar[str] = "miniature"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        return squeezed(cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY), SIDE).ravel()


def squeezed(gray: NDArray[Any], side: int) -> NDArray[np.uint8]:
    """A working picture as a square, whose side divides 256."""
    # Averaging over whole blocks is several times faster than over fractions of pixels.
    blocks = cv2.resize(gray, (256, 256), interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.resize(blocks, (side, side), interpolation=cv2.INTER_AREA))


def has_content(miniatures: NDArray[np.uint8]) -> Mask:
    """Which of a stack show enough to be recognized: not flat, a smooth gradient or nearly black."""
    values = miniatures.astype(np.int16)
    around = values[:, :-2, 1:-1] + values[:, 2:, 1:-1] + values[:, 1:-1, :-2] + values[:, 1:-1, 2:]
    detailed = (np.abs(4 * values[:, 1:-1, 1:-1] - around) > 6).mean(axis=(1, 2)) > 0.02
    shown: Mask = detailed & ((values > 28).mean(axis=(1, 2)) > 0.015)
    return shown
