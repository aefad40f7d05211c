"""The grid of matches. A card has its picture under one color's rings, a caption, and a plot."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QMouseEvent, QPainter, QPen

from cdebrowser.engine.color.marks import Scale, key_marks
from cdebrowser.engine.color.measured import Measured, describe_color
from cdebrowser.engine.color.names import bin_name
from cdebrowser.engine.core.arrays import Box
from cdebrowser.engine.core.visuals import Rings
from cdebrowser.gui.context import Context
from cdebrowser.gui.meaning import HeatMaps
from cdebrowser.gui.picks import PicksController
from cdebrowser.gui.search.card_bars import bin_at, draw_bars
from cdebrowser.gui.search.marking import BoxDrag
from cdebrowser.gui.search.overlays import (
    area_of,
    draw_box,
    draw_faces,
    draw_marks,
    draw_overlay,
    draw_tag,
    draw_words,
)
from cdebrowser.gui.search.parts import draw_score_bar, named_parts
from cdebrowser.gui.search.result_grid import ResultGrid
from cdebrowser.gui.state.matches import Matches
from cdebrowser.gui.state.results import Card, Stack
from cdebrowser.gui.state.thumbnails import LibraryThumbnails
from cdebrowser.gui.video_cards import badge_text
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.cell_cache import CellCache
from cdebrowser.gui.widgets.charts import clamp, draw_pill, draw_text, pill_rect
from cdebrowser.gui.widgets.grid import CellState, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.images import fitted
from cdebrowser.gui.widgets.page import Selected
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.imaging import FrameAt
from cdebrowser.library.info import faces_asked_for
from cdebrowser.library.search.searcher import Hit
from cdebrowser.wording import MONTHS

_BUTTON_SIZE = 24
_THUMB = ((-2.8, 5), (-2.8, -1.5), (0.3, -6.5), (1.8, -5.6), (1, -2), (5.8, -2), (6.3, -0.5), (4.5, 5))
_PADDING = 5
_MARKING_REACH = 30  # pixels by which a box may overshoot its picture
_PARTS_HEIGHT = 9
_PLOT_HEIGHTS = (42, 64)  # on a small card, and at most
_SMALL_TEXT = 0.8


class CardButton(Enum):
    OPEN = "See it large (Space)"
    SEARCH = "Search with this picture (Enter)"
    LESS = "Less like this (L)"
    MORE = "More like this (M)"
    STACK = "Show or hide the copies (C)"


def button_places(picture: QRectF, *, likable: bool) -> dict[CardButton, QRectF]:
    corner = QRectF(
        picture.right() - _BUTTON_SIZE - theme.TIGHT, picture.top() + theme.TIGHT, _BUTTON_SIZE, _BUTTON_SIZE
    )
    shown = [CardButton.OPEN, CardButton.SEARCH]
    if likable:
        shown += [CardButton.LESS, CardButton.MORE]
    return {
        one: corner.translated(-place * (_BUTTON_SIZE + theme.TIGHT), 0) for place, one in enumerate(shown)
    }


def draw_button(painter: QPainter, button: CardButton, area: QRectF) -> None:
    painter.save()
    painter.translate(area.center())
    painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
    painter.setBrush(QColor(0, 0, 0, 200))
    painter.drawEllipse(QPointF(), _BUTTON_SIZE / 2, _BUTTON_SIZE / 2)
    painter.setPen(QPen(QColor("white"), 1.8, c=Qt.PenCapStyle.RoundCap))
    if button == CardButton.SEARCH:
        painter.drawEllipse(QPointF(-1.2, -1.2), 4, 4)
        painter.drawLine(QLineF(2, 2, 5.2, 5.2))
    elif button == CardButton.OPEN:
        for _ in range(2):  # two arrows that point apart
            painter.drawPolyline([QPointF(1, -5), QPointF(5, -5), QPointF(5, -1)])
            painter.drawLine(QLineF(5, -5, 1.5, -1.5))
            painter.rotate(180)
    else:
        painter.rotate(0 if button == CardButton.MORE else 180)
        painter.setPen(QPen(QColor("white"), 1, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(QColor("white"))
        painter.drawRect(QRectF(-6.5, -1.5, 1.6, 6.5))
        painter.drawPolygon([QPointF(x, y) for x, y in _THUMB])
    painter.restore()


class StackedGrid(ResultGrid):
    def __init__(self, name: str, thumbnails: LibraryThumbnails, cell_width: int) -> None:
        super().__init__(name, thumbnails, cell_width)
        self._matches: Matches | None = None
        self._stacked = True
        self._opened: set[Path] = set()  # the top files of the open stacks
        self._stack_of: dict[Card, Stack] = {}
        self.first_weak_cell: int | None = None

    @property
    def shows_ranks(self) -> bool:
        return bool(self.results) and not self._stacked

    @property
    def selected(self) -> Selected:
        return replace(super().selected, in_stack=bool(self.card and len(self._stack_of[self.card]) > 1))

    def rank_of(self, card: Card) -> int:
        """Stacked copies share one."""
        if self._stacked and self._matches:
            return self._matches.stacks.index(self._stack_of[card]) + 1
        return card.rank

    def show_matches(self, matches: Matches | None) -> None:
        """Leaves nothing selected."""
        if not (matches and self._matches and matches.found.input is self._matches.found.input):
            self._opened.clear()
        self._matches = matches
        self._arrange()

    def set_stacked(self, stacked: bool) -> None:
        self._stacked = stacked
        self._rearrange(self.card)

    def toggle_stack(self, cell: int | None) -> None:
        if cell is not None and len(stack := self._stack_of[self.cards[cell]]) > 1:
            self._opened ^= {stack[0].hit.path}
            self._rearrange(stack[0])

    def in_open_stack(self, card: Card) -> bool:
        return self._is_open(self._stack_of[card])

    def stack_text(self, cell: int) -> str:
        card = self.cards[cell]
        if len(stack := self._stack_of[card]) == 1:
            return ""
        if not self._is_open(stack):
            return f"{len(stack):,} copies"
        place = "Best" if card is stack[0] else f"{stack.index(card) + 1:,}"
        return f"{place} of {len(stack):,}"

    def stack_tag(self, cell: int, picture: QRectF) -> QRectF:
        """Where the count lies that opens and closes the stack. Empty for a single file."""
        if not (text := self.stack_text(cell)):
            return QRectF()
        tag = pill_rect(text)
        tag.moveBottomRight(picture.bottomRight() - QPointF(theme.TIGHT, theme.TIGHT))
        return tag

    def draw_stack_tag(self, painter: QPainter, cell: int, picture: QRectF) -> None:
        if tag := self.stack_tag(cell, picture):
            stack = self._stack_of[self.cards[cell]]
            draw_pill(painter, tag, self.stack_text(cell), lit=self._is_open(stack))

    def _is_open(self, stack: Stack) -> bool:
        return stack[0].hit.path in self._opened

    def _arrange(self) -> None:
        matches = self._matches
        stacks: list[Stack] = []
        if matches:
            stacks = matches.stacks if self._stacked else [(card,) for card in matches.found.cards]
        self._stack_of = {card: stack for stack in stacks for card in stack}
        shown: list[Card] = []
        for stack in stacks:
            shown += stack if self._is_open(stack) else [stack[0]]
        self.show_results(matches.results if matches else None, shown)
        self.first_weak_cell = next((cell for cell, card in enumerate(shown) if self.is_weak(card)), None)

    def _rearrange(self, chosen: Card | None) -> None:
        self._arrange()
        if chosen:
            self.select_card(chosen if chosen in self.cards else self._stack_of[chosen][0])
            self.card_chosen.emit(self.card)


class MatchPlaces(NamedTuple):
    picture: QRectF
    caption: QRectF
    plot: QRectF
    foot: QRectF  # one small line: the ringed color's values, or else the file's details


class MatchGrid(StackedGrid):
    button_pressed = TypedSignal[tuple[CardButton, Path | FrameAt]]()
    box_drawn = TypedSignal[tuple[Card, Box]]()
    cell_width_range = (140, 420)

    def __init__(self, context: Context, cell_width: int) -> None:
        super().__init__("Matches", context.thumbnails, cell_width)
        self._match = match = context.match
        self._scope = context.scope
        self.heat_maps = HeatMaps(context.library, self)
        self.heat_maps.ready.connect(self.redraw)
        self._picks = context.shared(PicksController)
        self._picks.changed.connect(self.redraw)
        self._cache = CellCache(self)
        self._scale: Scale | None = None
        self._chosen: int | None = None  # the color that is ringed on all cards, in place of each one's own
        self._overlays = match.overlays
        self._marking: tuple[Card, BoxDrag] | None = None
        match.changed.connect(self._follow)

    @property
    def _query(self) -> Measured | None:
        return self.results.measured if self.results else None

    @property
    def _words(self) -> str:
        return self._matches.found.input.words if self._matches else ""

    def show_matches(self, matches: Matches | None) -> None:
        before, self._scale = self.results, matches.found.scale if matches else None
        super().show_matches(matches)
        now = self.results
        # The light stays while the same search is renewed, or gains likes.
        if not (before and now and before.input.same_subject(now.input) and before.matcher == now.matcher):
            self.heat_maps.set_answer(now.answer if now else None)
        self._follow()

    def ringed_bin(self, card: Card) -> int | None:
        if not self._overlays:
            return None
        if self._chosen is None and card.ringed:
            return card.ringed.bin
        return self._chosen

    def card_places(self, area: QRectF) -> MatchPlaces:
        room = inside(area, _PADDING)
        heights = self._heights_below(round(area.width()) + 2 * self.cell_margin)
        picture = room.adjusted(0, 0, 0, -sum(heights))
        top, places = picture.bottom(), []
        for height in heights:
            places.append(QRectF(room.left() + 2, top, room.width() - 4, height))
            top += height
        caption, plot, foot = places
        return MatchPlaces(picture, caption.adjusted(0, 3, 0, 0), plot, foot)

    def cell_height(self, width: int) -> int:
        edges = 2 * (theme.TIGHT + _PADDING)
        return round((width - edges) * 0.72) + sum(self._heights_below(width)) + edges

    def describe(self, cell: int) -> Sequence[object]:
        card = self.cards[cell]
        notes = [
            card.hit.line,
            _points_text(card),
            _details(card),
            self.stack_text(cell),
            self._rings_text(card),
        ]
        return [*super().describe(cell), *filter(None, notes)]

    def paint_cell(self, painter: QPainter, area: QRectF, cell: int, state: CellState) -> None:
        card, places = self.cards[cell], self.card_places(area)
        draw_frame(painter, area, state)
        image = self.thumbnails.get(card.hit.picture)
        looks = (image is None, self._chosen, self._overlays, id(theme.colors()))
        draw = partial(self._draw_content, cell, places, image)
        if not self._cache.paint(
            painter, area, card, (*looks, self.stack_text(cell), self.shows_ranks), draw
        ):
            draw_picture(painter, places.picture, image)
        if state.hovered and image is not None:
            self._draw_measured(painter, places.picture, image, card)
        if self._marking and self._marking[0] is card and self._marking[1].box:
            draw_picture(painter, places.picture, image)
            self._marking[1].draw(painter)
        else:
            self._draw_tags(painter, area, cell, hovered=state.hovered)

    def paint_for_export(self, painter: QPainter, area: QRectF, cell: int, image: QImage | None) -> None:
        """The card at rest, and in shapes and text, where the screen gets a kept pixmap."""
        draw_frame(painter, area, CellState())
        self._draw_content(cell, self.card_places(area), image, painter)
        self._draw_tags(painter, area, cell, hovered=False)

    def press_button(self, cell: int, point: QPointF) -> bool:
        button = self._button_at(cell, point)
        if button is CardButton.STACK:
            self.toggle_stack(cell)
        elif button:
            if button is CardButton.OPEN:
                self.selection.select(cell)
            self.button_pressed.emit((button, self.cards[cell].hit.image))
        elif (measured := self.cards[cell].measured) and (bin := self._bin_at(cell, point)) is not None:
            self.selection.select(cell)
            self._match.choose(measured.view.color_bins, bin)
        return button is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._marking, point = None, event.position()
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        cell = self.cell_at(point.toPoint())
        if cell is None or not plain or self.selection.count > 1 or self._button_at(cell, point):
            return
        if (image := self.thumbnails.get(self.cards[cell].hit.picture)) is not None:
            frame = fitted(image.size(), self.card_places(self.area_of(cell)).picture)
            self._marking = (self.cards[cell], BoxDrag(frame, point)) if frame.contains(point) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag draws a box while it stays near the picture. One that goes further takes the file along."""
        point = event.position()
        if self._marking:
            drag = self._marking[1]
            drag.reach(point)
            if not (event.buttons() and inside(drag.frame, -_MARKING_REACH).contains(point)):
                self._marking = None
            self.redraw()
        if not self._marking:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        marking, self._marking = self._marking, None
        super().mouseReleaseEvent(event)
        if marking and (box := marking[1].box):
            self.redraw()
            self.box_drawn.emit((marking[0], box))

    def hover_lines(self, cell: int, point: QPointF) -> Sequence[object]:
        if button := self._button_at(cell, point):
            return [button.value]
        if (bin := self._bin_at(cell, point)) is None:
            return self.describe(cell)
        return describe_color(bin, {"this picture": self.cards[cell].measured, "the query": self._query})

    def _buttons(self, picture: QRectF) -> dict[CardButton, QRectF]:
        return button_places(picture, likable=bool(self.results and self.results.input.kind.uses_method))

    def _button_at(self, cell: int, point: QPointF) -> CardButton | None:
        picture = self.card_places(self.area_of(cell)).picture
        buttons = self._buttons(picture) | {CardButton.STACK: self.stack_tag(cell, picture)}
        return next((button for button, place in buttons.items() if place.contains(point)), None)

    def _bin_at(self, cell: int, point: QPointF) -> int | None:
        if not (self._overlays and (measured := self.cards[cell].measured)):
            return None
        return bin_at(
            self.card_places(self.area_of(cell)).plot, measured, point, self.ringed_bin(self.cards[cell])
        )

    def _follow(self) -> None:
        match, measured = self._match, self.cards[0].measured if self.cards else None
        chosen = match.chosen_among(measured.view.color_bins) if measured else None
        self.heat_maps.follow(match.word)
        if (chosen, match.overlays) != (self._chosen, self._overlays):
            self._chosen, self._overlays = chosen, match.overlays
            self.lay_out()

    def _rings_text(self, card: Card) -> str:
        if not card.measured or (bin := self.ringed_bin(card)) is None:
            return ""
        name = bin_name(card.measured.view.color_bins, bin)
        return f"Rings: {name}, {card.ringed.why if card.ringed and self._chosen is None else 'as chosen'}"

    def _draw_content(self, cell: int, places: MatchPlaces, image: QImage | None, painter: QPainter) -> None:
        card = self.cards[cell]
        frame = draw_picture(painter, places.picture, image)
        if image is not None:
            self._draw_over(painter, places.picture, frame, image, cell)
        self.draw_caption(painter, places.caption, card)
        bin = self.ringed_bin(card)
        if self._overlays and card.measured and self._scale:
            draw_bars(painter, places.plot, card.measured, self._scale, self._query, bin)
        elif self._overlays and card.comparison:
            parts = named_parts(dict(card.comparison.cues.items()) or card.comparison.parts)
            draw_score_bar(painter, parts, places.plot, 1)
        # The copies in an open stack differ by their details, and not by their colors.
        if card.hit.line:
            _draw_line(painter, places.foot, card.hit)
        elif card.measured and bin is not None and not (card.written_in or self.in_open_stack(card)):
            draw_marks(painter, key_marks(area_of(places.foot), card.measured, self._query, bin))
        else:
            painter.setFont(theme.font(_SMALL_TEXT))
            draw_text(painter, places.foot, _details(card), theme.colors().muted)

    def _draw_over(self, painter: QPainter, room: QRectF, frame: QRectF, image: QImage, cell: int) -> None:
        card = self.cards[cell]
        if card.hit.box and card.hit.line:
            draw_words(painter, [card.hit.box], frame)
        elif card.hit.box:
            draw_box(painter, card.hit.box, frame, light=True)
        if card.info:
            draw_faces(painter, faces_asked_for(card.info, self._scope.current, self._words), frame)
        if not card.measured or (bin := self.ringed_bin(card)) is None:
            return
        if (rings := card.measured.rings(bin)) and (color := card.measured.color(bin)):
            draw_overlay(painter, rings, frame, image.size(), QColor(*color), light=True)
        elif not (self.stack_text(cell) or badge_text(card.info)):
            draw_tag(painter, room.bottomLeft() + QPointF(4, -4), "None of this color", room=room.width() - 8)

    def _draw_measured(self, painter: QPainter, room: QRectF, image: QImage, card: Card) -> None:
        """Under the pointer, the rings give way to whatever else the method itself looks at."""
        if not self._overlays:
            return
        if lit := self.heat_maps.get(card.hit.picture):
            draw_picture(painter, room, lit)
        elif card.measured and self._query and (bin := self.ringed_bin(card)) is not None:
            overlay = card.measured.view.overlay(card.measured.descriptor, bin, self._query.descriptor)
            if overlay and not isinstance(overlay, Rings) and (color := card.measured.color(bin)):
                frame = draw_picture(painter, room, image)
                draw_overlay(painter, overlay, frame, image.size(), QColor(*color))

    def _draw_tags(self, painter: QPainter, area: QRectF, cell: int, *, hovered: bool) -> None:
        picture = self.card_places(area).picture
        self.draw_video(painter, picture, self.cards[cell], hovered=hovered)
        self.draw_stack_tag(painter, cell, picture)
        if cell and cell == self.first_weak_cell:
            painter.setPen(QPen(theme.colors().muted, 2, Qt.PenStyle.DashLine))
            painter.drawLine(area.topLeft() - QPointF(3, 0), area.bottomLeft() - QPointF(3, 0))
        if hovered:
            for button, place in self._buttons(picture).items():
                draw_button(painter, button, place)
        else:
            self._draw_notes(painter, picture, cell)

    def _draw_notes(self, painter: QPainter, picture: QRectF, cell: int) -> None:
        lines = [" · ".join(self._notes(self.cards[cell]))]
        if cell == self.first_weak_cell:
            lines.append("Weaker from here on" if cell else "No good match")
        for place, text in enumerate(filter(None, lines), 1):
            corner = picture.topLeft() + QPointF(4, place * (6 + self.fontMetrics().height()))
            draw_tag(painter, corner, text, room=picture.width() - 8)

    def _notes(self, card: Card) -> list[str]:
        notes = {"Picked": card.hit.picture in self._picks.pictures, "Offline": card.offline}
        return [*filter(None, [_points_text(card)]), *(note for note, applies in notes.items() if applies)]

    def _heights_below(self, width: int) -> tuple[int, int, int]:
        """Of the caption, the plot and the foot."""
        line, plot = self.fontMetrics().height(), 0
        if self._overlays and self._scale:
            plot = clamp(round(width / 4.6), *_PLOT_HEIGHTS)
        elif self._overlays and self.cards and self.cards[0].comparison:
            plot = _PARTS_HEIGHT
        return line + 3, plot, round(_SMALL_TEXT * line) + 1


