"""Thumbnails from the cache, decoded in the background and kept within a memory limit."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from cdebrowser import imaging
from cdebrowser.gui.state.frames import Frame, FrameReader
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library.indexing.reading import read_original
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

_MEMORY = 72_000_000
_BATCH = 24
_MOST_WANTED = 600  # older requests have scrolled out of sight
_LONG_SHAPE = 2.5  # the thumbnail of a picture this long has too few pixels across to fill a card
_LONG_SIZE = 1536  # such a picture is read from its file, at most this large

_MOST_FILES = 200  # more than a search's pictures and a tray of picks

_File = Path | imaging.FrameAt
_Key = tuple[int, int]  # picture, long side
_Loader = Callable[[list[int]], Mapping[int, imaging.Pixels]]  # leaves out those that it does not have


class Thumbnails(QObject):
    """Ask while painting, and repaint on `loaded`. A thumbnail has the long side `size`, or half of it."""

    loaded = Signal()

    def __init__(self, load: _Loader, parent: QObject, size: int = imaging.WORKING_SIZE) -> None:
        super().__init__(parent)
        self._loader, self._size = load, size
        self._held: OrderedDict[_Key, QImage] = OrderedDict()
        self._bytes = 0
        self._wanted: dict[_Key, None] = {}
        self._jobs: Jobs[dict[_Key, QImage]] = Jobs(self)
        self._jobs.succeeded.connect(self._keep)
        self._jobs.failed.connect(self._give_up)
        # Waits for the end of a paint, so that a screenful is asked for together.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load_next)

    def get(self, picture: int, side: float = imaging.WORKING_SIZE) -> QImage | None:
        """None until it is loaded. `side` is the size it is shown at, in device pixels."""
        key = (picture, self._size // 2 if side <= self._size // 2 else self._size)
        if (image := self._held.get(key)) is not None:
            self._held.move_to_end(key)
            return None if image.isNull() else image
        self._wanted.pop(key, None)
        self._wanted[key] = None
        if len(self._wanted) > _MOST_WANTED:
            del self._wanted[next(iter(self._wanted))]
        self._soon.start()
        return None

    @property
    def busy(self) -> bool:
        return bool(self._wanted)

    def shut_down(self) -> None:
        self._jobs.shut_down()

    def _load_next(self) -> None:
        if self._wanted and not self._jobs.busy:
            self._jobs.start(partial(_load, self._loader, list(self._wanted)[-_BATCH:]))

    def _keep(self, images: dict[_Key, QImage]) -> None:
        for key, image in images.items():
            self._wanted.pop(key, None)
            # Copied into this thread's heap. Across the workers' heaps, freed space is not reused.
            self._held[key] = image.copy()
            self._bytes += _cost(image)
        while self._bytes > _MEMORY:
            _, oldest = self._held.popitem(last=False)
            self._bytes -= _cost(oldest)
        self._load_next()
        self.loaded.emit()

    def _give_up(self) -> None:
        self._wanted.clear()


class LibraryThumbnails(Thumbnails):
    """Also of files that are known only by their path, inside the library or not."""

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(library.thumbnails, parent)
        self._library = library
        self._long_ones = Thumbnails(partial(_read_originals, library), self, _LONG_SIZE)
        self._long_ones.loaded.connect(self.loaded)
        self._files: dict[_File, QImage] = {}
        self._fresh: set[_File] = set()  # loaded or on their way
        self._unread: dict[_File, None] = {}
        self._pasted: imaging.Pixels | None = None
        self._pasted_image = QImage()
        # A slow outside file must not hold up the grids.
        self._reading: Jobs[dict[_File, QImage]] = Jobs(self)
        self._reading.succeeded.connect(self._keep_files)
        self._scrubbed: Frame | None = None
        self._sought: tuple[Path, float] | None = None
        self._frames = FrameReader(library, self)
        self._frames.read.connect(self._keep_frame)

    def covering(self, picture: int, room: QSizeF) -> QImage | None:
        """To fill that many device pixels. A panorama's thumbnail stands in until its file is read."""
        if (image := self.get(picture, max(room.width(), room.height()))) is None:
            return None
        shown = QSizeF(image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        across, along = sorted((shown.width(), shown.height()))
        if along >= _LONG_SHAPE * across and along > imaging.WORKING_SIZE:
            return self._long_ones.get(picture, along) or image
        return image

    def of(self, source: _File | imaging.Pixels | None) -> QImage | None:
        """None until it is loaded, and for a file that cannot be read."""
        if source is None:
            return None
        if not isinstance(source, _File):
            if source is not self._pasted:
                self._pasted, self._pasted_image = source, to_image(source)
            return self._pasted_image
        if source not in self._fresh:
            self._fresh.add(source)
            self._unread[source] = None
            self._reading.start(partial(_load_files, self._library, list(self._unread)), interrupt=False)
        image = self._files.get(source)
        return None if image is None or image.isNull() else image

    def scrub(self, video: Path, time: float) -> Frame | None:
        """Asks for the frame at that time, and gives the last one of this video that has arrived."""
        if (video, time) != self._sought:
            self._sought = video, time
            self._frames.ask(video, time, imaging.WORKING_SIZE)
        return self._scrubbed if self._scrubbed and self._scrubbed.path == video else None

    def renew_files(self) -> None:
        """Files may have changed. Each is read again when it is next asked for."""
        self._fresh.clear()

    def _keep_frame(self, frame: Frame) -> None:
        self._scrubbed = frame
        self.loaded.emit()

    def _keep_files(self, images: dict[_File, QImage]) -> None:
        for path, image in images.items():
            self._unread.pop(path, None)
            self._files.pop(path, None)
            self._files[path] = image
        for path in list(self._files)[:-_MOST_FILES]:
            del self._files[path]
            self._fresh.discard(path)
        self.loaded.emit()


def _cost(image: QImage) -> int:
    return image.sizeInBytes() + 1000


def _load(load: _Loader, keys: list[_Key], task: Task) -> dict[_Key, QImage]:
    found = load([picture for picture, _ in keys])
    return {
        (picture, side): to_image(imaging.shrink(found[picture], side)) if picture in found else QImage()
        for picture, side in keys
    }


def _read_originals(library: Library, pictures: list[int]) -> dict[int, imaging.Pixels]:
    read = {picture: read_original(library.cache, picture, _LONG_SIZE) for picture in pictures}
    return {picture: pixels for picture, pixels in read.items() if pixels is not None}


def _load_files(library: Library, paths: list[_File], task: Task) -> dict[_File, QImage]:
    images = dict.fromkeys(paths, QImage())
    for path in paths:
        task.check()
        source = library.source(path)
        stored = library.thumbnails([source.cached]) if source.cached else {}
        with suppress(imaging.UnreadableError):
            images[path] = to_image(
                stored[source.cached] if source.cached in stored else source.picture().pixels
            )
    return images
