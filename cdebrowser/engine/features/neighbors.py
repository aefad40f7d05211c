"""Which colors lie near which: the chances that make up a correlogram (Huang 1997)."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cdebrowser.engine.color.bins import BINS
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture

DISTANCES = (1, 3, 5, 7)
CERTAIN = 65535  # chances are stored in whole parts of this

_RECORD = np.dtype(
    [
        ("bin", "<u2"),
        ("neighbor", "<u2"),
        ("color", "u1", (3,)),
        ("share", "<f4"),
        ("chances", "<u2", (len(DISTANCES),)),
    ]
)
Area = tuple[slice, slice]


@dataclass(frozen=True)
class NeighborChances(Feature):
    """For pairs of bins: the chance that a pixel at each distance from one of `bin` is of `neighbor`.

    Distances are chessboard ones, and only pixels inside the picture count. Every occupied bin has a
    record with itself as the neighbor.
    """

    bins: str = "rgb64"

    @property
    def dtype(self) -> np.dtype[Any]:
        return _RECORD

    @abstractmethod
    def pair_counts(self, bins: Ints, sizes: Ints) -> tuple[Ints, Ints, Floats]:
        """The bin and the neighbor of each record, and its pairs of pixels at each distance."""

    def extract(self, picture: Picture) -> Descriptor:
        color_bins = BINS[self.bins]
        bins = color_bins.of(picture)
        sizes = np.bincount(bins.ravel(), minlength=color_bins.count)
        own, neighbors, pairs = self.pair_counts(bins, sizes)
        around = [_square_size(bins, distance) - _square_size(bins, distance - 1) for distance in DISTANCES]
        all_pairs = np.stack([np.bincount(bins.ravel(), ring.ravel()) for ring in around], axis=1)

        records = np.empty(len(own), self.dtype)
        records["bin"], records["neighbor"] = own, neighbors
        records["color"] = color_bins.mean_colors(picture, sizes)[own]
        records["share"] = sizes[own] / bins.size
        records["chances"] = np.rint(CERTAIN * pairs / np.maximum(all_pairs[own], 1))
        return records


@dataclass(frozen=True)
class SameColorChances(NeighborChances):
    """Each bin with itself only."""

    name = "same-color-neighbors"

    def pair_counts(self, bins: Ints, sizes: Ints) -> tuple[Ints, Ints, Floats]:
        small, occupied = bins.astype(np.uint16), np.flatnonzero(sizes)
        pairs = np.empty((len(occupied), len(DISTANCES)))
        for column, distance in enumerate(DISTANCES):
            alike = np.zeros(bins.shape, np.uint8)
            for here, there in _shifts(bins, distance):
                alike[here] += (small[here] == small[there]).view(np.uint8)
            pairs[:, column] = 2 * np.bincount(bins.ravel(), alike.ravel())[occupied]
        return occupied, occupied, pairs


@dataclass(frozen=True)
class AnyColorChances(NeighborChances):
    """Every pair of bins that occurs."""

    name = "neighbors"

    def pair_counts(self, bins: Ints, sizes: Ints) -> tuple[Ints, Ints, Floats]:
        count = len(sizes)
        rows, pairs = bins * count, np.zeros((len(DISTANCES), count * count))
        for total, distance in zip(pairs, DISTANCES, strict=True):
            for here, there in _shifts(bins, distance):
                total += np.bincount((rows[here] + bins[there]).ravel(), minlength=count * count)
        one_way = pairs.T.reshape(count, count, -1)
        both_ways = one_way + one_way.swapaxes(0, 1)
        own, neighbors = np.nonzero(both_ways.any(axis=2) | np.diag(sizes > 0))
        return own, neighbors, both_ways[own, neighbors]


def _shifts(bins: Ints, distance: int) -> Iterator[tuple[Area, Area]]:
    """Equal areas whose pixels face each other at that distance. Each pair of pixels comes once."""
    height, width = bins.shape
    for down in range(min(distance + 1, height)):
        for right in range(-distance if down else 1, distance + 1):
            if max(down, abs(right)) == distance and abs(right) < width:
                first, second, length = max(0, -right), max(0, right), width - abs(right)
                yield np.s_[: height - down, first : first + length], np.s_[down:, second : second + length]


def _square_size(bins: Ints, distance: int) -> Ints:
    """For each pixel, how many of the picture lie within that distance, itself included."""
    reaches = (np.minimum(np.arange(length), distance) for length in bins.shape)
    rows, columns = (reach + reach[::-1] + 1 for reach in reaches)
    sizes: Ints = np.outer(rows, columns)
    return sizes
