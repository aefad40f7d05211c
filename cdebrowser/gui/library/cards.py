"""A card of the Library tab: the picture alone, and under the pointer its details and buttons."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QLinearGradient, QPainter, QPen

from cdebrowser.gui.search.overlays import draw_faces
from cdebrowser.gui.state.frames import Frame
from cdebrowser.gui.video_cards import badge_text, draw_video
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import draw_pill, draw_text, pill_rect
from cdebrowser.gui.widgets.grid import CellState, draw_picture, inside
from cdebrowser.library.catalog.order import Order
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.info import Info, faces_asked_for
from cdebrowser.library.timeline import Timeline
from cdebrowser.wording import MONTHS, size_text

_INSET = 3  # of the buttons and tags, and between them
_CIRCLE = 22
_CHECK = (QPointF(-4.5, 0.5), QPointF(-1.5, 3.5), QPointF(4.5, -3.5))
_STACK_BAND = 5  # of an open stack's ground, above and below its pictures


class Looks(NamedTuple):
    state: CellState
    image: QImage | None
    scrubbed_to: Frame | None
    info: Info | None
    picked: bool
    ticking: bool  # a click selects, so the card has its circle and no other button

    @property
    def key(self) -> tuple[object, ...]:
        """Equal where the card would be drawn the same, and quick to compare."""
        image, frame = self.image, self.scrubbed_to
        pixels = (image and image.cacheKey(), frame and frame.time)
        return self.state, pixels, self.info, self.picked, self.ticking


class CardPlaces:
    """Where the parts of a card lie. A part that has no room is empty.

    No button covers the middle of the card, where a click searches.
    """

    def __init__(self, area: QRectF, timeline: Timeline, card: int, badge: str) -> None:
        """`badge` is the text in the bottom left corner of a video."""
        band = _STACK_BAND if timeline.is_open(card) else 1
        self.picture = area.adjusted(1, band, -1, -band)
        self._corners, self._badge = inside(self.picture, _INSET), badge
        self.stack_name = self.stack_text = ""
        if pile := timeline.pile(card):
            self.stack_name = pile.name
            texts = [pile.name, f"{pile.files:,} files", f"{pile.files:,}"]
            if timeline.is_open(card):
                place = card - timeline.leader(card) + 1
                texts = [f"{place:,} of {pile.files:,}", f"{place:,}"]
                if place == 1:
                    texts.insert(0, f"{pile.name}: close")
            room = self._corners.width() - (pill_rect(badge).width() if badge else 0)
            self.stack_text = next((text for text in texts if pill_rect(text).width() <= room), texts[-1])

    @property
    def select_button(self) -> QRectF:
        return self._off_center(QRectF(self._corners.topLeft(), QSizeF(_CIRCLE, _CIRCLE)))

    @property
    def open_button(self) -> QRectF:
        pill = pill_rect("Open")
        pill.moveTopRight(self._corners.topRight())
        return self._off_center(pill) if pill.left() > self._corners.left() + _CIRCLE else QRectF()

    @property
    def pick_button(self) -> QRectF:
        """Beside Open, or under it on a narrow card."""
        pill, beside = pill_rect("Picked"), self.open_button
        if not beside:
            return QRectF()
        pill.moveTopRight(beside.topLeft() - QPointF(_INSET, 0))
        if pill.left() < self._corners.left() + _CIRCLE + _INSET:
            pill.moveTopRight(beside.bottomRight() + QPointF(0, _INSET))
        return self._off_center(pill)

    @property
    def stack_button(self) -> QRectF:
        if not self.stack_text:
            return QRectF()
        pill = pill_rect(self.stack_text)
        pill.moveBottomRight(self._corners.bottomRight())
        return pill

    @property
    def above_tags(self) -> QRectF:
        """The room that a video's badge and the stack's button leave."""
        taken = pill_rect("").height() + _INSET if self._badge or self.stack_text else 0
        return self._corners.adjusted(0, 0, 0, -taken)

    def _off_center(self, button: QRectF) -> QRectF:
        return QRectF() if inside(button, -_INSET).contains(self.picture.center()) else button


def draw_card(area: QRectF, timeline: Timeline, card: int, looks: Looks, painter: QPainter) -> None:
    colors, state, info = theme.colors(), looks.state, looks.info
    places = CardPlaces(area, timeline, card, badge_text(info))
    if timeline.is_open(card):
        painter.fillRect(area, colors.muted)
    painter.setClipRect(places.picture)
    frame = draw_picture(painter, _covering(places.picture, looks.image), looks.image)
    if info and looks.image is not None:
        draw_faces(painter, faces_asked_for(info, timeline.scope), frame)
    offline = bool(info and timeline.catalog.offline and timeline.catalog.is_offline(info.path))
    if info and (state.hovered or state.focused) and not looks.scrubbed_to:
        _draw_details(painter, places, _details(timeline, card, info, offline=offline))
    elif offline:
        tag = pill_rect("Offline")
        tag.moveBottomLeft(places.above_tags.bottomLeft())
        draw_pill(painter, tag, "Offline")
    draw_video(painter, places.picture, info, looks.scrubbed_to)
    if places.stack_text:
        draw_pill(painter, places.stack_button, places.stack_text)
    _draw_border(painter, places.picture, state)
    _draw_buttons(painter, places, looks)


def _covering(area: QRectF, image: QImage | None) -> QRectF:
    """The least place of the picture's shape that fills the area."""
    if image is None:
        return area
    frame = QRectF(
        QPointF(), QSizeF(image.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
    )
    frame.moveCenter(area.center())
    return frame


def _draw_border(painter: QPainter, picture: QRectF, state: CellState) -> None:
    colors = theme.colors()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if state.selected:
        painter.setPen(QPen(colors.canvas, 10))
        painter.drawRect(picture)
        painter.setPen(QPen(colors.accent, 7))
        painter.drawRect(picture)
    elif state.focused:
        painter.setPen(QPen(colors.canvas, 6))
        painter.drawRect(picture)
        painter.setPen(QPen(colors.text, 3, Qt.PenStyle.DashLine))
        painter.drawRect(picture)


def _draw_buttons(painter: QPainter, places: CardPlaces, looks: Looks) -> None:
    colors, state = theme.colors(), looks.state
    if (state.hovered or state.selected or looks.ticking) and (circle := places.select_button):
        ink = colors.on_accent if state.selected else QColor("white")
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(colors.accent if state.selected else QColor(0, 0, 0, 150 if state.hovered else 60))
        painter.drawEllipse(inside(circle, 1))
        painter.setPen(QPen(ink, 2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        if state.hovered or state.selected:
            painter.drawPolyline([circle.center() + point for point in _CHECK])
    has_buttons = state.hovered and not looks.ticking
    if has_buttons and places.open_button:
        draw_pill(painter, places.open_button, "Open")
    if has_buttons and places.pick_button:
        draw_pill(painter, places.pick_button, "Picked" if looks.picked else "Pick", lit=looks.picked)
    elif looks.picked:
        tag = pill_rect("Picked")
        tag.moveTopRight(inside(places.picture, _INSET).topRight())
        draw_pill(painter, tag, "Picked", lit=True)


def _draw_details(painter: QPainter, places: CardPlaces, lines: list[str]) -> None:
    """As many lines as fit under the buttons."""
    font, room = theme.font(0.85), places.above_tags.adjusted(_INSET, _CIRCLE, -_INSET, 0)
    height = QFontMetricsF(font).height()
    lines = lines[: max(0, int(room.height() // height))]
    top = room.bottom() - len(lines) * height
    shade = QLinearGradient(0, top - height, 0, top + height / 2)
    shade.setColorAt(0, QColor(0, 0, 0, 0))
    shade.setColorAt(1, QColor(0, 0, 0, 165))
    painter.fillRect(places.picture, shade)
    painter.setFont(font)
    for place, text in enumerate(lines):
        draw_text(
            painter, QRectF(room.left(), top + place * height, room.width(), height), text, QColor("white")
        )


def _details(timeline: Timeline, card: int, info: Info, *, offline: bool) -> list[str]:
    date = info.date
    if offline:
        fact = "Offline"
    elif timeline.is_open(card) and (pile := timeline.pile(card)) and pile.versions == 1:
        fact = printable(info.path.parent.name)  # copies often share their name and date
    elif timeline.order is Order.SIZE:
        fact = size_text(info.size)
    elif not info.taken:
        fact = "No date"
    else:
        fact = f"{date.day} {MONTHS[date.month - 1][:3]} {date.year}"
    stars = f"★{info.rating} " if (info.rating or 0) > 0 else ""
    return [printable(info.path.name), f"{stars}{fact} · {info.width}×{info.height}"]
