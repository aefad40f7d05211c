"""The stored descriptor, and cosines around a library's own center.

A descriptor holds the network's vector, the picture's main tints, and the mosaic that tells copies. It takes
880 bytes, so that nine fit in a page of the cache. Rows are compared in that compact form.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.vector_method import unit_rows
from cdebrowser.engine.methods.fusion import measures, sameness

SAMPLE_SIZE = 2048
_KEPT_TINTS = 64
_TINT_LEVEL_BITS = 6  # a tint is stored as its number followed by its level
_TOP_LEVEL = (1 << _TINT_LEVEL_BITS) - 1
# What the 64 codes of a vector's value stand for, with ±127 for its largest. A few values are ten times the
# usual size, so the steps widen outward.
_LEVELS = np.rint(127 * np.sinh(np.linspace(-2.4, 2.4, 64)) / np.sinh(2.4)).astype(np.int8)

# The cosine of two unrelated photos' vectors, or a little more. The center takes away no more than that, or
# else the pictures of a small or uniform library would look unrelated to each other.
_USUAL_COSINE = 0.6
_AXES = 128  # the strongest ones, which are damped for re-ranking
_WHITENING = 0.45  # an axis is divided by its variance to this power
_RIDGE = 0.0016  # the variance below which an axis is hardly damped: three times a usual axis's
_FEW = 200  # the axes of a sample this small are trusted by half
_ROWS_AT_ONCE = 256  # as floats, they still fit the processor's cache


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
    joined = np.frombuffer(b"".join([one.tobytes() for one in descriptors]), np.uint8)
    rows = joined.reshape(len(descriptors), -1)
    packed, tints, mosaics = np.hsplit(rows, [-sameness.SIZE - 2 * _KEPT_TINTS, -sameness.SIZE])
    first, second, third = np.hsplit(packed >> 6, 3)
    codes = np.hstack([packed & 63, first | second << 2 | third << 4])
    vectors = np.frombuffer(codes.tobytes().translate(_LEVELS.tobytes() * 4), np.int8).reshape(codes.shape)
    return Unpacked(vectors, tints.copy().view("<u2"), mosaics.copy())


def _main_tints(picture: Picture) -> NDArray[np.uint16]:
    """The largest bins of `fusion`'s fine color histogram, relative to the very largest."""
    values = measures.tints(picture)
    main = np.argsort(-values, kind="stable")[:_KEPT_TINTS]
    levels = np.rint(_TOP_LEVEL * values[main] / values.max()).astype(int)
    return np.asarray(main << _TINT_LEVEL_BITS | levels, "<u2")


if TYPE_CHECKING:
    from scipy.sparse import csr_array


def learn_space(sample: Sequence[Descriptor]) -> Arrays:
    if not sample:
        return {}
    vectors, tints, _ = unpack(sample)
    rows = unit_rows(vectors.astype(np.float32))
    centered = rows - rows.mean(axis=0)
    variances, axes = np.linalg.eigh(centered.T @ centered / (len(rows) + _FEW))
    return {
        "center": _center(rows),
        "axes": axes[:, -_AXES:].copy(),
        "gains": (1 + variances[-_AXES:].clip(0) / _RIDGE) ** -_WHITENING,
        "tint center": _center(tint_rows(tints).toarray()),
    }


def prepare(descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
    """A block of the matrix. `spans` are the unit rows' distances from the center."""
    vectors, tints, mosaics = unpack(descriptors)
    rows = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    center, tint_center = learned["center"], learned["tint center"]
    return {
        "vectors": vectors,
        "lengths": lengths,
        "spans": np.sqrt(1 - 2 * (rows @ center) / lengths + center @ center),
        "tints": tints,
        "tint spans": np.sqrt(1 - 2 * (tint_rows(tints) @ tint_center) + tint_center @ tint_center),
        "mosaics": mosaics,
        "bands": sameness.bands(mosaics),
    }


def plain_products(probes: Floats, block: Arrays) -> Floats:
    """Probes × rows: the products with the network's own unit vectors."""
    vectors = block["vectors"]
    parts = [
        probes @ vectors[start : start + _ROWS_AT_ONCE].astype(np.float32).T
        for start in range(0, len(vectors), _ROWS_AT_ONCE)
    ]
    products: Floats = np.hstack(parts) / block["lengths"]
    return products


def centered(block: Arrays, learned: Arrays) -> Floats:
    rows: Floats = block["vectors"] / block["lengths"][:, None] - learned["center"]
    return rows


def whitened_cosines(block: Arrays, learned: Arrays) -> Floats:
    """Of every two rows, with the library's broad themes damped, which finds truer nearest neighbors."""
    rows = centered(block, learned)
    rows = unit_rows(rows - (rows @ learned["axes"] * (1 - learned["gains"])) @ learned["axes"].T)
    return rows @ rows.T


class Probes:
    """Some pictures, ready to be compared with the rows of any block."""

    def __init__(self, pictures: Arrays, learned: Arrays) -> None:
        self._model = learned
        self._vectors = unit_rows(centered(pictures, learned))
        self._tints = unit_rows(tint_rows(pictures["tints"]).toarray() - learned["tint center"])

    def meaning_cosines(self, block: Arrays) -> Floats:
        offsets = self._vectors @ self._model["center"]
        cosines: Floats = (self._products(block) - offsets[:, None]) / block["spans"]
        return cosines

    def tint_cosines(self, block: Arrays) -> Floats:
        products = tint_rows(block["tints"]) @ self._tints.T - self._tints @ self._model["tint center"]
        cosines: Floats = products.T / block["tint spans"]
        return cosines

    def _products(self, block: Arrays) -> Floats:
        return plain_products(self._vectors, block)


def _center(rows: Floats) -> Floats:
    mean: Floats = rows.mean(axis=0)
    return mean * min(1, _USUAL_COSINE / float(mean @ mean))


def tint_rows(tints: NDArray[np.uint16]) -> "csr_array[np.float32, tuple[int, int]]":
    """The histograms as rows of length 1."""
    from scipy.sparse import csr_array

    levels = unit_rows((tints & _TOP_LEVEL).astype(np.float32)).astype(np.float32, copy=False)
    numbers = (tints >> _TINT_LEVEL_BITS).astype(np.int32)
    starts = np.arange(0, tints.size + 1, tints.shape[1], dtype=np.int32)
    return csr_array((levels.ravel(), numbers.ravel(), starts), (len(tints), measures.TINTS))
