"""What the window's commands need from a view of pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, eq=False)
class Selected:
    count: int = 0
    current: Path | None = None  # the one to preview and describe
    read_paths: Callable[[], Sequence[Path]] = tuple  # all, in the view's order; runs on a worker thread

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
