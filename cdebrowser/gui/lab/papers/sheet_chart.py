"""Draws an explanatory figure: rows of pictures and bar charts."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from cdebrowser.evaluation.papers.sheets import Bars, Panel, Sheet
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, Chart, draw_text, draw_value_axis, nice_ticks
from cdebrowser.gui.widgets.images import fitted, to_image

_AXIS_WIDTH = 48
_NUMBER_WIDTH = 24  # narrower bars are not all numbered
_FLATTEST = 1.5  # a panel's width over its height, so that a panorama leaves room for a chart
_NARROWEST_LINES = 10  # a panel's least width, in lines of text


class SheetChart(Chart):
    def __init__(self) -> None:
        super().__init__("Figure")
        self.sheet: Sheet | None = None
        self.setMinimumHeight(320)

    def show_sheet(self, sheet: Sheet | None) -> None:
        self.sheet = sheet
        panels = [panel for row in sheet.rows for panel in row] if sheet else []
        self.setAccessibleDescription(". ".join(text for one in panels for text in (one.title, *one.lines)))
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.sheet:
            return
        rows, line, top = self.sheet.rows, painter.fontMetrics().height() + 2, area.top()
        below = [line * max(len(one.lines) * (one.content is not None) for one in row) for row in rows]
        room = (area.height() - sum(below) - line) / len(rows) - line - theme.MARGIN
        shapes = [one.content.shape for row in rows for one in row if isinstance(one.content, np.ndarray)]
        aspect = max(shape[1] / shape[0] for shape in shapes)
        height = min(room, area.width() / max(map(len, rows)) / min(aspect, _FLATTEST))
        widest = max(_NARROWEST_LINES * line, height * aspect)
        for row, text_height in zip(rows, below, strict=True):
            width = min((area.width() + theme.MARGIN) / len(row), widest + 2 * theme.MARGIN)
            for place, panel in enumerate(row):
                box = QRectF(place * width, top + line, width - theme.MARGIN, height)
                if not isinstance(panel.content, np.ndarray):  # it ends its row, and takes what is left
                    box.setRight(area.right())
                _draw_panel(painter, box, panel, line)
            top += line + height + text_height + theme.MARGIN
        draw_text(painter, QRectF(0, top, area.width(), line), self.sheet.result, theme.colors().text)


def bar_area(area: QRectF, line: float) -> QRectF:
    return area.adjusted(_AXIS_WIDTH, line / 2, 0, -2 * line)


def draw_bars(painter: QPainter, area: QRectF, bars: Bars, top: float | None = None) -> None:
    colors, line, count = theme.colors(), painter.fontMetrics().height(), len(bars.values)
    plot, ticks = bar_area(area, line), nice_ticks(0, top or float(bars.values.max()), 4)
    draw_value_axis(painter, plot, ticks, 0, ticks[-1], lambda tick: f"{tick:,g}")
    width = plot.width() / count
    every = max(1, round(nice_ticks(0, count, max(2, int(plot.width() / _NUMBER_WIDTH)))[1]))
    gap = 0.12 * width if width > 4 else 0
    for place, value in enumerate(bars.values.tolist()):
        left, height = plot.left() + place * width, plot.height() * value / ticks[-1]
        painter.fillRect(QRectF(left + gap, plot.bottom() - height, width - 2 * gap, height), colors.accent)
        if (place + bars.first) % every == 0:
            box = QRectF(left + width / 2 - 20, plot.bottom(), 40, line)
            draw_text(painter, box, str(place + bars.first), colors.muted, CENTER)
    draw_text(
        painter,
        QRectF(plot.left(), plot.bottom() + line, plot.width(), line),
        bars.axis,
        colors.muted,
        CENTER,
    )


def _draw_panel(painter: QPainter, area: QRectF, panel: Panel, line: float) -> None:
    colors, bottom = theme.colors(), area.top()
    painter.setFont(theme.font(0.9, bold=True))
    draw_text(painter, QRectF(area.left(), area.top() - line, area.width(), line), panel.title, colors.text)
    painter.setFont(theme.font(0.9))
    if isinstance(panel.content, Bars):
        draw_bars(painter, area, panel.content)
    elif panel.content is not None:
        image = to_image(panel.content)
        frame = fitted(image.size(), area)
        frame.moveTopLeft(area.topLeft())
        painter.drawImage(frame, image)
        _draw_overlays(painter, frame, panel, frame.width() / image.width())
        bottom = frame.bottom() + 2
    for place, text in enumerate(panel.lines):
        draw_text(painter, QRectF(area.left(), bottom + place * line, area.width(), line), text, colors.text)


def _draw_overlays(painter: QPainter, frame: QRectF, panel: Panel, scale: float) -> None:
    painter.save()
    painter.setClipRect(frame)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    side = len(panel.windows)
    # White over black reads on any picture.
    for pen in (QPen(QColor(0, 0, 0, 150), 3), QPen(QColor("white"), 1)):
        painter.setPen(pen)
        if rings := panel.rings:
            center = frame.topLeft() + QPointF(rings.x + 0.5, rings.y + 0.5) * scale
            for radius in np.linspace(0, rings.radius * scale, len(rings.shares) + 1).clip(1.5).tolist():
                painter.drawEllipse(center, radius, radius)
        for place in range(1, side):
            x, y = frame.left() + place * frame.width() / side, frame.top() + place * frame.height() / side
            painter.drawLines(
                [QLineF(x, frame.top(), x, frame.bottom()), QLineF(frame.left(), y, frame.right(), y)]
            )
    needed = max(
        (painter.fontMetrics().horizontalAdvance(text) for row in panel.windows for text in row), default=0
    )
    painter.setFont(theme.font(min(0.9, 0.75 * frame.width() / max(side * needed, 1))))
    metrics = painter.fontMetrics()
    for down, texts in enumerate(panel.windows):
        for across, text in enumerate(texts):
            box = QRectF(0, 0, metrics.horizontalAdvance(text) + 6, metrics.height())
            box.moveCenter(
                frame.topLeft()
                + QPointF((across + 0.5) * frame.width(), (down + 0.5) * frame.height()) / side
            )
            if text:
                painter.fillRect(box, QColor(0, 0, 0, 170))
                draw_text(painter, box, text, QColor("white"), CENTER)
    painter.restore()
    painter.setPen(theme.colors().line)
    painter.drawRect(frame)
