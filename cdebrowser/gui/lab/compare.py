"""The Compare view: one picture's best matches in a row for each chosen method."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPen, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QSpinBox, QStackedLayout, QWidget

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import DEFAULT_METHOD
from cdebrowser.evaluation.naming import usable_methods
from cdebrowser.gui.context import Context
from cdebrowser.gui.lab.side_by_side import SideBySide
from cdebrowser.gui.lab.tiles import RankingFigure, Tile
from cdebrowser.gui.search.overlays import draw_tag
from cdebrowser.gui.search.parts import hit_text
from cdebrowser.gui.search.result_grid import ResultGrid
from cdebrowser.gui.state.preferences import Setting, StoredMethod, stored_method
from cdebrowser.gui.state.results import Card, Results, find_matches
from cdebrowser.gui.state.search_input import SearchInput
from cdebrowser.gui.state.thumbnails import LibraryThumbnails
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.charts import clamp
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
    scrolling,
    surface,
)
from cdebrowser.gui.widgets.grid import CellState, draw_frame, draw_picture, inside
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.keys import ARROWS
from cdebrowser.gui.widgets.page import Page, PictureView
from cdebrowser.gui.widgets.parameter_form import MethodPopup, method_menu
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

CANCELED = "Canceled. What was worked out is kept for the next try."
COMPARED: Setting[list[StoredMethod]] = Setting(
    "compared", [{"name": name} for name in ("fusion", "cde", "i-cde", "cse")]
)
_CELL_WIDTH, _WIDEST_CELL = 108, 190
_CELL_SHAPE = 0.62  # its picture's height over its width
_LOWEST_PICTURE = 56  # four rows then fit a laptop's screen
_MOST_RESULTS = 1000
_LAYOUT_MS = 50  # a new row has its place by then
_INVITATION = (
    "See one picture’s matches under several methods",
    "Search with a picture from your library, or choose, drop or paste one. Each method then gets a row.",
)
_FIGURE_WIDTH = 1320
_MOST_DRAWN = 100  # for each method; more would make a picture too large to open
_FigureRows: TypeAlias = tuple[Tile, list[tuple[str, list[Tile]]]]  # the query, and each method's matches


@dataclass(eq=False)
class Compared:
    method: Method
    results: Results | None = None
    failure: str = ""
    temporary: bool = False  # the user did not add it


class CompareController(QObject):
    """Methods are asked one after another, so that the quick ones do not wait for a slow one."""

    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        stored = context.preferences[COMPARED] or COMPARED.default
        methods = map(context.preferences.restored_method, stored)
        self.entries = [Compared(method) for method in dict.fromkeys(methods)]
        self.input: SearchInput | None = None
        self.count = self._search_count = context.search.options.k
        self.active: Compared | None = None  # the one that the inspector explains
        self.card: Card | None = None
        self._waiting: list[Compared] = []
        self._asked: tuple[object, ...] = ()
        self._watched = False
        self._searched = DEFAULT_METHOD
        self.jobs: Jobs[Results] = Jobs(self, show_failure=self._fail)
        self.jobs.succeeded.connect(self._keep)
        context.status.add_progress(self.jobs, on_cancel=self._give_up)
        context.search.changed.connect(self._follow)
        context.library_controller.scanned.connect(self._refresh)
        context.preferences.saving.connect(self._remember)

    @property
    def answers(self) -> list[Results]:
        return [entry.results for entry in self.entries if entry.results]

    @property
    def is_complete(self) -> bool:
        return bool(self.answers) and all(entry.results or entry.failure for entry in self.entries)

    def watch(self, watched: bool) -> None:
        self._watched, self._asked, self._waiting = watched, (), []
        if watched:
            self._include(self._context.search.options.method)
        self.jobs.cancel()
        self._follow()

    def use(self, methods: Sequence[Method], count: int) -> None:
        self.entries, self.active = [Compared(method) for method in methods], None
        self._searched = self._context.search.options.method.name
        self._search_count = self._context.search.options.k
        self.set_count(count)

    def set_count(self, count: int) -> None:
        self.count = count
        self.ask(self.entries)

    def add(self, method: Method) -> None:
        self.entries.append(Compared(method))
        self.ask(self.entries[-1:])

    def change(self, entry: Compared, method: Method) -> None:
        entry.method = method
        if entry is self.active:
            self._context.match.look_ahead(method)
        self.ask([entry])

    def remove(self, entry: Compared) -> None:
        self.entries.remove(entry)
        self.ask([])
        if entry is self.active:
            self.inspect(self.entries[0], self.card)

    def inspect(self, entry: Compared, card: Card | None) -> None:
        own = entry.results.card_of(card.hit.path) if entry.results and card else None
        self.active, self.card = entry, own or card
        self._context.match.show(entry.results, self.card)
        self.changed.emit()

    def ask(self, entries: Sequence[Compared]) -> None:
        for entry in entries:
            entry.results, entry.failure = None, ""
        self._waiting = [entry for entry in self.entries if entry in entries or entry in self._waiting]
        self._next()
        self.changed.emit()

    def _include(self, method: Method) -> None:
        """The method of the Search tab gets a row, for as long as it is that tab's."""
        if method.name != self._searched:
            self._searched = method.name
            self.entries = [entry for entry in self.entries if not entry.temporary] or self.entries
            if all(entry.method.name != method.name for entry in self.entries):
                self.entries.insert(0, Compared(method, temporary=True))

    def _follow(self) -> None:
        search, match = self._context.search, self._context.match
        if not self._watched or (asked := (search.input, search.options.k, search.scope)) == self._asked:
            return
        if search.options.k != self._search_count:
            self.count = self._search_count = search.options.k
        self.input = search.input.whole_picture()
        if not (self.input and match.results and match.results.input.same_source(self.input)):
            self.card = None
            match.show(None)
        elif not self._asked:
            self.card = match.card
        self._asked, self.active = asked, None
        self.ask(self.entries)

    def _refresh(self) -> None:
        if not self._waiting:
            self._waiting = list(self.entries)
            self._next()

    def _next(self) -> None:
        if not (self._watched and self._waiting and self.input):
            self.jobs.cancel()
            return
        context, method = self._context, self._waiting[0].method
        scope, earlier = context.search.scope, context.match.results
        self.jobs.start(
            partial(find_matches, context.library, self.input, method, self.count, scope, earlier, plain=True)
        )

    def _keep(self, results: Results) -> None:
        done = self._waiting.pop(0)
        done.results, done.failure = results, ""
        self._next()
        if self.active in (None, done):
            self.inspect(done, self.card or next(iter(results.cards), None))
        self.changed.emit()

    def _fail(self, message: str) -> None:
        """One method's fault, such as a plug-in's, leaves the others to go on."""
        failed = self._waiting.pop(0)
        failed.results, failed.failure = None, message
        self._next()
        self.changed.emit()

    def _give_up(self) -> None:
        for entry in self._waiting:
            entry.failure = "" if entry.results else CANCELED
        self._waiting = []
        self.changed.emit()

    def _remember(self) -> None:
        self._context.preferences[COMPARED] = [
            stored_method(entry.method) for entry in self.entries if not entry.temporary
        ]


