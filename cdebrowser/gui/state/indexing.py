"""Changes to the library, one after another on a worker thread."""

from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from cdebrowser.errors import CanceledError, Error
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.signals import TypedSignal
from cdebrowser.library.indexing.report import Report
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

_Step: TypeAlias = Callable[[Task], Iterable[Path] | None]  # gives the folders that it left to be scanned


class Indexing(QObject):
    """A change of folders interrupts a running scan, which then goes on under the new folders."""

    refused = Signal(str)
    folder_added = TypedSignal[Path]()  # as it is named in the library

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._folders = library.folders
        self._steps: deque[_Step] = deque()
        self._unscanned: set[Path] = set()  # touched by the worker only
        self.samples = library.locations.cache / "samples"
        self.runner: Runner[Report | None] = Runner(self, low_priority=True)
        self.runner.failed.connect(self.refused)

    def add(self, folder: Path) -> None:
        def step(task: Task) -> list[Path]:
            path = self._folders.add(folder)
            self._drop_samples()
            self.folder_added.emit(path)
            return [path]

        self._queue(step)

    def add_samples(self) -> None:
        def step(task: Task) -> list[Path]:
            from cdebrowser.demo import draw_samples

            draw_samples(self.samples, task)
            self.folder_added.emit(self._folders.add(self.samples))
            return [self.samples]

        self._queue(step)

    def relocate(self, old: Path, new: Path) -> None:
        self.change(lambda task: self._folders.relocate(old, new, task))

    def remove(self, folder: Path) -> None:
        self._queue(lambda task: self._folders.remove(folder))

    def exclude(self, folder: Path) -> None:
        self._queue(lambda task: self._folders.exclude(folder))

    def include(self, folder: Path) -> None:
        self._queue(lambda task: self._folders.include(folder))
        self.rescan([folder])

    def forget(self, folder: Path) -> None:
        self._queue(lambda task: self._folders.forget(folder))

    def change(self, work: Callable[[Task], object]) -> None:
        """Any other change, in its turn. It is tried again if another interrupts it."""

        def step(task: Task) -> None:
            work(task)

        self._queue(step)

    def retry_failures(self) -> None:
        self._queue(lambda task: self._folders.retry_failures())
        self.rescan()

    def rescan(self, folders: list[Path] | None = None) -> None:
        """These folders, or all, once the running scan has ended."""
        self._queue(lambda task: folders or self._folders.added(), interrupt=False)

    def resume_library(self) -> None:
        """The scan at start."""
        self._queue(lambda task: self._drop_samples())
        self.rescan()

    def give_up(self) -> None:
        """After a cancel: a later change on disk must not start the canceled scan again."""
        self._steps.append(lambda task: self._unscanned.clear())

    def _drop_samples(self) -> None:
        """Samples would crowd the results of a real library."""
        added = self._folders.added()
        if self.samples in added and len(added) > 1:
            self._folders.remove(self.samples)

    def _queue(self, step: _Step, *, interrupt: bool = True) -> None:
        self._steps.append(step)
        self.runner.start(self._work, interrupt=interrupt)

    def _work(self, task: Task) -> Report | None:
        while self._steps:
            step = self._steps.popleft()
            try:
                self._unscanned.update(step(task) or ())
            except CanceledError:
                self._steps.appendleft(step)
                raise
            except Error as error:
                self.refused.emit(str(error))
        report = self._library.rescan(sorted(self._unscanned), task) if self._unscanned else None
        self._unscanned.clear()
        return report
