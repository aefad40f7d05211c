"""Paintings whose transparency means something, and so is kept."""

import numpy as np
from PIL import Image, UnidentifiedImageError

from cdebrowser.imaging.faults import UnreadableError
from cdebrowser.imaging.loader import ImageSource, read
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, fit

MOST_PIXELS = 50_000_000


def load_sketch(image: ImageSource) -> Pixels:
    """H×W×4 from a PNG or WebP file. Other pictures count as painted all over; arrays pass through."""
    if isinstance(image, np.ndarray):
        return image
    decoded = read(image)
    if decoded.width * decoded.height > MOST_PIXELS:
        raise UnreadableError(f"a sketch may have at most {MOST_PIXELS // 10**6} megapixels", str(image))
    with open(image, "rb") as stream:
        try:
            painted: Image.Image = Image.open(stream, formats=["PNG", "WEBP"])
        except UnidentifiedImageError:
            painted = Image.fromarray(decoded.pixels)
        if not painted.has_transparency_data:
            painted = Image.fromarray(decoded.pixels)
        return np.array(
            painted.convert("RGBA").resize(fit(painted.size, WORKING_SIZE), Image.Resampling.NEAREST)
        )
