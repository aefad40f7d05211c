"""What EXIF says about a picture."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from cdebrowser.imaging.pixels import Pixels, Size

_INTEROP_INDEX = 1
_SRGB_COLOR_SPACE = 1


@dataclass
class Display:
    orientation: int | None = None
    taken: str | None = None
    adobe_rgb: bool = False


def read_display(image: Image.Image) -> Display:
    """Whatever can be read: damaged EXIF does not cost the picture."""
    found = Display()
    with suppress(Exception):
        exif = image.getexif()
        if exif.get(Base.Orientation) in range(1, 9):
            found.orientation = int(exif[Base.Orientation])
        found.taken = _date(exif.get(Base.DateTime))
        photo = exif.get_ifd(IFD.Exif)
        found.taken = _date(photo.get(Base.DateTimeOriginal)) or found.taken
        if IFD.Interop in photo and photo.get(Base.ColorSpace) != _SRGB_COLOR_SPACE:
            found.adobe_rgb = exif.get_ifd(IFD.Interop).get(_INTEROP_INDEX) == "R03"
    return found


def read_tiff_display(content: bytes) -> Display:
    """Of a whole file that is built like a TIFF, as most camera RAW is."""
    carrier = Image.new("L", (1, 1))
    carrier.info["exif"] = content
    return read_display(carrier)


def _date(value: object) -> str | None:
    try:
        year, month, day, hour, minute, second = map(int, re.findall(r"\d+", str(value))[:6])
        return datetime(year, month, day, hour, minute, second).isoformat(" ")
    except (ValueError, OverflowError):  # cameras write zeros or blanks for an unset clock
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
