"""A video's date, place and camera, from what its container says."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from cdebrowser.imaging.places import Position, local_time
from cdebrowser.imaging.tags import values
from cdebrowser.imaging.tags.metadata import Metadata

Tags = Mapping[str, str]  # by FFmpeg's names, in lower case

_APPLE = "com.apple.quicktime."
_ISO_6709 = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?![\d.])")
_FIRST_YEAR = 1971  # an unset clock reads 1904 or 1970
_SAVING = timedelta(seconds=15)  # the longest that a camera takes to close a file

_AVCHD_MARK, _AVCHD_PACKET = b"MDPM", 192  # a packet has eight bytes of header
_AVCHD_MAKERS = {0x0103: "Panasonic", 0x0108: "Sony", 0x1011: "Canon", 0x1104: "JVC"}
_YEAR_AND_MONTH, _DAY_AND_TIME, _MAKER, _SONY_MODEL = 0x18, 0x19, 0xE0, (0xE4, 0xE5, 0xE6)


def metadata_of(format_name: str, tags: Tags, file_times: Sequence[datetime] = ()) -> Metadata:
    """`file_times` are when filming began and ended, in UTC, if the file has kept the time of its saving."""

    def first(*names: str) -> str | None:
        return next(filter(None, (values.text(tags.get(name)) for name in names)), None)

    found = _ISO_6709.match(first(_APPLE + "location.iso6709", "location", "location-eng") or "")
    gps = values.position(float(found[1]), float(found[2])) if found else None
    taken = _taken(format_name, tags, gps, file_times)
    return Metadata(
        format=format_name,
        taken=f"{taken:%Y-%m-%d %H:%M:%S}" if taken else None,
        camera=values.camera(
            first(_APPLE + "make", "com.android.manufacturer", "make"),
            first(_APPLE + "model", "com.android.model", "model"),
        ),
        caption=values.caption(tags.get(_APPLE + "description"), tags.get("description")),
        gps=gps,
        software=first(_APPLE + "software", "software", "encoder"),
    )


def is_live_clip(tags: Tags) -> bool:
    """Whether it was recorded as the moving half of a Live Photo."""
    return _APPLE + "content.identifier" in tags


def camcorder_tags(head: bytes) -> dict[str, str]:
    """AVCHD has its date and camera in a message among the frames: a count, then tags of four bytes each."""
    # The message can go on in the next packet, and H.264 puts a 3 after two zeros.
    payload = b"".join(head[at + 8 : at + _AVCHD_PACKET] for at in range(0, len(head), _AVCHD_PACKET))
    body = payload.partition(_AVCHD_MARK)[2].replace(b"\0\0\3", b"\0\0")
    if not body:
        return {}
    entries = {body[at]: body[at + 1 : at + 5] for at in range(1, len(body) - 4, 5)[: body[0]]}
    # Each half of a byte is a decimal digit. The first byte is the time zone.
    digits = (entries.get(_YEAR_AND_MONTH, b"")[1:] + entries.get(_DAY_AND_TIME, b"")).hex()
    tags = {"date": f"{digits[:8]}T{digits[8:]}"}
    tags["make"] = _AVCHD_MAKERS.get(int.from_bytes(entries.get(_MAKER, b"")[:2]), "")
    if tags["make"] == "Sony":
        tags["model"] = values.text(b"".join(entries.get(part, b"") for part in _SONY_MODEL)) or ""
    return tags


def _taken(
    format_name: str, tags: Tags, gps: Position | None, file_times: Sequence[datetime]
) -> datetime | None:
    """On the clock of the place where it was filmed. Apple's date also outlives a later conversion."""
    for name in (_APPLE + "creationdate", "date", "creation_time"):
        text = tags.get(name, "").strip()
        when = _date_and_time(text)
        if when is None:
            continue
        is_universal = text.endswith("Z") or (name == "creation_time" and not when.tzinfo)
        if format_name == "avi" or not is_universal:
            return when
        when = when.replace(tzinfo=UTC)
        if any(_is_own_clock(when, one) for one in file_times):
            return when
        with suppress(ValueError, OverflowError):
            return when.astimezone(
                datetime.strptime(tags.get("com.samsung.android.utc_offset", ""), "%z").tzinfo
            )
        return local_time(when, gps)
    return None


def _is_own_clock(stated: datetime, file_time: datetime) -> bool:
    """Many cameras know no time zone, and write their own time both where UTC belongs and on the file."""
    on_the_clock = local_time(file_time, None).replace(tzinfo=UTC)
    return abs(stated - on_the_clock) < _SAVING < abs(stated - file_time)


def _date_and_time(text: str) -> datetime | None:
    """None for a day or a year alone, which is that of a film's release."""
    with suppress(ValueError):
        when = datetime.fromisoformat(text)
        if len(text) > len("2000-01-01") and when.year >= _FIRST_YEAR:
            return when
    return None
