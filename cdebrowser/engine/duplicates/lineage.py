"""Which of two copies the other was made from, and so is the one to keep."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from cdebrowser.engine.duplicates.raster import BLOCK, Raster, gray_of
from cdebrowser.engine.duplicates.steps import (
    PATCH,
    Spot,
    detail_count,
    detailed_spot,
    earlier_tables,
    misfit,
    resaving_error,
)

SAME_PIXELS = 0.6  # levels by which two decoders or two runs of a filter differ, as a root mean square
GOOD_FIT = 1.15  # a JPEG's misfit with its true source stays below this, even where black or white cut it off
CLOSE_FIT = 0.7  # asked for where a wrong answer would cost more
# The misfit of an enlargement with another saving of its source is often below the first, mostly below the
# second, and hardly ever above the third.
NEAR_FIT, FAR_FIT, NO_FIT = 1.6, 3.0, 5.5
# Against the coarser waves, enlarging often leaves less than the first of the finest ones. Sharpening a
# shrunk copy leaves its source more than the second.
SOFTENED, SHARPENED = 0.8, 0.86
# Where its source's waves ended, an enlargement's drop: mostly below the first share, and else the second.
USUAL_DROP, LEAST_DROP = 0.45, 0.5
EXACT_FIT = 0.4  # a file that fits another this well was made from it
FAINT_DETAIL = 1.25  # levels; compression alone adds this much to a smooth picture
FEWEST_WAVES = 200  # a sample has 144 blocks, each with one wave for its mean
DETAIL_MARGIN = 1.05  # counts of waves that differ by less are equal

ENLARGED = "the other is only an enlargement"
_SAVED, _CONVERTED = "the other was saved from it", "the other was converted from it"


class Lead(NamedTuple):
    """Which of two pictures is the better one to keep."""

    winner: int  # 1 for the first, -1 for the second, 0 for neither
    reason: str = ""
    certain: bool = True  # False where the camera's tags should count for more
    doubt: str = ""  # what the loser may hold beyond the winner, unless the camera's tags agree with the lead

    def flipped(self) -> "Lead":
        return self._replace(winner=-self.winner)


def better_copy(first: Raster, second: Raster) -> Lead:
    """Of two proved copies, turned alike."""
    if first.size == second.size and not cv2.norm(first.pixels, second.pixels, cv2.NORM_INF):
        # Only the file that the pixels were decoded from can hold them exactly and yet be lossy.
        if first.lossless != second.lossless:
            return Lead(second.lossless - first.lossless, _CONVERTED)
        return Lead(second.palette - first.palette, "not limited to a palette", certain=False)
    spot = detailed_spot(first, second)
    if first.size == second.size:
        return _less_compressed(first, second, spot)
    return (
        more_detail(first, second, spot)
        if first.area > second.area
        else more_detail(second, first, spot).flipped()
    )


def more_detail(large: Raster, small: Raster, spot: Spot) -> Lead:
    """The large one, unless the small one explains all of it.

    An enlargement of a lost source can look just like the source of a jagged small copy. Then both stay.
    """
    up = misfit(large, small, spot)
    if up > NO_FIT or detail_count(large, spot) < FEWEST_WAVES:  # anything explains a blank
        return Lead(1, "more detail")
    if up < (CLOSE_FIT if large.tables else SAME_PIXELS):
        return Lead(-1, ENLARGED)
    down, (coarse, fine, lacking, beyond) = misfit(small, large, spot), _sharpness(large, small, spot)
    if down < min(up, EXACT_FIT):
        return Lead(1, "more detail", certain=up > FAR_FIT or fine > 1.05)
    if large.tables and small.tables:
        explained = up < min(NEAR_FIT, down + 0.5) and fine < 1.1
    else:
        explained = up < NEAR_FIT and fine < 0.95 and coarse > 0.93  # sharpening strengthens coarse waves too
    if explained:
        return Lead(-1, ENLARGED, certain=False)
    if up < FAR_FIT and fine < SOFTENED * min(coarse, 1):
        unsure = beyond > USUAL_DROP or down < CLOSE_FIT
        return Lead(-1, ENLARGED, certain=False, doubt="a higher resolution" * unsure)
    softer = fine < SHARPENED * coarse or (coarse > 0.9 and fine < 0.97)
    if softer and (lacking > FAINT_DETAIL or down > CLOSE_FIT) and beyond < LEAST_DROP:
        return Lead(1, "more pixels", certain=False, doubt="finer detail")
    return Lead(1, "more detail", certain=up > FAR_FIT or fine > 1.05)


def is_saved_from(first: Raster, second: Raster) -> bool:
    """Whether either explains all of the other, which two exposures with their own noise never do."""
    spot, pairs = detailed_spot(first, second), ((first, second), (second, first))
    return any(misfit(one, other, spot) < (GOOD_FIT if one.tables else SAME_PIXELS) for one, other in pairs)


def _less_compressed(first: Raster, second: Raster, spot: Spot) -> Lead:
    if first.palette != second.palette:
        return Lead(second.palette - first.palette, "more colors")
    if sign := _saved_from(first, second, spot):
        return Lead(sign, _SAVED)
    both_ways = (1, first, second), (-1, second, first)
    for sign, one, other in both_ways:
        earlier = earlier_tables(other, spot)
        if earlier and misfit(replace(other, tables=earlier), one, spot) < GOOD_FIT:
            return Lead(sign, _SAVED)
    for sign, one, other in both_ways:
        if other.exact and not one.exact and misfit(other, one, spot) < SAME_PIXELS:
            return Lead(sign, _CONVERTED)
        if one.exact and not (other.exact or other.tables):
            return Lead(sign, "saved without loss")
    if bool(first.tables) != bool(second.tables) and not (first.exact or second.exact):
        # The JPEG was not made from the other file, so most likely that one was made from it.
        return Lead(1 if first.tables else -1, "less compressed", certain=False)
    own, its = detail_count(first, spot), detail_count(second, spot)
    return Lead((own > DETAIL_MARGIN * its) - (its > DETAIL_MARGIN * own), "less compressed", certain=False)


def _saved_from(first: Raster, second: Raster, spot: Spot) -> int:
    """1 if the second is a JPEG made from the first, -1 for the reverse, 0 if neither shows."""
    own, other = (misfit(a, b, spot) if a.tables else np.inf for a, b in ((first, second), (second, first)))
    if not (first.tables and second.tables):
        # The loss of another codec can pass for the JPEG's own, so the fit must then be closer.
        limit = GOOD_FIT if first.lossless or second.lossless else CLOSE_FIT
        return int(other < limit) - int(own < limit)
    coarser = np.log2(first.tables[0].sum() / second.tables[0].sum())
    if abs(coarser) <= 1 and (min(own, other) > CLOSE_FIT or max(own, other) < GOOD_FIT):
        # Saving again with like steps changes only a few pixels, so it takes the very encoder to tell.
        forward, backward = resaving_error(second, first), resaving_error(first, second)
        if 4 * min(forward, backward) < max(forward, backward):
            return 1 if forward < backward else -1
    if max(own, other) < GOOD_FIT:
        # Where much coarser steps kept all that the finer ones did, there was no more to keep.
        return int(np.sign(coarser if abs(coarser) > 1 else own - other))
    return int(other < GOOD_FIT) - int(own < GOOD_FIT)


class _Sharpness(NamedTuple):
    coarse: float = 1  # the share of the small picture's coarser waves that the large one has
    fine: float = np.inf  # and that of its finest
    lacking: float = 0  # the levels of those finest waves that the large one lacks
    beyond: float = np.inf  # the strength of the large one's waves just beyond them, against those within


def _sharpness(large: Raster, small: Raster, spot: Spot) -> _Sharpness:
    sides = np.minimum(small.size, PATCH)
    corner = np.clip(np.multiply(spot, small.size) - sides / 2, 0, small.size - sides)
    energies = []
    for raster in (small, large):
        zoom = np.divide(raster.size, small.size)
        (left, top), (width, height) = (corner * zoom).astype(int), (sides * zoom).astype(int) // 2 * 2
        if min(width, height) < BLOCK:
            return _Sharpness()
        waves = cv2.dct(gray_of(raster.pixels[top : top + height, left : left + width]).astype(np.float32))
        # Each wave's frequency, where 1 is the finest that the small picture can hold.
        frequency = np.maximum.outer(np.arange(height) / sides[1], np.arange(width) / sides[0])
        bands = np.digitize(frequency, (0.2, 0.5, 0.6, 1))
        energies.append(np.bincount(bands.ravel(), np.square(waves).ravel(), 5) / waves.size + 1e-6)
    _, coarse, _, fine, _ = np.sqrt(energies[1] / energies[0]).tolist()
    within, beyond = (waves[(frequency >= low) & (frequency < low + 0.25)] for low in (0.6, 1))
    lacking = float(np.sqrt(max(energies[0][3] - energies[1][3], 0)))
    return _Sharpness(
        coarse, fine, lacking, float(beyond.std() / (within.std() + 1e-3)) if beyond.size else 0
    )
