"""A line across the window for what went wrong or needs a decision. It blocks nothing."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import button, icon_button, label, row

_READING_SECONDS = 4


class Notices(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("surface", "notice")
        self._remedy: Callable[[], object] | None = None
        self._since = 0.0
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", self._apply)
        line = row(
            theme.TIGHT, self.text, self.remedy_button, icon_button("close", "Dismiss", self.hide), margin=6
        )
        line.setStretch(1, 1)
        self.setLayout(line)
        self.hide()

    def say(self, text: str) -> None:
        self.offer(text, "", None)

    def offer(self, text: str, verb: str, remedy: Callable[[], object] | None) -> None:
        self._remedy, self._since = remedy, time.monotonic()
        self.text.setText(text)
        self.remedy_button.setText(verb)
        self.remedy_button.setVisible(bool(remedy))
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def dismiss_if_read(self) -> None:
        """The user has moved on. An offer stays until it is answered."""
        if not self._remedy and time.monotonic() > self._since + _READING_SECONDS:
            self.hide()

    def _apply(self) -> None:
        self.hide()
        if self._remedy:
            self._remedy()
