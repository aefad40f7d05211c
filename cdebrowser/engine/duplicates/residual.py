"""Where two pictures of one size differ by more than compression and resampling can explain.

Compression errs a little everywhere, and most at edges. A change errs much in one place. So each place's
error is held against the error that is usual for places like it in this very pair, within bounds that the
files set.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.core.cached import cached_property

TILE = 4  # cells along the side of a tile; a cell is 2 pixels in lightness and 4 in color
# Tiles are compared with those of about the same contrast: flat, textured, or with hard edges.
CONTRAST_CLASSES = (6, 24, 64)
USUAL_SHARE = 0.75  # the usual error is the one that this share of a class stays below
FEWEST_TILES = 12  # a class with fewer says nothing about what is usual
OUTLIER = 3.0  # an error so many times the usual one is a change
ROUNDING = 1.5  # levels by which decoders and color conversions disagree
RINGING = 0.028  # the share of an edge's contrast that is lost where its ringing is cut off at black or white
LARGEST_SHIFT = 0.35  # cells; programs place their samples up to half a pixel apart
_SLOPE = np.array([[1, -8, 0, 8, -1]], np.float32) / 12


class Plane:
    """One channel of both pictures, smoothed over about 1.5 pixels, and its differences."""

    def __init__(self, first: Floats, second: Floats, noise: float) -> None:
        """`noise` is the largest error that the files' own compression is expected to leave."""
        self.first, self.second = first, second
        self.noise = noise
        self.gap = _smooth(first - second)

    def allow_for_resampling(self, alternatives: Sequence[Floats] = ()) -> None:
        """Take out of the gap what a shift of under a pixel and a softer or sharper filter explain.

        `alternatives` are the first picture as other filters scale it. Any mix of them is allowed too.
        """
        mean = _smooth((self.first + self.second) / 2)
        across, down = (cv2.filter2D(mean, -1, kernel) for kernel in (_SLOPE, _SLOPE.T))
        x = np.linspace(-1, 1, mean.shape[1], dtype=np.float32)[None]
        y = np.linspace(-1, 1, mean.shape[0], dtype=np.float32)[:, None]
        causes = [across, across * x, down, down * y, cv2.Laplacian(mean, -1)]
        limits = np.array([LARGEST_SHIFT] * len(causes) + [np.inf] * len(alternatives))
        causes += [_smooth(self.first - other) for other in alternatives]
        step = 1 + int(np.sqrt(mean.size) / 250)
        samples = np.array([cause[::step, ::step].ravel() for cause in causes])
        products = samples @ samples.T
        damping = (1 + 1e-4 * products.trace() / len(causes)) * np.eye(len(causes))
        amounts = np.linalg.solve(products + damping, samples @ self.gap[::step, ::step].ravel())
        for cause, amount in zip(causes, np.clip(amounts, -limits, limits).tolist(), strict=True):
            self.gap = np.asarray(cv2.scaleAdd(cause, -amount, self.gap))

    @cached_property
    def errors(self) -> Floats:
        return _tile_maxima(np.abs(self.gap))

    @cached_property
    def contrast(self) -> Floats:
        """What both show in and around each tile. A mark in only one of them adds nothing."""
        return np.minimum(_contrast(self.first), _contrast(self.second))

    def tolerance(self, hidden_loss: float) -> Floats:
        """For each tile.

        `hidden_loss` is how far the usual error may raise it above what the files explain.
        """
        classes = np.searchsorted(CONTRAST_CLASSES, self.contrast)
        usual = np.zeros(len(CONTRAST_CLASSES) + 1, np.float32)
        for index in range(len(usual)):
            if len(errors := self.errors[classes == index]) >= FEWEST_TILES:
                usual[index] = quantile(errors, USUAL_SHARE)
        adapted = np.minimum(OUTLIER * np.maximum.accumulate(usual), self.noise + hidden_loss)
        tolerance: Floats = (ROUNDING + np.maximum(adapted, self.noise))[classes]
        return tolerance + RINGING * self.contrast if hidden_loss else tolerance


def quantile(values: Floats, share: float) -> float:
    rank = int(share * values.size)
    return float(np.partition(values, rank, axis=None)[rank]) if values.size else 0.0


def _smooth(values: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (3, 3), 0.55))


def _tile_maxima(values: Floats) -> Floats:
    widened = cv2.dilate(values, np.ones((TILE, TILE), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(widened[::TILE, ::TILE], np.float32)


def _contrast(values: Floats) -> Floats:
    around = np.ones((3, 3), np.uint8)
    return np.asarray(cv2.dilate(_tile_maxima(values), around) + cv2.dilate(_tile_maxima(-values), around))


def light_plane(gray: NDArray[Any]) -> Floats:
    return np.asarray(cv2.pyrDown(gray.astype(np.float32)))


def planes(pixels: Pixels) -> tuple[Floats, Floats, Floats]:
    """Lightness at half size, and the two color differences at a quarter."""
    light, *colors = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    red, blue = (light_plane(cv2.pyrDown(one)) - 128 for one in colors)
    return light_plane(light), red, blue
