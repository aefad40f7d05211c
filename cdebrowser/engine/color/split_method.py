"""How to show records that split each color's pixels into `counts`, other than by ring."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.contract import ColorMethod
from cdebrowser.engine.core.visuals import Profile
from cdebrowser.engine.features.rings import own_shares


@dataclass(frozen=True)
class SplitMethod(ColorMethod):
    counts_key: ClassVar[str]  # the name of the counts in `describe`

    @abstractmethod
    def values(self, records: Descriptor) -> Floats:
        """What the bars show for one picture's records."""

    def profile(self, descriptor: Descriptor) -> Profile:
        bins, colors = descriptor["bin"], descriptor["color"]
        return Profile(
            bins, colors, own_shares(descriptor), self.values(descriptor), np.zeros(len(bins), bool)
        )

    def describe(self, descriptor: Descriptor) -> dict[int, dict[str, Any]]:
        described = super().describe(descriptor)
        for counts, values in zip(descriptor["counts"].tolist(), described.values(), strict=True):
            values[self.counts_key] = counts
        return described


def split_of(descriptor: Descriptor, bin: int) -> Floats:
    """One color's counts as shares of that color; zeros if the picture lacks it."""
    counts = descriptor["counts"][descriptor["bin"] == bin].sum(axis=0)
    shares: Floats = counts / max(1, counts.sum())
    return shares
