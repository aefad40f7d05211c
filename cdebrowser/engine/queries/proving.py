"""Whether a part was cut from the very photo, and not from the shot before or after it.

Compression leaves fine noise, but keeps the tones of a slightly blurred picture to half a level. Another shot
is off by more than one, however alike it looks, and is nearly always turned a little too.

A placement is the 3×3 transform from fractions of the part's width and height to those of the picture.
"""

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Mask, Pixels

JUDGED_SIDE = 400  # the part is compared with at most this long a side
_COARSE_SIDE = 100
_LEAST_SIDE = 16
_ALIGNING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
_UPRIGHT = 0.25  # pixels
_ROUNDING = 0.2  # levels; blank areas agree more closely than this, but that proves no more
_BLUR = 2.5  # pixels
_CELLS = 12  # along the long side
_RIM = 0.2  # of the height, at the top and the bottom, where captions and an app's bars lie


@dataclass(frozen=True)
class Fit:
    """How a part and a picture agree, once one is laid over the other as well as it can be.

    Gaps are in levels of 255, and are those that three quarters of the part stay within.
    """

    placement: Floats
    covered: float  # the share of the part that the picture shows
    turn: float  # how many pixels the part's edges are from upright in the picture
    gap: float  # between the blurred pictures
    color_gap: float
    retoned_gap: float  # the same after the change of tones that closes it best
    noise: float  # the gap between their fine detail
    relief: float  # where they agree, how far the plainer is from an even slope, which fits in many places
    differing: float  # the share that differs outright, as under a caption
    differing_inside: float  # the same without the rim

    @property
    def is_proof(self) -> bool:
        if self.differing > 0.25 or self.differing_inside > 0.06:
            return False
        if self.gap < 0.75 + 0.15 * self.noise and self.color_gap < 1.5 + 0.3 * self.noise:
            return self.relief > max(self.gap, _ROUNDING)
        # A filter or a screen has changed the tones, or else it is another shot.
        return (
            self.retoned_gap < 0.45 + 0.05 * self.noise
            and self.turn < _UPRIGHT
            and self.relief > 8 * max(self.retoned_gap, _ROUNDING)
        )

    @property
    def is_promising(self) -> bool:
        """Whether a fit to a thumbnail could be a proof on the file."""
        return self.retoned_gap < 1.5 + 0.15 * self.relief

    @property
    def area(self) -> float:
        """The share of the picture that the whole part would take."""
        return float(abs(np.linalg.det(self.placement[:2, :2])))


def lay_over(part: Pixels, picture: Pixels, placement: Floats, side: int = JUDGED_SIDE) -> Fit | None:
    """Align them from about the right placement. None if too little of the part is there to tell anything.

    The placement may only be affine, so that the parallax between two shots remains.
    """
    placement = _affine(placement)
    for longest in dict.fromkeys((min(side, _COARSE_SIDE), side)):
        ours, theirs = _at_one_scale(part, picture, placement, longest)
        if min(ours.shape[:2]) < _LEAST_SIDE:
            return None
        placement = _aligned(ours, theirs, placement)
    fit = _judged(ours, theirs, placement)
    if fit and fit.turn > _UPRIGHT and fit.relief < 15 * fit.gap:
        # With so little to go by, a turn is more likely another shot's than that of a straightened copy.
        return _judged(ours, theirs, _upright(placement))
    return fit


def glance(part: Pixels, picture: Pixels, placement: Floats) -> float:
    """The correlation of their detail without any aligning, to choose among a video's frames."""
    ours, theirs = _at_one_scale(part, picture, placement := _affine(placement), _COARSE_SIDE)
    own, other = _evened(ours), _evened(_laid(theirs, placement, ours)[0])
    return float(np.vdot(own, other) / (np.linalg.norm(own) * np.linalg.norm(other) + 1e-6))


def _affine(placement: Floats) -> Floats:
    """The affine placement that is nearest over the part."""
    grid = np.array([(x, y, 1) for x in (0.2, 0.5, 0.8) for y in (0.2, 0.5, 0.8)])
    moved = grid @ placement.T
    return np.asarray(np.linalg.lstsq(grid, moved / moved[:, 2:], rcond=None)[0].T)


def _at_one_scale(part: Pixels, picture: Pixels, placement: Floats, longest: int) -> tuple[Floats, Floats]:
    """Both as Y, Cr and Cb, and shrunk so that a thing is as large in one as in the other."""
    zoom = max(np.sqrt(abs(np.linalg.det(placement[:2, :2])) * picture.size / part.size), 1e-6)
    scale = min(1, zoom, longest / max(part.shape[:2]))
    return _tones(part, scale), _tones(picture, scale / zoom)


def _tones(pixels: Pixels, scale: float) -> Floats:
    size = [max(1, round(length * scale)) for length in pixels.shape[1::-1]]
    shrunk = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(cv2.cvtColor(shrunk, cv2.COLOR_RGB2YCrCb), np.float32)


def _to_pixels(tones: Floats) -> Floats:
    height, width = tones.shape[:2]
    return np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]])


