"""What fusion measures of a picture: colors, covariances of cells, layout and patterns.

All of it comes from a pyramid of a standard size, so that a resized copy has the same textures.
"""

import math
from functools import cache, lru_cache

import cv2
import numpy as np

from cdebrowser.engine.color.bins import BINS
from cdebrowser.engine.color.entropy import entropy
from cdebrowser.engine.color.rings import RingCounts, pixel_counts, ring_shares
from cdebrowser.engine.core.arrays import Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.picture import Picture

_PYRAMID_LEVELS = 4
_LONG_SIDE = 256
_STEP = 16  # sides that halve evenly keep every level mirror-symmetric
_FOCUS = 0.6  # the deviation of the weights, where the picture runs from −1 to 1


def pyramid(picture: Picture) -> list[Pixels]:
    """Y, Cr and Cb at full size, a half, a quarter and an eighth."""
    scale = _LONG_SIDE / max(picture.width, picture.height)
    size = [_STEP * max(2, round(side * scale / _STEP)) for side in (picture.width, picture.height)]
    levels = [cv2.cvtColor(cv2.resize(picture.pixels, size), cv2.COLOR_RGB2YCrCb)]
    while len(levels) < _PYRAMID_LEVELS:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return [np.asarray(level, np.uint8) for level in levels]


def lumas(picture: Picture) -> list[Pixels]:
    return [np.asarray(cv2.extractChannel(level, 0), np.uint8) for level in picture.derive(pyramid)]


@lru_cache(maxsize=32)
def focus(height: int, width: int) -> Floats:
    """A weight for each pixel, adding up to 1. The middle weighs most, since a subject tends to lie there."""
    squares = np.linspace(-1, 1, height)[:, None] ** 2 + np.linspace(-1, 1, width) ** 2
    weights = np.exp(-squares.ravel() / (2 * _FOCUS**2))
    return np.asarray(weights / weights.sum(), np.float32)


# Which colors a picture has, how they meet and how they are spread.

HSV = BINS["hsv81"]
# Shares are raised to these, so that a small area counts beside a large one.
COLOR_POWER, DETAIL_POWER = 0.25, 0.35

_RINGS = RingCounts()
_TINT_LEVELS = (6, 11, 11)  # of Y, Cr and Cb
_BUSY_FROM = 64  # the Sobel response from which a pixel counts fully
_FLAT_WEIGHT = 0.1
_LUMA_STEPS = (5, 15, 41)
_CHROMA_STEPS = (2, 4, 11)
_STEP_LEVELS = 2 * len(_LUMA_STEPS) + 1
TINTS = math.prod(_TINT_LEVELS)
EDGE_KINDS = (_STEP_LEVELS**3 + 1) // 2
# Each kind's largest step in Y, Cr or Cb, from 0 for no change.
EDGE_STEPS = np.abs(np.indices((_STEP_LEVELS,) * 3) - len(_LUMA_STEPS)).max(axis=0).ravel()[:EDGE_KINDS]
SHADING, OUTLINES = (1, 2), (3,)


def tints(picture: Picture) -> Floats:
    """A fine color histogram in which plain areas count less, lest a backdrop hide the subject."""
    luma = picture.derive(lumas)[1]
    across, down = cv2.spatialGradient(luma)
    slope = cv2.magnitude(across.astype(np.float32), down.astype(np.float32))
    weights = np.clip(slope.ravel() / _BUSY_FROM, _FLAT_WEIGHT, 1) * focus(*luma.shape)
    counts = np.bincount(tint_map(picture).ravel(), weights, TINTS)
    shares: Floats = counts**COLOR_POWER
    return shares


def tint_map(picture: Picture) -> Ints:
    return _tint_of(picture.derive(pyramid)[1])


