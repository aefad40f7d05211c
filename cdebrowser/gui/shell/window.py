"""The main window. It puts the parts together and passes messages between them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QStatusTipEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget, QWidget

from cdebrowser import __version__
from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.search.page import SearchPage
from cdebrowser.gui.shell.actions import TABS, Actions
from cdebrowser.gui.shell.appearance import Appearance
from cdebrowser.gui.shell.file_drop import FileDropHandler
from cdebrowser.gui.shell.notices import Notices
from cdebrowser.gui.shell.picture_commands import PictureCommands
from cdebrowser.gui.shell.status_bar import StatusBar
from cdebrowser.gui.shell.tabs import LazyTabs
from cdebrowser.gui.shell.top_bar import TopBar
from cdebrowser.gui.shell.welcome import Welcome
from cdebrowser.gui.state.library_controller import LibraryController
from cdebrowser.gui.state.preferences import Preferences, restored_method, stored_method
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.session import Options, Session
from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import desktop, dialogs
from cdebrowser.gui.widgets.controls import column, focus_first, surface
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.library import Library
from cdebrowser.library.wording import plural

SEARCH, COMPARE, DUPLICATES, EVALUATE = range(len(TABS))
_FIRST_SIZE = QSize(1440, 900)
_ABOUT = (
    "Finds pictures by how they look, and shows why they match.\n\nIt implements “Image retrieval based on "
    "color distribution entropy” (Sun, Zhang, Cui and Zhou, 2006) and “Spatial Color Indexing” (Alaoui, "
    "Ouatik El Alaoui and Meknassi, 2009)."
)


class MainWindow(QMainWindow):
    closing = Signal()  # all is saved, and only the workers are waited for

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.setWindowTitle("CDE Browser")
        self.setAcceptDrops(True)
        self.library, self.preferences = library, Preferences.load(library.user_data)
        self.tab = SEARCH
        self.help: QDialog | None = None
        saved = self.preferences
        self.commands = Actions(self)
        Appearance(self.commands, saved, self)
        self.session = Session(
            Options(restored_method(saved.method), saved.k, None, saved.hide_own_folder), self
        )
        self.thumbnails, self.notices, self.status = Thumbnails(library.cache, self), Notices(), StatusBar()
        self.library_controller = LibraryController(library, self.commands, self.notices, self)
        self.top_bar, self.welcome = TopBar(self.commands, self.session), Welcome(self.commands)
        self.search = SearchPage(
            library, self.thumbnails, self.session, self.commands, self.library_controller.section, saved
        )
        self.pictures, self.file_drop = (
            PictureCommands(self.commands, self.search, library.cache),
            FileDropHandler(self),
        )
        self.pages = QStackedWidget()
        self.tabs = LazyTabs(library, self.thumbnails, self.library_controller, self.pages)
        self.pages.addWidget(self.search)
        self.pages.addWidget(self.welcome)
        whole = column(self.top_bar, self.notices, self.pages, self.status, gap=1)
        whole.setStretchFactor(self.pages, 1)
        self.setCentralWidget(surface(whole, "canvas"))
        self.commands.fill_menus(self.menuBar(), self.library_controller.section.menu)
        self._connect_commands()
        self._connect_parts()
        self.commands.overlays.setChecked(saved.overlays)
        self.search.focus.show_overlays(saved.overlays)
        if not self.restoreGeometry(QByteArray.fromHex(saved.geometry.encode())):
            room = self.screen().availableSize()
            self.resize(_FIRST_SIZE.boundedTo(room * 0.94))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show_tab(SEARCH)
        self.library_controller.start()

    def open(self, folder: Path | None = None, query: Path | None = None) -> None:
        if folder:
            self.add_folder(folder)
        if query:
            self.search_with(query)

    def add_folder(self, folder: Path) -> None:
        self.library_controller.indexing.add(folder)
        self._browse()

    def search_with(self, source: Path | Pixels, others: list[Path] | None = None) -> None:
        self.session.search_with(source, others or (), outside=True)
        self.show_tab(self.tab if self.tab == COMPARE else SEARCH)

    def show_tab(self, tab: int) -> None:
        self.tab = tab
        self.top_bar.tabs.select(tab)
        self.commands.tabs[tab].setChecked(True)
        if tab <= COMPARE:
            self.search.set_comparing(tab == COMPARE)
            self.top_bar.set_comparing(tab == COMPARE)
        self._show_page()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._remember()
        self.hide()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        runners = self.findChildren(Runner)
        for runner in runners:  # all are told before any is waited for
            runner.cancel()
        self.preferences.save(self.library.user_data)
        self.closing.emit()
        for runner in runners:
            runner.shut_down()
        self.library_controller.change_monitor.shut_down()
        self.tabs.shut_down()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent) and event.tip():
            self.status.flash(event.tip())
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # A card that is dragged out and let go too early is not a question.
        if not event.source() and self.file_drop.accepts(event.mimeData()):
            desktop.accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        desktop.accept_as_copy(event)
        self.file_drop.take(event.mimeData())

    def _remember(self) -> None:
        saved, options = self.preferences, self.session.options
        self.search.remember()
        saved.geometry = bytes(self.saveGeometry().toHex().data()).decode()
        saved.method, saved.k = stored_method(options.method), options.k
        saved.hide_own_folder, saved.overlays = options.hide_own_folder, self.commands.overlays.isChecked()

    def _connect_commands(self) -> None:
        commands, session, search = self.commands, self.session, self.search
        for action, command in {
            commands.add_folder: self.file_drop.choose_folder,
            commands.open_picture: self.file_drop.choose_pictures,
            commands.paste: lambda: self.file_drop.take(QGuiApplication.clipboard().mimeData()),
            commands.save_inspector: search.inspector.save,
            commands.quit: self.close,
            commands.back: lambda: session.go(-1),
            commands.forward: lambda: session.go(1),
            commands.browse: self._browse,
            commands.samples: self._browse,
            commands.next_color: lambda: search.focus.step(1),
            commands.previous_color: lambda: search.focus.step(-1),
            commands.clear_marks: lambda: session.unmark(session.request.marks),
            commands.larger: lambda: self.status.step_size(1),
            commands.smaller: lambda: self.status.step_size(-1),
            commands.enlarge: search.inspector.enlarge,
            commands.help: self._open_help,
            commands.about: lambda: dialogs.tell(self, f"CDE Browser {__version__}", _ABOUT),
        }.items():
            action.triggered.connect(command)
        for mode, action in zip(Mode, commands.modes, strict=True):
            action.triggered.connect(partial(self._set_mode, mode))
        for tab, action in enumerate(commands.tabs):
            action.triggered.connect(partial(self.show_tab, tab))
        commands.overlays.toggled.connect(search.focus.show_overlays)

    def _connect_parts(self) -> None:
        library_controller, search, status = self.library_controller, self.search, self.status
        for complaint in (self.session.refused, self.file_drop.refused, self.pictures.failed):
            complaint.connect(self.notices.say)
        self.file_drop.folder_given.connect(self.add_folder)
        self.file_drop.pictures_given.connect(self.search_with)
        self.pictures.done.connect(status.flash)
        self.session.changed.connect(self._follow_session)
        self.session.changed.connect(self.notices.dismiss_if_read)
        search.state_changed.connect(self._show_status)
        library_controller.changed.connect(self._show_snapshot)
        library_controller.scope_changed.connect(lambda folder: self.session.set_options(within=folder))
        self.tabs.search_requested.connect(self._search_from_tab)
        library_controller.scanned.connect(status.flash)
        library_controller.scanned.connect(search.refresh_soon)
        library_controller.show_requested.connect(self.pictures.show_in_folder)
        library_controller.indexing.runner.busy_changed.connect(search.set_indexing)
        status.add_progress(self.pictures.writing)
        for view in (search.matches, search.compare):
            status.add_progress(view.runner).canceled.connect(view.stop)
        self.indexing_line = status.add_progress(library_controller.indexing.runner, pausable=True)
        self.indexing_line.canceled.connect(library_controller.stop_indexing)

    def _page(self) -> QWidget:
        snapshot = self.library_controller.snapshot
        if self.tab == EVALUATE:
            return self.tabs.evaluate()
        if snapshot and not snapshot.added and (self.session.request.browsing or self.tab == DUPLICATES):
            return self.welcome
        return self.tabs.duplicates() if self.tab == DUPLICATES else self.search

    def _show_page(self) -> None:
        page = self._page()
        if page is not self.pages.currentWidget():
            self.pages.setCurrentWidget(page)
            if page is self.search:
                self.search.take_keys()
            else:
                focus_first(page)
        self.top_bar.search_controls.setVisible(page is self.search)
        self._show_status()

    def _show_status(self) -> None:
        search, searching = self.search, self.pages.currentWidget() is self.search
        self.pictures.enable()
        total = self.library_controller.snapshot.total if self.library_controller.snapshot else 0
        self.status.say(
            search.status if searching else f"{plural(total, 'picture')} in the library" * bool(total)
        )
        if searching and search.grid is search.browser:
            self.status.size_cells_of(search.browser, 80, 300)
        else:
            self.status.size_cells_of(
                search.matches.cards if searching and self.tab == SEARCH else None, 160, 420
            )

    def _search_from_tab(self, query: Path, method: Method | None) -> None:
        if method:
            self.session.set_options(method=method, hide_own_folder=False)
        if self.session.request.mode == Mode.PART:
            self.session.set_mode(Mode.PICTURE)
        self.search_with(query)

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        self.search.show_snapshot(snapshot)
        self._show_page()

    def _follow_session(self) -> None:
        # Only whole pictures can be compared across methods.
        if self.tab == COMPARE and self.session.request.mode != Mode.PICTURE:
            self.show_tab(SEARCH)
        self._show_page()

    def _set_mode(self, mode: Mode) -> None:
        self.session.set_mode(mode)
        if self.tab > COMPARE:
            self.show_tab(SEARCH)
        if mode != Mode.PICTURE and not self.session.request.browsing:
            self.search.query.take_keys()

    def _browse(self) -> None:
        self.session.browse()
        self.show_tab(self.tab if self.tab == COMPARE else SEARCH)

    def _open_help(self) -> None:
        from cdebrowser.gui.shell.help import Help

        self.help = self.help or Help(self)
        self.help.show()
