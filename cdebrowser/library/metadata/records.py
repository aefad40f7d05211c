"""A file's tags in the form that the cache stores."""

import re
from datetime import datetime, timedelta

from cdebrowser import imaging
from cdebrowser.store.metadata import TagRecord

EPOCH = datetime(1970, 1, 1)
_CONTROLS = re.compile(r"[\x00-\x1f\ud800-\udfff]+")
_CONTROLS_BUT_NEWLINE = re.compile(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]+")


def tag_record(tags: imaging.Metadata) -> TagRecord:
    """Looks up the place too, so that filters never need the list of towns."""
    latitude, longitude = tags.gps or (None, None)
    place = imaging.place_at(tags.gps) if tags.gps else None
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
        keywords="\n".join(filter(None, map(_line, tags.keywords))) or None,
        latitude=latitude,
        longitude=longitude,
        place=f"{place.country}\n{place.region or ''}\n{place.town or ''}" if place else None,
        software=_line(tags.software),
        caption=_CONTROLS_BUT_NEWLINE.sub(" ", tags.caption or "").strip() or None,
    )


def seconds_of(moment: datetime) -> int:
    """A clock's reading as seconds since 1970, with no time zone involved."""
    return (moment - EPOCH) // timedelta(seconds=1)


def moment_of(seconds: int) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


def _line(text: str | None) -> str | None:
    return _CONTROLS.sub(" ", text or "").strip() or None
