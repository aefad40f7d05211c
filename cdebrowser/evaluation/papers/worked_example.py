"""Sun's worked example (§4.3), for any ring histograms."""

import itertools
import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from cdebrowser.engine.color.entropy import entropy, improved_entropy
from cdebrowser.engine.core.arrays import Floats
from cdebrowser.errors import ParameterError

PAPER_HISTOGRAMS = (
    "1/2, 0, 1/4, 0, 1/8, 0, 1/16, 0, 1/16, 0",
    "0, 1/2, 0, 1/4, 0, 1/8, 0, 1/16, 0, 1/16",
    "0, 0, 0, 0, 0, 1/16, 1/16, 1/8, 1/4, 1/2",
)
EQUATIONS = (
    "Eq. 5, entropy: −Σ p·log₂p",
    "Eq. 9, area: A = Σ j·p",
    "Eq. 10, weight: g = 1 + A/N",
    "Eq. 11: −g·Σ p·log₂p",
    "Eq. 12: −g·Σ (1 + j/N)·p·log₂p",
)
_MOST_RINGS = 64
_NUMBER = re.compile(r"\d{1,9}/\d{1,9}|\d{0,9}\.?\d{1,17}")


def parse_histogram(text: str) -> Floats:
    """Counts, shares or fractions, from the center outward, scaled to add up to 1."""
    words = re.findall(r"[^\s,;]+", text)
    for word in words:
        if not _NUMBER.fullmatch(word) or re.search("/0+$", word):
            raise ParameterError(f"“{word}” is no count, share or fraction, such as 12, 0.25 or 1/16.")
    values = np.array([float(Fraction(word)) for word in words])
    if not (values.any() and len(values) <= _MOST_RINGS):
        raise ParameterError(f"Give up to {_MOST_RINGS} rings, with at least one above 0.")
    return np.asarray(values / values.sum())


def with_share(shares: Floats, ring: int, share: float) -> Floats:
    """One ring set to `share`. The others keep their proportions and fill the rest."""
    if len(shares) == 1:
        return shares
    others = np.where(np.arange(len(shares)) == ring, 0, shares if np.delete(shares, ring).any() else 1)
    changed: Floats = others / others.sum() * (1 - (share := min(max(share, 0), 1)))
    changed[ring] = share
    return changed


def equation_values(shares: Floats) -> list[float]:
    """One for each of EQUATIONS."""
    area = shares @ np.arange(1, len(shares) + 1)
    weighted = improved_entropy(shares, ring_weights=False), improved_entropy(shares)
    return [float(value) for value in (entropy(shares), area, 1 + area / len(shares), *weighted)]


def distances(histograms: Sequence[Floats]) -> dict[tuple[int, int], float]:
    """L1 between the eq. 12 values of every two histograms, which are counted from 1."""
    values = enumerate((float(improved_entropy(shares)) for shares in histograms), 1)
    return {(a, b): abs(first - second) for (a, first), (b, second) in itertools.combinations(values, 2)}
