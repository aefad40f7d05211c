"""Confirming at full size that two pictures are versions of one shot, and finding the unchanged one."""

from dataclasses import dataclass

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.duplicates.aligned_pair import AlignedPair
from cdebrowser.engine.duplicates.lineage import Lead, better_copy
from cdebrowser.engine.duplicates.patches import Patch, ground_tone, letter_height, patches
from cdebrowser.engine.duplicates.proof import Residual
from cdebrowser.engine.duplicates.raster import Raster, gray_of
from cdebrowser.engine.duplicates.registration import Fit, shared_window
from cdebrowser.engine.duplicates.tones import match_tones
from cdebrowser.engine.duplicates.toning import edited_from

LONG_SIDE = 1800  # small print is still legible at this size
ROUGH_SIDE = 256  # a reframed photo is aligned no better than its thumbnail
CLEAR_CHANGE = 1.4  # in units of the proof's tolerance
CLEAR_CHANGE_IF_TONED = 2.5  # matching tones leaves errors of its own
CLEAR_CROP = 0.02  # the share of a side below which a crop could be a thin border
CLEAR_MARK = 0.08  # how much rougher a mark's outline must be in one picture


@dataclass(frozen=True)
class Version:
    changes: tuple[str, ...]
    lead: Lead


def confirm_version(first: Raster, second: Raster, fit: Fit) -> Version | None:
    """None if they are different shots or documents after all."""
    is_document = letter_height(first.pixels) is not None
    closely = is_document or not fit.reframed
    aligned = AlignedPair.of(first, second, fit, LONG_SIDE if closely else ROUGH_SIDE, refine=is_document)
    if aligned is None:
        return None
    residual = Residual(aligned.first, aligned.second)
    toned, grayed = residual.toned, residual.grayed
    pair = aligned.first.pixels, aligned.second.pixels
    if toned:
        pair = match_tones(*(map(_grayed, pair) if grayed else pair))
        residual = Residual(Raster(pair[0]), Raster(pair[1]))
    changed = residual.excess - (CLEAR_CHANGE_IF_TONED if toned and not is_document else CLEAR_CHANGE)
    found = list(patches(changed, *pair, sideways=fit.sideways))
    marks = [patch for patch in found if patch.is_mark(sideways=fit.sideways)]
    if is_document:
        # The proof has found a difference. If no edit explains it, it lies in print too small to make out
        # here.
        if not (found or toned or fit.reframed) or _other_document(found, marks, letter_height(pair[0])):
            return None
    elif not aligned.warped and (
        _other_shot(found, marks, toned) if found else not toned and residual.other_grain
    ):
        return None
    marked = sum(patch.strength * patch.first_is_marked for patch in marks) / sum(
        (patch.strength for patch in found), 1e-6
    )
    inverse = np.linalg.inv(fit.placement)
    bordered = aligned.warped and _bordered(first.pixels, fit.placement) - _bordered(second.pixels, inverse)
    wider = int(np.sign(abs(np.linalg.det(fit.placement)) - 1)) if fit.reframed else 0
    evidence = {
        "framed": Lead(-bordered, "no added border"),
        "black and white": Lead(grayed, "in color"),
        "cropped": Lead(0 if bordered else wider, "the wider frame"),
        "marked": Lead(-int(np.sign(marked)) if abs(marked) > CLEAR_MARK else 0, "no added mark"),
    }
    changes = [change for change, lead in evidence.items() if lead.winner] + ["toned"] * (
        toned and not grayed
    )
    if (lead := next((lead for lead in evidence.values() if lead.winner), None)) is None:
        turned = second.turned(fit.turn)
        lead = edited_from(first, turned, aligned) if toned else better_copy(first, turned)
    return Version(tuple(changes) or ("retouched",), lead)


def plain_crop(first: Pixels, second: Pixels, fit: Fit) -> Version | None:
    """From the thumbnails, if one photo is clearly cut from the other.

    The files would add nothing to that.
    """
    if fit.drift < CLEAR_CROP or any(ground_tone(gray_of(pixels)) is not None for pixels in (first, second)):
        return None
    version = confirm_version(Raster(first), Raster(second), fit)
    return version if version and version.changes[0] == "cropped" else None


def difference_map(first: Raster, second: Raster, fit: Fit, long_side: int) -> Pixels | None:
    """Over the first's whole frame, 255 where the second shows something else, or nothing.

    Tones are ignored.
    """
    aligned = AlignedPair.of(first, second, fit, long_side, refine=True)
    if aligned is None:
        return None
    residual = Residual(aligned.first, aligned.second)
    if residual.toned:
        pair = aligned.first.pixels, aligned.second.pixels
        pair = match_tones(*(map(_grayed, pair) if residual.grayed else pair))
        residual = Residual(Raster(pair[0]), Raster(pair[1]))
    width, height = np.maximum(np.multiply(first.size, min(1, long_side / max(first.size))), 1).astype(int)
    left, top, right, bottom = np.rint(np.multiply(aligned.box, (width, height) * 2)).astype(int).tolist()
    tiles = np.asarray(residual.excess > (CLEAR_CHANGE if aligned.warped else 1), np.uint8) * np.uint8(255)
    whole = np.full((height, width), 255, np.uint8)
    whole[top:bottom, left:right] = cv2.resize(tiles, (right - left, bottom - top))
    if not fit.reframed:  # the rim that aligning leaves out is no difference
        whole[:top] = whole[bottom:] = whole[:, :left] = whole[:, right:] = 0
    return whole


def _other_document(found: list[Patch], marks: list[Patch], letters: float | None) -> bool:
    """A document may gain a signature or a stamp. Any change to its text makes it another."""
    return len(marks) < len(found) or any(
        patch.replaced or (letters is not None and patch.is_more_text(letters)) for patch in found
    )


def _other_shot(found: list[Patch], marks: list[Patch], toned: bool) -> bool:
    """The thumbnails have ruled out large changes in the scene, so this looks for small ones."""
    strongest = found[0]
    small = strongest.first.size / 3 < 0.02 * strongest.whole[0] * strongest.whole[1]
    if toned:
        return small and strongest.replaced and strongest.strength > 0.5 * sum(one.strength for one in found)
    return not marks or (small and strongest.replaced)


def _bordered(pixels: Pixels, placement: np.ndarray) -> int:
    """1 if what this picture shows beyond the other's frame is a plain border that begins right there."""
    if (window := shared_window(placement)) is None:
        return 0
    gray = gray_of(pixels[:: 1 + len(pixels) // 800, :: 1 + len(pixels) // 800]).astype(np.int16)
    corners = (window @ [[-1, 1], [-1, 1], [1, 1]])[:2]
    (left, right), (top, bottom) = (
        np.rint((corners + 1) / 2 * np.array([gray.shape[::-1]]).T).astype(int).tolist()
    )
    inner = gray[top:bottom, :], gray[:, left:right].T
    sides = [
        (inner[0].T, left), (inner[0].T[::-1], gray.shape[1] - right),
        (inner[1].T, top), (inner[1].T[::-1], gray.shape[0] - bottom),
    ]  # fmt: skip
    plain, steps = [], []
    for lines, depth in sides:
        if depth >= 3:
            margin = lines[: depth - 1]
            tone = np.median(margin)
            plain.append((np.abs(margin - tone) < 8).mean() > 0.7)
            steps.append((np.abs(lines[depth + 2] - tone) > 10).mean())
    return int(bool(plain) and all(plain) and max(steps) > 0.5)


def _grayed(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(gray_of(pixels), cv2.COLOR_GRAY2RGB))
