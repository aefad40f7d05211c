"""The sidebar's library section: the folder tree and what can be done to a folder."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from cdebrowser.gui.library.tree import FolderTree
from cdebrowser.gui.state.indexing import Indexing
from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, menu_button, row
from cdebrowser.library.wording import plural


class LibrarySection(QWidget):
    failures_requested = Signal()

    def __init__(self, indexing: Indexing) -> None:
        super().__init__()
        self._indexing = indexing
        self._snapshot: Snapshot | None = None
        self.tree = FolderTree(indexing.samples)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._pop_up)
        self.menu = QMenu("Selected &folder", self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.failures_button = button("", self.failures_requested.emit, "quiet", "See why, and try again")
        self.failures_button.hide()
        heading = row(label("Library", "heading"), STRETCH, menu_button("more", "Folder actions", self.menu))
        self.setLayout(column(heading, self.tree, self.failures_button, gap=theme.TIGHT))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.tree.show_snapshot(snapshot)
        self.failures_button.setText(f"{plural(len(snapshot.failures), 'file')} not read…")
        self.failures_button.setVisible(bool(snapshot.failures))

    def _pop_up(self, point: QPoint) -> None:
        self.menu.popup(self.tree.viewport().mapToGlobal(point))

    def _fill_menu(self) -> None:
        self.menu.clear()
        folder, snapshot = self.tree.folder, self._snapshot
        if not (folder and snapshot):
            self.menu.addAction("&Rescan all folders", self._indexing.rescan)
            self.menu.addAction("Select a folder to remove or exclude it").setEnabled(False)
        elif folder in snapshot.excluded:
            self.menu.addAction("&Include again", lambda: self._indexing.include(folder))
        else:
            self.menu.addAction("&Rescan", lambda: self._indexing.rescan([folder]))
            if folder in snapshot.offline and folder in snapshot.added:
                self.menu.addAction("&Locate…", lambda: self._locate(folder))
            if folder in snapshot.offline:
                self.menu.addAction("&Forget its pictures", lambda: self._indexing.forget(folder))
            if folder in snapshot.added:
                self.menu.addAction("Re&move…", lambda: self._drop(folder, "Remove", self._indexing.remove))
            else:
                self.menu.addAction(
                    "E&xclude…", lambda: self._drop(folder, "Exclude", self._indexing.exclude)
                )

    def _locate(self, folder: Path) -> None:
        if moved_to := dialogs.choose_folder(self, f"Where is “{self.tree.name_of(folder)}” now?"):
            self.tree.choose(None)
            self._indexing.relocate(folder, moved_to)

    def _drop(self, folder: Path, verb: str, change: Callable[[Path], None]) -> None:
        question = f"{verb} “{self.tree.name_of(folder)}” from the library?"
        consequence = "Its thumbnails leave the cache. The photos themselves are not touched."
        if dialogs.confirm(self, question, consequence, verb):
            self.tree.choose(None)
            change(folder)
