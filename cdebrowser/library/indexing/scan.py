"""Walking a folder for picture files. Nothing here opens a file."""

import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from cdebrowser.imaging import is_listed
from cdebrowser.library.disk.content import StampValues, stamps_in
from cdebrowser.library.disk.names import (
    ending_of,
    has_indexed_ending,
    has_picture_ending,
    is_hidden,
    is_ignored,
    is_package,
    is_passed_over,
)
from cdebrowser.library.disk.paths import is_within, is_within_any, natural_key
from cdebrowser.library.indexing.tags import is_sidecar

_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT
_DOT = ord(".")
_ICLOUD_STAND_IN = re.compile(rb"\.([^.].*)\.icloud", re.DOTALL)
_HIDES_BY_ATTRIBUTE = hasattr(os.stat_result, "st_file_attributes") or hasattr(os.stat_result, "st_flags")


@dataclass
class Visit:
    """One directory's picture files, or why it could not be listed."""

    path: bytes
    linked: bool  # reached through a symbolic link
    mount: bool = False  # on another drive than its parent, or a link: it can go offline by itself
    empty: bool = True
    files: dict[bytes, os.stat_result] = field(default_factory=dict)
    stamps: dict[bytes, StampValues] = field(default_factory=dict)  # of the same files
    sidecars: dict[bytes, os.stat_result] = field(default_factory=dict)
    passed_over: Counter[str] = field(default_factory=Counter)  # packages, drawings and such, by ending
    links: set[bytes] = field(default_factory=set)  # those of `files` that are symbolic links
    unseen: set[bytes] = field(default_factory=set)  # listed, but their details could not be read
    in_icloud: dict[bytes, os.stat_result] = field(default_factory=dict)  # pictures, with their stand-ins
    error: OSError | None = None


class Walker:
    """Visits each directory once and lists each file once, however many links lead there."""

    def __init__(
        self, roots: Collection[bytes], skipped: Collection[bytes] = (), *, videos: bool = False
    ) -> None:
        self._is_wanted = has_indexed_ending if videos else has_picture_ending
        self._roots = roots
        self._skipped = skipped
        self._seen: set[tuple[int, int]] = set()

    def walk(self, start: bytes) -> Iterator[Visit]:
        if self._is_left_out(start):
            return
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
                visit.stamps = stamps_in(visit.path, visit.files)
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
                    if entry.is_file(follow_symlinks=False) and self._is_wanted(name) and name[0] != _DOT:
                        status = entry.stat()
                        if _HIDES_BY_ATTRIBUTE and is_hidden(status):
                            continue
                        if status.st_nlink <= 1 or self._first_time(status):
                            visit.files[name] = status
                    elif (picture := _ICLOUD_STAND_IN.fullmatch(name)) and self._is_wanted(picture[1]):
                        visit.in_icloud[picture[1]] = entry.stat()
                    elif is_ignored(name) or (
                        _HIDES_BY_ATTRIBUTE and is_hidden(entry.stat(follow_symlinks=False))
                    ):
                        continue
                    else:
                        self._add_other(visit, entry, children)
                except FileNotFoundError:
                    if is_listed(entry.path):
                        visit.unseen.add(name)
                except OSError:
                    if not entry.is_symlink():  # a link that loops is no picture
                        visit.unseen.add(name)
                visit.empty = False

    def _add_other(self, visit: Visit, entry: os.DirEntry[bytes], children: list[Visit]) -> None:
        name = entry.name
        if not entry.is_dir():
            if entry.is_symlink() and self._is_wanted(name):
                self._add_link(visit, entry)
            elif is_sidecar(name):
                visit.sidecars[name] = entry.stat()
            elif is_passed_over(name):
                visit.passed_over[f".{ending_of(name).decode()}"] += 1
        elif self._enters(entry, visit):
            if not is_package(name):
                children.append(Visit(entry.path, visit.linked or _is_link(entry)))
            elif entry.path not in self._roots:
                visit.passed_over[f".{ending_of(name).decode() or 'photolibrary'}"] += 1

    def _add_link(self, visit: Visit, entry: os.DirEntry[bytes]) -> None:
        status, target = entry.stat(), os.path.realpath(entry.path)
        if not stat.S_ISREG(status.st_mode) or (self._is_wanted(target) and self._found_anyway(target)):
            return
        if self._first_time(status):
            visit.links.add(entry.name)
            visit.files[entry.name] = status

    def _enters(self, entry: os.DirEntry[bytes], visit: Visit) -> bool:
        if entry.path in self._skipped or (visit.linked and os.path.realpath(entry.path) in self._skipped):
            return False
        if _is_link(entry):
            target = os.path.realpath(entry.path)
            leads_up = is_within(os.path.realpath(os.path.dirname(entry.path)), target)
            return not (leads_up or self._found_anyway(target))
        return True

    def _is_left_out(self, path: bytes) -> bool:
        """Whether a walk from the nearest added folder above would stop before it gets here."""
        while path not in self._roots and is_within_any(path, self._roots):
            name = os.path.basename(path)
            if is_ignored(name) or is_package(name):
                return True
            with suppress(OSError):
                if _HIDES_BY_ATTRIBUTE and is_hidden(os.lstat(path)):
                    return True
            path = os.path.dirname(path)
        return False

    def _found_anyway(self, target: bytes) -> bool:
        """Whether a link's target is reached without the link, or is meant to be left out."""
        if is_within_any(target, self._skipped):
            return True
        return is_within_any(target, self._roots) and not self._is_left_out(target)

    def _first_time(self, status: os.stat_result) -> bool:
        identity = (status.st_dev, status.st_ino)
        if status.st_ino and identity in self._seen:
            return False
        self._seen.add(identity)
        return True


def _is_link(entry: os.DirEntry[bytes]) -> bool:
    """A junction on Windows leads elsewhere like a symbolic link, but is not called one."""
    tag = getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) if os.name == "nt" else 0
    return entry.is_symlink() or tag == _JUNCTION
