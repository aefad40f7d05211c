"""The bar under the menus: folders, history, how to ask, the method, and the tabs."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFrame, QSpinBox

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.gui.context import Context
from cdebrowser.gui.search.method_popup import MethodPopup
from cdebrowser.gui.shell.actions import MODES
from cdebrowser.gui.shell.registry import TABS
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    action_button,
    button,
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
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self._actions, self._session, self._navigation = context.commands, context.search, context.navigation
        actions, view = context.commands, context.commands.menus["View"]
        self.tab_actions = actions.choices([(tab.label, f"Ctrl+{n}") for n, tab in enumerate(TABS, 1)])
        view.insertActions(view.actions()[0], self.tab_actions)
        view.insertSeparator(actions.inspector)
        self._tuned: dict[str, Method] = {}  # each method as it was last set
        self.modes, self.tabs = Choice("Search by", MODES), Choice("View", [tab.label for tab in TABS], "tab")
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

    def open_settings(self) -> MethodPopup:
        popup = MethodPopup(self._session.options.method, self)
        popup.changed.connect(self._use)
        popup.open_below(self.settings_button)
        return popup

    def _lay_out(self) -> None:
        actions, self._method_caption = self._actions, label("Method", "muted")
        self._method_group = surface(
            row(self._method_caption, self.method, self.settings_button, gap=theme.TIGHT)
        )
        history = row(action_button(actions.back), action_button(actions.forward), gap=0)
        amount = row(label("Top", "muted"), self.top, gap=theme.TIGHT)
        self.top.setFixedWidth(self.fontMetrics().horizontalAdvance(str(MOST_RESULTS)) + 36)
        self.search_controls = surface(
            row(history, self.modes, self._method_group, amount, self.overlay_button)
        )
        self.setLayout(row(self.tabs, STRETCH, self.search_controls, margin=theme.GAP))

    def _connect(self) -> None:
        actions, session = self._actions, self._session
        self.modes.chosen.connect(lambda place: actions.modes[place].trigger())
        self.tabs.chosen.connect(lambda place: self.tab_actions[place].trigger())
        for tab, action in zip(TABS, self.tab_actions, strict=True):
            action.triggered.connect(partial(self._navigation.show_tab, tab.name))
        self._navigation.changed.connect(self._follow)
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
        place = [tab.name for tab in TABS].index(self._navigation.tab)
        self.tabs.select(place)
        self.tab_actions[place].setChecked(True)
        self.modes.select(request.mode)
        actions.modes[request.mode].setChecked(True)
        self.method.setCurrentIndex(self.method.findData(method.name))
        self.method.setToolTip(tooltip(method.summary))
        with QSignalBlocker(self.top):
            self.top.setValue(options.k)
        self._method_group.setVisible(by_picture)
        actions.method_settings.setEnabled(by_picture)
        self.overlay_button.setText(
            method.color_view.overlay_label if by_picture and method.color_view else "Boxes"
        )
        self.overlay_button.setVisible(request.mode.needs_picture)
        actions.back.setEnabled(self._session.history.can_go(-1))
        actions.forward.setEnabled(self._session.history.can_go(1))
        actions.clear_marks.setEnabled(bool(request.marks))
