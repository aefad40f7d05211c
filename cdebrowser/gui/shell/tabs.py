"""The Duplicates and Evaluate tabs. They are loaded when first opened, which keeps the start quick."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget

from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.state.library_controller import LibraryController
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import dialogs
from cdebrowser.library.library import Library

if TYPE_CHECKING:
    from cdebrowser.gui.cleanup import DuplicatesView
    from cdebrowser.gui.lab.evaluate import EvaluateView


class LazyTabs(QObject):
    search_requested = Signal(object, object)  # a Path, and a Method or None

    def __init__(
        self,
        library: Library,
        thumbnails: Thumbnails,
        library_controller: LibraryController,
        pages: QStackedWidget,
    ) -> None:
        super().__init__(pages)
        self._library, self._thumbnails, self._library_controller, self._pages = (
            library,
            thumbnails,
            library_controller,
            pages,
        )
        self._duplicates: DuplicatesView | None = None
        self._evaluate: EvaluateView | None = None

    def duplicates(self) -> "DuplicatesView":
        if not self._duplicates:
            from cdebrowser.gui.cleanup import DuplicatesView

            self._duplicates = view = DuplicatesView(self._library, self._thumbnails)
            view.search_requested.connect(lambda path: self.search_requested.emit(path, None))
            view.files_changed.connect(self._library_controller.indexing.rescan)
            view.set_scope(self._library_controller.change_monitor.scope)
            self._library_controller.scope_changed.connect(view.set_scope)
            self._library_controller.changed.connect(view.library_changed)
            self._pages.addWidget(view)
        return self._duplicates

    def evaluate(self) -> "EvaluateView":
        if not self._evaluate:
            from cdebrowser.gui.lab.evaluate import EvaluateView

            self._evaluate = view = EvaluateView()
            view.search_requested.connect(self._search_collection)
            view.suggest_folders(self._library_controller.added)
            self._library_controller.changed.connect(lambda snapshot: view.suggest_folders(snapshot.added))
            self._pages.addWidget(view)
        return self._evaluate

    def shut_down(self) -> None:
        for view in (self._duplicates, self._evaluate):
            if view:
                view.shut_down()

    def _search_collection(self, query: Path, method: Method, root: Path) -> None:
        library_controller = self._library_controller
        if not any(root.is_relative_to(folder) for folder in library_controller.added):
            question = f"Add “{library_controller.section.tree.name_of(root)}” to the library?"
            why = "Searching needs its pictures indexed. You can remove it again in the sidebar."
            if not dialogs.confirm(self._pages, question, why, "Add"):
                return
            library_controller.indexing.add(root)
        library_controller.narrow_to(root)
        self.search_requested.emit(query, method)
