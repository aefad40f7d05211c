"""ICC profiles for color spaces that files name without embedding a profile."""

import struct
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Red, green and blue as CIE xy, by their code in ITU-T H.273. All have a D65 white.
_PRIMARIES = {
    1: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),  # sRGB
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # Rec. 2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
WIDE_PRIMARIES = (9, 12)
_ADOBE_PRIMARIES = ((0.640, 0.330), (0.210, 0.710), (0.150, 0.060))
_ADOBE_GAMMA = 563 / 256

_D65 = np.array([0.95046, 1.0, 1.08906])
_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_LEVELS = np.linspace(0.0, 1.0, 256)


@cache
def adobe_rgb() -> bytes:
    return _matrix_profile(_ADOBE_PRIMARIES, _LEVELS**_ADOBE_GAMMA)


@cache
def coded(primaries: int) -> bytes | None:
    """The profile for H.273 primaries with sRGB's curve, or None where sRGB is the best reading."""
    light = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
    return _matrix_profile(_PRIMARIES[primaries], light) if primaries in WIDE_PRIMARIES else None


def to_srgb_matrix(primaries: int) -> Floats:
    """From linear light in H.273 primaries to linear sRGB."""
    own, srgb = (_to_xyz(_PRIMARIES.get(code, _PRIMARIES[1])) for code in (primaries, 1))
    return np.asarray(np.linalg.solve(srgb, own), np.float64)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Floats:
    chromaticities = np.array([(x, y, 1 - x - y) for x, y in primaries]).T
    return np.asarray(chromaticities * np.linalg.solve(chromaticities, _D65))


def _matrix_profile(primaries: tuple[tuple[float, float], ...], light: Floats) -> bytes:
    """A minimal ICC v2 display profile: three colorants, adapted to D50, and one tone curve."""
    gains = (_BRADFORD @ _D50) / (_BRADFORD @ _D65)
    colorants = np.linalg.solve(_BRADFORD, gains[:, None] * (_BRADFORD @ _to_xyz(primaries)))

    curve = struct.pack(">4s4xI", b"curv", len(light)) + np.rint(light * 65535).astype(">u2").tobytes()
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(_D50)}
    for channel, colorant in zip((b"r", b"g", b"b"), colorants.T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(colorant)
        tags[channel + b"TRC"] = curve

    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for signature, content in tags.items():
        table += struct.pack(">4sII", signature, end, len(content))
        end += len(content)
    header = struct.pack(">I4xI12s12x4s28x12s48x", end, 0x02100000, b"mntrRGB XYZ ", b"acsp", _fixed(_D50))
    return header + table + b"".join(tags.values())


def _fixed(values: Floats) -> bytes:
    return np.rint(values * 65536).astype(">i4").tobytes()