def _laid(picture: Floats, placement: Floats, part: Floats) -> tuple[Floats, Mask]:
    """What the picture shows in the part's frame, and where it shows anything."""
    move = (_to_pixels(picture) @ placement @ np.linalg.inv(_to_pixels(part)))[:2]
    size, back = part.shape[1::-1], cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(picture, move, size, flags=cv2.INTER_CUBIC | back, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones(picture.shape[:2], np.uint8), move, size, flags=cv2.INTER_NEAREST | back)
    return np.asarray(laid, np.float32), inside > 0


def _aligned(part: Floats, picture: Floats, placement: Floats) -> Floats:
    """By the enhanced correlation coefficient (Evangelidis and Psarakis 2008)."""
    laid, inside = _laid(picture, placement, part)
    ours, theirs = _evened(np.where(inside[..., None], part, laid)), _evened(laid)
    step = np.eye(3, dtype=np.float32)
    with suppress(cv2.error):  # it does not converge on pictures that have no detail in common
        mask = inside.astype(np.uint8)
        correlation, moved = cv2.findTransformECC(
            ours, theirs, step[:2].copy(), cv2.MOTION_AFFINE, _ALIGNING, mask, 1
        )
        if correlation > 0.5:  # or else it has only followed noise
            step[:2] = moved
    return placement @ np.linalg.inv(_to_pixels(part)) @ step @ _to_pixels(part)


def _evened(tones: Floats) -> Floats:
    """The detail, in which a bold caption weighs no more than the picture under it."""
    light = cv2.extractChannel(tones, 0)
    detail = cv2.GaussianBlur(light, (0, 0), 1) - cv2.blur(light, (13, 13))
    return np.asarray(detail / np.sqrt(cv2.blur(detail * detail, (21, 21)) + 4), np.float32)


def _judged(part: Floats, picture: Floats, placement: Floats) -> Fit | None:
    laid, inside = _laid(picture, placement, part)
    height, width = inside.shape
    cells = [max(1, round(_CELLS * length / max(height, width))) for length in (width, height)]

    def by_cell(values: Floats) -> Floats:
        """The root mean square."""
        return np.sqrt(cv2.resize(values * values, cells, interpolation=cv2.INTER_AREA), dtype=np.float32)

    judged = by_cell(inside.astype(np.float32)) > 0.97
    if judged.sum() < 4 or not np.linalg.det(placement[:2, :2]):
        return None

    def usual(values: Floats) -> float:
        return float(np.percentile(by_cell(values)[judged], 75))

    part = np.where(inside[..., None], part, laid)
    ours, theirs = (np.asarray(cv2.GaussianBlur(one, (0, 0), _BLUR), np.float32) for one in (part, laid))
    gaps = ours - theirs
    fine = cv2.GaussianBlur(part[..., 0] - laid[..., 0], (0, 0), 0.7) - gaps[..., 0]
    retoned = ours[..., 0] - _retoned(theirs[..., 0], ours[..., 0], inside)
    closer = min(gaps[..., 0], retoned, key=usual)
    differs = judged & (by_cell(closer) > 2 + 4 * usual(closer))
    rim = round(_RIM * len(judged))
    inner = np.s_[rim : len(judged) - rim]
    return Fit(
        placement,
        covered=float(inside.mean()),
        turn=_turn(placement, width, height),
        gap=usual(gaps[..., 0]),
        color_gap=max(usual(gaps[..., 1]), usual(gaps[..., 2])),
        retoned_gap=usual(closer),
        noise=usual(fine),
        relief=min(_relief(one[..., 0], judged & ~differs) for one in (ours, theirs)),
        differing=differs.sum() / judged.sum(),
        differing_inside=differs[inner].sum() / max(judged[inner].sum(), 1),
    )


def _retoned(source: Floats, target: Floats, inside: Mask) -> Floats:
    """The source, with each of its tones changed to what the target mostly has in those places."""
    tones, wanted = source[inside][::7], target[inside][::7]
    groups = np.array_split(np.argsort(tones), min(24, max(1, len(tones) // 20)))
    steps = [np.median(tones[group]) for group in groups]
    changes = [np.median(wanted[group] - tones[group]) for group in groups]
    return np.asarray(source + np.interp(source, steps, changes), np.float32)


def _turn(placement: Floats, width: int, height: int) -> float:
    """Quarter turns and mirroring do not count."""
    rows = np.abs(placement[:2, :2])
    return float(np.linalg.norm(rows.min(axis=1) / rows.max(axis=1) * [width, height]) / 2)


def _upright(placement: Floats) -> Floats:
    """With the same center, and turned only by quarters."""
    linear, upright = placement[:2, :2], placement.copy()
    upright[:2, :2] = np.where(np.abs(linear) < np.abs(linear).max(axis=1, keepdims=True), 0, linear)
    upright[:2, 2] += (linear - upright[:2, :2]) @ [0.5, 0.5]
    return upright


def _relief(light: Floats, cells: Mask) -> float:
    kept = cv2.resize(cells.astype(np.uint8), (16, 16), interpolation=cv2.INTER_NEAREST) > 0
    small = cv2.resize(light, (16, 16), interpolation=cv2.INTER_AREA)[kept]
    planes = np.column_stack([*np.nonzero(kept), np.ones(len(small))])
    return float((small - planes @ np.linalg.lstsq(planes, small, rcond=None)[0]).std())
