"""Color spatial entropy (Alaoui et al. 2009, eq. 4)."""

import math
from dataclasses import dataclass

from cdebrowser.engine.color.entropy import entropy
from cdebrowser.engine.color.weighted import WeightedIntersection
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.visuals import Measure
from cdebrowser.engine.features.rings import bin_shares, pixel_counts
from cdebrowser.engine.methods.alaoui.window_method import WindowMethod


@dataclass(frozen=True)
class Cse(WindowMethod, WeightedIntersection):
    """E is the entropy of a color's shares over the windows."""

    name = "cse"
    label = "CSE"
    summary = "Each color's share, and how evenly it spreads over a grid of windows."

    @property
    def measure(self) -> Measure:
        return Measure("entropy", "Entropy", "bits", math.log2(self.windows) or None)

    def values(self, records: Descriptor) -> Floats:
        return entropy(records["counts"] / pixel_counts(records)[:, None])

    def terms(self, records: Descriptor, owners: Ints) -> tuple[Floats, Floats]:
        return bin_shares(records, owners), self.values(records)
