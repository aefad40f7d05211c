"""Conversion of gray, RGB and CMYK values to sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from cdebrowser.imaging import profiles
from cdebrowser.imaging.orientation import Display
from cdebrowser.imaging.pixels import Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_MODES = {1: "L", 3: "RGB", 4: "CMYK"}


def profile_of(image: Image.Image, metadata: Display) -> bytes | None:
    """The embedded ICC profile, or one for the color space that the file names."""
    embedded = image.info.get("icc_profile")
    if embedded and isinstance(embedded, bytes):
        return embedded
    if codes := image.info.get("nclx_profile"):
        return profiles.coded(codes["color_primaries"], codes["transfer_characteristics"])
    return profiles.adobe_rgb() if metadata.adobe_rgb else None


def to_srgb(values: Pixels, profile: bytes | None) -> Pixels:
    """H×W gray, H×W×3 RGB or H×W×4 CMYK as H×W×3 sRGB."""
    mode = _MODES[np.atleast_3d(values).shape[2]]
    transform = _transform(profile, mode) if profile else None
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
