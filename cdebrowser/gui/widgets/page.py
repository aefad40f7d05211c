"""What a tab shows, and what the window and its commands need to know of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cdebrowser.gui.widgets.controls import focus_first


@dataclass(frozen=True, eq=False)
class Selected:
    count: int = 0
    current: Path | None = None  # the one to preview and describe
    read_paths: Callable[[], Sequence[Path]] = tuple  # all, in the view's order; runs on a worker thread
    times: Mapping[Path, float] = field(default_factory=dict)  # for videos that are shown at one moment
    in_stack: bool = False  # whether the current one is

    @classmethod
    def of(cls, paths: Sequence[Path], current: Path | None = None) -> "Selected":
        return cls(len(paths), current or next(iter(paths), None), lambda: paths)


class PictureView(Protocol):
    @property
    def selected(self) -> Selected: ...

    @property
    def cell_width(self) -> int: ...

    @property
    def cell_width_range(self) -> tuple[int, int] | None:
        """None if the user cannot size the pictures."""

    def set_cell_width(self, width: int) -> None: ...

    def step(self, step: int) -> None:
        """Select the next or the previous picture, and bring it into sight."""


class Page(QWidget):
    """Qt's show and hide events tell when it comes to the front and leaves it."""

    changed = Signal()  # the window reads the attributes below, and the view's selection, again

    shows_sidebar = True
    shows_inspector = True
    details_on_request = False  # the inspector opens only when asked, since it would move the pictures
    needs_library = True  # the welcome page takes its place until a folder is added
    shows_matches = False  # a search with a picture stays here instead of opening the Search tab

    @property
    def has_details(self) -> bool:
        """Whether the inspector has something to show."""
        return True

    @property
    def explains(self) -> bool:
        """Whether the matches that it shows have scores to explain."""
        return True

    @property
    def status(self) -> str:
        """For the status line."""
        return ""

    @property
    def view(self) -> PictureView | None:
        """The one whose selection the commands act on."""
        return None

    @property
    def areas(self) -> list[QWidget]:
        """The parts that Tab goes through first, in their order."""
        return []

    def take_drop(self, paths: list[Path]) -> bool:
        """Whether it used these dropped files or folders. If not, they are searched with or added."""
        return False

    def take_keys(self) -> None:
        focus_first(self)
