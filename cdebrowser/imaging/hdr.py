"""HDR pictures (ITU-R BT.2100) as sRGB, with their diffuse white as white."""

from typing import NamedTuple

import numpy as np

from cdebrowser.imaging.pixels import Pixels
from cdebrowser.imaging.profiles import Floats, to_srgb_matrix

PQ, HLG = CURVES = (16, 18)  # their codes in ITU-T H.273

# Diffuse white by ITU-R BT.2408.
_PQ_WHITE_NITS = 203
_HLG_WHITE_SIGNAL = 0.75


class Hdr(NamedTuple):
    primaries: int
    curve: int

    def to_srgb(self, values: Pixels) -> Pixels:
        signal = np.linspace(0, 1, 256)
        # HLG's system gamma is 1 on an ordinary screen of about 330 cd/m², so scene light is shown.
        curve = (
            _pq(signal) / _PQ_WHITE_NITS
            if self.curve == PQ
            else _hlg(signal) / _hlg(np.array(_HLG_WHITE_SIGNAL))
        )
        light = curve.astype(np.float32)[values] @ to_srgb_matrix(self.primaries).T.astype(np.float32)
        np.maximum(light, 0, out=light)
        # A highlight is dimmed in all channels alike. Clipping each would turn orange to yellow.
        light /= np.maximum(np.maximum(light[..., :1], light[..., 1:2]), np.maximum(light[..., 2:], 1))
        encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        return np.asarray(np.rint(255 * encoded), np.uint8)


def _pq(signal: Floats) -> Floats:
    """In cd/m², by SMPTE ST 2084."""
    power = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)


def _hlg(signal: Floats) -> Floats:
    return np.where(
        signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    )
