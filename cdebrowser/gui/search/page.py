"""The Search tab: the query, and its matches."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from cdebrowser.gui.context import Context
from cdebrowser.gui.search.query_panel import QueryPanel
from cdebrowser.gui.search.query_thumbnails import QueryThumbnails
from cdebrowser.gui.search.view import MatchesView
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.results import Card
from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import focus_first, row, scrolling
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.page import Page

CARD_WIDTH = Setting("card_width", 215)
_REFRESH_SECONDS = 3  # results that moved more often could not be read or clicked


class SearchPage(Page):
    shows_matches = True
    needs_library = False

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, library, session = context, context.library, context.search
        self._snapshot = context.library_controller.snapshot
        self.query = QueryPanel(session, context.match, QueryThumbnails(library.cache, self))
        self.matches = MatchesView(
            library.searcher, context.thumbnails, session, context.match, context.preferences[CARD_WIDTH]
        )
        self.matches.cards.cell_width_range = (160, 420)
        self.query.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)
        query = scrolling(self.query)
        query.setFixedWidth(250)
        self.setLayout(row(query, self.matches, gap=0))
        self._refreshing = QTimer(self, singleShot=True)
        self._refreshing.timeout.connect(self._refresh)
        self.query.open_requested.connect(context.commands.open_picture.trigger)
        self.query.picture.clicked.connect(self._click_query)
        self.matches.currentChanged.connect(self.changed)
        self.matches.cards.card_chosen.connect(self._offer_colors)
        self.matches.cards.doubleClicked.connect(context.commands.search_with.trigger)
        context.commands.equip(self.matches.cards)
        context.status.add_progress(self.matches.runner, on_cancel=self.matches.stop)
        context.match.changed.connect(self.changed)
        context.preferences.saving.connect(self._remember)
        context.library_controller.changed.connect(self._follow_library)
        # After a scan, a method that learns from the library has been fitted again.
        context.library_controller.scanned.connect(lambda: self._refreshing.start(0))
        session.changed.connect(self._follow)

    @property
    def view(self) -> Grid:
        return self.matches.cards

    @property
    def status(self) -> str:
        return self.matches.status

    def take_keys(self) -> None:
        focus_first(self.matches if self._context.search.request.is_complete else self.query)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.matches.leave()

    def _remember(self) -> None:
        self._context.preferences[CARD_WIDTH] = self.matches.cards.cell_width

    def _follow(self) -> None:
        if self.isVisible():
            self.matches.follow()
            self.changed.emit()

    def _follow_library(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if before and before.revision != snapshot.revision and not self._refreshing.isActive():
            reading = self._context.library_controller.indexing.runner.busy and self._context.match.card
            self._refreshing.start(1000 * _REFRESH_SECONDS if reading else 0)

    def _refresh(self) -> None:
        if self.matches.runner.busy:
            self._refreshing.start(500)
        elif self.isVisible():
            self.matches.refresh()

    def _offer_colors(self, card: Card | None) -> None:
        if card and self._context.search.request.mode == Mode.COLORS:
            self.query.colors.set_picture(self._context.thumbnails.get(card.hit.picture))

    def _click_query(self) -> None:
        if self._context.search.request.source is None:
            self.query.open_requested.emit()
        else:
            self.matches.inspect_query()
