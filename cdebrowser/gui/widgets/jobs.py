"""Work off the GUI thread.

Connect these signals to bound methods of QObjects only: a lambda would run in the worker's thread.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QThread, Signal

from cdebrowser.crash_log import message_for
from cdebrowser.errors import CanceledError, Error
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.locations import locate
from cdebrowser.progress import Progress, Task

T = TypeVar("T")
_PROGRESS_SECONDS = 0.1
_NICENESS = 5
# As much as Python's main thread has on any system. macOS would give 512 KB, which deep imports overflow.
_STACK_BYTES = 16 * 2**20


class FailureEvent(QEvent):
    """Sent to the window when a job fails. The window shows the message and returns True."""

    _TYPE = QEvent.Type(QEvent.registerEventType())

    def __init__(self, message: str) -> None:
        super().__init__(self._TYPE)
        self.message = message


class Jobs(QObject, Generic[T]):
    """Runs jobs on a thread, one at a time. A job is a function that gets a Task.

    Use `start` where only the newest answer matters, and `queue` where every job does. A failure becomes
    a notice in the window, unless the owner passes `show_failure` to show it in a better place.
    A canceled job delivers nothing. The window ends the jobs of all its descendants when it closes.
    """

    succeeded = TypedSignal[T]()
    failed = Signal(str)  # for an owner that has to tidy up; the user has been told
    progressed = TypedSignal[Progress]()  # at most ten times a second
    busy_changed = Signal(bool)

    def __init__(
        self,
        parent: QObject,
        *,
        show_failure: Callable[[str], object] | None = None,
        low_priority: bool = False,
        finish_at_close: bool = False,  # for small writes of what the user decided
        saves_files: bool = False,  # for the user, who is asked before closing ends that
    ) -> None:
        super().__init__(parent)
        self.saves_files = saves_files
        self._finish_at_close = finish_at_close
        self._worker = _Worker(self, low_priority)
        self._worker.progressed.connect(self._forward_progress)
        self._worker.finished.connect(self._deliver)
        self.failed.connect(show_failure or self._tell_window)
        self._queued: deque[Callable[[Task], T]] = deque()
        self._newest: Callable[[Task], T] | None = None
        self._replaceable = False  # whether the running job came from `start`
        self._closed = False

    @property
    def busy(self) -> bool:
        return self._worker.job is not None

    @property
    def task(self) -> Task:
        """The running job's handle, to pause or resume it."""
        return self._worker.task

    def start(self, job: Callable[[Task], T], *, interrupt: bool = True) -> None:
        """The newest wins: `job` replaces any that was started before it, and runs after those queued.

        With `interrupt` off, a running job first ends and delivers its result.
        """
        if interrupt and self._replaceable:
            self.task.cancel()
        self._newest = job
        self._wake()

    def queue(self, job: Callable[[Task], T]) -> None:
        """`job` runs in its turn, and no other replaces it."""
        self._queued.append(job)
        self._wake()

    def cancel(self) -> None:
        """Cancel the running job, and a started one that waits. Queued jobs keep their turn."""
        self._newest = None
        self.task.cancel()

    def close(self) -> None:
        """Take no more jobs, and cancel what is left unless it has to finish."""
        self._closed = True
        if self._finish_at_close:
            self._worker.wait()
            while self._queued:
                self._worker.begin(self._queued.popleft())
                self._worker.wait()
        self.cancel()

    def shut_down(self) -> None:
        """Close, and wait for the thread. An owner that is destroyed before the window calls this."""
        self.close()
        self.wait()

    def wait(self) -> None:
        """Block until the running job has ended. Any thread but its own may call this."""
        self._worker.wait()

    def _wake(self) -> None:
        if not self.busy and self._begin_next():
            self.busy_changed.emit(True)

    def _begin_next(self) -> bool:
        if self._closed:
            return False
        self._replaceable = not self._queued
        if self._queued:
            self._worker.begin(self._queued.popleft())
        elif self._newest:
            job, self._newest = self._newest, None
            self._worker.begin(job)
        return self.busy

    def _forward_progress(self, progress: Progress) -> None:
        if self.busy and not self.task.canceled:
            self.progressed.emit(progress)

    def _deliver(self) -> None:
        worker = self._worker
        worker.wait()
        canceled, result, message = worker.task.canceled, worker.result, worker.message
        worker.job = worker.result = worker.message = None
        if self._closed:
            return
        if not self._begin_next():
            self.busy_changed.emit(False)
        if canceled:
            return
        if message is None:
            self.succeeded.emit(result)
        else:
            self.failed.emit(message)

    def _tell_window(self, message: str) -> None:
        window: QObject = self
        while parent := window.parent():
            window = parent
        if not QCoreApplication.sendEvent(window, FailureEvent(message)):
            raise Error(message)  # outside the main window, the application's hook for errors shows it


class _Worker(QThread):
    progressed = TypedSignal[Progress]()

    def __init__(self, parent: QObject, low_priority: bool) -> None:
        super().__init__(parent)
        self.setStackSize(_STACK_BYTES)
        self._low_priority = low_priority
        self.job: Callable[[Task], object] | None = None
        self.task = Task()
        self.result: Any = None
        self.message: str | None = None
        self._next_report = 0.0

    def begin(self, job: Callable[[Task], object]) -> None:
        self.job, self.task = job, Task(self._report)
        # A job that ends at once should not flash a progress bar.
        self._next_report = time.monotonic() + _PROGRESS_SECONDS
        self.start()

    def run(self) -> None:
        assert self.job
        if self._low_priority and sys.platform == "linux":
            # Only there is it the thread's own, and passed on to the threads and processes that it starts.
            os.nice(_NICENESS)
        try:
            self.result = self.job(self.task)
        except CanceledError:
            self.task.cancel()
        except Exception as error:
            self.message = message_for(error, locate())

    def _report(self, progress: Progress) -> None:
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            self.progressed.emit(progress)
