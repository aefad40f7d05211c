"""The inspector beside the results, and its enlarged twin."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from cdebrowser.gui.inspector.figure import Figure
from cdebrowser.gui.inspector.inspection import Inspecting, Inspection
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    action_button,
    button,
    column,
    label,
    row,
    scrolling,
    surface,
)
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.store.cache import Cache


class Inspector(QFrame):
    def __init__(self, cache: Cache, focus: MatchSelection, actions: list[QAction]) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.setMinimumWidth(320)
        self._focus = focus
        self._inspecting = Inspecting(cache)
        self.enlarged: Enlarged | None = None
        self.runner = Runner(self)
        self.heading, self.note = label("Why it matched", "heading"), label(role="muted", wrap=True)
        self.note.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.figure = Figure(wide=False)
        top = row(self.heading, STRETCH, *map(action_button, actions), gap=0)
        top.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.GAP, 0)
        body = scrolling(surface(column(self.note, self.figure, STRETCH, gap=0)))
        self.setLayout(column(top, body, gap=2))
        self.figure.bin_chosen.connect(self._choose)
        self.runner.succeeded.connect(self._show)
        self.runner.failed.connect(self._say)
        focus.changed.connect(self._follow)
        self._follow()

    def enlarge(self) -> None:
        if not self.enlarged:
            self.enlarged = Enlarged(self)
            self.enlarged.figure.bin_chosen.connect(self._choose)
        if self.figure.inspection:
            self.enlarged.figure.show_inspection(self.figure.inspection)
        self.enlarged.show()
        self.enlarged.activateWindow()
        self._follow()

    def save(self) -> None:
        save_figure(self.figure)

    def _follow(self) -> None:
        focus, results = self._focus, self._focus.results
        if not results:
            self.runner.cancel()
            self._say("")
            return
        matcher = focus.method_ahead or results.matcher
        bin = focus.bin_among(matcher.color_view.color_bins) if matcher.color_view else None
        card, sharp = focus.card, bool(self.enlarged and self.enlarged.isVisible())
        self.runner.start(
            lambda task: self._inspecting.inspect(results, card, matcher, bin, sharp=sharp), interrupt=False
        )

    def _show(self, inspection: Inspection) -> None:
        self.heading.setText("WHY IT MATCHED" if inspection.match else "THE QUERY")
        self.note.hide()
        for figure in (self.figure, *([self.enlarged.figure] if self.enlarged else [])):
            figure.pictures.overlays = self._focus.overlays
            figure.show_inspection(inspection)
            figure.show()

    def _say(self, message: str) -> None:
        self.note.setText(message or "Select a match to see here why it fits.")
        self.note.show()
        self.figure.hide()
        self.figure.inspection = None
        if self.enlarged:
            self.enlarged.figure.hide()

    def _choose(self, bin: int) -> None:
        if self.figure.inspection and self.figure.inspection.measured:
            self._focus.choose(self.figure.inspection.measured[0].view.color_bins, bin)


class Enlarged(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Inspector")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.figure = Figure(wide=True)
        self.save_button = button("Save as PNG or SVG…", lambda: save_figure(self.figure))
        buttons = row(STRETCH, self.save_button, button("Close", self.close), margin=theme.GAP)
        self.setLayout(column(scrolling(surface(column(self.figure, STRETCH))), buttons, gap=0))
        self.resize(parent.window().size() * 0.94)


def save_figure(figure: Figure) -> None:
    if figure.inspection:
        dialogs.save_figure(figure, "why-it-matched")
