"""The columns beside the tabs: the sidebar on the left, and the inspector on the right."""

from PySide6.QtWidgets import QFrame, QSplitter, QStackedWidget, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.inspector.panel import Inspector
from cdebrowser.gui.library.info import InfoPanel
from cdebrowser.gui.library.sidebar import Sidebar
from cdebrowser.gui.picks.tray import create_tray
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, Choice, button, column, row, surface
from cdebrowser.gui.widgets.page import Page

SIDEBAR_WIDTH = Setting("sidebar_width", 220)
INSPECTOR_WIDTH = Setting("inspector_width", 330)
INSPECTOR_SHOWN = Setting("inspector_shown", True)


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
        self.tabs.buttons[0].setVisible(offered)
        self.tabs.select(0 if offered and self._explaining else 1)
        self._panels.setCurrentIndex(self.tabs.current)

    def _choose(self, place: int) -> None:
        self._explaining = place == 0 or self.tabs.buttons[0].isHidden()
        self._panels.setCurrentIndex(place)


class Columns(QSplitter):
    def __init__(self, context: Context, notices: QWidget, pages: QWidget) -> None:
        super().__init__()
        self._preferences, self._switch = context.preferences, context.commands.inspector
        self.sidebar, self.tray = Sidebar(context), create_tray(context)
        self.inspector = InspectorColumn(context)
        left = column(self.sidebar, self.tray, margin=theme.GAP)
        left.setStretch(0, 1)
        self.left = surface(left, "panel")
        # A notice pushes only the page down, so that the sidebar stays where it is.
        stacked = column(notices, pages, gap=0)
        stacked.setStretch(1, 1)
        middle = surface(stacked)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(3)
        for place, part in enumerate((self.left, middle, self.inspector)):
            self.addWidget(part)
            self.setStretchFactor(place, part is middle)
        self.setSizes([self._preferences[SIDEBAR_WIDTH], 1, self._preferences[INSPECTOR_WIDTH]])
        self._switch.setChecked(self._preferences[INSPECTOR_SHOWN])
        # Noted as they are dragged, since a column that is hidden at the end has no width.
        self.splitterMoved.connect(self._note_widths)

    def arrange_for(self, page: Page) -> None:
        self._preferences[INSPECTOR_SHOWN] = self._switch.isChecked()
        self._switch.setEnabled(page.shows_inspector)
        self.left.setVisible(page.shows_sidebar)
        self.inspector.setVisible(page.shows_inspector and self._switch.isChecked())
        self.inspector.offer_reasons(page.shows_matches and page.explains)

    def _note_widths(self) -> None:
        for setting, width in zip((SIDEBAR_WIDTH, INSPECTOR_WIDTH), self.sizes()[::2], strict=True):
            if width:
                self._preferences[setting] = width
