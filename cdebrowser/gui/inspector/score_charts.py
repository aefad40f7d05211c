"""A score split into parts that add up: a bar by color, and a list by cue."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from cdebrowser.engine.visuals import SHARE
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.inspector.pictures import InspectorChart
from cdebrowser.gui.kit import theme
from cdebrowser.gui.kit.charts import RIGHT, draw_text
from cdebrowser.gui.search.parts import Part, draw_stack, named_parts, stack, whole_points

_BAR = 16


class PartsBar(InspectorChart):
    def __init__(self) -> None:
        super().__init__("Each color's part of the score")
        self.parts: list[Part] = []
        self._distance: float | None = None

    def applies_to(self, inspection: Inspection) -> bool:
        return bool(inspection.comparison and inspection.measured)

    def show_inspection(self, inspection: Inspection) -> None:
        if comparison := inspection.comparison:
            self.parts = named_parts(comparison.parts, *(one.profile for one in inspection.measured))
            self._distance = comparison.distance
            self.setAccessibleDescription(", ".join(map(self._text, self.parts[:5])))
        super().show_inspection(inspection)

    def heightForWidth(self, width: int) -> int:
        return self.line + _BAR + 8 + (self.line if self._colorless() else 0)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (self.inspection and self.inspection.comparison):
            return
        colors, heading = theme.colors(), QRectF(0, 0, area.width(), self.line)
        total = f"{100 * self.inspection.comparison.score:.0f} of 100"
        draw_text(
            painter,
            heading,
            total if self._distance is None else f"{self._distance:.2f}",
            colors.muted,
            RIGHT,
        )
        if rest := self._colorless():
            draw_text(painter, heading.translated(0, self.line + _BAR + 8), rest, colors.muted)
        painter.setFont(theme.font(bold=True))
        draw_text(
            painter, heading, f"{'Score' if self._distance is None else 'Difference'} by color", colors.text
        )
        draw_stack(painter, self.parts, self._bar(), self._whole())
        for place, part in stack(self.parts, self._bar(), self._whole()):
            if part.bin == self.inspection.bin:
                painter.fillRect(
                    QRectF(place.left(), place.bottom() + 2, max(place.width(), 3), 3), colors.accent
                )

    def bin_at(self, point: QPointF) -> int | None:
        part = self._part_at(point)
        return part.bin if part and part.color else None

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        return [self._text(part)] if (part := self._part_at(point)) else []

    def _colorless(self) -> str:
        notes = []
        if (gray := sum(part.value for part in self.parts if not part.color and part.value > 0)) >= 0.005:
            notes.append(f"Gray end: {100 * gray:.0f} from no one color")
        if (loss := -sum(part.value for part in self.parts if part.value < 0)) >= 0.005:
            notes.append(f"Hatched: {100 * loss:.0f} taken off")
        return ". ".join(notes)

    def _text(self, part: Part) -> str:
        if self._distance is None:
            return f"{part.name}: {100 * part.value:.1f} points"
        return f"{part.name}: {SHARE.text(part.value / self._whole())} of the difference"

    def _whole(self) -> float:
        return self._distance or 1

    def _bar(self) -> QRectF:
        return QRectF(0, self.line + 2, self.width(), _BAR)

    def _part_at(self, point: QPointF) -> Part | None:
        places = stack(self.parts, self._bar(), self._whole())
        return next((part for place, part in places if place.contains(point)), None)


class PartsList(InspectorChart):
    """The cues of a method that has them, or the few parts of a search by part, colors or sketch."""

    def __init__(self) -> None:
        super().__init__("Parts of the score")
        self.parts: list[Part] = []

    def applies_to(self, inspection: Inspection) -> bool:
        comparison = inspection.comparison
        return bool(comparison and (comparison.cues or not inspection.measured))

    def show_inspection(self, inspection: Inspection) -> None:
        if comparison := inspection.comparison:
            self.parts = [Part(cue, value, None) for cue, value in comparison.cues.items()]
            self.parts = self.parts or named_parts(comparison.parts)
            self.setAccessibleDescription(
                ", ".join(f"{one.name} {100 * one.value:.0f}" for one in self.parts)
            )
        super().show_inspection(inspection)

    def heightForWidth(self, width: int) -> int:
        return self.line * (1 + len(self.parts))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (self.inspection and self.parts):
            return
        colors, line = theme.colors(), QRectF(0, 0, area.width(), self.line)
        points, metrics = whole_points([part.value for part in self.parts]), painter.fontMetrics()
        draw_text(painter, line, f"{sum(points)} of 100", colors.muted, RIGHT)
        left = min(area.width() * 0.55, max(metrics.horizontalAdvance(one.name) for one in self.parts) + 2)
        room = area.width() - left - theme.GAP - metrics.horizontalAdvance("−100")
        scale = room / max(0.3, *(abs(part.value) for part in self.parts))
        for place, (part, whole) in enumerate(zip(self.parts, points, strict=True), 1):
            row = line.translated(0, place * self.line)
            draw_text(painter, QRectF(0, row.top(), left, self.line), part.name, colors.text)
            draw_text(painter, row, str(whole).replace("-", "−"), colors.text, RIGHT)
            color = colors.bad if part.value < 0 else part.color or colors.accent
            painter.setBrush(color)
            painter.setPen(QPen(theme.edge_for(color), 1))
            bar = QRectF(left + theme.GAP, row.center().y() - 4, max(1, abs(part.value) * scale), 8)
            painter.drawRoundedRect(bar, 2, 2)
        painter.setFont(theme.font(bold=True))
        draw_text(
            painter, line, "Score by cue" if self.inspection.measured else "Parts of the score", colors.text
        )
