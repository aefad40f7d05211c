"""The picks as thumbnails, which are reordered by dragging or with keys."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
)

from cdebrowser.gui.context import Context
from cdebrowser.gui.picks.controller import PicksController
from cdebrowser.gui.widgets import desktop, theme
from cdebrowser.gui.widgets.grid import Grid, State, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.keys import ENTER, REMOVE, command
from cdebrowser.library.picks import Pick


class PickGrid(Grid):
    def __init__(self, context: Context, cell_width: int) -> None:
        super().__init__("Picks", cell_width)
        self._thumbnails = context.thumbnails
        self._controller = controller = context.shared(PicksController)
        self._picks: Sequence[Pick] = ()
        self._drop_row: int | None = None
        self.setDragDropMode(Grid.DragDropMode.DragDrop)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        command(self, "Search with this\tEnter", self._search)
        command(self, "Move earlier", partial(self._shift, -1), "Ctrl+Left")
        command(self, "Move later", partial(self._shift, 1), "Ctrl+Right")
        command(self, "Select none\tEsc", self.clearSelection)
        command(self, "Remove from picks\tDel", self._remove)
        self.doubleClicked.connect(self._search)
        self._thumbnails.loaded.connect(self.viewport().update)
        controller.changed.connect(self._show)
        self._show()

    def selected_picks(self) -> list[Pick]:
        return [self._picks[row] for row in self.selected_rows() if row < len(self._picks)]

    def chosen_picks(self) -> Sequence[Pick]:
        """The selection when there is one, and else all."""
        return self.selected_picks() or self._picks

    def paths(self, rows: Sequence[int]) -> list[Path]:
        return [self._picks[row].path for row in rows]

    def cell_height(self, width: int) -> int:
        return width

    def describe(self, row: int) -> Sequence[object]:
        if row >= len(self._picks):
            return ()
        pick = self._picks[row]
        return pick.path.name, pick.path.parent, *["Not in the library now"] * (pick.picture is None)

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        area, picture = inside(area, -2), self._picks[row].picture
        draw_frame(painter, area, state)
        if picture is None:
            painter.setPen(theme.colors().muted)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "?")
            return
        image = self._thumbnails.get(picture, area.width() * self.devicePixelRatio())
        if image is not None and not self.isWrapping():  # the tray's small cells are filled with the middle
            side = min(image.width(), image.height())
            image = image.copy((image.width() - side) // 2, (image.height() - side) // 2, side, side)
        draw_picture(painter, inside(area, 2), image)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            if not self._picks:
                painter.setPen(theme.colors().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.viewport().rect(), flags, "Click Pick on a picture, or press P, to keep it here."
                )
            elif self._drop_row is not None:
                cell = self.visualRect(self.cell(min(self._drop_row, self.count - 1)))
                edge = cell.right() - 2 if self._drop_row == self.count else cell.left()
                painter.fillRect(edge, cell.top(), 3, cell.height(), theme.colors().accent)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._search()
        elif event.key() in REMOVE:
            self._remove()
        elif event.key() == Qt.Key.Key_Escape and self.selected_rows():
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls():
            desktop.accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls near the edges
        desktop.accept_as_copy(event)
        self._show_drop(self._gap_at(event) if event.source() is self else self.count)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._show_drop(None)

    def dropEvent(self, event: QDropEvent) -> None:
        desktop.accept_as_copy(event)
        self._show_drop(None)
        if event.source() is self:
            gap = self._gap_at(event)
            self._controller.move(self.selected_picks(), gap - sum(row < gap for row in self.selected_rows()))
            self.clearSelection()  # or the next export would take only what was dragged
        else:
            self._controller.add(desktop.files_in(event.mimeData()))

    def _gap_at(self, event: QDropEvent) -> int:
        point = event.position().toPoint()
        if not (cell := self.indexAt(point)).isValid():
            return self.count
        return cell.row() + (point.x() > self.visualRect(cell).center().x())

    def _show_drop(self, row: int | None) -> None:
        self._drop_row = row
        self.viewport().update()

    def _search(self) -> None:
        self._controller.search_with(self.chosen_picks())

    def _remove(self) -> None:
        self._controller.remove(self.selected_picks())

    def _shift(self, step: int) -> None:
        if rows := self.selected_rows():
            self._controller.move(self.selected_picks(), max(0, rows[0] + step))

    def _show(self) -> None:
        """The selection stays with its pictures, and a new pick comes into sight."""
        selected, before = {pick.hash for pick in self.selected_picks()}, len(self._picks)
        self._picks = self._controller.current.picks
        self.set_count(len(self._picks))
        rows = [row for row, pick in enumerate(self._picks) if pick.hash in selected]
        self.select_rows(rows, rows[0] if rows else min(self.currentIndex().row(), self.count - 1))
        if rows or self.count > before:
            self.scrollTo(self.cell(self.count - 1 if self.count > before else rows[0]))
