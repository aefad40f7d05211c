"""Color hybrid entropy (Alaoui et al. 2009, eq. 5)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from cdebrowser.engine.color.bins import BINS
from cdebrowser.engine.color.entropy import entropy
from cdebrowser.engine.core.arrays import Descriptor, Floats, Pixels
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Detail, Measure, Stage
from cdebrowser.engine.features.windows import WindowCounts
from cdebrowser.engine.methods.alaoui.cse import Cse

SIZES = (1, 3, 7, 11, 15)
_EDGES = cv2.BORDER_REPLICATE  # the median's own rule


def _sharpened(pixels: Pixels, size: int) -> Pixels:
    """f − σ²∇²(G ∗ f). The Laplacian alone gives edges and no colors, so it is taken from the picture."""
    if size == 1:
        return pixels
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (size, size), size / 6, borderType=_EDGES)
    curvature = cv2.Laplacian(smooth, cv2.CV_32F, borderType=_EDGES)
    return np.asarray(np.rint(pixels - (size / 6) ** 2 * curvature).clip(0, 255), np.uint8)


_FILTERS: dict[str, Callable[[Pixels, int], Any]] = {
    "median": cv2.medianBlur,
    "mean": lambda pixels, size: cv2.blur(pixels, (size, size), borderType=_EDGES),
    "gaussian": lambda pixels, size: cv2.GaussianBlur(pixels, (size, size), size / 6, borderType=_EDGES),
    "laplacian": _sharpened,
}


@dataclass(frozen=True)
class LevelEntropies(Feature):
    """The window counts, and each bin's entropy over the windows at every level: NaN where it is gone."""

    name = "levels"
    bins: str = "rgb512"
    windows: int = 9
    filter: str = "median"

    @property
    def dtype(self) -> np.dtype[Any]:
        counts = WindowCounts(self.bins, self.windows).dtype
        return np.dtype([*counts.descr, ("entropies", "<f4", (len(SIZES),))])

    def extract(self, picture: Picture) -> Descriptor:
        unfiltered = WindowCounts(self.bins, self.windows).extract(picture)
        records = np.empty(len(unfiltered), self.dtype)
        records[["bin", "color", "counts"]] = unfiltered
        for level, size in enumerate(SIZES):
            records["entropies"][:, level] = self.entropies(self.filtered(picture, size))[records["bin"]]
        return records

    def filtered(self, picture: Picture, size: int) -> Pixels:
        return np.asarray(_FILTERS[self.filter](picture.pixels, size), np.uint8)

    def entropies(self, pixels: Pixels) -> Floats:
        """Every bin's entropy at one level."""
        counts = WindowCounts(self.bins, self.windows).count(BINS[self.bins].assign(pixels))
        sizes = counts.sum(axis=1)
        return np.where(sizes > 0, entropy(counts / np.maximum(sizes, 1)[:, None]), np.nan)


@dataclass(frozen=True)
class Che(Cse):
    """E = −Σ_k 2^−k Σ_j p·log2(p), where p is window j's share of the color at level k, divided by d.

    The inner sum equals (H_k + log2 d) / d for that level's plain entropy H_k, so one stored descriptor
    serves every d. A color that is gone at a level adds nothing there.
    """

    name = "che"
    label = "CHE"
    summary = "CSE summed over the picture and ever smoother copies of it."

    levels: int = parameter(
        len(SIZES), "Levels", "How many copies count, the unfiltered one included.", low=1, high=len(SIZES)
    )
    filter: str = parameter("median", "Filter", "How the copies are filtered.", choices=tuple(_FILTERS))

    @property
    def feature(self) -> LevelEntropies:
        return LevelEntropies(self.bins, self.windows, self.filter)

    @property
    def measure(self) -> Measure:
        ceiling = (1 - 0.5**self.levels) * math.log2(self.windows * self.levels) / self.levels
        return Measure("entropy", "Hybrid entropy", "bits", ceiling or None)

    def values(self, records: Descriptor) -> Floats:
        sums = (records["entropies"][:, : self.levels] + math.log2(self.levels)) / self.levels
        hybrid: Floats = np.nan_to_num(sums) @ 0.5 ** np.arange(1, self.levels + 1)
        return hybrid

    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        return Detail(
            "level by level",
            f"Size of the {self.filter} filter",
            tuple(f"{size}×{size}" for size in SIZES[: self.levels]),
            np.nansum(descriptor["entropies"][descriptor["bin"] == bin, : self.levels], axis=0),
            Measure("level_entropies", "Entropy", "bits", super().measure.ceiling),
        )

    def stages(self, picture: Picture, bin: int) -> list[Stage]:
        stages = []
        for size in SIZES[: self.levels]:
            pixels = self.feature.filtered(picture, size)
            lit = self.color_bins.assign(pixels) == bin
            title = "Unfiltered" if size == 1 else f"{size}×{size} {self.filter}"
            bits = self.measure.text(self.feature.entropies(pixels)[bin]) if lit.any() else "color absent"
            stages.append(Stage(f"{title}: {bits}", pixels, lit))
        return stages

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        described = super().describe(descriptor)
        for levels, values in zip(descriptor["entropies"].tolist(), described.values(), strict=True):
            values["level_entropies"] = [None if math.isnan(bits) else bits for bits in levels[: self.levels]]
        return described
