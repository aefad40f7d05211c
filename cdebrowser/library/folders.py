"""The folders that make up a library, and keeping the cache true to them."""

import os
from collections.abc import Sequence
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.library.indexing.indexer import Indexer
from cdebrowser.library.indexing.report import Failure, Report
from cdebrowser.library.paths import PathLike, is_within, is_within_any, joined, printable, real
from cdebrowser.locations import Locations
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache
from cdebrowser.store.user_data import UserData


class Folders:
    def __init__(self, cache: Cache, user_data: UserData, locations: Locations) -> None:
        self._cache = cache
        self._user_data = user_data
        self._own_folders = [os.fsencode(locations.cache), os.fsencode(locations.data)]

    def added(self) -> list[Path]:
        return self._user_data.folders()

    def excluded(self) -> list[Path]:
        return self._user_data.folders(excluded=True)

    def add(self, folder: PathLike) -> Path:
        """Remember a folder. One that is already known may be offline."""
        path = real(folder)
        if path not in self.added():
            if not os.fsdecode(folder) or not os.path.isdir(path):
                problem = "is a file, not a folder" if os.path.isfile(path) else "does not exist"
                raise Error(f"“{printable(os.fsdecode(folder))}” {problem}. Choose a folder of pictures.")
            self._user_data.put_folder(path)
        return path

    def scan(self, folders: Sequence[Path], task: Task) -> Report:
        """Bring these folders up to date. Each is an added folder or lies in one."""
        roots = [os.fsencode(folder) for folder in self.added()]
        wanted = sorted({os.fsencode(folder) for folder in folders})
        # An added folder inside a scanned one goes with it, even if the walk would pass it over as hidden.
        starts = [folder for folder in wanted if self.covers(joined(folder))]
        starts += [root for root in roots if root not in starts and is_within_any(root, starts)]
        skipped = [*self._own_folders, *map(os.fsencode, self.excluded())]
        return Indexer(self._cache, roots, skipped, task).run(starts)

    def covers(self, folder: Path) -> bool:
        """Whether the nearest added or excluded folder above this one is an added one."""
        added, excluded = self.added(), self.excluded()
        nearest = next(
            (above for above in (folder, *folder.parents) if above in added or above in excluded), None
        )
        return nearest in added

    def find(self, folder: PathLike) -> Path | None:
        """The library's name for a folder that is part of it or holds a part of it."""
        # A folder reached through a link inside the library is stored under the link's name.
        for path in (real(folder), Path(os.path.abspath(os.fsdecode(folder)))):
            if self._cache.files.directories_below(os.fsencode(path)) or any(
                added.is_relative_to(path) for added in self.added()
            ):
                return path
        return None

    def name_of(self, folder: PathLike) -> Path:
        """The library's name for a folder, or else its real path."""
        written = Path(os.path.abspath(os.fsdecode(folder)))
        known = written in self.added() or written in self.excluded()
        return written if known else self.find(folder) or real(folder)

    def remove(self, folder: Path) -> None:
        """Take an added folder out of the library, with its thumbnails. The photos stay."""
        if folder not in self.added():
            raise Error(f"“{printable(folder)}” is not one of the library's folders.")
        self._user_data.drop_folders([folder])
        self._user_data.drop_folders(one for one in self.excluded() if not self.covers(one.parent))
        self._drop_uncovered(folder)

    def exclude(self, folder: Path) -> None:
        if not self.covers(folder.parent):
            raise Error(f"“{printable(folder)}” is not a subfolder of the library.")
        self._user_data.put_folder(folder, excluded=True)
        self._drop_uncovered(folder)

    def include(self, folder: Path) -> None:
        """Undo `exclude`. The next scan finds the pictures."""
        self._user_data.drop_folders({folder} & set(self.excluded()))

    def forget(self, folder: Path) -> None:
        """Drop the pictures of an offline folder that was emptied on purpose."""
        below = self._cache.files.directories_below(os.fsencode(folder))
        self._drop([directory.id for directory in below])

    def failures(self) -> list[Failure]:
        return [
            Failure(joined(directory, name), why) for directory, name, why in self._cache.files.failures()
        ]

    def _drop_uncovered(self, folder: Path) -> None:
        start = os.fsencode(folder)
        if not self.covers(folder):
            inner = [root for root in map(os.fsencode, self.added()) if is_within(root, start)]
            below = self._cache.files.directories_below(start)
            self._drop([directory.id for directory in below if not is_within_any(directory.path, inner)])

    def _drop(self, directories: list[int]) -> None:
        self._cache.files.remove(directories=directories)
        self._cache.reclaim()
