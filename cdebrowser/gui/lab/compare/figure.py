"""The comparison as a figure for a report: the query, and a row of matches for each method."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPen

from cdebrowser.gui.search.parts import score_text
from cdebrowser.gui.state.results import Results
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, Chart, draw_text
from cdebrowser.gui.widgets.grid import draw_picture, inside
from cdebrowser.library.paths import printable

COLUMNS = 8
_WIDTH, _HEIGHT = 148, 102


class ComparisonFigure(Chart):
    def __init__(
        self, rows: Sequence[Results], query: QImage | None, selected: Path | None, thumbnails: Thumbnails
    ) -> None:
        super().__init__("Matches by method")
        self._rows, self._query, self._thumbnails = rows, query, thumbnails
        self._selected = selected
        self._line = self.fontMetrics().height() + 2
        self._pitch = _HEIGHT + 2 * self._line + theme.GAP
        self.resize((COLUMNS + 1) * _WIDTH + 3 * theme.MARGIN, len(rows) * self._pitch + 2 * theme.GAP)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        first = QRectF(theme.MARGIN, theme.GAP, _WIDTH, self._line)
        self._draw_title(painter, first, "Query")
        self._draw_cell(painter, first, self._query, self._rows[0].request.name)
        for down, results in enumerate(self._rows):
            title = first.translated(_WIDTH + theme.MARGIN, down * self._pitch)
            self._draw_title(painter, title.adjusted(0, 0, (COLUMNS - 1) * _WIDTH, 0), results.matcher.title)
            for across, card in enumerate(results.cards[:COLUMNS]):
                image = self._thumbnails.get(card.hit.picture)
                caption = f"{card.rank}. {printable(card.hit.path.name)} · {score_text(card.hit.score)}"
                above = title.translated(across * _WIDTH, 0)
                self._draw_cell(painter, above, image, caption)
                if card.hit.path == self._selected:
                    painter.setPen(QPen(theme.colors().series[1], 2))
                    painter.drawRect(QRectF(above.left(), above.bottom(), _WIDTH, _HEIGHT + self._line))

    def _draw_title(self, painter: QPainter, area: QRectF, text: str) -> None:
        painter.setFont(theme.font(bold=True))
        draw_text(painter, area.translated(3, 0), text, theme.colors().text)
        painter.setFont(theme.font(0.85))

    def _draw_cell(self, painter: QPainter, above: QRectF, image: QImage | None, caption: str) -> None:
        picture = QRectF(above.left(), above.bottom(), _WIDTH, _HEIGHT)
        draw_picture(painter, inside(picture, 3), image)
        draw_text(painter, above.translated(0, self._line + _HEIGHT), caption, theme.colors().muted, CENTER)
