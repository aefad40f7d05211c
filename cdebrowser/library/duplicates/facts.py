"""What the disk says about files right now: if they are there, links, in a package, or have companions."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cdebrowser import imaging
from cdebrowser.imaging import is_picture, is_raw
from cdebrowser.library.catalog.catalog import Entry
from cdebrowser.library.disk.companions import Listings
from cdebrowser.library.disk.content import content_hash, content_key, is_same_inode, is_sampled, stamp_of
from cdebrowser.library.disk.paths import folded, real
from cdebrowser.library.duplicates.dependents import package_of
from cdebrowser.progress import Task
from cdebrowser.store.records import Stamp


class Folder(NamedTuple):
    real: str
    package: Path | None


class File(NamedTuple):
    entry: Entry
    status: os.stat_result | None  # None if its drive is not connected
    link: bool
    folder: Folder
    companions: int  # how many files come with it, or with the other half of its RAW and JPEG pair
    modified: float  # a JPEG beside its RAW has the RAW's time, so that both are kept in one folder

    @property
    def readable(self) -> bool:
        return self.status is not None and not imaging.is_placeholder(self.status)


class Disk:
    """Looks at each folder only once, so it serves for one search."""

    def __init__(self, is_offline: Callable[[Path], bool]) -> None:
        self._is_offline = is_offline
        self._folder = cache(_folder)
        self.listings = Listings()

    def files(self, entries: Iterable[Entry]) -> list[File]:
        """Of one content: those that are unchanged or offline. A file with several names is there once."""
        found = [file for file in map(self._file, entries) if file]
        if len(found) < 2:
            return found
        seen: dict[object, list[File]] = {}
        distinct = []
        for file in sorted(found, key=lambda file: file.link):
            keys = [folded(file.entry.path), file.status and file.status.st_ino]
            if not any(is_same_file(file, other) for key in keys if key for other in seen.get(key, ())):
                distinct.append(file)
                for key in keys:
                    seen.setdefault(key, []).append(file)
        return distinct

    def _file(self, entry: Entry) -> File | None:
        directory = os.path.dirname(path := str(entry.path))
        try:
            status = os.lstat(path)
            if link := stat.S_ISLNK(status.st_mode):
                status = os.stat(path)
        except OSError:
            if not self._is_offline(entry.path):
                return None
            return File(entry, None, False, self._folder(directory), 0, entry.modified)
        # A file whose time alone has changed may still be the same.
        if status.st_size != entry.size or not (_is_as_indexed(entry, status) or holds_content(entry)):
            return None
        return File(entry, status, link, self._folder(directory), *self._company(entry))

    def _company(self, entry: Entry) -> tuple[int, float]:
        """The number of companions and the time, which are the same for both halves of a pair."""
        beside, modified = self.listings.companions(entry.path), entry.modified
        company = {one for one in beside if not is_picture(one.name)}
        if entry.duration is not None and (photos := set(beside) - company):  # it is kept where they are
            with suppress(OSError):
                return len(beside), min(photos).stat().st_mtime
        for other in beside:
            if is_picture(other.name) and is_raw(other.name) != is_raw(entry.path.name):
                company |= {
                    other,
                    *(one for one in self.listings.companions(other) if not is_picture(one.name)),
                }
                if is_raw(other.name):
                    with suppress(OSError):
                        modified = other.stat().st_mtime
        return len(company), modified


_whole_hashes: dict[tuple[Path, Stamp], bytes] = {}  # so that each further search need not read them again


def read_whole(file: File, task: Task) -> File:
    """A large video with the hash of all its bytes, or as unreadable if that cannot be had."""
    entry = file.entry
    if not (file.readable and is_sampled(entry.path, entry.size)):
        return file
    try:
        with imaging.open_file(entry.path) as stream:
            if (key := (entry.path, stamp_of(os.fstat(stream.fileno())))) not in _whole_hashes:
                _whole_hashes[key] = content_hash(stream, task.check)
    except imaging.UnreadableError:
        return file._replace(status=None)
    return file._replace(entry=replace(entry, hash=_whole_hashes[key]))


def is_same_file(one: File, other: File) -> bool:
    """Whether two names lead to one file: by a link, a second mount, or a disk that ignores case."""
    if one.status and other.status and is_same_inode(one.status, other.status):
        return True
    first, second = one.entry.path, other.entry.path
    if folded(first) != folded(second):
        return False
    # They are two files only if some folder on the way lists both spellings.
    for depth, names in enumerate(zip(first.parts, second.parts, strict=True)):
        with suppress(OSError):
            if names[0] != names[1] and set(names) <= set(os.listdir(Path(*first.parts[:depth]))):
                return False
    return True


def _folder(directory: str) -> Folder:
    resolved = real(directory)
    return Folder(str(resolved), package_of(Path(directory, "_")) or package_of(resolved / "_"))


def is_untouched(entry: Entry) -> bool:
    """Whether it is there, with the size and the time that it had when it was indexed."""
    with suppress(OSError):
        return _is_as_indexed(entry, os.stat(entry.path))
    return False


def _is_as_indexed(entry: Entry, status: os.stat_result) -> bool:
    return status.st_size == entry.size and abs(status.st_mtime - entry.modified) <= 0.001


def holds_content(entry: Entry) -> bool:
    """Whether the library would know it for the same file. Of a large video, only samples are read."""
    with suppress(imaging.UnreadableError), imaging.open_file(entry.path) as stream:
        return content_key(stream, entry.path) == entry.hash
    return False
