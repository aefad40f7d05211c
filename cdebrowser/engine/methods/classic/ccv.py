"""Color coherence vector (after Pass et al. 1996)."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from cdebrowser.engine.color.bins import BINS, ColorBins, bins_parameter
from cdebrowser.engine.color.intersection import SplitIntersection
from cdebrowser.engine.color.split_method import SplitMethod, split_of
from cdebrowser.engine.core.arrays import Descriptor, Floats, Mask
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Detail, Measure, Patches, Stage
from cdebrowser.engine.features.rings import pixel_counts

_MASK_SIDE = 32
_RECORD = np.dtype(
    [("bin", "<u2"), ("color", "u1", (3,)), ("counts", "<u4", (2,)), ("mask", "u1", (_MASK_SIDE**2 // 8,))]
)


@dataclass(frozen=True)
class Coherence(Feature):
    """Per bin of the smoothed picture: its coherent and other pixels, and a coarse mask of the former."""

    name = "coherence"
    bins: str = "rgb64"

    @property
    def dtype(self) -> np.dtype[Any]:
        return _RECORD

    def extract(self, picture: Picture) -> Descriptor:
        color_bins, smooth = BINS[self.bins], _smoothed(picture)
        bins = color_bins.of(smooth)
        sizes = np.bincount(bins.ravel(), minlength=color_bins.count)
        records = np.zeros(color_bins.count, self.dtype)
        records["bin"] = np.arange(color_bins.count)
        records["color"] = color_bins.mean_colors(smooth, sizes)
        records["counts"][:, 1] = sizes
        for bin in np.flatnonzero(100 * sizes >= bins.size):
            coherent = _large_patches(bins == bin)
            if count := np.count_nonzero(coherent):
                records["counts"][bin] = count, sizes[bin] - count
                records["mask"][bin] = np.packbits(_coarse(coherent))
        return records[sizes > 0]


@dataclass(frozen=True)
class Ccv(SplitMethod, SplitIntersection):
    """A pixel is coherent if its 8-connected patch of one color covers at least 1% of the picture."""

    name = "ccv"
    label = "Color coherence"
    summary = "How much of each color lies in large patches, and how much is scattered."
    overlay_label = "Patches"
    counts_key = "coherent_and_other_counts"

    bins: str = bins_parameter("rgb64")

    @property
    def feature(self) -> Coherence:
        return Coherence(self.bins)

    @property
    def color_bins(self) -> ColorBins:
        return BINS[self.bins]

    @property
    def measure(self) -> Measure:
        return Measure("coherence", "Coherence", "%", 1)

    def values(self, records: Descriptor) -> Floats:
        coherence: Floats = records["counts"][:, 0] / pixel_counts(records)
        return coherence

    def overlay(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Patches | None:
        packed = descriptor["mask"][descriptor["bin"] == bin]
        return Patches(np.unpackbits(packed).view(bool).reshape(_MASK_SIDE, -1)) if len(packed) else None

    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        return Detail(
            "by size of patch",
            "Size of the patch, as a share of the picture",
            ("1% or more", "Smaller"),
            split_of(descriptor, bin),
            Measure("patch_shares", "Share of the color", "%"),
        )

    def stages(self, picture: Picture, bin: int) -> list[Stage]:
        smooth = _smoothed(picture)
        color = self.color_bins.of(smooth) == bin
        coherent = _large_patches(color)
        amount = self.measure.text(coherent.sum() / color.sum()) if color.any() else "color absent"
        return [Stage(f"In large patches: {amount}", smooth.pixels, coherent)]


def _smoothed(picture: Picture) -> Picture:
    return Picture(np.asarray(cv2.blur(picture.pixels, (3, 3), borderType=cv2.BORDER_REPLICATE), np.uint8))


def _large_patches(color: Mask) -> Mask:
    _, patches = cv2.connectedComponents(color.view(np.uint8), connectivity=8)
    labels = patches.astype(np.intp)
    large = 100 * np.bincount(labels.ravel()) >= color.size
    large[0] = False  # the other colors
    return large.take(labels)


def _coarse(mask: Mask) -> Mask:
    """The cells that are at least half as full as the fullest, so that a thin patch still shows."""
    cover = cv2.resize(mask.astype(np.float32), (_MASK_SIDE, _MASK_SIDE), interpolation=cv2.INTER_AREA)
    coarse: Mask = cover >= cover.max() / 2
    return coarse
