"""The pictures marked as "more like this" or "less like this"."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row, tooltip
from cdebrowser.library.paths import printable

_COLUMNS = 4


class Marks(QWidget):
    """Hidden while there are none."""

    removed = Signal(object)  # a list of paths

    def __init__(self, title: str) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self.chips: list[QToolButton] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._grid.setColumnStretch(_COLUMNS, 1)
        self.clear_button = button("Clear", lambda: self.removed.emit(self._paths), "quiet")
        self.clear_button.setAccessibleName(f"Clear “{title}”")
        heading = row(label(title, "heading"), STRETCH, self.clear_button)
        self.setLayout(column(heading, self._grid, gap=theme.TIGHT))
        self.hide()

    def show_marks(self, paths: Sequence[Path], faces: Mapping[Path, QImage]) -> None:
        shown = [path for path in paths if path in faces]
        self.setVisible(bool(shown))
        if shown == self._paths:
            return
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self._paths, self.chips = shown, [self._chip(path, faces[path]) for path in shown]
        before: QWidget = self.clear_button
        for place, chip in enumerate(self.chips):
            self._grid.addWidget(chip, *divmod(place, _COLUMNS))
            self.setTabOrder(before, chip)
            before = chip

    def _chip(self, path: Path, face: QImage) -> QToolButton:
        chip = QToolButton()
        chip.setProperty("kind", "quiet")
        chip.setIcon(QIcon(QPixmap.fromImage(face)))
        chip.setIconSize(QSize(44, 34))
        chip.setStyleSheet("padding: 1px")
        chip.setAccessibleName(f"Remove the mark on {printable(path.name)}")
        chip.setToolTip(tooltip(path.name, "Click to remove this mark"))
        chip.clicked.connect(partial(self._remove, path))
        return chip

    def _remove(self, path: Path) -> None:
        self.removed.emit([path])
