"""The library's pictures in a grid. A click on one searches with it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter

from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, draw_text
from cdebrowser.gui.widgets.grid import Grid, State, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.catalog import Entry, Selection
from cdebrowser.library.paths import printable
from cdebrowser.library.search.searcher import Searcher
from cdebrowser.library.storage import size_text

_MOST_ENTRIES = 4000


class Browser(Grid):
    picked = Signal(object)  # Path

    def __init__(self, searcher: Searcher, thumbnails: Thumbnails, cell_width: int) -> None:
        super().__init__("Pictures in the library", cell_width)
        self._searcher = searcher
        self._thumbnails = thumbnails
        self._shown = Selection(*np.empty((4, 0), np.int64))
        self._entries: dict[int, Entry] = {}
        self._wanted: set[int] = set()
        self._naming = Runner(self)
        self._naming.succeeded.connect(self._keep_entries)
        self._after_paint = QTimer(self, singleShot=True, interval=0)
        self._after_paint.timeout.connect(self._load_entries)
        thumbnails.loaded.connect(self.viewport().update)
        self.clicked.connect(self._pick)

    def show_files(self, shown: Selection, *, from_top: bool) -> None:
        """What is selected stays selected, and what is in sight stays in sight."""
        old, bar = self._shown.files, self.verticalScrollBar()
        top = self.indexAt(QPoint(theme.MARGIN, 0)).row() if bar.value() and not from_top else -1
        offset = self.visualRect(self.cell(top)).top()
        selected, current = old[self.selected_rows()], self.currentIndex().row()
        self._shown = shown
        self.set_count(len(shown))
        self.select_rows(
            np.flatnonzero(np.isin(shown.files, selected)).tolist() if len(selected) else [],
            self._row_of(old[current]) if current >= 0 else -1,
        )
        if from_top:
            bar.setValue(0)
        elif top >= 0 and (row := self._row_of(old[top])) not in (top, -1):
            bar.setValue(self.visualRect(self.cell(row)).top() - offset + bar.value())

    def cell_height(self, width: int) -> int:
        return round(0.72 * width) + self.fontMetrics().height() + theme.GAP

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        draw_frame(painter, area, state)
        room, line = inside(area, theme.TIGHT), self.fontMetrics().height()
        image = self._thumbnails.get(int(self._shown.pictures[row]), room.width() * self.devicePixelRatioF())
        draw_picture(painter, room.adjusted(0, 0, 0, -line - 2), image)
        file = int(self._shown.files[row])
        if entry := self._entries.get(file):
            painter.setFont(theme.font(0.9))
            caption = room.adjusted(0, room.height() - line, 0, 0)
            draw_text(painter, caption, printable(entry.path.name), theme.colors().muted, CENTER)
        else:
            self._wanted.add(file)
            self._after_paint.start()

    def describe(self, row: int) -> Sequence[object]:
        if not (entry := self._entries.get(int(self._shown.files[row]))):
            return [f"Picture {row + 1}"]
        return [
            entry.path.name,
            entry.path.parent,
            f"{entry.width} × {entry.height}, {size_text(entry.size)}",
        ]

    def paths(self, rows: Sequence[int]) -> list[Path]:
        files = self._shown.files[list(rows)].tolist()
        unseen = [file for file in files if file not in self._entries]
        entries = self._entries | (self._searcher.entries(unseen) if unseen else {})
        return [entries[file].path for file in files if file in entries]

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has already searched."""

    def _row_of(self, file: int) -> int:
        rows = np.flatnonzero(self._shown.files == file)
        return int(rows[0]) if len(rows) else -1

    def _pick(self, index: QModelIndex) -> None:
        selecting = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
        if not QGuiApplication.keyboardModifiers() & selecting and (paths := self.paths([index.row()])):
            self.picked.emit(paths[0])

    def _load_entries(self) -> None:
        files, self._wanted = list(self._wanted), set()
        self._naming.start(lambda task: self._searcher.entries(files), interrupt=False)

    def _keep_entries(self, entries: dict[int, Entry]) -> None:
        if len(self._entries) > _MOST_ENTRIES:
            self._entries.clear()
        self._entries |= entries
        if entries:
            self.viewport().update()
