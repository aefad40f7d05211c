"""The queries that a method did worst on, as thumbnails that each lead to their search."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter

from cdebrowser import imaging
from cdebrowser.evaluation import Evaluation
from cdebrowser.evaluation.measures import MAP
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, draw_text
from cdebrowser.gui.widgets.grid import Grid, Index, State, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.keys import ENTER
from cdebrowser.library.parallel import parallel_map
from cdebrowser.library.paths import printable
from cdebrowser.progress import Task

_CELL_WIDTH, _SHOWN = 184, 20


class _Query(NamedTuple):
    path: Path
    name: str  # within the collection
    figures: str


class WorstQueries(Grid):
    chosen = Signal(object)  # the query's Path

    def __init__(self) -> None:
        super().__init__("Worst queries", _CELL_WIDTH)
        self._queries: list[_Query] = []
        self._images: dict[Path, QImage | None] = {}
        self._runner = Runner(self)
        self._runner.succeeded.connect(self._show_thumbnails)
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.setDragEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._choose)

    def show_queries(self, evaluation: Evaluation, key: str) -> None:
        self.set_count(0)
        corpus, precisions = evaluation.corpus, evaluation.results[key].per_query[MAP.key]
        self._queries = []
        for place in evaluation.worst_queries(key, _SHOWN):
            row = evaluation.queries[place]
            figures = f"{corpus.labels[row]} · AP {precisions[place]:.3f}"
            self._queries.append(_Query(corpus.paths[row], corpus.names[row], figures))
        self.set_count(len(self._queries))
        self._runner.start(partial(_thumbnails, [query.path for query in self._queries]))

    def shut_down(self) -> None:
        self._runner.shut_down()

    def cell_height(self, width: int) -> int:
        return width * 2 // 3 + 2 * self.fontMetrics().height() + theme.GAP

    def describe(self, row: int) -> Sequence[str]:
        return self._queries[row].name, self._queries[row].figures, "Click to search with it"

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        query, inner, height = self._queries[row], inside(area, theme.TIGHT), self.fontMetrics().height()
        draw_frame(painter, area, state)
        draw_picture(
            painter, inner.adjusted(0, 0, 0, -2 * height - theme.TIGHT), self._images.get(query.path)
        )
        for above, text in ((2, query.path.name), (1, query.figures)):
            line = QRectF(inner.left(), inner.bottom() - above * height, inner.width(), height)
            draw_text(painter, line, printable(text), theme.colors().text, CENTER)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, cell: Index) -> None:
        self.chosen.emit(self._queries[cell.row()].path)

    def _show_thumbnails(self, images: dict[Path, QImage | None]) -> None:
        self._images = images
        self.viewport().update()


def _thumbnails(paths: Sequence[Path], task: Task) -> dict[Path, QImage | None]:
    """From the files, since the collection need not be in the library."""

    def thumbnail(path: Path) -> QImage | None:
        task.check()
        try:
            return to_image(imaging.load(path))
        except imaging.UnreadableError:
            return None

    return dict(zip(paths, parallel_map(thumbnail, paths), strict=True))
