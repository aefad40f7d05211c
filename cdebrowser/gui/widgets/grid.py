"""A grid of painted cells that stays quick at a million of them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
)
from PySide6.QtGui import QDrag, QImage, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QListView, QStyle, QStyleOptionViewItem

from cdebrowser.gui.widgets import desktop, theme
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.images import fitted
from cdebrowser.gui.widgets.picture_view import Selected

Index = QModelIndex | QPersistentModelIndex
State = QStyle.StateFlag


class Grid(QListView):
    """Cells stand for files and share the width evenly. Subclasses say what is in each."""

    cell_width_range: tuple[int, int] | None = None

    def __init__(self, name: str, cell_width: int) -> None:
        super().__init__()
        self._cell_width = cell_width
        self._rows = _Rows(self)
        self.setAccessibleName(name)
        self.setProperty("surface", "canvas")
        self.setModel(self._rows)
        self.setItemDelegate(_Cells(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(theme.GAP, theme.TIGHT, 0, 0)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

    def cell_height(self, width: int) -> int:
        raise NotImplementedError

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        raise NotImplementedError

    def describe(self, row: int) -> Sequence[object]:
        """Lines for the tooltip and for screen readers."""
        raise NotImplementedError

    def paths(self, rows: Sequence[int]) -> list[Path]:
        raise NotImplementedError

    @property
    def count(self) -> int:
        return self._rows.rowCount()

    @property
    def cell_width(self) -> int:
        return self._cell_width

    @property
    def selected(self) -> Selected:
        """A grid that has to look its paths up overrides this, to do so on a worker thread."""
        rows, current = self.selected_rows(), self.currentIndex().row()
        paths = self.paths(rows)
        return Selected.of(paths, self.paths([current])[0] if paths and current in rows else None)

    def step(self, step: int) -> None:
        if 0 <= (row := self.currentIndex().row() + step) < self.count:
            self.select_rows([row], row)
            self.scrollTo(self.cell(row))

    def set_cell_width(self, width: int) -> None:
        self._cell_width = width
        self.fit_cells()
        self.scrollTo(self.currentIndex())

    def set_count(self, count: int) -> None:
        if count > self.count:
            self._rows.insertRows(self.count, count - self.count)
        elif count < self.count:
            self._rows.removeRows(count, self.count - count)
        self.viewport().update()

    def cell(self, row: int) -> QModelIndex:
        return self._rows.index(row)

    def selected_rows(self) -> list[int]:
        spans = [
            self.selectionModel().selection().at(n) for n in range(self.selectionModel().selection().size())
        ]
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def select_rows(self, rows: Sequence[int], current: int) -> None:
        """Without scrolling. `rows` are in rising order; a `current` of -1 is none."""
        selection, first = QItemSelection(), 0
        for place, row in enumerate(rows):
            if place + 1 == len(rows) or rows[place + 1] != row + 1:
                selection.select(self.cell(rows[first]), self.cell(row))
                first = place + 1
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(self.cell(current), QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.setAutoScroll(True)

    def fit_cells(self) -> None:
        room = self.viewport().width() - 1
        width = room // max(1, round(room / self._cell_width)) if self.isWrapping() else self._cell_width
        size = QSize(width, self.cell_height(width))
        if size != self.gridSize():
            self.setGridSize(size)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setEnabled(self.verticalScrollBar().maximum() > 0)
        self.verticalScrollBar().setSingleStep(36)
        self.horizontalScrollBar().setSingleStep(36)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_cells()
        super().resizeEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(desktop.file_data(self.paths(self.selected_rows())))
        picture = self.viewport().grab(self.visualRect(self.currentIndex()))
        drag.setPixmap(picture.scaledToWidth(120, Qt.TransformationMode.SmoothTransformation))
        drag.exec(Qt.DropAction.CopyAction)  # never a move: the photos stay where they are

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here."""


def draw_frame(painter: QPainter, area: QRectF, state: State) -> None:
    """A cell's ground. A selected one has a thick border, and the keyboard's one a brighter border."""
    colors = theme.colors()
    selected = State.State_Selected in state
    painter.setBrush(theme.mix(colors.card, colors.accent, 0.14) if selected else colors.card)
    if State.State_HasFocus in state and not selected:
        painter.setPen(QPen(colors.text, 1.5, Qt.PenStyle.DashLine))
    elif selected:
        painter.setPen(QPen(colors.accent, 3 if State.State_HasFocus in state else 2))
    else:
        painter.setPen(QPen(colors.muted, 1) if State.State_MouseOver in state else Qt.PenStyle.NoPen)
    painter.drawRoundedRect(area, theme.RADIUS, theme.RADIUS)


def draw_picture(painter: QPainter, area: QRectF, image: QImage | None) -> QRectF:
    """The whole picture, as large as fits. Returns where it lies."""
    if image is None:
        painter.fillRect(area, theme.colors().control)
        return area
    frame = fitted(image.size(), area)
    painter.drawImage(frame, image)
    return frame


class _Rows(QStringListModel):
    """Qt counts these rows itself. A model that did so in Python would be asked once for every row."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(*lines) if (lines := self._grid.describe(index.row())) else None
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(map(str, self._grid.describe(index.row())))
        return None


class _Cells(QAbstractItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self._grid.paint_cell(painter, inside(QRectF(option.rect), theme.TIGHT), index.row(), option.state)
        painter.restore()


def inside(area: QRectF, margin: float) -> QRectF:
    return area.adjusted(margin, margin, -margin, -margin)
