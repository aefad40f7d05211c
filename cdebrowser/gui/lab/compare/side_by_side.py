"""One pair, inspected under every compared method at once."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from cdebrowser.gui.inspector.figure import Figure
from cdebrowser.gui.inspector.inspection import Inspecting, Inspection
from cdebrowser.gui.state.results import Card, Results
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import ElidedLabel, button, column, row, surface
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

_COLUMN_WIDTH = 20  # in lines of text
_HINT = "Methods that sort colors into different bins see different shares of “the same” color."


class SideBySide(QDialog):
    def __init__(self, cache: Cache, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("One pair under each method")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._inspecting = Inspecting(cache)
        self._pairs: list[tuple[Results, Card]] = []
        self._bins: list[int | None] = []
        self.figures: list[Figure] = []
        self.runner = Runner(self)
        self.runner.succeeded.connect(self._show)
        self.note = ElidedLabel("muted")
        self.runner.failed.connect(self.note.show_text)
        self._columns = row(gap=0)
        self._columns.setContentsMargins(0, theme.GAP, 0, 0)
        self.sheet = surface(self._columns)
        self.sheet.setAccessibleName(self.windowTitle())
        body = QScrollArea(widgetResizable=True)
        body.setWidget(self.sheet)
        self.save_button = button("Save as PNG or SVG…", lambda: dialogs.save_figure(self.sheet, "methods"))
        foot = row(theme.TIGHT, self.note, self.save_button, button("Close", self.close), margin=theme.GAP)
        foot.setStretchFactor(self.note, 1)
        self.setLayout(column(body, foot, gap=0))
        self.resize(parent.window().size() * 0.98)

    def show_pair(self, rows: Sequence[Results], card: Card) -> None:
        self._pairs = [(results, results.card_of(card.hit.path) or card) for results in rows]
        self._bins = [None] * len(rows)
        while len(self.figures) < len(rows):
            figure = Figure(wide=False)
            figure.setMinimumWidth(_COLUMN_WIDTH * self.fontMetrics().height())
            figure.bin_chosen.connect(partial(self._choose, len(self.figures)))
            self._columns.addWidget(figure, 1)
            self.figures.append(figure)
        for figure in self.figures:
            figure.hide()
        self.note.show_text(_HINT)
        self._inspect()
        self.show()

    def _choose(self, place: int, bin: int) -> None:
        self._bins[place] = bin
        self._inspect()

    def _inspect(self) -> None:
        asked = list(zip(self._pairs, self._bins, strict=True))

        def inspect(task: Task) -> list[Inspection]:
            return [
                self._inspecting.inspect(results, card, results.matcher, bin, sharp=False)
                for (results, card), bin in asked
            ]

        self.runner.start(inspect)

    def _show(self, inspections: list[Inspection]) -> None:
        for figure, inspection in zip(self.figures, inspections, strict=False):
            figure.show_inspection(inspection)
            figure.show()
