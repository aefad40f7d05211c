"""Thumbnails from the cache, decoded in the background and kept within a memory limit."""

from collections import OrderedDict
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from cdebrowser import imaging
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

_MEMORY = 72_000_000
_BATCH = 24
_MOST_WANTED = 600  # older targets have scrolled out of sight
_SMALL = imaging.WORKING_SIZE // 2

_Key = tuple[int, int]  # picture, long side


class Thumbnails(QObject):
    """Ask while painting, and repaint on `loaded`. A full thumbnail has the working picture's size."""

    loaded = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._held: OrderedDict[_Key, QImage] = OrderedDict()
        self._bytes = 0
        self._wanted: dict[_Key, None] = {}
        self._runner: Runner[dict[_Key, QImage]] = Runner(self)
        self._runner.succeeded.connect(self._keep)
        self._runner.failed.connect(self._give_up)
        # Waits for the end of a paint, so that a screenful is asked for together.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load_next)

    def get(self, picture: int, side: float = imaging.WORKING_SIZE) -> QImage | None:
        """None until it is loaded. `side` is the size it is shown at, in device pixels."""
        key = (picture, _SMALL if side <= _SMALL else imaging.WORKING_SIZE)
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
        self._runner.shut_down()

    def _load_next(self) -> None:
        if self._wanted and not self._runner.busy:
            self._runner.start(partial(_load, self._library, list(self._wanted)[-_BATCH:]))

    def _keep(self, images: dict[_Key, QImage]) -> None:
        for key, image in images.items():
            self._wanted.pop(key, None)
            # Copied into this thread's heap. Across the workers' heaps, freed space is not reused.
            self._held[key] = image.copy()
            self._bytes += _cost(image)
        while self._bytes > _MEMORY:
            self._bytes -= _cost(self._held.popitem(last=False)[1])
        self._load_next()
        self.loaded.emit()

    def _give_up(self, message: str) -> None:
        self._wanted.clear()


def _cost(image: QImage) -> int:
    return image.sizeInBytes() + 1000


def _load(library: Library, keys: list[_Key], task: Task) -> dict[_Key, QImage]:
    stored = library.cache.files.thumbnails(picture for picture, _ in keys)
    images = {}
    for picture, side in keys:
        try:
            images[picture, side] = to_image(imaging.shrink(imaging.unpack_thumbnail(stored[picture]), side))
        except (KeyError, imaging.UnreadableError):
            images[picture, side] = QImage()
    return images
