"""Whether two pictures are copies of one another, at each strictness."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.duplicates.captions import find_changes
from cdebrowser.engine.duplicates.differences import Differences
from cdebrowser.engine.duplicates.registration import Fit, Thumbnail, superimpose
from cdebrowser.engine.duplicates.relation import Strictness
from cdebrowser.engine.duplicates.tones import match_tones

SLIGHT_CHANGE = 0.03


def copy_placement(
    first: Thumbnail, second: Thumbnail, guess: Floats, strictness: Strictness
) -> Floats | None:
    """Where the first lies in the second, if they are copies. `guess` is that placement, roughly."""
    fit = Fit.of(first, second, guess)
    if fit.likeness < 0.5 or fit.drift > 0.3 or not (pair := superimpose(first, second, fit)):
        return None
    if first.is_emblem or second.is_emblem:
        # Turning an arrow, or adding a bar to a disc, makes another sign.
        copies = fit.upright and _is_plain_copy(fit, *pair)
    elif strictness is Strictness.STRICT:
        copies = _is_plain_copy(fit, *pair)
    elif strictness is Strictness.LOOSE and fit.likeness > 0.6:
        copies = _recolored(*pair) < 0.25
    else:
        copies = _is_plain_copy(fit, *pair, quickly=True) or _is_edited_copy(fit, *pair)
    return fit.placement if copies else None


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
