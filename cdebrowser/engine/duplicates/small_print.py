"""A closer look at a shrunk document, where another digit can be fainter than the proof's tolerance."""

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.duplicates.patches import letter_height
from cdebrowser.engine.duplicates.proof import scalings_of
from cdebrowser.engine.duplicates.raster import BLOCK, Raster, gray_of
from cdebrowser.engine.duplicates.steps import block_waves

SMALL_PRINT = 12  # pixels; the proof sees any change to a higher letter
LETTER_BLOCKS = 4  # the most blocks that one such letter touches
ROUNDING = 4.0  # the error that rounding to whole levels leaves in a block
STANDS_OUT = 2.5  # in copies the worst block has under twice the error of the others, and with a digit thrice
_MOST_SAMPLES = 250_000
_DERIVATIVES = ((1, 0), (0, 1), (2, 0), (0, 2))  # the first stand for a shift, the second for a softer filter


def other_small_print(first: Raster, second: Raster) -> bool:
    """Of two pictures that passed the proof. Scaling errs alike in all letters, and a change in only one."""
    large, small = (first, second) if first.area > second.area else (second, first)
    if large.size == small.size or small.palette or (letters := letter_height(large.pixels)) is None:
        return False
    if letters * small.size[1] / large.size[1] > SMALL_PRINT:
        return False
    left, top = small.grid
    width, height = np.subtract(small.size, small.grid) // BLOCK * BLOCK
    gaps = np.abs(block_waves(_unexplained(large, small)[top : top + height, left : left + width]))
    # Compression moves a wave by half a step at most.
    beyond = (gaps - small.tables[0].ravel() / 2).clip(0) if small.tables else gaps
    errors = np.sort(np.linalg.norm(beyond, axis=1))[::-1]
    return len(errors) > LETTER_BLOCKS and bool(errors[0] > STANDS_OUT * (errors[LETTER_BLOCKS] + ROUNDING))


def _unexplained(large: Raster, small: Raster) -> Floats:
    """What no mix of the usual filters, shifted by under a pixel, makes of the large picture."""
    own = gray_of(small.pixels).astype(np.float32)
    first, *others = scalings_of(large, small.size)
    base = first.astype(np.int16)
    causes = [other - base for other in others]
    causes += [np.asarray(cv2.Sobel(base, -1, *order, ksize=1)) for order in _DERIVATIVES]
    rows = np.s_[:: 1 + small.area // _MOST_SAMPLES]
    samples = np.array([cause[rows].ravel() for cause in causes], np.float32)
    products = samples @ samples.T
    damping = (1 + 1e-5 * products.trace() / len(causes)) * np.eye(len(causes))
    amounts = np.linalg.solve(products + damping, samples @ (own - base)[rows].ravel()).astype(np.float32)
    predicted = base.astype(np.float32)
    for cause, amount in zip(causes, amounts, strict=True):
        predicted += amount * cause
    gap: Floats = predicted.clip(0, 255) - own
    return gap
