"""Improved color distribution entropy (Sun et al. 2006, §4)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cdebrowser.engine.color.entropy import improved_entropy
from cdebrowser.engine.core.arrays import Descriptor, Floats, Ints
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.visuals import Measure, Profile
from cdebrowser.engine.features.rings import bin_shares, ring_shares
from cdebrowser.engine.methods.sun.cde import Cde


@dataclass(frozen=True)
class ImprovedCde(Cde):
    """CDE with weighted rings (eq. 12), on the bins that are not both rare and scattered.

    The filter always tests the full eq. 12 value, so that it still acts when the weights are off.
    """

    name = "i-cde"
    label = "I-CDE"
    summary = "CDE that weighs outer rings more and drops rare colors of high entropy."

    alpha1: float = parameter(
        0.007, "Rare below (α1)", "A color is rare below this share of the picture.", high=1, step=0.001
    )
    alpha2: float = parameter(
        3.8, "Scattered above (α2)", "A color is scattered above this I-CDE, in bits.", high=24, step=0.1
    )
    drop_bins: bool = parameter(True, "Drop stray colors", "Leave out rare, scattered colors (§4.1).")
    ring_weights: bool = parameter(True, "Weigh outer rings", "Ring j of N counts 1 + j/N times (§4.2).")
    area_weight: bool = parameter(True, "Weigh ring order", "Multiply by the histogram's area (§4.3).")

    @property
    def measure(self) -> Measure:
        return Measure("entropy", "Weighted entropy", "bits")

    def values(self, records: Descriptor) -> Floats:
        return improved_entropy(
            ring_shares(records), ring_weights=self.ring_weights, area_weight=self.area_weight
        )

    def terms(self, records: Descriptor, owners: Ints) -> tuple[Floats, Floats]:
        shares = bin_shares(records, owners)
        if self.drop_bins:
            stray = (shares < self.alpha1) & (improved_entropy(ring_shares(records)) > self.alpha2)
            kept = np.where(stray, 0, shares)
            total = np.bincount(owners, kept)[owners]
            # A picture that would lose every bin keeps them all.
            np.divide(kept, total, out=shares, where=total > 0)
        return shares, self.values(records)

    def profile(self, descriptor: Descriptor) -> Profile:
        return replace(super().profile(descriptor), dropped=self.own_terms(descriptor)[0] == 0)

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        described = super().describe(descriptor)
        for kept, values in zip(self.own_terms(descriptor)[0], described.values(), strict=True):
            values["kept_share"] = float(kept)
        return described
