"""The tab's background work on the library: searching, noticing changes and storing marks."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.core.arrays import Ints
from cdebrowser.engine.duplicates import Strictness
from cdebrowser.errors import Error
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.duplicates.groups import Group, Mark
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.library import Library
from cdebrowser.progress import Task


@dataclass(frozen=True, eq=False)
class Findings:
    groups: list[Group]
    searched: Ints  # one number for each file and its content
    has_marks: bool


class Finder(QObject):
    outdated = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._writes: deque[Callable[[], None]] = deque()
        self._search_after_writes: Callable[[Task], Findings] | None = None
        self.searching, self.writing, self._checking = Runner(self), Runner(self), Runner(self)
        self.writing.busy_changed.connect(self._start_waiting_search)
        self._checking.succeeded.connect(self._pass_on)

    @property
    def busy(self) -> bool:
        return self.searching.busy or self.writing.busy or self._checking.busy

    def search(self, folder: Path | None, strictness: Strictness) -> None:
        """The `Findings` come from `searching`."""
        self._checking.cancel()
        self.searching.cancel()
        self._search_after_writes = partial(self._find, folder, strictness)
        self._start_waiting_search(self.writing.busy)

    def check(self, folder: Path | None, searched: Ints, trashed: int) -> None:
        """Signals `outdated` if the files differ from those searched by more than the trashed ones."""

        def differs(task: Task) -> bool:
            now = self._files(folder)
            return len(now) < len(searched) - trashed or not np.isin(now, searched).all()

        self._checking.start(differs)

    def mark(self, marks: list[Mark]) -> None:
        self._write(partial(self._library.user_data.mark_not_duplicates, marks))

    def unmark(self, marks: list[Mark] | None = None) -> None:
        """Take back these marks, or all."""
        data = self._library.user_data
        self._write(lambda: data.unmark_not_duplicates(data.not_duplicates() if marks is None else marks))

    def shut_down(self) -> None:
        for runner in (self.searching, self.writing, self._checking):
            runner.shut_down()
        with suppress(Error):
            self._drain(Task())  # a mark made at the last moment

    def _write(self, write: Callable[[], None]) -> None:
        self._writes.append(write)
        self.writing.start(self._drain, interrupt=False)

    def _drain(self, task: Task) -> None:
        while self._writes:
            self._writes.popleft()()

    def _start_waiting_search(self, writing: bool) -> None:
        if not writing and (search := self._search_after_writes):
            self._search_after_writes = None
            self.searching.start(search)

    def _pass_on(self, differs: bool) -> None:
        if differs:
            self.outdated.emit()

    def _files(self, folder: Path | None) -> Ints:
        selection = self._library.searcher.catalog().select(Scope.within(folder))
        return selection.files.astype(np.int64) << 32 | selection.pictures

    def _find(self, folder: Path | None, strictness: Strictness, task: Task) -> Findings:
        searched = self._files(folder)
        groups = (
            self._library.duplicate_groups(folder, strictness=strictness, task=task) if len(searched) else []
        )
        return Findings(groups, searched, bool(self._library.user_data.not_duplicates()))
