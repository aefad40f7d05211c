"""A few measures of each 8×8 cell, and how they vary together over the picture.

The logarithm of their covariance matrix can be compared like any vector (the log-Euclidean metric).
"""

from functools import cache, lru_cache

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Mask, Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion.pyramid import LEVELS, focus, lumas, pyramid

_SCALES = LEVELS - 1
# The rows of `_measures`: five of texture at each scale and the lightness; two of place; the rest of color.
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
    values, weights = _measures(picture)[:_GRAY], focus(*shape)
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


def _measures(picture: Picture) -> Floats:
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
    values, weights = _measures(picture), focus(*picture.derive(pyramid)[-1].shape[:2])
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
