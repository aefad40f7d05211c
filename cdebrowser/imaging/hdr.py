"""HDR pictures (ITU-R BT.2100) as sRGB, with their diffuse white as white."""

from typing import NamedTuple

import numpy as np

from cdebrowser.imaging.pixels import Pixels
from cdebrowser.imaging.profiles import to_srgb_matrix

PQ, HLG = CURVES = (16, 18)  # their codes in ITU-T H.273

_DIFFUSE_WHITE = 203  # cd/m², by ITU-R BT.2408
_HLG_PEAK, _HLG_GAMMA = 1000, 1.2  # of the display on which HLG's 75% gives that white
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_SIGNAL = np.linspace(0, 1, 256, dtype=np.float32)


class Hdr(NamedTuple):
    primaries: int
    curve: int

    def to_srgb(self, values: Pixels) -> Pixels:
        if self.curve == PQ:
            power = _SIGNAL ** (1 / 78.84375)
            ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
            nits = (10_000 * ratio ** (16384 / 2610))[values]
        else:
            upper = (np.exp((_SIGNAL - 0.55991073) / 0.17883277) + 0.28466892) / 12
            scene = np.where(_SIGNAL <= 0.5, _SIGNAL**2 / 3, upper)[values]
            nits = _HLG_PEAK * scene * (scene @ _LUMINANCE)[..., None] ** (_HLG_GAMMA - 1)
        light = np.maximum(nits @ (to_srgb_matrix(self.primaries).T / _DIFFUSE_WHITE).astype(np.float32), 0)
        # A highlight is dimmed in all channels alike. Clipping each would turn orange to yellow.
        light /= np.maximum(light.max(axis=2, keepdims=True), 1)
        encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        return np.asarray(np.rint(255 * encoded), np.uint8)
