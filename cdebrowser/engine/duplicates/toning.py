"""Which of two versions with the same frame and no marks is the untouched one."""

from dataclasses import replace

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.duplicates.aligned_pair import AlignedPair
from cdebrowser.engine.duplicates.lineage import Lead, more_detail
from cdebrowser.engine.duplicates.raster import Raster, gray_of
from cdebrowser.engine.duplicates.steps import detailed_spot, misfit

# The share of a picture that an edit has cut off at white. The second counts if nothing else tells.
CUT_OFF, SLIGHTLY_CUT_OFF = 0.01, 0.001
TONE_STEP = 12  # levels; compression leaves less unevenness in a flat area
CLEAR_SHIFT = 6  # levels; compression moves the darkest and lightest tones by less
CLEAR_LEAD = 0.45  # misfits that lie closer say little, since matching tones is not exact


def edited_from(first: Raster, second: Raster, aligned: AlignedPair) -> Lead:
    """Which was saved from the other, once its tones are bent to the other's."""
    spot = detailed_spot(first, second)
    own, other = aligned.first.pixels, aligned.second.pixels
    if first.area > second.area:
        return more_detail(first, _toned_like(second, other, own), spot)
    if first.area < second.area or first.size != second.size:
        return more_detail(second, _toned_like(first, own, other), spot).flipped()
    misfits = [
        min(misfit(child, one, spot) for one in (parent, _toned_like(parent, *pair)))
        for child, parent, pair in ((first, second, (other, own)), (second, first, (own, other)))
    ]
    # A file without steps has its misfit in levels, where rounding alone leaves some.
    own_misfit, other_misfit = (
        value + (0 if one.tables else 0.7) for value, one in zip(misfits, (first, second), strict=True)
    )
    samples = own[::4, ::4], other[::4, ::4]
    cut_off = _cut_off(*samples) - _cut_off(*samples[::-1])
    unclear = abs(own_misfit - other_misfit) < CLEAR_LEAD
    if abs(cut_off) > (SLIGHTLY_CUT_OFF if unclear else CUT_OFF):
        return Lead(-int(np.sign(cut_off)), "keeps its highlights", certain=False)
    if unclear:
        if (lead := _fuller_tones(*samples)).winner:
            return lead
        if first.tables and second.tables and (coarser := first.tables[0].sum() - second.tables[0].sum()):
            # Coarser steps that kept all that the finer ones did were there first.
            own_misfit, other_misfit = coarser, 0
    return Lead(int(np.sign(own_misfit - other_misfit)), "the other was edited from it", certain=False)


def _fuller_tones(own: Pixels, other: Pixels) -> Lead:
    """Brightening lifts the blacks, and darkening dulls the whites. A change of contrast tells nothing."""
    own_ends, other_ends = (np.quantile(gray_of(one), (0.001, 0.999)) for one in (own, other))
    blacks, whites = other_ends - own_ends
    if blacks * whites < 0 or max(abs(blacks), abs(whites)) <= CLEAR_SHIFT:
        return Lead(0)
    if abs(blacks) > abs(whites) / 4:
        return Lead(int(np.sign(blacks)), "deeper blacks", certain=False)
    return Lead(-int(np.sign(whites)), "a wider range of tones", certain=False)


def _cut_off(own: Pixels, other: Pixels) -> float:
    """The share of values that are white here, while the other picture still has tones there."""
    return float(((own >= 253) & (other < np.quantile(other, 0.999, axis=(0, 1)) - TONE_STEP)).mean())


def _toned_like(raster: Raster, own: Pixels, other: Pixels) -> Raster:
    """The raster through the curves that take `own` to `other`, which show the same."""
    step = 1 + int(np.sqrt(own.size / 3) / 200)
    sources, targets = (pixels[::step, ::step].reshape(-1, 3).T for pixels in (own, other))
    curves = []
    for source, target in zip(sources, targets, strict=True):
        counts = np.bincount(source, minlength=256)
        known = np.flatnonzero(counts)
        shifts = np.bincount(source, target.astype(float) - source, 256)[known] / counts[known]
        curves.append(np.arange(256) + np.interp(np.arange(256), known, shifts))
    table = np.clip(np.rint(np.transpose(curves)), 0, 255).astype(np.uint8)[:, None]
    return replace(raster, pixels=np.asarray(cv2.LUT(raster.pixels, table)))
