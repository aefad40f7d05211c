"""How long work reports its progress and is paused or canceled."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from cdebrowser.errors import CanceledError


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int  # 0 while unknown


class Task:
    """The handle that a caller passes into long work, and may use from any thread."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self._on_progress = on_progress
        self._canceled = threading.Event()
        self._running = threading.Event()
        self._running.set()

    @property
    def canceled(self) -> bool:
        return self._canceled.is_set()

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    def cancel(self) -> None:
        self._canceled.set()
        self._running.set()

    def pause(self) -> None:
        if not self.canceled:
            self._running.clear()

    def resume(self) -> None:
        self._running.set()

    def check(self) -> None:
        """Wait here while paused; raise `CanceledError` once canceled."""
        self._running.wait()
        if self.canceled:
            raise CanceledError

    def report(self, stage: str, done: int, total: int) -> None:
        """Tell the caller how far the work is, then `check`."""
        if self._on_progress:
            self._on_progress(Progress(stage, done, total))
        self.check()
