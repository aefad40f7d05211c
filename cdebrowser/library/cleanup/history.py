"""Past clean-ups, and undoing them."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.library.cleanup.system_trash import TrashSearch, holds, is_forbidden, take_out
from cdebrowser.library.cleanup.trash import Outcome
from cdebrowser.library.indexing.report import Failure
from cdebrowser.progress import Task
from cdebrowser.store.cleanup import CleanupData, Move, MoveState

__all__ = ["Move", "PastCleanup", "past_cleanups", "undo"]


@dataclass(frozen=True)
class PastCleanup:
    id: int  # when it began, in nanoseconds since 1970
    moves: tuple[Move, ...]

    @property
    def trashed(self) -> list[Move]:
        """The files that have not been restored."""
        return [move for move in self.moves if move.state is MoveState.TRASHED]


def past_cleanups(data: CleanupData) -> list[PastCleanup]:
    """The newest first."""
    moves = [move for move in _recovered(data) if move.state is not MoveState.PLANNED]
    return [PastCleanup(id_, tuple(group)) for id_, group in groupby(moves, lambda move: move.cleanup)]


def undo(data: CleanupData, outcome: Outcome, task: Task) -> None:
    """Restore the files of the clean-up that `outcome` names. Nothing is overwritten."""
    trashed = [move for move in _recovered(data) if move.state is MoveState.TRASHED]
    moves, search = [move for move in trashed if move.cleanup == outcome.cleanup], TrashSearch()
    taken = {move.in_trash for move in trashed}
    restored = []
    try:
        for done, move in enumerate(moves):
            task.report("Restoring", done, len(moves))
            try:
                path = _restore(move, search, taken)
            except Error as error:
                outcome.refused.append(Failure(move.path, str(error)))
                continue
            restored.append(move._replace(state=MoveState.RESTORED, in_trash=None))
            outcome.moved[path] = move.size
            if path != move.path:
                outcome.renamed.append(path)
    finally:
        data.put_moves(restored)


def _restore(move: Move, search: TrashSearch, taken: Collection[Path | None]) -> Path:
    if holds(move.path, move.hash):  # the user restored it, or an earlier undo was killed
        return move.path
    # The trash may have been emptied, and have given the same name to another file since.
    in_trash = move.in_trash if move.in_trash and holds(move.in_trash, move.hash) else None
    if not (in_trash := in_trash or search.find(move.path, move.size, move.hash, taken)):
        if move.in_trash and is_forbidden(move.in_trash):
            raise Error(
                "The system does not let this program open the trash. Drag the file out of it yourself."
            )
        if os.path.isdir(move.path.parent):
            raise Error("It is no longer in the trash.")
        raise Error("Its drive is not connected, or it is no longer in the trash.")
    try:
        return take_out(in_trash, move.path)
    except OSError as error:
        raise Error(f"It is still in the trash: {error.strerror}.") from error


def _recovered(data: CleanupData) -> list[Move]:
    """The journal, after finding out how far a killed clean-up came."""
    moves, search, found = data.moves(), TrashSearch(), []
    taken: set[Path | None] = {move.in_trash for move in moves}
    for place, move in enumerate(moves):
        gone = move.state is MoveState.PLANNED and not os.path.lexists(move.path)
        if gone and (in_trash := search.find(move.path, move.size, move.hash, taken)):
            moves[place] = move._replace(state=MoveState.TRASHED, in_trash=in_trash)
            found.append(moves[place])
            taken.add(in_trash)
    data.put_moves(found)
    return moves
