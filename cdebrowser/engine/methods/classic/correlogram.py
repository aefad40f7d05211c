"""Color correlogram (after Huang 1997)."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from cdebrowser.engine.color.bins import bins_parameter
from cdebrowser.engine.core.arrays import Descriptor, Ints
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.visuals import Stage
from cdebrowser.engine.features.neighbors import CERTAIN, DISTANCES, AnyColorChances, NeighborChances
from cdebrowser.engine.methods.classic.autocorrelogram import Autocorrelogram

# The descriptor grows with the square of the bins.
_COARSE_BINS = {**bins_parameter("rgb64").metadata, "choices": ("hsv36", "hsv81", "rgb64")}


@dataclass(frozen=True)
class Correlogram(Autocorrelogram):
    """The autocorrelogram's chances and distance, for every pair of bins."""

    name = "correlogram"
    label = "Correlogram"
    summary = "How often each color has each color as a neighbor, 1 to 7 pixels away."
    most_bins = 128

    bins: str = parameter("rgb64", **_COARSE_BINS)

    @property
    def feature(self) -> NeighborChances:
        return AnyColorChances(self.bins)

    @property
    def cell_count(self) -> int:
        return self.color_bins.count**2

    def cells(self, records: Descriptor) -> Ints:
        cells: Ints = super().cells(records) * self.color_bins.count + records["neighbor"]
        return cells

    def stages(self, picture: Picture, bin: int) -> list[Stage]:
        color, reach = self.color_bins.of(picture) == bin, DISTANCES[-1]
        near = cv2.dilate(color.view(np.uint8), np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
        return [Stage(f"Other colors within {reach} px", picture.pixels, (near > 0) & ~color)]

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        described = super().describe(descriptor)
        for bin, values in described.items():
            records = descriptor[descriptor["bin"] == bin]
            chances = records["chances"] / CERTAIN
            values["neighbors"] = dict(zip(records["neighbor"].tolist(), chances.tolist(), strict=True))
        return described
