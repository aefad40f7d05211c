"""Which of two copies the other was made from, and so is the one to keep."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from cdebrowser.engine.duplicates.raster import BLOCK, Raster, gray_of
from cdebrowser.engine.duplicates.steps import (
    PATCH,
    detail_count,
    detailed_spot,
    earlier_tables,
    misfit,
    resaving_error,
)

SAME_PIXELS = 0.6  # levels by which two decoders or two runs of a filter differ, as a root mean square
GOOD_FIT = 1.15  # a JPEG's misfit with its true source stays below this, even where black or white cut it off
CLOSE_FIT = 0.7  # asked for where a wrong answer would cost more
DETAIL_MARGIN = 1.05  # counts of waves that differ by less are equal

ENLARGED = "the other is only an enlargement"


class Lead(NamedTuple):
    """Which of two pictures is the better one to keep."""

    winner: int  # 1 for the first, -1 for the second, 0 for neither
    reason: str = ""
    certain: bool = True  # False where the camera's tags should count for more


def better_copy(first: Raster, second: Raster) -> Lead:
    """Of two proved copies, turned alike."""
    spot = detailed_spot(first.pixels)
    if first.size != second.size:
        sign, large, small = (1, first, second) if first.area > second.area else (-1, second, first)
        if is_enlarged(large, small, spot):
            return Lead(-sign, ENLARGED)
        if not (soft := _softness(large, small, spot)):
            return Lead(sign, "more detail")
        return Lead(-sign, ENLARGED, certain=False) if soft > 1 else Lead(sign, "more pixels", certain=False)
    if not cv2.norm(first.pixels, second.pixels, cv2.NORM_INF):
        # Only the file that the pixels were decoded from can hold them exactly and yet be lossy.
        if first.lossless != second.lossless:
            return Lead(second.lossless - first.lossless, "the other was converted from it")
        return Lead(second.palette - first.palette, "not limited to a palette", certain=False)
    if first.palette != second.palette:
        return Lead(second.palette - first.palette, "more colors")
    if sign := made_from(first, second, spot):
        return Lead(sign, "the other was saved from it")
    for sign, one, other in ((1, first, second), (-1, second, first)):
        earlier = earlier_tables(other, spot)
        if earlier and misfit(replace(other, tables=earlier), one, spot) < GOOD_FIT:
            return Lead(sign, "the other was saved from it")
    for sign, one, other in ((1, first, second), (-1, second, first)):
        if other.exact and not one.exact and misfit(other, one, spot) < SAME_PIXELS:
            return Lead(sign, "the other was converted from it")
        if one.exact and not other.exact and not other.tables:
            return Lead(sign, "saved without loss")
    if bool(first.tables) != bool(second.tables) and not (first.exact or second.exact):
        # The JPEG was not made from the other file, so most likely that one was made from it.
        return Lead(1 if first.tables else -1, "less compressed", certain=False)
    own, other_count = (detail_count(one, spot) for one in (first, second))
    sign = (own > DETAIL_MARGIN * other_count) - (other_count > DETAIL_MARGIN * own)
    return Lead(sign, "less compressed", certain=False)


def is_enlarged(large: Raster, small: Raster, spot: tuple[float, float]) -> bool:
    """Whether the small picture explains all of the large one, down to the large one's own compression."""
    up = misfit(large, small, spot)
    if not large.tables:
        return up < SAME_PIXELS
    return up < CLOSE_FIT and (not small.tables or up < misfit(small, large, spot))


def _softness(large: Raster, small: Raster, spot: tuple[float, float]) -> int:
    """0 if the large picture has real detail of its own, 2 if it looks enlarged, and 1 if that is unclear.

    Enlarging weakens the small picture's finest waves, leaves the coarser ones, and adds none beyond them.
    """
    sides = np.minimum(small.size, PATCH)
    corner = np.clip(np.multiply(spot, small.size) - sides / 2, 0, small.size - sides)
    energies = []
    for raster in (small, large):
        zoom = np.divide(raster.size, small.size)
        (left, top), (width, height) = (corner * zoom).astype(int), (sides * zoom).astype(int) // 2 * 2
        if min(width, height) < BLOCK:
            return 0
        waves = cv2.dct(gray_of(raster.pixels[top : top + height, left : left + width]).astype(np.float32))
        # Each wave's frequency, where 1 is the finest that the small picture can hold.
        frequency = np.maximum.outer(np.arange(height) / sides[1], np.arange(width) / sides[0])
        bands = np.digitize(frequency, (0.2, 0.5, 0.6, 1, 1.4))
        energies.append(np.bincount(bands.ravel(), np.square(waves).ravel(), 6) / waves.size + 1e-6)
    (_, own_coarse, _, own_fine, *_), (_, coarse, _, fine, beyond, _) = np.sqrt(energies)
    if fine > 0.95 * own_fine or beyond > 0.42 * fine:
        return 0
    # Sharpening a shrunk copy also strengthens its waves, but the coarser ones too.
    down = misfit(small, large, spot) if small.tables and large.tables else np.inf
    return 2 if coarse > 0.93 * own_coarse and misfit(large, small, spot) < min(down, 2.5) else 1


def is_saved_from(first: Raster, second: Raster) -> bool:
    """Whether either explains all of the other, which two exposures with their own noise never do."""
    spot = detailed_spot(first.pixels)
    pairs = (first, second), (second, first)
    return any(misfit(one, other, spot) < (GOOD_FIT if one.tables else SAME_PIXELS) for one, other in pairs)


def made_from(first: Raster, second: Raster, spot: tuple[float, float]) -> int:
    """1 if the second is a JPEG made from the first, -1 for the reverse, 0 if neither shows."""
    own, other = (misfit(a, b, spot) if a.tables else np.inf for a, b in ((first, second), (second, first)))
    if (
        first.tables
        and second.tables
        and first.tables[0].sum() == second.tables[0].sum()
        and min(own, other) > 0.3
    ):
        # Saving again with the same steps changes only a few pixels, so it takes the very encoder to tell.
        forward, backward = resaving_error(second, first), resaving_error(first, second)
        if min(forward, backward) < 0.25 * max(forward, backward):
            return 1 if forward < backward else -1
    if max(own, other) < GOOD_FIT:
        # Where much coarser steps kept all that the finer ones did, so there was no more to keep.
        coarser = np.log2(first.tables[0].sum() / second.tables[0].sum())
        return int(np.sign(coarser if abs(coarser) > 1 else own - other))
    # The loss of another codec can pass for the JPEG's own, so the fit must then be closer.
    limit = GOOD_FIT if all(one.tables or one.lossless for one in (first, second)) else CLOSE_FIT
    return int(other < limit) - int(own < limit)
