"""How a series is drawn. Its marker and its dashes tell it apart as well as its color does."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from cdebrowser.gui.widgets import theme

# Corners, the angle of the first, and a radius that makes all look equally large.
_SHAPES = ((16, 0, 3.8), (4, 45, 4.8), (3, -90, 5.4), (4, 0, 5.0), (3, 90, 5.4), (3, 0, 5.4), (3, 180, 5.4))
_DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 2.5))


def color_of(series: int) -> QColor:
    colors = theme.colors().series
    return colors[series % len(colors)]


def line_pen(series: int) -> QPen:
    pen = QPen(color_of(series), 1.7, c=Qt.PenCapStyle.FlatCap)
    if dashes := _DASHES[series % len(_DASHES)]:
        pen.setDashPattern(dashes)
    return pen


def draw_marker(painter: QPainter, series: int, center: QPointF) -> None:
    """Filled at first, and hollow once the shapes have run out."""
    lap, shape = divmod(series, len(_SHAPES))
    corners, start, radius = _SHAPES[shape]
    angles = [math.radians(start + 360 * corner / corners) for corner in range(corners)]
    painter.setPen(QPen(color_of(series), 1.2))
    painter.setBrush(theme.colors().panel if lap % 2 else color_of(series))
    painter.drawPolygon(QPolygonF([center + QPointF(math.cos(a), math.sin(a)) * radius for a in angles]))
