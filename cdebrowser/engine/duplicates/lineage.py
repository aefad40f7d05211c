"""Which of two pictures to keep: the copy that the other was most likely made from, or the better shot.

A JPEG's source has waves that lie within half a step of the JPEG's, and are spread evenly there. A picture
made from the JPEG has waves that sit right on its steps, or stray beyond half a step. This looks at one
detailed patch, and only chooses the keeper: whether a file may go is decided in `rounding`.
"""

import io
import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cdebrowser.engine.core.arrays import Floats, Ints, Pixels
from cdebrowser.engine.duplicates.raster import BLOCK, UNDOING_TURN, Raster, block_waves, gray_of
from cdebrowser.engine.duplicates.rounding import ON_THE_STEPS

# --- What a JPEG's steps tell about where it came from

PATCH = 96  # pixels along the side of the sample
FILTERS = (Image.Resampling.BICUBIC, Image.Resampling.LANCZOS, Image.Resampling.BILINEAR)
_COARSE_WAVES = [1, 2, 3, 8, 9, 10, 16, 17, 24]

Edges = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
Spot = tuple[float, float]  # x and y as fractions of a picture


def misfit(child: Raster, parent: Raster, spot: Spot) -> float:
    """How badly `child` fits having been made from `parent`, judged around `spot`. Near 0 is a good fit."""
    left, top, right, bottom = box = _patch_at(child, spot)
    if min(right - left, bottom - top) < BLOCK:
        return np.inf
    own = gray_of(child.pixels[top:bottom, left:right]).astype(np.float32)
    gap = _predicted(own, child, parent, box) - own
    if not child.tables:
        return float(np.sqrt(np.mean(gap * gap)))
    steps = child.tables[0].ravel()
    kept, errors = np.abs(block_waves(own - 128)) > steps / 2, np.abs(block_waves(gap))
    kept[:, 0] = False
    beyond = errors > steps / 2 + 0.75
    spread = np.sqrt(np.mean((errors**2 / (steps**2 / 12 + 0.1))[kept])) if kept.any() else 1.0
    return float(4 * beyond.sum() / max((kept | beyond).sum(), 1) + abs(math.log(max(spread, 0.01))))


