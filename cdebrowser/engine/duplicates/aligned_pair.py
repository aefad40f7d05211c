"""Two full pictures laid over each other, so that what they share can be compared pixel by pixel."""

from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.duplicates.alignment import TURNS, square_to_pixels
from cdebrowser.engine.duplicates.raster import Raster, gray_of, resized
from cdebrowser.engine.duplicates.registration import Fit, shared_window, warp

ONE_FRAME = 0.0025  # the share of a side by which aligning thumbnails can err
REFINING_SIDE = 700


@dataclass(frozen=True)
class AlignedPair:
    first: Raster
    second: Raster  # in the first's frame
    box: tuple[
        float, float, float, float
    ]  # what both show: left, top, right, bottom as fractions of the first
    warped: bool

    @classmethod
    def of(
        cls, first: Raster, second: Raster, fit: Fit, long_side: int, *, refine: bool
    ) -> "AlignedPair | None":
        """At the size of the smaller, and at most `long_side`.

        `refine` aligns them more finely than `fit`.
        """
        second, placement = second.turned(fit.turn), np.linalg.inv(TURNS[fit.turn]) @ fit.placement
        zoom = np.sqrt(second.area / first.area * abs(np.linalg.det(placement)))
        scale = min(1, zoom, long_side / max(first.size))
        if fit.drift < ONE_FRAME:
            first = _scaled(first, second.size if scale == zoom < 1 else _size_at(first, scale))
            return cls(first, _scaled(second, first.size), (0, 0, 1, 1), warped=False)
        one, other = (resized(a.pixels, _size_at(a, b)) for a, b in ((first, scale), (second, scale / zoom)))
        if refine:
            placement = _refined(one, other, placement)
        if (window := shared_window(placement)) is None:
            return None
        to_pixels = square_to_pixels(*one.shape[1::-1])
        corners = (to_pixels @ window @ [[-1, 1], [-1, 1], [1, 1]])[:2] + np.array([2.5, -1.5])
        (left, right), (top, bottom) = np.rint(corners).astype(int).tolist()
        if min(right - left, bottom - top) < 8:
            return None
        matrix = square_to_pixels(*other.shape[1::-1]) @ placement @ np.linalg.inv(to_pixels)
        laid = warp(other, matrix @ [[1, 0, left], [0, 1, top], [0, 0, 1]], right - left, bottom - top)
        height, width = one.shape[:2]
        box = left / width, top / height, right / width, bottom / height
        return cls(Raster(np.ascontiguousarray(one[top:bottom, left:right])), Raster(laid), box, warped=True)


def _size_at(raster: Raster, scale: float) -> tuple[int, int]:
    return max(1, round(raster.size[0] * scale)), max(1, round(raster.size[1] * scale))


def _scaled(raster: Raster, size: tuple[int, int]) -> Raster:
    return raster if size == raster.size else replace(Raster(resized(raster.pixels, size)), palette=False)


def _refined(first: Pixels, second: Pixels, placement: Floats) -> Floats:
    scale = min(1, REFINING_SIDE / max(first.shape))
    one, other = (
        cv2.resize(gray_of(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for pixels in (first, second)
    )
    source, target = square_to_pixels(*one.shape[::-1]), square_to_pixels(*other.shape[::-1])
    matrix = (target @ placement @ np.linalg.inv(source))[:2].astype(np.float32)
    with suppress(cv2.error):  # it does not converge on pictures that differ too much
        until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
        _, found = cv2.findTransformECC(one, other, matrix, cv2.MOTION_AFFINE, until)
        placement = np.linalg.inv(target) @ np.vstack([found, [0, 0, 1]]) @ source
    return placement
