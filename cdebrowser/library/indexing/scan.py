"""Walking a folder for picture files. Nothing here opens a file."""

import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cdebrowser.imaging import PICTURE_ENDINGS
from cdebrowser.library.paths import is_within, is_within_any, joined, natural_key

_ENDINGS = frozenset(ending[1:].encode() for ending in PICTURE_ENDINGS)
# Trash, snapshots and thumbnail stores of operating systems and NAS boxes, in lower case.
_SYSTEM_FOLDERS = frozenset(
    name.encode()
    for name in (
        *("@eadir", "@recycle", "@recently-snapshot", "#recycle", "#snapshot"),
        *("$recycle.bin", "recycler", "system volume information", "__macosx", "lost+found"),
    )
)
_DOT = ord(".")
_WINDOWS_NOT_LOCAL = 0x400000 | 0x40000 | 0x1000  # recall on data access, recall on open, offline
_MACOS_DATALESS = 0x40000000


@dataclass
class Visit:
    """One directory's picture files, or why it could not be listed."""

    path: bytes
    linked: bool  # reached through a symbolic link
    mount: bool = False  # on another drive than its parent, or a link: it can go offline by itself
    empty: bool = True
    files: dict[bytes, os.stat_result] = field(default_factory=dict)
    links: set[bytes] = field(default_factory=set)  # those of `files` that are symbolic links
    unseen: set[bytes] = field(default_factory=set)  # listed, but their details could not be read
    error: OSError | None = None


class Walker:
    """Visits each directory once and lists each file once, however many links lead there."""

    def __init__(self, roots: Collection[bytes], skipped: Collection[bytes] = ()) -> None:
        self._roots = roots
        self._skipped = skipped
        self._seen: set[tuple[int, int]] = set()

    def walk(self, start: bytes) -> Iterator[Visit]:
        waiting: list[tuple[Visit, int | None]] = [(Visit(start, os.path.realpath(start) != start), None)]
        while waiting:
            visit, parent_device = waiting.pop()
            children: list[Visit] = []
            try:
                status = os.stat(visit.path)
                if not self._first_time(status):
                    continue
                if parent_device is None:
                    parent_device = os.stat(os.path.dirname(visit.path)).st_dev
                visit.mount = status.st_dev != parent_device or os.path.islink(visit.path)
                self._list(visit, children)
                children.sort(key=lambda child: natural_key(child.path), reverse=True)
                waiting += [(child, status.st_dev) for child in children]
            except OSError as error:
                visit.error = error
            yield visit

    def _list(self, visit: Visit, children: list[Visit]) -> None:
        with os.scandir(visit.path) as entries:
            for entry in entries:
                name = entry.name
                try:
                    # Nearly every entry is a plain picture file, and a rescan is mostly this loop.
                    if entry.is_file(follow_symlinks=False) and has_picture_ending(name) and name[0] != _DOT:
                        status = entry.stat()
                        if status.st_nlink <= 1 or self._first_time(status):
                            visit.files[name] = status
                    elif is_ignored(name):
                        continue
                    elif entry.is_dir():
                        if self._enters(entry):
                            children.append(Visit(entry.path, visit.linked or entry.is_symlink()))
                    elif entry.is_symlink() and has_picture_ending(name):
                        self._add_link(visit, entry)
                except FileNotFoundError:
                    pass
                except OSError:
                    if not entry.is_symlink():  # a link that loops is no picture
                        visit.unseen.add(name)
                visit.empty = False

    def _add_link(self, visit: Visit, entry: os.DirEntry[bytes]) -> None:
        status, target = entry.stat(), os.path.realpath(entry.path)
        if not stat.S_ISREG(status.st_mode) or (has_picture_ending(target) and self._found_anyway(target)):
            return
        if self._first_time(status):
            visit.links.add(entry.name)
            visit.files[entry.name] = status

    def _enters(self, entry: os.DirEntry[bytes]) -> bool:
        if entry.path in self._skipped:
            return False
        if entry.is_symlink():
            target = os.path.realpath(entry.path)
            leads_up = is_within(os.path.realpath(os.path.dirname(entry.path)), target)
            return not (leads_up or self._found_anyway(target))
        return not getattr(entry.stat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN

    def _found_anyway(self, target: bytes) -> bool:
        """Whether a link's target is reached without the link, or is meant to be left out."""
        return is_within_any(target, self._skipped) or any(
            is_within(target, root) and not any(map(is_ignored, target[len(root) :].split(os.sep.encode())))
            for root in self._roots
        )

    def _first_time(self, status: os.stat_result) -> bool:
        identity = (status.st_dev, status.st_ino)
        if status.st_ino and identity in self._seen:
            return False
        self._seen.add(identity)
        return True


def is_ignored(name: bytes) -> bool:
    return name.startswith(b".") or name.lower() in _SYSTEM_FOLDERS


def has_picture_ending(name: bytes) -> bool:
    stem, _, ending = name.rpartition(b".")
    return bool(stem) and ending.lower() in _ENDINGS


def is_placeholder(status: os.stat_result) -> bool:
    """Whether reading the file would download it from a cloud service."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_NOT_LOCAL
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


def find_pictures(folder: Path) -> Iterator[Path]:
    """The picture files in a folder and below that are on this computer, in natural order."""
    root = os.fsencode(folder)
    for visit in Walker([os.path.realpath(root)]).walk(root):
        for name in sorted(visit.files, key=natural_key):
            if not is_placeholder(visit.files[name]):
                yield joined(visit.path, name)
