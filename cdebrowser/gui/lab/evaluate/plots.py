"""The two kinds of plot: series of points, and a shaded grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from cdebrowser.gui.lab.evaluate.marks import color_of, draw_marker, line_pen
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, RIGHT, Chart, draw_text, draw_value_axis, nice_ticks

_LINE = 20  # the height of a line of text
_KEY = 36  # the width of a series' sample in the legend


class Plot(Chart):
    """A title above, and the names of both axes."""

    def __init__(self, title: str, x_name: str, y_name: str) -> None:
        super().__init__(title)
        self._x_name, self._y_name = x_name, y_name
        self._plot = QRectF()
        self.setMinimumHeight(220)

    def _draw_frame(self, painter: QPainter, area: QRectF, right: float, below: float) -> None:
        """Sets the plot's rectangle, leaving room at its right and for the ticks below it."""
        colors = theme.colors()
        area = area.adjusted(theme.GAP, theme.TIGHT, -theme.GAP, -theme.TIGHT)
        plot = self._plot = area.adjusted(_LINE + 50, _LINE + theme.MARGIN, -right, -below - _LINE)
        draw_text(
            painter,
            QRectF(plot.left(), area.bottom() - _LINE, plot.width(), _LINE),
            self._x_name,
            colors.text,
            CENTER,
        )
        painter.save()
        painter.translate(area.left(), plot.bottom())
        painter.rotate(-90)
        draw_text(painter, QRectF(0, 0, plot.height(), _LINE), self._y_name, colors.text, CENTER)
        painter.restore()
        painter.save()
        painter.setFont(theme.font(bold=True))
        draw_text(
            painter, QRectF(area.left(), area.top(), area.width(), _LINE), self.accessibleName(), colors.text
        )
        painter.restore()


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    hover: Sequence[str]
    interval: tuple[float, float] | None = None


class SeriesPlot(Plot):
    """Lines over numbers. With `categories`, x counts those, and the series stand side by side, unjoined."""

    def __init__(
        self,
        title: str,
        x_name: str,
        y_name: str,
        series: Sequence[tuple[str, Sequence[Dot]]],
        categories: Sequence[str] = (),
        *,
        whole_range: bool = False,
    ) -> None:
        super().__init__(title, x_name, y_name)
        self.series, self._categories = series, categories
        dots = [dot for _, dots in series for dot in dots]
        heights = [0, 1] if whole_range else [y for dot in dots for y in dot.interval or [dot.y]]
        # Measures lie from 0 to 1. The margin gives equal figures an axis too.
        self._y_ticks = nice_ticks(max(0, min(heights) - 0.002), min(1, max(heights) + 0.002), 6)
        self._x_ticks = nice_ticks(min(dot.x for dot in dots), max(dot.x for dot in dots), 10)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        metrics = QFontMetricsF(painter.font())
        widest = max(metrics.horizontalAdvance(name) for name, _ in self.series)
        legend = min(widest + _KEY + theme.GAP, area.width() * 0.3) if self.series[0][0] else 0
        self._draw_frame(painter, area, legend + 2 * theme.GAP, _LINE * (1.8 if self._categories else 1.2))
        ticks = self._y_ticks
        digits = max(len(f"{tick:g}".partition(".")[2]) for tick in ticks)
        draw_value_axis(painter, self._plot, ticks, ticks[0], ticks[-1], lambda tick: f"{tick:.{digits}f}")
        self._draw_categories(painter) if self._categories else self._draw_x_ticks(painter)
        for number in range(len(self.series)):
            self._draw_series(painter, number)
        if legend:
            self._draw_legend(painter, legend)

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        distance, lines = min(
            ((self._place(number, dot.x, dot.y) - point).manhattanLength(), dot.hover)
            for number, (_, dots) in enumerate(self.series)
            for dot in dots
        )
        return lines if distance < 30 else ()

    def _place(self, series: int, x: float, y: float) -> QPointF:
        if self._categories:
            across = (x + 0.15 + 0.7 * (series + 0.5) / len(self.series)) / len(self._categories)
        else:
            across = (x - self._x_ticks[0]) / (self._x_ticks[-1] - self._x_ticks[0])
        up = (y - self._y_ticks[0]) / (self._y_ticks[-1] - self._y_ticks[0])
        return self._plot.bottomLeft() + QPointF(across * self._plot.width(), -up * self._plot.height())

    def _draw_x_ticks(self, painter: QPainter) -> None:
        for tick in self._x_ticks:
            foot = self._place(0, tick, self._y_ticks[0])
            painter.setPen(theme.colors().line)
            painter.drawLine(foot, foot + QPointF(0, theme.TIGHT))
            box = QRectF(foot.x() - 30, foot.y() + theme.TIGHT, 60, _LINE)
            draw_text(painter, box, f"{tick:g}", theme.colors().muted, CENTER)

    def _draw_categories(self, painter: QPainter) -> None:
        plot, colors = self._plot, theme.colors()
        width = plot.width() / len(self._categories)
        for place, name in enumerate(self._categories):
            band = QRectF(plot.left() + place * width, plot.top(), width, plot.height())
            if place % 2 == 0:
                painter.fillRect(band, theme.faded(colors.line, 0.2))
            painter.setPen(colors.muted)
            box = QRectF(band.left(), band.bottom() + theme.TIGHT, width, 2 * _LINE)
            painter.drawText(box, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, name)

    def _draw_series(self, painter: QPainter, number: int) -> None:
        dots = self.series[number][1]
        places = [self._place(number, dot.x, dot.y) for dot in dots]
        painter.setPen(QPen(theme.faded(color_of(number), 0.6), 1.2))
        for dot in dots:
            if dot.interval:
                low, high = (self._place(number, dot.x, y) for y in dot.interval)
                painter.drawLine(low, high)
        if not self._categories:
            painter.setPen(line_pen(number))
            painter.drawPolyline(places)
        # Curves that lie on each other take turns with their markers, so that none is hidden.
        turns = 1 if self._categories else min(len(self.series), 5)
        for place in places[number % turns :: turns]:
            draw_marker(painter, number, place)

    def _draw_legend(self, painter: QPainter, width: float) -> None:
        left, top = self._plot.right() + 2 * theme.GAP, self._plot.top() - _LINE / 2
        step = min(_LINE, (self.height() - top) / len(self.series))
        for number, (name, _) in enumerate(self.series):
            y = top + (number + 0.5) * step
            if not self._categories:
                painter.setPen(line_pen(number))
                painter.drawLine(QPointF(left, y), QPointF(left + _KEY, y))
            draw_marker(painter, number, QPointF(left + _KEY / 2, y))
            box = QRectF(left + _KEY + theme.GAP, y - step / 2, width - _KEY - theme.GAP, step)
            draw_text(painter, box, name, theme.colors().text)


