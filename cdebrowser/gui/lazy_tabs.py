"""The Duplicates and Evaluate tabs. They are loaded when first opened, which keeps the start quick."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget

from cdebrowser.engine.contract import Method
from cdebrowser.gui.kit import dialogs
from cdebrowser.gui.library.librarian import Librarian
from cdebrowser.gui.thumbnails import Thumbnails
from cdebrowser.library.library import Library

if TYPE_CHECKING:
    from cdebrowser.gui.duplicates import DuplicatesView
    from cdebrowser.gui.evaluate import EvaluateView


class LazyTabs(QObject):
    search_requested = Signal(object, object)  # a Path, and a Method or None

    def __init__(
        self, library: Library, thumbnails: Thumbnails, librarian: Librarian, pages: QStackedWidget
    ) -> None:
        super().__init__(pages)
        self._library, self._thumbnails, self._librarian, self._pages = library, thumbnails, librarian, pages
        self._duplicates: DuplicatesView | None = None
        self._evaluate: EvaluateView | None = None

    def duplicates(self) -> "DuplicatesView":
        if not self._duplicates:
            from cdebrowser.gui.duplicates import DuplicatesView

            self._duplicates = view = DuplicatesView(self._library, self._thumbnails)
            view.search_requested.connect(lambda path: self.search_requested.emit(path, None))
            view.files_changed.connect(self._librarian.indexing.rescan)
            view.set_scope(self._librarian.lookout.scope)
            self._librarian.scope_changed.connect(view.set_scope)
            self._librarian.changed.connect(view.library_changed)
            self._pages.addWidget(view)
        return self._duplicates

    def evaluate(self) -> "EvaluateView":
        if not self._evaluate:
            from cdebrowser.gui.evaluate import EvaluateView

            self._evaluate = view = EvaluateView()
            view.search_requested.connect(self._search_collection)
            view.suggest_folders(self._librarian.added)
            self._librarian.changed.connect(lambda snapshot: view.suggest_folders(snapshot.added))
            self._pages.addWidget(view)
        return self._evaluate

    def shut_down(self) -> None:
        for view in (self._duplicates, self._evaluate):
            if view:
                view.shut_down()

    def _search_collection(self, query: Path, method: Method, root: Path) -> None:
        librarian = self._librarian
        if not any(root.is_relative_to(folder) for folder in librarian.added):
            question = f"Add “{librarian.section.tree.name_of(root)}” to the library?"
            why = "Searching needs its pictures indexed. You can remove it again in the sidebar."
            if not dialogs.confirm(self._pages, question, why, "Add"):
                return
            librarian.indexing.add(root)
        librarian.narrow_to(root)
        self.search_requested.emit(query, method)
