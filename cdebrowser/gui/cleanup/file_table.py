"""The files of one group, each copy with a box to tick for the trash."""

import time

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTreeView

from cdebrowser.gui.cleanup.review import Review
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.grid import Index
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import Group
from cdebrowser.library.paths import printable
from cdebrowser.library.storage import size_text

# Each column with the widest text that it must hold. The others share the rest.
COLUMNS = {
    "Action": "☐ Trash?  ",
    "Name": "",
    "Kind": "Keeper, offline",
    "Pixels": "00000 × 00000",
    "Size": "000 bytes",
    "Date": "Modified 0000-00-00 00:00",
    "Folder": "",
}
_Role = Qt.ItemDataRole


class FileTable(QTreeView):
    moved = Signal()
    toggled = Signal(object)  # the Entry whose box was clicked

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._model = _Model(review, self)
        self.setModel(self._model)
        self.setAccessibleName("Files of this group")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.selectionModel().currentRowChanged.connect(self.moved)

    @property
    def file(self) -> Entry | None:
        group, row = self._model.group, self.currentIndex().row()
        return group.files[max(row, 0)] if group else None

    def show_group(self, group: Group | None) -> None:
        self._model.beginResetModel()
        self._model.group = group
        self._model.endResetModel()
        self.setCurrentIndex(self._model.index(1, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        advance = self.fontMetrics().horizontalAdvance
        widths = [advance(widest) + theme.MARGIN if widest else 0 for widest in COLUMNS.values()]
        share = max(80, (self.viewport().width() - sum(widths)) // widths.count(0))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width or share)


class _Model(QAbstractTableModel):
    def __init__(self, review: Review, table: FileTable) -> None:
        super().__init__(table)
        self._review, self._toggled = review, table.toggled
        self.group: Group | None = None

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.group.files) if self.group and not (parent and parent.isValid()) else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        return list(COLUMNS)[section] if role == _Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if _has_box(index) else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if not self.group:
            return None
        file = self.group.files[index.row()]
        if role == _Role.DisplayRole:
            undecided = _has_box(index) and file not in self._review.ticked
            return _cells(self.group, file)[index.column()] + "?" * undecided
        if role == _Role.ToolTipRole:
            return tooltip(file.path)
        if role == _Role.CheckStateRole and _has_box(index):
            return Qt.CheckState.Checked if file in self._review.ticked else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole and index.column() == 0 and not _has_box(index):
            return theme.colors().good
        return None

    def setData(self, index: Index, value: object, role: int = _Role.EditRole) -> bool:
        if not (self.group and role == _Role.CheckStateRole and _has_box(index)):
            return False
        self._toggled.emit(self.group.files[index.row()])
        self.dataChanged.emit(index, index)
        return True


def _has_box(index: Index) -> bool:
    return index.row() > 0 and index.column() == 0


def _cells(group: Group, file: Entry) -> tuple[str, ...]:
    return (
        "Keep" if file is group.keeper else "Trash",
        printable(file.path.name),
        group.kind_of(file).capitalize() + (", offline" if file.path in group.offline else ""),
        f"{file.width} × {file.height}",
        size_text(file.size),
        _date(file),
        printable(file.path.parent),
    )


def _date(file: Entry) -> str:
    if file.taken:
        return f"Taken {file.taken[:16]}"
    try:
        return time.strftime("Modified %Y-%m-%d %H:%M", time.localtime(file.modified))
    except (OSError, OverflowError, ValueError):  # Windows refuses times before 1970
        return ""
