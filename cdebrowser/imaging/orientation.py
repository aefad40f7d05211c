"""EXIF's eight orientations."""

from contextlib import suppress

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from cdebrowser.imaging.pixels import Pixels, Size


def orientation_of(image: Image.Image) -> int | None:
    """None where there is none or it is damaged, which does not cost the picture."""
    with suppress(Exception):
        if (orientation := image.getexif().get(Base.Orientation, 0)) in range(1, 9):
            return int(orientation)
    return None


def upright(pixels: Pixels, orientation: int | None) -> Pixels:
    """Undo an EXIF orientation. The result is contiguous and writable."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.require(pixels, requirements=["C", "W"])


def upright_size(size: Size, orientation: int | None) -> Size:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size
