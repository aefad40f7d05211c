"""Following the system's light or dark theme, or the user's choice."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication

from cdebrowser.gui.shell.actions import THEMES, Actions
from cdebrowser.gui.state.preferences import Preferences, Setting
from cdebrowser.gui.widgets import theme

THEME = Setting("theme", "system")


class Appearance(QObject):
    def __init__(self, actions: Actions, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._actions, self._preferences = actions, preferences
        self._dark: bool | None = None
        for name, action in zip(THEMES, actions.themes, strict=True):
            action.setChecked(name == preferences[THEME])
            action.triggered.connect(self._choose)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def _choose(self) -> None:
        self._preferences[THEME] = THEMES[[action.isChecked() for action in self._actions.themes].index(True)]
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = {"light": False, "dark": True}.get(self._preferences[THEME], system_is_dark)
        if dark != self._dark:
            self._dark = dark
            theme.apply(dark=dark)