def color_edges(picture: Picture) -> Floats:
    """A histogram of the changes in Y, Cr and Cb between nearby pixels, whichever way they are read."""
    level = picture.derive(pyramid)[1].astype(np.int16)
    counts = np.zeros(_STEP_LEVELS**3)
    for change in (level[2:] - level[:-2], level[:, 2:] - level[:, :-2]):
        steps = cv2.LUT(cv2.convertScaleAbs(change.clip(-127, 127), beta=128), _step_table())
        found = cv2.calcHist([steps], [0, 1, 2], None, [_STEP_LEVELS] * 3, [0, _STEP_LEVELS] * 3)
        counts += found.ravel()
    shares: Floats = ((counts + counts[::-1])[:EDGE_KINDS] / (2 * counts.sum())) ** DETAIL_POWER
    return shares


def ring_entropies(picture: Picture) -> Floats:
    """CDE·h^¼ for each HSV bin."""
    records = _RINGS.extract(picture)
    values = np.zeros(HSV.count)
    values[records["bin"]] = entropy(ring_shares(records))
    weighted: Floats = values * picture.derive(_bin_weights)
    return weighted


def window_entropies(picture: Picture) -> Floats:
    """CSE·h^¼ for each HSV bin, on 3×3 windows."""
    places = HSV.of(picture) + _window_starts(picture.height, picture.width)
    counts = np.bincount(places.ravel(), minlength=9 * HSV.count).reshape(9, -1).T
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    weighted: Floats = entropy(shares) * picture.derive(_bin_weights)
    return weighted


@cache
def tint_bins() -> Floats:
    """How much of each tint lies in each HSV bin."""
    steps = np.arange(0, 256, 5, dtype=np.uint8)
    cube = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(len(steps), -1, 3)
    found = _tint_of(np.asarray(cv2.cvtColor(cube, cv2.COLOR_RGB2YCrCb), np.uint8)).astype(np.intp)
    pairs = (found * HSV.count + HSV.assign(cube)).ravel()
    overlap = np.bincount(pairs, minlength=TINTS * HSV.count).reshape(-1, HSV.count)
    shares: Floats = overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1)
    return shares


def _bin_weights(picture: Picture) -> Floats:
    """h^¼ for each HSV bin."""
    records = _RINGS.extract(picture)
    weights = np.zeros(HSV.count)
    weights[records["bin"]] = (pixel_counts(records) / (picture.height * picture.width)) ** COLOR_POWER
    return weights


def _tint_of(tones: Pixels) -> Ints:
    luma, red, blue = cv2.split(cv2.LUT(tones, _tint_table()))
    return np.asarray(luma + red + blue, np.uint16)


