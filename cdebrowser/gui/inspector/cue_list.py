"""A score split into its cues. Choosing one shows its picture."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from cdebrowser.gui.inspector.chart import InspectorChart
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.parts import Part, named_parts, whole_points
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import RIGHT, draw_text
from cdebrowser.gui.widgets.keys import ARROWS

_INSET = 4


class CueList(InspectorChart):
    """Also lists the few parts of a search by part, colors or sketch, which have no picture of their own."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("Parts of the score")
        self.parts: list[Part] = []
        self._choosable = False

    def applies_to(self, inspection: Inspection) -> bool:
        return len(self.parts) > 1 or any(part.color for part in self.parts)

    def show_inspection(self, inspection: Inspection) -> None:
        comparison, self.parts = inspection.comparison, []
        if comparison and comparison.distance is None:
            self.parts = [Part(cue, value, None) for cue, value in comparison.by_cue().items()]
            if not (self.parts or inspection.measured):
                self.parts = named_parts(comparison.parts)
            self._choosable = bool(comparison.by_cue() and (inspection.measured or comparison.context))
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._choosable else Qt.FocusPolicy.NoFocus)
            listed = ", ".join(f"{one.name} {100 * one.value:.0f}" for one in self.parts)
            self.setAccessibleDescription(
                f"{listed}. Showing {inspection.cue}." if self._choosable else listed
            )
        super().show_inspection(inspection)

    def heightForWidth(self, width: int) -> int:
        return self.line * (1 + len(self.parts)) + 1

    def row(self, place: int) -> QRectF:
        return QRectF(0, (place + 1) * self.line, self.width(), self.line)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.inspection:
            return
        colors, metrics = theme.colors(), painter.fontMetrics()
        points = whole_points([part.value for part in self.parts])
        self.draw_heading(painter, "Parts of the score", f"{sum(points)} of 100")
        left = min(area.width() * 0.6, max(metrics.horizontalAdvance(one.name) for one in self.parts) + 2)
        room = area.width() - left - theme.GAP - metrics.horizontalAdvance("−100") - 2 * _INSET
        scale = room / max(0.3, *(abs(part.value) for part in self.parts))
        for place, (part, whole) in enumerate(zip(self.parts, points, strict=True)):
            if self._choosable and part.name == self.inspection.cue and not theme.is_on_paper():
                painter.setBrush(theme.faded(colors.accent, 0.16))
                painter.setPen(QPen(colors.accent, 1) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.drawRoundedRect(self.row(place).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            row = self.row(place).adjusted(_INSET, 0, -_INSET, 0)
            draw_text(painter, QRectF(row.left(), row.top(), left, self.line), part.name, colors.text)
            draw_text(painter, row, str(whole).replace("-", "−"), colors.text, RIGHT)
            color = colors.bad if part.value < 0 else part.color or colors.accent
            painter.setBrush(color)
            painter.setPen(QPen(theme.edge_for(color), 1))
            start = row.left() + left + theme.GAP
            painter.drawRoundedRect(
                QRectF(start, row.center().y() - 4, max(1, abs(part.value) * scale), 8), 2, 2
            )

    def is_clickable(self, point: QPointF) -> bool:
        return self._choosable and self.line <= point.y() < self.line * (1 + len(self.parts))

    def hover_lines(self, point: QPointF) -> list[str]:
        return ["Click to see where this comes from"] if self.is_clickable(point) else []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.is_clickable(event.position()):
            self.chosen.emit(self.parts[int(event.position().y()) // self.line - 1].name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = [part.name for part in self.parts]
        if (step := ARROWS.get(event.key(), (0, 0))[1]) and self.inspection:
            cue = self.inspection.cue
            self.chosen.emit(names[(names.index(cue) + step) % len(names) if cue in names else 0])
        else:
            super().keyPressEvent(event)
