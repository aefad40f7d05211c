"""Videos that show the same frames, as a re-encoded or trimmed one does.

Frames say nothing of the sound, of other tracks or of the frames between, so they never prove a copy.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.duplicates.lineage import Lead, favoring
from cdebrowser.library.catalog.catalog import Entry, Moments
from cdebrowser.library.duplicates.contents import Contents, JudgedPicture
from cdebrowser.library.duplicates.nomination import LINK, Links
from cdebrowser.progress import Task

TRIMMED = "trimmed"

_LAYOUT_SIDE = 8
_NEAR_LAYOUT = 0.75  # the correlation that a frame keeps with the moment that stands for it
_MOST_SEEKERS, _MOST_NOMINEES = 8, 4  # for one video

_FRAME_SIDE, _GLANCE_SIDE = 96, 24
_SAME_FRAME = 0.02  # the share of two frames' contrast by which they may differ
_SAME_SCENE = 0.25  # the same for a frame and the moment that stands for it
_LEAST_CONTRAST = 4.0  # in levels
_SAME_SHAPE = 0.03
_SAME_LENGTH = 0.25  # in seconds; encoders pad the sound
_PROBES, _MOST_MISSES = 6, 1  # a lower frame rate can drop the very frame that is sought
_MOST_PLACES = 3  # a scene can come back, so its first sighting may be the wrong one
_MOST_STEPS = 300  # frames looked at for one probe


def video_links(videos: Ints, moments: Moments, source: Contents, task: Task) -> Links:
    """Pairs in which half of one video's moments look like the other's. `videos` are first pictures."""
    wanted = np.flatnonzero(np.isin(moments.firsts, videos))
    wanted = wanted[np.argsort(moments.firsts[wanted], kind="stable")]
    firsts, starts, owners = np.unique(moments.firsts[wanted], return_index=True, return_inverse=True)
    if len(firsts) < 2:
        return np.empty(0, LINK)
    layouts = _layouts(source.miniatures(moments.pictures[wanted])[0])
    seekers = [one[:: math.ceil(len(one) / _MOST_SEEKERS)] for one in np.split(layouts, starts[1:])]
    distances: dict[tuple[int, int], float] = {}
    for video, own in enumerate(seekers):
        task.report("Looking for repeated videos", video, len(firsts))
        products = own @ layouts.T
        seen = np.flatnonzero((products.max(axis=0) > _NEAR_LAYOUT) & (owners != video))
        others, places = np.unique(owners[seen], return_index=True)
        closest = np.maximum.reduceat(products[:, seen], places, axis=1)
        likeness = np.sort(closest, axis=0)[len(own) // 2]
        for place in np.argsort(-likeness, kind="stable")[:_MOST_NOMINEES]:
            if likeness[place] > _NEAR_LAYOUT:
                first, second = sorted((int(firsts[video]), int(firsts[others[place]])))
                distances[first, second] = 1 - float(likeness[place])
    return np.sort(np.array([(*pair, gap) for pair, gap in distances.items()], LINK), order="distance")


def _layouts(miniatures: Sequence[NDArray[np.uint8]] | NDArray[np.uint8]) -> Floats:
    """Rows whose products are correlations. A plain picture correlates with nothing."""
    size = (_LAYOUT_SIDE, _LAYOUT_SIDE)
    rows = np.array([cv2.resize(one, size, interpolation=cv2.INTER_AREA).ravel() for one in miniatures])
    centered = rows.astype(np.float32) - rows.mean(axis=1, keepdims=True, dtype=np.float32)
    lengths = np.linalg.norm(centered, axis=1, keepdims=True)
    return np.asarray(centered / np.maximum(lengths, _LEAST_CONTRAST * _LAYOUT_SIDE))


def compare_videos(first: JudgedPicture, second: JudgedPicture) -> tuple[Lead, str] | None:
    """The one to keep and the change between them, if one shows what the other shows from start to end.

    Raises `imaging.UnreadableError`.
    """
    own, other = first.files[0], second.files[0]
    if not math.isclose(own.width / own.height, other.width / other.height, rel_tol=_SAME_SHAPE):
        return None
    own_length, other_length = own.duration or 0.0, other.duration or 0.0
    part, whole = (first, second) if own_length < other_length else (second, first)
    if not (_shares_scenes(part, whole) and _lies_in(part, whole)):
        return None
    if abs(own_length - other_length) > _SAME_LENGTH:
        return favoring(own_length, other_length, "longer"), TRIMMED
    return _better_file(own, other), "resized" if own.width != other.width else "saved again"


def _better_file(own: Entry, other: Entry) -> Lead:
    leads = (
        favoring(own.width * own.height, other.width * other.height, "more pixels"),
        favoring(own.taken is not None, other.taken is not None, "has a capture date"),
        favoring(own.size, other.size, "larger file"),
    )
    return next((lead for lead in leads if lead.winner), Lead(0))


@dataclass(frozen=True)
class _Offsets:
    """Between which seconds of the longer video the shorter one can begin."""

    earliest: float
    latest: float


def _shares_scenes(part: JudgedPicture, whole: JudgedPicture) -> bool:
    """Whether half of the part's moments resemble the whole's. Most pairs fail this, and need no decoding."""
    own, other = ([_glance(one.pixels) for one in video.moment_looks()] for video in (part, whole))
    sought = own[:: math.ceil(len(own) / _MOST_SEEKERS)]
    found = [glance for glance in sought if any(_difference(glance, one) < _SAME_SCENE for one in other)]
    return 2 * len(found) >= len(sought)


def _lies_in(part: JudgedPicture, whole: JudgedPicture) -> bool:
    with imaging.Video(part.video_file()) as short, imaging.Video(whole.video_file()) as long:
        length = short.details.duration
        spread = [length * (number + 0.5) / _PROBES for number in range(_PROBES)]
        for anchor, guess in _guesses(part, whole, long.details.duration - length):
            offsets = _narrowed(guess, short.frame_at(anchor, _FRAME_SIDE), long)
            if offsets and _shows_all(long, (short.frame_at(time, _FRAME_SIDE) for time in spread), offsets):
                return True
    return False


def _shows_all(video: imaging.Video, probes: Iterator[imaging.VideoFrame], offsets: _Offsets) -> bool:
    misses = 0
    for probe in probes:
        if narrowed := _narrowed(offsets, probe, video):
            offsets = narrowed
        elif (misses := misses + 1) > _MOST_MISSES:
            return False
    return True


def _guesses(part: JudgedPicture, whole: JudgedPicture, spare: float) -> Iterator[tuple[float, _Offsets]]:
    """The times of some moments of the part, each with the offsets that put it near its like in the whole."""
    own_times, times = list(part.moments), [-math.inf, *whole.moments, math.inf]
    own, other = (_layouts([one.miniature for one in video.moment_looks()]) for video in (part, whole))
    likeness, tried = own @ other.T, 0
    for place in np.argsort(-likeness, axis=None, kind="stable").tolist():
        row, column = divmod(place, len(other))
        if likeness[row, column] < _NEAR_LAYOUT or tried == _MOST_PLACES:
            return
        anchor = own_times[row]
        earliest = max(times[column] - anchor, -_SAME_LENGTH)
        latest = min(times[column + 2] - anchor, spare + _SAME_LENGTH)
        if earliest <= latest:
            tried += 1
            yield anchor, _Offsets(earliest, latest)


def _narrowed(offsets: _Offsets, sought: imaging.VideoFrame, video: imaging.Video) -> _Offsets | None:
    """Those at which the video shows this frame. A still scene leaves many, and the next probe fewer."""
    glance, fitting = _glance(sought.pixels), []
    step = max(1 / max(video.details.rate, 1), (offsets.latest - offsets.earliest) / _MOST_STEPS)
    for offset in np.arange(offsets.earliest, offsets.latest + step, step).tolist():
        seen = video.frame_at(max(0.0, sought.time + offset), _FRAME_SIDE)
        if _difference(glance, _glance(seen.pixels)) < _SAME_FRAME:
            fitting.append(offset)
    return _Offsets(fitting[0] - step, fitting[-1] + step) if fitting else None


def _difference(glance: Floats, other: Floats) -> float:
    """As a share of their contrast."""
    contrast = glance.var(axis=0).mean() + other.var(axis=0).mean() + _LEAST_CONTRAST**2 / _SAME_FRAME
    return float(np.square(glance - other).mean() / contrast)


def _glance(pixels: imaging.Pixels) -> Floats:
    """A row for each pixel."""
    small = cv2.resize(pixels, (_GLANCE_SIDE, _GLANCE_SIDE), interpolation=cv2.INTER_AREA)
    return small.reshape(-1, 3).astype(np.float32)
