"""The bar under the menus: folders, history, how to ask, the method, and the tabs."""

from itertools import accumulate

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLayout, QSpinBox

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.gui.search.method_popup import MethodPopup
from cdebrowser.gui.shell.actions import MODES, TABS, Actions
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    action_button,
    button,
    column,
    label,
    row,
    surface,
    tooltip,
)

MOST_RESULTS = 1000
_MODE_TIPS = (
    "Find pictures that look like a whole picture",
    "Find the pictures that contain a part of one",
    "Find pictures by a few colors",
    "Find pictures by a rough painting",
)


class TopBar(QFrame):
    def __init__(self, actions: Actions, session: Session) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self._actions, self._session = actions, session
        self._tuned: dict[str, Method] = {}  # each method as it was last set
        self._comparing = False
        self.add_button = button("Add folder", actions.add_folder.trigger)
        self.add_button.setIcon(theme.icon("add"))
        self.browse_button = button("Library", actions.browse.trigger)
        self.browse_button.setIcon(theme.icon("grid"))
        for one, action in ((self.add_button, actions.add_folder), (self.browse_button, actions.browse)):
            one.setToolTip(action.toolTip())
            one.setAccessibleName(one.text())
        self.modes, self.tabs = Choice("Search by", MODES), Choice("View", TABS, "tab")
        for one, tip in zip(self.modes.buttons, _MODE_TIPS, strict=True):
            one.setToolTip(tooltip(tip))
        self.method = QComboBox(maxVisibleItems=len(METHODS))
        self.method.setAccessibleName("Method")
        for place, (name, method) in enumerate(METHODS.items()):
            self.method.addItem(method.label, name)
            self.method.setItemData(place, tooltip(method.summary), Qt.ItemDataRole.ToolTipRole)
        self.settings_button = action_button(actions.method_settings)
        self.top = QSpinBox(minimum=1, maximum=MOST_RESULTS, singleStep=10)
        self.top.setKeyboardTracking(False)
        self.top.setAccessibleName("Number of results")
        self.top.setToolTip("How many matches to show")
        self.overlay_button = button("Rings", actions.overlays.trigger, tip="Draw them over the pictures")
        self.overlay_button.setCheckable(True)
        self._lay_out()
        self._connect()
        self._follow()

    def set_comparing(self, comparing: bool) -> None:
        self._comparing = comparing
        self._follow()

    def open_settings(self) -> MethodPopup:
        popup = MethodPopup(self._session.options.method, self)
        popup.changed.connect(self._use)
        popup.open_below(self.settings_button)
        return popup

    def minimumSizeHint(self) -> QSize:
        return QSize(self._controls_width + 2 * theme.GAP, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _lay_out(self) -> None:
        actions, self._method_caption = self._actions, label("Method", "muted")
        self._method_group = surface(
            row(self._method_caption, self.method, self.settings_button, gap=theme.TIGHT)
        )
        history = row(action_button(actions.back), action_button(actions.forward), self.browse_button, gap=0)
        amount = row(label("Top", "muted"), self.top, gap=theme.TIGHT)
        self.top.setFixedWidth(self.fontMetrics().horizontalAdvance(str(MOST_RESULTS)) + 36)
        self.search_controls = surface(
            row(history, self.modes, self._method_group, amount, self.overlay_button)
        )
        self._first_row = row(self.add_button, self.search_controls, STRETCH, self.tabs)
        self._second_row = row(STRETCH)
        whole = column(self._first_row, self._second_row, margin=theme.GAP, gap=0)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(whole)
        self.overlay_button.setText("Windows")  # its longest word
        self._controls_width = self.search_controls.sizeHint().width()
        self._full_width = whole.sizeHint().width()

    def _fit(self) -> None:
        """In a narrow window some words are left out; in a narrower one the bar has two rows."""
        lacking, metrics = self._full_width - self.width(), self.fontMetrics()
        method, add, library = accumulate(map(metrics.horizontalAdvance, ("Method", "Add folder", "Library")))
        wrapped = lacking > library
        self._method_caption.setVisible(wrapped or lacking <= 0)
        self.add_button.setText("Add folder" if wrapped or lacking <= method else "")
        self.browse_button.setText("Library" if wrapped or lacking <= add else "")
        home, other = (self._second_row, self._first_row) if wrapped else (self._first_row, self._second_row)
        if home.indexOf(self.search_controls) < 0:
            other.removeWidget(self.search_controls)
            home.insertWidget(0 if wrapped else 1, self.search_controls)
            self._second_row.setContentsMargins(0, theme.TIGHT if wrapped else 0, 0, 0)

    def _connect(self) -> None:
        actions, session = self._actions, self._session
        self.modes.chosen.connect(lambda place: actions.modes[place].trigger())
        self.tabs.chosen.connect(lambda place: actions.tabs[place].trigger())
        self.method.activated.connect(self._choose_method)
        self.top.valueChanged.connect(lambda k: session.set_options(k=k))
        actions.overlays.toggled.connect(self.overlay_button.setChecked)
        actions.method_settings.triggered.connect(self.open_settings)
        session.changed.connect(self._follow)

    def _choose_method(self) -> None:
        name = self.method.currentData()
        self._use(self._tuned.get(name) or make_method(name))

    def _use(self, method: Method) -> None:
        self._session.set_options(method=method)

    def _follow(self) -> None:
        request, options, actions = self._session.request, self._session.options, self._actions
        method, by_picture = options.method, request.mode == Mode.PICTURE
        self._tuned[method.name] = method
        self.modes.select(request.mode)
        actions.modes[request.mode].setChecked(True)
        self.method.setCurrentIndex(self.method.findData(method.name))
        self.method.setToolTip(tooltip(method.summary))
        with QSignalBlocker(self.top):
            self.top.setValue(options.k)
        self._method_group.setVisible(by_picture and not self._comparing)
        actions.method_settings.setEnabled(by_picture and not self._comparing)
        self.overlay_button.setText(
            method.color_view.overlay_label if by_picture and method.color_view else "Boxes"
        )
        self.overlay_button.setVisible(request.mode.needs_picture and not self._comparing)
        actions.back.setEnabled(self._session.history.can_go(-1))
        actions.forward.setEnabled(self._session.history.can_go(1))
        actions.clear_marks.setEnabled(bool(request.marks))
