"""Files' tags in the form that the cache stores, completed from their sidecars and from Takeout's JSON."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from cdebrowser import imaging
from cdebrowser.library.catalog.dates import datetime_of, seconds_of
from cdebrowser.library.catalog.texts import fold
from cdebrowser.library.disk.companions import Owners
from cdebrowser.library.disk.paths import joined
from cdebrowser.parallel import parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.metadata import TAGS_VERSION, Sidecar, TagRecord, TagTable

_CONTROLS = re.compile(r"[\x00-\x1f\ud800-\udfff]+")
_CONTROLS_BUT_NEWLINE = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]+")
_XMP, _JSON = imaging.SIDECAR_ENDING.encode(), imaging.TAKEOUT_ENDING.encode()


def tag_record(tags: imaging.Metadata) -> TagRecord:
    """Looks up the place too, so that filters never need the list of towns."""
    latitude, longitude = tags.gps or (None, None)
    faces = [(_line(face.name), [round(side, 5) for side in face.box]) for face in tags.faces]
    return TagRecord(
        format=tags.format,
        taken=seconds_of(datetime.fromisoformat(tags.taken)) if tags.taken else None,
        subsecond=tags.subsecond,
        camera=_line(tags.camera),
        lens=_line(tags.lens),
        exposure_time=tags.exposure_time,
        f_number=tags.f_number,
        iso=tags.iso,
        focal_length=tags.focal_length,
        rating=tags.rating,
        keywords=_lines(tags.keywords),
        latitude=latitude,
        longitude=longitude,
        place=_place_lines(tags),
        software=_line(tags.software),
        caption=_paragraphs(tags.caption),
        title=_paragraphs(tags.title),
        comment=_paragraphs(tags.comment),
        people=_lines(tags.people),
        faces=json.dumps(faces) if faces else None,
        orientation=tags.orientation,
    )


def _line(text: str | None) -> str | None:
    return _CONTROLS.sub(" ", text or "").strip() or None


def _lines(texts: Iterable[str]) -> str | None:
    return "\n".join(filter(None, map(_line, texts))) or None


def _paragraphs(text: str | None) -> str | None:
    return _CONTROLS_BUT_NEWLINE.sub(" ", text or "").strip() or None


def _place_lines(tags: imaging.Metadata) -> str | None:
    """The position names the place. What someone wrote down stands in for what that leaves open."""
    place = imaging.place_at(tags.gps) if tags.gps else None
    written = tags.place and _recognized(tags.place)
    if place and written and written.country in (None, place.country):
        other_town = None if written.town == place.town else written.city or written.town
        place = replace(place, region=place.region or written.region, city=place.city or other_town)
    if not (place := place or written):
        return None
    return "\n".join(_line(name) or "" for name in (place.country, place.region, place.town, place.city))


def _recognized(written: imaging.Place) -> imaging.Place:
    """With "Germany" for "Deutschland" or "DE", and with "Munich" beside "München"."""
    if written.country and (known := imaging.place_named(fold(written.country))) and not known.town:
        written = replace(written, country=known.country)
    if written.town and (known := imaging.place_named(fold(written.town))) and known.town:
        is_other_name = fold(known.town) != fold(written.town)
        if is_other_name and written.country in (None, known.country):
            written = replace(written, city=known.town)
    return written


def is_sidecar(name: bytes) -> bool:
    """Whether a file of this name can hold tags for a picture beside it."""
    return name.lower().endswith((_XMP, _JSON))


def sidecars_of(pictures: Collection[bytes], sidecars: Collection[bytes]) -> dict[bytes, list[bytes]]:
    """By names in one directory: each picture's XMP file, and then its JSON files, the likeliest first."""
    found: dict[bytes, list[bytes]] = defaultdict(list)
    for picture in pictures:
        found[picture] += [name for name in imaging.sidecar_names(picture) if name in sidecars][:1]
    if jsons := [name for name in sidecars if name.lower().endswith(_JSON)]:
        owners = Owners(map(os.fsdecode, pictures))
        for name in sorted(jsons, key=lambda name: (-len(name), name)):
            for owner in owners.of_takeout(os.fsdecode(name)):
                found[os.fsencode(owner)].append(name)
    return found


def with_sidecars(own: TagRecord, directory: bytes, sidecars: Sequence[bytes]) -> TagRecord:
    """An XMP file wins over a picture's own tags, and Takeout's JSON fills the gaps.

    Raises `imaging.ReadFaultError` if the disk fails.
    """
    tags = own
    for name in sidecars:
        if name.lower().endswith(_XMP):
            tags = _with_xmp(tags, os.path.join(directory, name))
        elif takeout := imaging.read_takeout(joined(directory, name)):
            return _with_takeout(tags, takeout)
    return tags


