"""The queries that a method did worst on, as thumbnails that each lead to their search."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from cdebrowser import imaging
from cdebrowser.evaluation import Evaluation
from cdebrowser.evaluation.measures import MAP
from cdebrowser.evaluation.reports import WORST_QUERIES
from cdebrowser.gui.kit import theme
from cdebrowser.gui.kit.images import fitted, to_image
from cdebrowser.gui.kit.jobs import Runner
from cdebrowser.gui.kit.widgets import tooltip
from cdebrowser.library.parallel import parallel_map
from cdebrowser.library.paths import printable
from cdebrowser.progress import Task

_THUMBNAIL = QSize(168, 112)


class WorstQueries(QListWidget):
    chosen = Signal(object)  # the query's Path

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self._runner = Runner(self)
        self._runner.succeeded.connect(self._show_thumbnails)
        self.setAccessibleName("Worst queries")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setIconSize(_THUMBNAIL)
        self.setGridSize(_THUMBNAIL + QSize(theme.MARGIN, 2 * self.fontMetrics().height() + 24))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._choose)

    def show_queries(self, evaluation: Evaluation, key: str) -> None:
        self.clear()
        self._paths = []
        corpus, blank = evaluation.corpus, _icon(_framed(None))
        for place in evaluation.worst_queries(key, WORST_QUERIES):
            row, precision = evaluation.queries[place], evaluation.results[key].per_query[MAP.key][place]
            lines = [corpus.paths[row].name, f"{corpus.labels[row]} · AP {precision:.3f}"]
            metrics, middle = self.fontMetrics(), Qt.TextElideMode.ElideMiddle
            fitting = (metrics.elidedText(printable(line), middle, _THUMBNAIL.width()) for line in lines)
            item = QListWidgetItem(blank, "\n".join(fitting), self)
            item.setToolTip(tooltip(corpus.names[row], lines[1], "Click to search with it"))
            self._paths.append(corpus.paths[row])
        self._runner.start(partial(_thumbnails, self._paths))

    def shut_down(self) -> None:
        self._runner.shut_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentRow() >= 0:
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self._paths[self.row(item)])

    def _show_thumbnails(self, images: Sequence[QImage]) -> None:
        for row, image in enumerate(images):
            self.item(row).setIcon(_icon(image))


def _thumbnails(paths: Sequence[Path], task: Task) -> list[QImage]:
    """From the files, since the collection need not be in the library."""

    def thumbnail(path: Path) -> QImage:
        task.check()
        try:
            return _framed(to_image(imaging.load(path)))
        except imaging.UnreadableError:
            return _framed(None)

    return list(parallel_map(thumbnail, paths))


def _framed(picture: QImage | None) -> QImage:
    """All of one size, so that the captions line up, and sharp on dense screens."""
    frame = QImage(_THUMBNAIL * 2, QImage.Format.Format_ARGB32_Premultiplied)
    frame.fill(QColor(128, 128, 128, 40))
    if picture is not None:
        with QPainter(frame) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(picture.size(), QRectF(frame.rect())), picture)
    return frame


def _icon(image: QImage) -> QIcon:
    pixmap = QPixmap.fromImage(image)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint its colors
    return icon
