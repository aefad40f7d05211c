"""Every command of the window, declared once with its shortcut, and the menus that list them."""

from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import tooltip

Key = QKeySequence.StandardKey
Shortcut: TypeAlias = str | QKeySequence.StandardKey

MODES = ("Picture", "Part", "Colors", "Sketch")
TABS = ("Search", "Compare", "Duplicates", "Evaluate")
THEMES = ("system", "light", "dark")


class Actions:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        make = self._make
        self.add_folder = make("&Add folder…", "Ctrl+Shift+O", icon="add")
        self.open_picture = make("&Open a picture…", Key.Open)
        self.paste = make("&Paste a picture", Key.Paste)
        self.copy_files = make("&Copy to a folder…", "Ctrl+Shift+C")
        self.copy_results = make("Copy all &results to a folder…")
        self.export = make("&Export results as CSV, JSON or HTML…", "Ctrl+E")
        self.save_inspector = make("&Save the inspector as PNG or SVG…", Key.Save, icon="export")
        self.quit = make("&Quit", "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

        self.search_with = make("&Search with this", "Return", "Enter")
        self.more = make("&More like this", "M", "+")
        self.less = make("&Less like this", "L", "-")
        self.preview = make("&Preview", "Space")
        self.view_outside = make("Open in the system &viewer", "Ctrl+Return")
        self.show_in_folder = make("Show in &folder", "Ctrl+Shift+Return")
        self.copy_path = make("Copy pa&th", Key.Copy)
        # These keys mean something else in a text field or on a button.
        self.in_grids = [self.search_with, self.more, self.less, self.preview, self.copy_path]
        for action in self.in_grids:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

        self.back = make("&Back", Key.Back, icon="back")
        self.forward = make("&Forward", Key.Forward, icon="forward")
        self.browse = make("Browse the &library", "Ctrl+L", icon="grid")
        self.modes = self._choices([(f"By {name.lower()}", f"Alt+{n}") for n, name in enumerate(MODES, 1)])
        self.next_color = make("&Next color", "Ctrl+K")
        self.previous_color = make("&Previous color", "Ctrl+Shift+K")
        self.clear_marks = make("Clear &marks", "Ctrl+Shift+M")
        self.method_settings = make("Method &settings…", "Ctrl+,", icon="settings")

        self.tabs = self._choices([(name, f"Ctrl+{n}") for n, name in enumerate(TABS, 1)])
        self.overlays = make("Show &rings and overlays", "Ctrl+G")
        self.overlays.setCheckable(True)
        self.larger = make("&Larger thumbnails", Key.ZoomIn, "Ctrl+=")
        self.smaller = make("S&maller thumbnails", Key.ZoomOut)
        self.enlarge = make("Enlarge the &inspector", "Ctrl+I", icon="enlarge")
        self.themes = self._choices([("Follow the &system", ""), ("&Light", ""), ("&Dark", "")])

        self.rescan = make("&Rescan all folders", Key.Refresh)
        self.failures = make("Files &not read…")
        self.storage = make("&Storage…")
        self.samples = make("Try the sample &pictures")
        self.help = make("What the &rings and bars mean", "F1", icon="help")
        self.about = make("&About CDE Browser")
        self.about.setMenuRole(QAction.MenuRole.AboutRole)

    def fill_menus(self, bar: QMenuBar, folder_menu: QMenu) -> None:
        taking = [self.copy_files, self.copy_results, self.export, self.save_inspector]
        _fill(bar.addMenu("&File"), [self.add_folder, self.open_picture, self.paste], taking, [self.quit])
        self.fill_picture_menu(bar.addMenu("&Picture"))
        colors = [self.next_color, self.previous_color, self.clear_marks, self.method_settings]
        _fill(bar.addMenu("&Search"), [self.back, self.forward, self.browse], self.modes, colors)
        view = _fill(
            bar.addMenu("&View"), self.tabs, [self.overlays, self.larger, self.smaller, self.enlarge]
        )
        view.addMenu("&Theme").addActions(self.themes)
        library = _fill(bar.addMenu("&Library"), [self.rescan, self.failures, self.storage, self.samples])
        library.insertMenu(self.failures, folder_menu)
        _fill(bar.addMenu("&Help"), [self.help, self.about])

    def fill_picture_menu(self, menu: QMenu) -> QMenu:
        showing = [self.preview, self.view_outside, self.show_in_folder]
        return _fill(
            menu, [self.search_with, self.more, self.less], showing, [self.copy_path, self.copy_files]
        )

    def _make(self, text: str, *shortcuts: Shortcut, icon: str = "") -> QAction:
        action = QAction(text, self._window)
        keys = [
            key
            for one in shortcuts
            for key in ([QKeySequence(one)] if isinstance(one, str) else QKeySequence.keyBindings(one))
        ]
        action.setShortcuts(list(dict.fromkeys(keys)))
        if icon:
            action.setIcon(theme.icon(icon))
            action.setIconVisibleInMenu(False)
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(tooltip(f"{action.iconText().rstrip('…')} ({shown})"))
        return action

    def _choices(self, entries: list[tuple[str, str]]) -> list[QAction]:
        group = QActionGroup(self._window)
        for text, shortcut in entries:
            group.addAction(self._make(text, *filter(None, [shortcut]))).setCheckable(True)
        return group.actions()


def _fill(menu: QMenu, *sections: list[QAction]) -> QMenu:
    for section in sections:
        menu.addActions(section)
        menu.addSeparator()
    return menu
