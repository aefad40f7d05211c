"""The Clean up tab, which holds four views."""

import os
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from cdebrowser.gui.cleanup.banners import OutcomeBanner
from cdebrowser.gui.cleanup.check_controller import CheckController
from cdebrowser.gui.cleanup.check_view import TITLE, CheckView
from cdebrowser.gui.cleanup.controller import CleanupController
from cdebrowser.gui.cleanup.duplicates_view import DuplicatesView
from cdebrowser.gui.cleanup.history_view import HistoryView
from cdebrowser.gui.cleanup.overlaps_view import OverlapsView
from cdebrowser.gui.cleanup.trashing import TrashController
from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, Choice, column, focus_first, row, surface
from cdebrowser.gui.widgets.page import Page


class CleanupPage(Page):
    shows_inspector = False

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._trash = context, context.shared(TrashController)
        self.duplicates, self.overlaps = DuplicatesView(context), OverlapsView(context)
        self.check, self.history = CheckView(context), HistoryView(context)
        self.outcome = OutcomeBanner(context)
        self.tabs = Choice("Clean up", ["Duplicates", "Repeated folders", TITLE, "History"], "tab")
        self._views = QStackedWidget()
        for view in (self.duplicates, self.overlaps, self.check, self.history):
            self._views.addWidget(view)
        self.tabs.chosen.connect(self._show_view)
        self.overlaps.groups_requested.connect(self._show_duplicates)
        self._trash.changed.connect(self._allow_search)
        layout = column(
            surface(row(theme.GAP, self.tabs, STRETCH), "panel"), self.outcome, self._views, gap=1
        )
        layout.setStretchFactor(self._views, 1)
        self.setLayout(layout)

    def take_drop(self, paths: list[Path]) -> bool:
        """A folder is checked against the library, where the other tabs would add it."""
        if not any(map(os.path.isdir, paths)) and self._views.currentWidget() is not self.check:
            return False
        self._show_view(self._views.indexOf(self.check))
        if len(paths) == 1 and os.path.isdir(paths[0]):
            self._context.shared(CheckController).check(paths[0])
        else:
            self._context.notices.say("Drop one folder or card to check it, with all that is in it.")
        return True

    def take_keys(self) -> None:
        focus_first(self._views)
        self.duplicates.panel.take_focus()

    def showEvent(self, event: QShowEvent) -> None:
        self._allow_search()

    def hideEvent(self, event: QHideEvent) -> None:
        self._allow_search()

    def _show_duplicates(self) -> None:
        self._show_view(0)
        self.take_keys()

    def _show_view(self, place: int) -> None:
        self.tabs.select(place)
        self._views.setCurrentIndex(place)
        self._allow_search()

    def _allow_search(self) -> None:
        wanted = self.duplicates.isVisible() or self.overlaps.isVisible()
        self._context.shared(CleanupController).set_active(wanted and not self._trash.runner.busy)


def create_page(context: Context) -> CleanupPage:
    return CleanupPage(context)
