"""Local color histograms compared window by window, the baseline of Alaoui et al. 2009."""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.color.intersection import SplitIntersection
from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.matrix import Matrix
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.visuals import SHARE, Measure
from cdebrowser.engine.features.rings import own_shares, pixel_counts
from cdebrowser.engine.methods.alaoui.window_method import WindowMethod

IN_NEITHER = "Colors in neither picture"
IN_ONE = "Colors in one picture only"


@dataclass(frozen=True)
class LocalL1(WindowMethod, SplitIntersection):
    """1 − L1/2 of the window counts as shares of the picture.

    The paper divides each count by its bin's total instead. L1 can then reach 2 for every bin, and the
    score is the mean over all bins of 1 − L1/2: 1 for a bin in neither picture, ½ for a bin in one.
    """

    name = "local-l1"
    label = "Local histograms"
    summary = "How much of each color lies in each window of a grid."

    normalize: str = parameter(
        "picture",
        "Shares of the",
        "With “picture”, a color weighs as much as it covers. With “bin”, as in the paper, all weigh alike.",
        choices=("picture", "bin"),
    )

    @property
    def measure(self) -> Measure:
        return SHARE

    def values(self, records: Descriptor) -> Floats:
        return own_shares(records)

    def divisors(self, records: Descriptor, owners: Ints) -> Floats:
        return pixel_counts(records) if self.normalize == "bin" else super().divisors(records, owners)

    def total_overlaps(self, query: Descriptor, matrix: Matrix) -> Floats:
        """Σ min(a, b) with every row."""
        return super().score(query, matrix)

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        overlaps = self.total_overlaps(query, matrix)
        if self.normalize == "picture":
            return overlaps
        halved_distances = (len(query) + matrix.map(lambda block: block["colors"])) / 2 - overlaps
        return (1 - halved_distances / self.color_bins.count).astype(np.float32)

    def compare(self, query: Descriptor, match: Descriptor, model: Arrays) -> Comparison:
        if self.normalize == "picture":
            return super().compare(query, match, model)
        count, shared = self.color_bins.count, len(np.intersect1d(query["bin"], match["bin"]))
        in_one = len(query) + len(match) - 2 * shared
        in_neither = count - shared - in_one
        points = self.overlaps(query, match) | {IN_ONE: in_one / 2, IN_NEITHER: in_neither}
        reason = (
            f"All {count} color bins weigh alike here, whatever they cover: "
            f"{shared} in both pictures, {in_one} in one only and {in_neither} in neither."
        )
        parts = {key: value / count for key, value in points.items()}
        return Comparison(min(1.0, sum(parts.values())), parts, reason=reason)
