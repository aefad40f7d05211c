"""One picture, as large as the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from cdebrowser import imaging
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import Chart
from cdebrowser.gui.widgets.controls import STRETCH, ElidedLabel, button, column, icon_button, row
from cdebrowser.gui.widgets.images import fitted, to_image
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.keys import ARROWS
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache


class _Easel(Chart):
    def __init__(self) -> None:
        super().__init__("Preview")
        self.image: QImage | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colors().canvas)
        if self.image is not None:
            painter.drawImage(fitted(self.image.size(), area), self.image)


class Preview(QDialog):
    stepped = Signal(int)

    def __init__(self, cache: Cache, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._cache = cache
        self.runner = Runner(self)
        self.runner.succeeded.connect(self._show)
        self.runner.failed.connect(self._say)
        self.easel, self.name, self.note = _Easel(), ElidedLabel(), ElidedLabel("muted")
        earlier = icon_button("back", "Previous picture (Left)", partial(self.stepped.emit, -1))
        later = icon_button("forward", "Next picture (Right)", partial(self.stepped.emit, 1))
        foot = row(
            earlier, later, self.name, self.note, STRETCH, button("Close", self.close), margin=theme.GAP
        )
        self.setLayout(column(self.easel, foot, gap=0))
        self.resize(parent.size() * 0.92)

    def show_file(self, path: Path) -> None:
        self.name.show_text(path.name, path)
        self.note.show_text("Loading…")
        room = self.screen().size() * self.devicePixelRatioF()
        self.runner.start(partial(_load, self._cache, path, max(room.width(), room.height())))
        self.show()
        self.easel.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := sum(ARROWS.get(event.key(), ())):
            self.stepped.emit(step)
        elif event.key() == Qt.Key.Key_Space:
            self.close()
        else:
            super().keyPressEvent(event)

    def _show(self, loaded: tuple[QImage | None, str]) -> None:
        self.easel.image, note = loaded
        self.note.show_text(note)
        self.easel.update()

    def _say(self, message: str) -> None:
        self._show((None, message))


def _load(cache: Cache, path: Path, long_side: int, task: Task) -> tuple[QImage, str]:
    try:
        decoded = imaging.read(path, long_side)
    except imaging.UnreadableError as error:
        return to_image(PictureSource(cache, path).visible()[0]), f"Only the thumbnail, since {error.reason}"
    return to_image(decoded.pixels), f"{decoded.width:,} × {decoded.height:,}"
