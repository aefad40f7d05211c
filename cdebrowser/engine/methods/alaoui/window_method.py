"""What the methods of Alaoui et al. share: the window counts, and how to show them."""

import math
from dataclasses import dataclass
from typing import Any

from cdebrowser.engine.color.bins import BINS, ColorBins, bins_parameter
from cdebrowser.engine.color.split_method import SplitMethod, split_of
from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.visuals import Detail, Measure, Windows
from cdebrowser.engine.features.windows import WindowCounts


def windows_parameter(longest_side: int) -> Any:
    squares = tuple(side * side for side in range(1, longest_side + 1))
    return parameter(9, "Windows", "How many windows the picture is cut into: 9 is 3×3.", choices=squares)


@dataclass(frozen=True)
class WindowMethod(SplitMethod):
    overlay_label = "Windows"
    counts_key = "window_counts"

    bins: str = bins_parameter("rgb512")
    windows: int = windows_parameter(8)

    @property
    def feature(self) -> Feature:
        return WindowCounts(self.bins, self.windows)

    @property
    def color_bins(self) -> ColorBins:
        return BINS[self.bins]

    def overlay(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Windows | None:
        shares = split_of(descriptor, bin)
        return Windows(shares.reshape(math.isqrt(self.windows), -1)) if shares.any() else None

    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        return Detail(
            "window by window",
            "Window, row by row from the top left",
            tuple(str(window + 1) for window in range(self.windows)),
            split_of(descriptor, bin),
            Measure("window_shares", "Share of the color", "%"),
        )