def _with_xmp(own: TagRecord, path: bytes) -> TagRecord:
    sidecar = imaging.read_sidecar(path)
    # The picture is shown by its own orientation, and a written place is no reason to doubt its position.
    said = replace(sidecar.tags, taken=None, subsecond=None, orientation=None)
    if said.place and not said.gps:
        said = replace(said, gps=_position(own))
    if said.caption == said.title and own.caption != own.title:
        said = replace(said, caption=None)  # a title does not take the place of a description
    tags = _over(tag_record(said), own)
    # A sidecar's "creation" is often its own, or that of a scan.
    time = sidecar.original or (sidecar.digitized if own.taken is None else None)
    if not time:
        return tags
    reading = datetime.fromisoformat(time.second)
    on_camera = None if own.taken is None else datetime_of(own.taken)
    if time.in_utc and on_camera and imaging.could_be_one_instant(on_camera, reading):
        return tags
    if time.in_utc and (gps := _position(tags)):
        reading = imaging.local_time(reading, gps)
    elif on_camera and time.agrees_with(on_camera):
        return tags
    return tags._replace(taken=seconds_of(reading), subsecond=time.fraction or 0, taken_from="sidecar")


def _with_takeout(tags: TagRecord, takeout: imaging.Takeout) -> TagRecord:
    gps = None if _position(tags) else takeout.gps
    people = tuple(sorted(takeout.people))
    tags = _over(tags, tag_record(imaging.Metadata(gps=gps, caption=takeout.caption, people=people)))
    if tags.taken is None and takeout.taken:
        reading = imaging.local_time(takeout.taken, _position(tags))
        return tags._replace(taken=seconds_of(reading), taken_from="takeout")
    return tags


def _over(upper: TagRecord, lower: TagRecord) -> TagRecord:
    return lower._replace(**{name: tag for name, tag in upper._asdict().items() if tag is not None})


def _position(tags: TagRecord) -> tuple[float, float] | None:
    return None if tags.latitude is None or tags.longitude is None else (tags.latitude, tags.longitude)


READING_SIDECARS = "Reading sidecars"
_BATCH = 2000  # sidecars in one transaction
_IN_THE_CLOUD = ""  # in place of a stamp


class _Change(NamedTuple):
    file: int
    directory: bytes
    sidecars: list[bytes]  # none if they are gone
    stamp: str


class SidecarSync:
    """One scan. A directory that it could not list keeps its stored sidecars."""

    def __init__(self, tags: TagTable) -> None:
        self._tags = tags
        self._stamps: dict[bytes, dict[bytes, str]] = {}

    def note(self, directory: bytes, sidecars: Mapping[bytes, os.stat_result]) -> None:
        """Take all the sidecars of a directory that was listed, even if there are none."""
        self._stamps[directory] = {name: _stamp(status) for name, status in sidecars.items()}

    def finish(self, task: Task) -> None:
        """Read the new and changed ones. Call this once the scan's files and their own tags are stored."""
        changes = list(self._changes(task))
        batch: dict[int, Sidecar | None] = {}
        try:
            with closing(parallel_map(self._read, changes)) as results:
                for done, result in enumerate(results, 1):
                    batch |= result
                    if len(batch) >= _BATCH:
                        self._tags.put_sidecars(batch)
                        batch = {}
                    task.report(READING_SIDECARS, done, len(changes))
        finally:
            self._tags.put_sidecars(batch)

    def _changes(self, task: Task) -> Iterator[_Change]:
        had_some = self._tags.directories_with_sidecars()
        for directory, stamps in self._stamps.items():
            if not stamps and directory not in had_some:
                continue
            task.check()
            files = self._tags.sidecar_stamps(directory)
            by_picture = sidecars_of([name for _, name, _, _ in files], stamps)
            for file, name, version, stored in files:
                sidecars = by_picture[name]
                own_stamps = [stamps[sidecar] for sidecar in sidecars]
                # What is stored depends on the file's own tags too.
                stamp = " ".join([f"{TAGS_VERSION} {version}", *own_stamps])
                if (sidecars or stored) and stamp != stored and _IN_THE_CLOUD not in own_stamps:
                    yield _Change(file, directory, sidecars, stamp)

    def _read(self, change: _Change) -> dict[int, Sidecar | None]:
        if not change.sidecars:
            return {change.file: None}
        try:
            tags = with_sidecars(self._tags.own_tags(change.file), change.directory, change.sidecars)
        except imaging.UnreadableError:  # the next scan tries again
            return {}
        return {change.file: Sidecar(change.stamp, tags)}


def sync_sidecars(tags: TagTable, directories: Iterable[bytes], task: Task) -> None:
    """The same without a scan, for a library whose tags are read for the first time."""
    sync = SidecarSync(tags)
    for directory in directories:
        task.check()
        with suppress(OSError), os.scandir(directory) as entries:
            files = [entry for entry in entries if is_sidecar(entry.name) and entry.is_file()]
            sync.note(directory, {entry.name: entry.stat() for entry in files})
    sync.finish(task)


def _stamp(status: os.stat_result) -> str:
    if imaging.is_placeholder(status):
        return _IN_THE_CLOUD
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
