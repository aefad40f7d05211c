"""Where the window speaks: the notices under the page, and the status bar at its foot."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QSlider

from cdebrowser.gui.state.library_controller import LibraryController, Snapshot
from cdebrowser.gui.state.messages import Notice, Notices, Status, WatchedWork
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    icon_button,
    label,
    row,
    surface,
)
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.page import Page, PictureView
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.library.folders import Question, Rule
from cdebrowser.library.folders.service import question_text

_READING_SECONDS = 4
_MOST_FAILURES = 3
_FLASH_SECONDS = 6
_NO = {
    Rule.EXCLUDED: "No, include it",
    Rule.PROTECTED: "No, stop protecting it",
    Rule.PREFERRED: "No, stop preferring it",
}


class NoticeBar(QFrame):
    def __init__(self, notices: Notices, *, narrow: bool = False) -> None:
        """A `narrow` one fits the sidebar."""
        super().__init__()
        self.setProperty("surface", "notice")
        self._remedy: Callable[[], object] | None = None
        self._stays, self._since = False, 0.0
        self._failures: deque[str] = deque(maxlen=_MOST_FAILURES)  # those that are on show
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy_button = button("", self._apply)
        dismiss = icon_button("close", "Dismiss", self.hide)
        if narrow:
            self.setLayout(column(self.text, row(self.remedy_button, STRETCH, dismiss), margin=theme.GAP))
        else:
            line = row(theme.TIGHT, self.text, self.remedy_button, dismiss, margin=6)
            line.setStretch(1, 1)
            self.setLayout(line)
        self.hide()
        notices.posted.connect(self._show)
        notices.withdrawn.connect(self.hide)

    def _show(self, notice: Notice) -> None:
        self._remedy, self._stays, self._since = notice.remedy, notice.stays, time.monotonic()
        if self.isHidden():
            self._failures.clear()
        earlier = [text for text in self._failures if text != notice.text]
        if notice.failure and notice.text not in self._failures:
            self._failures.append(notice.text)
        self.text.setText("\n".join([*earlier, notice.text]))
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


class FolderQuestionBar(QFrame):
    """Asks whether a new folder is one with a rule that went missing. It stays until it is answered."""

    def __init__(self, controller: LibraryController) -> None:
        super().__init__()
        self.setProperty("surface", "notice")
        self._indexing = controller.indexing
        self._question: Question | None = None
        self.text = label(wrap=True)
        self.yes = button("", lambda: self._answer(is_the_same=True))
        self.no = button("", lambda: self._answer(is_the_same=False))
        line = row(theme.TIGHT, self.text, self.yes, self.no, margin=6)
        line.setStretch(1, 1)
        self.setLayout(line)
        self.hide()
        controller.changed.connect(self._show)

    def _show(self, snapshot: Snapshot) -> None:
        question = next(iter(snapshot.questions), None)
        if question == self._question:
            return
        self._question = question
        self.setVisible(question is not None)
        if question:
            self.text.setText(question_text(question))
            self.yes.setText(f"Yes, keep it {question.rule}")
            self.no.setText(_NO[question.rule])
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.text.text()))

    def _answer(self, *, is_the_same: bool) -> None:
        if self._question:
            self._indexing.answer(self._question, is_the_same=is_the_same)


class StatusBar(QFrame):
    def __init__(self, status: Status) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # it never widens the window
        self._view: PictureView | None = None
        self.lines: dict[Jobs[Any], ProgressLine] = {}
        self._standing = ""
        self.text = ElidedLabel("muted")
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setAccessibleName("Thumbnail size")
        self.size_slider.setFixedWidth(110)
        self.size_slider.setSingleStep(10)
        self.size_slider.setPageStep(30)
        self.size_slider.valueChanged.connect(self._resize_cells)
        self._sizing = surface(row(label("Size", "muted"), self.size_slider))
        self._row = row(self.text, STRETCH, self._sizing, gap=theme.MARGIN)
        self._row.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.setLayout(self._row)
        self._flash = QTimer(self, singleShot=True, interval=1000 * _FLASH_SECONDS)
        self._flash.timeout.connect(self._show_standing)
        status.flashed.connect(self._show_briefly)
        status.work_added.connect(self._add_progress)

    def show_page(self, page: Page) -> None:
        self._standing, self._view = page.status, page.view
        if not self._flash.isActive():
            self._show_standing()
        widths = self._view.cell_width_range if self._view else None
        self._sizing.setVisible(bool(widths))
        if self._view and widths:
            with QSignalBlocker(self.size_slider):
                self.size_slider.setRange(*widths)
                self.size_slider.setValue(self._view.cell_width)

    def step_size(self, steps: int) -> None:
        self.size_slider.setValue(self.size_slider.value() + steps * self.size_slider.pageStep())

    def _add_progress(self, work: WatchedWork) -> None:
        self.lines[work.jobs] = line = ProgressLine(
            work.jobs, pausable=work.pausable, in_percent=work.in_percent
        )
        self._row.insertWidget(2, line)  # to the left, so that the buttons of indexing never move
        line.cancel_button.setVisible(work.cancelable)
        if work.on_cancel:
            line.canceled.connect(work.on_cancel)

    def _show_briefly(self, text: str) -> None:
        self.text.show_text(text)
        self._flash.start()

    def _show_standing(self) -> None:
        self.text.show_text(self._standing)

    def _resize_cells(self, width: int) -> None:
        if self._view and self._view.cell_width_range:
            self._view.set_cell_width(width)
