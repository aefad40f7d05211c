"""Annular color histogram (Rao et al. 1999, as Sun §2.1 gives it)."""

from dataclasses import dataclass

from cdebrowser.engine.color.intersection import SplitIntersection
from cdebrowser.engine.core.visuals import SHARE, Measure
from cdebrowser.engine.features.rings import RingCounts
from cdebrowser.engine.methods.sun.ring_method import RingMethod, rings_parameter


@dataclass(frozen=True)
class Annular(RingMethod, SplitIntersection):
    """The ring counts are taken as shares of the whole picture, so that its size drops out."""

    name = "annular"
    label = "Annular histogram"
    summary = "How much of each color lies in each ring around that color's center."

    rings: int = rings_parameter()

    @property
    def feature(self) -> RingCounts:
        return RingCounts(self.bins, self.rings)

    @property
    def measure(self) -> Measure:
        return SHARE
