"""The inspector beside the results, and its enlarged twin."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QMenu, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.inspector.controller import InspectorController
from cdebrowser.gui.inspector.figure import Figure
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, dropdown, label, row, scrolling, surface


class Inspector(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.setMinimumWidth(300)
        self._context, self._controller = context, context.shared(InspectorController)
        self.enlarged: Enlarged | None = None
        self.note = label(role="muted", wrap=True)
        self.note.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.figure = _connected_figure(context, wide=False)
        self.save_button = _save_button(self.figure, self)
        enlarge = button("Enlarge", self.enlarge, "quiet", "Open the inspector in a window of its own")
        self._foot = surface(row(enlarge, STRETCH, self.save_button, margin=theme.TIGHT))
        body = scrolling(surface(column(self.note, self.figure, STRETCH, gap=0)))
        self.setLayout(column(body, self._foot, gap=0))
        context.commands.save_inspector.triggered.connect(self.figure.save)
        context.commands.enlarge.triggered.connect(self.enlarge)
        self._controller.changed.connect(self._show)
        self._show()

    def enlarge(self) -> None:
        self.enlarged = self.enlarged or Enlarged(self._context)
        self.enlarged.show()
        self.enlarged.activateWindow()
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._controller.set_viewer(self, visible=True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._controller.set_viewer(self, visible=False)

    def _show(self) -> None:
        inspection = self._controller.inspection
        self.note.setText(self._controller.problem or "Select a match to see here why it fits.")
        self.note.setVisible(not inspection)
        self._foot.setVisible(bool(inspection))
        for figure in (self.figure, *([self.enlarged.figure] if self.enlarged else [])):
            figure.pictures.overlays = self._context.match.overlays
            figure.inspection = inspection and figure.inspection
            if inspection:
                figure.show_inspection(inspection)
            figure.setVisible(bool(inspection))


class Enlarged(QDialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self.setWindowTitle("Why it matched")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._controller = context.shared(InspectorController)
        self.figure = _connected_figure(context, wide=True)
        self.save_button = _save_button(self.figure, self)
        QShortcut(QKeySequence.StandardKey.Save, self).activated.connect(self.figure.save)
        buttons = row(STRETCH, self.save_button, button("Close", self.close), margin=theme.GAP)
        self.setLayout(column(scrolling(surface(column(self.figure, STRETCH))), buttons, gap=0))
        self.resize(context.window.size() * 0.94)

    def showEvent(self, event: QShowEvent) -> None:
        self._controller.set_viewer(self, visible=True, large=True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._controller.set_viewer(self, visible=False)


def _connected_figure(context: Context, *, wide: bool) -> Figure:
    figure, controller = Figure(wide=wide), context.shared(InspectorController)
    figure.bin_chosen.connect(controller.choose_bin)
    figure.cues.chosen.connect(controller.choose_cue)
    figure.words.chosen.connect(controller.choose_word)
    figure.supporters.chosen.connect(context.navigation.search_with)
    return figure


def _save_button(figure: Figure, parent: QWidget) -> QWidget:
    menu = QMenu(parent)

    def fill() -> None:
        menu.clear()
        menu.addAction("Everything…", figure.save)
        menu.addSeparator()
        for chart in figure.shown_charts():
            menu.addAction(f"{chart.accessibleName()}…", chart.save)

    menu.aboutToShow.connect(fill)
    made = dropdown("Save as a figure", menu, tip="All of this, or one panel, as PNG or SVG")
    made.setProperty("kind", "quiet")
    return made
