"""Spatial-chromatic histogram (Cinque et al. 1999, as Sun §2.2 gives it)."""

from dataclasses import dataclass

from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.visuals import Measure
from cdebrowser.engine.methods.classic.spread_method import SpreadMethod


@dataclass(frozen=True)
class Sch(SpreadMethod):
    """E is σ, the root-mean-square distance from the centroid (eq. 1). Cinque's centroid term is left out."""

    name = "sch"
    label = "SCH"
    summary = "Each color's share, and how far it spreads from its center."

    @property
    def measure(self) -> Measure:
        return Measure("sigma", "Spread", "px")

    def values(self, records: Descriptor) -> Floats:
        return records["sigma"]
