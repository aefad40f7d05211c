"""The three columns of the Search and Compare tabs, and which view fills the middle one."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from cdebrowser.gui.inspector.panel import Inspector
from cdebrowser.gui.lab.compare.view import CompareView
from cdebrowser.gui.library.browser import Browser
from cdebrowser.gui.library.sidebar import LibrarySection
from cdebrowser.gui.search.query_panel import QueryPanel
from cdebrowser.gui.search.query_thumbnails import QueryThumbnails
from cdebrowser.gui.search.view import MatchesView
from cdebrowser.gui.shell.actions import Actions
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.preferences import Preferences, restored_method, stored_method
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.results import Card
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import Placeholder, button, column, focus_first, scrolling, surface
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.scrolling import SnugScroll
from cdebrowser.library.indexing.features import DEFAULT_FEATURES
from cdebrowser.library.library import Library
from cdebrowser.library.wording import plural

_REFRESH_SECONDS = 3  # results that moved more often could not be read or clicked


class SearchPage(QSplitter):
    state_changed = Signal()  # another grid is in front, or there is something new to say about it

    def __init__(
        self,
        library: Library,
        thumbnails: Thumbnails,
        session: Session,
        actions: Actions,
        folders: LibrarySection,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self.session, self._preferences = session, preferences
        self._snapshot: Snapshot | None = None
        self._indexing = self._comparing = False
        self._tree, self._searcher, self._warming = folders.tree, library.searcher, Runner(self)
        self.focus = MatchSelection(self)
        faces = QueryThumbnails(library.cache, self)
        self.query = QueryPanel(session, self.focus, faces)
        self.browser = Browser(library.searcher, thumbnails, preferences.thumbnail_width)
        self._add_button = button("Add a folder…", actions.add_folder.trigger)
        self.no_pictures = Placeholder(buttons=[self._add_button])
        self.matches = MatchesView(library.searcher, thumbnails, session, self.focus, preferences.card_width)
        self.compare = CompareView(library.searcher, thumbnails, session, self.focus, faces)
        self.inspector = Inspector(
            library.cache, self.focus, [actions.help, actions.save_inspector, actions.enlarge]
        )
        self._lay_out(folders)
        self._refreshing = QTimer(self, singleShot=True)
        self._refreshing.timeout.connect(self._refresh)
        self.browser.picked.connect(session.search_with)
        self.query.open_requested.connect(actions.open_picture.trigger)
        self.query.picture.clicked.connect(self._click_query)
        self.matches.currentChanged.connect(self.state_changed)
        self.matches.cards.card_chosen.connect(self._offer_colors)
        self.focus.changed.connect(self.state_changed)
        session.changed.connect(self._follow)

    @property
    def view(self) -> MatchesView | CompareView:
        return self.compare if self._comparing else self.matches

    @property
    def grid(self) -> Grid | None:
        """The one whose selection the commands act on."""
        if self.session.request.browsing:
            return self.browser
        return self.compare.strip if self._comparing else self.matches.cards

    @property
    def status(self) -> str:
        if not self.session.request.browsing:
            return self.view.status
        count = self.browser.count
        return f"{plural(count, 'picture')} · Click one to find its matches" if count else ""

    def set_comparing(self, comparing: bool) -> None:
        if comparing != self._comparing:
            self.view.leave()
            self._comparing = comparing
            self.query.set_comparing(comparing)
            if comparing and not self.compare.rows:
                self.compare.add([restored_method(one) for one in self._preferences.compared])
            if comparing and self.session.request.mode != Mode.PICTURE:
                self.session.set_mode(Mode.PICTURE)
            self._follow()
            self.take_keys()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        self.browser.show_files(snapshot.shown, from_top=not before or before.scope != snapshot.scope)
        if before and before.revision != snapshot.revision and not self._refreshing.isActive():
            self._refreshing.start(1000 * _REFRESH_SECONDS if self._indexing and self.focus.card else 0)
        if not before and self.session.request.browsing and snapshot.total:
            self._warm_up()
        self._show_page()

    def set_indexing(self, busy: bool) -> None:
        self._indexing = busy
        self._show_page()

    def refresh_soon(self) -> None:
        """After a scan a learning method has settled, which no snapshot shows."""
        self._refreshing.start(0)

    def take_keys(self) -> None:
        in_front = self._pages if self.session.request.browsing else self.view
        focus_first(self.grid if self.grid and self.grid.isVisible() else in_front)

    def remember(self) -> None:
        preferences = self._preferences
        preferences.thumbnail_width, preferences.card_width = (
            self.browser.cell_width,
            self.matches.cards.cell_width,
        )
        preferences.compared = [stored_method(one) for one in self.compare.methods] or preferences.compared

    def _lay_out(self, folders: LibrarySection) -> None:
        preferences = self._preferences
        self.query.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)
        folders.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.GAP, theme.TIGHT)
        folders.setMinimumHeight(8 * self.fontMetrics().height())
        folders.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        sections = column(scrolling(self.query, SnugScroll), folders, gap=0)
        sections.setStretch(1, 1)
        sidebar = surface(sections, "panel")
        sidebar.setMinimumWidth(240)
        self._views = _stacked(self.matches, self.compare)
        self._results = _split(QSplitter(), self._views, self.inspector, 1, preferences.inspector_width)
        self._pages = _stacked(self.no_pictures, self.browser, self._results)
        _split(self, sidebar, self._pages, 0, preferences.sidebar_width)
        # Noted as they are dragged: a splitter that is out of sight at the end has no true sizes.
        self.splitterMoved.connect(self._note_sidebar_width)
        self._results.splitterMoved.connect(self._note_inspector_width)

    def _note_sidebar_width(self) -> None:
        self._preferences.sidebar_width = self.sizes()[0]

    def _note_inspector_width(self) -> None:
        self._preferences.inspector_width = self._results.sizes()[1]

    def _follow(self) -> None:
        request = self.session.request
        if request.browsing or not request.is_complete:
            self._warm_up()
        if request.browsing:
            self.view.leave()
        elif not self._comparing or request.mode == Mode.PICTURE:
            self.view.follow()
        self._show_page()

    def _show_page(self) -> None:
        before = self._pages.currentWidget()
        self._views.setCurrentWidget(self.view)
        browsing = self.browser if self.browser.count else self.no_pictures
        self._pages.setCurrentWidget(browsing if self.session.request.browsing else self._results)
        # Someone who is painting, or walking through the folders, keeps the keyboard.
        if self._pages.currentWidget() is not before and not (self.session.editing or self._tree.hasFocus()):
            self.take_keys()
        self._add_button.setVisible(bool(self._snapshot) and not self._indexing)
        if self._indexing or not self._snapshot:
            self.no_pictures.say("Looking for pictures…", "They appear here as they are found.")
        else:
            self.no_pictures.say(
                "No pictures here", "Nothing in this folder or its subfolders could be read as one."
            )
        self.state_changed.emit()

    def _warm_up(self) -> None:
        """Load what the coming search needs while the user is still choosing, unless that takes decoding."""
        matcher, searcher = self.session.request.matcher(self.session.options.method), self._searcher
        if matcher.feature in DEFAULT_FEATURES:
            self._warming.start(lambda task: searcher.matrices.current(matcher, searcher.catalog(), task))

    def _refresh(self) -> None:
        if self.view.runner.busy:
            self._refreshing.start(500)
        elif not self.session.request.browsing:
            self.view.refresh()

    def _offer_colors(self, card: Card | None) -> None:
        if card and self.session.request.mode == Mode.COLORS:
            self.query.colors.set_picture(self.matches.cards.thumbnails.get(card.hit.picture))

    def _click_query(self) -> None:
        request = self.session.request
        if request.source is None:
            self.query.open_requested.emit()
        elif request.browsing:
            self.session.show_results()
        else:
            self.view.inspect_query()


def _stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def _split(splitter: QSplitter, first: QWidget, second: QWidget, kept: int, size: int) -> QSplitter:
    """The widget at place `kept` keeps its `size`, and the other takes the rest."""
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(3)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setStretchFactor(kept, 0)
    splitter.setStretchFactor(1 - kept, 1)
    splitter.setSizes([size, size])
    return splitter
