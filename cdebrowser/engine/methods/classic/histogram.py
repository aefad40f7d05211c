"""Histogram intersection (Swain and Ballard 1991), the baseline of both papers."""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.color.weighted import WeightedIntersection
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.visuals import SHARE, Measure
from cdebrowser.engine.features.rings import bin_shares
from cdebrowser.engine.methods.sun.ring_method import RingMethod


@dataclass(frozen=True)
class Histogram(RingMethod, WeightedIntersection):
    """Σ min(h, h′): eq. 6 with every E equal."""

    name = "histogram"
    label = "Histogram"
    summary = "How much of each color there is, wherever it lies."

    @property
    def measure(self) -> Measure:
        return SHARE

    def terms(self, records: Descriptor, owners: Ints) -> tuple[Floats, Floats]:
        return bin_shares(records, owners), np.ones(len(records), np.float32)
