"""What SCH and geostat share: both judge a color by its pixels' distance from their centroid."""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.color.weighted import WeightedIntersection
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.visuals import Detail, Measure, Spread
from cdebrowser.engine.features.rings import bin_shares, pixel_counts
from cdebrowser.engine.methods.sun.ring_method import RingMethod


@dataclass(frozen=True)
class SpreadMethod(RingMethod, WeightedIntersection):
    overlay_label = "Spread"

    def terms(self, records: Descriptor, owners: Ints) -> tuple[Floats, Floats]:
        return bin_shares(records, owners), self.values(records)

    def overlay(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Spread | None:
        found = descriptor[descriptor["bin"] == bin]
        return Spread(*found[["x", "y", "sigma"]].item()) if len(found) else None

    def detail(self, descriptor: Descriptor, bin: int, query: Descriptor) -> Detail:
        found = descriptor[descriptor["bin"] == bin]
        return Detail(
            "around its center",
            "Distance from the color's center",
            ("σ if one disc", "σ", "Farthest"),
            np.stack([disc_sigma(found), found["sigma"], found["radius"]]).sum(axis=1),
            Measure("distance", "Distance", "px"),
        )


def disc_sigma(records: Descriptor) -> Floats:
    """The σ that each color would have if its pixels formed one solid disc."""
    sigma: Floats = np.sqrt(pixel_counts(records) / (2 * np.pi))
    return sigma
