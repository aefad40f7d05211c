"""Find a part, at an unknown scale, in a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Box, Floats, Pixels
from cdebrowser.engine.duplicates.alignment import lucas_kanade
from cdebrowser.engine.queries.sliding import part_sizes

_SCAN_SIDE, _ALIGN_SIDE, _JUDGE_SIDE = 12, 24, 48  # the part's size in pixels at each step
_SCAN_RATIO = 1.12
_LEADERS = 6  # one thumbnail in so many
_PROMISING, _FITS, _SURE = 0.6, 0.8, 0.88
_STARTS = 5


@dataclass(frozen=True)
class Located:
    score: float
    box: Box
    reason: str
    is_sure: bool  # it has detail that fits, where a plain part fits many pictures


def refine(part: Pixels, thumbnails: Sequence[Pixels]) -> list[Located]:
    """Where the part fits each thumbnail best. The likeliest thumbnails come first.

    Each is scanned coarsely and has its best place aligned. Those that lead, by that or by their order, have
    further places aligned unless the first fits.
    """
    sought = _Part(part)
    pyramids = [_pyramid(thumbnail) for thumbnail in thumbnails]
    starts = [sought.scan(levels) for levels in pyramids]
    found = [
        sought.fit(levels, boxes[0], _ALIGN_SIDE) for levels, boxes in zip(pyramids, starts, strict=True)
    ]
    order = sorted(range(len(found)), key=lambda index: -found[index].score)
    count = math.ceil(len(found) / _LEADERS)
    for index in {*order[:count], *range(count)}:
        if found[index].score < _FITS:
            others = [sought.fit(pyramids[index], box, _ALIGN_SIDE) for box in starts[index][1:]]
            found[index] = max([found[index], *others], key=lambda place: place.score)
    for index, place in enumerate(found):
        if place.score > _PROMISING:
            finer = sought.fit(pyramids[index], place.box, _JUDGE_SIDE)
            found[index] = finer if finer.score > place.score else place
    return found


class _Part:
    def __init__(self, pixels: Pixels) -> None:
        self._tones = _pyramid(pixels)[0]
        self._aspect = pixels.shape[1] / pixels.shape[0]
        self._sized: dict[int, Floats] = {}

    def at(self, side: int) -> Floats:
        """The part with about side² pixels."""
        if side not in self._sized:
            stretch = np.clip(np.sqrt(self._aspect), 1 / 3, 3)
            self._sized[side] = _resized(self._tones, max(3, side * stretch), max(3, side / stretch))
        return self._sized[side]

    def scan(self, levels: Sequence[Floats]) -> list[Box]:
        """The best place at each of the best few sizes, best first."""
        template = self.at(_SCAN_SIDE)
        rows, columns = template.shape[:2]
        places = []
        for width, height in part_sizes(self._aspect, levels[0].shape[1] / levels[0].shape[0], _SCAN_RATIO):
            across, down = min(columns / width, 256), min(rows / height, 256)
            picture = _resized(_level(levels, across, down), across, down)
            error, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(picture, template, cv2.TM_SQDIFF))
            places.append((error, (x / picture.shape[1], y / picture.shape[0], width, height)))
        return [_inside(box) for _, box in sorted(places)[:_STARTS]]

    def fit(self, levels: Sequence[Floats], start: Box, side: int) -> Located:
        return self._judge(levels, self._align(levels, start, side))

    def _align(self, levels: Sequence[Floats], box: Box, side: int) -> Box:
        """Shift and scale the box toward the least squared difference (Lucas and Kanade's method)."""
        template = _soft(self.at(side))
        rows, columns = template.shape[:2]
        down, across = np.gradient(template, 1 / rows, 1 / columns, axis=(0, 1))
        y, x = (np.indices((rows, columns, 1))[:2] + 0.5) / np.reshape([rows, columns], (2, 1, 1, 1)) - 0.5
        slopes = np.stack([across, down, across * x + down * y])
        slopes = (slopes - slopes.mean(axis=(1, 2), keepdims=True) * 0.9).reshape(3, -1)

        def error(box: Box) -> tuple[Floats, float]:
            return (template - _soft(_window(levels, box, columns, rows))).ravel(), 1.0

        def moved(box: Box, step: Floats) -> Box:
            (left, top, width, height), (right, lower, growth) = box, step.tolist()
            left, top = left + width * (right - growth / 2), top + height * (lower - growth / 2)
            return _inside((left, top, width * (1 + growth), height * (1 + growth)))

        return lucas_kanade(
            box, slopes, error, moved, steps=8, damping=template.size, largest=0.1, settled=0.05 / side
        )

    def _judge(self, levels: Sequence[Floats], box: Box) -> Located:
        # No finer than the coarser of the two shows it.
        _, _, width, height = box
        pixels = min(self._tones[..., 0].size, levels[0][..., 0].size * width * height)
        template = self.at(min(_JUDGE_SIDE, int(np.sqrt(pixels))))
        part, window = _soft(template), _soft(_window(levels, box, template.shape[1], template.shape[0]))
        error = math.sqrt(np.square(part - window).mean())
        colors = 1 / (1 + 3 * (error / 14) ** 2)
        details = [one - cv2.blur(one, (7, 7)) for one in (part, window)]
        shapes, shapes_weight = _agreement(part, window, 2.0)
        detail, distinctness = _agreement(details[0], details[1], 0.3)
        # A plain part has no shapes to agree on, and is told by its color.
        shapes_weight, detail_weight = 0.25 * shapes_weight, 0.45 * distinctness
        terms = (
            (1 - shapes_weight - detail_weight) * colors
            + shapes_weight * shapes**4
            + detail_weight * detail**2
        )
        score = min(1, math.sqrt(terms))
        reason = (
            f"The part fits best in the box, {width * height:.0%} of the picture. There, shapes agree at "
            f"{shapes:.0%} and fine detail at {detail:.0%}, and colors are off by {error:.0f} in 255 levels."
        )
        return Located(score, box, reason, is_sure=score >= _SURE and detail * distinctness > 0.5)


def _agreement(part: Floats, window: Floats, noise: float) -> tuple[float, float]:
    """How alike two pictures vary, and how far the first varies more than noise; both from 0 to 1."""
    own, other, apart = (
        float(np.square(cv2.meanStdDev(one)[1]).sum()) for one in (part, window, part - window)
    )
    return max(0, 1 - apart / (own + other + noise)), own / (own + noise)


def _pyramid(pixels: Pixels) -> list[Floats]:
    levels: list[Floats] = [np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb), np.float32) - 128]
    while min(levels[-1].shape[:2]) >= 32:
        height, width = levels[-1].shape[:2]
        levels.append(np.asarray(cv2.resize(levels[-1], (width // 2, height // 2)), np.float32))
    return levels


def _level(levels: Sequence[Floats], width: float, height: float) -> Floats:
    """The smallest level that still has this many pixels."""
    return next((one for one in levels[::-1] if one.shape[1] >= width and one.shape[0] >= height), levels[0])


def _resized(tones: Floats, width: float, height: float) -> Floats:
    return np.asarray(
        cv2.resize(tones, (round(width), round(height)), interpolation=cv2.INTER_AREA), np.float32
    )


def _soft(tones: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(tones, (3, 3), 0), np.float32)


def _window(levels: Sequence[Floats], box: Box, columns: int, rows: int) -> Floats:
    """What lies in the box, at a given size."""
    _, _, width, height = box
    level = _level(levels, 1.3 * columns / width, 1.3 * rows / height)
    level_rows, level_columns = level.shape[:2]
    x, y, width, height = np.multiply(box, (level_columns, level_rows, level_columns, level_rows))
    across, down = width / columns / 2, height / rows / 2
    mapping = np.array([[across, 0, x + across / 2 - 0.5], [0, down, y + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    doubled = cv2.warpAffine(
        level, mapping, (2 * columns, 2 * rows), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    return _resized(np.asarray(doubled, np.float32), columns, rows)


def _inside(box: Box) -> Box:
    x, y, width, height = box
    excess = max(1, width, height)
    width, height = width / excess, height / excess
    return min(max(x, 0.0), 1 - width), min(max(y, 0.0), 1 - height), width, height
