"""The library's folders, with counts. The selected one is what the grid shows and searches cover."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from cdebrowser.gui.state.snapshot import Snapshot
from cdebrowser.gui.widgets.charts import RIGHT
from cdebrowser.gui.widgets.controls import tooltip
from cdebrowser.library.paths import printable


class _Item(QTreeWidgetItem):
    def __init__(self, folder: Path | None, name: str) -> None:
        super().__init__([printable(name)])
        self.folder = folder
        self.setTextAlignment(1, RIGHT)


class FolderTree(QTreeWidget):
    """Subfolders get their rows when their parent is opened."""

    folder_chosen = Signal(object)  # a Path, or None for all

    def __init__(self, samples: Path) -> None:
        super().__init__()
        self._samples = samples
        self._snapshot: Snapshot | None = None
        self.setAccessibleName("Library folders")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.header().setResizeContentsPrecision(50)
        self._everything = _Item(None, "All pictures")
        self.addTopLevelItem(self._everything)
        self.setCurrentItem(self._everything)
        self.itemExpanded.connect(self._fill)
        self.currentItemChanged.connect(self._announce)

    @property
    def folder(self) -> Path | None:
        item = self.currentItem()
        return item.folder if isinstance(item, _Item) else None

    def name_of(self, folder: Path) -> str:
        return "Sample pictures" if folder == self._samples else printable(folder.name or folder)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, before = snapshot, self.folder
        with QSignalBlocker(self):
            self._everything.setText(1, f"{snapshot.total:,}")
            self._match(self.invisibleRootItem(), snapshot.added, first=1)
            if self.folder != before:
                self.setCurrentItem(self._everything)
        if self.folder != before:
            self._announce()

    def choose(self, folder: Path | None) -> bool:
        """Select a folder. False if it has no row yet."""
        found = self._row_of(self.invisibleRootItem(), folder) if folder else self._everything
        if found:
            self.setCurrentItem(found)
        return bool(found)

    def _row_of(self, parent: QTreeWidgetItem, folder: Path) -> _Item | None:
        for item in _items_of(parent):
            if item.folder == folder:
                return item
            if item.folder and folder.is_relative_to(item.folder):
                item.setExpanded(True)
                if found := self._row_of(item, folder):
                    return found
        return None

    def _fill(self, item: _Item) -> None:
        if self._snapshot and item.folder:
            self._match(item, self._snapshot.children(item.folder))

    def _match(self, parent: QTreeWidgetItem, folders: list[Path], first: int = 0) -> None:
        """Make the rows under `parent` those of `folders`, keeping the ones that are there."""
        wanted = set(folders)
        present = {item.folder: item for item in _items_of(parent)[first:]}
        for folder, item in present.items():
            if folder not in wanted:
                parent.removeChild(item)
        for place, folder in enumerate(folders, first):
            if folder not in present:
                present[folder] = _Item(folder, self.name_of(folder))
                parent.insertChild(place, present[folder])
            self._label(present[folder], folder)

    def _label(self, item: _Item, folder: Path) -> None:
        assert self._snapshot
        snapshot, count = self._snapshot, f"{self._snapshot.count(folder):,}"
        if folder in snapshot.excluded:
            count, state = "excluded", "Left out of the library."
        elif snapshot.is_offline(folder):
            count, state = f"offline · {count}", "Not connected now. Its pictures can still be searched."
        else:
            state = ""
        if item.text(1) != count:
            item.setText(1, count)
            item.setToolTip(0, tooltip(folder, state) if state else tooltip(folder))
        policy = QTreeWidgetItem.ChildIndicatorPolicy
        has_more = bool(snapshot.children(folder))
        item.setChildIndicatorPolicy(
            policy.ShowIndicator if has_more else policy.DontShowIndicatorWhenChildless
        )
        if item.childCount() or item.isExpanded():
            self._fill(item)

    def _announce(self) -> None:
        self.folder_chosen.emit(self.folder)


def _items_of(parent: QTreeWidgetItem) -> list[_Item]:
    return [item for n in range(parent.childCount()) if isinstance(item := parent.child(n), _Item)]
