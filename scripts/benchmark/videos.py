"""The rows for videos: finding the right shot, and indexing beside decoding every frame."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from cdebrowser import Library, imaging
from scripts.benchmark.probe import probe, processor_seconds
from scripts.benchmark.row import Row
from scripts.benchmark.workspace import Workspace

_FILMS, _SHOT_SECONDS, _ZOOM = 10, 2.6, 1.25  # cuts fall between key frames
_SMALL, _SMALL_RATE = (480, 360), 10
_FULL_HD, _RATE, _CLIP_SECONDS, _PHONE_BITS = (1920, 1080), 30, 10, 16_000_000
_COPIES = {1: 24, 10: 4}  # by the seconds between key frames; enough to outweigh the start of the workers


def videos(workspace: Workspace) -> Iterator[Row]:
    photos = sorted(workspace.collections[1].glob("*/*.jpg"))[:200]
    films = workspace.built("films", [len(photos), _FILMS, _SHOT_SECONDS], partial(_write_films, photos))
    plugged, unplugged = probe("videos.own_shots", films, photos)
    yield Row(
        "Photos that find their own shot first", f"{plugged:.1%}; {unplugged:.1%} with the drive unplugged"
    )

    photo = min((workspace.collections[1].parent / "camera").glob("*.jpg"))
    for gap in _COPIES:
        recipe = [_CLIP_SECONDS, _COPIES[gap], _PHONE_BITS]
        clips = workspace.built(f"clips-{gap}", recipe, partial(_write_clips, photo, gap))
        ours, bare = probe("videos.indexing", clips), probe("videos.decoding", clips)
        yield Row(
            f"Indexing {_CLIP_SECONDS} s with key frames {gap} s apart",
            f"{ours:.2f} s; {bare / ours:.1f}× as fast as decoding",
        )


def own_shots(films: str, photos: Sequence[str]) -> list[float]:
    """The share of photos whose first hit is their film, at a time in their shot: plugged in, and not."""

    def share() -> float:
        right = 0
        for number, photo in enumerate(photos):
            film, shot = divmod(number, len(photos) // _FILMS)
            [hit] = library.search(photo, k=1)
            right += (hit.path.stem, int(hit.time / _SHOT_SECONDS + 1e-6)) == (str(film), shot)
        return right / len(photos)

    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        library.index(films)
        plugged = share()
        os.rename(films, f"{films}-away")
        try:
            assert library.index().offline
            return [plugged, share()]
        finally:
            os.rename(f"{films}-away", films)


def indexing(clips: str) -> float:
    """Processor seconds a clip, with the worker processes and their start."""
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:

        def index() -> None:
            assert library.index(clips).indexed == count
            imaging.end_idle_decoders()  # a child counts once it has ended

        count = len(os.listdir(clips))
        return processor_seconds(index) / count


def decoding(clips: str) -> float:
    """The same for decoding every frame on one thread, without converting any."""
    some, start = sorted(Path(clips).iterdir())[:2], time.process_time()
    for clip in some:
        with av.open(str(clip)) as container:
            container.streams.video[0].thread_count = 1
            assert sum(1 for _ in container.decode(video=0)) == _CLIP_SECONDS * _RATE
    return (time.process_time() - start) / len(some)


def _write_films(photos: Sequence[Path], folder: Path) -> None:
    """Each film has neighbors from the collection, so that most shots follow another view of their scene."""
    zooms = np.linspace(1, _ZOOM, round(_SHOT_SECONDS * _SMALL_RATE))
    for number, some in enumerate(np.array_split(np.array(photos), _FILMS)):
        pictures = (imaging.read(photo, None).pixels for photo in some)
        frames = (_view(pixels, _SMALL, zoom) for pixels in pictures for zoom in zooms)
        _write(frames, folder / f"{number}.mp4", _SMALL, _SMALL_RATE, 1, {"crf": "23"})


def _write_clips(photo: Path, gap: int, folder: Path) -> None:
    """A shaky pan over a photo, with a sensor's noise. The copies differ in a box that players skip."""
    pixels, rng, count = imaging.read(photo, None).pixels, np.random.default_rng(0), _CLIP_SECONDS * _RATE
    shake = rng.normal(0, 0.002, (count, 2)).cumsum(axis=0)
    noise = rng.integers(0, 6, (_FULL_HD[1] + count, _FULL_HD[0], 3), np.uint8)

    def frame(number: int) -> np.ndarray:
        center = np.array([0.27 + 0.46 * number / count, 0.5]) + shake[number]
        return cv2.add(_view(pixels, _FULL_HD, 2, center), noise[rng.integers(count) :][: _FULL_HD[1]])

    clip = folder / "0.mp4"
    _write(map(frame, range(count)), clip, _FULL_HD, _RATE, gap, {"b": str(_PHONE_BITS), "bf": "0"})
    for number in range(1, _COPIES[gap]):
        (folder / f"{number}.mp4").write_bytes(clip.read_bytes() + b"\0\0\0\x0cfree%04d" % number)


def _view(
    pixels: np.ndarray, size: tuple[int, int], zoom: float, center: Sequence[float] = (0.5, 0.5)
) -> np.ndarray:
    """At a zoom of 1 the photo just covers the frame, so an upright one loses its top and bottom."""
    own = np.array(pixels.shape[1::-1])
    scale = zoom * (size / own).max()
    left, top = np.array(size) / 2 - scale * own * center
    placement = np.array([[scale, 0, left], [0, scale, top]])
    return cv2.warpAffine(pixels, placement, size, borderMode=cv2.BORDER_REFLECT)


def _write(
    frames: Iterable[np.ndarray],
    path: Path,
    size: tuple[int, int],
    rate: int,
    gap: int,
    options: dict[str, str],
) -> None:
    options = options | {"preset": "superfast", "g": str(gap * rate), "sc_threshold": "0"}
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, options)
        stream.width, stream.height = size
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
