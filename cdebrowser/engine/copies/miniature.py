"""The tiny gray picture that is stored for finding copies."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cdebrowser.engine.arrays import Descriptor
from cdebrowser.engine.contract import Feature
from cdebrowser.engine.picture import Picture

SIDE = 32


@dataclass(frozen=True)
class Miniature(Feature):
    """The picture in gray, squeezed into a square, so that a quarter turn only reorders its pixels."""

    name: ClassVar[str] = "miniature"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        import cv2

        gray = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY)
        # Averaging over whole blocks is several times faster than over fractions of pixels.
        blocks = cv2.resize(gray, (8 * SIDE, 8 * SIDE), interpolation=cv2.INTER_LINEAR)
        return cv2.resize(blocks, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