class MethodStrip(ResultGrid):
    selects_many = False
    stepped = Signal(int)  # up or down

    def __init__(self, name: str, thumbnails: LibraryThumbnails) -> None:
        super().__init__(name, thumbnails, _CELL_WIDTH, strip=True)
        self._picture_height = _LOWEST_PICTURE
        self.marked: Path | None = None
        self.fit_height(0)

    def fit_height(self, room: int) -> None:
        """As near to that height as cells may be."""
        around = self.cell_height(0) - self._picture_height + 12
        self._picture_height = clamp(room - around, _LOWEST_PICTURE, round(_CELL_SHAPE * _WIDEST_CELL))
        width = max(round(self._picture_height / _CELL_SHAPE), _CELL_WIDTH)
        self.setFixedHeight(self.cell_height(width) + 12)
        self.set_cell_width(width)

    def cell_height(self, width: int) -> int:
        return self._picture_height + self.fontMetrics().height() + theme.GAP

    def paint_cell(self, painter: QPainter, area: QRectF, cell: int, state: CellState) -> None:
        card, room, line = self.cards[cell], inside(area, theme.TIGHT), self.fontMetrics().height()
        draw_frame(painter, area, state)
        picture = room.adjusted(0, 0, 0, -line - 2)
        draw_picture(painter, picture, self.thumbnails.get(card.hit.picture))
        self.draw_video(painter, picture, card, hovered=state.hovered)
        self.draw_caption(painter, room.adjusted(0, room.height() - line, 0, 0), card, 0.85)
        if card.hit.path == self.marked:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.colors().series[1], 3))
            painter.drawRoundedRect(area, theme.RADIUS, theme.RADIUS)
            draw_tag(painter, picture.bottomLeft(), f"Rank {card.rank}", room=picture.width())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        _, down = ARROWS.get(event.key(), (0, 0))
        if down:
            self.stepped.emit(down)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Up and down scrolls the rows, not this one."""
        if event.angleDelta().x() or event.modifiers():
            super().wheelEvent(event)
        else:
            event.ignore()


class MethodRow(QWidget):
    def __init__(self, entry: Compared, thumbnails: LibraryThumbnails) -> None:
        super().__init__()
        self.entry, method = entry, entry.method
        self.strip = MethodStrip(f"Matches by {method.label}", thumbnails)
        self.title = ElidedLabel("strong")
        self.failure = label(role="error", wrap=True)
        self.failure.setMargin(theme.GAP)
        self.note = ElidedLabel("muted")
        self.why_button = button(
            "Why?", kind="quiet", tip=f"Inspect the selected picture under {method.label}"
        )
        self.why_button.setAccessibleName(f"Why, under {method.label}")
        self.retry_button = button("Try again", kind="quiet")
        self.settings_button = icon_button("settings", f"Settings of {method.label}")
        self.remove_button = icon_button("close", f"Remove {method.label}")
        heading = row(
            theme.TIGHT, self.title, self.note, self.why_button, self.retry_button, STRETCH, gap=theme.GAP
        )
        heading.addLayout(row(self.settings_button, self.remove_button, gap=0))
        self.setLayout(column(heading, self.failure, self.strip, gap=0))

    @property
    def method(self) -> Method:
        return self.entry.method

    def point_out(self, hovered: Path | None, selected: Path | None, *, inspected: bool) -> None:
        """Say where a picture stands in this row, which may be out of sight or past its end."""
        strip, path = self.strip, hovered or selected
        self.title.show_text(self.method.title, f"{self.method.title}: {self.method.summary}")
        strip.marked = hovered
        strip.redraw()
        self.why_button.setVisible(bool(strip.results and selected and path == selected) and not inspected)
        has_keys = strip.hasFocus() or self.retry_button.hasFocus()
        self.retry_button.setVisible(bool(self.entry.failure))
        self.failure.setText(self.entry.failure)
        self.failure.setVisible(self.entry.failure not in ("", CANCELED))
        strip.setHidden(bool(self.entry.failure))
        if has_keys:  # one of the two takes the other's place
            (self.retry_button if self.entry.failure else strip).setFocus()
        if self.entry.failure:
            self.note.show_text(CANCELED if self.entry.failure == CANCELED else "Failed.")
        elif not strip.results:
            self.note.show_text("Working…")
        elif not path:
            self.note.show_text(self.method.summary)
        elif card := strip.results.card_of(path):
            self.note.show_text(f"{path.name} is at rank {card.rank}")
        else:
            self.note.show_text(f"{path.name} is not in the top {len(strip.cards)}")


class CompareView(Page):
    shows_matches = True

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self.controller = context, context.shared(CompareController)
        self.rows: list[MethodRow] = []
        self.side_by_side: SideBySide | None = None
        self._hovered: Path | None = None
        self._drawing: Jobs[_FigureRows] = Jobs(self)
        self._drawing.succeeded.connect(self._save)
        menu = method_menu(self, lambda: usable_methods(context.library.methods()), self._add)
        self.add_button = dropdown("Add a method", menu, "add")
        self.count = QSpinBox(minimum=1, maximum=_MOST_RESULTS, prefix="Top ")
        self.count.setKeyboardTracking(False)
        self.count.setAccessibleName("Number of results")
        self.count.valueChanged.connect(self._set_count)
        self.save_button = button("Save as a figure…", self._prepare_figure, tip="As PNG, SVG or PDF")
        self.pair_button = button(
            "Side by side…", self._open_pair, tip="Inspect the selected picture under every method"
        )
        self._list = column(margin=theme.TIGHT, gap=0)
        self._scroller = scrolling(surface(column(self._list, STRETCH)))
        buttons = row(
            self.add_button, self.count, STRETCH, self.pair_button, self.save_button, margin=theme.GAP
        )
        self._content = surface(column(self._scroller, buttons, gap=0), "canvas")
        self._choose_button = button("Choose a picture…", context.commands.open_picture.trigger, "primary")
        browse = button("Go to the library", partial(context.navigation.show_tab, "library"))
        self.placeholder = Placeholder(*_INVITATION, [self._choose_button, browse])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self._content)
        self.controller.changed.connect(self._refresh)
        self._refresh()

    @property
    def status(self) -> str:
        hint = "Point at a picture to find it in the other rows. “Side by side” shows why they differ."
        return hint if self.controller.input else ""

    @property
    def view(self) -> PictureView | None:
        return next((one.strip for one in self.rows if one.entry is self.controller.active), None)

    def take_keys(self) -> None:
        (self.rows[0].strip if self.controller.input else self._choose_button).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.controller.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.controller.watch(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Pictures grow until the rows fill the view."""
        room = self.height() - self.add_button.sizeHint().height() - 3 * theme.GAP
        for one in self.rows:
            one.strip.fit_height(room // len(self.rows) - one.settings_button.sizeHint().height() - 2)

    def _refresh(self) -> None:
        controller = self.controller
        if [one.entry for one in self.rows] != controller.entries:
            self._make_rows()
        self.shows_inspector = bool(controller.input)
        self._pages.setCurrentWidget(self._content if controller.input else self.placeholder)
        self.count.setValue(controller.count)
        for one in self.rows:
            if one.strip.results is not one.entry.results:
                one.strip.show_results(one.entry.results)
            own = (
                controller.card
                if one.entry is controller.active and controller.card in one.strip.cards
                else None
            )
            if one.strip.card is not own:
                one.strip.select_card(own)
            one.remove_button.setEnabled(len(self.rows) > 1)
        self._point_out()
        self.save_button.setEnabled(controller.is_complete)
        self.pair_button.setEnabled(controller.is_complete and bool(controller.card))
        self.changed.emit()

    def _make_rows(self) -> None:
        old = {one.entry: one for one in self.rows}
        self.rows = [
            old.pop(entry) if entry in old else self._make_row(entry) for entry in self.controller.entries
        ]
        for place, one in enumerate(self.rows):
            self._list.insertWidget(place, one)
        self._fit_rows()
        for gone in old.values():
            gone.hide()
            gone.deleteLater()
        for first, second in itertools.pairwise(
            [self.rows[-1].strip, self.add_button, self.count, self.pair_button, self.save_button]
        ):
            self.setTabOrder(first, second)

    def _make_row(self, entry: Compared) -> MethodRow:
        made, controller = MethodRow(entry, self._context.thumbnails), self.controller
        made.strip.hover_changed.connect(partial(self._hover, made))
        made.strip.card_chosen.connect(partial(controller.inspect, entry))
        made.strip.stepped.connect(partial(self._step, made))
        made.why_button.clicked.connect(partial(self._explain, made))
        made.retry_button.clicked.connect(lambda: controller.ask([entry]))
        made.settings_button.clicked.connect(partial(self._open_settings, made))
        made.remove_button.clicked.connect(lambda: controller.remove(entry))
        self._context.commands.equip(made.strip)
        return made

    def _add(self, method: Method) -> None:
        self.controller.add(method)
        added = self.rows[-1]
        QTimer.singleShot(_LAYOUT_MS, added, partial(self._scroller.ensureWidgetVisible, added))

    def _set_count(self, count: int) -> None:
        if count != self.controller.count:
            self.controller.set_count(count)

    def _explain(self, chosen: MethodRow) -> None:
        self.controller.inspect(chosen.entry, self.controller.card)
        chosen.strip.scroll_to(chosen.strip.selection.current)

    def _hover(self, under: MethodRow) -> None:
        strip = under.strip
        self._hovered = None if strip.hovered is None else strip.cards[strip.hovered].hit.path
        self._point_out()

    def _point_out(self) -> None:
        card = self.controller.card
        for one in self.rows:
            one.point_out(
                self._hovered, card.hit.path if card else None, inspected=one.entry is self.controller.active
            )

    def _open_pair(self) -> None:
        self.side_by_side = self.side_by_side or SideBySide(self._context, self)
        if self.controller.card:
            self.side_by_side.show_pair(self.controller.answers, self.controller.card)

    def _step(self, start: MethodRow, step: int) -> None:
        """Go to the same rank in the row above or below."""
        place = self.rows.index(start) + step
        if 0 <= place < len(self.rows) and (strip := self.rows[place].strip).count:
            strip.go_to(start.strip.selection.current or 0)
            strip.setFocus()
            self._scroller.ensureWidgetVisible(self.rows[place])

    def _prepare_figure(self) -> None:
        self._drawing.start(partial(_figure_rows, self._context.library, self.controller.answers))

    def _save(self, rows: _FigureRows) -> None:
        figure = RankingFigure()
        figure.setParent(self)
        figure.show_rows(*rows)
        figure.resize(_FIGURE_WIDTH, figure.heightForWidth(_FIGURE_WIDTH))
        dialogs.save_figure(figure, "comparison")
        figure.deleteLater()

    def _open_settings(self, chosen: MethodRow) -> None:
        popup = MethodPopup(chosen.entry.method, self)
        popup.changed.connect(partial(self.controller.change, chosen.entry))
        popup.open_below(chosen.settings_button)


def _figure_rows(library: Library, answers: Sequence[Results], task: Task) -> _FigureRows:
    """With all thumbnails loaded, also those that were never scrolled into sight."""
    rows, source = [], answers[0].answer.source
    assert source
    for results in answers:
        cards, title = results.cards[:_MOST_DRAWN], results.matcher.title
        pixels = library.thumbnails([card.hit.picture for card in cards])
        tiles = [
            _tile(
                card.hit.path,
                pixels.get(card.hit.picture),
                f"{card.rank}. {card.hit.path.name}",
                hit_text(card.hit),
            )
            for card in cards
        ]
        rows.append(
            (title if len(cards) == len(results.cards) else f"{title}: the first {len(cards)}", tiles)
        )
    return _tile(source.path or Path(), source.visible()[0], answers[0].input.name, ""), rows


def _tile(path: Path, pixels: Pixels | None, caption: str, note: str) -> Tile:
    image = None if pixels is None else to_image(pixels)
    return Tile(path, lambda side: image, caption, note)
