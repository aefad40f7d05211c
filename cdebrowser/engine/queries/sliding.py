"""Slide a part, at every size, over the tiny gray copies of many pictures at once."""

from typing import NamedTuple

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels

PART_SIDE = 48
SMALLEST_AREA = 0.04  # of the picture

_NOISE = 1.5  # squared gray levels that rounding and compression alone put between two copies
# Pictures are slid over in groups, as if each had the nearest of these shapes.
_WIDE = np.log([1.15, 4 / 3, 3 / 2, 16 / 9, 2.1, 2.5, 3, 3.7, 4.6, 6, 8])
_SHAPES = np.concatenate([-_WIDE[::-1], [0], _WIDE])
_CHUNK = 2048  # pictures at a time, which keeps the work in the processor's cache


class _Strip(NamedTuple):
    """The squared errors of one row of places are `factors @ planes[span] + constants`."""

    span: slice
    factors: Floats
    constants: Floats


class _Template(NamedTuple):
    """The part at one size, in every place."""

    strips: list[_Strip]
    contrast: float  # its variance, as the cells see it
    cells: float  # how many of them it covers


def part_sizes(part_aspect: float, picture_aspect: float, ratio: float) -> list[tuple[float, float]]:
    """The widths and heights that a part can have, as fractions of the picture, from the largest down."""
    shape = part_aspect / picture_aspect
    width, height = min(1, shape), min(1, 1 / shape)
    count = max(1, 1 + round(np.log(width * height / SMALLEST_AREA) / (2 * np.log(ratio))))
    return [(width / ratio**step, height / ratio**step) for step in range(count)]


def best_fit(part: Floats, part_aspect: float, grays: Pixels, aspects: Floats) -> Floats:
    """From 0 to 1, how well the part fits the best place in each of some N × side × side pictures."""
    mean, side = part.mean(), grays.shape[1]
    sums = np.pad((part - mean).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    groups = np.digitize(np.log(aspects), (_SHAPES[1:] + _SHAPES[:-1]) / 2)
    fits = np.empty(len(grays), np.float32)
    for group in np.unique(groups):
        sizes = part_sizes(part_aspect, np.exp(_SHAPES[group]), 1 + 2.4 / side)
        templates = [_template(sums, size, side) for size in sizes]
        members = np.flatnonzero(groups == group)
        for rows in np.split(members, range(_CHUNK, len(members), _CHUNK)):
            # Each row of cells holds its values and then their squares, with the pictures last.
            planes = np.empty((side, 2, side, len(rows)), np.float32)
            planes[:, 0] = cv2.transpose(grays[rows].reshape(len(rows), -1)).reshape(side, side, -1)
            planes[:, 0] -= mean
            np.square(planes[:, 0], out=planes[:, 1])
            evidence = np.max([_evidence(template, planes) for template in templates], axis=0)
            fits[rows] = 1 - np.exp(-np.maximum(evidence, 0) / 12)
    return fits


def _evidence(template: _Template, planes: Floats) -> Floats:
    """How much better than a flat gray the part explains each picture's best window."""
    errors = np.full(planes.shape[-1], np.inf, np.float32)
    for span, factors, constants in template.strips:
        squares = factors @ planes[span].reshape(-1, len(errors))
        squares += constants
        np.minimum(errors, squares.min(axis=0), out=errors)
    left = np.maximum(errors, 0) + _NOISE + 0.01 * template.contrast
    evidence: Floats = template.cells**0.3 * np.log((template.contrast + 30) / left)
    return evidence


def _template(sums: Floats, size: tuple[float, float], side: int) -> _Template:
    (across, x_weights), (down, y_weights) = _cells(size[0], side), _cells(size[1], side)
    height = np.count_nonzero(y_weights, axis=1).max()
    tops = np.minimum((y_weights > 0).argmax(axis=1), side - height)
    band = np.arange(len(tops))[:, None], tops[:, None] + np.arange(height)
    # The part as the picture's cells would see it from each place: y × x × rows × columns.
    seen = down[band].reshape(-1, len(sums)) @ sums @ across.reshape(-1, len(sums)).T
    seen = seen.reshape(len(tops), height, -1, side).transpose(0, 2, 1, 3)
    weights = y_weights[band][:, None, :, None] * x_weights[:, None]
    weighted = weights * seen
    factors = np.stack([-2 * weighted, weights], axis=3).reshape(*seen.shape[:2], -1)
    constants = np.einsum("yxrc,yxrc->yx", weighted, seen)[..., None]
    strips = [_Strip(slice(top, top + height), factors[y], constants[y]) for y, top in enumerate(tops)]
    cells = max(1, size[0] * side - 0.7) * max(1, size[1] * side - 0.7)
    return _Template(strips, float(constants[0, 0, 0] - weighted[0, 0].sum() ** 2), cells)


def _cells(length: float, side: int) -> tuple[Floats, Floats]:
    """Along one axis, for each place of the part: what each cell sees of it, and how much that cell counts.

    The first is places × cells × (PART_SIDE + 1), and turns running sums of the part into means.
    """
    extent = length * side
    starts = np.linspace(0, side - extent, 1 + int(np.ceil(2 * (side - extent))))
    edges = np.clip((np.arange(side + 1) - starts[:, None]) / extent, 0, 1) * PART_SIDE
    edges = edges.astype(np.float32)
    reads = np.maximum(0, 1 - np.abs(edges[..., None] - np.arange(PART_SIDE + 1, dtype=np.float32)))
    widths = np.diff(edges)
    # A cell that the part covers only partly shows other things too.
    inside = (widths / widths.max(axis=1, keepdims=True)) ** 8
    inside[inside < 0.1] = 0
    means = np.diff(reads, axis=1) / np.maximum(widths, 1e-3)[..., None]
    return means, inside / inside.sum(axis=1, keepdims=True)
