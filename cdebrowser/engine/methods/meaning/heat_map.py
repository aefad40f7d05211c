"""Where in a picture the words, or another picture's subject, are found.

The network's pooling head is run on each block of 3×3 patches, and each result is compared with the query.
The map is a distribution over the picture, as a color's pixels are, so Sun's rings and entropy apply to it.
"""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.color.entropy import entropy
from cdebrowser.engine.core.arrays import Floats, Mask
from cdebrowser.engine.core.visuals import Rings

RINGS = 10
_POINTS_PER_PATCH = 4  # along each side, so that a narrow ring still holds some


@dataclass(frozen=True)
class HeatMap:
    light: Floats  # a square grid over the whole picture: 1 where it fits best, 0 in its worse half
    rings: Rings
    caption: str

    @property
    def entropy(self) -> float:
        """In bits, of the shares in the rings."""
        return float(entropy(self.rings.shares))


def blocks(side: int) -> Mask:
    """For each patch of a square grid, row by row, the grid with that patch and its neighbors set."""
    near = abs(np.arange(side)[:, None] - np.arange(side)) <= 1
    return np.asarray(near[:, None, :, None] & near[None, :, None, :]).reshape(-1, side, side)


def light_of(cosines: Floats) -> Floats:
    """The upper half of the range of the blocks' cosines, from 0 to 1. Equal ones are all lit."""
    if not (spread := np.ptp(cosines)):
        return np.ones_like(cosines)
    light: Floats = (1 + 2 * (cosines - cosines.max()) / spread).clip(0)
    return light


def rings_of(light: Floats, width: int, height: int) -> Rings:
    """Sun §2.1, with each point counting as much as the square of its light."""
    weights = np.kron(np.square(light), np.ones((_POINTS_PER_PATCH,) * 2))
    rows, columns = np.nonzero(weights)
    shares = weights[rows, columns] / weights.sum()
    xs, ys = (columns + 0.5) * width / len(weights) - 0.5, (rows + 0.5) * height / len(weights) - 0.5
    x, y = float(xs @ shares), float(ys @ shares)
    distances = np.hypot(xs - x, ys - y)
    radius = float(distances.max())
    ring = (np.ceil(distances / radius * RINGS).astype(int) - 1).clip(0, RINGS - 1)
    return Rings(x, y, radius, np.asarray(np.bincount(ring, shares, RINGS), np.float32))
