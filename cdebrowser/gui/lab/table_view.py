"""A table of figures that sorts by any column and copies as text."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from cdebrowser.evaluation.reports.tables import Cell, Table
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import LEFT, RIGHT
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.grid import Index
from cdebrowser.library.export import csv_text
from cdebrowser.library.paths import natural_key

_Role = Qt.ItemDataRole
_TOP = QModelIndex()
_WIDEST_COLUMN, _HEADING_ROOM = 280, 28


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.head: list[Cell] = []
        self.rows: list[list[Cell]] = []
        self._names = 1  # how many columns at the left hold names and not figures

    def fill(self, table: Table) -> None:
        self.beginResetModel()
        self.head, self.rows = list(table.head), list(map(list, table.rows))
        figures = (n for n in range(1, len(self.head)) if any(row[n].value is not None for row in self.rows))
        self._names = next(figures, 1)
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.head)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        return self._data(self.rows[index.row()][index.column()], index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        across = orientation == Qt.Orientation.Horizontal and section < len(self.head)
        return self._data(self.head[section], section, role) if across else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.head):
            self.layoutAboutToBeChanged.emit()
            self.rows.sort(
                key=lambda row: (row[column].value or 0, natural_key(row[column].text.encode())),
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
            self.layoutChanged.emit()

    def _data(self, cell: Cell, column: int, role: int) -> object:
        match role:
            case _Role.DisplayRole:
                return cell.text
            case _Role.ToolTipRole if cell.hover:
                return tooltip(*cell.hover)
            case _Role.AccessibleDescriptionRole:
                return ". ".join(cell.hover)
            case _Role.FontRole if cell.best:
                return theme.font(bold=True)
            case _Role.BackgroundRole if cell.shade:
                return theme.faded(theme.colors().accent, 0.35 * cell.shade)
            case _Role.TextAlignmentRole:
                return LEFT if column < self._names else RIGHT
        return None


class TableView(QTableView):
    """Asks for the height of its rows, and shares spare width among its columns."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self._widths: list[int] = []
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSortingEnabled(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)

    def show_table(self, table: Table) -> None:
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self._model.fill(table)
        self.ensurePolished()
        # Qt's own measure keeps room for a sort arrow as wide as the heading is tall.
        headings = (self.fontMetrics().size(0, cell.text).width() + _HEADING_ROOM for cell in table.head)
        self._widths = [
            min(max(heading, self.sizeHintForColumn(column) + theme.GAP), _WIDEST_COLUMN)
            for column, heading in enumerate(headings)
        ]
        self._spread()
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        rows = self.verticalHeader().defaultSectionSize() * self._model.rowCount()
        bars = self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        return QSize(sum(self._widths), rows + bars)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        chosen = sorted(index.row() for index in self.selectionModel().selectedRows())
        rows = [self._model.head, *([self._model.rows[row] for row in chosen] or self._model.rows)]
        lines = ("\t".join(csv_text(cell.text.replace("\n", " ")) for cell in row) for row in rows)
        QGuiApplication.clipboard().setText("\n".join(lines))

    def _spread(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._widths)) // max(1, len(self._widths))
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare)
