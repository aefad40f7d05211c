"""Slide a part, at every size, over the tiny gray copies of many pictures at once."""

import numpy as np

from cdebrowser.engine.arrays import Floats, Pixels

PART_SIDE = 64
SMALLEST_AREA = 0.04  # of the picture

_NOISE = 1.5  # squared gray levels that rounding and compression alone put between two copies
_ASPECT_STEP = 0.08  # pictures whose aspects differ by less, as a logarithm, are slid over together


def part_sizes(part_aspect: float, picture_aspect: float, ratio: float) -> list[tuple[float, float]]:
    """The widths and heights that a part can have, as fractions of the picture, from the largest down."""
    shape = part_aspect / picture_aspect
    width, height = min(1, shape), min(1, 1 / shape)
    count = max(1, 1 + round(np.log(width * height / SMALLEST_AREA) / (2 * np.log(ratio))))
    return [(width / ratio**step, height / ratio**step) for step in range(count)]


def best_fit(part: Floats, part_aspect: float, grays: Pixels, aspects: Floats) -> Floats:
    """From 0 to 1, how well the part fits the best place in each of some N × side × side pictures."""
    sums = np.pad((part - part.mean()).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    groups = np.rint(np.log(aspects.astype(float) * 0.75) / _ASPECT_STEP)
    fits = np.empty(len(grays), np.float32)
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        sizes = part_sizes(part_aspect, np.exp(group * _ASPECT_STEP) / 0.75, 1 + 2.4 / grays.shape[1])
        cells = np.moveaxis(grays[rows], 0, 2).astype(np.float32, order="C") - part.mean()
        planes = np.stack([cells, cells * cells], axis=1)
        evidence = np.max([_evidence(sums, planes, size) for size in sizes], axis=0)
        fits[rows] = 1 - np.exp(-np.maximum(evidence, 0) / 12)
    return fits


def _evidence(sums: Floats, planes: Floats, size: tuple[float, float]) -> Floats:
    """How much better than a flat gray the part explains each picture's best window of one size."""
    side = len(planes)
    (across, x_inside), (down, y_inside) = _cells(size[0], side), _cells(size[1], side)
    # The part as the picture's cells would see it from each place: y × x × rows × columns.
    seen = (down.reshape(-1, len(sums)) @ sums @ across.reshape(-1, len(sums)).T).reshape(
        len(down), side, -1, side
    )
    errors = np.full(planes.shape[-1], np.inf, np.float32)
    for view, inside in zip(seen, y_inside, strict=True):
        rows = np.flatnonzero(inside)
        span = slice(rows[0], rows[-1] + 1)
        values = view[span].transpose(1, 0, 2)
        weights = inside[span, None] * x_inside[:, None]
        weighted = weights * values
        factors = np.stack([-2 * weighted, weights], axis=2).reshape(len(values), -1)
        squares = factors @ planes[span].reshape(-1, len(errors))
        squares += (weighted * values).sum(axis=(1, 2))[:, None]
        np.minimum(errors, squares.min(axis=0), out=errors)
    contrast = (weighted[0] * values[0]).sum() - weighted[0].sum() ** 2
    count = max(1, size[0] * side - 0.7) * max(1, size[1] * side - 0.7)
    evidence: Floats = count**0.3 * np.log(
        (contrast + 30) / (np.maximum(errors, 0) + _NOISE + 0.01 * contrast)
    )
    return evidence


def _cells(length: float, side: int) -> tuple[Floats, Floats]:
    """Along one axis, for each place of the part: what each cell sees of it, and how much that cell counts.

    The first is places × cells × (PART_SIDE + 1), and turns running sums of the part into means.
    """
    extent = length * side
    starts = np.linspace(0, side - extent, 1 + int(np.ceil(2 * (side - extent))))
    edges = np.clip((np.arange(side + 1) - starts[:, None]) / extent, 0, 1) * PART_SIDE
    reads = np.maximum(0, 1 - np.abs(edges[..., None] - np.arange(PART_SIDE + 1)))
    widths = np.diff(edges)
    # A cell that the part covers only partly shows other things too.
    inside = (widths / widths.max(axis=1, keepdims=True)) ** 8
    inside[inside < 0.1] = 0
    means = np.diff(reads, axis=1) / np.maximum(widths, 1e-3)[..., None]
    return means.astype(np.float32), (inside / inside.sum(axis=1, keepdims=True)).astype(np.float32)
