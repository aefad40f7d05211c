"""The folder and the filters that narrow every view."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.filters.term import Term


class ScopeController(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder: Path | None = None
        self.terms: tuple[Term, ...] = ()

    @property
    def current(self) -> Scope:
        return Scope.within(self.folder) & Scope(self.terms)

    def set_folder(self, folder: Path | None) -> None:
        if folder != self.folder:
            self.folder = folder
            self.changed.emit()

    def set_terms(self, terms: Iterable[Term]) -> None:
        if (terms := tuple(dict.fromkeys(terms))) != self.terms:
            self.terms = terms
            self.changed.emit()
