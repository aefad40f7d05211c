"""Noticing changes on disk, so that only the folders they touch are scanned again."""

import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from cdebrowser.errors import Error
from cdebrowser.library.indexing.names import has_picture_ending, is_ignored
from cdebrowser.library.library import Library
from cdebrowser.library.metadata.sidecars import is_sidecar
from cdebrowser.library.paths import is_within_any, joined, printable, real

_log = logging.getLogger(__name__)
# Without opening and closing, so that indexing does not wake the watcher. Older watchdogs lack the last two.
_EVENTS = [
    getattr(events, f"{kind}Event")
    for kind in (
        *("FileCreated", "FileModified", "FileMoved", "FileDeleted", "DirCreated", "DirMoved", "DirDeleted"),
        *("FileAttrib", "EventsLost"),
    )
    if hasattr(events, f"{kind}Event")
]
_QUIET_SECONDS = 1.0
_LONGEST_WAIT_IN_QUIETS = 15  # a long copy shows up while it goes on


class _Place(NamedTuple):
    name: Path  # as the library has it
    target: Path  # where links lead
    identity: tuple[int, int]  # changes when a drive is mounted there


class Watcher:
    """Safe to use from several threads."""

    def __init__(self, library: Library, quiet_seconds: float = _QUIET_SECONDS) -> None:
        self._library = library
        self._quiet_seconds = quiet_seconds
        # One observer each, so that a slow or failing folder holds up no other.
        self._observers: dict[_Place, BaseObserver] = {}
        self._changed: dict[Path, set[Path]] = {}
        self._first_change = self._last_change = 0.0
        self._vanished: set[_Place] = set()  # their watches are dead, even if a new folder gets the inode
        self._stopped = False
        self._lock = threading.Lock()  # never held while the disk is used
        self._following = threading.Lock()

    def follow(self, folders: list[Path]) -> None:
        """Watch these folders and no others. Call it again when a drive returns. May be slow."""
        with self._following:
            wanted = [place for folder in self._with_links(folders) if (place := _place_of(folder))]
            vanished, self._vanished = self._vanished, set()
            self._retire([one for one in list(self._observers) if one not in wanted or one in vanished])
            for place in wanted:
                if place not in self._observers and not self._stopped:
                    self._start(place)

    def take_changed(self) -> list[Path]:
        """The folders to rescan, all at once, so that both ends of a move are in one scan.

        A folder that was deleted is stood for by its parent, unless it is a followed one.
        """
        now = time.monotonic()
        with self._lock:
            busy = now - self._last_change < self._quiet_seconds
            if busy and now - self._first_change < self._quiet_seconds * _LONGEST_WAIT_IN_QUIETS:
                return []
            changed, self._changed = self._changed, {}
        return sorted({one for group in changed.values() for one in group if group.isdisjoint(one.parents)})

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            self._changed.clear()
        self._retire(list(self._observers))

    def _with_links(self, folders: list[Path]) -> list[Path]:
        """The system's watches follow no links, so each linked folder needs its own."""
        starts = [os.fsencode(folder) for folder in folders]
        with suppress(Error):
            mounts = [known.path for known in self._library.cache.files.directories() if known.mount]
            starts += [path for path in mounts if is_within_any(path, starts) and os.path.islink(path)]
        return [joined(start) for start in starts]

    def _start(self, place: _Place) -> None:
        observer = Observer()
        try:
            observer.schedule(_Handler(self, place), str(place.target), recursive=True, event_filter=_EVENTS)
            observer.start()
        except OSError as error:
            _log.warning("“%s” is not watched (%s). Rescan it to see changes.", printable(place.name), error)
            return
        with self._lock:
            self._observers[place] = observer
        if self._stopped:
            self._retire([place])

    def _retire(self, places: list[_Place]) -> None:
        with self._lock:
            observers = [self._observers.pop(place) for place in places if place in self._observers]
        for observer in observers:
            observer.stop()
        for observer in observers:
            observer.join(timeout=1)

    def _notice(self, place: _Place, event: events.FileSystemEvent) -> None:
        for reported in filter(None, (event.src_path, event.dest_path)):
            if folder := self._folder_to_rescan(place, Path(os.fsdecode(reported)), event):
                with self._lock:
                    self._last_change = time.monotonic()
                    if not self._changed:
                        self._first_change = self._last_change
                    self._changed.setdefault(place.name, set()).add(folder)

    def _folder_to_rescan(self, place: _Place, path: Path, event: events.FileSystemEvent) -> Path | None:
        if path == place.target:  # the folder itself is gone, or the system lost events
            self._vanished.add(place)
            return place.name
        locations = self._library.locations
        own = [one for one in (locations.cache, locations.data) if one in path.parents or one == path]
        if not path.is_relative_to(place.target) or any(place.target in one.parents for one in own):
            return None
        relative = path.relative_to(place.target)
        if any(is_ignored(os.fsencode(part)) for part in relative.parts):
            return None
        named, name = place.name / relative, os.fsencode(path.name)
        if event.is_directory or has_picture_ending(name) or is_sidecar(name):
            return named.parent
        return named.parent if event.event_type != "modified" and self._is_folder(named) else None

    def _is_folder(self, path: Path) -> bool:
        """A link to a folder is reported as a file, and on Windows so is a deleted folder."""
        with suppress(Error):
            return os.path.isdir(path) or bool(self._library.cache.files.directories_below(os.fsencode(path)))
        return False


class _Handler(events.FileSystemEventHandler):
    def __init__(self, watcher: Watcher, place: _Place) -> None:
        self._watcher = watcher
        self._place = place

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._watcher._notice(self._place, event)


def _place_of(folder: Path) -> _Place | None:
    with suppress(OSError):
        status = folder.stat()
        return _Place(folder, real(folder), (status.st_dev, status.st_ino))
    return None
