"""Groups of identical files and edited copies, and the user's "not a duplicate" marks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import numpy as np

from cdebrowser import imaging
from cdebrowser.engine.duplicates import Strictness
from cdebrowser.errors import Error, ParameterError
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.service import Duplicates
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.paths import natural_key
from cdebrowser.library.search.searcher import Searcher
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache
from cdebrowser.store.user_data import UserData

Mark: TypeAlias = tuple[bytes, bytes]  # two content hashes; the same twice for files that are identical

MOST_MARKED = 300  # marking a whole group stores every pair of its pictures
_PAGE = 2000


@dataclass(frozen=True, eq=False)
class Group:
    """Files that show the same picture. The first is the one to keep."""

    files: tuple[Entry, ...]
    reason: str  # why the first
    offline: frozenset[Path] = frozenset()

    @classmethod
    def of(cls, files: Iterable[Entry], offline: frozenset[Path] = frozenset()) -> "Group":
        ordered = sorted(files, key=lambda file: (natural_key(bytes(file.path)), file.path))
        return cls(tuple(ordered), "", offline).keeping(
            max(ordered, key=lambda file: (file.width * file.height, -len(str(file.path)))), "most pixels"
        )

    @property
    def keeper(self) -> Entry:
        return self.files[0]

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files]

    @cached_property
    def contents(self) -> Counter[bytes]:
        """How many files hold each distinct content."""
        return Counter(file.hash for file in self.files)

    @property
    def identical(self) -> bool:
        return len(self.contents) == 1

    @cached_property
    def spare_bytes(self) -> int:
        return sum(file.size for file in self.files[1:])

    def kind_of(self, file: Entry) -> str:
        """How a file stands to the keeper."""
        return "keeper" if file is self.keeper else "identical" if file.hash == self.keeper.hash else "edited"

    def keeping(self, keeper: Entry, reason: str) -> "Group":
        """With this file first, and those identical to it next."""
        files = sorted(self.files, key=lambda file: (file is not keeper, file.hash != keeper.hash))
        return replace(self, files=tuple(files), reason=reason)

    def without(self, paths: Collection[Path]) -> "Group | None":
        """What is left, if that is still a group."""
        files = [file for file in self.files if file.path not in paths]
        if len(files) == len(self.files):
            return self
        return self._with_only(files) if len(files) > 1 else None

    def marks(self, file: Entry | None = None) -> list[Mark]:
        """The marks that part one file from the others, or else all from each other."""
        if self.identical:
            return [(self.keeper.hash, self.keeper.hash)]
        if file:
            return [(file.hash, other) for other in self.contents if other != file.hash]
        if len(self.contents) > MOST_MARKED:
            raise Error(
                f"A group of more than {MOST_MARKED} different pictures cannot be marked at once. "
                "Mark its files one by one, or choose a stricter setting."
            )
        return list(combinations(self.contents, 2))

    def parted(self, file: Entry | None = None) -> list["Group"]:
        """The groups that remain after `marks(file)`. Identical files stay together."""
        if self.identical:
            return []
        parts: dict[object, list[Entry]] = defaultdict(list)
        for one in self.files:
            parts[one.hash == file.hash if file else one.hash].append(one)
        return [self._with_only(files) for files in parts.values() if len(files) > 1]

    def _with_only(self, files: Sequence[Entry]) -> "Group":
        return replace(self, files=tuple(files)) if files[0] is self.keeper else Group.of(files, self.offline)


def find_groups(
    searcher: Searcher,
    user_data: UserData,
    folder: Path | None = None,
    strictness: Strictness | str = Strictness.NORMAL,
    task: Task | None = None,
) -> list[Group]:
    """The groups in a folder of the library or in all of it, those that free the most space first."""
    if strictness not in list(Strictness):
        raise ParameterError(f"The strictness must be one of {', '.join(Strictness)}, not {strictness!r}.")
    task = task or Task()
    catalog = searcher.catalog()
    selection = catalog.select(Scope.within(folder))
    marks = user_data.not_duplicates()
    families: list[list[int]] = []
    if strictness != Strictness.IDENTICAL:
        for found in Duplicates(searcher, user_data).groups(folder, strictness, task):
            parts: list[list[Entry]] = []
            for file in {file.picture: file for file in found.files}.values():
                free = (
                    part
                    for part in parts
                    if not any(tuple(sorted((file.hash, one.hash))) in marks for one in part)
                )
                if (part := next(free, None)) is None:
                    parts.append(part := [])
                part.append(file)
            families += [[file.picture for file in part] for part in parts]
    taken = {picture for family in families for picture in family}
    repeated = np.unique(selection.pictures[1:][np.diff(selection.pictures) == 0]).tolist()
    families += [[picture] for picture in repeated if picture not in taken]

    groups = []
    for done, family in enumerate(families):
        task.report("Choosing what to keep", done, len(families))
        files = searcher.entries(
            [file for picture in family for file in selection.files_of(picture)]
        ).values()
        if len(files) > 1:
            group = Group.of(files, frozenset(file.path for file in files if catalog.is_offline(file.path)))
            if not (group.identical and group.marks()[0] in marks):
                groups.append(group)
    return sorted(groups, key=lambda group: (-group.spare_bytes, group.keeper.hash))


def stored_thumbnail(cache: Cache, picture: int) -> imaging.Pixels | None:
    try:
        return imaging.unpack_thumbnail(cache.files.thumbnails([picture])[picture])
    except (KeyError, imaging.UnreadableError):
        return None
