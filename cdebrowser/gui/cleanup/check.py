"""“Do I have these already?”: a card's or a folder's files, by how they stand to the library."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from cdebrowser.gui.cleanup.reports import Banner, show_failures
from cdebrowser.gui.cleanup.trashing import TrashController
from cdebrowser.gui.cleanup.wording import files_text, folder_text
from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    Placeholder,
    button,
    column,
    row,
    surface,
    tooltip,
)
from cdebrowser.gui.widgets.grid import draw_picture
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.gui.widgets.table import Column, Table, TableModel
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.duplicates.model import Checked, CheckResult, Status
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.library import Library
from cdebrowser.progress import Task
from cdebrowser.wording import plural

_OUTDATED = "Files have been moved to or from the trash since it began."


@dataclass(frozen=True)
class Copied:
    destination: Path
    count: int
    in_library: bool


class CheckController(QObject):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.folder: Path | None = None
        self.result: CheckResult | None = None
        self.problem = ""  # why there is no result
        self.copied: Copied | None = None  # by the last copy
        self.checking: Jobs[CheckResult] = Jobs(self, show_failure=self.give_up)
        self.checking.succeeded.connect(self._show)
        self.copying: Jobs[Copied] = Jobs(self, saves_files=True)
        self.copying.succeeded.connect(self._note_copied)
        self.copying.busy_changed.connect(self.changed)
        self._trash = context.shared(TrashController)
        self._trash.finished.connect(self._follow_trash)
        # After a canceled copy, only a new check can tell what is still missing.
        context.status.add_progress(self.copying, on_cancel=self.check_again)

    def check(self, folder: Path) -> None:
        self.folder, self.result, self.problem, self.copied = folder, None, "", None
        self.checking.start(partial(self._context.library.copies.check, folder))
        self.changed.emit()

    def give_up(self, problem: str = "It was canceled. No file was changed.") -> None:
        self.problem = problem
        self.changed.emit()

    def copy_to(self, destination: Path) -> None:
        if self.result is not None:
            self.copying.start(partial(_copy, self._context.library, self.result, destination))

    def check_again(self) -> None:
        if self.folder:
            self.check(self.folder)

    def _follow_trash(self) -> None:
        """What the library had a moment ago may be gone, and the user may be about to erase the card."""
        outcome = self._trash.outcome
        if (self.result is not None or self.checking.busy) and (outcome.moved or outcome.lost):
            self.checking.cancel()
            self.result = None
            self.give_up(_OUTDATED)

    def _show(self, result: CheckResult) -> None:
        self.result = result
        self.changed.emit()

    def _note_copied(self, copied: Copied) -> None:
        self.copied = copied
        if copied.in_library:
            self._context.library_controller.indexing.rescan([copied.destination])
        self.changed.emit()


def _copy(library: Library, result: CheckResult, destination: Path, task: Task) -> Copied:
    before = len(result.copied)
    library.copies.copy_missing(result, destination, task)
    in_library = library.folders.covers(library.folders.name_of(destination))
    return Copied(destination, len(result.copied) - before, in_library)


TITLE = "Do I have these already?"
_ABOUT = "Drop a card or a folder here to compare it with the library. It is not added or changed."
_MEANINGS = {
    None: "Every file that was checked, apart from companions",
    Status.NEW: "The library has nothing like it",
    Status.BETTER: "It has, or may have, something that the library’s file lacks",
    Status.VERSION: "The library has the same shot, but one of the two was edited",
    Status.OFFLINE: "The library’s file cannot be read now, as on a drive that is not connected",
    Status.COPY: "The library has it as good or better",
    Status.IDENTICAL: "The library has the same file, byte for byte",
}
_COLUMNS = [
    Column("File", share=2),
    Column("Status", widest="Version, copied"),
    Column("Match in the library", share=3),
]
_PICTURE_WIDTH = 256


class _Picture(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._thumbnails = context.thumbnails
        self._path: Path | None = None
        self.setFixedWidth(_PICTURE_WIDTH)
        self.setMaximumHeight(_PICTURE_WIDTH)
        self._thumbnails.loaded.connect(self.update)

    def show_file(self, path: Path | None) -> None:
        self._path = path
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._path:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                draw_picture(painter, QRectF(self.rect()), self._thumbnails.of(self._path))


class CheckView(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._controller = context, context.shared(CheckController)
        self._shown: CheckResult | None = None
        self._choose = button("Choose a card or folder…", context.commands.check_card.trigger, "primary")
        self.again_button = button("Check again", self._controller.check_again)
        self.placeholder = Placeholder(buttons=[self.again_button, self._choose])
        progress = ProgressLine(self._controller.checking)
        progress.canceled.connect(self._controller.give_up)
        self.placeholder.content.addLayout(progress.centered())
        self.addWidget(self.placeholder)
        self.addWidget(self._build_results())
        self._controller.changed.connect(self._update)
        self._update()

    def _build_results(self) -> QWidget:
        self.verdict, self.summary, self._note = ElidedLabel("strong"), ElidedLabel(), ElidedLabel("muted")
        self.statuses = Choice("Status to show", [""] * len(_MEANINGS))
        self.statuses.chosen.connect(self._list)
        for one, meaning in zip(self.statuses.buttons, _MEANINGS.values(), strict=True):
            one.setToolTip(tooltip(meaning))
        self.table = Table("Checked files", TableModel(_COLUMNS, self._cells))
        self.table.moved.connect(self._show_file)
        self._pictures = [_Picture(self._context), _Picture(self._context)]
        self._titles = [ElidedLabel("strong"), ElidedLabel("strong")]
        side = column(gap=theme.TIGHT)
        for title, picture in zip(self._titles, self._pictures, strict=True):
            title.setFixedWidth(_PICTURE_WIDTH)
            side.addWidget(title)
            side.addWidget(picture, 100)
        side.addStretch(1)
        self.unchecked = Banner()
        self.unchecked.add_button("Show", self._show_unchecked)
        self.copied = Banner()
        self._add = self.copied.add_button("Add the folder to the library", self._add_destination)
        self._why = self.copied.add_button("Show why", self._show_not_copied)
        self._show_them = self.copied.add_button("Show them", self._show_copied)
        self._another = button("Check another…", self._context.commands.check_card.trigger)
        self.copy_button = button(
            "",
            self._copy,
            "primary",
            "All but identical files and copies, with companions and subfolders. Each copy is read back.",
        )
        middle = row(self.table, side, gap=theme.MARGIN)
        body = column(
            row(column(self.verdict, self.summary, gap=theme.TIGHT), STRETCH, self._another),
            self.unchecked,
            self.copied,
            row(self.statuses, STRETCH),
            middle,
            row(self._note, STRETCH, self.copy_button),
            margin=theme.MARGIN,
        )
        body.setStretchFactor(middle, 1)
        return surface(body, "panel")

    def _update(self) -> None:
        controller, result = self._controller, self._controller.result
        name = f"“{printable(controller.folder.name or controller.folder)}”" if controller.folder else ""
        self.setCurrentIndex(0 if result is None else 1)
        if result is None:
            self.again_button.setVisible(bool(name and controller.problem))
            self._choose.setVisible(not name or bool(controller.problem))
            if controller.problem == _OUTDATED:
                self.placeholder.say(f"The check of {name} no longer holds", _OUTDATED)
            elif controller.problem:
                self.placeholder.say(f"The check of {name} did not finish", controller.problem)
            elif name:
                self.placeholder.say(f"Checking {name}…", "You can use the other tabs meanwhile.")
            else:
                self.placeholder.say(TITLE, _ABOUT)
            return
        files, busy = result.files, controller.copying.busy
        known = sum(not item.missing for item in files)
        self.summary.show_text(
            f"The library already had {known:,} of the {plural(len(files), 'file')} in {name}.",
            result.folder,
        )
        causes = ", ".join(
            f"{cause}: {count:,}"
            for cause, count in Counter(cause for _, cause in result.unchecked).most_common()
        )
        self.unchecked.say(
            f"{plural(len(result.unchecked), 'file is', 'files are')} not checked and not copied ({causes})."
            if causes
            else ""
        )
        self.verdict.show_text("Copying and verifying…" if busy else result.verdict)
        self._report_copied(result)
        self.table.viewport().update()
        self._show_file()
        sizes = [item.size for item in result.missing]
        self.copy_button.setText(f"Copy the missing {files_text(sizes)} to…" if sizes else "Nothing to copy")
        self.copy_button.setEnabled(bool(sizes) and not busy)
        self._another.setEnabled(not busy)
        if result is not self._shown:
            self._shown, counts = result, Counter(item.status for item in files)
            for one, status in zip(self.statuses.buttons, _MEANINGS, strict=True):
                one.setText(f"{status.capitalize()} {counts[status]:,}" if status else f"All {len(files):,}")
                one.setEnabled(not status or bool(counts[status]))
            self.statuses.select(0)
            self._list()
            self.table.setFocus()

    def _report_copied(self, result: CheckResult) -> None:
        if not (copied := self._controller.copied):
            self.copied.say("")
            return
        failures = len(result.not_copied)
        failed = f" {plural(failures, 'file')} could not be copied." if failures else ""
        self.copied.say(
            f"Copied and verified {plural(copied.count, 'file')} in {printable(copied.destination)}.{failed}"
        )
        self._add.setVisible(not copied.in_library)
        self._why.setVisible(bool(failures))
        self._show_them.setVisible(copied.in_library and bool(copied.count))

    def _list(self) -> None:
        order = list(_MEANINGS)
        files = [] if self._shown is None else self._shown.files
        items = [item for item in files if order[self.statuses.current] in (None, item.status)]
        self.table.show_rows(sorted(items, key=lambda item: order.index(item.status)))

    def _cells(self, item: Checked) -> tuple[object, ...]:
        assert self._shown is not None
        added, folder = self._context.library_controller.added, self._shown.folder
        name = item.path.relative_to(folder) if folder in item.path.parents else item.path.name
        status = item.status.capitalize()
        if item.path in self._shown.copied:
            status += ", copied"
        return name, status, folder_text(item.match, added) if item.match else ""

    def _show_file(self) -> None:
        item = self.table.current
        meaning = (item.reason or _MEANINGS[item.status]) if item else ""
        if item and self._shown is not None and item.path in self._shown.copied:
            meaning = "It has been copied and verified"
        self._note.show_text(meaning)
        paths = (item.path, item.match) if item else (None, None)
        for where, path, title, picture in zip(
            ("Here", "Library"), paths, self._titles, self._pictures, strict=True
        ):
            title.show_text(f"{where}: {path.name}" if path else "", path)
            picture.show_file(path)

    def _copy(self) -> None:
        if folder := dialogs.choose_folder(self, "Copy the missing files to"):
            self._controller.copy_to(folder)

    def _add_destination(self) -> None:
        if copied := self._controller.copied:
            self._context.library_controller.indexing.add(copied.destination)
            self._add.hide()

    def _show_copied(self) -> None:
        if copied := self._controller.copied:
            self._context.scope.clear()
            self._context.scope.set_folder(copied.destination)
            self._context.navigation.show_tab("library")

    def _show_unchecked(self) -> None:
        unchecked = self._shown.unchecked if self._shown is not None else []
        show_failures(self, "These files were not checked", [Failure(*one) for one in unchecked])

    def _show_not_copied(self) -> None:
        causes = self._shown.not_copied if self._shown is not None else {}
        show_failures(self, "These files were not copied", [Failure(*one) for one in causes.items()])
