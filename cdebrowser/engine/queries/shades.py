"""Shades: colors at five bits a channel, few enough that a query can tabulate how it likes each."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Color, Floats, Ints, Pixels

# Björn Ottosson's Oklab: linear sRGB to cone responses, and their cube roots to lightness, a and b.
_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_OKLAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80868]])


def shade_of(colors: Pixels) -> NDArray[np.uint16]:
    """The number of each color's shade; the last axis is red, green and blue."""
    levels = (colors >> 3).astype(np.uint16)
    return np.asarray(levels[..., 0] << 10 | levels[..., 1] << 5 | levels[..., 2], np.uint16)


def difference(shades: Ints, others: Ints | slice) -> Floats:
    """How different shades look; black is about 0.7 from white. Hue counts most and vividness least."""
    lightness, chroma, a, b = _appearances()[:, shades] - _appearances()[:, others]
    # The way from (a, b) to (a, b) is made of a change in chroma and one in hue.
    hue_squared = np.maximum(a * a + b * b - chroma * chroma, 0)
    differences: Floats = np.sqrt(0.8 * lightness * lightness + 1.2 * chroma * chroma + 1.7 * hue_squared)
    return differences


def differences_from(color: Color) -> Floats:
    """How different every shade looks from a color."""
    return difference(shade_of(np.array([color], np.uint8)), slice(None))


def main_shades(shades: Ints, amounts: Floats | Ints, most: int, same: float) -> tuple[Ints, Ints]:
    """The places of a few shades, over `same` apart, that stand for all, and which each is nearest to."""
    chosen = [int(amounts.argmax())]
    distances = [difference(shades[chosen], shades)]
    while len(chosen) < most:
        nearest = np.min(distances, axis=0)
        # The blend along the edge between two colors is rare beside the colors themselves.
        wanting = amounts * nearest * (nearest > same) * (amounts > 0.002 * amounts.max())
        if not wanting.any():
            break
        chosen.append(int(wanting.argmax()))
        distances.append(difference(shades[chosen[-1:]], shades))
    return np.array(chosen), np.argmin(distances, axis=0)


@cache
def _appearances() -> Floats:
    """Lightness, chroma, a and b of every shade."""
    encoded = np.indices((32, 32, 32)).reshape(3, -1) / 31
    linear = np.where(encoded < 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    # A little glare, as on any screen, keeps the near-blacks together.
    lightness, a, b = _OKLAB @ np.cbrt(_CONES @ linear + 0.01)
    # People pick more vivid colors than photos have, so chroma counts less as it grows.
    chroma = np.maximum(np.hypot(a, b), 1e-6)
    gain = 0.22 * np.log1p(chroma / 0.065) / chroma
    return np.stack([lightness, chroma * gain, a * gain, b * gain]).astype(np.float32)
