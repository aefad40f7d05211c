"""The stored descriptor: the network's vector, the picture's main tints, and the mosaic that tells copies.

It takes 880 bytes, so that nine fit in a page of the cache.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Descriptor, Floats, Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion import colors, sameness

_KEPT_TINTS = 64
TINT_LEVEL_BITS = 6  # a tint is stored as its number followed by its level
_TOP_LEVEL = (1 << TINT_LEVEL_BITS) - 1
# What the 64 codes of a vector's value stand for, with ±127 for its largest. A few values are ten times the
# usual size, so the steps widen outward.
_LEVELS = np.rint(127 * np.sinh(np.linspace(-2.4, 2.4, 64)) / np.sinh(2.4)).astype(np.int8)


class Unpacked(NamedTuple):
    """One picture to a row."""

    vectors: NDArray[np.int8]  # of any length
    tints: NDArray[np.uint16]
    mosaics: Pixels


def pack(vector: Floats, picture: Picture) -> Descriptor:
    codes = np.abs(vector[:, None] * (127 / np.abs(vector).max()) - _LEVELS).argmin(axis=1).astype(np.uint8)
    # The codes of the last quarter are spread over the two spare bits of the other three.
    *quarters, last = codes.reshape(4, -1)
    packed = [quarter | (last >> 2 * place << 6) for place, quarter in enumerate(quarters)]
    return np.concatenate([*packed, _main_tints(picture).view(np.uint8), sameness.mosaic(picture)])


def unpack(descriptors: Sequence[Descriptor]) -> Unpacked:
    rows = np.frombuffer(b"".join([one.tobytes() for one in descriptors]), np.uint8).reshape(
        len(descriptors), -1
    )
    packed, tints, mosaics = np.hsplit(rows, [-sameness.SIZE - 2 * _KEPT_TINTS, -sameness.SIZE])
    first, second, third = np.hsplit(packed >> 6, 3)
    codes = np.hstack([packed & 63, first | second << 2 | third << 4])
    vectors = np.frombuffer(codes.tobytes().translate(_LEVELS.tobytes() * 4), np.int8).reshape(codes.shape)
    return Unpacked(vectors, tints.copy().view("<u2"), mosaics.copy())


def _main_tints(picture: Picture) -> NDArray[np.uint16]:
    """The largest bins of `fusion`'s fine color histogram, relative to the very largest."""
    values = colors.tints(picture)
    main = np.argsort(-values, kind="stable")[:_KEPT_TINTS]
    levels = np.rint(_TOP_LEVEL * values[main] / values.max()).astype(int)
    return np.asarray(main << TINT_LEVEL_BITS | levels, "<u2")
