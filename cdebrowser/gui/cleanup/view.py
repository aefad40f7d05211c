"""The Duplicates tab: the search and its states around the desk."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from cdebrowser.engine.duplicates import Strictness
from cdebrowser.gui.cleanup.finder import Finder, Findings
from cdebrowser.gui.cleanup.review import Review
from cdebrowser.gui.cleanup.review_panel import ReviewPanel
from cdebrowser.gui.cleanup.trashing import Trashing
from cdebrowser.gui.cleanup.wording import files_text, summary_text, why_empty
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    Placeholder,
    button,
    column,
    dropdown,
    label,
    row,
    surface,
    tooltip,
)
from cdebrowser.gui.widgets.keys import button_for, command
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.library.catalog import Entry
from cdebrowser.library.cleanup.trash import plan_removals
from cdebrowser.library.duplicates.groups import Mark
from cdebrowser.library.library import Library

STEPS = list(Strictness)


class DuplicatesView(QWidget):
    search_requested = Signal(object)  # a Path
    files_changed = Signal(object)  # the folders that files were trashed from

    def __init__(self, library: Library, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._scope: Path | None = None
        self._findings: Findings | None = None  # None while searching, and after a search that did not end
        self._wanted = True  # a search is due as soon as the tab is in sight and free
        self._trashed = 0  # since the last search
        self.review = Review()

        self.finder = Finder(library, self)
        self.finder.searching.succeeded.connect(self._show_findings)
        self.finder.searching.failed.connect(self._show_failure)
        self.finder.writing.failed.connect(self._tell_not_stored)
        self.finder.outdated.connect(self._offer_new_search)
        self.trashing = Trashing(self)
        self.trashing.runner.busy_changed.connect(self._update)
        self.trashing.finished.connect(self._drop_trashed)
        self.desk = ReviewPanel(self.review, library.cache, thumbnails)
        self.desk.changed.connect(self._update)
        self.desk.parted.connect(self._store_marks)
        self.desk.search_requested.connect(self.search_requested)

        self._pages = QStackedWidget()
        self._pages.addWidget(self._build_placeholder())
        self._pages.addWidget(self.desk)
        again = button("Look again", self._search, "quiet")
        self.notice = surface(
            row(label("The library has changed since this search."), again, STRETCH), "notice"
        )
        self.notice.setContentsMargins(theme.MARGIN, theme.TIGHT, theme.MARGIN, theme.TIGHT)
        self.notice.hide()
        self._top = self._build_top()
        layout = column(self._top, self.notice, self._pages, self._build_bottom(), gap=1)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(column(surface(layout, "canvas")))
        self._update()

    def set_scope(self, folder: Path | None) -> None:
        if folder != self._scope:
            self._scope = folder
            self._search()

    def library_changed(self) -> None:
        if self._findings:
            self.finder.check(self._scope, self._findings.searched, self._trashed)

    def shut_down(self) -> None:
        self.trashing.runner.shut_down()
        self.finder.shut_down()
        self.desk.shut_down()

    def showEvent(self, event: QShowEvent) -> None:
        if self._wanted:
            self._search()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.desk.take_focus()

    @property
    def _step(self) -> Strictness:
        return STEPS[self.strictness.current]

    def _build_placeholder(self) -> QWidget:
        self._retry = button("Look again", self._search, "primary")
        self.placeholder = Placeholder(buttons=[self._retry])
        self.progress = ProgressLine(self.finder.searching)
        self.progress.text.setMinimumWidth(26 * self.fontMetrics().height())  # or Cancel would wander
        self.progress.canceled.connect(self._show_canceled)
        self.placeholder.content.addLayout(row(STRETCH, self.progress, STRETCH))
        return self.placeholder

    def _build_top(self) -> QWidget:
        self.strictness = Choice("Strictness", [step.capitalize() for step in STEPS])
        self.strictness.select(STEPS.index(Strictness.NORMAL))
        self.strictness.chosen.connect(self._search)
        for one, step in zip(self.strictness.buttons, STEPS, strict=True):
            one.setToolTip(tooltip(step.summary))
        self._meaning = ElidedLabel("muted")
        self._undo = command(self, "Undo “Not a duplicate”", self._undo_mark, "Ctrl+Z")
        self._forget = command(self, "Forget all marks…", self._forget_marks)
        self._forget.setEnabled(False)
        self._undo_button, self._forget_button = (
            button_for(one, kind="quiet") for one in (self._undo, self._forget)
        )
        items = label("Strictness", "muted"), self.strictness, self._meaning, STRETCH
        self._widen = button("Look in the whole library", lambda: self.set_scope(None), "quiet")
        links = self._undo_button, self._forget_button, self._widen
        return surface(row(*items, *links, margin=theme.GAP), "panel")

    def _build_bottom(self) -> QWidget:
        self.summary = ElidedLabel("muted")
        ways = [
            command(self, "All identical copies", lambda: self._tick_all(identical_only=True)),
            command(self, "All copies, edited ones too", lambda: self._tick_all(identical_only=False)),
            command(self, "None", self._tick_none),
        ]
        menu = QMenu(self)
        menu.addActions(ways)
        self._ticking = dropdown("Tick", menu)
        self._trash = command(self, "Move the ticked files to the trash", self._offer_trashing, "Ctrl+Del")
        self.trash_button = button_for(self._trash, kind="primary")
        items = self.summary, STRETCH, ProgressLine(self.trashing.runner), self._ticking, self.trash_button
        self._bottom = surface(row(*items, margin=theme.GAP), "panel")
        return self._bottom

    def _search(self) -> None:
        self._wanted = not self.isVisible() or self.trashing.runner.busy
        if not self._wanted:
            self.notice.hide()
            self._say("Looking for duplicates…", "You can use the other tabs meanwhile.", retry=False)
            self.finder.search(self._scope, self._step)

    def _offer_new_search(self) -> None:
        """Groups are never changed under the eyes of someone who is looking through them."""
        if self.review.groups:
            self.notice.show()
        else:
            self._search()

    def _show_findings(self, findings: Findings) -> None:
        before = self.desk.group
        self._findings, self._trashed = findings, 0
        self._forget.setEnabled(findings.has_marks)
        self.review.show(findings.groups)
        self.desk.reload((before and self.review.row_of(before.keeper)) or 0)
        self.desk.take_focus()
        self.library_changed()  # it may have, during the search

    def _show_failure(self, message: str) -> None:
        self._say("The search did not finish", message, retry=True)

    def _show_canceled(self) -> None:
        self._say("Search canceled", "No file was changed.", retry=True)

    def _say(self, title: str, text: str, *, retry: bool) -> None:
        self._findings = None
        self.placeholder.say(title, text)
        self._retry.setVisible(retry)
        self._update()

    def _update(self) -> None:
        groups, ticked, free = self.review.groups, self.review.ticked, not self.trashing.runner.busy
        listing = bool(self._findings and groups)
        self._pages.setCurrentWidget(self.desk if listing else self.placeholder)
        self._bottom.setVisible(listing)
        for widget in (self._top, self.notice, self.desk, self._ticking):
            widget.setEnabled(free)
        self._meaning.show_text(self._step.summary)
        self._undo.setEnabled(bool(self._findings) and self.review.can_undo and free)
        self._undo_button.setVisible(self._undo.isEnabled())
        self._forget_button.setVisible(self._forget.isEnabled())
        self._widen.setVisible(self._scope is not None)
        self._trash.setEnabled(listing and bool(ticked) and free)
        self.trash_button.setText(f"Move {files_text(ticked)} to trash…" if ticked else "Move to trash…")
        if self._findings:
            counts = len(self._findings.searched), self._trashed
            self.summary.show_text(summary_text(groups, self._scope, *counts))
            if not groups:
                self.placeholder.say(*why_empty(self._step, self._scope, *counts))

    def _tick_all(self, *, identical_only: bool) -> None:
        self.review.tick_all(identical_only=identical_only)
        self.desk.show_ticks()

    def _tick_none(self) -> None:
        self.review.ticked.clear()
        self.desk.show_ticks()

    def _offer_trashing(self) -> None:
        self.trashing.offer(plan_removals(self.review.groups, self.review.ticked))

    def _drop_trashed(self, files: list[Entry]) -> None:
        self._trashed += len(files)
        self.review.remove(files)
        self.desk.reload(self.desk.groups.row)
        self.desk.take_focus()
        if files:
            self.files_changed.emit(sorted({file.path.parent for file in files}))
        if self._wanted:
            self._search()

    def _store_marks(self, marks: list[Mark]) -> None:
        self.finder.mark(marks)
        self._forget.setEnabled(True)

    def _undo_mark(self) -> None:
        restored, marks = self.review.undo_parting()
        self.finder.unmark(marks)
        self._forget.setEnabled(self.review.can_undo or bool(self._findings and self._findings.has_marks))
        self.desk.reload(restored)
        self.desk.take_focus()

    def _forget_marks(self) -> None:
        consequence = "All pictures that you marked “Not a duplicate” will be listed again."
        if dialogs.confirm(self, "Forget all marks?", consequence, "Forget"):
            self.finder.unmark()
            self._search()

    def _tell_not_stored(self, message: str) -> None:
        dialogs.tell(self, "The mark was not stored", message)
