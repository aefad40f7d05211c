"""The entropies of Sun et al. 2006. Each takes shares along the last axis."""

import numpy as np

from cdebrowser.engine.core.arrays import Floats


def entropy_terms(shares: Floats) -> Floats:
    """−p·log2(p) for each share, and 0 where p is 0."""
    terms: Floats = shares * np.log2(1 / np.maximum(shares, 1e-30))
    return terms


def entropy(shares: Floats) -> Floats:
    """Shannon entropy in bits (eq. 5): (½, ¼, ¼) gives 1.5."""
    bits: Floats = entropy_terms(shares) @ np.ones(shares.shape[-1], shares.dtype)
    return bits


def improved_entropy(shares: Floats, *, ring_weights: bool = True, area_weight: bool = True) -> Floats:
    """Eq. 12; eq. 8 without `area_weight`; eq. 11 without `ring_weights`.

    Ring j of N weighs 1 + j/N (eq. 7), and the whole is multiplied by 1 + Σ j·p_j / N (eq. 10).
    """
    count = shares.shape[-1]
    outward = np.arange(1, count + 1, dtype=shares.dtype) / count
    bits: Floats = entropy_terms(shares) @ (1 + outward) if ring_weights else entropy(shares)
    return bits * (1 + shares @ outward) if area_weight else bits
