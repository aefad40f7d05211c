"""The main window: its theme, its three columns, and how its parts are joined."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QStatusTipEvent
from PySide6.QtWidgets import QDialog, QFrame, QMainWindow, QSplitter, QStackedWidget, QWidget

from cdebrowser import __version__
from cdebrowser.gui.cleanup.trashing import OutcomeBanner
from cdebrowser.gui.context import Context
from cdebrowser.gui.inspector.panel import Inspector
from cdebrowser.gui.library.info import InfoPanel
from cdebrowser.gui.library.sidebar import Sidebar
from cdebrowser.gui.meaning import MeaningController
from cdebrowser.gui.picks import create_tray
from cdebrowser.gui.shell.commands import THEMES, Commands
from cdebrowser.gui.shell.messages import FolderQuestionBar, NoticeBar, StatusBar
from cdebrowser.gui.shell.own_methods import OwnMethods
from cdebrowser.gui.shell.picture_commands import FileDropHandler, PictureCommands
from cdebrowser.gui.shell.tabs import Pages
from cdebrowser.gui.shell.top_bar import TopBar
from cdebrowser.gui.state.matches import WarmUp
from cdebrowser.gui.state.preferences import Preferences, Setting
from cdebrowser.gui.state.search_input import PICTURE
from cdebrowser.gui.text import TextController
from cdebrowser.gui.widgets import desktop, dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, Choice, button, column, row, surface
from cdebrowser.gui.widgets.jobs import FailureEvent, Jobs
from cdebrowser.gui.widgets.keys import order_tab_stops
from cdebrowser.gui.widgets.page import Page, Selected
from cdebrowser.library.library import Library

THEME = Setting("theme", "system")
SIDEBAR_WIDTH = Setting("sidebar_width", 220)
INSPECTOR_WIDTH = Setting("inspector_width", 330)
INSPECTOR_SHOWN = Setting("inspector_shown", True)
_WHY, _INFO = 0, 1  # the inspector's tabs
GEOMETRY = Setting("geometry", "")  # Qt's own form, in hex
OVERLAYS = Setting("overlays", True)
STACK_COPIES = Setting("stack_copies", True)
_FIRST_SIZE = QSize(1440, 900)
_ABOUT = (
    "Finds pictures by looks or words, and shows why they match.\n\nIt implements “Image retrieval based on "
    "color distribution entropy” (Sun, Zhang, Cui and Zhou, 2006) and “Spatial Color Indexing” (Alaoui, "
    "Ouatik El Alaoui and Meknassi, 2009)."
)


class Appearance(QObject):
    def __init__(self, commands: Commands, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self._dark: bool | None = None
        for name, action in zip(THEMES, commands.themes, strict=True):
            action.setChecked(name == preferences[THEME])
            action.triggered.connect(partial(self._choose, name))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def _choose(self, name: str) -> None:
        self._preferences[THEME] = name
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = {"light": False, "dark": True}.get(self._preferences[THEME], system_is_dark)
        if dark != self._dark:
            self._dark = dark
            theme.apply(dark=dark)


class InspectorColumn(QFrame):
    """Explains the selected match, or describes the selected file."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.why, self.info = Inspector(context), InfoPanel(context, with_thumbnail=True)
        self.tabs = Choice("Inspector", ["Why it matched", "Info"], "tab")
        self.hide_button = button("Hide", context.commands.inspector.trigger, "quiet", "Hide the inspector")
        self._panels, self._explaining = QStackedWidget(), True
        self._panels.addWidget(self.why)
        self._panels.addWidget(self.info)
        top = row(self.tabs, STRETCH, self.hide_button)
        top.setContentsMargins(theme.TIGHT, theme.TIGHT, theme.GAP, 0)
        self.setLayout(column(top, self._panels, gap=theme.TIGHT))
        self.tabs.chosen.connect(self._choose)

    def offer_reasons(self, offered: bool) -> None:
        """Only a page that shows matches has reasons to give."""
        self.tabs.buttons[_WHY].setVisible(offered)
        self.tabs.select(_WHY if offered and self._explaining else _INFO)
        self._panels.setCurrentIndex(self.tabs.current)

    def _choose(self, place: int) -> None:
        self._explaining = place == _WHY or self.tabs.buttons[_WHY].isHidden()
        self._panels.setCurrentIndex(place)


