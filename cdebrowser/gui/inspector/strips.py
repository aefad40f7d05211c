"""Small plots of a whole picture: its colors, and a user's own vector."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QPolygonF

from cdebrowser.engine.core.visuals import SHARE
from cdebrowser.gui.inspector.chart import InspectorChart
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search import card_bars
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, RIGHT, draw_text, draw_value_axis, nice_ticks

_BARS_HEIGHT = 56


class ColorStrip(InspectorChart):
    """The way to the colors while the pictures show another cue."""

    def __init__(self) -> None:
        super().__init__("The match's colors")

    def applies_to(self, inspection: Inspection) -> bool:
        return bool(inspection.measured) and inspection.bin is None

    def heightForWidth(self, width: int) -> int:
        return 2 * self.line + _BARS_HEIGHT + theme.TIGHT

    def bars(self) -> QRectF:
        return QRectF(0, self.line + theme.TIGHT, self.width(), _BARS_HEIGHT)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.inspection:
            return
        picture = self.inspection.measured[-1]
        measure = picture.view.measure
        height = "" if measure == SHARE else f"height: {measure.label.lower()} · "
        self.draw_heading(painter, "Its colors", f"{height}width: share")
        card_bars.draw_bars(painter, self.bars(), picture, card_bars.scale_top([picture]), None)
        if not theme.is_on_paper():
            foot = QRectF(0, self.bars().bottom(), area.width(), self.line)
            draw_text(painter, foot, "Click a color to move the rings to it.", theme.colors().muted)

    def bin_at(self, point: QPointF) -> int | None:
        return card_bars.bin_at(self.bars(), self.inspection.measured[-1], point) if self.inspection else None

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        if self.inspection and (bin := self.bin_at(point)) is not None:
            return [card_bars.describe_color(bin, self.inspection.measured[-1], "the match")]
        return []


class VectorPlot(InspectorChart):
    """A long vector is drawn by the lowest and the highest value under each pixel."""

    def __init__(self) -> None:
        super().__init__("The vectors")

    def applies_to(self, inspection: Inspection) -> bool:
        return all(side.vector is not None for side in inspection.sides)

    def heightForWidth(self, width: int) -> int:
        return 3 * self.line + max(110, width // 3)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.inspection:
            return
        vectors = {side.role: side.vector for side in self.inspection.sides if side.vector is not None}
        joined, colors = np.concatenate([*vectors.values()]), theme.colors()
        ticks = nice_ticks(float(joined.min()), float(joined.max()), 4)
        left = max(painter.fontMetrics().horizontalAdvance(f"{tick:g}") for tick in ticks) + theme.GAP
        plot = area.adjusted(left, self.line + 10, -1, -self.line - 2)
        draw_value_axis(painter, plot, ticks, ticks[0], ticks[-1], "{:g}".format)
        self.draw_heading(painter, "Values")
        legend = QRectF(0, 0, area.width(), self.line)
        for (role, vector), color in reversed([*zip(vectors.items(), colors.series, strict=False)]):
            pieces = np.array_split(vector, min(len(vector), max(1, int(plot.width()))))
            heights = (np.array([(one.min(), one.max()) for one in pieces]) - ticks[0]) / (
                ticks[-1] - ticks[0]
            )
            step = plot.width() / len(pieces)
            points = [
                QPointF(plot.left() + (place + end / 2 + 0.25) * step, plot.bottom() - height * plot.height())
                for (place, end), height in np.ndenumerate(heights)
            ]
            painter.setPen(QPen(theme.faded(color, 0.8), 1.2))
            painter.drawPolyline(QPolygonF(points))
            draw_text(painter, legend, role, color, RIGHT)
            legend.setRight(legend.right() - painter.fontMetrics().horizontalAdvance(role) - theme.MARGIN)
        foot = QRectF(plot.left(), plot.bottom() + 2, plot.width(), self.line)
        draw_text(
            painter, foot, f"Place in the vector, 1 to {len(joined) // len(vectors):,}", colors.muted, CENTER
        )
