"""The inspector's pictures: the pair side by side, and a method's further stages."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from cdebrowser.engine.core.visuals import SHARE, EdgeGrid
from cdebrowser.gui.inspector.chart import InspectorChart
from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.search.overlays import draw_box, draw_overlay
from cdebrowser.gui.search.parts import color_of, name_of
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import draw_text
from cdebrowser.gui.widgets.grid import draw_picture
from cdebrowser.gui.widgets.images import fitted


class PairPictures(InspectorChart):
    def __init__(self) -> None:
        super().__init__("The pictures")
        self.overlays = True

    def heightForWidth(self, width: int) -> int:
        sides = self.inspection.sides if self.inspection else []
        tallness = max((side.size.height() / side.size.width() for side in sides), default=0.66)
        limit = 0.9 if len(sides) > 1 else 0.75
        return round(_slot_width(width, len(sides)) * min(max(tallness, 0.3), limit)) + self.line

    def frames(self) -> list[QRectF]:
        sides = self.inspection.sides if self.inspection else []
        width = _slot_width(self.width(), len(sides))
        return [
            fitted(side.size, QRectF(place * (width + theme.GAP), 0, width, self.height() - self.line))
            for place, side in enumerate(sides)
        ]

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not (inspection := self.inspection):
            return
        width = _slot_width(self.width(), len(inspection.sides))
        for place, (side, frame) in enumerate(zip(inspection.sides, self.frames(), strict=True)):
            painter.drawImage(frame, side.image)
            color = color_of(inspection.bin, side.measured.profile) if side.measured else None
            # The switch hides rings, but not the grids that are the whole picture of a cue.
            if side.overlay and (self.overlays or isinstance(side.overlay, EdgeGrid)):
                draw_overlay(painter, side.overlay, frame, side.size, color or QColor("white"))
            if side.box:
                draw_box(painter, side.box, frame)
            caption = QRectF(place * (width + theme.GAP), area.bottom() - self.line, width, self.line + 2)
            draw_text(painter, caption, f"{side.role.capitalize()}: {side.name}", theme.colors().muted)

    def bin_at(self, point: QPointF) -> int | None:
        found = self._pixel_at(point)
        return found[0] if found else None

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        found = self._pixel_at(point)
        return [found[1]] if found else []

    def _pixel_at(self, point: QPointF) -> tuple[int, str] | None:
        for side, frame in zip(self.inspection.sides if self.inspection else [], self.frames(), strict=True):
            if side.bins is not None and side.measured and frame.contains(point):
                spot = (point - frame.topLeft()) * (side.size.width() / frame.width())
                x, y = min(int(spot.x()), side.size.width() - 1), min(int(spot.y()), side.size.height() - 1)
                bin, profile = int(side.bins[y, x]), side.measured.profile
                if (color := color_of(bin, profile)) and (place := profile.find(bin)) is not None:
                    return bin, f"{name_of(color)}, {SHARE.text(profile.shares[place])} of this picture"
        return None


class Stages(InspectorChart):
    """One row for each stage, with the query on the left."""

    def __init__(self) -> None:
        super().__init__("The method's stages")

    def applies_to(self, inspection: Inspection) -> bool:
        return bool(inspection.sides[0].stages)

    def heightForWidth(self, width: int) -> int:
        return len(self.inspection.sides[0].stages) * self._row_height(width) if self.inspection else 0

    def draw(self, painter: QPainter, area: QRectF) -> None:
        width, height = _slot_width(self.width(), 2), self._row_height(self.width())
        for across, side in enumerate(self.inspection.sides if self.inspection else []):
            for down, (text, image) in enumerate(side.stages):
                slot = QRectF(
                    across * (width + theme.GAP), down * height, width, height - self.line - theme.TIGHT
                )
                slot.setLeft(draw_picture(painter, slot, image).left())
                draw_text(
                    painter,
                    QRectF(slot.left(), slot.bottom(), slot.width(), self.line),
                    text,
                    theme.colors().muted,
                )

    def _row_height(self, width: int) -> int:
        return round(min(_slot_width(width, 2) * 2 / 3, 170)) + self.line + theme.TIGHT


def _slot_width(width: int, count: int) -> float:
    return (width - theme.GAP) / 2 if count > 1 else width
