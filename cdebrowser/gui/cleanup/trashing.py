"""Asking before files go to the trash, moving them in the background, and telling what was refused."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cdebrowser.gui.cleanup.system_trash import move_to_trash
from cdebrowser.gui.cleanup.wording import files_text
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.cleanup.trash import Outcome, Removal, trash_copies
from cdebrowser.library.paths import printable
from cdebrowser.library.wording import plural

_NAMED = 6


class Trashing(QObject):
    finished = Signal(object)  # the entries that were moved, also after a cancel

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self._outcome = Outcome()
        self.runner = Runner(self)
        self.runner.busy_changed.connect(self._report)
        self.runner.failed.connect(self._tell_failure)

    def offer(self, removals: list[Removal]) -> None:
        edited = sum(file.hash != kept.hash for file, kept in removals)
        lines = [_listed([printable(file.path) for file, _ in removals[:_NAMED]], len(removals))]
        if edited:
            lines.append(f"Not identical to the file that is kept: {plural(edited, 'file')}.")
        lines.append("Each is moved only if it and the file to keep are both there and unchanged.")
        question = f"Move {files_text([file for file, _ in removals])} to the trash?"
        if dialogs.confirm(self._owner, question, "\n\n".join(lines), "Move to trash"):
            self._outcome = Outcome()
            self.runner.start(partial(trash_copies, removals, move_to_trash, self._outcome))

    def _report(self, busy: bool) -> None:
        if busy:
            return
        self.finished.emit(self._outcome.trashed)
        if refused := self._outcome.refused:
            reasons = [f"{printable(path.name)}: {reason}" for path, reason in refused[:_NAMED]]
            headline = f"{plural(len(refused), 'file')} stayed in place"
            dialogs.tell(self._owner, headline, _listed(reasons, len(refused)))

    def _tell_failure(self, message: str) -> None:
        dialogs.tell(self._owner, "Moving to the trash stopped", message)


def _listed(lines: list[str], count: int) -> str:
    return "\n".join(lines + [f"and {count - len(lines):,} more"] * (count > len(lines)))
