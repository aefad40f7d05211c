"""The collection that Evaluate, Map and Papers work on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QWidget

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.evaluation import Collection, DescriptorMemory, open_collection
from cdebrowser.gui.context import Context
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.controls import literal
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library.disk.paths import printable
from cdebrowser.parallel import parallel_map

_LISTS = "Lists (*.csv *.tsv *.txt);;All files (*)"
_WIDEST_NAME = 300  # pixels


class CollectionController(QObject):
    """Choosing a collection only lists it. Its pictures are read when a view needs them."""

    changed = Signal()
    replaced = Signal()  # another collection or list of queries was chosen

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.source: Path | None = None
        self.query_list: Path | None = None
        self.truth: Path | None = None
        self.listing: Collection | None = None
        self.failure: str | None = None
        self.memory = DescriptorMemory()
        self.thumbnails = Thumbnails(self._read_files, self)
        self._files: list[Path] = []  # by the number under which `thumbnails` knows them
        self._numbers: dict[Path, int] = {}
        self.jobs: Jobs[Collection] = Jobs(self, show_failure=self._fail)
        self.jobs.succeeded.connect(self._keep)
        self.jobs.busy_changed.connect(self.changed)
        context.status.add_progress(self.jobs, on_cancel=self.close)

    @property
    def name(self) -> str:
        return printable(self.source.name or self.source) if self.source else ""

    def open(self, source: Path) -> None:
        """A folder or a CSV."""
        self.source, self.memory, self._numbers = source, DescriptorMemory(), {}
        self.use_queries(None)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Open a dropped folder or list. A dropped picture is left to the search."""
        if taken := len(paths) == 1 and not imaging.is_picture(paths[0]):
            self.open(paths[0])
        return taken

    def close(self) -> None:
        self.source = None
        self.use_queries(None)

    def use_queries(self, query_list: Path | None, truth: Path | None = None) -> None:
        self.query_list, self.truth, self.listing, self.failure = query_list, truth, None, None
        if self.source:
            self.jobs.start(self.lister())
        self.replaced.emit()
        self.changed.emit()

    def lister(self) -> "partial[Collection]":
        """Work that lists the collection anew, since the user may have sorted it meanwhile."""
        assert self.source
        return partial(open_collection, self.source, queries=self.query_list, truth=self.truth)

    def thumbnail(self, path: Path, side: float) -> QImage | None:
        if path not in self._numbers:
            self._numbers[path] = len(self._files)
            self._files.append(path)
        return self.thumbnails.get(self._numbers[path], side)

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(
            self._context.window, "Choose a folder whose subfolders are the classes"
        ):
            self.open(folder)

    def choose_list(self) -> None:
        if paths := dialogs.choose_files(self._context.window, "Open a CSV of file and label", _LISTS):
            self.open(paths[0])

    def choose_queries(self) -> None:
        if paths := dialogs.choose_files(
            self._context.window, "Open a list of queries, one on each line", _LISTS
        ):
            self.use_queries(paths[0])

    def choose_qrels(self) -> None:
        if paths := dialogs.choose_files(self._context.window, "Open a file of TREC qrels", "All files (*)"):
            self.use_queries(None, paths[0])

    def choose_oxford_lists(self) -> None:
        if folder := dialogs.choose_folder(
            self._context.window, "Choose the folder of query, good, ok and junk lists"
        ):
            self.use_queries(None, folder)

    def query_menu(self, parent: QWidget) -> QMenu:
        menu = QMenu(parent)
        menu.addAction("A list of pictures…", self.choose_queries)
        menu.addAction("TREC qrels…", self.choose_qrels)
        menu.addAction("Oxford-style lists…", self.choose_oxford_lists)
        return menu

    def fill_menu(self, menu: QMenu) -> None:
        """Add the ways to choose a collection."""
        menu.addAction("Folder…", self.choose_folder)
        menu.addAction("CSV of file and label…", self.choose_list)
        menu.addSeparator()
        for folder in self._context.library_controller.added:
            menu.addAction(use_text(folder, menu), partial(self.open, folder))

    def menu(self, parent: QWidget) -> QMenu:
        menu = QMenu(parent)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: self.fill_menu(menu))
        return menu

    def _keep(self, listing: Collection) -> None:
        self.listing = listing
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.failure = message
        self.changed.emit()

    def _read_files(self, numbers: Sequence[int]) -> Mapping[int, Pixels]:
        def read(number: int) -> dict[int, Pixels]:
            with suppress(imaging.UnreadableError):
                return {number: imaging.load(self._files[number])}
            return {}

        return {number: pixels for found in parallel_map(read, numbers) for number, pixels in found.items()}


def use_text(folder: Path, widget: QWidget) -> str:
    name = widget.fontMetrics().elidedText(
        printable(folder.name or folder), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME
    )
    return f"Use “{literal(name)}”"
