"""Where light, dark and edges lie. Left and right are averaged, so that a mirror changes nothing."""

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion.pyramid import lumas

_GRID = 4
_DIRECTIONS = 8
_SIDE = 8
EDGE_PLACES = _GRID**2 * _DIRECTIONS // 2
LIGHT_PLACES = _SIDE**2 // 2


def edge_layout(picture: Picture) -> Floats:
    """How much of the picture's edges point each way in each window of a grid."""
    luma = picture.derive(lumas)[1]
    across, down = (slope.astype(np.float32) for slope in cv2.spatialGradient(luma))
    strength, angle = cv2.cartToPolar(across, down)
    direction = np.rint(angle * (_DIRECTIONS / (2 * np.pi))).astype(np.intp) & (_DIRECTIONS - 1)
    rows, columns = (np.arange(side) * _GRID // side for side in luma.shape)
    direction += (rows[:, None] * _GRID + columns) * _DIRECTIONS
    sums = np.bincount(direction.ravel(), np.sqrt(strength).ravel(), 2 * EDGE_PLACES)
    sums = sums.reshape(_GRID, _GRID, _DIRECTIONS)
    mirrored = sums[:, ::-1, _DIRECTIONS // 2 - np.arange(_DIRECTIONS)]
    shares: Floats = np.sqrt((sums + mirrored)[:, : _GRID // 2].ravel() / (sums.sum() + 0.15 * luma.size))
    return shares


def light_layout(picture: Picture) -> Floats:
    """The lightness of each window of a grid, from 0 to 1."""
    luma = picture.derive(lumas)[-1].astype(np.float32)
    grid = cv2.resize(luma, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray((grid + grid[:, ::-1])[:, : _SIDE // 2].ravel() / 510)


def light_grid(picture: Picture) -> Floats:
    return _both_halves(light_layout(picture).reshape(_SIDE, -1))


def edge_grid(picture: Picture) -> Floats:
    """Rows × columns × the strength of upright, rising, level and falling edges."""
    left = np.square(edge_layout(picture)).reshape(_GRID, -1, 2, _DIRECTIONS // 2).sum(axis=2)
    return np.asarray(np.sqrt(np.hstack([left, left[:, ::-1, [0, 3, 2, 1]]])))


def by_window(edge_terms: Floats, light_terms: Floats) -> Floats:
    """One term for each value of the two layouts, added up for each window of the edges' grid."""
    step = _SIDE // _GRID
    lights = light_terms.reshape(_GRID, step, -1, step).sum(axis=(1, 3))
    return _both_halves(edge_terms.reshape(_GRID, -1, _DIRECTIONS).sum(axis=2) + lights)


def _both_halves(left: Floats) -> Floats:
    return np.hstack([left, left[:, ::-1]])