class Columns(QSplitter):
    def __init__(self, context: Context, notices: Sequence[QWidget], offers: QWidget, pages: Pages) -> None:
        super().__init__()
        self._preferences, self._switch = context.preferences, context.commands.inspector
        self._pages, self._requested = pages, False
        self.sidebar, self.tray = Sidebar(context), create_tray(context)
        self.inspector = InspectorColumn(context)
        left = column(self.sidebar, offers, self.tray, margin=theme.GAP)
        left.setStretch(0, 1)
        self.left = surface(left, "panel")
        # Under the page, a notice moves nothing that the user is about to click.
        stacked = column(pages, *notices, gap=0)
        stacked.setStretchFactor(pages, 1)
        middle = surface(stacked)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(3)
        for part in (self.left, middle, self.inspector):
            self.addWidget(part)
        self.setStretchFactor(self.indexOf(middle), 1)
        self.setSizes([self._preferences[SIDEBAR_WIDTH], 1, self._preferences[INSPECTOR_WIDTH]])
        self._switch.triggered.connect(self._switch_inspector)
        # Noted as they are dragged, since a column that is hidden at the end has no width.
        self.splitterMoved.connect(self._note_widths)

    def arrange_for(self, page: Page) -> None:
        wanted = self._preferences[INSPECTOR_SHOWN]
        if page.details_on_request:
            wanted = self._requested = self._requested and page.has_details
        possible = page.shows_inspector and page.has_details
        self._switch.setEnabled(possible)
        self._switch.setChecked(possible and wanted)
        self.left.setVisible(page.shows_sidebar)
        self.inspector.setVisible(possible and wanted)
        self.inspector.offer_reasons(page.shows_matches and page.explains)

    def _switch_inspector(self, shown: bool) -> None:
        if self._pages.front.details_on_request:
            self._requested = shown
        else:
            self._preferences[INSPECTOR_SHOWN] = shown
        self.arrange_for(self._pages.front)

    def _note_widths(self) -> None:
        left, _, right = self.sizes()
        if left:
            self._preferences[SIDEBAR_WIDTH] = left
        if right:
            self._preferences[INSPECTOR_WIDTH] = right


