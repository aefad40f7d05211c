"""Telling, at full size, a mark that was put on a picture from a change in what the picture shows."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.core.cached import cached_property
from cdebrowser.engine.duplicates.captions import rearranged
from cdebrowser.engine.duplicates.raster import gray_of

TILE_PIXELS = 8
GROUND_SPREAD = 10  # levels within which paper counts as one tone
INK = 48  # levels by which ink differs from its paper
FEWEST_LETTERS = 30  # a picture with fewer is no document
BAR_EDGE = 10  # levels by which the mean of a whole row jumps at the edge of a bar
MOST_PATCHES = 12  # only the strongest are looked at
MARGIN = 0.22  # the share of a side in which logos and stamps sit


@dataclass(frozen=True, eq=False)
class Patch:
    """A place where two superimposed pictures differ, with some of its surroundings."""

    first: Pixels
    second: Pixels
    corner: tuple[int, int]  # x and y in the whole picture
    whole: tuple[int, int]  # that picture's width and height
    strength: float

    @cached_property
    def _grays(self) -> tuple[Floats, Floats]:
        return gray_of(self.first).astype(np.float32), gray_of(self.second).astype(np.float32)

    @cached_property
    def _differs(self) -> Pixels:
        gap = cv2.absdiff(self.first, self.second).max(axis=2)
        return np.asarray(gap > 0.3 * gap.max(), np.uint8)

    def is_mark(self, *, sideways: bool) -> bool:
        """Whether it is shaped like a line of writing, or sits in a corner."""
        left, top, across, down = cv2.boundingRect(self._differs)
        width, height = self.whole
        if across >= max(2 * down, 0.05 * width) or (sideways and down >= max(2 * across, 0.05 * height)):
            return True
        x, y = (self.corner[0] + left + across / 2) / width, (self.corner[1] + top + down / 2) / height
        return min(x, 1 - x) < MARGIN / 2 and min(y, 1 - y) < MARGIN / 2

    @cached_property
    def replaced(self) -> bool:
        """Whether each shows something that the other lacks, such as another digit or a moved figure."""
        one, other = self._grays
        ground = np.median((one + other) / 2)
        if (np.maximum(np.abs(one - ground), np.abs(other - ground)) < GROUND_SPREAD).mean() < 0.5:
            return rearranged(self.first, self.second)
        ink = (np.abs(one - ground) - np.abs(other - ground)) * self._differs
        less, more = sorted((np.maximum(ink, 0).sum(), np.maximum(-ink, 0).sum()))
        return bool(less > 0.15 * more)

    def is_more_text(self, letter_height: float) -> bool:
        """Whether it is made of letters like the page's own, unlike a signature or a stamp."""
        sizes = cv2.connectedComponentsWithStats(self._differs)[2][1:]
        return (
            bool(
                np.average(sizes[:, cv2.CC_STAT_HEIGHT], weights=sizes[:, cv2.CC_STAT_AREA])
                < 1.7 * letter_height
            )
            if len(sizes)
            else False
        )

    @cached_property
    def first_is_marked(self) -> float:
        """Above 0 if the mark is in the first.

        The picture under a mark runs on smoothly across its outline, and across the straight edge of a bar.
        """
        for axis in (0, 1):
            if self.first.shape[1 - axis] > self.whole[axis] / 2 and self.first.shape[axis] > 1:
                own, other = (np.abs(np.diff(gray.mean(axis=1 - axis))) for gray in self._grays)
                if abs(step := (own - other)[np.abs(own - other).argmax()]) > BAR_EDGE:
                    return float(np.sign(step))
        square = np.ones((3, 3), np.uint8)
        shape = cv2.morphologyEx(self._differs, cv2.MORPH_CLOSE, square)
        outline = cv2.morphologyEx(shape, cv2.MORPH_GRADIENT, square) > 0
        one, another = (
            cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, square)[outline].sum(dtype=float)
            for pixels in (self.first, self.second)
        )
        return float((one - another) / (one + another + 1))


def patches(changed: Floats, first: Pixels, second: Pixels, *, sideways: bool) -> Iterator[Patch]:
    """The places where the tiles of `changed` are above 0, strongest first.

    Words of one line are one place.
    """
    reach = max(changed.shape) // 40 * 2 + 3
    joined = cv2.dilate(
        np.asarray(changed > 0, np.uint8), np.ones((reach if sideways else 3, reach), np.uint8)
    )
    count, labels = cv2.connectedComponents(joined)
    strengths = np.bincount(labels.ravel(), np.maximum(changed, 0).ravel(), count)
    for label in np.argsort(-strengths[1:])[:MOST_PATCHES] + 1:
        x, y, across, down = cv2.boundingRect(np.asarray((labels == label) & (changed > 0), np.uint8))
        left, top = max(0, x - 1) * TILE_PIXELS, max(0, y - 1) * TILE_PIXELS
        box = np.s_[top : (y + down + 1) * TILE_PIXELS, left : (x + across + 1) * TILE_PIXELS]
        yield Patch(first[box], second[box], (left, top), first.shape[1::-1], float(strengths[label]))


def ground_tone(gray: Pixels) -> int | None:
    """The one tone that fills about half of a picture, as paper does, if there is one."""
    sample = gray[::4, ::4].ravel()
    counts = np.convolve(np.bincount(sample, minlength=256), np.ones(GROUND_SPREAD + 1), "same")
    return int(counts.argmax()) if counts.max() >= 0.45 * len(sample) else None


def letter_height(pixels: Pixels) -> float | None:
    """The usual height of a document's letters, or None if the picture is no document or screenshot."""
    if (paper := ground_tone(gray := gray_of(pixels))) is None:
        return None
    ink = np.asarray(cv2.absdiff(gray, np.full_like(gray, paper)) > INK, np.uint8)
    heights = cv2.connectedComponentsWithStats(ink)[2][1:, cv2.CC_STAT_HEIGHT]
    letters = heights[(heights >= 5) & (heights <= 0.06 * max(gray.shape))]
    return float(np.median(letters)) if len(letters) >= FEWEST_LETTERS else None
