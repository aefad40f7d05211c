"""The tabs of the window."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets.page import Page


@dataclass(frozen=True)
class Tab:
    name: str
    label: str
    page: str  # its class, which is imported when the tab is first opened and so does not slow the start

    def load(self) -> Callable[[Context], Page]:
        """Safe on any thread."""
        page: Callable[[Context], Page] = pkgutil.resolve_name(f"cdebrowser.gui.{self.page}")
        return page


TABS = [
    Tab("library", "Library", "library.page:LibraryPage"),
    Tab("search", "Search", "search.page:SearchPage"),
    Tab("cleanup", "Clean up", "cleanup.page:CleanupPage"),
    Tab("lab", "Lab", "lab.page:LabPage"),
]
