"""A line across the window for what went wrong or needs a decision. It blocks nothing."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame

from cdebrowser.gui.state.messages import Notice, Notices
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import button, icon_button, label, row

_READING_SECONDS = 4


class NoticeBar(QFrame):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self.setProperty("surface", "notice")
        self._remedy: Callable[[], object] | None = None
        self._stays, self._since = False, 0.0
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", self._apply)
        line = row(
            theme.TIGHT, self.text, self.remedy_button, icon_button("close", "Dismiss", self.hide), margin=6
        )
        line.setStretch(1, 1)
        self.setLayout(line)
        self.hide()
        notices.posted.connect(self._show)

    def _show(self, notice: Notice) -> None:
        self._remedy, self._stays, self._since = notice.remedy, notice.stays, time.monotonic()
        self.text.setText(notice.text)
        self.remedy_button.setText(notice.verb)
        self.remedy_button.setVisible(bool(notice.remedy))
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, notice.text))

    def dismiss_if_read(self) -> None:
        """The user has moved on."""
        if not self._stays and time.monotonic() > self._since + _READING_SECONDS:
            self.hide()

    def _apply(self) -> None:
        self.hide()
        if self._remedy:
            self._remedy()
