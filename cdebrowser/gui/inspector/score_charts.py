"""A score split into parts that add up: a bar by color, and a list by cue."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.visuals import SHARE
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.inspector.pictures import InspectorChart
from cdebrowser.gui.search.parts import Part, draw_stack, named_parts, stack, whole_points
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import RIGHT, draw_text

_BAR = 16


class PartsBar(InspectorChart):
    """Beside a list of cues it shows the colors alone, which would otherwise be too thin to see."""

    def __init__(self) -> None:
        super().__init__("Each color's part of the score")
        self.parts: list[Part] = []
        self._drawn: list[Part] = []
        self._whole, self._title, self._total, self._note = 1.0, "", "", ""

    def applies_to(self, inspection: Inspection) -> bool:
        return bool(inspection.comparison and inspection.measured)

    def show_inspection(self, inspection: Inspection) -> None:
        if comparison := inspection.comparison:
            self.parts = named_parts(comparison.parts, *(one.profile for one in inspection.measured))
            self._lay_out(comparison)
        super().show_inspection(inspection)
        self.setAccessibleDescription(", ".join(map(self._text, self.parts[:5])))

    def heightForWidth(self, width: int) -> int:
        return self.line + _BAR + 8 + self._note_height(width)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors, heading = theme.colors(), QRectF(0, 0, area.width(), self.line)
        draw_text(painter, heading, self._total, colors.muted, RIGHT)
        painter.drawText(area.adjusted(0, self.line + _BAR + 8, 0, 0), Qt.TextFlag.TextWordWrap, self._note)
        painter.setFont(theme.font(bold=True))
        draw_text(painter, heading, self._title, colors.text)
        draw_stack(painter, self._drawn, self._bar(), self._whole)
        for place, part in stack(self._drawn, self._bar(), self._whole):
            if self.inspection and part.bin == self.inspection.bin:
                painter.fillRect(
                    QRectF(place.left(), place.bottom() + 2, max(place.width(), 3), 3), colors.accent
                )

    def bin_at(self, point: QPointF) -> int | None:
        part = self._part_at(point)
        return part.bin if part and part.color else None

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        return [self._text(part)] if (part := self._part_at(point)) else []

    def _lay_out(self, comparison: Comparison) -> None:
        colored = [part for part in self.parts if part.color]
        others = [part for part in self.parts if not part.color]
        own, *points = _points_beside_cues(
            comparison, [Part("", sum(part.value for part in colored), None), *others]
        )
        rest = sum(points)
        self._drawn, self._whole, self._title = self.parts, 1.0, "Score by color"
        self._total, self._note = f"{own + rest} of 100", ""
        if comparison.distance is not None:
            self._whole, self._title = comparison.distance, "Difference by color"
            self._total = f"{comparison.distance:.2f}"
        elif comparison.cues:
            self._drawn, self._whole, self._total = colored, 0, f"{own} of the {own + rest}"
            named = zip(others, points, strict=True)
            listed = ", ".join(f"{part.name.lower()} {whole}" for part, whole in named if whole)
            self._note = f"The rest: {listed}." if listed else ""
        elif rest:
            self._note = (
                f"{'Gray' if rest > 0 else 'Hatched'}: {rest:+} points that belong to no single color."
            )

    def _note_height(self, width: int) -> int:
        room = QRect(0, 0, width, 0)
        return (
            QFontMetrics(theme.font(0.9)).boundingRect(room, Qt.TextFlag.TextWordWrap, self._note).height()
            + 2
            if self._note
            else 0
        )

    def _text(self, part: Part) -> str:
        if self.inspection and self.inspection.comparison and self.inspection.comparison.distance:
            return f"{part.name}: {SHARE.text(part.value / self._whole)} of the difference"
        return f"{part.name}: {100 * part.value:.1f} points"

    def _bar(self) -> QRectF:
        return QRectF(0, self.line + 2, self.width(), _BAR)

    def _part_at(self, point: QPointF) -> Part | None:
        places = stack(self._drawn, self._bar(), self._whole)
        return next((part for place, part in places if place.contains(point)), None)


def _points_beside_cues(comparison: Comparison, parts: list[Part]) -> list[int]:
    """Whole points that add up to the score. A part that is also a cue reads the same in both places."""
    of_cues = dict(zip(comparison.cues, whole_points(list(comparison.cues.values())), strict=True))
    free = [part.value for part in parts if part.name not in of_cues]
    left = round(100 * comparison.score) - sum(of_cues.get(part.name, 0) for part in parts)
    shares = iter(whole_points([value * left / 100 / (sum(free) or 1) for value in free]))
    return [of_cues[part.name] if part.name in of_cues else next(shares) for part in parts]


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
