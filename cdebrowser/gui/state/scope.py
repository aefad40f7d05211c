"""The folder and the filters that narrow every view."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cdebrowser.library.filters.scope import Scope


class ScopeController(QObject):
    """A term is one condition in the filter language, such as `camera:canon`. Each is shown as a chip."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder: Path | None = None
        self.terms: tuple[str, ...] = ()

    @property
    def current(self) -> Scope:
        return Scope.within(self.folder)

    def set_folder(self, folder: Path | None) -> None:
        if folder != self.folder:
            self.folder = folder
            self.changed.emit()

    def set_terms(self, terms: Iterable[str]) -> None:
        if (terms := tuple(dict.fromkeys(terms))) != self.terms:
            self.terms = terms
            self.changed.emit()

    def toggle(self, term: str) -> None:
        others = [one for one in self.terms if one != term]
        self.set_terms(others if term in self.terms else [*others, term])

    def set_field(self, field: str, term: str | None) -> None:
        """Put `term` in the place of all terms on that field, as a new range of dates replaces the old."""
        others = [one for one in self.terms if not one.startswith(f"{field}:")]
        self.set_terms([*others, term] if term else others)
