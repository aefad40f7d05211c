"""The sidebar's filters: dates, cameras, places and the rest, each with its count."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QListWidget, QListWidgetItem, QMenu, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.library.count_rows import ROW, CountDelegate, CountRow, row_height, section_title
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, RIGHT, Chart, clamp, draw_text
from cdebrowser.gui.widgets.controls import STRETCH, button, column, row, surface, tooltip
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.keys import ARROWS, CHOOSE, REMOVE
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.filters.counts import Choice, Counts, choosing, count
from cdebrowser.library.filters.fields import Date, Period, period_text
from cdebrowser.library.filters.term import Term
from cdebrowser.wording import plural

OPEN_SECTIONS = Setting("open_sections", ["People", "Place"])
_FEWEST_ROWS, _MOST_ROWS = 2, 8  # of each list, by the height of the window
# Each title with its fields. A section shows only while it has a choice.
_SECTIONS = {
    "People": ("person",),
    "Camera": ("camera",),
    "Place": ("place",),
    "Rating": ("rating",),
    "Keyword": ("keyword",),
    "Shape and type": ("shape", "type"),
    "Missing tags": ("has",),
}
MOST_BARS = 36  # narrower ones are hard to hit
_FEWEST_MONTHS = 12  # a lone bar would show no time
_PLOT_HEIGHT, _WIDEST_BAR = 42, 20
_LOWEST_BAR = 3.0  # so that a year with a single picture still shows


class CountsController(QObject):
    """Counts again whenever the library or the filters change."""

    changed = TypedSignal[Counts]()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.counts: Counts | None = None
        self._jobs: Jobs[Counts] = Jobs(self)
        self._jobs.succeeded.connect(self._show)
        context.library_controller.changed.connect(self._count)
        context.scope.changed.connect(self._count)

    def _count(self) -> None:
        if snapshot := self._context.library_controller.snapshot:
            scope = self._context.scope.current
            self._jobs.start(lambda task: count(snapshot.catalog, scope), interrupt=False)

    def _show(self, counts: Counts) -> None:
        self.counts = counts
        self.changed.emit(counts)


class FilterPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._scope, self._preferences = context.scope, context.preferences
        self._controller = context.shared(CountsController)
        self._zoomed: range | None = None  # the years whose months the histogram shows
        self.histogram = DateHistogram()
        self.zoom_button = button("Months", self._toggle_zoom, "quiet", "Switch between years and months")
        self.sections = {title: ChoiceSection(title, fields) for title, fields in _SECTIONS.items()}
        heading = section_title("Date", self.zoom_button)
        self._dates = surface(column(heading, self.histogram, theme.TIGHT, gap=0))
        self._dates.hide()
        self.setLayout(column(self._dates, *self.sections.values(), STRETCH, gap=0))
        for title, section in self.sections.items():
            section.header.setChecked(title in context.preferences[OPEN_SECTIONS])
            section.list.chosen.connect(self._choose)
            section.resized.connect(self._fit)
        self.histogram.chosen.connect(self._choose_dates)
        self._controller.changed.connect(self._show)
        context.scope.changed.connect(self._show_dates)
        context.preferences.saving.connect(self._save)
        self._show_dates()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._height_with(_FEWEST_ROWS))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def leaveEvent(self, event: QEvent) -> None:
        self._fit()

    def _height_with(self, rows: int) -> int:
        dates = 0 if self._dates.isHidden() else self._dates.sizeHint().height()
        return dates + sum(one.height_with(rows) for one in self.sections.values())

    def _fit(self) -> None:
        """The lists shorten so that every heading stays in sight. Nothing moves under the pointer."""
        sections = list(self.sections.values())
        pointed_at = next((place for place, one in enumerate(sections) if one.underMouse()), 0)
        for section in sections[pointed_at:]:
            section.follow_choices()
        fitting = (rows for rows in range(_MOST_ROWS + 1) if self._height_with(rows) <= self.height())
        rows = max((_FEWEST_ROWS, *fitting))
        for section in sections[pointed_at:]:
            section.limit_to(rows)
        self.updateGeometry()

    @property
    def _date(self) -> Date | None:
        return next((one for one in self._scope.terms if isinstance(one, Date) and not one.negated), None)

    def _chosen_years(self) -> range | None:
        """The years of the date filter, if their months fit the histogram."""
        years = range(date.first_day.year, date.last_day.year + 1) if (date := self._date) else None
        return years if years and 12 * len(years) <= MOST_BARS else None

    def _show(self, counts: Counts) -> None:
        for section in self.sections.values():
            section.show_counts(counts)
        self._dates.setVisible(bool(len(counts.all_months)))
        self._fit()
        self._show_dates()

    def _show_dates(self) -> None:
        years, counts = self._chosen_years(), self._controller.counts
        if not (years and self._zoomed and set(years) <= set(self._zoomed)):
            self._zoomed = None
        if counts:
            self.histogram.show_counts(counts, self._zoomed)
        self.histogram.show_term(self._date)
        self.zoom_button.setText("Years" if self._zoomed else "Months")
        self.zoom_button.setVisible(bool(years and counts and len(counts.months) > MOST_BARS))

    def _toggle_zoom(self) -> None:
        self._zoomed = None if self._zoomed else self._chosen_years()
        self._show_dates()

    def _choose(self, term: Term) -> None:
        self._scope.set_terms(choosing(self._scope.terms, term))

    def _choose_dates(self, term: Date | None) -> None:
        if term != self._date and (toggled := term or self._date):
            self._choose(toggled)

    def _save(self) -> None:
        self._preferences[OPEN_SECTIONS] = [
            name for name, one in self.sections.items() if one.header.isChecked()
        ]


class ChoiceList(QListWidget):
    """A click or Space turns a choice on or off. The context menu hides its pictures."""

    chosen = TypedSignal[Term]()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self.setAccessibleName(name)
        self.setItemDelegate(CountDelegate(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.menu = QMenu(self)
        self.itemClicked.connect(self._choose)
        self.customContextMenuRequested.connect(self._pop_up)

    def show_choices(self, choices: list[Choice]) -> None:
        """The keyboard stays on its choice."""
        if choices == self.choices:
            return
        before = self.choices[self.currentRow()].term if self.currentItem() else None
        self.choices = choices
        while self.count() > len(choices):
            self.takeItem(self.count() - 1)
        self.addItems([""] * (len(choices) - self.count()))
        for place, choice in enumerate(choices):
            name, item = printable(choice.name), self.item(place)
            shown = CountRow(name, f"{choice.count:,}", "", choice.chosen, not choice.count, choice.nested)
            item.setData(ROW, shown)
            item.setText(name)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, str(shown))
            item.setToolTip(tooltip(choice.term.label))
            if choice.term == before:
                self.setCurrentRow(place)
        if not any(choice.chosen for choice in choices) and not self.hasFocus():
            self.scrollToTop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSE and self.currentItem():
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the sidebar scrolls as a whole

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.choices:
            with QPainter(self.viewport()) as painter:
                painter.setFont(theme.font(0.9))
                draw_text(
                    painter,
                    QRectF(6, 0, self.width(), row_height(self)),
                    "None in these pictures",
                    theme.colors().muted,
                )

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self.choices[self.row(item)].term)

    def _pop_up(self, point: QPoint) -> None:
        if item := self.itemAt(point) or self.currentItem():
            term = self.choices[self.row(item)].term
            self.menu.clear()
            self.menu.addAction("&Hide these pictures", lambda: self.chosen.emit(term.opposite()))
            self.menu.popup(self.viewport().mapToGlobal(point))


class _Header(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.marked = False  # a filter of this section is on
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(row_height(self) + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, area = theme.colors(), QRectF(self.rect())
        with QPainter(self) as painter:
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(colors.text)
                painter.drawRoundedRect(area.adjusted(0, 0, -1, -1), theme.RADIUS, theme.RADIUS)
            area.adjust(6, 0, -6, 0)
            draw_text(painter, area, "−" if self.isChecked() else "+", colors.muted, RIGHT)
            painter.setFont(theme.font(0.85, bold=True))
            draw_text(painter, area, self.text().upper(), colors.accent if self.marked else colors.muted)


class ChoiceSection(QWidget):
    resized = Signal()  # it asks for another height

    def __init__(self, title: str, fields: tuple[str, ...]) -> None:
        super().__init__()
        self.fields = fields
        self._rows, self._whole = 0, False
        self.header, self.list = _Header(title), ChoiceList(title)
        self.more_button = button("", self._toggle_whole, "quiet")
        self.header.setLayout(row(STRETCH, self.more_button, 18))
        self.setLayout(column(self.header, self.list, theme.TIGHT, gap=0))
        self.list.hide()
        self.hide()
        self.header.toggled.connect(self.list.setVisible)
        self.header.toggled.connect(self.resized)

    def show_counts(self, counts: Counts) -> None:
        choices = [choice for field in self.fields for choice in counts.choices[field]]
        self.list.show_choices(choices)
        self.header.marked = any(choice.chosen for choice in choices)
        self.update()

    def follow_choices(self) -> None:
        self._rows = self.list.count()
        self.setVisible(bool(self._rows))

    def height_with(self, rows: int) -> int:
        if self.isHidden():
            return 0
        list_height = self._list_height(rows) if self.header.isChecked() else 0
        return self.header.height() + list_height + theme.TIGHT

    def limit_to(self, rows: int) -> None:
        """Its button shows the others."""
        self.list.setFixedHeight(self._list_height(rows))
        self.more_button.setVisible(self.header.isChecked() and (self._whole or self.list.count() > rows))
        self.more_button.setText("Fewer" if self._whole else f"{self.list.count() - rows:,} more")
        self.more_button.setAccessibleName(f"{self.header.text()}: {self.more_button.text()}")

    def _list_height(self, rows: int) -> int:
        return (self._rows if self._whole else min(self._rows, rows)) * row_height(self)

    def _toggle_whole(self) -> None:
        self._whole = not self._whole
        self.resized.emit()


@dataclass(frozen=True)
class DateBar:
    period: Period
    count: int


class _Span(NamedTuple):
    start: int  # the bar where the choice began
    end: int


class DateHistogram(Chart):
    """The axis is the whole library's, whatever the filters are. Arrows choose, and Shift extends.

    It counts, and chooses, only the pictures that have a date of their own.
    """

    chosen = TypedSignal[Date | None]()

    def __init__(self) -> None:
        super().__init__("Dates")
        self.bars: list[DateBar] = []
        self._term: Date | None = None
        self._dragged: _Span | None = None
        self._ends = _Span(0, 0)  # of the keyboard's choice
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(_PLOT_HEIGHT + self.fontMetrics().height() + theme.TIGHT)

    def show_counts(self, counts: Counts, years: range | None) -> None:
        """With `years`, it shows the months of those."""
        self.bars = _bars(counts, years)
        if not self.bars:
            self._dragged = None
        self.update()

    def show_term(self, term: Date | None) -> None:
        self._term = replace(term, exact=True) if term else None
        self.setAccessibleDescription(term.label if term else "All dates")
        self.update()

    def bar_area(self, place: int) -> QRectF:
        width = (self.width() - 12) / len(self.bars)
        return QRectF(6 + place * width, 2, width, _PLOT_HEIGHT - 2)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if not self.bars:
            return
        colors, highest = theme.colors(), max(1, *(bar.count for bar in self.bars))
        term = self._range(*self._dragged) if self._dragged else self._term
        painter.setPen(Qt.PenStyle.NoPen)
        for place, bar in enumerate(self.bars):
            room = self.bar_area(place)
            height = max(_LOWEST_BAR, room.height() * bar.count / highest) if bar.count else 1
            gap = max(min(1, room.width() / 8), (room.width() - _WIDEST_BAR) / 2)
            painter.setBrush(
                colors.accent if term and _overlap(term, bar) else theme.mix(colors.line, colors.muted, 0.6)
            )
            painter.drawRoundedRect(room.adjusted(gap, room.height() - height, -gap, 0), 1.5, 1.5)
        labels = area.adjusted(6, _PLOT_HEIGHT + 2, -6, 0)
        painter.setFont(theme.font(0.85))
        if self._dragged and term:
            draw_text(painter, labels, term.label, colors.accent, CENTER)
        else:
            draw_text(painter, labels, period_text(self.bars[0].period), colors.muted)
            draw_text(painter, labels, period_text(self.bars[-1].period), colors.muted, RIGHT)
        if self.hasFocus():
            painter.setPen(QPen(colors.text, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), theme.RADIUS, theme.RADIUS)

    def hover_lines(self, point: QPointF) -> list[str]:
        if not self.bars or self._dragged:
            return []
        bar = self.bars[self._place_at(point)]
        return [f"{period_text(bar.period)}: {plural(bar.count, 'picture')}"]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.bars and event.button() is Qt.MouseButton.LeftButton:
            place = self._place_at(event.position())
            self._dragged = _Span(place, place)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged = _Span(self._dragged.start, self._place_at(event.position()))
            self.update()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._ends, self._dragged = self._dragged, None
            term = self._range(*self._ends)
            self.chosen.emit(None if term == self._term else term)
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, _ = ARROWS.get(event.key(), (0, 0))
        if event.key() in (Qt.Key.Key_Escape, *REMOVE):
            self.chosen.emit(None)
        elif self.bars and across:
            self._step(across, extending=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _step(self, step: int, *, extending: bool) -> None:
        last = len(self.bars) - 1
        if lit := [place for place, bar in enumerate(self.bars) if self._term and _overlap(self._term, bar)]:
            if self._range(*self._ends) != self._term:  # the dates were chosen elsewhere
                self._ends = _Span(lit[0], lit[-1])
            end = clamp(self._ends.end + step, 0, last)
            self._ends = _Span(self._ends.start if extending else end, end)
        else:
            self._ends = _Span(last, last) if step < 0 else _Span(0, 0)
        self.chosen.emit(self._range(*self._ends))

    def _place_at(self, point: QPointF) -> int:
        first = self.bar_area(0)
        return clamp(int((point.x() - first.left()) // first.width()), 0, len(self.bars) - 1)

    def _range(self, *places: int) -> Date:
        periods = [self.bars[min(place, len(self.bars) - 1)].period for place in places]
        return Date(min(periods), max(periods), exact=True)


def _overlap(term: Date, bar: DateBar) -> bool:
    span = Date(bar.period, bar.period)
    return term.first_day <= span.last_day and span.first_day <= term.last_day


def _at_least_a_year(months: list[int]) -> range:
    return range(min(months[0], months[-1] + 1 - _FEWEST_MONTHS), months[-1] + 1) if months else range(0)


def _bars(counts: Counts, years: range | None) -> list[DateBar]:
    months = np.arange(len(counts.months)) + counts.first_month + 1970 * 12
    if years or len(months) <= MOST_BARS:
        by_month = dict(zip(months.tolist(), counts.months.tolist(), strict=True))
        shown = range(12 * years.start, 12 * years.stop) if years else _at_least_a_year(list(by_month))
        return [DateBar((month // 12, month % 12 + 1), by_month.get(month, 0)) for month in shown]
    first = int(months[0]) // 12
    passing, present = (np.bincount(months // 12 - first, one) for one in (counts.months, counts.all_months))
    # A few scans or unset clocks would otherwise squeeze all other years into a corner.
    kept = range(len(present)) if len(present) <= MOST_BARS else np.flatnonzero(present).tolist()
    return [DateBar((first + place,), int(passing[place])) for place in kept]
