"""Two thumbnails brought to the same frame and size, so that they can be compared pixel by pixel."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.core.cached import cached_property
from cdebrowser.engine.duplicates.alignment import TURNS, align, relief, square_to_pixels, window_at
from cdebrowser.engine.duplicates.miniature import SIDE, squeezed

GLANCE_SIDE = 64  # enough to tell at a glance whether two pictures could be copies
SQUARE_SIDE = 85
ALIGNING_SIDE = 64
SAME_FRAME = 0.012  # the share of a side by which rounding a size can move an edge
_FROM_ALIGNING = np.linalg.inv(square_to_pixels(ALIGNING_SIDE, ALIGNING_SIDE))

Value = TypeVar("Value", np.uint8, np.float32)


class Thumbnail:
    """A picture under inspection, with what is worked out once for all its pairs."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self._gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        self.glance = squeezed(self._gray, GLANCE_SIDE)
        self.miniature = np.asarray(
            cv2.resize(self.glance, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8
        )

    @cached_property
    def _square(self) -> Floats:
        blocks = cv2.resize(self._gray, (3 * SQUARE_SIDE,) * 2)
        return np.asarray(cv2.resize(blocks, (SQUARE_SIDE,) * 2, interpolation=cv2.INTER_AREA), np.float32)

    def relief(self, window: Floats) -> Floats:
        """A stack of one relief, of the part that `window` takes the square to."""
        matrix = square_to_pixels(SQUARE_SIDE, SQUARE_SIDE) @ window @ _FROM_ALIGNING
        return relief(warp(self._square, matrix, ALIGNING_SIDE, ALIGNING_SIDE)[None])

    @cached_property
    def is_emblem(self) -> bool:
        """Whether it is a few shapes of one tone on another, as icons are."""
        counts = cv2.calcHist([self._gray], [0], None, [256], [0, 256]).ravel()
        covered = 0.0
        for _ in range(2):
            peak = int(counts.argmax())
            tone = counts[max(0, peak - 3) : peak + 4]
            covered += tone.sum()
            tone[:] = 0
        if covered < 0.8 * self._gray.size:
            return False
        _, shapes = cv2.threshold(self._gray, 0, 1, cv2.THRESH_OTSU)
        return len(cv2.findContours(shapes, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]) <= 6


@dataclass(frozen=True)
class Fit:
    """How one thumbnail lies on another."""

    placement: Floats
    likeness: float  # the correlation of their reliefs
    in_pixels: Floats  # the placement, from pixel to pixel

    @classmethod
    def of(cls, first: Thumbnail, second: Thumbnail, guess: Floats) -> "Fit":
        whole = np.rint(guess)
        placement, steps = (whole, 0) if np.abs(guess - whole).max() < 0.004 else (guess, 4)
        likeness = 0.0
        for _ in range(3):
            # Reliefs of the shared part alone: those of whole frames differ in scale, which biases the fit.
            if (window := shared_window(placement)) is None:
                break
            reliefs = first.relief(window), second.relief(placement @ window)
            (nudge,), (likeness,) = align(*reliefs, np.eye(3)[None], steps)
            placement = placement @ window @ nudge @ np.linalg.inv(window)
            if likeness < 0.4 or np.abs(nudge - np.eye(3)).max() < 0.01:
                break
        source, target = (
            square_to_pixels(first.width, first.height),
            square_to_pixels(second.width, second.height),
        )
        return cls(placement, float(likeness), target @ placement @ np.linalg.inv(source))

    @property
    def turn(self) -> int:
        """The nearest of `TURNS`."""
        return int(np.abs(TURNS - self.placement).sum(axis=(1, 2)).argmin())

    @cached_property
    def drift(self) -> float:
        """How far the frames' edges lie apart, as a share of a side: 0 if neither is cropped."""
        return float(np.abs(self.placement - np.rint(self.placement))[:2].sum(axis=1).max() / 2)

    @property
    def reframed(self) -> bool:
        return self.drift > SAME_FRAME

    @property
    def nested(self) -> bool:
        """Whether one frame holds all of the other."""
        both = (self.placement, np.linalg.inv(self.placement))
        return bool(min(np.abs(one[:2]).sum(axis=1).max() for one in both) <= 1 + 2 * SAME_FRAME)

    @property
    def distortion(self) -> float:
        """How much more one direction is stretched than another."""
        most, least = np.linalg.svd(self.in_pixels[:2, :2], compute_uv=False)
        return float(most / max(least, 1e-6) - 1)

    @property
    def upright(self) -> bool:
        return bool(self.placement.diagonal().min() > 0.5)

    @property
    def sideways(self) -> bool:
        return bool(abs(self.placement[0, 1]) > abs(self.placement[0, 0]))


def turn_words(turn: int) -> tuple[str, ...]:
    mirrored = turn.bit_count() % 2
    return ("mirrored",) * mirrored + ("turned",) * (turn >= 3)


def superimpose(first: Thumbnail, second: Thumbnail, fit: Fit) -> tuple[Pixels, Pixels] | None:
    """The part that both show, in the frame of the one that shows it with fewer pixels. None if tiny."""
    matrix, placement = fit.in_pixels, fit.placement
    if abs(np.linalg.det(matrix)) < 0.999:
        first, second, matrix, placement = second, first, np.linalg.inv(matrix), np.linalg.inv(placement)
    if (window := shared_window(placement)) is None:
        return None
    corners = square_to_pixels(first.width, first.height) @ window @ [[-1, 1], [-1, 1], [1, 1]]
    (left, right), (top, bottom) = np.rint(corners[:2] + np.array([1.5, -0.5])).astype(int).tolist()
    if min(right - left, bottom - top) < 12:
        return None
    source, scale = second.pixels, np.sqrt(abs(np.linalg.det(matrix)))
    if scale > 1.3:
        source = np.asarray(cv2.GaussianBlur(source, (0, 0), 0.35 * scale), np.uint8)
    laid = warp(source, matrix @ [[1, 0, left], [0, 1, top], [0, 0, 1]], right - left, bottom - top)
    return first.pixels[top:bottom, left:right], laid


def shared_window(placement: Floats) -> Floats | None:
    """The rectangle of the first picture that the second shows too, unless that is little of it."""
    corners = np.linalg.solve(placement, [[-1, 1, -1, 1], [-1, -1, 1, 1], [1, 1, 1, 1]])
    (_, left, right, _), (_, top, bottom, _) = np.sort(corners[:2], axis=1).clip(-1, 1).tolist()
    if min(right - left, bottom - top) < 1:
        return None
    return window_at((left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2)


def warp(source: NDArray[Value], matrix: Floats, width: int, height: int) -> NDArray[Value]:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(source, matrix[:2], (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, source.dtype)
