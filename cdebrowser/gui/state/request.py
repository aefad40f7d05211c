"""What the user is asking for, and the way back through earlier questions."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Matcher, Method
from cdebrowser.engine.queries.colors import ColorsMatcher, ColorTarget
from cdebrowser.engine.queries.part import PartMatcher
from cdebrowser.engine.queries.sketch import SketchMatcher
from cdebrowser.imaging import ImageSource
from cdebrowser.library.paths import printable
from cdebrowser.library.search.queries import (
    ColorsQuery,
    PartQuery,
    PictureQuery,
    Query,
    SketchQuery,
)
from cdebrowser.library.search.searcher import Box

_LONGEST_HISTORY = 100


class Mode(IntEnum):
    PICTURE = 0
    PART = 1
    COLORS = 2
    SKETCH = 3

    @property
    def needs_picture(self) -> bool:
        return self in (Mode.PICTURE, Mode.PART)


@dataclass(frozen=True, eq=False)
class Request:
    """Holds the input of every mode, so that switching between them loses nothing."""

    mode: Mode = Mode.PICTURE
    source: Path | Pixels | None = None
    liked: tuple[Path, ...] = ()
    disliked: tuple[Path, ...] = ()
    box: Box | None = None
    cropped: bool = False  # without a box, the source is itself the part
    targets: tuple[ColorTarget, ...] = ()
    sketch: Pixels | None = None
    browsing: bool = True  # the library's grid is in front

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def name(self) -> str:
        if not self.mode.needs_picture:
            return f"Your {self.mode.name.lower()}"
        return printable(self.path.name) if self.path else "Pasted picture"

    @property
    def is_complete(self) -> bool:
        part = self.source if self.box or self.cropped else None
        return (self.source, part, self.targets or None, self.sketch)[self.mode] is not None

    @property
    def marks(self) -> tuple[Path, ...]:
        return (*self.liked, *self.disliked)

    def same_source(self, other: "Request") -> bool:
        return self.path == other.path if self.path else self.source is other.source

    def matcher(self, method: Method) -> Matcher:
        return (method, PartMatcher(), ColorsMatcher(), SketchMatcher())[self.mode]

    def question(self, method: Method, image: ImageSource | None = None) -> Query:
        """`image` stands in for the source, if that is already decoded."""
        if self.mode == Mode.COLORS:
            return ColorsQuery(self.targets)
        if self.mode == Mode.SKETCH:
            assert self.sketch is not None
            return SketchQuery(self.sketch)
        assert self.source is not None
        if self.mode == Mode.PART:
            return PartQuery(self.source, self.box)
        return PictureQuery(self.source if image is None else image, method, self.liked, self.disliked)


class History:
    def __init__(self) -> None:
        self._requests = [Request()]
        self._place = 0

    @property
    def current(self) -> Request:
        return self._requests[self._place]

    def push(self, request: Request) -> None:
        self._requests = [*self._requests[: self._place + 1], request][-_LONGEST_HISTORY:]
        self._place = len(self._requests) - 1

    def amend(self, request: Request) -> None:
        self._requests[self._place] = request

    def can_go(self, step: int) -> bool:
        return 0 <= self._place + step < len(self._requests)

    def go(self, step: int) -> None:
        if self.can_go(step):
            self._place += step
