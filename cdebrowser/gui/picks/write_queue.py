"""Small writes of what the user decided: off the GUI thread, in order, and not lost at closing."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from cdebrowser.errors import Error
from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.progress import Task

T = TypeVar("T")


class WriteQueue(QObject, Generic[T]):
    done = TypedSignal[T]()  # each write's result; a failure becomes a notice
    failed = Signal()

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Callable[[], T]] = deque()
        self._runner: Runner[T] = Runner(self)
        self._runner.succeeded.connect(self.done)
        self._runner.failed.connect(context.notices.say)
        self._runner.failed.connect(self.failed)
        self._runner.busy_changed.connect(self._start_next)
        context.preferences.saving.connect(self._flush)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def add(self, write: Callable[[], T]) -> None:
        self._waiting.append(write)
        self._start_next()

    def _start_next(self) -> None:
        if self._waiting and not self._runner.busy:
            self._runner.start(self._write_first)

    def _write_first(self, task: Task) -> T:
        return self._waiting.popleft()()

    def _flush(self) -> None:
        self._runner.shut_down()
        while self._waiting:
            with suppress(Error):  # a full disk must not keep the window from closing
                self._waiting.popleft()()
