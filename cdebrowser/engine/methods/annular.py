"""Annular color histogram (Rao et al. 1999, as Sun §2.1 gives it)."""

from dataclasses import dataclass

from cdebrowser.engine.intersection import SplitIntersection
from cdebrowser.engine.ring_method import RingMethod, rings_parameter
from cdebrowser.engine.rings import RingCounts
from cdebrowser.engine.visuals import SHARE, Measure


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
