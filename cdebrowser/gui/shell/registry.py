"""The tabs and panels of the window. Each is made by a function that takes the Context."""

import pkgutil
from dataclasses import dataclass
from typing import Any

from cdebrowser.gui.context import Context


@dataclass(frozen=True)
class Tab:
    name: str
    label: str
    factory: str  # imported when the tab is first opened, which keeps the start quick; gives a Page


TABS = [
    Tab("library", "Library", "library.page:create_page"),
    Tab("search", "Search", "search.page:SearchPage"),
    Tab("cleanup", "Clean up", "cleanup.page:create_page"),
    Tab("lab", "Lab", "lab.page:create_page"),
]
SIDEBAR = "library.sidebar:create_sidebar"
PICKS_TRAY = "picks.tray:create_tray"
WHY_PANEL = "inspector.panel:create_inspector"
INFO_PANEL = "library.info:create_info"
PREVIEW = "library.preview:open_preview"


def load(factory: str) -> Any:
    """Safe on any thread."""
    return pkgutil.resolve_name(f"cdebrowser.gui.{factory}")


def create(factory: str, context: Context) -> Any:
    return load(factory)(context)
