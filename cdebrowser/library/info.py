"""Everything that is known about one file, and how people read it."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import compress
from pathlib import Path

import numpy as np

from cdebrowser import imaging
from cdebrowser.errors import Error
from cdebrowser.library.catalog.dates import date_in_name, datetime_of, wall_clock
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.catalog.texts import TextPool, fold
from cdebrowser.library.disk.content import stamp_of
from cdebrowser.library.disk.paths import PathLike, joined, printable, real
from cdebrowser.library.filters.fields import TYPE_NAMES, Person, Text
from cdebrowser.library.indexing.tags import is_sidecar, sidecars_of, tag_record, with_sidecars
from cdebrowser.store.cache import Cache
from cdebrowser.store.metadata import TagRecord
from cdebrowser.store.records import FileRow
from cdebrowser.wording import day_text, duration_text, size_text

# Cameras show exposures shorter than this as a fraction.
_LONGEST_FRACTION = 0.3
_DATE_SOURCES = {
    "tags": "The file’s tags",
    "sidecar": "Its sidecar",
    "takeout": "Google Takeout",
    "name": "The file’s name",
}


@dataclass(frozen=True)
class Info:
    """A tag that the file and its sidecar both lack is None."""

    path: Path
    width: int  # upright, in pixels
    height: int
    size: int  # in bytes
    modified: datetime
    format: str | None
    taken: datetime | None  # on the camera's clock
    camera: str | None
    lens: str | None
    exposure_time: float | None  # in seconds
    f_number: float | None
    iso: int | None
    focal_length: float | None  # in millimeters
    rating: int | None  # 1 to 5 stars, 0 for none, -1 for rejected
    keywords: list[str]
    caption: str | None
    place: str | None  # "Lisbon, Portugal"
    gps: tuple[float, float] | None  # degrees north and east
    date_source: str | None  # where `taken` is from: "tags", "sidecar", "takeout" or "name"
    title: str | None
    comment: str | None
    people: list[str]
    faces: list[imaging.Face]  # named regions of the upright picture
    area: str | None  # the city of which `place` is a quarter or suburb, or another name for its town
    duration: float | None = None  # of a video, in seconds
    clip: Path | None = None  # the video of a Live Photo in the library
    text: str | None = None  # what was read from the picture, in lines

    @property
    def date(self) -> datetime:
        """The date that `date:` uses."""
        return self.taken or self.modified

    @property
    def has_time(self) -> bool:
        """Many names tell only the day."""
        return self.date_source != "name" or self.date.time() != time.min

    @property
    def exposure(self) -> str:
        """As photographers write it: "1/250 s · f/2.8 · ISO 200 · 50 mm"."""
        parts = []
        if seconds := self.exposure_time:
            is_fraction = seconds < _LONGEST_FRACTION
            parts.append(f"1/{round(1 / seconds)} s" if is_fraction else f"{round(seconds, 2):g} s")
        if self.f_number:
            parts.append(f"f/{self.f_number:.3g}")
        if self.iso:
            parts.append(f"ISO {self.iso}")
        if self.focal_length:
            parts.append(f"{round(self.focal_length, 1):g} mm")
        return " · ".join(parts)


def info_of(cache: Cache, path: PathLike) -> Info:
    """What the cache knows of an indexed file, or else what the file says. Never opens a placeholder."""
    written = Path(os.path.abspath(os.path.expanduser(os.fsdecode(path))))
    rows = (cache.files.at(os.fsencode(one.parent), os.fsencode(one.name)) for one in (written, real(path)))
    row = next(filter(None, rows), None)
    status = _local_status(written)
    if row and (stored := cache.tags.of_files([row.id]).get(row.id)):
        tags, current = stored
        is_unchanged = status and stamp_of(status).has_size_and_time_of(row.stamp)
        if is_unchanged and not current:
            tags = _tags_on_disk(written, imaging.read_metadata(written))
        if is_unchanged or not status:
            text = cache.lettering.texts([row.picture]).get(row.picture)
            return replace(_stored_info(row, tags), text=text)
    if not status:
        problem = "is only in the cloud" if os.path.exists(written) else "does not exist"
        raise Error(f"“{printable(written)}” {problem}, and is not part of the library.")
    return info_on_disk(written, imaging.read(written))


def info_on_disk(path: Path, decoded: imaging.Decoded) -> Info:
    """From a file that was just read, and the sidecars that lie beside it now."""
    status, tags = path.stat(), _tags_on_disk(path, decoded.metadata)
    info = _info(path, (decoded.width, decoded.height), status.st_size, status.st_mtime_ns, tags)
    return replace(info, duration=decoded.duration)


def _tags_on_disk(path: Path, own: imaging.Metadata) -> TagRecord:
    directory, name = os.path.split(os.fsencode(path))
    listed = set()
    with suppress(OSError):
        listed = set(filter(is_sidecar, os.listdir(directory)))
    local = [one for one in sidecars_of([name], listed)[name] if _local_status(os.path.join(directory, one))]
    return with_sidecars(tag_record(own), directory, local)


def stored_infos(cache: Cache, files: Iterable[int]) -> dict[int, Info]:
    """By file id, for those that are still in the cache, and without their text. No file is opened."""
    rows = cache.files.rows(files)
    return {file: _stored_info(rows[file], tags) for file, (tags, _) in cache.tags.of_files(rows).items()}


def info_lines(info: Info) -> list[tuple[str, str]]:
    """A title and a text for each detail that the file has."""
    size = f"{info.width} × {info.height}"
    if (megapixels := info.width * info.height / 1e6) >= 0.05:
        size += f" · {megapixels:.1f} megapixels"
    date = day_text(info.date)
    if info.has_time:
        date += f", {info.date:%H:%M}"
    kind = TYPE_NAMES.get(info.format or "")
    lines = {
        "Taken" if info.taken else "File date": date,
        "Date from": _DATE_SOURCES.get(info.date_source or ""),
        "People": ", ".join(info.people),
        "Camera": info.camera,
        "Lens": info.lens,
        "Exposure": info.exposure,
        "Place": info.place,
        "Area": info.area,
        "GPS": "{:.5f}, {:.5f}".format(*info.gps) if info.gps else None,
        "Rating": rating_text(info.rating),
        "Keywords": ", ".join(info.keywords),
        "Title": info.title,
        "Caption": None if info.caption == info.title else info.caption,
        "Comment": info.comment,
        "Duration": None if info.duration is None else duration_text(info.duration),
        "Live Photo": info.clip.name if info.clip else None,
        "Size": size,
        "Type": " · ".join(filter(None, (kind, size_text(info.size)))),
    }
    return [(title, text) for title, text in lines.items() if text]


def faces_asked_for(info: Info, scope: Scope, words: str = "") -> list[imaging.Face]:
    """The named regions of the people whom a `person:` filter, or some typed words, ask for."""
    if not info.faces:
        return []
    terms = [one for one in scope.filters if isinstance(one, Person | Text) and not one.negated]
    names = TextPool()
    names.add([face.name for face in info.faces])
    asked = np.zeros(len(names), bool)
    for term in [*terms, Text(words)]:
        if isinstance(term, Person):
            asked |= names.containing(term.part)
        else:
            for word in term.words:
                asked |= names.with_word(word)
    return list(compress(info.faces, asked[1:]))  # a pool's first text is the empty one


def rating_text(rating: int | None) -> str:
    if not rating:
        return ""
    return "Rejected" if rating == -1 else ("★" * rating).ljust(5, "☆")


def _local_status(path: Path | bytes) -> os.stat_result | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return None if imaging.is_placeholder(status) else status


def _stored_info(row: FileRow, tags: TagRecord) -> Info:
    path = joined(row.directory, row.name)
    info = _info(path, (row.width, row.height), row.stamp.size, row.stamp.mtime, tags)
    return replace(info, duration=row.duration, clip=joined(row.directory, row.clip) if row.clip else None)


def _info(path: Path, pixels: tuple[int, int], size: int, mtime: int, tags: TagRecord) -> Info:
    country, region, town, *city = (tags.place or "\n\n").split("\n")
    # A region is often named after its town.
    place = {fold(part): part for part in (town, region, country) if part}.values()
    taken: datetime | None
    if tags.taken is not None:
        taken, date_source = datetime_of(tags.taken), tags.taken_from or "tags"
    else:
        taken, date_source = date_in_name(path.name), "name"
    people = tags.people.split("\n") if tags.people else []
    faces = [(name, box) for name, box in json.loads(tags.faces or "[]") if name in people]
    return Info(
        path,
        *pixels,
        size=size,
        modified=datetime_of(int(wall_clock(np.array([mtime], np.int64))[0]) // 1000),
        format=tags.format,
        taken=taken,
        camera=tags.camera,
        lens=tags.lens,
        exposure_time=tags.exposure_time,
        f_number=tags.f_number,
        iso=tags.iso,
        focal_length=tags.focal_length,
        rating=tags.rating,
        keywords=tags.keywords.split("\n") if tags.keywords else [],
        caption=tags.caption,
        place=", ".join(place) or None,
        gps=None if tags.latitude is None or tags.longitude is None else (tags.latitude, tags.longitude),
        date_source=date_source if taken else None,
        title=tags.title,
        comment=tags.comment,
        people=people,
        faces=[imaging.Face(name, imaging.upright_box(box, tags.orientation)) for name, box in faces],
        area="".join(city) or None,
    )
