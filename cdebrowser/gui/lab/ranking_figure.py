"""A query and each method's results in rows, as the papers print them."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from cdebrowser.gui.lab.tiles import Tile, draw_tile
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import Chart, draw_text

COLUMNS = 10
_SHARPNESS = 2  # a saved PNG has twice the pixels


class RankingFigure(Chart):
    """More than COLUMNS results go on in further lines."""

    def __init__(self) -> None:
        super().__init__("Matches by method")
        self.query: Tile | None = None
        self.rows: Sequence[tuple[str, Sequence[Tile]]] = ()
        self._line = self.fontMetrics().height() + 2

    def show_rows(self, query: Tile | None, rows: Sequence[tuple[str, Sequence[Tile]]] = ()) -> None:
        self.query, self.rows = query, rows
        self.update()

    def heightForWidth(self, width: int) -> int:
        lines = sum(_line_count(tiles) for _, tiles in self.rows)
        return math.ceil(lines * self._cell(width).height() + len(self.rows) * self._line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.query:
            return
        cell = self._cell(area.width())
        lines = sum(_line_count(tiles) for _, tiles in self.rows)
        cell.setHeight(min(cell.height(), (area.height() - len(self.rows) * self._line) / lines))
        self._draw_row(painter, cell, cell.width(), "Query", [self.query])
        cell.translate(cell.width() + theme.MARGIN, 0)
        for title, tiles in self.rows:
            self._draw_row(painter, cell, COLUMNS * cell.width(), title, tiles)
            cell.translate(0, self._line + _line_count(tiles) * cell.height())

    def _cell(self, width: float) -> QRectF:
        side = (width - theme.MARGIN) / (COLUMNS + 1)
        return QRectF(0, 0, side, 0.7 * side + self._line + theme.GAP)

    def _draw_row(
        self, painter: QPainter, first: QRectF, width: float, title: str, tiles: Sequence[Tile]
    ) -> None:
        painter.setFont(theme.font(0.9, bold=True))
        draw_text(painter, QRectF(first.left(), first.top(), width, self._line), title, theme.colors().text)
        painter.setFont(theme.font(0.8))
        for place, tile in enumerate(tiles):
            down, across = divmod(place, COLUMNS)
            cell = first.translated(across * first.width(), self._line + down * first.height())
            draw_tile(painter, cell.adjusted(0, 0, -theme.GAP, -theme.GAP), tile, _SHARPNESS)


def _line_count(tiles: Sequence[Tile]) -> int:
    return max(1, math.ceil(len(tiles) / COLUMNS))
