"""Pairs that may be plain copies. These show the same frame in the same tones, so a few numbers find them."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Ints, Mask, Pixels
from cdebrowser.engine.duplicates.alignment import TURNS, pixel_centers
from cdebrowser.engine.duplicates.miniature import SIDE, squeezed
from cdebrowser.engine.duplicates.raster import gray_of, resized, turn_pixels

WAVES = 4  # along each axis, which makes an outline of 16 numbers
RADIUS = 3.5  # levels; palettes and crude scaling move an outline nearly this far, compression far less
FAINTEST = 4  # levels; a miniature that varies no more is blank
FEW = 4  # so many neighbors are all nominated, without a closer look
CROWD = 400  # the most neighbors that get a closer look
NOMINEES = 5
CLOSE_UP_SIDE = 128
SURE_GAP = 6  # levels by which the close-ups of copies nearly always agree
WIDEST_GAP = 90  # and those by which a tiny or crudely scaled copy can still differ


def outlines(miniatures: NDArray[np.uint8]) -> Floats:
    """The strengths of each miniature's coarsest waves, in an order that no turn or mirroring changes."""
    waves = np.cos(np.outer(pixel_centers(SIDE) + 1, np.arange(WAVES)) * np.pi / 2).astype(np.float32)
    waves /= np.linalg.norm(waves, axis=0) * np.sqrt(SIDE)
    flat = miniatures.reshape(len(miniatures), SIDE * SIDE).astype(np.float32)
    strengths = np.abs(flat @ np.kron(waves, waves)).reshape(-1, WAVES, WAVES)
    swapped = strengths.swapaxes(1, 2)
    ordered = np.where(
        np.tri(WAVES, dtype=bool), np.maximum(strengths, swapped), np.minimum(strengths, swapped)
    )
    return ordered.reshape(len(miniatures), WAVES * WAVES)


def is_blank(miniatures: NDArray[np.uint8]) -> Mask:
    blank: Mask = np.ptp(miniatures, axis=(1, 2)) <= FAINTEST
    return blank


def neighbors(known: Floats, sought: Floats, check: Callable[[], None]) -> Iterator[tuple[int, Ints]]:
    """For each sought outline that has any, its row and the rows of the known ones near it, nearest first."""
    from scipy.spatial import KDTree

    tree = KDTree(known, balanced_tree=False)
    order = np.argsort(sought[:, 0], kind="stable")  # neighbors then follow each other, which suits caches
    for start in range(0, len(order), 2048):
        check()
        rows = order[start : start + 2048]
        nearest = np.asarray(tree.query(sought[rows], FEW + 2, distance_upper_bound=RADIUS)[1])
        for row, near in zip(rows.tolist(), nearest, strict=True):
            if near[-1] < len(known):
                near = np.asarray(tree.query(sought[row], CROWD, distance_upper_bound=RADIUS)[1])
            if near[0] < len(known):
                yield row, near[near < len(known)]


class CloseUp:
    """A thumbnail, just sharp enough that one changed word stands out from its own compression."""

    def __init__(self, thumbnail: Pixels) -> None:
        self.pixels = np.asarray(
            cv2.GaussianBlur(squeezed(gray_of(thumbnail), CLOSE_UP_SIDE), (3, 3), 0), np.uint8
        )
        self.coarse = resized(self.pixels, (16, 16))

    def nominees(self, crowd: dict[int, "CloseUp"]) -> dict[int, float]:
        """The likeliest copies among many look-alikes, such as invoices on one form, with the gap to each."""
        own = np.array([turn_pixels(self.coarse, turn).ravel() for turn in range(len(TURNS))], np.float32)
        others = np.array([other.coarse for other in crowd.values()], np.float32).reshape(len(crowd), -1)
        turns = (others @ (own - own.mean()).T).argmax(axis=1).tolist()
        turned = {turn: turn_pixels(self.pixels, turn) for turn in set(turns)}
        gaps = {
            key: cv2.norm(turned[turn], other.pixels, cv2.NORM_INF)
            for (key, other), turn in zip(crowd.items(), turns, strict=True)
        }
        limit = min(2 * min(gaps.values()) + SURE_GAP, WIDEST_GAP)
        near = sorted((key for key in gaps if gaps[key] <= limit), key=gaps.__getitem__)
        # Without the earliest, a large family would split into cliques that are each other's nearest.
        return {key: gaps[key] for key in near[:NOMINEES] + sorted(near)[:1]}
