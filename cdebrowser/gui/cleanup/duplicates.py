"""What a search for duplicates found, with the level above it and the bulk actions below.

It is shown in three ways: group by group, as a sheet of the pairs to review, and as bursts.
"""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QComboBox, QLineEdit, QStackedWidget, QWidget

from cdebrowser.engine.duplicates import Relation, Strictness
from cdebrowser.gui.cleanup.controller import CleanupController
from cdebrowser.gui.cleanup.groups import ReviewPanel
from cdebrowser.gui.cleanup.reports import Banner
from cdebrowser.gui.cleanup.sheets import BurstSheet, PairSheet, SheetView
from cdebrowser.gui.cleanup.trashing import TrashController
from cdebrowser.gui.cleanup.wording import LEVELS, files_text, folder_text, staying_text
from cdebrowser.gui.context import Context
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    Placeholder,
    button,
    column,
    label,
    row,
    surface,
    tooltip,
)
from cdebrowser.gui.widgets.keys import button_for, command
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.library.duplicates.rules import KeepRules
from cdebrowser.wording import plural, size_text

_LEVELS = list(LEVELS)


class Part(IntEnum):
    GROUPS = 0
    TO_REVIEW = 1
    BURSTS = 2


class SearchPlaceholder(Placeholder):
    """Stands in for a view of the groups while it has none to show."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._controller = controller = context.shared(CleanupController)
        self._retry = button("Look again", controller.search, "primary")
        self._further = button(
            "Look for similar shots", lambda: controller.set_level(Strictness.LOOSE), "primary"
        )
        super().__init__(buttons=[self._retry, self._further])
        self._part = Part.GROUPS
        self.progress = ProgressLine(controller.searching)
        self.progress.canceled.connect(controller.give_up)
        self.content.addLayout(self.progress.centered())
        controller.changed.connect(self._update)
        context.library_controller.changed.connect(self._update)
        self._update()

    def stand_in_for(self, part: Part) -> None:
        self._part = part
        self._update()

    def _update(self) -> None:
        controller = self._controller
        lists_bursts = controller.options.strictness.accepts(Relation.SIMILAR)
        not_sought = self._part is Part.BURSTS and not lists_bursts
        self._retry.setVisible(controller.problem is not None and not not_sought)
        self._further.setVisible(not_sought)
        if not_sought:
            self.say("Bursts", "See similar shots side by side, and keep the sharpest of each.")
        elif controller.findings:
            self.say(*self._why_empty(len(controller.findings.searched)))
        elif controller.problem is None:
            self.say("Looking for duplicates…", "You can use the other tabs meanwhile.")
        elif controller.problem:
            self.say("The search did not finish", controller.problem)
        else:
            self.say("Search canceled", "No file was changed.")

    def _why_empty(self, searched: int) -> tuple[str, str]:
        """A title and a text."""
        controller, review = self._controller, self._controller.review
        if not searched:
            return "No pictures yet", "Add a folder to begin."
        if self._part is Part.BURSTS:
            return "No bursts", "No similar shots are listed here."
        if review.shown and self._part is Part.TO_REVIEW:
            return "Nothing to review", "Every duplicate that is listed is safe to remove."
        if review.shown:
            return "No proved copies", "What was found is listed under “To review”."
        if review.groups:
            title, text = "No duplicates here", "The library has duplicates outside this folder or filter."
        elif controller.trashed:
            title, text = "No duplicates left", f"{plural(controller.trashed, 'picture')} moved to the trash."
        else:
            title, text = "No duplicates", f"{plural(searched, 'picture')} compared."
            if further := _LEVELS[_LEVELS.index(controller.options.strictness) + 1 :]:
                text += f" To look further, choose “{LEVELS[further[0]]}” above."
        # So that nobody takes a folder without duplicates for one that can be deleted.
        folder, snapshot = self._context.scope.folder, self._context.library_controller.snapshot
        if folder and snapshot and (count := snapshot.count(folder)):
            text += f" The chosen folder still holds {plural(count, 'picture')}."
        return title, text


class RuleBanners(QWidget):
    """The lines that say which folder rules and filters hold."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._controller = controller = context.shared(CleanupController)
        self.folder, self.clearing, self.overlap = Banner(), Banner(), Banner()
        self.preferred, self.outdated = Banner(), Banner()
        self._clear = self.folder.add_button(
            "Clear it of what exists elsewhere", self._on_folder(controller.clear_folder)
        )
        self._prefer = self.folder.add_button(
            "Prefer it",
            self._on_folder(controller.prefer),
            "Keep its files, and offer their copies elsewhere",
        )
        self._within = QCheckBox("Compare only within it")
        self._within.setToolTip(tooltip("Quicker in a large library, but it misses copies in other folders"))
        self._within.clicked.connect(self._compare_within)
        self.folder.line.addWidget(self._within)
        self.clearing.add_button("Show all groups", controller.stop_clearing)
        self.overlap.add_button("Show all", self._show_all_folders)
        self.preferred.add_button("Stop preferring", self._stop_preferring)
        self.outdated.add_button("Look again", controller.search)
        self.setLayout(column(self.folder, self.clearing, self.overlap, self.preferred, self.outdated, gap=1))
        controller.changed.connect(self._update)
        self._update()

    @property
    def _rules(self) -> KeepRules:
        return self._controller.findings.rules if self._controller.findings else KeepRules()

    def _on_folder(self, act: Callable[[Path], None]) -> Callable[[], None]:
        def run() -> None:
            if folder := self._context.scope.folder:
                act(folder)

        return run

    def _compare_within(self, only: bool) -> None:
        within = self._context.scope.folder if only else None
        self._controller.search(replace(self._controller.options, within=within))

    def _show_all_folders(self) -> None:
        self._controller.set_filter(replace(self._controller.review.filter, overlap=None))

    def _stop_preferring(self) -> None:
        for folder in self._rules.preferred:
            self._controller.unprefer(folder)

    def _update(self) -> None:
        controller, shown = self._controller, self._controller.review.filter
        self._within.setChecked(controller.options.within is not None)
        self.folder.say(self._folder_text(shown.folder) if shown.folder and not shown.clearing else "")
        self.clearing.say(self._clearing_text(shown.folder) if shown.folder and shown.clearing else "")
        if shown.overlap:
            folder, kept_in = map(self._name, shown.overlap)
            self.overlap.say(f"Files in {folder} whose keeper is in {kept_in}.")
        else:
            self.overlap.say("")
        preferred = " and ".join(map(self._name, self._rules.preferred))
        self.preferred.say(f"Files in {preferred} are kept rather than their copies." if preferred else "")
        self.outdated.say("The library has changed since this search." if controller.outdated else "")

    def _folder_text(self, folder: Path) -> str:
        """It also shows the buttons that apply."""
        protected = any(map(folder.is_relative_to, self._rules.protected))
        preferred = any(map(folder.is_relative_to, self._rules.preferred))
        self._clear.setVisible(not protected)
        self._prefer.setVisible(not preferred)
        if protected and not preferred:
            return f"{self._name(folder)} is protected: its files stay, and replace no others."
        return f"Groups with a file in {self._name(folder)}."

    def _clearing_text(self, folder: Path) -> str:
        staying = self._controller.staying
        if staying is None:
            return f"Looking at what {self._name(folder)} holds…"
        if self._controller.review.ticked:
            return f"Besides the ticked files, {self._name(folder)} holds {staying_text(staying)}."
        return f"{self._name(folder)} holds {staying_text(staying)}."

    def _name(self, folder: Path) -> str:
        return f"“{folder_text(folder, self._context.library_controller.added)}”"


