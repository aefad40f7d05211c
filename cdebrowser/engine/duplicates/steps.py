"""What the steps of a JPEG tell about where it came from.

A JPEG made from a picture holds that picture's DCT waves, each rounded to a step. So the source's waves lie
within half a step of the JPEG's, and are spread evenly there. A picture made from the JPEG instead has waves
that sit right on the JPEG's, or stray beyond half a step.
"""

import io
import math
from functools import cache

import cv2
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.duplicates.raster import BLOCK, Raster, gray_of

PATCH = 96  # pixels along the side of the sample
ON_THE_STEPS = 0.17  # the mean distance from a step, in steps; by chance it is a quarter
FILTERS = (Image.Resampling.BICUBIC, Image.Resampling.LANCZOS, Image.Resampling.BILINEAR)
_UNDO = (0, 1, 2, 3, 4, 6, 5, 7)  # for each turn, the one that takes it back
_COARSE_WAVES = [1, 2, 3, 8, 9, 10, 16, 17, 24]
_DCT = cv2.dct(np.eye(BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS).T
_BLOCK_DCT = np.kron(_DCT, _DCT).T

Box = tuple[int, int, int, int]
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
    as_stored = _UNDO[child.turn]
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


def _patch_at(raster: Raster, spot: Spot) -> Box:
    """A box of whole blocks."""
    spans = []
    for side, start, at in zip(raster.size, raster.grid, spot, strict=True):
        blocks, wanted = (side - start) // BLOCK, PATCH // BLOCK
        first = max(0, min(round(at * blocks - wanted / 2), blocks - wanted))
        spans.append((start + BLOCK * first, start + BLOCK * min(first + wanted, blocks)))
    (left, right), (top, bottom) = spans
    return left, top, right, bottom


def _predicted(own: Floats, child: Raster, parent: Raster, box: Box) -> Floats:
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


def block_waves(gray: Floats) -> Floats:
    rows, columns = (side // BLOCK for side in gray.shape)
    blocks = gray.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2).reshape(-1, BLOCK * BLOCK)
    waves: Floats = blocks @ _BLOCK_DCT
    return waves
