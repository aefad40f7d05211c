"""The Lab tab: Compare, Evaluate, Map and Papers."""

from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.lab.compare.view import CompareView
from cdebrowser.gui.lab.evaluate.view import EvaluateView
from cdebrowser.gui.lab.map.view import MapView
from cdebrowser.gui.lab.papers.view import PapersView
from cdebrowser.gui.widgets.controls import STRETCH, Choice, column, row, surface
from cdebrowser.gui.widgets.page import Page
from cdebrowser.gui.widgets.picture_view import PictureView


class LabPage(Page):
    """Passes on to the window what the view in front says."""

    needs_library = False

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.compare, self.evaluate, self.map = CompareView(context), EvaluateView(context), MapView(context)
        self.papers = PapersView(context, self.compare, self.evaluate)
        views: dict[str, Page] = {
            "Compare": self.compare,
            "Evaluate": self.evaluate,
            "Map": self.map,
            "Papers": self.papers,
        }
        self.choice, self._views = Choice("Lab", list(views), "tab"), QStackedWidget()
        # A hidden view that has the window's whole width must not widen it beside the side panels.
        self._views.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        for view in views.values():
            self._views.addWidget(view)
            view.changed.connect(self._follow)
        self.choice.chosen.connect(lambda place: self.show_view(list(views.values())[place]))
        self.papers.view_wanted.connect(self.show_view)
        self._indent, self._tabs_left = QWidget(), 0
        tabs = surface(row(self._indent, self.choice, STRETCH), "panel")
        self.setLayout(column(tabs, self._views, gap=2))
        self.show_view(self.compare)

    @property
    def status(self) -> str:
        return self.front.status

    @property
    def view(self) -> PictureView | None:
        return self.front.view

    def show_view(self, view: Page) -> None:
        self.front = view
        self.choice.select(self._views.indexOf(view))
        self._views.setCurrentWidget(view)
        self._follow()
        view.take_keys()

    def take_keys(self) -> None:
        self.front.take_keys()

    def take_drop(self, paths: list[Path]) -> bool:
        return self.front.take_drop(paths)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tabs()

    def _place_tabs(self) -> None:
        """They stay under the pointer while the sidebar comes and goes."""
        left = self.mapTo(self.window(), QPoint()).x()
        self._tabs_left = left or self._tabs_left
        self._indent.setFixedWidth(self._tabs_left - left)

    def _follow(self) -> None:
        self.shows_sidebar, self.shows_inspector = self.front.shows_sidebar, self.front.shows_inspector
        self.shows_matches = self.front.shows_matches
        self.changed.emit()


def create_page(context: Context) -> Page:
    return LabPage(context)