class MainWindow(QMainWindow):
    closing = Signal()  # all is saved, and only the workers are waited for

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.setWindowTitle("CDE Browser")
        self.setAcceptDrops(True)
        self.context = context = Context(library, self)
        self.help: QDialog | None = None
        Appearance(context.commands, context.preferences, self)
        self.status, self.notices = StatusBar(context.status), NoticeBar(context.notices)
        self.top_bar, self.pages = TopBar(context), Pages(context)
        self.folder_question = FolderQuestionBar(context.library_controller)
        self.outcome = OutcomeBanner(context)
        self.offers = NoticeBar(context.offers, narrow=True)
        self._bars = [self.folder_question, self.notices, self.outcome]
        self.columns = Columns(context, self._bars, self.offers, self.pages)
        self.picture_commands, self.file_drop = PictureCommands(context), FileDropHandler(context)
        whole = column(self.top_bar, self.columns, self.status, gap=0)
        whole.setStretchFactor(self.columns, 1)
        self.setCentralWidget(surface(whole, "canvas"))
        self._connect()
        context.commands.overlays.setChecked(context.preferences[OVERLAYS])
        context.commands.stack_copies.setChecked(context.preferences[STACK_COPIES])
        context.match.show_overlays(context.preferences[OVERLAYS])
        if not self.restoreGeometry(QByteArray.fromHex(context.preferences[GEOMETRY].encode())):
            room = self.screen().availableSize()
            self.resize(_FIRST_SIZE.boundedTo(room * 0.94))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._start_services()
        self.pages.follow()
        context.library_controller.start()

    def open(self, folder: Path | None = None, query: Path | None = None) -> None:
        if folder:
            self.file_drop.add_folder(folder)
        if query:
            self.context.navigation.search_with(query, kind=PICTURE)

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and not self._may_close():
            event.ignore()
            return
        preferences = self.context.preferences
        preferences[GEOMETRY] = bytes(self.saveGeometry().toHex().data()).decode()
        preferences[OVERLAYS] = self.context.commands.overlays.isChecked()
        preferences[STACK_COPIES] = self.context.commands.stack_copies.isChecked()
        self.hide()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        all_jobs = self.findChildren(Jobs)
        for jobs in all_jobs:  # all are told before any is waited for
            jobs.close()
        preferences.save()
        self.closing.emit()
        for jobs in all_jobs:
            jobs.wait()
        self.context.library_controller.change_monitor.shut_down()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, FailureEvent):
            self.context.notices.report_failure(event.message)
            return True
        if isinstance(event, QStatusTipEvent) and event.tip():
            self.context.status.flash(event.tip())
        return super().event(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        middle = [*self.pages.front.areas, self.pages, *self._bars]
        order_tab_stops(self, [self.top_bar, self.columns.left, *middle, self.columns.inspector, self.status])
        return super().focusNextPrevChild(next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # A card that is dragged out and let go too early is not a query.
        if not event.source() and self.file_drop.accepts(event.mimeData()):
            desktop.accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        desktop.accept_as_copy(event)
        paths = desktop.files_in(event.mimeData())
        if not (paths and self.pages.front.take_drop(paths)):
            self.file_drop.take(event.mimeData())

    def _start_services(self) -> None:
        context = self.context
        context.shared(MeaningController)
        context.shared(TextController)
        context.shared(OwnMethods)
        WarmUp(context.library, context.search, context.library_controller, self)

    def _connect(self) -> None:
        context = self.context
        commands, search, indexing = context.commands, context.search, context.library_controller.indexing
        for action, command in {
            commands.add_folder: self.file_drop.choose_folder,
            commands.check_card: self._check_card,
            commands.open_picture: self.file_drop.choose_pictures,
            commands.paste: lambda: self.file_drop.take(QGuiApplication.clipboard().mimeData()),
            commands.quit: self._quit,
            commands.back: lambda: context.navigation.go(-1),
            commands.forward: lambda: context.navigation.go(1),
            commands.next_color: lambda: context.match.step(1),
            commands.previous_color: lambda: context.match.step(-1),
            commands.clear_examples: lambda: search.remove_examples(search.input.examples),
            commands.larger: lambda: self.status.step_size(1),
            commands.smaller: lambda: self.status.step_size(-1),
            commands.rescan: lambda: indexing.rescan(),
            commands.samples: indexing.add_samples,
            commands.workbench: self._open_workbench,
            commands.help: self._open_help,
            commands.about: lambda: dialogs.tell(self, f"CDE Browser {__version__}", _ABOUT),
        }.items():
            action.triggered.connect(command)
        commands.overlays.toggled.connect(context.match.show_overlays)
        search.changed.connect(self.notices.dismiss_if_read)
        context.navigation.changed.connect(self.notices.dismiss_if_read)
        self.top_bar.box.left.connect(lambda: self.pages.front.take_keys())
        self.pages.changed.connect(self._follow_page)

    def _follow_page(self) -> None:
        page = self.pages.front
        self.top_bar.follow()
        self.columns.arrange_for(page)
        self.status.show_page(page)
        self.context.selection.show(page.view.selected if page.view else Selected())
        self.picture_commands.enable(matches_shown=page.shows_matches)

    def _quit(self) -> None:
        if self._may_close():
            self.close()

    def _may_close(self) -> bool:
        if not any(jobs.saves_files and jobs.busy for jobs in self.findChildren(Jobs)):
            return True
        consequence = "If you quit now, the files that are not saved yet will be missing."
        return dialogs.confirm(self, "Files are still being exported or copied", consequence, "Quit anyway")

    def _check_card(self) -> None:
        if folder := dialogs.choose_folder(self, "Check a card or folder against the library", "check"):
            self.context.navigation.show_tab("cleanup")
            self.pages.page("cleanup").take_drop([folder])

    def _open_workbench(self) -> None:
        from cdebrowser.gui.workbench.window import Workbench

        self.context.shared(Workbench).open_current()

    def _open_help(self) -> None:
        from cdebrowser.gui.shell.help import Help

        self.help = self.help or Help(self)
        self.help.show()
