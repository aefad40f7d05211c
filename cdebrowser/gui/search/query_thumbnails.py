"""Small pictures of a request's source and marks, which do not wait for its results."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from cdebrowser import imaging
from cdebrowser.gui.state.search_input import SearchInput as Request
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache


class QueryThumbnails(QObject):
    changed = Signal()

    def __init__(self, cache: Cache, parent: QObject) -> None:
        super().__init__(parent)
        self._cache = cache
        self._request = Request()
        self.source: QImage | None = None
        self.marks: dict[Path, QImage] = {}
        self._runner = Runner(self)
        self._runner.succeeded.connect(self._keep)

    def follow(self, request: Request) -> None:
        before, self._request = self._request, request
        if not request.same_source(before):
            self._keep((None, {}))
        elif request.examples == before.examples:
            return
        self._runner.start(partial(_load, self._cache, request, self.source, self.marks))

    def _keep(self, faces: tuple[QImage | None, dict[Path, QImage]]) -> None:
        self.source, self.marks = faces
        self.changed.emit()


def _load(
    cache: Cache, request: Request, source: QImage | None, known: dict[Path, QImage], task: Task
) -> tuple[QImage | None, dict[Path, QImage]]:
    if source is None and request.source is not None:
        source = _face(cache, request.source)
    return source, {path: known[path] if path in known else _face(cache, path) for path in request.examples}


def _face(cache: Cache, image: imaging.ImageSource) -> QImage:
    """Empty if the file cannot be read. The search then says why."""
    subject = PictureSource(cache, image)
    stored = cache.files.thumbnails([subject.cached]) if subject.cached else {}
    with suppress(imaging.UnreadableError):
        return to_image(imaging.unpack_thumbnail(stored.popitem()[1]) if stored else subject.picture().pixels)
    return QImage()
