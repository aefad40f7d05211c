"""A card's small plot: one bar for each of the query's main colors, with the query's value marked."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from cdebrowser.engine.core.visuals import Profile
from cdebrowser.gui.search.parts import color_of, name_of
from cdebrowser.gui.state.results import Measured, Results
from cdebrowser.gui.widgets import theme

MAIN_COLORS = 14
_POINTER = 5  # the height of the mark under the selected bar


class CardBars:
    """The same colors and the same scale on every card."""

    def __init__(self, results: Results, query: Measured, selected: int | None) -> None:
        self._query, self._selected = query, selected
        self.bins = main_bins(query, selected)
        self._marks = [_value(query.profile, bin) for bin in self.bins]
        profiles = [query.profile, *(card.measured.profile for card in results.cards[:50] if card.measured)]
        highest = max(_value(profile, bin) or 0 for profile in profiles for bin in self.bins)
        # One outlier among the matches must not flatten every card.
        room = 2 * max(mark or 0 for mark in self._marks)
        self._top = query.view.measure.ceiling or min(highest, room) or highest or 1

    def draw(self, painter: QPainter, area: QRectF, profile: Profile) -> None:
        colors, floor = theme.colors(), area.bottom() - _POINTER
        measure = self._query.view.measure
        pitch, height = self._pitch(area), area.height() - _POINTER - 1
        for place, (bin, mark) in enumerate(zip(self.bins, self._marks, strict=True)):
            left, width = area.left() + place * pitch, pitch - max(2, pitch / 5)
            color = color_of(bin, self._query.profile, profile) or colors.muted
            if (value := _value(profile, bin)) is None:
                painter.fillRect(QRectF(left, floor - 1, width, 1), colors.line)
            else:
                rise = max(1.5, height * measure.height(value, self._top))
                painter.setBrush(color)
                painter.setPen(QPen(theme.edge_for(color), 1))
                painter.drawRect(QRectF(left + 0.5, floor - rise, width - 1, rise - 0.5))
            if mark is not None:
                _draw_mark(
                    painter,
                    QPointF(left, floor - height * measure.height(mark, self._top)),
                    width,
                    colors.text,
                )
            if bin == self._selected:
                painter.fillRect(QRectF(left, floor + 2, width, _POINTER - 2), colors.accent)

    def bin_at(self, area: QRectF, point: QPointF) -> int | None:
        place = int((point.x() - area.left()) // self._pitch(area))
        return self.bins[place] if area.contains(point) and place < len(self.bins) else None

    def describe(self, bin: int, profile: Profile) -> list[str]:
        measure, color = self._query.view.measure, color_of(bin, self._query.profile, profile)
        lines = [f"{name_of(color) if color else 'Color'}: {measure.label.lower()}"]
        for who, one in (("Bar, this picture", profile), ("Line, the query", self._query.profile)):
            value = _value(one, bin)
            lines.append(f"{who}: {'color absent' if value is None else measure.text(value)}")
        return lines

    def _pitch(self, area: QRectF) -> float:
        return area.width() / max(len(self.bins), 8)


def main_bins(query: Measured, selected: int | None) -> list[int]:
    """The colors that cover most. The selected one is always among them."""
    bins = query.bins_by_share[:MAIN_COLORS]
    return bins if selected is None or selected in bins else [*bins[: MAIN_COLORS - 1], selected]


def _value(profile: Profile, bin: int) -> float | None:
    place = profile.find(bin)
    return None if place is None else float(profile.values[place])


def _draw_mark(painter: QPainter, left: QPointF, width: float, color: QColor) -> None:
    line = QRectF(left.x() - 0.5, left.y() - 1, width + 1, 2)
    painter.fillRect(line.adjusted(0, -1, 0, 1), theme.faded(theme.colors().card, 0.8))
    painter.fillRect(line, color)