class DuplicatesView(QWidget):
    changed = Signal()  # another part is in front
    review_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._controller, self._trash = context.shared(CleanupController), context.shared(TrashController)
        self.part = Part.GROUPS
        self.panel, self.placeholder = ReviewPanel(context), SearchPlaceholder(context)
        self.to_review = SheetView(context, PairSheet(context))
        self.bursts = SheetView(context, BurstSheet(context))
        self.bursts.comparer.wants_highlight = False  # frames differ all over
        self.banners = RuleBanners(context)
        self._pages = QStackedWidget()
        for page in (self.placeholder, self.panel, self.to_review, self.bursts):
            self._pages.addWidget(page)
        self._top, self._bottom = self._build_top(), self._build_bottom()
        layout = column(self._top, self.banners, self._pages, self._bottom, gap=1)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self._controller.changed.connect(self._update)
        self._trash.changed.connect(self._update)
        for view in (self.to_review, self.bursts):
            view.changed.connect(self._follow_sheet)
        self._update()

    @property
    def sheet_view(self) -> SheetView | None:
        """The one in front."""
        page = self._pages.currentWidget()
        return page if isinstance(page, SheetView) else None

    def show_part(self, part: Part) -> None:
        self.part = part
        self.placeholder.stand_in_for(part)
        self._update()

    def take_focus(self) -> None:
        page = self._pages.currentWidget()
        if isinstance(page, ReviewPanel | SheetView) and self.isVisible():
            page.take_focus()

    def _build_top(self) -> QWidget:
        self.level = Choice("What to list", list(LEVELS.values()))
        self.level.chosen.connect(lambda place: self._controller.set_level(_LEVELS[place]))
        for one, level in zip(self.level.buttons, _LEVELS, strict=True):
            one.setToolTip(tooltip(level.summary))
        self._meaning = ElidedLabel("muted")
        self.reasons = QComboBox()
        self.reasons.setAccessibleName("Go to a reason")
        self.reasons.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.reasons.setMaxVisibleItems(20)
        self.reasons.activated.connect(self.to_review.sheet.go_to_section)
        self._unmark_button = button("Undo “Not a duplicate”", self._controller.unmark, "quiet", "Ctrl+Z")
        self._forget = button("Forget all marks…", self._forget_marks, "quiet")
        left = label("List up to", "muted"), self.level, self._meaning
        right = self._unmark_button, self._forget, self.reasons
        return surface(row(*left, STRETCH, *right, margin=theme.GAP), "panel")

    def _build_bottom(self) -> QWidget:
        controller = self._controller
        self.summary = ElidedLabel("muted")
        self._review_button = button("", self.review_requested.emit, "quiet")
        self._tick = command(self, "Tick all files that are safe to remove", controller.tick_safe, "Ctrl+T")
        self._untick = command(self, "Untick all", controller.untick_all, "Ctrl+Shift+T")
        self._move = command(
            self, "Move the ticked files to the trash", self._offer_trashing, "Ctrl+Del", "Ctrl+Backspace"
        )
        self.tick_button, self.trash_button = button_for(self._tick), button_for(self._move, kind="primary")
        self.section_button = button(
            "", self._tick_section, tip="All under the selected file’s heading (Shift+T)"
        )
        ticking = button_for(self._untick, kind="quiet"), self.tick_button, self.section_button
        return surface(
            row(self.summary, self._review_button, STRETCH, *ticking, self.trash_button, margin=theme.GAP),
            "panel",
        )

    def _page_for_part(self) -> QWidget:
        review = self._controller.review
        if not self._controller.findings or not review.shown:
            return self.placeholder
        if self.part is Part.GROUPS:
            return self.panel
        if self.part is Part.TO_REVIEW:
            return self.to_review if review.to_review else self.placeholder
        return self.bursts if review.bursts else self.placeholder

    def _update(self) -> None:
        controller, page = self._controller, self._page_for_part()
        appears = page is not self._pages.currentWidget()
        was_frozen, frozen = not self._pages.isEnabled(), self._trash.moving.busy
        had_focus = self._pages.isAncestorOf(self.window().focusWidget() or self)
        self._pages.setCurrentWidget(page)
        if appears and had_focus and page is self.placeholder:
            page.setFocus()  # or it would go to the window's first tab, which the next Space would open
        for widget in (self._top, self.banners, self._pages, self._bottom):
            widget.setEnabled(not frozen)
        typing = isinstance(self.window().focusWidget(), QAbstractItemView | QLineEdit)
        if (appears and not typing) or was_frozen:
            self.take_focus()
        self.level.select(_LEVELS.index(controller.options.strictness))
        self._meaning.show_text(controller.options.strictness.summary)
        self._unmark_button.setVisible(controller.can_unmark)
        self._forget.setVisible(controller.has_marks and not controller.can_unmark)
        self._bottom.setVisible(page is not self.placeholder)
        self._update_bottom()
        self._follow_sheet()

    def _update_bottom(self) -> None:
        review, in_groups = self._controller.review, self.part is Part.GROUPS
        listing = self._pages.currentWidget() is not self.placeholder
        held = plural(review.held, "file")
        if in_groups:
            parts = [plural(len(review.shown), "group")]
            if review.safe:
                parts.append(f"{size_text(review.safe_bytes)} safe to remove")
        elif self.part is Part.TO_REVIEW:
            parts = [f"{held} that only you can decide on"]
        else:
            parts = [plural(len(review.bursts), "burst")]
        if review.offline:
            parts.append(f"{plural(review.offline, 'file is', 'files are')} offline")
        self.summary.show_text(" · ".join(parts))
        self._review_button.setText(f"Review {held}")
        self._review_button.setVisible(in_groups and bool(review.held))
        safe = plural(len(review.safe), "safe copy", "safe copies")
        self.tick_button.setText(f"Tick all {safe}" if review.safe else "Tick all")
        self.tick_button.setVisible(in_groups)
        sizes = [pair.file.size for pair in review.ticked.values()]
        self.trash_button.setText(f"Move {files_text(sizes)} to trash…" if sizes else "Move to trash…")
        self._tick.setEnabled(listing and in_groups and bool(review.safe))
        self._untick.setEnabled(listing and bool(sizes))
        self._move.setEnabled(listing and bool(sizes) and self._controller.settled and not self._trash.busy)

    def _follow_sheet(self) -> None:
        view = self.sheet_view
        scanning = view is not None and not view.is_comparing
        self.reasons.setVisible(scanning and view is self.to_review)
        if view and scanning:
            sheet, section = view.sheet, view.sheet.current_section
            if view is self.to_review:
                self._list_reasons(section or 0)
            pairs = [] if section is None else sheet.sections[section].tickable
            done = bool(pairs) and all(pair.path in self._controller.review.ticked for pair in pairs)
            verb = "Untick" if done else "Tick"
            if view is self.to_review and section is not None:
                self.section_button.setText(f"{verb} these {len(pairs):,}: {sheet.sections[section].title}")
            else:
                self.section_button.setText(f"{verb} the {len(pairs):,} beside this keeper")
            self.section_button.setVisible(bool(pairs))
        else:
            self.section_button.hide()
        self.changed.emit()

    def _list_reasons(self, current: int) -> None:
        titles = [f"{one.title} ({len(one.cards):,})" for one in self.to_review.sheet.sections]
        if titles != [self.reasons.itemText(place) for place in range(self.reasons.count())]:
            self.reasons.clear()
            self.reasons.addItems(titles)
        self.reasons.setCurrentIndex(current)

    def _tick_section(self) -> None:
        if view := self.sheet_view:
            view.sheet.toggle_section()

    def _offer_trashing(self) -> None:
        self._trash.offer(self._controller.review.removals())

    def _forget_marks(self) -> None:
        consequence = "All pictures that you marked “Not a duplicate” will be listed again."
        if dialogs.confirm(self, "Forget all marks?", consequence, "Forget"):
            self._controller.forget_marks()
