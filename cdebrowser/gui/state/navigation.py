"""Going from any view to another."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.state.scope import ScopeController
from cdebrowser.gui.state.search import SearchController
from cdebrowser.gui.state.search_input import PICTURE, QueryKind
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.filters.dates import Date


class Navigation(QObject):
    changed = Signal()
    kind_shown = Signal()  # its editor should get the keyboard
    file_manager_requested = TypedSignal[Path]()

    def __init__(self, search: SearchController, scope: ScopeController, parent: QObject) -> None:
        super().__init__(parent)
        self._search, self._scope = search, scope
        self.typing = False  # while typed words change the tab; the search box then keeps the keyboard
        self.matches_in_front = False  # whether the page in front shows the search's matches

    @property
    def tab(self) -> str:
        return self._search.history.current.tab

    def show_tab(self, name: str) -> None:
        if name != self.tab:
            self._search.history.current.tab = name
            self.changed.emit()

    def search_with(
        self,
        source: Path | Pixels,
        others: Sequence[Path] = (),
        *,
        method: Method | None = None,
        kind: QueryKind[Any] | None = None,
        outside: bool = False,
    ) -> None:
        """Show the matches of a picture. `others` are further examples of what is wanted."""
        if method:
            self._search.set_options(method=method, hide_own_folder=False)
        # Someone who is looking for a picture to mark a part of stays with that kind.
        current = self._search.input.kind
        waiting = self.tab == "search" or self._search.input.source is None
        stays = waiting and current.uses_picture and current.has_button and not (others or method)
        kind = kind or (current if stays else PICTURE)
        self._search.search_with(source, others, kind=kind, outside=outside)
        if kind is not PICTURE or not self.matches_in_front:
            self.show_tab("search")

    def show_kind(self, kind: QueryKind[Any]) -> None:
        self._search.set_kind(kind)
        self.show_tab("search")
        self.kind_shown.emit()

    def show_day(self, day: date) -> None:
        """All pictures of that day, whatever narrowed the view before."""
        self._scope.set_folder(None)
        self._scope.set_terms([Date.day(day)])
        self.show_tab("library")

    def go(self, step: int) -> None:
        """Back or forward through the searches."""
        self._search.go(step)
        self.changed.emit()

    def show_in_folder(self, path: Path) -> None:
        """In the system's file manager."""
        self.file_manager_requested.emit(path)
