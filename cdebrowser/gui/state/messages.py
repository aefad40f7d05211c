"""What the window tells the user: notices across its top, and the status line at its foot."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.signals import TypedSignal


@dataclass(frozen=True)
class Notice:
    text: str
    verb: str = ""  # the label of the button that calls `remedy`
    remedy: Callable[[], object] | None = None
    stays: bool = False  # until it is answered; any other goes when the user moves on
    failure: bool = False  # of a background job; later notices appear below it, and not in its place


class Notices(QObject):
    """What went wrong, or needs a decision."""

    posted = TypedSignal[Notice]()
    withdrawn = Signal()

    def say(self, text: str) -> None:
        self.posted.emit(Notice(text))

    def report_failure(self, text: str) -> None:
        self.posted.emit(Notice(text, failure=True))

    def offer(self, text: str, verb: str, remedy: Callable[[], object], *, stays: bool = True) -> None:
        self.posted.emit(Notice(text, verb, remedy, stays))


@dataclass(frozen=True)
class WatchedWork:
    jobs: Jobs[Any]
    pausable: bool
    cancelable: bool
    in_percent: bool
    on_cancel: Callable[[], object] | None


class Status(QObject):
    flashed = TypedSignal[str]()
    work_added = TypedSignal[WatchedWork]()

    def flash(self, text: str) -> None:
        """Report for a few seconds what was just done."""
        self.flashed.emit(text)

    def add_progress(
        self,
        jobs: Jobs[Any],
        *,
        pausable: bool = False,
        cancelable: bool = True,
        in_percent: bool = False,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        """From now on, show the progress and time left whenever a job reports some."""
        self.work_added.emit(WatchedWork(jobs, pausable, cancelable, in_percent, on_cancel))
