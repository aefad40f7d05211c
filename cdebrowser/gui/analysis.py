"""Offering a slow analysis, running it in the background, pausing it, and removing its results."""

import time
from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QLayout

from cdebrowser.gui.context import Context
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.library.analysis import Analysis, Cores
from cdebrowser.library.disk.paths import printable
from cdebrowser.parallel import core_count
from cdebrowser.progress import Task

_ANNOUNCE_SECONDS = 5  # newly analyzed pictures are announced this often
_WIDTH_IN_CHARACTERS = 84


def _background_cores(context: Context) -> Cores:
    """All analyses share them, and one core is left for the window."""
    return Cores(max(1, core_count() - 1))


class AnalysisController(QObject):
    """Runs an analysis whenever it is on and indexing rests. The status bar has its progress and Pause.

    A subclass gives the words and the setting, and the window makes it at its start.
    """

    title: ClassVar[str]
    purpose: ClassVar[str]  # what it is good for
    privacy: ClassVar[str]  # what it stores, and where it runs
    finished: ClassVar[str]  # said when the last picture is done
    turned_off: ClassVar[Setting[bool]]

    enabled_changed = Signal(bool)
    analyzed = Signal()  # more pictures have a result

    def __init__(self, context: Context, analysis: Analysis) -> None:
        super().__init__(context)
        self._context, self.analysis = context, analysis
        self._indexing = context.library_controller.indexing.jobs
        self._cores = context.shared(_background_cores)
        self._next_announcement = 0.0
        self._scanned = False  # loading a model beside all else that a start does would stall the window
        self._dialog: AnalysisDialog | None = None
        self.enabled = False
        # Installing and removing. The analysis is off meanwhile.
        self.setup: Jobs[object] = Jobs(self, show_failure=self._report_setup_failure)
        self.setup.busy_changed.connect(self.refresh)
        self.running: Jobs[int] = Jobs(self, show_failure=self._report_run_failure, low_priority=True)
        self.running.progressed.connect(self._announce_progress)
        self.running.succeeded.connect(self._announce_end)
        self._indexing.busy_changed.connect(self._note_indexing)
        context.status.add_progress(self.setup)
        # Copies count once and a video for each moment, so a count would disagree with the Library's.
        context.status.add_progress(self.running, pausable=True, cancelable=False, in_percent=True)
        self.refresh()

    def offer(self) -> "AnalysisDialog":
        """Open the dialog in which the user turns it on or off."""
        self.refresh()
        self._dialog = self._dialog or self._make_dialog()
        self._dialog.show()
        return self._dialog

    def turn_on(self) -> None:
        self._context.preferences[self.turned_off] = False
        self.refresh()

    def turn_off(self) -> None:
        self._context.preferences[self.turned_off] = True
        self.refresh()

    def remove_results(self) -> None:
        self.setup.queue(self._remove_results)

    def refresh(self) -> None:
        """Look again whether it can run. A command may have fetched or removed its model."""
        wanted = not self._context.preferences[self.turned_off]
        enabled = wanted and not self.setup.busy and not self.analysis.unavailable()
        if enabled == self.enabled:
            return
        self.enabled = enabled
        self.analysis.set_in_background(enabled)
        if enabled:
            self._follow_indexing()
        else:
            self.running.cancel()
        self.enabled_changed.emit(enabled)

    def _make_dialog(self) -> "AnalysisDialog":
        return AnalysisDialog(self._context, self)

    def _note_indexing(self) -> None:
        self._scanned = True
        self._follow_indexing()

    def _follow_indexing(self) -> None:
        if self.enabled and self._scanned and not self._indexing.busy:
            self.running.start(self._run, interrupt=False)
        elif not self.running.task.paused:  # the user's pause outlasts a scan
            self.running.cancel()

    def _run(self, task: Task) -> int:
        return self.analysis.run(task, cores=self._cores)

    def _remove_results(self, task: Task) -> None:
        self.running.wait()  # a canceled run still stores what it has finished
        self.analysis.remove_results()

    def _announce_progress(self) -> None:
        if time.monotonic() >= self._next_announcement:
            self._next_announcement = time.monotonic() + _ANNOUNCE_SECONDS
            self.analyzed.emit()

    def _announce_end(self, added: int) -> None:
        if added:
            self._context.status.flash(self.finished)
            self.analyzed.emit()

    def _report_setup_failure(self, message: str) -> None:
        if self._dialog and self._dialog.isVisible():
            self._dialog.show_problem(message)
        else:
            self._context.notices.offer(message, f"{self.title}…", self.offer)

    def _report_run_failure(self, message: str) -> None:
        self.refresh()
        if self.enabled:
            self._context.notices.offer(message, "Try again", self._follow_indexing)
        else:
            message = f"“{self.title}” is off, because its model is damaged or was removed."
            self._context.notices.offer(message, f"{self.title}…", self.offer)


class AnalysisDialog(QDialog):
    """Closing it stops no work, which the status bar also shows."""

    def __init__(self, context: Context, controller: AnalysisController) -> None:
        super().__init__(context.window)
        self.setWindowTitle(controller.title)
        self._controller = controller
        self.state, self.problem = label(wrap=True), label(role="error", wrap=True)
        self.place = label(role="muted", wrap=True)
        self.on_button = button("Turn on", controller.turn_on, "primary")
        self.off_button = button("Turn off", controller.turn_off)
        self.results_button = button("Remove its results…", self._remove_results)
        self.close_button = button("", self.close)
        self._buttons = row(self.results_button, STRETCH, self.close_button, self.off_button, self.on_button)
        purpose, privacy = (
            label(controller.purpose, wrap=True),
            label(controller.privacy, "strong", wrap=True),
        )
        layout = column(label(controller.title, "title"), margin=2 * theme.MARGIN, gap=theme.MARGIN)
        for text in (purpose, self.state, privacy, self.place, self.problem):
            text.setFixedWidth(_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth())
            layout.addWidget(text)
        layout.addWidget(ProgressLine(controller.setup))
        layout.addLayout(self._buttons)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # it grows and shrinks with its state
        self.setLayout(layout)
        controller.enabled_changed.connect(self._follow_enabled)
        controller.setup.busy_changed.connect(self._show_state)

    def show(self) -> None:
        self._show_state()
        super().show()
        self.close_button.setFocus()  # a stray key must not turn it on

    def show_problem(self, message: str) -> None:
        self.problem.setText(printable(message))
        self.problem.show()

    def _follow_enabled(self, enabled: bool) -> None:
        self._show_state()
        if enabled:
            self.close()

    def _show_state(self) -> None:
        controller = self._controller
        idle, obstacle = not controller.setup.busy, controller.analysis.unavailable()
        if controller.enabled:
            self.state.setText("It is on. New pictures are read in the background.")
        else:
            self.state.setText(obstacle or "It is off. Turning it on needs no download.")
        self.place.hide()
        self.problem.hide()
        self.close_button.setText("Not now" if idle and obstacle else "Close")
        self.on_button.setVisible(idle and not controller.enabled and not obstacle)
        self.off_button.setVisible(controller.enabled)
        self.results_button.setVisible(idle and not controller.enabled and controller.analysis.has_results())

    def _remove_results(self) -> None:
        consequence = "If you turn it on again, every picture is read anew. Your photos and index are kept."
        if dialogs.confirm(self, "Remove its results?", consequence, "Remove"):
            self._controller.remove_results()