@dataclass(frozen=True)
class Tile:
    text: str
    strength: float  # from 0 for the worst to 1 for the best
    best: bool
    hover: Sequence[str]


class GridPlot(Plot):
    """A figure for each pair of values, by row and column. The best are outlined."""

    def __init__(
        self,
        title: str,
        x_name: str,
        y_name: str,
        columns: Sequence[str],
        rows: Sequence[str],
        tiles: Mapping[tuple[int, int], Tile],
    ) -> None:
        super().__init__(title, x_name, y_name)
        self.tiles, self._columns, self._rows = tiles, columns, rows

    def draw(self, painter: QPainter, area: QRectF) -> None:
        self._draw_frame(painter, area, 0, 1.2 * _LINE)
        colors, metrics = theme.colors(), QFontMetricsF(painter.font())
        for place, tile in self.tiles.items():
            box = self._box(*place).adjusted(1, 1, -1, -1)
            painter.setPen(QPen(colors.text, 1.5) if tile.best else Qt.PenStyle.NoPen)
            painter.setBrush(theme.mix(colors.card, colors.accent, 0.05 + 0.45 * tile.strength))
            painter.drawRoundedRect(box, 3, 3)
            if metrics.horizontalAdvance(tile.text) < box.width() and metrics.ascent() < box.height():
                draw_text(painter, box, tile.text, colors.text, CENTER)
        # Where the tiles are small, only some rows and columns are named.
        size = self._box(0, 0).size()
        for row in range(0, len(self._rows), math.ceil(metrics.height() / size.height())):
            box = QRectF(self._plot.left() - 55, self._box(row, 0).top(), 50, size.height())
            draw_text(painter, box, self._rows[row], colors.muted, RIGHT)
        for column in range(0, len(self._columns), math.ceil(60 / size.width())):
            box = QRectF(self._box(0, column).center().x() - 30, self._plot.bottom(), 60, _LINE)
            draw_text(painter, box, self._columns[column], colors.muted, CENTER)

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        return next((tile.hover for at, tile in self.tiles.items() if self._box(*at).contains(point)), ())

    def _box(self, row: int, column: int) -> QRectF:
        width, height = self._plot.width() / len(self._columns), self._plot.height() / len(self._rows)
        return QRectF(self._plot.left() + column * width, self._plot.top() + row * height, width, height)
