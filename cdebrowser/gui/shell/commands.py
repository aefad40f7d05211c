"""Every command of the window, declared once with its shortcut, and the menus that list them."""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QAbstractScrollArea, QMainWindow, QMenu, QWidget

from cdebrowser.gui.state.selection import PictureSelection
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import tooltip

Key = QKeySequence.StandardKey
Shortcut: TypeAlias = str | QKeySequence.StandardKey

MenuName: TypeAlias = Literal["File", "Picture", "Search", "View", "Library", "Help"]
THEMES = ("system", "light", "dark")


class Commands:
    def __init__(self, window: QMainWindow, selection: PictureSelection) -> None:
        self._window, self._selection = window, selection
        make = self._make
        self.add_folder = make("&Add folder…", "Ctrl+Shift+O", icon="add")
        self.check_card = make("&Check a card or folder…")
        self.open_picture = make("&Open a picture…", Key.Open)
        self.paste = make("&Paste a picture", Key.Paste)
        self.export = make("&Export results as CSV, JSON or HTML…", "Ctrl+E")
        self.save_matches = make("Save the &matches as a figure…", "Ctrl+Shift+S", icon="export")
        self.save_matches.setEnabled(False)
        self.save_inspector = make("&Save the inspector as a figure…", Key.Save, icon="export")
        self.quit = make("&Quit", "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

        self.search_with = make("&Search with this", "Return", "Enter")
        self.more = make("&More like this", "M", "+")
        self.less = make("&Less like this", "L", "-")
        self.same_day = make("Pictures of the same &day", "D")
        self.find_original = make("Find the &original", "O")
        self.toggle_stack = make("Open or &close its stack", "C")
        self.preview = make("O&pen", "Space")
        self.workbench = make("Open in the &workbench", "Ctrl+I")
        self.view_outside = make("Open in the system &viewer", "Ctrl+Return")
        self.show_in_folder = make("Show in &folder", "Ctrl+Shift+Return")
        self.pick = make("Add to pic&ks", "P")
        self.export_pictures = make("E&xport pictures…", "Ctrl+Shift+E")
        self.copy_path = make("Copy pa&th", Key.Copy)
        # Ctrl+Backspace is Cmd+Delete on a Mac, as in the Finder.
        self.trash = make("Move to the t&rash…", "Del", "Ctrl+Backspace")
        self.undo_trash = make("&Undo the move to the trash", "Ctrl+Z")
        self.undo_trash.setEnabled(False)
        # These keys mean something else in a text field or on a button.
        self._in_views = [self.search_with, self.more, self.less, self.same_day]
        self._in_views += [self.find_original, self.preview, self.copy_path, self.trash]
        self._in_views += [self.pick, self.export_pictures]
        self._for_selection = [*self._in_views, self.view_outside, self.show_in_folder]
        self._in_views += [self.toggle_stack, self.undo_trash]
        for action in self._in_views:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

        self.back = make("&Back", Key.Back, icon="back")
        self.forward = make("&Forward", Key.Forward, icon="forward")
        self.find = make("Go to the search bo&x", Key.Find, "/")
        self.meaning = make("Search by &words…")
        self.text = make("&Text in pictures…")
        self.next_color = make("&Next color", "Ctrl+K")
        self.previous_color = make("&Previous color", "Ctrl+Shift+K")
        self.clear_examples = make("Clear &likes and dislikes", "Ctrl+Shift+M")
        self.method_settings = make("Method &settings", "Ctrl+,", icon="settings")
        self.method_settings.setCheckable(True)

        self.inspector = make("Show the i&nspector", "I")
        self.inspector.setCheckable(True)
        self.overlays = make("Show &rings and bars", "Ctrl+G")
        self.overlays.setCheckable(True)
        self.stack_copies = make("Show &stacks", "Ctrl+Shift+G")
        self.stack_copies.setCheckable(True)
        self.stack_copies.setIconText("One card for copies, and in the Library also for a burst or an edit")
        self.larger = make("&Larger thumbnails", Key.ZoomIn, "Ctrl+=")
        self.smaller = make("S&maller thumbnails", Key.ZoomOut)
        self.themes = self.choices([("Follow the &system", ""), ("&Light", ""), ("&Dark", "")])

        self.rescan = make("&Rescan all folders", Key.Refresh)
        self.failures = make("Files &not read…")
        self.storage = make("&Storage…")
        self.samples = make("Try the sample &pictures")
        self.help = make("What the &rings and bars mean", "F1", icon="help")
        self.about = make("&About CDE Browser")
        self.about.setMenuRole(QAction.MenuRole.AboutRole)
        self.menus = self._fill_menus()
        selection.changed.connect(self._enable)
        self._enable()

    def add(self, menu: MenuName, text: str, run: Callable[[], object], *keys: Shortcut) -> QAction:
        """A feature's own command, at the end of a menu. Its keys work in the whole window."""
        action = self._make(text, *keys)
        action.triggered.connect(lambda: run())
        if menu == "File":
            self.menus[menu].insertAction(self.quit, action)
        else:
            self.menus[menu].addAction(action)
        return action

    def equip(self, view: QWidget) -> None:
        """Give a view of pictures the keys and the context menu that act on the selection."""
        view.addActions([*self._in_views, self.workbench])
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(partial(self._pop_up, view))

    def _pop_up(self, view: QWidget, point: QPoint) -> None:
        area = view.viewport() if isinstance(view, QAbstractScrollArea) else view
        self.menus["Picture"].popup(area.mapToGlobal(point))

    def _enable(self) -> None:
        for action in self._for_selection:
            action.setEnabled(bool(self._selection.count))

    def _fill_menus(self) -> dict[MenuName, QMenu]:
        sections: dict[MenuName, list[list[QAction]]] = {
            "File": [
                [self.add_folder, self.check_card, self.open_picture, self.paste],
                [self.export, self.save_matches, self.save_inspector],
                [self.quit],
            ],
            "Picture": [
                [self.search_with, self.more, self.less, self.same_day, self.find_original],
                [self.preview, self.workbench, self.toggle_stack, self.view_outside, self.show_in_folder],
                [self.pick, self.export_pictures, self.copy_path],
                [self.trash, self.undo_trash],
            ],
            "Search": [
                [self.find, self.back, self.forward],
                [self.next_color, self.previous_color, self.clear_examples, self.method_settings],
                [self.meaning, self.text],
            ],
            "View": [[self.inspector, self.overlays, self.stack_copies, self.larger, self.smaller]],
            "Library": [[self.rescan, self.failures, self.storage, self.samples]],
            "Help": [[self.help, self.about]],
        }
        menus = {
            name: _fill(self._window.menuBar().addMenu(f"&{name}"), *sections[name]) for name in sections
        }
        menus["View"].addMenu("&Theme").addActions(self.themes)
        return menus

    def _make(self, text: str, *shortcuts: Shortcut, icon: str = "") -> QAction:
        action = QAction(text, self._window)
        keys = []
        for shortcut in shortcuts:
            if isinstance(shortcut, str):
                keys.append(QKeySequence(shortcut))
            else:
                keys += QKeySequence.keyBindings(shortcut)
        action.setShortcuts(list(dict.fromkeys(keys)))
        if icon:
            action.setIcon(theme.icon(icon))
            action.setIconVisibleInMenu(False)
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tooltip(f"{action.iconText().rstrip('…')} ({shown})"))
        return action

    def choices(self, entries: list[tuple[str, str]]) -> list[QAction]:
        """Commands of which one is checked. An entry is a text, and a shortcut that may be empty."""
        group = QActionGroup(self._window)
        for text, shortcut in entries:
            action = self._make(text, shortcut) if shortcut else self._make(text)
            action.setCheckable(True)
            group.addAction(action)
        return group.actions()


def _fill(menu: QMenu, *sections: list[QAction]) -> QMenu:
    for section in sections:
        menu.addActions(section)
        menu.addSeparator()
    return menu
