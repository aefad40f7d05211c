"""Each color's centroid, radius and pixel count in concentric rings (Sun §2.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from cdebrowser.engine.color.bins import BINS
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture


@dataclass(frozen=True)
class RingCounts(Feature):
    """One record per occupied bin. Ring j of N holds the pixels with (j−1)·r/N < d ≤ j·r/N."""

    name = "rings"
    bins: str = "hsv81"
    rings: int = 10

    @property
    def dtype(self) -> np.dtype[Any]:
        return _record(self.rings)

    def extract(self, picture: Picture) -> Descriptor:
        return picture.derive(_extractor(self))

    def _extract(self, picture: Picture) -> Descriptor:
        color_bins = BINS[self.bins]
        bins, count = color_bins.of(picture).ravel(), color_bins.count
        sizes = np.bincount(bins, minlength=count)
        divisors = np.maximum(sizes, 1)

        # Offsets are scaled by the bin's size, which keeps them whole and exact: a mirrored or turned
        # picture then puts every pixel in the same ring.
        positions = _positions(picture.height, picture.width)
        sums = [np.bincount(bins, position, count) for position in positions]
        size_at = sizes.astype(float).take(bins)
        across, down = (
            place * size_at - total.take(bins) for place, total in zip(positions, sums, strict=True)
        )
        squares = np.square(across, out=across)
        squares += np.square(down, out=down)
        farthest = np.zeros(count)
        np.maximum.at(farthest, bins, squares)

        # The factor just under 1 keeps a pixel that lies on a ring's outer edge inside that ring.
        scale = self.rings**2 * (1 - 1e-13) / np.maximum(farthest, 1)
        cells = np.sqrt(squares * scale.take(bins)).astype(np.intp)
        cells += bins * self.rings
        counts = np.bincount(cells, minlength=count * self.rings).reshape(count, self.rings)

        records = np.empty(count, self.dtype)
        records["bin"] = np.arange(count)
        records["color"] = color_bins.mean_colors(picture, sizes)
        records["x"], records["y"] = sums[0] / divisors, sums[1] / divisors
        records["radius"] = np.sqrt(farthest) / divisors
        records["sigma"] = np.sqrt(np.bincount(bins, squares, count) / divisors) / divisors
        records["counts"] = counts
        return records[sizes > 0]


def pixel_counts(records: Descriptor) -> Floats:
    """How many pixels each record's bin has."""
    counts = records["counts"].astype(np.float32)
    totals: Floats = counts @ np.ones(counts.shape[1], np.float32)
    return totals


def bin_shares(records: Descriptor, owners: Ints) -> Floats:
    """h: each bin's share of its picture."""
    sizes = pixel_counts(records)
    shares: Floats = sizes / np.bincount(owners, sizes)[owners]
    return shares


def own_shares(descriptor: Descriptor) -> Floats:
    """h, for the records of one picture."""
    return bin_shares(descriptor, np.zeros(len(descriptor), np.intp))


def ring_shares(records: Descriptor) -> Floats:
    """P: each ring's share of its bin."""
    shares: Floats = records["counts"] / pixel_counts(records)[:, None]
    return shares


@cache
def _extractor(feature: RingCounts) -> Callable[[Picture], Descriptor]:
    """One function for all equal features, whose own bound methods would not compare equal."""
    return feature._extract


@cache
def _record(rings: int) -> np.dtype[Any]:
    # Only a single ring can hold all 65,536 pixels of a working picture.
    counter = "<u4" if rings == 1 else "<u2"
    geometry = [(name, "<f4") for name in ("x", "y", "radius", "sigma")]
    return np.dtype([("bin", "<u2"), ("color", "u1", (3,)), *geometry, ("counts", counter, (rings,))])


@lru_cache(maxsize=8)
def _positions(height: int, width: int) -> tuple[Floats, Floats]:
    rows, columns = np.indices((height, width), float)
    return columns.ravel(), rows.ravel()
