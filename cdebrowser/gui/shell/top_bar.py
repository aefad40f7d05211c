"""The bar under the menus: the tabs, back and forward, the search box, and the other ways to ask."""

from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QPushButton

from cdebrowser.gui.context import Context
from cdebrowser.gui.shell.registry import TABS
from cdebrowser.gui.shell.search_box import SearchBox
from cdebrowser.gui.state.search_input import PICTURE, QueryKind
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import Choice, action_button, button, row


class TopBar(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self._context, commands, navigation = context, context.commands, context.navigation
        self.tabs = Choice("View", [tab.label for tab in TABS], "tab")
        self._tab_actions = commands.choices([(tab.label, f"Ctrl+{n}") for n, tab in enumerate(TABS, 1)])
        for tab, action in zip(TABS, self._tab_actions, strict=True):
            action.triggered.connect(partial(navigation.show_tab, tab.name))
        self._tab_actions[0].setShortcuts([QKeySequence("Ctrl+1"), QKeySequence("Ctrl+L")])
        self.tabs.chosen.connect(lambda place: self._tab_actions[place].trigger())
        commands.menus["View"].insertActions(commands.inspector, self._tab_actions)
        commands.menus["View"].insertSeparator(commands.inspector)
        self.box = SearchBox(context)
        commands.find.triggered.connect(self.box.take_keys)

        kinds = [kind for kind in context.search.kinds if kind.has_button]
        actions = commands.choices(
            [(f"By {kind.label.lower()}", f"Alt+{n}") for n, kind in enumerate(kinds, 1)]
        )
        commands.menus["Search"].insertActions(commands.next_color, actions)
        commands.menus["Search"].insertSeparator(commands.next_color)
        self._kind_actions = dict(zip(kinds, actions, strict=True))
        self.kind_buttons = {kind.name: self._kind_button(kind) for kind in kinds}
        for kind, action in self._kind_actions.items():
            action.triggered.connect(partial(navigation.show_kind, kind))

        history = row(action_button(commands.back), action_button(commands.forward), gap=0)
        line = row(self.tabs, history, self.box, row(*self.kind_buttons.values(), gap=6), margin=theme.GAP)
        line.setStretchFactor(self.box, 1)
        self.setLayout(line)
        context.search.changed.connect(self.follow)

    def follow(self) -> None:
        context = self._context
        search, commands, tab = context.search, context.commands, context.navigation.tab
        place = next((place for place, one in enumerate(TABS) if one.name == tab), 0)
        self.tabs.select(place)
        self._tab_actions[place].setChecked(True)
        for kind, action in self._kind_actions.items():
            action.setChecked(kind is search.input.kind)
            self.kind_buttons[kind.name].setChecked(kind is search.input.kind and tab == "search")
        commands.back.setEnabled(search.history.can_go(-1))
        commands.forward.setEnabled(search.history.can_go(1))
        commands.clear_examples.setEnabled(bool(search.input.examples))
        self.box.typed.show_search()

    def _kind_button(self, kind: QueryKind[Any]) -> QPushButton:
        if kind is PICTURE:
            return button("Picture…", self._context.commands.open_picture.trigger, tip=kind.tip)
        made = button(kind.label, partial(self._toggle, kind), tip=kind.tip)
        made.setCheckable(True)
        return made

    def _toggle(self, kind: QueryKind[Any]) -> None:
        self._context.navigation.show_kind(kind if self.kind_buttons[kind.name].isChecked() else PICTURE)
