"""Color distribution entropy (Sun et al. 2006, §3)."""

import math
from dataclasses import dataclass

from cdebrowser.engine.color.entropy import entropy
from cdebrowser.engine.color.weighted import WeightedIntersection
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.visuals import Measure
from cdebrowser.engine.features.rings import RingCounts, bin_shares, ring_shares
from cdebrowser.engine.methods.sun.ring_method import RingMethod, rings_parameter


@dataclass(frozen=True)
class Cde(RingMethod, WeightedIntersection):
    """E is the entropy of a color's shares over its rings (eq. 5)."""

    name = "cde"
    label = "CDE"
    summary = "Each color's share, and how evenly it fills the rings around its center."

    rings: int = rings_parameter()

    @property
    def feature(self) -> RingCounts:
        return RingCounts(self.bins, self.rings)

    @property
    def stores_matrix(self) -> bool:
        return self.matrix_key == Cde().matrix_key  # not for every setting that somebody tries

    @property
    def measure(self) -> Measure:
        return Measure("entropy", "Entropy", "bits", math.log2(self.rings) or None)

    def values(self, records: Descriptor) -> Floats:
        return entropy(ring_shares(records))

    def terms(self, records: Descriptor, owners: Ints) -> tuple[Floats, Floats]:
        return bin_shares(records, owners), self.values(records)
