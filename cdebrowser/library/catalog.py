"""The library's files at one moment, as arrays: quick to narrow, count and look up."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cdebrowser.engine.core.arrays import Ints
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.paths import is_within_any, joined, natural_key
from cdebrowser.store.files import Listing
from cdebrowser.store.records import FileRow


@dataclass(frozen=True)
class Entry:
    """One indexed file."""

    path: Path
    picture: int  # the cache's id for its content, shared by identical files
    hash: bytes
    size: int
    modified: float  # seconds since 1970
    width: int
    height: int
    taken: str | None

    @classmethod
    def of(cls, row: FileRow) -> "Entry":
        path, stamp = joined(row.directory, row.name), row.stamp
        return cls(
            path, row.picture, row.hash, stamp.size, stamp.mtime / 1e9, row.width, row.height, row.taken
        )


@dataclass(frozen=True, eq=False)
class Selection:
    """The files in a scope, ordered by picture. A file that has several names is there once."""

    files: Ints
    pictures: Ints
    directories: Ints

    def __len__(self) -> int:
        return len(self.files)

    def files_of(self, picture: int) -> list[int]:
        start, end = np.searchsorted(self.pictures, [picture, picture + 1])
        files: list[int] = self.files[start:end].tolist()
        return files


class Catalog:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.revision = listing.revision
        self.offline = [directory.path for directory in listing.directories if directory.offline]
        _, _, pictures, tiebreak, _, _ = listing.columns
        self._by_picture = np.argsort(pictures, kind="stable")
        ordered = pictures[self._by_picture]
        first = np.diff(ordered, prepend=-1) != 0
        self.pictures: Ints = ordered[first]  # each once, in rising order
        self.tiebreak = tiebreak[self._by_picture[first]].view(np.uint64)
        self._selections: dict[Scope, Selection] = {}

    def select(self, scope: Scope | None = None) -> Selection:
        scope = scope or Scope()
        if (selection := self._selections.get(scope)) is None:
            if len(self._selections) > 3:
                self._selections.clear()
            selection = self._selections[scope] = self._select(scope)
        return selection

    def in_folder_order(self, scope: Scope | None = None) -> Selection:
        """The same files, by folder and within it as they were found, for browsing."""
        selection, directories = self.select(scope), self.listing.directories
        ranks = np.argsort(sorted(range(len(directories)), key=lambda n: natural_key(directories[n].path)))
        places = np.searchsorted([directory.id for directory in directories], selection.directories)
        order = np.lexsort((selection.files, ranks[places]))
        return Selection(selection.files[order], selection.pictures[order], selection.directories[order])

    def counts(self) -> dict[bytes, int]:
        """How many pictures lie right in each directory that has any."""
        ids, counts = np.unique(self.listing.columns[1], return_counts=True)
        paths = {directory.id: directory.path for directory in self.listing.directories}
        return {paths[one]: count for one, count in zip(ids.tolist(), counts.tolist(), strict=True)}

    def is_offline(self, path: Path) -> bool:
        return is_within_any(os.fsencode(path), self.offline)

    def _select(self, scope: Scope) -> Selection:
        files, directories, pictures, _, identities, linked = self.listing.columns
        rows = self._by_picture
        for condition in scope.filters:
            rows = rows[condition.passes(self)[rows]]
        # Only files that share their content can be one file under two names.
        repeated = np.diff(pictures[rows], prepend=-1) == 0
        repeated[:-1] |= repeated[1:]
        places = np.flatnonzero(repeated & (identities[rows] != 0))
        shared = rows[places]
        order = np.lexsort((linked[shared], identities[shared], pictures[shared]))
        keys = np.stack([pictures[shared[order]], identities[shared[order]]])
        rows = np.delete(rows, places[order[1:][(np.diff(keys) == 0).all(axis=0)]])
        return Selection(files[rows], pictures[rows], directories[rows])
