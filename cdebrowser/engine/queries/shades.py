"""Shades: colors at five bits a channel, few enough that a query can tabulate how it likes each."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.arrays import Color, Floats, Pixels

# Björn Ottosson's Oklab: linear sRGB to cone responses, and their cube roots to lightness, a and b.
_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_OKLAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80868]])


def shade_of(colors: Pixels) -> NDArray[np.uint16]:
    """The number of each color's shade; the last axis is red, green and blue."""
    levels = (colors >> 3).astype(np.uint16)
    return np.asarray(levels[..., 0] << 10 | levels[..., 1] << 5 | levels[..., 2], np.uint16)


def appearance(shades: NDArray[np.uint16]) -> Floats:
    """Where shades lie in a space whose distances follow the eye. Black to white is about 0.8."""
    places: Floats = _appearances().T[shades]
    return places


def distances_from(color: Color) -> Floats:
    """How different every shade looks from a color."""
    own = appearance(shade_of(np.array([color], np.uint8)))
    distances: Floats = np.sqrt(np.square(_appearances() - own.T).sum(axis=0))
    return distances


@cache
def _appearances() -> Floats:
    encoded = np.indices((32, 32, 32)).reshape(3, -1) / 31
    linear = np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    # A little glare, as on any screen, keeps the near-blacks together.
    lightness, a, b = _OKLAB @ np.cbrt(_CONES @ linear + 0.01)
    # People pick more vivid colors than photos have, so chroma counts less as it grows.
    chroma = np.maximum(np.hypot(a, b), 1e-6)
    gain = 0.24 * np.log1p(chroma / 0.08) / chroma
    return np.stack([lightness, a * gain, b * gain]).astype(np.float32)
