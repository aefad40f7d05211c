"""Where groups are looked through: the list, the comparison and one group's files, with their commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from cdebrowser.errors import Error
from cdebrowser.gui.cleanup.comparer import Comparer
from cdebrowser.gui.cleanup.file_table import FileTable
from cdebrowser.gui.cleanup.group_list import GroupList
from cdebrowser.gui.cleanup.review import Review
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import desktop, dialogs, theme
from cdebrowser.gui.widgets.controls import column, dropdown, surface
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.keys import button_for, command
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import Group
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache


class ReviewPanel(QSplitter):
    changed = Signal()  # the review has
    parted = Signal(object)  # the marks to store
    search_requested = Signal(object)

    def __init__(self, review: Review, cache: Cache, thumbnails: Thumbnails) -> None:
        super().__init__(childrenCollapsible=False)
        self._review = review
        self._opening = Runner(self)
        self._opening.failed.connect(self._tell_not_opened)
        self.groups = GroupList(review, thumbnails)
        self.groups.moved.connect(self._show_group)
        self.comparer = Comparer(cache, thumbnails, self)
        self.files = FileTable(review)
        self.files.moved.connect(self._show_file)
        self.files.toggled.connect(self._tick_file)

        self._keep = command(self, "Keep this instead", self._on_file(self._keep_file), "K")
        self._tick = command(self, "Tick for the trash", self._on_file(self._tick_file), "T", "Del")
        self._mark = command(self, "Not a duplicate", self._on_file(self._part), "N")
        on_files = [
            self._tick,
            command(self, "Tick all copies in this group", self._tick_group, "Shift+T", "Shift+Del"),
            command(self, "None of these are duplicates", partial(self._part, None), "Shift+N"),
            command(self, "Find similar pictures", self._on_file(self._search_with)),
            command(self, "Open", self._on_file(partial(self._hand_over, desktop.open_file))),
            command(self, "Show in folder", self._on_file(partial(self._hand_over, desktop.show_in_folder))),
        ]
        steps = [
            command(self, "Next group", lambda: self.groups.go_to(self.groups.row + 1), "]"),
            command(self, "Previous group", lambda: self.groups.go_to(self.groups.row - 1), "["),
        ]
        self.files.addActions([self._keep, self._mark, *on_files])
        enlarge = command(self, "Enlarge", self._toggle_enlarged, "E")
        self._enlarge = button_for(enlarge)
        self._enlarge.setCheckable(True)
        controls = self.comparer.controls
        controls.insertWidget(controls.indexOf(self.comparer.zoom_text) - 1, self._enlarge)
        menu = QMenu(self)
        menu.addActions([*on_files, *steps])
        for one in (button_for(self._keep), button_for(self._mark), dropdown("More", menu)):
            controls.addWidget(one)

        self._table_part = surface(column(self.files, margin=theme.TIGHT), "panel")
        details = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        details.addWidget(surface(column(self.comparer, margin=theme.GAP + 2), "panel"))
        details.addWidget(self._table_part)
        details.setSizes([730, 270])
        self.addWidget(self.groups)
        self.addWidget(details)
        self.setStretchFactor(1, 1)
        self.setSizes([290, 900])

    @property
    def group(self) -> Group | None:
        return (
            self._review.groups[self.groups.row] if 0 <= self.groups.row < len(self._review.groups) else None
        )

    def reload(self, row: int) -> None:
        self.groups.reload(row)
        if not self.group:
            self.files.show_group(None)
            self.comparer.clear()
        self.changed.emit()

    def take_focus(self) -> None:
        if self.isVisible():
            (self.comparer.in_sight if self.groups.isHidden() else self.groups).setFocus()

    def show_ticks(self) -> None:
        self.groups.redraw()
        self.files.viewport().update()
        self.changed.emit()

    def shut_down(self) -> None:
        self.comparer.runner.shut_down()
        self._opening.shut_down()

    def _on_file(self, act: Callable[[Entry], None]) -> Callable[[], None]:
        return lambda: act(self.files.file) if self.files.file else None

    def _show_group(self) -> None:
        self.files.show_group(self.group)

    def _show_file(self) -> None:
        if (group := self.group) and (file := self.files.file):
            is_copy = file is not group.keeper
            self._keep.setEnabled(is_copy)
            self._tick.setEnabled(is_copy)
            # Marks are kept by content, so they cannot part a file from its identical keeper alone.
            self._mark.setEnabled(group.identical or group.kind_of(file) != "identical")
            self.comparer.compare(group, file if is_copy else group.files[1])

    def _keep_file(self, file: Entry) -> None:
        self._review.keep(self.groups.row, file)
        self._show_group()
        self.show_ticks()

    def _tick_file(self, file: Entry) -> None:
        self._review.toggle([file])
        self.show_ticks()

    def _tick_group(self) -> None:
        if self.group:
            self._review.toggle(self.group.files[1:])
            self.show_ticks()

    def _part(self, file: Entry | None) -> None:
        row = self.groups.row
        try:
            self.parted.emit(self._review.part(row, file))
        except Error as error:
            dialogs.tell(self, "The group was not marked", str(error))
        else:
            self.reload(row)

    def _search_with(self, file: Entry) -> None:
        self.search_requested.emit(file.path)

    def _hand_over(self, work: Callable[[Path, Task], None], file: Entry) -> None:
        self._opening.start(partial(work, file.path))

    def _tell_not_opened(self, message: str) -> None:
        dialogs.tell(self, "The file was not opened", message)

    def _toggle_enlarged(self) -> None:
        enlarged = not self.groups.isHidden()
        self._enlarge.setChecked(enlarged)
        others: tuple[QWidget, ...] = self.groups, self._table_part
        for widget in others:
            widget.setVisible(not enlarged)
        self.take_focus()
