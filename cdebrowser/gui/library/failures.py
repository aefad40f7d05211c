"""The files that could not be read, each with its cause, and those that were passed over."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QDialog, QHeaderView, QTableView, QWidget

from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row, table_view, tooltip
from cdebrowser.gui.widgets.grid import Index
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.indexing.report import Failure, passed_over_text
from cdebrowser.library.paths import printable
from cdebrowser.library.wording import plural

_COLUMNS = ("File", "Cause", "Folder")
_ROOT = QModelIndex()


class FailuresDialog(QDialog):
    retry_requested = Signal()
    show_requested = TypedSignal[Path]()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Files not read")
        self._model = _Failures(self)
        self.summary, self.passed_over = label(wrap=True), label(wrap=True)
        self.table = table_view("Files not read", self._model)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(0, 170)
        self.table.setColumnWidth(2, 200)
        self.table.activated.connect(self._show_in_folder)
        self.retry_button = button("Try all again", self.retry_requested.emit, "primary")
        buttons = row(button("Show in folder", self._show_in_folder), STRETCH, self.retry_button)
        buttons.addWidget(button("Close", self.close))
        self.setLayout(column(self.summary, self.table, self.passed_over, buttons, margin=theme.MARGIN))
        self.resize(900, 440)

    def show_unread(self, failures: list[Failure], passed_over: Mapping[str, int]) -> None:
        self.passed_over.setText(
            f"Passed over: {passed_over_text(passed_over)}. CDE Browser does not read these kinds of file. "
            "To find such a picture, save a copy as JPEG, PNG or TIFF."
        )
        self.passed_over.setVisible(bool(passed_over))
        if failures != self._model.failures:
            self._model.replace(failures)
            self.table.selectRow(0)
        self.retry_button.setEnabled(bool(failures))
        self.summary.setText(
            f"{plural(len(failures), 'file')} could not be read. Each is tried again when it changes."
            if failures
            else "No file failed to be read."
        )

    def _show_in_folder(self) -> None:
        if (index := self.table.currentIndex()).isValid():
            self.show_requested.emit(self._model.failures[index.row()].path)


class _Failures(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.failures: list[Failure] = []

    def replace(self, failures: list[Failure]) -> None:
        self.beginResetModel()
        self.failures = failures
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.failures)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        return _COLUMNS[section] if (orientation, role) == (Qt.Orientation.Horizontal, 0) else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        failure = self.failures[index.row()]
        cause = failure.reason[:1].upper() + failure.reason[1:]
        if role == Qt.ItemDataRole.DisplayRole:
            return printable((failure.path.name, cause, failure.path.parent)[index.column()])
        return tooltip(failure.path, cause) if role == Qt.ItemDataRole.ToolTipRole else None
