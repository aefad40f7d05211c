"""Keeping the copies of a query in front, as `fusion` does."""

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.matrix import Matrix
from cdebrowser.engine.methods.fusion.sameness import bands, sameness

SAME = "Nearly the same picture"


def suspects(mosaic: Pixels, matrix: Matrix, allowed: Mask) -> Ints:
    ours = bands(mosaic[None])
    closeness = matrix.map(lambda block: -np.abs(block["bands"] - ours).sum(axis=0, dtype=np.int16))
    return matrix.best(closeness, 32, allowed)


def with_copies(alike: Floats, ours: Pixels, theirs: Pixels) -> Floats:
    same = np.array([sameness(mosaic, theirs) for mosaic in ours])
    scores = np.maximum(alike, same * (0.97 + 0.03 * alike))
    identical = (alike > 0.9999) & (ours[:, None] == theirs).all(axis=2)
    return np.where(identical, 1, scores - 0.04 * np.maximum(scores - 0.85, 0))
