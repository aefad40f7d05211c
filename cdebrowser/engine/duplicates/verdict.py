"""What two thumbnails suggest about their pictures. Only the full files can prove it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.cached import cached_property
from cdebrowser.engine.duplicates.alignment import TURNS
from cdebrowser.engine.duplicates.captions import find_changes
from cdebrowser.engine.duplicates.differences import Differences
from cdebrowser.engine.duplicates.links import best_placement
from cdebrowser.engine.duplicates.raster import turn_pixels
from cdebrowser.engine.duplicates.registration import Fit, Thumbnail, superimpose
from cdebrowser.engine.duplicates.relation import Relation
from cdebrowser.engine.duplicates.tones import match_tones

# The mean and the largest gap, in levels, between the glances of copies: crudely scaled text comes near both.
COPY_MEAN_GAP, COPY_PEAK_GAP = 5, 64
SLIGHT_CHANGE = 0.03  # a change in the scene below this strength can be compression
LEAST_LIKENESS, SIMILAR_LIKENESS = 0.5, 0.6  # correlations of the aligned reliefs
MOST_DRIFT = 0.3  # the share of a side by which the frames may lie apart


class FirstLook:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, first: Thumbnail, second: Thumbnail) -> None:
        self.first, self.second = first, second
        turned = [turn_pixels(second.glance, turn) for turn in range(len(TURNS))]
        gaps = [cv2.norm(first.glance, one, cv2.NORM_L1) / one.size for one in turned]
        # The turn that lays the whole frames on each other, and how far their glances then lie apart.
        self.turn = int(np.argmin(gaps))
        self.mean_gap = gaps[self.turn]
        self.peak_gap = cv2.norm(first.glance, turned[self.turn], cv2.NORM_INF)

    @property
    def may_be_copies(self) -> bool:
        if self.mean_gap > COPY_MEAN_GAP or self.peak_gap > COPY_PEAK_GAP:
            return False
        return not (self.turn and self._emblems)

    @cached_property
    def fit(self) -> Fit:
        close = self.mean_gap < 1 and self.may_be_copies
        guess = TURNS[self.turn] if close else best_placement(self.first.miniature, self.second.miniature)
        return Fit.of(self.first, self.second, guess)

    @cached_property
    def relation(self) -> Relation | None:
        """None if the pictures are not alike."""
        fit = self.fit
        if fit.likeness < LEAST_LIKENESS or fit.drift > MOST_DRIFT:
            return None
        if not (pair := superimpose(self.first, self.second, fit)):
            return None
        if self._emblems:
            return Relation.COPY if fit.upright and _is_plain_copy(fit, *pair) else None
        if _is_plain_copy(fit, *pair, quickly=True):
            return Relation.COPY
        if _is_edited_copy(fit, *pair):
            return Relation.VERSION
        return Relation.SIMILAR if fit.likeness > SIMILAR_LIKENESS and _recolored(*pair) < 0.25 else None

    @property
    def _emblems(self) -> bool:
        """Turning an arrow, or adding a bar to a disc, makes another sign."""
        return self.first.is_emblem or self.second.is_emblem


def _is_plain_copy(fit: Fit, first: Pixels, second: Pixels, *, quickly: bool = False) -> bool:
    """The same frame, tones and content. `quickly` accepts only the clear cases."""
    if fit.reframed or fit.likeness < 0.85:
        return False
    gap = cv2.absdiff(cv2.blur(first, (3, 3)), cv2.blur(second, (3, 3)))
    if gap.mean() > 7:
        return False
    if cv2.cvtColor(gap, cv2.COLOR_RGB2GRAY).max() <= 16 and gap.mean() < 3:
        return True
    if quickly or abs(first.mean() - second.mean()) > 3 or _recolored(first, second) > 0.1:
        return False
    changes = find_changes(Differences(first, second).excess, first, second, sideways=False)
    return changes.scene < SLIGHT_CHANGE and changes.captions < 0.005


def _is_edited_copy(fit: Fit, first: Pixels, second: Pixels) -> bool:
    # A stretch is another viewpoint, unless it is a crop that was scaled back to some size.
    if (fit.distortion > 0.025 and not fit.nested) or _recolored(first, second) > 0.2:
        return False
    toned = match_tones(first, second)
    found = Differences(*toned)
    only_noise = not fit.reframed and found.agreement > 0.99
    if found.agreement < 0.5 or found.error > (0.5 if only_noise else 0.3):
        return False
    if found.shared_detail < 0.05 and (fit.likeness < 0.85 or found.agreement < 0.9):
        return False
    changes = find_changes(found.excess, *toned, sideways=fit.sideways)
    if changes.scene > SLIGHT_CHANGE or changes.captions > 0.4:
        return False
    if not fit.nested:
        # Each shows something that the other lacks: two crops of one picture, or more often two shots.
        return found.error < 0.13 and found.parallax < 0.09 and found.agreement > 0.98
    return not fit.reframed or found.parallax < 0.04 + 0.6 * found.error + 0.2 * changes.captions


def _recolored(first: Pixels, second: Pixels) -> float:
    """Of the places that are colorful in both, the share whose hues differ."""
    one, other = _chroma(first), _chroma(second)
    colorful = np.minimum(np.abs(one), np.abs(other)) > 12
    turned = np.abs(np.angle(one[colorful] * other[colorful].conj())) > np.radians(40)
    return float(turned.sum() / (colorful.sum() + 0.03 * colorful.size))


def _chroma(pixels: Pixels) -> NDArray[np.complex64]:
    red_blue = cv2.cvtColor(pixels[::4, ::4], cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32) - 128
    return red_blue.view(np.complex64)
