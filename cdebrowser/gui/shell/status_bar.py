"""The window's foot: what is shown, what is being worked on, and the size of thumbnails."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QFrame, QSlider

from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, ElidedLabel, label, row, surface
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.progress_line import ProgressLine

_FLASH_SECONDS = 6


class StatusBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self._grid: Grid | None = None
        self._standing = ""
        self.text = ElidedLabel("muted")
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setAccessibleName("Thumbnail size")
        self.size_slider.setFixedWidth(110)
        self.size_slider.setSingleStep(10)
        self.size_slider.setPageStep(30)
        self.size_slider.valueChanged.connect(self._resize_cells)
        self._sizing = surface(row(label("Size", "muted"), self.size_slider))
        self._row = row(self.text, STRETCH, self._sizing, gap=theme.MARGIN)
        self._row.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.setLayout(self._row)
        self._flash = QTimer(self, singleShot=True, interval=1000 * _FLASH_SECONDS)
        self._flash.timeout.connect(self._show_standing)

    def add_progress(self, runner: Runner, *, pausable: bool = False) -> ProgressLine:
        line = ProgressLine(runner, pausable=pausable)
        self._row.insertWidget(self._row.count() - 1, line)
        return line

    def say(self, text: str) -> None:
        self._standing = text
        if not self._flash.isActive():
            self._show_standing()

    def flash(self, text: str) -> None:
        self.text.show_text(text)
        self._flash.start()

    def size_cells_of(self, grid: Grid | None, least: int = 0, most: int = 0) -> None:
        self._grid = grid
        self._sizing.setVisible(bool(grid))
        if grid:
            with QSignalBlocker(self.size_slider):
                self.size_slider.setRange(least, most)
                self.size_slider.setValue(grid.cell_width)

    def step_size(self, steps: int) -> None:
        self.size_slider.setValue(self.size_slider.value() + steps * self.size_slider.pageStep())

    def _show_standing(self) -> None:
        self.text.show_text(self._standing)

    def _resize_cells(self, width: int) -> None:
        if self._grid:
            self._grid.set_cell_width(width)
