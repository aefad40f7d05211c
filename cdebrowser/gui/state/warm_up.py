"""Loads what the coming search needs while the user is still choosing."""

from functools import partial

from PySide6.QtCore import QObject

from cdebrowser.engine.core.contract import Matcher
from cdebrowser.gui.state.library_controller import LibraryController
from cdebrowser.gui.state.search import SearchController
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.indexing.features import DEFAULT_FEATURES
from cdebrowser.library.library import Library
from cdebrowser.progress import Task


class WarmUp(QObject):
    def __init__(
        self, library: Library, search: SearchController, changes: LibraryController, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._library, self._search, self._changes = library, search, changes
        self._loaded = ""
        self._runner: Runner[None] = Runner(self)
        search.changed.connect(self._follow)
        changes.changed.connect(self._follow)

    def _follow(self) -> None:
        input, snapshot = self._search.input, self._changes.snapshot
        matcher = input.kind.matcher(self._search.method)
        if matcher and snapshot and snapshot.total and matcher.matrix_key != self._loaded:
            self._loaded = matcher.matrix_key
            self._runner.start(partial(_load, self._library, matcher))


def _load(library: Library, matcher: Matcher, task: Task) -> None:
    if matcher.feature in DEFAULT_FEATURES:
        library.searcher.matrices.current(matcher, library.catalog(), task)
