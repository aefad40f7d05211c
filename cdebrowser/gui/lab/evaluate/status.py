"""The line under the results: what was measured, what was left out, progress, and what was saved."""

from pathlib import Path

from PySide6.QtWidgets import QFrame

from cdebrowser.evaluation import Report
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, ElidedLabel, button, row
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.gui.widgets.progress_line import ProgressLine
from cdebrowser.library.paths import printable
from cdebrowser.library.wording import plural

_MOST_LISTED = 12


class StatusLine(QFrame):
    def __init__(self, runner: Runner, saver: Runner) -> None:
        super().__init__()
        self._notes: list[str] = []
        self.text = ElidedLabel("muted")
        self.notes_button = button("", self._tell_notes, "quiet")
        self.progress = ProgressLine(runner, pausable=True)
        saver.succeeded.connect(self._report_saved)
        saver.failed.connect(self._report_unsaved)
        self.setLayout(row(self.text, self.notes_button, STRETCH, ProgressLine(saver), self.progress))
        self.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, theme.TIGHT)
        self.setFixedHeight(self.fontMetrics().height() + 16)

    def describe(self, report: Report | None) -> None:
        self.text.show_text(report.scope if report else "")
        self._notes, parts = [], []
        if report:
            corpus, self._notes = report.run.corpus, list(report.notes)
            parts += [plural(len(self._notes), "note")] if self._notes else []
            if failed := corpus.failed:
                parts.insert(0, f"{len(failed):,} could not be read")
                self._notes += [
                    f"{corpus.collection.name_of(one.path)}: {one.reason}" for one in failed[:_MOST_LISTED]
                ]
            if len(failed) > _MOST_LISTED:
                self._notes.append("…and more, which the command “cdebrowser evaluate” lists.")
        self.notes_button.setText(f"{', '.join(parts)}…")
        self.notes_button.setVisible(bool(parts))

    def _tell_notes(self) -> None:
        dialogs.tell(self, "About this collection", "\n".join(map(printable, self._notes)))

    def _report_saved(self, path: Path) -> None:
        self.text.show_text(f"Saved {path}")

    def _report_unsaved(self, message: str) -> None:
        dialogs.tell(self, "The export was not saved", message)
