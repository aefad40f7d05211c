"""The progress of jobs in one line: count, time left, a bar, pause and cancel."""

import time
from collections import deque
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from cdebrowser.gui.widgets.controls import STRETCH, ElidedLabel, button, row
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.progress import Progress

_SHOWN_AFTER_MS = 300  # the line of quicker work would only flicker


class ProgressLine(QWidget):
    """Shows itself soon after a job's first report, and hides when no job is left."""

    canceled = Signal()

    def __init__(self, jobs: Jobs[Any], *, pausable: bool = False, in_percent: bool = False) -> None:
        super().__init__()
        self._jobs, self._in_percent = jobs, in_percent
        self._recent: deque[tuple[float, Progress]] = deque(maxlen=150)
        self.text = ElidedLabel("muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(90)
        self._bar.setAccessibleName("Progress")
        self.pause_button = button("Pause", self.toggle_pause, "quiet")
        self.cancel_button = button("Cancel", self.cancel, "quiet")
        self.setLayout(line := row(self.text, self._bar, self.pause_button, self.cancel_button))
        line.setStretchFactor(self.text, 1)
        self.pause_button.setVisible(pausable)
        self._appearing = QTimer(self, singleShot=True, interval=_SHOWN_AFTER_MS)
        self._appearing.timeout.connect(self.show)
        jobs.progressed.connect(self._show)
        jobs.busy_changed.connect(self._reset)
        self.hide()

    def centered(self) -> QHBoxLayout:
        """For a placeholder. Cancel stays in one place while the count grows."""
        self.text.setMinimumWidth(20 * self.fontMetrics().height())
        return row(STRETCH, self, STRETCH)

    def toggle_pause(self) -> None:
        task = self._jobs.task
        if task.paused:
            task.resume()
        else:
            task.pause()
        if self._recent:
            latest = self._recent[-1][1]
            self._recent.clear()
            self._show(latest)

    def cancel(self) -> None:
        self._jobs.cancel()
        self.canceled.emit()

    def _reset(self, busy: bool) -> None:
        self._recent.clear()
        self._appearing.stop()
        self.hide()

    def _show(self, progress: Progress) -> None:
        if self._recent:
            _, last = self._recent[-1]
            if progress.stage != last.stage or progress.done < last.done:
                self._recent.clear()
        self._recent.append((time.monotonic(), progress))
        paused = self._jobs.task.paused
        count = self._count(progress)
        parts = [f"{progress.stage}: {count}" if progress.done or progress.total else f"{progress.stage}…"]
        parts += ["paused"] if paused else self._time_left()
        self.text.setText(" · ".join(parts))
        self.pause_button.setText("Resume" if paused else "Pause")
        self._bar.setRange(0, 1000 if progress.total else 0)
        self._bar.setValue(1000 * progress.done // max(progress.total, 1))
        if self.isHidden() and not self._appearing.isActive():
            self._appearing.start()

    def _count(self, progress: Progress) -> str:
        if not progress.total:
            return f"{progress.done:,}"
        if self._in_percent:
            return f"{100 * progress.done // progress.total}%"
        return f"{progress.done:,} of {progress.total:,}"

    def _time_left(self) -> list[str]:
        (then, first), (now, last) = self._recent[0], self._recent[-1]
        if not last.total or last.done <= first.done or now - then < 0.5:
            return []
        return [f"{_wait_text((last.total - last.done) * (now - then) / (last.done - first.done))} left"]


def _wait_text(seconds: float) -> str:
    if seconds < 59:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
