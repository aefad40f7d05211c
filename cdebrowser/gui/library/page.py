"""The Library tab: the timeline, its order, and the years along its edge."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QActionGroup, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.library.timeline import TimelineController, TimelineGrid
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, Chart, clamp, draw_text
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Placeholder,
    button,
    column,
    dropdown,
    icon_button,
    label,
    row,
)
from cdebrowser.gui.widgets.keys import arrow_step, switch_for
from cdebrowser.gui.widgets.page import Page
from cdebrowser.library.catalog.order import Order
from cdebrowser.library.timeline import Headings, Timeline
from cdebrowser.wording import pictures_and_videos, plural

THUMBNAIL_WIDTH = Setting("thumbnail_width", 0)  # 0 until a window has been closed
_FIRST_WIDTHS = (200, 240)  # on a small screen, and from a large one up
_HINT = "Click a picture to find others like it. Point at it to open, select or pick it."
_TICKING_HINT = "Click more pictures to select them too. Esc selects none."
_NO_YEAR = "—"  # “No date” would not fit on the track
_END_ROOM = 12  # above and below the track, for half a label


class LibraryPage(Page):
    details_on_request = True

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.controller = controller = TimelineController(context)
        first_width = clamp(self.screen().size().width() // 8, *_FIRST_WIDTHS)
        self.grid = TimelineGrid(controller, context, context.preferences[THUMBNAIL_WIDTH] or first_width)
        context.commands.toggle_stack.triggered.connect(self._toggle_stack)
        self.scrubber, self.summary = Scrubber(self.grid), ElidedLabel("muted")
        self.sort_menu = QMenu(self)
        self._add_choices(list(Order), controller.order)
        self._add_choices(list(Headings), controller.headings)
        self.sort_button = dropdown("Sort", self.sort_menu)
        self.sort_button.setProperty("kind", "chip")
        self.stack_switch = switch_for(context.commands.stack_copies, "Stacks")
        self.clear_button = button("Show all pictures", self._clear_filters, "primary")
        self.placeholder = Placeholder(buttons=[self.clear_button])
        self.grid.setLayout(column(self.placeholder))  # over it, so that it keeps the keyboard
        self.selection_bar = SelectionBar(context, self.grid)
        bar = row(self.summary, self.selection_bar, STRETCH, self.sort_button, self.stack_switch)
        bar.setContentsMargins(2 * theme.GAP, theme.TIGHT, theme.GAP, 0)
        bar.addStrut(self.selection_bar.sizeHint().height())  # so that selecting moves no picture
        self.setLayout(column(bar, row(self.grid, self.scrubber, gap=0), gap=0))
        controller.changed.connect(self._show)
        self.grid.selection.changed.connect(self.changed)
        self.grid.selection.changed.connect(self._show_selection)
        controller.infos_loaded.connect(self._tell_late_path)
        context.library_controller.indexing.jobs.busy_changed.connect(self._show)
        context.preferences.saving.connect(self._save)
        self._show()

    @property
    def view(self) -> TimelineGrid:
        return self.grid

    @property
    def status(self) -> str:
        if self.grid.is_ticking:
            return _TICKING_HINT
        return _HINT if self.grid.count else ""

    @property
    def has_details(self) -> bool:
        return bool(self.grid.selection.count)

    def take_keys(self) -> None:
        self.grid.setFocus()

    def _add_choices(self, choices: list[Order] | list[Headings], chosen: Order | Headings) -> None:
        group = QActionGroup(self)
        for choice in choices:
            action = group.addAction(choice.value)
            action.setCheckable(True)
            action.setChecked(choice is chosen)
            action.triggered.connect(partial(self._arrange, choice))
        self.sort_menu.addActions(group.actions())
        self.sort_menu.addSeparator()

    def _arrange(self, choice: Order | Headings) -> None:
        self.controller.arrange(choice)

    def _show(self) -> None:
        timeline = self.controller.timeline
        self.sort_button.setText(f"Sort: {self.controller.order.value} ▾")
        self.summary.show_text("Loading…" if timeline is None else _summary(timeline))
        dated = timeline is None or timeline.is_dated
        self.scrubber.setVisible(dated and bool(timeline))
        policy = Qt.ScrollBarPolicy
        self.grid.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if dated else policy.ScrollBarAlwaysOn)
        self.placeholder.setVisible(timeline is not None and not timeline)
        if timeline is not None and not timeline:
            self.placeholder.say(*self._why_empty())
            self.clear_button.setVisible(bool(timeline.scope.filters))

    def _show_selection(self) -> None:
        selection, timeline = self.grid.selection, self.grid.timeline
        count, text = selection.count, f"{selection.count:,} selected"
        if timeline and (hidden := timeline.files_under(np.flatnonzero(selection.mask))):
            text += f", without {hidden:,} more in closed stacks"
        self.selection_bar.count.setText(text)
        self.summary.setVisible(not count)
        self.selection_bar.setVisible(bool(count))

    def _why_empty(self) -> tuple[str, str]:
        if self._context.scope.terms:
            return "No picture passes these filters", "Remove a filter from the search box, or start again."
        if self._context.library_controller.indexing.jobs.busy:
            return "Looking for pictures…", "They appear here as they are found."
        return "No pictures here", "Choose another folder on the left, or add one."

    def _clear_filters(self) -> None:
        self._context.scope.set_terms(())
        self._context.scope.set_folder(None)

    def _toggle_stack(self) -> None:
        if self.isVisible() and (card := self.grid.selection.leading) is not None:
            self.controller.toggle_stack(card)

    def _tell_late_path(self) -> None:
        """A card can be selected before its name is loaded, as when End is pressed."""
        if self._context.selection.count and not self._context.selection.current:
            self.changed.emit()

    def _save(self) -> None:
        self._context.preferences[THUMBNAIL_WIDTH] = self.grid.cell_width


def _summary(timeline: Timeline) -> str:
    """It counts files, as the sidebar and the headings do."""
    stacks, videos = timeline.piles.shape[1], int(timeline.videos.sum())
    return pictures_and_videos(timeline.total - videos, videos) + (
        f", with {plural(stacks, 'stack')}" if stacks else ""
    )


class SelectionBar(QWidget):
    """What can be done with the selected pictures."""

    def __init__(self, context: Context, grid: TimelineGrid) -> None:
        super().__init__()
        commands, self.count = context.commands, label(role="strong")
        offered = {
            "Open": commands.preview,
            "Search": commands.search_with,
            "Info": commands.inspector,
            "Pick": commands.pick,
            "Export…": commands.export_pictures,
        }
        self.buttons = {}
        for text, action in offered.items():
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            self.buttons[text] = button(text, action.trigger, "quiet", f"{action.iconText()} ({keys})")
        clear = icon_button("close", "Select none (Esc)", grid.selection.clear)
        for one in (*self.buttons.values(), clear):
            one.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay in the grid, where each has its own
        self.setLayout(row(self.count, clear, *self.buttons.values(), gap=2))
        self.hide()


class Scrubber(Chart):
    """A year takes as much of the track as it does of the timeline. Up and Down go from year to year."""

    def __init__(self, view: TimelineGrid) -> None:
        super().__init__("Years")
        self._view, self._bar = view, view.verticalScrollBar()
        self._years: dict[str, int] = {}  # where each starts in the timeline
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0000") + 2 * theme.GAP)
        view.laid_out.connect(self._follow)
        self._bar.valueChanged.connect(self._repaint)

    def label_areas(self) -> dict[str, QRectF]:
        """The years that have room for a label."""
        areas: dict[str, QRectF] = {}
        height, free = self.fontMetrics().height(), 0.0
        for year, top in self._years.items():
            if (y := self._y_of(top) - height / 2) >= free and y + height <= self.height():
                areas[year], free = QRectF(0, y, self.width(), height), y + height + 2
        return areas

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors, current = theme.colors(), self._year_at(self._bar.value())
        y, areas = self._y_of(self._bar.value()), self.label_areas()
        marker = QRectF(2, y - 10, area.width() - 4, 20)
        painter.setFont(theme.font(0.85))
        for year, place in areas.items():
            if not place.intersects(marker.adjusted(0, 3, 0, -3)):
                draw_text(painter, place, year, colors.muted, CENTER)
        painter.setPen(QPen(colors.text, 1.5) if self.hasFocus() else Qt.PenStyle.NoPen)
        painter.setBrush(colors.accent)
        painter.drawRoundedRect(marker, 10, 10)
        draw_text(painter, marker, current, colors.on_accent, CENTER)

    def hover_lines(self, point: QPointF) -> list[str]:
        places, timeline = self._view.places, self._view.timeline
        return [timeline.heading(places.section_at(self._offset_at(point)))] if places and timeline else []

    def mousePressEvent(self, event: QMouseEvent) -> None:
        on_marker = abs(event.position().y() - self._y_of(self._bar.value())) < 10
        labels = [year for year, area in self.label_areas().items() if area.contains(event.position())]
        if not on_marker:
            self._bar.setValue(self._years[labels[0]] if labels else self._offset_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._bar.setValue(self._offset_at(event.position()))
        super().mouseMoveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self._bar, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, offset = arrow_step(event), self._bar.value()
        if step > 0:
            self._bar.setValue(min((top for top in self._years.values() if top > offset), default=offset))
        elif step < 0:
            self._bar.setValue(max((top for top in self._years.values() if top < offset), default=0))
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        places, timeline, self._years = self._view.places, self._view.timeline, {}
        if places and timeline and timeline.is_dated:
            for year, card in timeline.years.items():
                top = places.rect(card).top() - places.heading_height
                self._years[str(year or _NO_YEAR)] = top
        self.update()

    def _repaint(self) -> None:
        self.setAccessibleDescription(self._year_at(self._bar.value()))
        self.update()

    def _year_at(self, offset: int) -> str:
        """That of the first card in sight."""
        places, timeline = self._view.places, self._view.timeline
        if not (places and timeline and timeline.years):
            return ""
        card = places.nearest(QPoint(0, offset + places.heading_height))
        year = next(year for year, first in reversed(timeline.years.items()) if first <= card)
        return str(year or _NO_YEAR)

    def _y_of(self, offset: int) -> float:
        return _END_ROOM + (self.height() - 2 * _END_ROOM) * min(1, offset / max(1, self._bar.maximum()))

    def _offset_at(self, point: QPointF) -> int:
        share = (point.y() - _END_ROOM) / max(1, self.height() - 2 * _END_ROOM)
        return round(clamp(share, 0, 1) * self._bar.maximum())
