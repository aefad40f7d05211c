"""Moving duplicates to the trash, each only after checking that it is safe. Nothing here deletes a file."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cdebrowser.errors import Error
from cdebrowser.library.catalog import Entry
from cdebrowser.library.content import content_hash, stamp_of
from cdebrowser.library.duplicates.groups import Group
from cdebrowser.library.indexing.scan import is_placeholder
from cdebrowser.progress import Task


class Removal(NamedTuple):
    file: Entry
    kept: Entry


class Refusal(NamedTuple):
    path: Path
    reason: str


@dataclass
class Outcome:
    """Filled as the work goes, so that it is right after a cancel too."""

    trashed: list[Entry] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)


def plan_removals(groups: Iterable[Group], chosen: Collection[Entry]) -> list[Removal]:
    """The chosen files, each with its group's keeper. A keeper itself is never among them."""
    return [Removal(file, group.keeper) for group in groups for file in group.files[1:] if file in chosen]


def trash_copies(
    removals: Sequence[Removal], move_to_trash: Callable[[Path], None], outcome: Outcome, task: Task
) -> None:
    """`move_to_trash` raises `Error` if it cannot, and must then leave the file alone."""
    for done, (file, kept) in enumerate(removals):
        task.report("Moving to the trash", done, len(removals))
        try:
            _check(file, kept, task)
            move_to_trash(file.path)
        except Error as error:
            task.check()
            outcome.refused.append(Refusal(file.path, str(error)))
        else:
            outcome.trashed.append(file)


def _check(file: Entry, kept: Entry, task: Task) -> None:
    going = _unchanged(file, "It")
    staying = _unchanged(kept, "The copy to keep")
    task.check()
    # One share that is mounted twice shows the same inode and times on two devices.
    if os.path.realpath(file.path) == os.path.realpath(kept.path) or (
        going.st_ino
        and going.st_ino == staying.st_ino
        and (going.st_dev == staying.st_dev or stamp_of(going)[:3] == stamp_of(staying)[:3])
    ):
        raise Error("It is the copy to keep under another name, not a second file.")
    if os.path.islink(file.path):
        raise Error("It is a link to a file elsewhere. Remove it with your file manager.")
    # Reading a large file takes a while.
    for entry, before, who in ((file, going, "It"), (kept, staying, "The copy to keep")):
        if stamp_of(_status(entry, who)) != stamp_of(before):
            raise Error(f"{who} is being changed. Try again later.")


def _unchanged(entry: Entry, who: str) -> os.stat_result:
    status = _status(entry, who)
    if is_placeholder(status):
        raise Error(f"{who} is only in the cloud now, so it cannot be checked. Download it first.")
    try:
        if stat.S_ISREG(status.st_mode) and status.st_size == entry.size:
            with open(entry.path, "rb") as stream:
                if content_hash(stream) == entry.hash:
                    return status
    except OSError as error:
        raise Error(f"{who} could not be read to check it: {error.strerror}.") from error
    raise Error(f"{who} has changed since it was indexed. Rescan, then look for duplicates again.")


def _status(entry: Entry, who: str) -> os.stat_result:
    try:
        return os.stat(entry.path)
    except OSError as error:
        raise Error(f"{who} is not there now. Connect its drive, or rescan the library.") from error
