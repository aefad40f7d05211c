"""The grid of pictures that every tab uses. Only the cells in sight cost time, also among a million."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QDrag,
    QFocusEvent,
    QFontMetricsF,
    QHelpEvent,
    QHideEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip

from cdebrowser.engine.core.arrays import Ints, Mask
from cdebrowser.gui.widgets import desktop, theme
from cdebrowser.gui.widgets.charts import clamp, draw_text
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.gui.widgets.grid_layout import ColumnLayout, GridLayout, GridSelection
from cdebrowser.gui.widgets.images import fitted
from cdebrowser.gui.widgets.keys import ARROWS
from cdebrowser.gui.widgets.page import Selected

_CONTROL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
_LEFT_BUTTON = Qt.MouseButton.LeftButton
_SCROLL_STEP = 36  # pixels
_DRAG_PICTURE_WIDTH = 120
_TITLE_TEXT, _NOTE_TEXT = 1.05, 0.8  # of a heading


class CellState(NamedTuple):
    selected: bool = False
    focused: bool = False
    hovered: bool = False


class Grid(QAbstractScrollArea):
    """Scrolls, selects, drags files and speaks to screen readers. Subclasses say what is in each cell.

    Cells are numbered from 0. They share the width evenly, or lie in one line in a `strip`.
    """

    clicked = Signal(int)  # a cell, without a key held down
    double_clicked = Signal(int)
    hover_changed = Signal()
    laid_out = Signal()

    cell_width_range: tuple[int, int] | None = None  # if the user can size the cells
    cell_margin = theme.TIGHT  # around what a cell paints
    selects_many = True
    drags_files = True

    def __init__(self, name: str, cell_width: int, *, strip: bool = False) -> None:
        super().__init__()
        self.cell_width, self.is_strip = cell_width, strip
        self.selection = GridSelection(self)
        self.places: GridLayout | None = None  # None while there are no cells
        self.pointer: QPoint | None = None
        self.hovered: int | None = None
        self._starts: Ints = np.zeros(1, int)
        self._has_headings = False
        self._pressed: int | None = None  # the cell of the last plain press
        self._press_point: QPoint | None = None  # while that press may become a click or a drag
        self.setAccessibleName(name)
        self.setProperty("surface", "canvas")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setViewportMargins(0 if strip else theme.GAP, 0, 0, 0)
        self.viewport().setMouseTracking(True)
        self.viewport().setAutoFillBackground(False)  # without a surface, the ground behind it shows
        on, off = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setHorizontalScrollBarPolicy(on if strip else off)
        self.setVerticalScrollBarPolicy(off if strip else on)
        self.scroll_bar = self.horizontalScrollBar() if strip else self.verticalScrollBar()
        self.scroll_bar.setSingleStep(_SCROLL_STEP)
        self.selection.changed.connect(self.redraw)
        self.selection.changed.connect(self.announce)

    # What a subclass gives

    def cell_height(self, width: int) -> int:
        raise NotImplementedError

    def paint_cell(self, painter: QPainter, area: QRectF, cell: int, state: CellState) -> None:
        raise NotImplementedError

    def describe(self, cell: int) -> Sequence[object]:
        """Lines for the tooltip and for screen readers."""
        raise NotImplementedError

    def paths(self, cells: Sequence[int]) -> list[Path]:
        raise NotImplementedError

    def heading(self, section: int) -> tuple[str, str]:
        """Its title, and a note to follow it."""
        raise NotImplementedError

    def hover_lines(self, cell: int, point: QPointF) -> Sequence[object]:
        return self.describe(cell)

    def press_button(self, cell: int, point: QPointF) -> bool:
        """Whether a button that is painted on the cell took this press."""
        return False

    def click(self, cell: int) -> None:
        """A press that no button took has ended on the same cell."""
        self.selection.select(cell)
        self.clicked.emit(cell)

    # Cells and their places

    @property
    def count(self) -> int:
        return int(self._starts[-1])

    @property
    def selected(self) -> Selected:
        """A grid that has to look its paths up overrides this, to do so on a worker thread."""
        if (leading := self.selection.leading) is None:
            return Selected()
        return Selected.of(self.paths(self.selection.cells()), self.paths([leading])[0])

    @property
    def offset(self) -> QPoint:
        """How far it has scrolled."""
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def set_count(self, count: int) -> None:
        """That many cells without a heading, of which none is selected."""
        self.set_sections([count] if count else [], headings=False)

    def set_sections(
        self,
        sizes: Sequence[int] | Ints,
        *,
        headings: bool = True,
        selected: Mask | None = None,
        current: int | None = None,
    ) -> None:
        """`sizes` are the numbers of cells, and none is 0."""
        self._starts, self._has_headings = np.append(0, np.cumsum(sizes, dtype=int)), headings
        self.hovered = None
        mask = np.zeros(self.count, bool) if selected is None else selected
        # Whoever hears of the layout or of the selection must find both of them new.
        self.selection.mask, self.selection.current = mask, current
        self.lay_out()
        self.selection.replace(mask, current)

    def set_cell_width(self, width: int) -> None:
        self.cell_width = width
        self.lay_out()

    def make_layout(self, starts: Ints, heading_height: int) -> GridLayout:
        if self.is_strip:
            columns, width = self.count, self.cell_width
        else:
            columns = max(1, round(self.viewport().width() / self.cell_width))
            width = max(1, self.viewport().width() // columns)
        return ColumnLayout(starts, columns, QSize(width, self.cell_height(width)), heading_height)

    def lay_out(self) -> None:
        """Call it when `cell_height` changes. The cell that the user looks at stays where it is."""
        old, room = self.places, self.viewport().size()
        held = self.held_cell() if old and old.starts is self._starts and not self.is_strip else None
        if not (self.offset.y() or held == self.selection.current):
            held = None  # the top stays the top
        top = 0 if held is None else self.rect_of(held).top()
        title_height = QFontMetricsF(theme.font(_TITLE_TEXT, bold=True)).height()
        heading_height = round(2.1 * title_height) if self._has_headings else 0
        self.places = self.make_layout(self._starts, heading_height) if self.count else None
        whole = self.places.size if self.places else QSize(0, 0)
        beyond = whole.width() - room.width() if self.is_strip else whole.height() + theme.GAP - room.height()
        self.scroll_bar.setRange(0, max(0, beyond))
        self.scroll_bar.setPageStep(room.width() if self.is_strip else room.height())
        self.scroll_bar.setEnabled(beyond > 0)
        if held is not None:
            self.scroll_by(self.rect_of(held).top() - top)
        self._hover(self.pointer)
        self.redraw()
        self.laid_out.emit()

    def held_cell(self) -> int:
        """The one to keep in its place: the current one if it is in sight, or else the first in sight."""
        assert self.places
        current = self.selection.current
        if current is not None and 0 <= self.rect_of(current).center().y() < self.viewport().height():
            return current
        return self.places.nearest(self.offset)

    def rect_of(self, cell: int) -> QRect:
        """In the viewport."""
        assert self.places
        return self.places.rect(cell).translated(-self.offset)

    def area_of(self, cell: int) -> QRectF:
        """What `paint_cell` gets."""
        return inside(QRectF(self.rect_of(cell)), self.cell_margin)

    def cell_at(self, point: QPoint) -> int | None:
        if not self.places or self.heading_at(point) is not None:
            return None
        cell = self.places.nearest(point + self.offset)
        return cell if self.rect_of(cell).contains(point) else None

    def heading_at(self, point: QPoint) -> int | None:
        headings = self._headings(self.viewport().rect())
        return next((section for section, area in headings.items() if area.contains(point)), None)

    def scroll_by(self, pixels: int) -> None:
        self.scroll_bar.setValue(self.scroll_bar.value() + pixels)

    def scroll_to(self, cell: int | None) -> None:
        """As little as brings it into sight."""
        if cell is None or not self.places:
            return
        rect, room = self.rect_of(cell), self.viewport().rect()
        if self.is_strip:
            self.scroll_by(min(max(0, rect.right() - room.right()), rect.left()))
        else:
            self.scroll_by(
                min(max(0, rect.bottom() - room.bottom()), rect.top() - self.places.heading_height)
            )

    def go_to(self, cell: int) -> None:
        """Select that cell, or the nearest that there is, and bring it into sight."""
        if self.count:
            self.selection.select(clamp(cell, 0, self.count - 1))
            self.scroll_to(self.selection.current)

    def step(self, step: int) -> None:
        if (leading := self.selection.leading) is not None:
            self.go_to(leading + step)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            self.lay_out()
        super().changeEvent(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._hover(self.pointer)
        self.redraw()

    # Painting

    def redraw(self) -> None:
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if self.property("surface") == "canvas":
                painter.fillRect(event.rect(), theme.colors().canvas)
            self.paint_region(painter, event.rect())

    def paint_region(self, painter: QPainter, region: QRect) -> None:
        """The region is in the viewport's coordinates, and may reach beyond it."""
        if not self.places:
            return
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        offset, selected = self.offset, self.selection.mask
        focused = self.selection.current if self.hasFocus() else None
        for cell in self.places.cells_in(region.translated(offset)):
            area = inside(QRectF(self.places.rect(cell).translated(-offset)), self.cell_margin)
            state = CellState(bool(selected[cell]), cell == focused, cell == self.hovered)
            painter.save()
            self.paint_cell(painter, area, cell, state)
            painter.restore()
        for section, rect in self._headings(region).items():
            _draw_heading(painter, QRectF(rect), *self.heading(section))

    def _headings(self, region: QRect) -> dict[int, QRect]:
        """By section. The top one stays in sight until the next pushes it out."""
        if not (places := self.places) or not places.heading_height:
            return {}
        scrolled, height, headings = self.offset.y(), places.heading_height, {}
        first, last = (places.section_at(scrolled + y) for y in (region.top(), region.bottom()))
        for section in range(first, last + 1):
            top = min(max(places.top_of(section), scrolled), places.top_of(section + 1) - height)
            headings[section] = QRect(0, top - scrolled, self.viewport().width(), height)
        return headings

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, keys, selection = event.position().toPoint(), event.modifiers(), self.selection
        self._pressed = self._press_point = None
        if (cell := self.cell_at(point)) is None:
            self._press_beside_cells(point, adding=bool(keys & _CONTROL))
        elif event.button() != _LEFT_BUTTON:
            if not selection.mask[cell]:
                selection.select(cell)  # for the context menu
        elif keys & _SHIFT and self.selects_many:
            selection.extend_to(cell)
        elif keys & _CONTROL and self.selects_many:
            selection.toggle(cell)
        elif not self.press_button(cell, event.position()):
            self._pressed, self._press_point = cell, point
            if not selection.mask[cell]:  # a press on one of several may start to drag them all
                selection.select(cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self._hover(point)
        if self._press_point is None or not (self.drags_files and event.buttons() & _LEFT_BUTTON):
            return
        if (point - self._press_point).manhattanLength() > QApplication.startDragDistance():
            self._press_point = None
            self.start_drag()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press_point, self._press_point = self._press_point, None
        cell = self.cell_at(event.position().toPoint())
        if press_point is not None and cell is not None and cell == self._pressed:
            self.click(cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.modifiers() or event.button() != _LEFT_BUTTON:
            self.mousePressEvent(event)
        elif self._pressed is not None and self._pressed == self.cell_at(event.position().toPoint()):
            self.double_clicked.emit(self._pressed)

    def hideEvent(self, event: QHideEvent) -> None:
        # A click in another tab may bring this grid back, and must not become its double click.
        self._pressed = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.is_strip:
            QApplication.sendEvent(self.scroll_bar, event)
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            cell = self.cell_at(event.pos())
            lines = () if cell is None else self.hover_lines(cell, QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(*lines) if lines else "", self)
            return True
        return super().viewportEvent(event)

    def start_drag(self) -> None:
        self.drag_files(self.paths(self.selection.cells()))

    def drag_files(self, paths: list[Path]) -> None:
        if not QApplication.mouseButtons() & _LEFT_BUTTON or (cell := self.selection.leading) is None:
            return
        drag = QDrag(self)
        drag.setMimeData(desktop.file_data(paths))
        picture = self.viewport().grab(self.rect_of(cell))
        drag.setPixmap(picture.scaledToWidth(_DRAG_PICTURE_WIDTH, Qt.TransformationMode.SmoothTransformation))
        drag.exec(Qt.DropAction.CopyAction)  # never a move: the photos stay where they are

    def _press_beside_cells(self, point: QPoint, *, adding: bool) -> None:
        """A click on a heading selects its cells, and one on the ground selects none."""
        if self.places and self.selects_many:
            section = self.heading_at(point)
            cells = range(0) if section is None else self.places.cells_of(section)
            self.selection.select_range(cells, adding=adding)

    def _hover(self, point: QPoint | None) -> None:
        before, self.pointer = self.hovered, point
        self.hovered = None if point is None else self.cell_at(point)
        if self.hovered != before:
            for cell in (before, self.hovered):
                if cell is not None:
                    self.viewport().update(self.rect_of(cell))
            self.hover_changed.emit()
        elif self.hovered is not None:  # a video's card follows the pointer
            self.viewport().update(self.rect_of(self.hovered))

    # The keyboard and screen readers

    def keyPressEvent(self, event: QKeyEvent) -> None:
        selection, key = self.selection, event.key()
        keys = event.modifiers() if self.selects_many else Qt.KeyboardModifier.NoModifier
        if event.matches(QKeySequence.StandardKey.SelectAll) and self.selects_many:
            selection.select_all()
        elif key == Qt.Key.Key_Escape and self.selects_many and selection.count:
            selection.clear()
        elif key == Qt.Key.Key_Space and selection.current is not None:
            choose = selection.toggle if keys & _CONTROL else selection.select
            choose(selection.current)
        elif (cell := self._cell_for(key)) is None:
            event.ignore()
        else:
            if keys & _SHIFT:
                selection.extend_to(cell)
            elif keys & _CONTROL and key in ARROWS:
                selection.move_to(cell)
            else:
                selection.select(cell)
            self.scroll_to(selection.current)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if by_tab and self.places and self.selection.current is None:
            self.selection.current = (
                self._first_in_sight()
            )  # shows where the keyboard is, and chooses nothing
        self.redraw()
        self.announce()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.redraw()

    def announce(self) -> None:
        """Screen readers do not see painted cells, so they are told about the current one."""
        cell, text = self.selection.current, ""
        if cell is not None:
            state = "selected" if self.selection.mask[cell] else "not selected"
            text = ", ".join(map(str, [*self.describe(cell), state, f"{cell + 1:,} of {self.count:,}"]))
        if text != self.accessibleDescription():
            self.setAccessibleDescription(text)
            if text and QAccessible.isActive() and self.hasFocus():
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _first_in_sight(self) -> int:
        assert self.places
        return self.places.nearest(self.offset + QPoint(0, self.places.heading_height))

    def _cell_for(self, key: int) -> int | None:
        """Where a key leads. None if it is no key that moves."""
        if not (places := self.places):
            return None
        if key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            return 0 if key == Qt.Key.Key_Home else self.count - 1
        if key not in (*ARROWS, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            return None
        if (current := self.selection.current) is None:
            return self._first_in_sight()
        page = QPoint(self.viewport().width(), 0) if self.is_strip else QPoint(0, self.viewport().height())
        match key:
            case Qt.Key.Key_Left:
                return max(current - 1, 0)
            case Qt.Key.Key_Right:
                return min(current + 1, self.count - 1)
            case Qt.Key.Key_Up:
                return places.above(current)
            case Qt.Key.Key_Down:
                return places.below(current)
            case Qt.Key.Key_PageUp:
                return places.nearest(places.rect(current).center() - page)
            case _:
                return places.nearest(places.rect(current).center() + page)


def draw_frame(painter: QPainter, area: QRectF, state: CellState) -> None:
    """A cell's ground. A selected one has a thick border, and the keyboard's one a brighter border."""
    colors = theme.colors()
    painter.setBrush(theme.mix(colors.card, colors.accent, 0.14) if state.selected else colors.card)
    if state.selected:
        painter.setPen(QPen(colors.accent, 3 if state.focused else 2))
    elif state.focused:
        painter.setPen(QPen(colors.text, 1.5, Qt.PenStyle.DashLine))
    else:
        painter.setPen(QPen(colors.muted, 1) if state.hovered else Qt.PenStyle.NoPen)
    painter.drawRoundedRect(area, theme.RADIUS, theme.RADIUS)


def draw_picture(painter: QPainter, area: QRectF, image: QImage | None) -> QRectF:
    """The whole picture, as large as fits. Returns where it lies."""
    if image is None:
        painter.fillRect(area, theme.colors().control)
        return area
    frame = fitted(image.size(), area)
    painter.drawImage(frame, image)
    return frame


def inside(area: QRectF, margin: float) -> QRectF:
    return area.adjusted(margin, margin, -margin, -margin)


def _draw_heading(painter: QPainter, area: QRectF, title: str, note: str) -> None:
    colors, title_font, note_font = theme.colors(), theme.font(_TITLE_TEXT, bold=True), theme.font(_NOTE_TEXT)
    painter.fillRect(area, colors.canvas)
    area = area.adjusted(theme.GAP, theme.TIGHT, -theme.GAP, 0)
    room = area.width() - QFontMetricsF(note_font).horizontalAdvance(note) - theme.MARGIN
    width = min(room, QFontMetricsF(title_font).horizontalAdvance(title))
    painter.setFont(title_font)
    draw_text(painter, QRectF(area.left(), area.top(), width, area.height()), title, colors.text)
    painter.setFont(note_font)
    draw_text(painter, area.adjusted(width + theme.MARGIN, 2, 1, 0), note, colors.muted)