def resaving_error(child: Raster, parent: Raster) -> float:
    """How far the JPEG `child` lies from `parent` saved with its tables.

    It is 0 if libjpeg made it that way.
    """
    as_stored = UNDOING_TURN[child.turn]
    child, parent = child.turned(as_stored), parent.turned(as_stored)
    left, top = (max(0, side // 2 - PATCH) // 16 * 16 for side in child.size)
    box = np.s_[top : top + 2 * PATCH, left : left + 2 * PATCH]
    tables = [table.astype(int).ravel().tolist() for table in child.tables]
    errors = []
    for subsampling in ("4:2:0", "4:4:4"):
        packed = io.BytesIO()
        Image.fromarray(parent.pixels[box]).save(packed, "JPEG", qtables=tables, subsampling=subsampling)
        packed.seek(0)
        again = np.asarray(JpegImageFile(packed))
        errors.append(cv2.norm(again[2:-2, 2:-2], child.pixels[box][2:-2, 2:-2], cv2.NORM_L1) / again.size)
    return min(errors)


def earlier_tables(raster: Raster, spot: Spot) -> tuple[Floats, ...]:
    """The steps of an earlier, coarser saving as a JPEG, if the picture's waves still sit on them."""
    left, top, right, bottom = _patch_at(raster, spot)
    if min(right - left, bottom - top) < BLOCK:
        return ()
    waves = block_waves(gray_of(raster.pixels[top:bottom, left:right]).astype(np.float32))[:, _COARSE_WAVES]
    # Each value counts once, or a few repeated shapes could fit by chance.
    waves = np.sort(np.abs(waves).round(), axis=0)
    waves[1:][np.diff(waves, axis=0) == 0] = 0
    tables = _usual_tables()
    steps = tables[:, 0].reshape(len(tables), 1, -1)[..., _COARSE_WAVES]
    multiples = waves / steps
    kept = multiples > 0.5
    errors = (np.abs(multiples - multiples.round()) * kept).sum(axis=(1, 2)) / (kept.sum(axis=(1, 2)) + 1e-3)
    errors[kept.sum(axis=(1, 2)) < 20] = 1
    if raster.tables:
        errors[steps.sum(axis=(1, 2)) < 1.5 * raster.tables[0].ravel()[_COARSE_WAVES].sum()] = 1
    return tuple(tables[errors.argmin()]) if errors.min() < ON_THE_STEPS else ()


@cache
def _usual_tables() -> Floats:
    """The tables that libjpeg, and with it most programs, gives the qualities 10 to 75."""
    tables = []
    for quality in range(10, 76):
        Image.new("RGB", (BLOCK, BLOCK)).save(packed := io.BytesIO(), "JPEG", quality=quality)
        packed.seek(0)
        tables.append(list(JpegImageFile(packed).quantization.values()))
    return np.array(tables, np.float32).reshape(-1, 2, BLOCK, BLOCK)


def detailed_spot(*rasters: Raster) -> Spot:
    """The x and y, as fractions, of a place with much fine detail in the largest of these."""
    pixels = max(rasters, key=lambda raster: raster.area).pixels
    step = 1 + max(pixels.shape[:2]) // 256
    detail = np.abs(cv2.Laplacian(np.ascontiguousarray(pixels[::step, ::step, 1]), cv2.CV_32F))
    side = max(3, PATCH // step)
    _, _, _, (x, y) = cv2.minMaxLoc(cv2.blur(detail, (side, side), borderType=cv2.BORDER_CONSTANT))
    return (x + 0.5) / detail.shape[1], (y + 0.5) / detail.shape[0]


def detail_count(raster: Raster, spot: Spot) -> int:
    """How many waves outlasted all the compression that the picture has been through."""
    left, top, right, bottom = _patch_at(raster, spot)
    if min(right - left, bottom - top) < BLOCK:
        return 0
    return int(
        (np.abs(block_waves(gray_of(raster.pixels[top:bottom, left:right]).astype(np.float32))) > 2.5).sum()
    )


def _patch_at(raster: Raster, spot: Spot) -> Edges:
    """A box of whole blocks."""
    spans = []
    for side, start, at in zip(raster.size, raster.grid, spot, strict=True):
        blocks, wanted = (side - start) // BLOCK, PATCH // BLOCK
        first = max(0, min(round(at * blocks - wanted / 2), blocks - wanted))
        spans.append((start + BLOCK * first, start + BLOCK * min(first + wanted, blocks)))
    (left, right), (top, bottom) = spans
    return left, top, right, bottom


def _predicted(own: Floats, child: Raster, parent: Raster, box: Edges) -> Floats:
    """The box of the child as the parent gives it, through the mix of the usual filters that fits best."""
    if child.size == parent.size:
        return gray_of(parent.pixels[box[1] : box[3], box[0] : box[2]]).astype(np.float32)
    exact = np.multiply(box, np.tile(np.divide(parent.size, child.size), 2))
    margin = int(3 * max(1, parent.size[0] / child.size[0])) + 1
    left, top = np.maximum(exact[:2].astype(int) - margin, 0).tolist()
    right, bottom = (exact[2:].astype(int) + margin).tolist()
    source = Image.fromarray(gray_of(parent.pixels[top:bottom, left:right]))
    inner = tuple(np.minimum(exact - [left, top, left, top], source.size * 2).tolist())
    base, *others = (
        np.asarray(source.resize(own.shape[::-1], how, inner), np.float32).ravel() for how in FILTERS
    )
    columns, rows = map(_nearest_sources, parent.size, child.size)
    nearest = parent.pixels[np.ix_(rows[box[1] : box[3]], columns[box[0] : box[2]])]
    changes = np.array([*others, gray_of(nearest).ravel()], np.float32) - base
    mix = np.linalg.solve(
        changes @ changes.T + 0.05 * own.size * np.eye(len(changes), dtype=np.float32),
        changes @ (own.ravel() - base),
    )
    predicted: Floats = np.clip(base + mix @ changes, 0, 255).reshape(own.shape)
    return predicted


def _nearest_sources(length: int, resized: int) -> Ints:
    """For each pixel of a resized line, the one that it repeats. Ties fall otherwise in a part of a line."""
    line = Image.fromarray(np.arange(length, dtype=np.int32)[None])
    sources: Ints = np.asarray(line.resize((resized, 1), Image.Resampling.NEAREST))[0]
    return sources


# --- The better of two copies

SAME_PIXELS = 0.6  # levels by which two decoders or two runs of a filter differ, as a root mean square
GOOD_FIT = 1.15  # a JPEG's misfit with its true source stays below this, even where black or white cut it off
CLOSE_FIT = 0.7  # asked for where a wrong answer would cost more
# The misfit of an enlargement with another saving of its source is often below the first, mostly below the
# second, and hardly ever above the third.
NEAR_FIT, FAR_FIT, NO_FIT = 1.6, 3.0, 5.5
SOFTENED = 0.8  # against the coarser waves, enlarging often leaves less than this of the finest ones
EXACT_FIT = 0.4  # a file that fits another this well was made from it
FEWEST_WAVES = 200  # a sample has 144 blocks, each with one wave for its mean
DETAIL_MARGIN = 1.05  # counts of waves that differ by less are equal

ENLARGED = "the other is only an enlargement"
SAVED, _CONVERTED = "the other was saved from it", "the other was converted from it"


class Lead(NamedTuple):
    """Which of two pictures is the better one to keep."""

    winner: int  # 1 for the first, -1 for the second, 0 for neither
    reason: str = ""
    certain: bool = True  # False where the camera's tags should count for more

    def flipped(self) -> "Lead":
        return self._replace(winner=-self.winner)


def favoring(first: float, second: float, reason: str, *, certain: bool = True) -> Lead:
    """The lead of whichever has the greater value, or has what the other lacks."""
    if first == second:
        return Lead(0)
    return Lead(1 if first > second else -1, reason, certain)


def better_copy(first: Raster, second: Raster) -> Lead:
    """Of two proved copies, turned alike."""
    if first.size == second.size and not cv2.norm(first.pixels, second.pixels, cv2.NORM_INF):
        # Only the file that the pixels were decoded from can hold them exactly and yet be lossy.
        if first.lossless != second.lossless:
            return favoring(not first.lossless, not second.lossless, _CONVERTED)
        return favoring(not first.palette, not second.palette, "not limited to a palette", certain=False)
    spot = detailed_spot(first, second)
    if first.size == second.size:
        return _less_compressed(first, second, spot)
    if first.area > second.area:
        return more_detail(first, second, spot)
    return more_detail(second, first, spot).flipped()


def more_detail(large: Raster, small: Raster, spot: Spot) -> Lead:
    """The large one, unless the small one explains all of it."""
    up = misfit(large, small, spot)
    if up > NO_FIT or detail_count(large, spot) < FEWEST_WAVES:  # anything explains a blank
        return Lead(1, "more detail")
    if up < (CLOSE_FIT if large.tables else SAME_PIXELS):
        return Lead(-1, ENLARGED)
    down = misfit(small, large, spot)
    coarse, fine = _detail_kept(large, small, spot)
    if down < min(up, EXACT_FIT):
        return Lead(1, "more detail", certain=up > FAR_FIT or fine > 1.05)
    if large.tables and small.tables:
        explained = up < min(NEAR_FIT, down + 0.5) and fine < 1.1
    else:
        explained = up < NEAR_FIT and fine < 0.95 and coarse > 0.93  # sharpening strengthens coarse waves too
    if explained or (up < FAR_FIT and fine < SOFTENED * min(coarse, 1)):
        return Lead(-1, ENLARGED, certain=False)
    return Lead(1, "more detail", certain=up > FAR_FIT or fine > 1.05)


def either_explains_the_other(first: Raster, second: Raster) -> bool:
    """Whether either explains all of the other, which two exposures with their own noise never do."""
    spot, pairs = detailed_spot(first, second), ((first, second), (second, first))
    return any(misfit(one, other, spot) < (GOOD_FIT if one.tables else SAME_PIXELS) for one, other in pairs)


def _less_compressed(first: Raster, second: Raster, spot: Spot) -> Lead:
    if first.palette != second.palette:
        return favoring(not first.palette, not second.palette, "more colors")
    if (lead := _saved_from(first, second, spot)).winner:
        return lead
    both_ways = (1, first, second), (-1, second, first)
    for sign, one, other in both_ways:
        earlier = earlier_tables(other, spot)
        if earlier and misfit(replace(other, tables=earlier), one, spot) < GOOD_FIT:
            return Lead(sign, SAVED)
    for sign, one, other in both_ways:
        if other.exact and not one.exact and misfit(other, one, spot) < SAME_PIXELS:
            return Lead(sign, _CONVERTED)
        if one.exact and not (other.exact or other.tables):
            return Lead(sign, "saved without loss")
    if bool(first.tables) != bool(second.tables) and not (first.exact or second.exact):
        # The JPEG was not made from the other file, so most likely that one was made from it.
        return Lead(1 if first.tables else -1, "less compressed", certain=False)
    own, its = detail_count(first, spot), detail_count(second, spot)
    if max(own, its) <= DETAIL_MARGIN * min(own, its):
        return Lead(0)
    return favoring(own, its, "less compressed", certain=False)


def _saved_from(first: Raster, second: Raster, spot: Spot) -> Lead:
    """The one from which the other, a JPEG, was made, if that shows."""
    own, other = (misfit(a, b, spot) if a.tables else np.inf for a, b in ((first, second), (second, first)))
    if not (first.tables and second.tables):
        # The loss of another codec can pass for the JPEG's own, so the fit must then be closer.
        limit = GOOD_FIT if first.lossless or second.lossless else CLOSE_FIT
        return favoring(other < limit, own < limit, SAVED)
    coarser = np.log2(first.tables[0].sum() / second.tables[0].sum())
    if abs(coarser) <= 1 and (min(own, other) > CLOSE_FIT or max(own, other) < GOOD_FIT):
        # Saving again with like steps changes only a few pixels, so it takes the very encoder to tell.
        forward, backward = resaving_error(second, first), resaving_error(first, second)
        if 4 * min(forward, backward) < max(forward, backward):
            return favoring(backward, forward, SAVED)
    if max(own, other) < GOOD_FIT:
        # Where much coarser steps kept all that the finer ones did, there was no more to keep.
        return favoring(coarser, 0, SAVED) if abs(coarser) > 1 else favoring(own, other, SAVED)
    return favoring(other < GOOD_FIT, own < GOOD_FIT, SAVED)


def _detail_kept(large: Raster, small: Raster, spot: Spot) -> tuple[float, float]:
    """The shares of the small picture's coarser waves, and of its finest, that the large one has."""
    sides = np.minimum(small.size, PATCH)
    corner = np.clip(np.multiply(spot, small.size) - sides / 2, 0, small.size - sides)
    energies = []
    for raster in (small, large):
        zoom = np.divide(raster.size, small.size)
        (left, top), (width, height) = (corner * zoom).astype(int), (sides * zoom).astype(int) // 2 * 2
        if min(width, height) < BLOCK:
            return 1, np.inf
        waves = cv2.dct(gray_of(raster.pixels[top : top + height, left : left + width]).astype(np.float32))
        # Each wave's frequency, where 1 is the finest that the small picture can hold.
        frequency = np.maximum.outer(np.arange(height) / sides[1], np.arange(width) / sides[0])
        bands = np.digitize(frequency, (0.2, 0.5, 0.6, 1))
        energies.append(np.bincount(bands.ravel(), np.square(waves).ravel(), 5) / waves.size + 1e-6)
    _, coarse, _, fine, _ = np.sqrt(energies[1] / energies[0]).tolist()
    return coarse, fine


# --- The better of two similar shots

QUALITY_SIDE = 1024  # shake and missed focus show at this size, and most of a sensor's noise does not


class Quality(NamedTuple):
    """What tells the frames of a burst or a bracket apart."""

    sharpness: float  # the strength of its fine edges, as a share of its whole contrast
    exposure: float  # 1 for middle tones all over, 0 for pure black or white

    @classmethod
    def of(cls, pixels: Pixels) -> "Quality":
        gray = gray_of(pixels).astype(np.float32) / 255
        edges = cv2.GaussianBlur(gray, (0, 0), 0.8) - cv2.GaussianBlur(gray, (0, 0), 1.6)
        sharpness = edges.std() / (gray.std() + 1 / 255)
        return cls(float(sharpness), float(np.mean(4 * gray * (1 - gray))))

    @property
    def merit(self) -> float:
        return self.sharpness * self.exposure
