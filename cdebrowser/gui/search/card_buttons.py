"""The round buttons that show on the card under the pointer."""

from enum import Enum

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from cdebrowser.gui.widgets import theme

_SIZE = 24
_THUMB = ((-2.8, 5), (-2.8, -1.5), (0.3, -6.5), (1.8, -5.6), (1, -2), (5.8, -2), (6.3, -0.5), (4.5, 5))


class CardButton(Enum):
    SEARCH = "Search with this picture (Enter)"
    LESS = "Less like this (L)"
    MORE = "More like this (M)"
    STACK = "Show or hide the copies (C)"


def button_places(picture: QRectF, *, likable: bool) -> dict[CardButton, QRectF]:
    corner = QRectF(picture.right() - _SIZE - theme.TIGHT, picture.top() + theme.TIGHT, _SIZE, _SIZE)
    shown = [CardButton.SEARCH, CardButton.LESS, CardButton.MORE] if likable else [CardButton.SEARCH]
    return {one: corner.translated(-place * (_SIZE + theme.TIGHT), 0) for place, one in enumerate(shown)}


def draw_button(painter: QPainter, button: CardButton, area: QRectF) -> None:
    painter.save()
    painter.translate(area.center())
    painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
    painter.setBrush(QColor(0, 0, 0, 200))
    painter.drawEllipse(QPointF(), _SIZE / 2, _SIZE / 2)
    painter.setPen(QPen(QColor("white"), 1.8, c=Qt.PenCapStyle.RoundCap))
    if button == CardButton.SEARCH:
        painter.drawEllipse(QPointF(-1.2, -1.2), 4, 4)
        painter.drawLine(QLineF(2, 2, 5.2, 5.2))
    else:
        painter.rotate(0 if button == CardButton.MORE else 180)
        painter.setPen(QPen(QColor("white"), 1, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(QColor("white"))
        painter.drawRect(QRectF(-6.5, -1.5, 1.6, 6.5))
        painter.drawPolygon([QPointF(x, y) for x, y in _THUMB])
    painter.restore()
