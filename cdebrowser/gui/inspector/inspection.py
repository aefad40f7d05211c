"""What the inspector shows for a query and one match."""

from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Matcher
from cdebrowser.engine.core.visuals import Detail, Overlay
from cdebrowser.gui.search.parts import color_of
from cdebrowser.gui.state.results import Measured
from cdebrowser.library.search.searcher import Box


@dataclass(frozen=True)
class Topic:
    """What the user has chosen to see. With neither a cue nor a color, it is the largest cue."""

    cue: str | None = None
    bin: int | None = None
    word: str | None = None  # one of the query's words, in place of all


@dataclass(frozen=True, eq=False)
class Side:
    """One picture of the pair."""

    role: str  # "query" or "match"
    name: str
    image: QImage  # with what counts for the chosen cue or color lit
    size: QSize  # of the working picture
    original: bool  # False if only the thumbnail could be had
    box: Box | None = None
    measured: Measured | None = None
    bins: Ints | None = None  # of every pixel
    overlay: Overlay | None = None
    detail: Detail | None = None
    stages: tuple[tuple[str, QImage], ...] = ()
    vector: Floats | None = None  # under a user's own method


@dataclass(frozen=True, eq=False)
class Supporter:
    """A picture through which re-ranking linked the match to the query."""

    path: Path
    image: QImage


@dataclass(frozen=True, eq=False)
class Inspection:
    matcher: Matcher
    sides: list[Side]  # words have no picture, and a query that has no match yet stands alone
    comparison: Comparison | None
    rank: int | None
    cue: str | None = None  # the one that the pictures show
    bin: int | None = None  # the color that the pictures show, if they show one
    caption: str = ""
    supporters: list[Supporter] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # those that can be followed one by one
    word: str | None = None
    written_in: str = ""  # "name", "caption" or "keyword", where the words stand in the file

    @property
    def query(self) -> Side | None:
        return next((side for side in self.sides if side.role == "query"), None)

    @property
    def match(self) -> Side | None:
        return next((side for side in self.sides if side.role == "match"), None)

    @property
    def measured(self) -> list[Measured]:
        return [side.measured for side in self.sides if side.measured]

    def color(self, bin: int | None) -> QColor | None:
        return color_of(bin, *(one.profile for one in self.measured))
