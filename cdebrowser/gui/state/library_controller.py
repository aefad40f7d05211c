"""Keeps the library up to date while the window is open, and tells the user what came of it."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cdebrowser.gui.library.failures import FailuresDialog
from cdebrowser.gui.library.sidebar import LibrarySection
from cdebrowser.gui.library.storage import StorageDialog
from cdebrowser.gui.shell.actions import Actions
from cdebrowser.gui.shell.notices import Notices
from cdebrowser.gui.state.change_monitor import ChangeMonitor
from cdebrowser.gui.state.indexing import Indexing
from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.library.indexing.report import Report
from cdebrowser.library.library import Library


class LibraryController(QObject):
    changed = Signal(object)  # Snapshot
    scanned = Signal(str)  # a scan changed something: a summary of it
    scope_changed = Signal(object)  # a Path, or None
    show_requested = Signal(object)  # a Path, for the file manager

    def __init__(self, library: Library, actions: Actions, notices: Notices, window: QWidget) -> None:
        super().__init__(window)
        self._library, self._notices, self._window = library, notices, window
        self._to_choose: Path | None = None
        self.failures: FailuresDialog | None = None
        self.storage: StorageDialog | None = None
        self.indexing, self.change_monitor = Indexing(library, self), ChangeMonitor(library, self)
        self.section = LibrarySection(self.indexing)
        self.indexing.refused.connect(notices.say)
        self.indexing.folder_added.connect(self._added)
        self.indexing.runner.succeeded.connect(self._finished)
        self.change_monitor.changed.connect(self._show)
        self.change_monitor.stale.connect(self.indexing.rescan)
        self.change_monitor.failed.connect(notices.say)
        self.change_monitor.cache_lost.connect(self._rebuild)
        self.section.tree.folder_chosen.connect(self.change_monitor.set_scope)
        self.section.tree.folder_chosen.connect(self.scope_changed)
        self.section.failures_requested.connect(self._open_failures)
        actions.rescan.triggered.connect(lambda: self.indexing.rescan())
        actions.samples.triggered.connect(self.indexing.add_samples)
        actions.failures.triggered.connect(self._open_failures)
        actions.storage.triggered.connect(self._open_storage)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.change_monitor.snapshot

    @property
    def added(self) -> list[Path]:
        return self.snapshot.added if self.snapshot else []

    def start(self) -> None:
        self.change_monitor.look()
        self.indexing.resume_library()

    def narrow_to(self, folder: Path) -> None:
        """Select a folder in the tree, as soon as it is there."""
        self._to_choose = None if self.section.tree.choose(folder) else folder

    def stop_indexing(self) -> None:
        self.indexing.give_up()
        self._notices.offer(
            "Indexing was canceled. What was indexed can be searched.", "Go on", self.indexing.rescan
        )

    def _added(self, folder: Path) -> None:
        # The samples are to be tried by themselves, even beside a real library.
        if folder == self.indexing.samples and set(self.added) - {folder}:
            self.narrow_to(folder)
        elif folder != self._to_choose:
            self.section.tree.choose(None)
        self.change_monitor.look()

    def _finished(self, report: Report | None) -> None:
        self.change_monitor.look()
        self.change_monitor.renew_watches()
        counts = (
            {"indexed": report.indexed, "moved": report.moved, "removed": report.removed} if report else {}
        )
        if summary := ", ".join(f"{count:,} {verb}" for verb, count in counts.items() if count):
            self.scanned.emit(f"The library is up to date: {summary}")

    def _show(self, snapshot: Snapshot) -> None:
        self.section.show_snapshot(snapshot)
        if self._to_choose:
            self.narrow_to(self._to_choose)
        if self.failures:
            self.failures.show_failures(snapshot.failures)
        self.changed.emit(snapshot)

    def _rebuild(self, notice: str) -> None:
        self._notices.say(notice)
        self.indexing.rescan()

    def _open_failures(self) -> None:
        if not self.failures:
            self.failures = FailuresDialog(self._window)
            self.failures.retry_requested.connect(self.indexing.retry_failures)
            self.failures.show_requested.connect(self.show_requested)
        self.failures.show_failures(self.snapshot.failures if self.snapshot else [])
        self.failures.show()

    def _open_storage(self) -> None:
        self.storage = self.storage or StorageDialog(self._library, self._window)
        self.storage.show()