@cache
def _tint_table() -> Ints:
    """What each of Y, Cr and Cb adds to the number of a tint. Steps are finer near gray."""
    lights, chromas, _ = _TINT_LEVELS
    values = np.arange(256)
    chroma = np.clip((np.arcsinh((values - 128) / 10) / 2.8 + 1) / 2 * chromas, 0, chromas - 1).astype(int)
    return np.dstack([values * lights // 256 * chromas**2, chroma * chromas, chroma]).astype(np.uint16)


@cache
def _step_table() -> Pixels:
    change = np.arange(256) - 128
    sizes = [np.digitize(abs(change), steps) for steps in (_LUMA_STEPS, _CHROMA_STEPS, _CHROMA_STEPS)]
    return np.asarray(np.dstack(sizes * np.sign(change)) + _STEP_LEVELS // 2, np.uint8)


@lru_cache(maxsize=8)
def _window_starts(height: int, width: int) -> Ints:
    """Windows are cut at the centers of pixels, which unlike CSE's own cuts is the same in a mirror."""
    rows, columns = ((2 * np.arange(side) + 1) * 3 // (2 * side) for side in (height, width))
    starts: Ints = (3 * rows[:, None] + columns) * HSV.count
    return starts


# A few measures of each 8×8 cell, and how they vary together over the picture. The logarithm of their
# covariance matrix can be compared like any vector (the log-Euclidean metric).

_SCALES = _PYRAMID_LEVELS - 1
# `_cell_measures` has five rows of texture at each scale, one of lightness, two of place, and then color.
_TEXTURE = 5 * _SCALES + 1
_GRAY = _TEXTURE + 2
_ALL = _GRAY + 2 * _SCALES + 2
_RIDGE = 0.01  # keeps the logarithm finite where a measure is constant
_TYPICAL_VARIANCE = 0.1  # centers the stored values on 0
_RESPONSE_UNITS = np.array([[8], [8], [11], [8], [8]], np.float32)

TEXTURE_PAIRS = _TEXTURE * (_TEXTURE + 1) // 2
PLACE_PAIRS = _GRAY * (_GRAY + 1) // 2 - TEXTURE_PAIRS
COLOR_PAIRS = _ALL * (_ALL + 1) // 2 - PLACE_PAIRS - TEXTURE_PAIRS


def texture_covariance(picture: Picture) -> Floats:
    return picture.derive(_gray_logarithm)[:TEXTURE_PAIRS]


def place_covariance(picture: Picture) -> Floats:
    return picture.derive(_gray_logarithm)[TEXTURE_PAIRS:]


def color_covariance(picture: Picture) -> Floats:
    return _logarithm(picture.derive(_covariance))[-COLOR_PAIRS:]


def texture_influence(picture: Picture, slopes: Floats) -> Floats:
    """For each cell, how fast `slopes @ texture_covariance` rises as the cell takes weight from the rest."""
    shape = picture.derive(pyramid)[-1].shape[:2]
    values, weights = _cell_measures(picture)[:_GRAY], focus(*shape)
    lower, scale = _triangle(_GRAY)
    by_entry = np.zeros((_GRAY, _GRAY))
    by_entry[lower] = np.pad(slopes, (0, PLACE_PAIRS)) * scale
    # The derivative of a matrix logarithm, by the formula of Daleckii and Krein.
    variances, axes = np.linalg.eigh(picture.derive(_covariance)[:_GRAY, :_GRAY])
    gaps = variances[:, None] - variances
    ratios = np.log(variances[:, None] / variances) / np.where(np.abs(gaps) > 1e-9, gaps, np.nan)
    form = np.where(np.isnan(ratios), 1 / variances, ratios) * (axes.T @ (by_entry + by_entry.T) @ axes) / 2
    along = axes.T @ (values - (values @ weights)[:, None])
    influence = np.einsum("ic,ij,jc->c", along, form, along, optimize=True)
    return np.asarray(influence - influence @ weights, np.float32).reshape(shape)


def textured(picture: Picture) -> Floats:
    """For each cell, from 0 where it is flat to 1 where it slopes by a level or more from pixel to pixel."""
    height, width = picture.derive(pyramid)[-1].shape[:2]
    _, _, steepest, _, _ = _texture(picture.derive(lumas)[0], width)
    return np.asarray(steepest.clip(0, 1).reshape(height, width))


def _cell_measures(picture: Picture) -> Floats:
    """One row per measure and one column per cell. A mirror only reorders the columns."""
    *levels, cells = picture.derive(pyramid)
    height, width = cells.shape[:2]
    texture = np.vstack([_texture(luma, width) for luma in picture.derive(lumas)[:_SCALES]])
    color_change = np.vstack([_color_change(level, width) for level in levels])
    tones = cells.reshape(-1, 3).T.astype(np.float32)
    gray = [np.log1p(texture), tones[:1] / 50, _places(height, width)]
    return np.vstack([*gray, np.log1p(color_change), np.arcsinh((tones[1:] - 128) / 10)])


def _texture(luma: Pixels, columns: int) -> Floats:
    """Each cell's mean slope across, down and along the steeper of the two; its dips; its peaks."""
    across, down = cv2.spatialGradient(luma)
    curve = np.asarray(cv2.Laplacian(luma, cv2.CV_16S, scale=2), np.int16)
    responses = np.empty((5, *luma.shape), np.int16)
    np.abs(across, out=responses[0])
    np.abs(down, out=responses[1])
    np.maximum(responses[0], responses[1], out=responses[2])
    np.maximum(curve, 0, out=responses[3])
    np.subtract(responses[3], curve, out=responses[4])
    return _shrunk(responses.reshape(-1, luma.shape[1]), columns).reshape(5, -1) / _RESPONSE_UNITS


def _color_change(level: Pixels, columns: int) -> Floats:
    """Each cell's mean change in Cr and in Cb."""
    padded = cv2.copyMakeBorder(level, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
    down, across = (
        cv2.absdiff(padded[2:, 1:-1], padded[:-2, 1:-1]),
        cv2.absdiff(padded[1:-1, 2:], padded[1:-1, :-2]),
    )
    sixteenths = cv2.add(down, across) * np.int16(16)  # halving rounds to whole numbers
    return _shrunk(sixteenths, columns).reshape(-1, 3).T[1:] / 16


def _shrunk(values: cv2.typing.MatLike, width: int) -> Floats:
    # Halving is several times faster than any other factor.
    while values.shape[1] > width:
        values = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return values.astype(np.float32)


def _covariance(picture: Picture) -> Floats:
    values, weights = _cell_measures(picture), focus(*picture.derive(pyramid)[-1].shape[:2])
    centered = values - (values @ weights)[:, None]
    covariance: Floats = centered * weights @ centered.T + _RIDGE * np.eye(_ALL)
    return covariance


def _gray_logarithm(picture: Picture) -> Floats:
    return _logarithm(picture.derive(_covariance)[:_GRAY, :_GRAY])


def _logarithm(covariance: Floats) -> Floats:
    """The lower triangle, row by row, scaled so that distances are those of the whole matrices."""
    variances, axes = np.linalg.eigh(covariance)
    lower, scale = _triangle(len(covariance))
    values: Floats = ((axes * np.log(variances / _TYPICAL_VARIANCE)) @ axes.T)[lower] * scale
    return values


@cache
def _triangle(size: int) -> tuple[Mask, Floats]:
    lower = np.tri(size, dtype=bool)
    return lower, np.where(np.eye(size, dtype=bool), 1, np.sqrt(2))[lower]


@lru_cache(maxsize=32)
def _places(height: int, width: int) -> Floats:
    """How far down each cell lies, and how far from the middle column."""
    down, across = np.meshgrid(np.linspace(0, 3, height), np.linspace(-2, 2, width), indexing="ij")
    return np.array([down.ravel(), np.abs(across).ravel()], np.float32)


# Where light, dark and edges lie. Left and right are averaged, so that a mirror changes nothing.

_EDGE_GRID = 4
_DIRECTIONS = 8
_LIGHT_GRID = 8
EDGE_PLACES = _EDGE_GRID**2 * _DIRECTIONS // 2
LIGHT_PLACES = _LIGHT_GRID**2 // 2


def edge_layout(picture: Picture) -> Floats:
    """How much of the picture's edges point each way in each window of a grid."""
    luma = picture.derive(lumas)[1]
    across, down = (slope.astype(np.float32) for slope in cv2.spatialGradient(luma))
    strength, angle = cv2.cartToPolar(across, down)
    direction = np.rint(angle * (_DIRECTIONS / (2 * np.pi))).astype(np.intp) & (_DIRECTIONS - 1)
    rows, columns = (np.arange(side) * _EDGE_GRID // side for side in luma.shape)
    direction += (rows[:, None] * _EDGE_GRID + columns) * _DIRECTIONS
    sums = np.bincount(direction.ravel(), np.sqrt(strength).ravel(), 2 * EDGE_PLACES)
    sums = sums.reshape(_EDGE_GRID, _EDGE_GRID, _DIRECTIONS)
    mirrored = sums[:, ::-1, _DIRECTIONS // 2 - np.arange(_DIRECTIONS)]
    shares: Floats = np.sqrt(
        (sums + mirrored)[:, : _EDGE_GRID // 2].ravel() / (sums.sum() + 0.15 * luma.size)
    )
    return shares


def light_layout(picture: Picture) -> Floats:
    """The lightness of each window of a grid, from 0 to 1."""
    luma = picture.derive(lumas)[-1].astype(np.float32)
    grid = cv2.resize(luma, (_LIGHT_GRID, _LIGHT_GRID), interpolation=cv2.INTER_AREA)
    return np.asarray((grid + grid[:, ::-1])[:, : _LIGHT_GRID // 2].ravel() / 510)


def light_grid(picture: Picture) -> Floats:
    return _both_halves(light_layout(picture).reshape(_LIGHT_GRID, -1))


def edge_grid(picture: Picture) -> Floats:
    """Rows × columns × the strength of upright, rising, level and falling edges."""
    left = np.square(edge_layout(picture)).reshape(_EDGE_GRID, -1, 2, _DIRECTIONS // 2).sum(axis=2)
    return np.asarray(np.sqrt(np.hstack([left, left[:, ::-1, [0, 3, 2, 1]]])))


def _both_halves(left: Floats) -> Floats:
    return np.hstack([left, left[:, ::-1]])


# Local ternary patterns: which neighbors of a pixel are clearly lighter, or darker.

PATTERN_KINDS = 144  # of the 256 patterns, once each is joined with its mirror image
_AROUND = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_REACH = 2  # pixels to each neighbor
_MARGIN = 8  # levels by which a neighbor must differ


def patterns(picture: Picture) -> Floats:
    """How often each kind of pattern occurs, of lighter neighbors and then of darker ones."""
    luma = picture.derive(lumas)[0]
    counts = [np.bincount(_pattern_kinds(), _count_lighter(side)) for side in (luma, ~luma)]
    shares: Floats = (np.concatenate(counts) / counts[0].sum()) ** DETAIL_POWER
    return shares


def pattern_influence(picture: Picture, slopes: Floats) -> Floats:
    """For each pixel, how fast `slopes @ patterns` rises as its patterns take a share from the rest."""
    luma, values = picture.derive(lumas)[0], patterns(picture)
    by_kind = (slopes * DETAIL_POWER * np.maximum(values, 1e-3) ** (1 - 1 / DETAIL_POWER)).reshape(2, -1)
    influence = (
        by_kind[0][_pattern_kinds()[_pattern_codes(luma)]]
        + by_kind[1][_pattern_kinds()[_pattern_codes(~luma)]]
    )
    return np.asarray(influence - influence.mean(), np.float32)


def _count_lighter(luma: Pixels) -> Floats:
    return np.asarray(cv2.calcHist([_pattern_codes(luma)], [0], None, [256], [0, 256]), float).ravel()


def _pattern_codes(luma: Pixels) -> Pixels:
    """For each pixel off the border, one bit for each neighbor that is lighter."""
    height, width = (side - 2 * _REACH for side in luma.shape)
    starts = [(_REACH * (1 + down), _REACH * (1 + across)) for down, across in _AROUND]
    limits = np.minimum(luma[_REACH:-_REACH, _REACH:-_REACH], 255 - _MARGIN) + _MARGIN
    codes = np.zeros_like(limits)
    for top, left in reversed(starts):
        codes += codes
        codes += (luma[top : top + height, left : left + width] > limits).view(np.uint8)
    return codes


@cache
def _pattern_kinds() -> Ints:
    codes = np.arange(256)
    mirror = [_AROUND.index((down, -across)) for down, across in _AROUND]
    mirrored = sum((codes >> bit & 1) << place for bit, place in enumerate(mirror))
    return np.unique(np.minimum(codes, mirrored), return_inverse=True)[1]
