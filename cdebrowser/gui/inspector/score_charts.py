"""A score split by color, as one bar."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.visuals import SHARE
from cdebrowser.gui.inspector.chart import InspectorChart
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.parts import Part, draw_stack, named_parts, stack, whole_points
from cdebrowser.gui.widgets import theme

_BAR = 16


class PartsBar(InspectorChart):
    """Beside a list of cues it shows the colors alone, which would otherwise be too thin to see."""

    def __init__(self) -> None:
        super().__init__("Each color's part of the score")
        self.parts: list[Part] = []
        self._drawn: list[Part] = []
        self._whole, self._title, self._total, self._note = 1.0, "", "", ""

    def applies_to(self, inspection: Inspection) -> bool:
        comparison = inspection.comparison
        by_color = comparison and any(isinstance(key, int) for key in comparison.parts)
        return bool(by_color) and inspection.bin is not None

    def show_inspection(self, inspection: Inspection) -> None:
        if comparison := inspection.comparison:
            self.parts = named_parts(comparison.parts, *(one.profile for one in inspection.measured))
            self._lay_out(comparison)
        super().show_inspection(inspection)
        self.setAccessibleDescription(", ".join(map(self._text, self.parts[:5])))

    def heightForWidth(self, width: int) -> int:
        return self.line + _BAR + 8 + self._note_height(width)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        self.draw_heading(painter, self._title, self._total)
        painter.setPen(colors.muted)
        painter.drawText(area.adjusted(0, self.line + _BAR + 8, 0, 0), Qt.TextFlag.TextWordWrap, self._note)
        draw_stack(painter, self._drawn, self._bar(), self._whole)
        for place, part in stack(self._drawn, self._bar(), self._whole):
            if part.bin is not None and part.bin == self.selected_bin:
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
