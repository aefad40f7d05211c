"""Going from any view to another."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.widgets.signals import TypedSignal


class Navigation(QObject):
    changed = Signal()
    search_shown = Signal()
    file_manager_requested = TypedSignal[Path]()

    def __init__(self, search: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._search = search
        self.tab = "library"

    def show_tab(self, name: str) -> None:
        if name != self.tab:
            self.tab = name
            self.changed.emit()

    def search_with(
        self, source: Path | Pixels, others: Sequence[Path] = (), *, method: Method | None = None
    ) -> None:
        """Show the matches of a picture. `others` are further examples of what is wanted."""
        if method:
            self._search.set_options(method=method, hide_own_folder=False)
        self._search.search_with(source, others)
        self.search_shown.emit()

    def go(self, step: int) -> None:
        """Back or forward through the searches."""
        self._search.go(step)
        if self._search.request.browsing:
            self.show_tab("library")
        else:
            self.search_shown.emit()

    def show_in_folder(self, path: Path) -> None:
        """In the system's file manager."""
        self.file_manager_requested.emit(path)
