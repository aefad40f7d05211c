"""The working picture's type and size."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Size = tuple[int, int]  # width, height

WORKING_SIZE = 256


def fit(size: Size, long_side: int | None) -> Size:
    """`size` scaled down to `long_side`, never up. The short side is rounded, and at least 1."""
    longest = max(size)
    if long_side is None or longest <= long_side:
        return size
    width, height = (max(1, round(side * long_side / longest)) for side in size)
    return width, height


def average_to(pixels: Pixels, size: Size) -> Pixels:
    """Scale down to `size` by true area averaging."""
    if size == (pixels.shape[1], pixels.shape[0]):
        return pixels
    import cv2

    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def shrink(pixels: Pixels, long_side: int | None = WORKING_SIZE) -> Pixels:
    """Scale down by area averaging until the long side is at most `long_side`."""
    return average_to(pixels, fit((pixels.shape[1], pixels.shape[0]), long_side))
