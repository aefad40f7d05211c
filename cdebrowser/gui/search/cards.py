"""The grid of matches: each card has the method's overlay and its per-color plot."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from cdebrowser.gui.search.card_bars import CardBars
from cdebrowser.gui.search.card_buttons import CardButton, button_places, draw_button
from cdebrowser.gui.search.overlays import draw_box, draw_overlay, draw_tag
from cdebrowser.gui.search.parts import color_of, draw_stack, name_of, named_parts
from cdebrowser.gui.search.result_grid import ResultGrid
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.results import Card, Measured, Results
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.grid import State, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.images import fitted

_PADDING = 6
_STACK_HEIGHT = 10


class Places(NamedTuple):
    picture: QRectF
    caption: QRectF
    plot: QRectF


class Cards(ResultGrid):
    button_pressed = Signal(object, object)  # CardButton, Path

    def __init__(self, thumbnails: Thumbnails, focus: MatchSelection, cell_width: int) -> None:
        super().__init__("Matches", thumbnails, cell_width)
        self._focus = focus
        self.bars: CardBars | None = None
        self._drawn: tuple[Results | None, int | None, bool] = (None, None, True)
        focus.changed.connect(self._follow)

    @property
    def _query(self) -> Measured | None:
        return self.results.measured if self.results else None

    def show_results(self, results: Results | None) -> None:
        super().show_results(results)
        self._follow()

    def places(self, row: int) -> Places:
        room = inside(QRectF(self.visualRect(self.cell(row))), theme.TIGHT + _PADDING)
        plot = room.adjusted(0, room.height() - self._plot_height(self.gridSize().width()), 0, 0)
        caption = QRectF(room.left(), 0, room.width(), self._caption_height())
        caption.moveBottom(plot.top())
        return Places(room.adjusted(0, 0, 0, caption.top() - room.bottom()), caption, plot)

    def cell_height(self, width: int) -> int:
        edges = 2 * (theme.TIGHT + _PADDING)
        return round((width - edges) * 2 / 3) + self._caption_height() + self._plot_height(width) + edges

    def paint_cell(self, painter: QPainter, area: QRectF, row: int, state: State) -> None:
        card, places = self.cards[row], self.places(row)
        draw_frame(painter, area, state)
        image = self.thumbnails.get(card.hit.picture)
        draw_picture(painter, places.picture, image)
        if image is not None and self._focus.overlays:
            self._draw_over(painter, places.picture, image, card)
        self.draw_caption(painter, places.caption, card)
        if self.bars and card.measured:
            self.bars.draw(painter, places.plot, card.measured.profile)
        elif card.comparison:
            draw_stack(painter, named_parts(card.comparison.parts), places.plot, 1)
        if State.State_MouseOver not in state:
            self._draw_notes(painter, area, places.picture, card)
        else:
            for button, place in button_places(places.picture, markable=bool(self._query)).items():
                draw_button(painter, button, place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row, target = self._target_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and isinstance(target, CardButton):
            self.button_pressed.emit(target, self.cards[row].hit.path)
            return
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and isinstance(target, int) and self._query:
            self._focus.choose(self._query.view.color_bins, target)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._target_at(event.position())[1] is None:
            super().mouseDoubleClickEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            row, target = self._target_at(QPointF(event.pos()))
            if isinstance(target, CardButton):
                QToolTip.showText(event.globalPos(), tooltip(target.value), self)
                return True
            if target is not None and self.bars and (measured := self.cards[row].measured):
                QToolTip.showText(
                    event.globalPos(), tooltip(*self.bars.describe(target, measured.profile)), self
                )
                return True
        return super().viewportEvent(event)

    def _target_at(self, point: QPointF) -> tuple[int, CardButton | int | None]:
        """The row, and the button or the bar's bin there."""
        if (row := self.indexAt(point.toPoint()).row()) < 0:
            return row, None
        places = self.places(row)
        for button, place in button_places(places.picture, markable=bool(self._query)).items():
            if place.contains(point):
                return row, button
        return row, self.bars.bin_at(places.plot, point) if self.bars else None

    def _follow(self) -> None:
        query = self._query
        bin = self._focus.bin_among(query.view.color_bins) if query else None
        if bin is None and self.results and query:
            bin = self.results.leading_bin
        if self._drawn != (drawn := (self.results, bin, self._focus.overlays)):
            self._drawn = drawn
            self.bars = CardBars(self.results, query, bin) if self.results and query else None
            self.viewport().update()

    def _draw_over(self, painter: QPainter, room: QRectF, image: QImage, card: Card) -> None:
        frame = fitted(image.size(), room)
        query, bin = self._query, self._drawn[1]
        if card.hit.box:
            draw_box(painter, card.hit.box, frame)
        if not (query and card.measured) or bin is None:
            return
        color = color_of(bin, card.measured.profile, query.profile)
        if color and (overlay := query.view.overlay(card.measured.descriptor, bin, query.descriptor)):
            draw_overlay(painter, overlay, frame, image.size(), color)
        else:
            text = f"None of this {name_of(color).lower() if color else 'color'}"
            draw_tag(painter, room.bottomLeft() + QPointF(4, -4), text, room=room.width() - 8)

    def _draw_notes(self, painter: QPainter, area: QRectF, picture: QRectF, card: Card) -> None:
        notes = ["Offline"] if card.offline else []
        if self.is_weak(card) and (card.rank == 1 or not self.is_weak(self.cards[card.rank - 2])):
            notes.append("Weaker from here on" if card.rank > 1 else "No close match")
            painter.setPen(QPen(theme.colors().muted, 2, Qt.PenStyle.DashLine))
            painter.drawLine(area.topLeft() - QPointF(3, 0), area.bottomLeft() - QPointF(3, 0))
        if notes:
            corner = picture.topLeft() + QPointF(4, 6 + self.fontMetrics().height())
            draw_tag(painter, corner, " · ".join(notes), room=picture.width() - 8)

    def _caption_height(self) -> int:
        return self.fontMetrics().height() + 10

    def _plot_height(self, width: int) -> int:
        return max(32, width // 5) if self._query else _STACK_HEIGHT
