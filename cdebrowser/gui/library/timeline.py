"""The Library's timeline: what it lists, and its grid of cards under days, months or folders."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSize, QTimer, Signal
from PySide6.QtGui import QPainter

from cdebrowser.engine.core.arrays import Ints, Mask
from cdebrowser.gui.context import Context
from cdebrowser.gui.library.cards import CardPlaces, Looks, draw_card
from cdebrowser.gui.picks import PicksController
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.video_cards import badge_text, scrubbed
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.cell_cache import CellCache
from cdebrowser.gui.widgets.grid import CellState, Grid, draw_picture
from cdebrowser.gui.widgets.grid_layout import GridLayout, GridSelection, RowLayout
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.page import Selected
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.order import Order
from cdebrowser.library.info import Info, info_lines
from cdebrowser.library.timeline import CARD_HEIGHT, Headings, Timeline, lay_out
from cdebrowser.progress import Task
from cdebrowser.wording import pictures_and_videos

ORDER = Setting("timeline_order", Order.NEWEST.name)
HEADINGS = Setting("timeline_headings", Headings.AUTOMATIC.name)
_MOST_INFOS = 3000  # several screens of the smallest cards
_INFOS_AT_ONCE = 750
_PICTURE_SHAPE = 0.75  # the size that the user chooses is the width of a picture of this shape
_DETAILS_HEIGHT = 36  # the foot of a card, where the pointer brings up more than fits there
_IN_TOOLTIP = ("Taken", "File date", "People", "Camera", "Place", "Duration", "Live Photo", "Size")


class TimelineController(QObject):
    """Lays the timeline out on a worker, whenever the library, the filters or the order change."""

    changed = Signal()
    infos_loaded = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, preferences = context, context.preferences
        self.order = Order.__members__.get(preferences[ORDER], Order.NEWEST)
        self.headings = Headings.__members__.get(preferences[HEADINGS], Headings.AUTOMATIC)
        self.timeline: Timeline | None = None
        self._opened: frozenset[int] = frozenset()
        self._infos: OrderedDict[int, Info] = OrderedDict()
        self._asked: set[int] = set()  # files whose info was asked for since the library last changed
        self._wanted: list[int] = []
        self.jobs: Jobs[Timeline] = Jobs(self)
        self._describing: Jobs[dict[int, Info]] = Jobs(self)
        self._proving: Jobs[None] = Jobs(self)
        self._proved: Catalog | None = None
        self._indexing = context.library_controller.indexing.jobs
        self._indexing.busy_changed.connect(self._prove_edits)
        context.status.add_progress(self._proving)
        self.jobs.succeeded.connect(self._show)
        self._describing.succeeded.connect(self._keep_infos)
        # Waits for the end of a paint, so that a screenful is asked for together.
        self._after_paint = QTimer(self, singleShot=True, interval=0)
        self._after_paint.timeout.connect(self._load_infos)
        self._describing.busy_changed.connect(self._load_infos)
        context.library_controller.changed.connect(self._refresh)
        context.scope.changed.connect(self._refresh)
        context.commands.stack_copies.toggled.connect(self._refresh)
        self._refresh()

    def arrange(self, choice: Order | Headings) -> None:
        if isinstance(choice, Order):
            self.order, self._context.preferences[ORDER] = choice, choice.name
        else:
            self.headings, self._context.preferences[HEADINGS] = choice, choice.name
        self._refresh()

    def toggle_stack(self, card: int) -> None:
        if timeline := self.timeline:
            leader = timeline.leader(card)
            if timeline.is_open(card):
                self._opened -= {timeline.file(leader + n) for n in range(timeline.sizes[leader])}
            elif timeline.sizes[card] > 1:
                self._opened |= {timeline.file(card)}
            self._refresh()

    def info(self, card: int) -> Info | None:
        """None until it is loaded."""
        assert self.timeline
        if (file := self.timeline.file(card)) not in self._asked:
            self._asked.add(file)
            self._wanted.append(file)
            self._after_paint.start()
        return self._infos.get(file)

    def _refresh(self) -> None:
        if not (snapshot := self._context.library_controller.snapshot):
            return
        catalog, opened = snapshot.catalog, self._opened
        stacked = self._context.commands.stack_copies.isChecked()
        arranged = partial(lay_out, catalog, self._context.scope.current, self.order, self.headings)

        def work(task: Task) -> Timeline:
            return arranged(self._context.library.copies.families(catalog) if stacked else None, opened)

        self.jobs.start(work, interrupt=False)

    def _show(self, timeline: Timeline) -> None:
        if self.timeline is not None and timeline.catalog is not self.timeline.catalog:
            self._asked.clear()
        self.timeline = timeline
        self.changed.emit()
        self._prove_edits()

    def _prove_edits(self) -> None:
        """Whenever indexing rests. Proofs are stored, so a pair of files is read once."""
        timeline = self.timeline
        if timeline is None or timeline.stack is None or self._indexing.busy:
            self._proving.cancel()
            self._proved = None
        elif timeline.catalog is not self._proved:
            self._proved = timeline.catalog
            self._proving.start(self._context.library.copies.prove_edits)

    def _load_infos(self) -> None:
        if self._wanted and not self._describing.busy:
            # What was asked for long ago has scrolled out of sight.
            files, passed = self._wanted[-_INFOS_AT_ONCE:], self._wanted[:-_INFOS_AT_ONCE]
            self._asked.difference_update(passed)
            self._wanted = []
            self._describing.start(lambda task: self._context.library.infos(files))

    def _keep_infos(self, infos: dict[int, Info]) -> None:
        self._infos.update(infos)
        while len(self._infos) > _MOST_INFOS:
            self._asked.discard(self._infos.popitem(last=False)[0])
        self.infos_loaded.emit()


class TimelineGrid(Grid):
    """A click searches with the picture. The buttons on a card select, open or pick it, or open its stack.

    Once a card's circle is ticked, a click anywhere on a card ticks it, until none is selected.
    """

    cell_width_range = (80, 320)
    cell_margin = 0  # the ground of an open stack runs from card to card

    def __init__(self, controller: TimelineController, context: Context, cell_width: int) -> None:
        super().__init__("Pictures in the library", cell_width)
        self._controller, self._context = controller, context
        self._picks, self._cache = context.shared(PicksController), CellCache(self)
        self.timeline: Timeline | None = None
        self.is_ticking = False
        context.commands.equip(self)
        self.selection.changed.connect(self._end_ticking_if_empty)
        controller.changed.connect(self._show)
        controller.infos_loaded.connect(self.announce)
        for signal in (context.thumbnails.loaded, controller.infos_loaded, self._picks.changed):
            signal.connect(self.redraw)

    @property
    def selected(self) -> Selected:
        timeline, mask = self.timeline, self.selection.mask
        if not timeline or (leading := self.selection.leading) is None:
            return Selected()
        info = self._controller.info(leading)
        path = info.path if info else None
        return Selected(
            self.selection.count,
            path,
            lambda: timeline.catalog.paths(timeline.rows[mask]),
            in_stack=timeline.pile(leading) is not None,
        )

    def paths(self, cards: Sequence[int]) -> list[Path]:
        """Reads the library, so it is not for the GUI thread of the running app."""
        return self.timeline.catalog.paths(self.timeline.rows[list(cards)]) if self.timeline else []

    def start_drag(self) -> None:
        self._context.selection.with_paths(self.drag_files)

    def heading(self, section: int) -> tuple[str, str]:
        assert self.timeline
        files, videos = self.timeline.files_in(section), int(self.timeline.videos[section])
        return self.timeline.heading(section), pictures_and_videos(files - videos, videos)

    def describe(self, card: int) -> Sequence[object]:
        if not (info := self._controller.info(card)):
            return ()
        facts = [text for title, text in info_lines(info) if title in _IN_TOOLTIP]
        pile = self.timeline.pile(card) if self.timeline else None
        return [info.path.name, *facts, *([pile.name] if pile else []), info.path.parent]

    def hover_lines(self, card: int, point: QPointF) -> Sequence[object]:
        places = self.card_places(card)
        if places.stack_button.contains(point):
            return [places.stack_name, "Open or close the stack (C)"]
        tips = (
            (places.select_button, "Select"),
            (places.open_button, "See it large (Space)"),
            (places.pick_button, "Keep it among your picks (P)"),
        )
        if not self.is_ticking and (found := [tip for button, tip in tips if button.contains(point)]):
            return found
        # Elsewhere a tooltip would only cover other photos.
        return self.describe(card) if point.y() > places.above_tags.bottom() - _DETAILS_HEIGHT else ()

    def make_layout(self, starts: Ints, heading_height: int) -> GridLayout:
        assert self.timeline
        line = QSize(max(1, self.viewport().width()), round(_PICTURE_SHAPE * self.cell_width))
        edges, closed = self.timeline.edges, self.timeline.closed_lengths
        return RowLayout(starts, edges, closed, CARD_HEIGHT, line, heading_height)

    def card_places(self, card: int) -> CardPlaces:
        assert self.timeline
        badge = badge_text(self._controller.info(card))
        return CardPlaces(self.area_of(card), self.timeline, card, badge)

    def paint_cell(self, painter: QPainter, area: QRectF, card: int, state: CellState) -> None:
        assert self.timeline
        picture, info = self.timeline.picture(card), self._controller.info(card)
        thumbnails = self._context.thumbnails
        image = thumbnails.covering(picture, area.size() * self.devicePixelRatioF())
        frame = scrubbed(thumbnails, info, area, self.pointer) if state.hovered else None
        looks = Looks(state, image, frame, info, picture in self._picks.pictures, self.is_ticking)
        draw = partial(draw_card, area, self.timeline, card, looks)
        # Each timeline gets a layout of its own, so `places` stands for both.
        key = (self.places, theme.colors(), looks.key)
        if not self._cache.paint(painter, area, self.timeline.file(card), key, draw):
            draw_picture(painter, area.adjusted(1, 1, -1, -1), None)

    def press_button(self, card: int, point: QPointF) -> bool:
        assert self.timeline
        places = self.card_places(card)
        if places.stack_button.contains(point):
            self.selection.move_to(card)
            self._controller.toggle_stack(card)
        elif places.select_button.contains(point) or (self.is_ticking and not self.selection.mask[card]):
            self.is_ticking = True
            self.selection.toggle(card)
        elif self.is_ticking:
            return False  # it may start to drag the selected files
        elif places.open_button.contains(point):
            self.selection.select(card)
            self._context.commands.preview.trigger()
        elif places.pick_button.contains(point):
            if info := self._controller.info(card):
                self._picks.toggle(info.path, self.timeline.picture(card))
        else:
            return False
        return True

    def click(self, card: int) -> None:
        if self.is_ticking:
            self.selection.toggle(card)
        else:
            super().click(card)
            self._context.commands.search_with.trigger()
            self.selection.clear()  # or it would join whatever the user selects on coming back

    def _end_ticking_if_empty(self) -> None:
        if not self.selection.count:
            self.is_ticking = False

    def _show(self) -> None:
        """What is in sight stays there. Another filter or order starts at the selection, or at the top."""
        old, new = self.timeline, self._controller.timeline
        assert new is not None
        is_same_list = bool(old and (old.scope, old.order) == (new.scope, new.order))
        held_file, held_top = None, 0
        if old and is_same_list and self.offset.y():
            held = self.held_cell()
            held_file, held_top = old.file(held), self.rect_of(held).top()
        selected, current = _same_selection(old, self.selection, new) if old else (None, None)
        self.timeline = new
        self.set_sections(np.diff(new.starts), headings=new.has_headings, selected=selected, current=current)
        if held_file is not None and (card := new.card_of(held_file)) is not None:
            self.scroll_by(self.rect_of(card).top() - held_top)
        elif not is_same_list and current is not None:
            self.scroll_by(self.rect_of(current).center().y() - self.viewport().height() // 2)
        elif not is_same_list:
            self.scroll_bar.setValue(0)


def _same_selection(old: Timeline, selection: GridSelection, new: Timeline) -> tuple[Mask, int | None]:
    """The same photos stay selected and current, wherever they now stand."""
    selected = np.zeros(len(new), bool)
    if selection.count:
        rows = np.zeros(len(old.catalog.files), bool)
        rows[old.rows[selection.mask]] = True
        if old.catalog is not new.catalog:
            rows = np.isin(new.catalog.files, old.catalog.files[rows])
        selected = rows[new.rows]
    if selection.current is None:
        return selected, None
    current = _same_photo(old, selection.current, new)
    if current is not None and selection.mask[selection.current]:
        selected[current] = True  # it may have moved, or now lie under the top of its stack
    return selected, current


def _same_photo(old: Timeline, card: int, new: Timeline) -> int | None:
    if (found := new.card_of(old.file(card))) is not None or old.catalog is new.catalog:
        return found
    # A renamed or moved file has a new id, and is known by its content.
    cards = np.flatnonzero(new.catalog.file_pictures[new.rows] == old.picture(card))
    return int(cards[0]) if len(cards) else None
