"""Geostat's looseness (Lim and Lu 2003, as Sun §2.3 gives it)."""

from dataclasses import dataclass

from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.visuals import Measure
from cdebrowser.engine.methods.classic.spread_method import SpreadMethod, disc_sigma


@dataclass(frozen=True)
class Geostat(SpreadMethod):
    """E is the looseness 2π·σ²/n of a color's n pixels (eq. 3), which is 1 for a solid disc."""

    name = "geostat"
    label = "Geostat"
    summary = "Each color's share, and how loosely it lies compared with a solid disc."

    @property
    def measure(self) -> Measure:
        return Measure("looseness", "Looseness", "", logarithmic=True)

    def values(self, records: Descriptor) -> Floats:
        looseness: Floats = (records["sigma"] / disc_sigma(records)) ** 2
        return looseness
