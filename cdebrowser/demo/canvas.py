"""A small painting kit. Positions and lengths are in pixels, with y pointing down."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cdebrowser.imaging import Pixels

Floats = NDArray[np.floating[Any]]
# One RGB color; several, for a gradient from top to bottom; or a small picture to stretch.
Paint = Floats
T = TypeVar("T")

_SUBPIXEL_BITS = 4


def colors(codes: str) -> Floats:
    """Hex codes, separated by spaces, as rows of RGB."""
    return np.frombuffer(bytes.fromhex(codes), np.uint8).reshape(-1, 3).astype(float)


def color(code: str) -> Floats:
    return colors(code).reshape(3)


def mix(a: Floats, b: Floats, share: float | Floats) -> Floats:
    return a + (b - a) * share


WHITE, BLACK = colors("ffffff 000000")


def ellipse(x: float, y: float, rx: float, ry: float) -> Floats:
    angles = np.linspace(0, 2 * np.pi, int(12 + max(rx, ry) / 2), endpoint=False)
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)])


def place(
    outline: ArrayLike, x: float, y: float, scale: float | tuple[float, float], turn: float = 0
) -> Floats:
    """An outline drawn around the origin, scaled, turned and moved to (x, y)."""
    cos, sin = np.cos(turn), np.sin(turn)
    return np.asarray((np.asarray(outline, float) * scale) @ [[cos, sin], [-sin, cos]] + (x, y))


@cache
def leaf(bulge: float = 1.0) -> Floats:
    """From (0, 0) to (1, 0), and 1 wide to each side. A `bulge` above 1 moves the widest part to the tip."""
    along = (1 - np.cos(np.linspace(0, np.pi, 14))) / 2
    across = np.abs(np.sin(np.pi * along**bulge)) ** (0.9 / bulge)
    return np.vstack([np.column_stack([along, across]), np.column_stack([along, -across])[::-1]])


class Canvas:
    def __init__(self, width: int, height: int, random: np.random.Generator) -> None:
        self.width, self.height = width, height
        self.unit = min(width, height) / 100
        self.random = random
        self.pixels: Pixels = np.zeros((height, width, 3), np.uint8)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random.random()

    def count(self, fewest: int, most: int) -> int:
        return int(self.random.integers(fewest, most + 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.count(0, len(choices) - 1)]

    def x(self, low: float = 0, high: float = 1) -> float:
        """A random position between two shares of the width."""
        return self.width * self.between(low, high)

    def y(self, low: float = 0, high: float = 1) -> float:
        return self.height * self.between(low, high)

    def palette(self, *choices: str) -> Floats:
        """One of the color schemes, tinted a little toward another."""
        return mix(colors(self.pick(choices)), colors(self.pick(choices)), self.between(0, 0.25))

    def noise(self, columns: int, rows: int, octaves: int = 4) -> Floats:
        """Smooth noise from 0 to 1, with about so many lumps across and down."""
        field = self.random.random((rows + 1, columns + 1), np.float32)
        for octave in range(1, octaves + 1):
            field = np.asarray(cv2.resize(field, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC))
            field += self.random.random(field.shape, np.float32) * 0.55**octave
        return np.asarray((field - field.min()) / np.ptp(field))

    def ridge(self, y: float, rise: float, peaks: int, roughness: float) -> Floats:
        """A line across the picture that wanders by about `rise` around `y`."""
        xs = np.linspace(-2, self.width + 2, 200)
        ys = np.zeros_like(xs)
        for octave in range(6):
            knots = self.random.uniform(-1, 1, (1, peaks * 2**octave + 1))
            curve = cv2.INTER_LINEAR if roughness > 0.35 else cv2.INTER_CUBIC
            ys += cv2.resize(knots, (len(xs), 1), interpolation=curve)[0] * roughness**octave
        return np.column_stack([xs, y + rise * ys])

    def wash(self, paint: Paint, top: float = 0, bottom: float | None = None) -> None:
        rows = self.pixels[int(top) : int(bottom or self.height)]
        rows[:] = _stretch(paint, self.width, len(rows))

    def shape(self, outline: ArrayLike, paint: Paint, opacity: float = 1) -> None:
        points = np.asarray(outline, float)
        if paint.ndim == 1 and opacity == 1:
            cv2.fillPoly(self.pixels, [_fixed(points)], paint.tolist(), cv2.LINE_AA, _SUBPIXEL_BITS)
            return
        corner = np.floor(points.min(axis=0)) - 1
        width, height = (points.max(axis=0) - corner + 3).astype(int).tolist()
        mask = np.zeros((height, width), np.uint8)
        cv2.fillPoly(mask, [_fixed(points - corner)], [255], cv2.LINE_AA, _SUBPIXEL_BITS)
        softened = cv2.GaussianBlur(mask, (3, 3), 0.6)
        self._blend(int(corner[0]), int(corner[1]), softened * np.float32(opacity / 255), paint)

    def disc(self, x: float, y: float, radius: float, paint: Paint, opacity: float = 1) -> None:
        self.shape(ellipse(x, y, radius, radius), paint, opacity)

    def box(self, left: float, top: float, right: float, bottom: float, paint: Paint) -> None:
        self.shape([(left, top), (right, top), (right, bottom), (left, bottom)], paint)

    def land(self, ridge: Floats, paint: Paint, depth: float) -> None:
        """Everything under a ridge, down to `depth` below its lowest point."""
        bottom = min(ridge[:, 1].max() + depth, self.height + 2)
        self.shape(np.vstack([ridge, [(ridge[-1, 0], bottom), (ridge[0, 0], bottom)]]), paint)

    def line(self, points: ArrayLike, paint: Paint, width: float = 1) -> None:
        path = [_fixed(np.asarray(points, float))]
        cv2.polylines(
            self.pixels, path, False, paint.tolist(), max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS
        )

    def glow(self, x: float, y: float, rx: float, ry: float, paint: Paint, strength: float) -> None:
        weights = cv2.resize(_bell() * np.float32(strength), (int(2 * rx) + 1, int(2 * ry) + 1))
        self._blend(round(x - rx), round(y - ry), weights, paint)

    def veil(self, density: Floats, paint: Paint, top: float = 0, bottom: float | None = None) -> None:
        """Paint through a small mask that is stretched over a band of rows."""
        size = self.width, max(1, int(bottom or self.height) - int(top))
        self._blend(0, int(top), cv2.resize(np.clip(density, 0, 1).astype(np.float32), size), paint)

    def blur(self, radius: float) -> None:
        small = cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        cv2.resize(cv2.GaussianBlur(small, (0, 0), radius / 2), (self.width, self.height), self.pixels)

    def reflect(self, horizon: float, ripple: float) -> None:
        """Mirror what is above the horizon in rippling water below it."""
        top = int(horizon)
        depth = np.arange(self.height - top, dtype=np.float32)[:, None]
        waves = cv2.resize(self.noise(5, 26, 2), (self.width, len(depth))) - 0.5
        waves *= ripple * (0.3 + depth / len(depth))
        xs, ys = np.arange(self.width, dtype=np.float32) + waves, top - 1 - depth + waves
        sky = self.pixels[:top]
        self.pixels[top:] = cv2.remap(sky, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def add_grain(self) -> None:
        grain = _grain()[: self.height, : self.width]
        cv2.add(self.pixels, grain, self.pixels, dtype=cv2.CV_8U)

    def _blend(self, left: int, top: int, weights: NDArray[Any], paint: Paint) -> None:
        target = self.pixels[
            max(top, 0) : max(top + len(weights), 0), max(left, 0) : max(left + weights.shape[1], 0)
        ]
        if target.size:
            visible = np.s_[max(-top, 0) :, max(-left, 0) :]
            fitting = np.s_[: target.shape[0], : target.shape[1]]
            source = _stretch(paint, weights.shape[1], len(weights))[visible][fitting]
            weights = weights[visible][fitting]
            target[:] = cv2.blendLinear(source, target, weights, 1 - weights)


def _fixed(points: Floats) -> NDArray[np.int32]:
    return (points * (1 << _SUBPIXEL_BITS)).astype(np.int32)


def _stretch(paint: Paint, width: int, height: int) -> NDArray[Any]:
    if paint.ndim == 3:
        return cv2.resize(paint.clip(0, 255).astype(np.uint8), (width, height))
    stops = np.atleast_2d(paint).clip(0, 255)
    along = np.linspace(0, len(stops) - 1, height)
    column = np.stack([np.interp(along, np.arange(len(stops)), channel) for channel in stops.T], axis=-1)
    return cv2.repeat(column.astype(np.uint8)[:, None], 1, width)


@cache
def _bell() -> NDArray[np.float32]:
    y, x = np.meshgrid(*[np.linspace(-1, 1, 96)] * 2)
    return np.asarray(np.clip(1 - np.hypot(x, y), 0, 1) ** 2, np.float32)


@cache
def _grain() -> NDArray[np.int8]:
    return np.random.default_rng(0).integers(-2, 3, (800, 800, 1), np.int8).repeat(3, axis=2)
