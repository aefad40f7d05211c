"""Two files read at full size and lined up, off the GUI thread."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QTransform

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Floats
from cdebrowser.engine.duplicates import line_up
from cdebrowser.engine.duplicates.alignment import window_at
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import stored_thumbnail
from cdebrowser.library.indexing.scan import is_placeholder
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

LONGEST_SIDE = 10_000  # two pictures of this size take about 800 MB


@dataclass(frozen=True, eq=False)
class Side:
    file: Entry
    images: Sequence[QImage] = ()  # each half the size of the one before
    note: str = ""  # why it is not the file itself

    @property
    def frame(self) -> QRectF:
        return QRectF(0, 0, self.file.width, self.file.height)


@dataclass(frozen=True, eq=False)
class Pair:
    sides: tuple[Side, Side]
    onto_first: QTransform = field(default_factory=QTransform)  # from the second's pixels to the first's
    edits: Sequence[str] = ()


def load_pair(cache: Cache, files: tuple[Entry, Entry], at_hand: Sequence[Side], task: Task) -> Pair:
    """`at_hand` are sides that need not be read again."""
    small = [stored_thumbnail(cache, file.picture) for file in files]
    known = {side.file: side for side in at_hand if side.images and not side.note}
    first, second = (
        known.get(file) or _load(file, pixels, task) for file, pixels in zip(files, small, strict=True)
    )
    if first.file.hash == second.file.hash:
        return Pair((first, second))
    fit = None if small[0] is None or small[1] is None else line_up(small[0], small[1])
    matrix = _from_square(first.file) @ np.linalg.inv(
        _from_square(second.file) @ (fit.placement if fit else np.eye(3))
    )
    return Pair((first, second), QTransform(*matrix[:2].T.ravel().tolist()), fit.edits if fit else ())


def _from_square(file: Entry) -> Floats:
    return window_at(file.width / 2, file.height / 2, file.width / 2, file.height / 2)


def _load(file: Entry, thumbnail: imaging.Pixels | None, task: Task) -> Side:
    task.check()
    try:
        status = os.stat(file.path)
        if is_placeholder(status):
            problem = "the file is only in the cloud"
        elif status.st_size != file.size or abs(status.st_mtime - file.modified) > 0.001:
            problem = "the file has changed since it was indexed"
        else:
            return Side(file, _halvings(to_image(imaging.read(file.path, LONGEST_SIDE).pixels)))
    except OSError:
        problem = "the file is not there now"
    except imaging.UnreadableError as error:
        problem = error.reason
    return Side(file, [] if thumbnail is None else [to_image(thumbnail)], f"Thumbnail only: {problem}")


def _halvings(image: QImage) -> list[QImage]:
    """Painting skips pixels where it shrinks by more than half."""
    images = [image]
    while min(image.width(), image.height()) > 200:
        image = image.scaled(image.size() / 2, mode=Qt.TransformationMode.SmoothTransformation)
        images.append(image)
    return images
