"""What the methods of Sun et al. share: the ring counts, and how to show them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cdebrowser.engine.color.bins import BINS, ColorBins, bins_parameter
from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.contract import ColorMethod
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.visuals import Detail, Overlay, Profile, Rings, ring_detail
from cdebrowser.engine.features.rings import RingCounts, own_shares, ring_shares


def rings_parameter() -> Any:
    return parameter(10, "Rings", "How many rings are drawn around each color's center.", low=1, high=64)


@dataclass(frozen=True)
class RingMethod(ColorMethod):
    bins: str = bins_parameter("hsv81")

    @property
    def feature(self) -> RingCounts:
        return RingCounts(self.bins)

    @property
    def color_bins(self) -> ColorBins:
        return BINS[self.bins]

    def values(self, records: Descriptor) -> Floats:
        """What the bars show for one picture's records."""
        return own_shares(records)

    def profile(self, descriptor: Descriptor) -> Profile:
        shares, dropped = own_shares(descriptor), np.zeros(len(descriptor), bool)
        return Profile(descriptor["bin"], descriptor["color"], shares, self.values(descriptor), dropped)

    def overlay(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Overlay | None:
        found = descriptor[descriptor["bin"] == bin]
        if not len(found):
            return None
        x, y, radius = found[["x", "y", "radius"]].item()
        return Rings(x, y, radius, ring_shares(found)[0])

    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        shares = ring_shares(descriptor[descriptor["bin"] == bin]).sum(axis=0)
        return ring_detail(shares, "Share of the color")

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        described = super().describe(descriptor)
        for record, values in zip(descriptor, described.values(), strict=True):
            values["centroid_xy"] = [float(record["x"]), float(record["y"])]
            values["radius"] = float(record["radius"])
            values["ring_counts"] = record["counts"].tolist()
        return described
