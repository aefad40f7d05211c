"""Conversion of gray, RGB and CMYK values to sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from cdebrowser.imaging import hdr, profiles
from cdebrowser.imaging.containers import span_of
from cdebrowser.imaging.pixels import Pixels
from cdebrowser.imaging.tags.directories import Directory

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

Codes = tuple[int, int]  # primaries and transfer curve, by ITU-T H.273
ColorSpace = bytes | hdr.Hdr | None  # an ICC profile, HDR, or sRGB

_INTEROP_INDEX = 1
_SRGB = 1
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}


def color_space(image: Image.Image, codes: Codes | None = None) -> ColorSpace:
    """The embedded ICC profile, or the color space that the file names by H.273 codes or in EXIF."""
    embedded = image.info.get("icc_profile")
    if embedded and isinstance(embedded, bytes):
        return embedded
    if codes:
        return hdr.Hdr(*codes) if codes[1] in hdr.CURVES else profiles.coded(codes[0])
    return profiles.adobe_rgb() if _exif_says_adobe_rgb(image) else None


def is_beyond_srgb(codes: Codes | None) -> bool:
    return codes is not None and (codes[0] in profiles.WIDE_PRIMARIES or codes[1] in hdr.CURVES)


def _exif_says_adobe_rgb(image: Image.Image) -> bool:
    exif = image.info.get("exif") or b""
    return b"R03" in exif and says_adobe_rgb(Directory.first(span_of(exif.removeprefix(b"Exif\0\0"))))


def says_adobe_rgb(main: Directory) -> bool:
    photo = main.below(IFD.Exif)
    return photo.number(Base.ColorSpace) != _SRGB and photo.below(IFD.Interop).text(_INTEROP_INDEX) == "R03"


def to_srgb(values: Pixels, colors: ColorSpace) -> Pixels:
    """H×W gray, H×W×3 RGB or H×W×4 CMYK as H×W×3 sRGB."""
    mode = _MODES[np.atleast_3d(values).shape[2]]
    if isinstance(colors, hdr.Hdr):
        return colors.to_srgb(to_srgb(values, None))
    transform = _transform(colors, mode) if colors else None
    if transform is None and mode == "RGB":
        return values
    image = Image.frombytes(mode, (values.shape[1], values.shape[0]), np.ascontiguousarray(values).data)
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None for a profile that is unreadable, is for other channels, or is sRGB by another name."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (ImageCms.PyCMSError, OSError, ValueError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: "ImageCmsTransform") -> bool:
    levels = np.arange(0, 256, 17, dtype=np.uint8)
    lattice = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(64, 64, 3)
    converted = np.asarray(transform.apply(Image.fromarray(lattice)), np.int16)
    return bool(np.abs(converted - lattice).mean() < 0.25)