def _draw_line(painter: QPainter, area: QRectF, hit: Hit) -> None:
    """The line of the picture's text, cut so that the words that matched are in sight."""
    plain, bold = theme.font(_SMALL_TEXT), theme.font(_SMALL_TEXT, bold=True)
    start, stop = hit.marked.start, hit.marked.stop
    before, words, after = hit.line[:start], hit.line[start:stop], hit.line[stop:]
    room = area.width() - QFontMetricsF(bold).horizontalAdvance(words)
    kept_for_after = min(QFontMetricsF(plain).horizontalAdvance(after), room / 2)
    before = QFontMetricsF(plain).elidedText(before, Qt.TextElideMode.ElideLeft, room - kept_for_after)
    colors, rest = theme.colors(), QRectF(area)
    pieces = [(before, plain, colors.muted), (words, bold, colors.text), (after, plain, colors.muted)]
    for text, font, color in pieces:
        shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, rest.width() + 1)
        painter.setFont(font)
        draw_text(painter, rest.adjusted(0, 0, 1, 0), shown, color)
        rest.setLeft(rest.left() + QFontMetricsF(font).horizontalAdvance(shown))


def _points_text(card: Card) -> str:
    return f"✓ {card.hit.points} points agree" if card.hit.points else ""


def _details(card: Card) -> str:
    if not (info := card.info):
        return ""
    date = f"{MONTHS[info.taken.month - 1][:3]} {info.taken.year}" if info.taken else "No date"
    return f"{date} · {info.width}×{info.height}"
