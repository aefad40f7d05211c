"""The groups on show and what the user has decided about them."""

from collections.abc import Iterable
from dataclasses import dataclass

from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import Group, Mark

OWN_CHOICE = "your choice"


@dataclass(frozen=True)
class _Parting:
    row: int
    group: Group
    marks: list[Mark]


class Review:
    """`ticked` never holds a keeper, or a file that is in no group."""

    def __init__(self) -> None:
        self.groups: list[Group] = []
        self.ticked: set[Entry] = set()
        self._keepers: set[Entry] = set()
        self._partings: list[_Parting] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._partings)

    def show(self, groups: Iterable[Group]) -> None:
        """New groups. Ticks and chosen keepers carry over to files that have not changed."""
        self.groups = [self._with_chosen_keeper(group) for group in groups]
        self._partings.clear()
        if self.ticked:
            self.ticked.intersection_update(file for group in self.groups for file in group.files[1:])

    def row_of(self, file: Entry) -> int | None:
        return next((row for row, group in enumerate(self.groups) if file in group.files), None)

    def keep(self, row: int, file: Entry) -> None:
        group = self.groups[row]
        self._keepers.difference_update(group.files)
        self._keepers.add(file)
        self.ticked.discard(file)
        self.groups[row] = group.keeping(file, OWN_CHOICE)

    def toggle(self, files: Iterable[Entry]) -> None:
        """Tick these copies, or clear them if all are ticked."""
        copies = set(files)
        if copies <= self.ticked:
            self.ticked -= copies
        else:
            self.ticked |= copies

    def tick_all(self, *, identical_only: bool) -> None:
        self.ticked.update(
            file
            for group in self.groups
            for file in group.files[1:]
            if file.hash == group.keeper.hash or not identical_only
        )

    def part(self, row: int, file: Entry | None) -> list[Mark]:
        """Take a file out of its group, or break the group up. Gives the marks to store."""
        group = self.groups[row]
        marks = group.marks(file)
        self._partings.append(_Parting(row, group, marks))
        self.groups[row : row + 1] = parts = group.parted(file)
        # A tick was given with the group's keeper in mind.
        staying = {one for part in parts if part.keeper is group.keeper for one in part.files}
        self.ticked -= set(group.files) - staying
        return marks

    def undo_parting(self) -> tuple[int, list[Mark]]:
        """Gives the restored group's row, and the marks to take back."""
        last = self._partings.pop()
        files = set(last.group.files)
        self.groups = [group for group in self.groups if group.keeper not in files]
        self.groups.insert(last.row, self._with_chosen_keeper(last.group))
        self.ticked.discard(self.groups[last.row].keeper)
        return last.row, last.marks

    def remove(self, files: Iterable[Entry]) -> None:
        gone = {file.path for file in files}
        self.show([left for group in self.groups if (left := group.without(gone))])

    def _with_chosen_keeper(self, group: Group) -> Group:
        chosen = (
            next((file for file in group.files if file in self._keepers), None) if self._keepers else None
        )
        return group.keeping(chosen, OWN_CHOICE) if chosen else group
