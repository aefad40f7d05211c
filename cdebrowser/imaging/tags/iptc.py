"""The tags of IPTC's older format (IIM), alone or inside Photoshop's resources."""

import re
from collections import defaultdict

from cdebrowser.imaging.tags import values
from cdebrowser.imaging.tags.metadata import Metadata, Source, written_place

_TITLE, _KEYWORD, _HEADLINE, _CAPTION = 5, 25, 105, 120
_CITY, _SUBLOCATION, _REGION, _COUNTRY_CODE, _COUNTRY = 90, 92, 95, 100, 101
_DATE, _TIME, _DIGITIZED_DATE, _DIGITIZED_TIME = 55, 60, 62, 63
_APPLICATION_RECORD = 2
# The resource's number, an empty or short name, its length, and then the first dataset.
_RESOURCE = re.compile(rb"8BIM\x04\x04.{6,260}?(?=\x1c[\x01\x02])", re.DOTALL)


def read_iptc(block: bytes) -> Source:
    found = _application_record(block)

    def text(*numbers: int) -> str | None:
        return next(iter(values.names(value for number in numbers for value in found[number])), None)

    def clock_time(date: int, time: int) -> values.ClockTime | None:
        day = text(date)
        return values.clock_time(f"{day} {text(time)}") or values.clock_time(day)

    tags = Metadata(
        keywords=values.with_all_levels(values.names(found[_KEYWORD])),
        caption=values.caption(*found[_CAPTION], *found[_HEADLINE]),
        title=values.caption(*found[_TITLE]),
        comment=values.caption(*found[_HEADLINE]),
        place=written_place(text(_CITY, _SUBLOCATION), text(_REGION), text(_COUNTRY, _COUNTRY_CODE)),
    )
    return Source(tags, clock_time(_DATE, _TIME), clock_time(_DIGITIZED_DATE, _DIGITIZED_TIME))


def datasets(block: bytes) -> tuple[list[tuple[int, int, bytes]], bytes]:
    """The record, number and value of each dataset at the start of a block, and what follows them."""
    found, at = [], 0
    while len(head := block[at : at + 5]) == 5 and head[0] == 0x1C:
        size, at = int.from_bytes(head[3:]), at + 5
        if size >= 0x8000:  # then it says how many bytes hold the size
            width = size - 0x8000
            size, at = int.from_bytes(block[at : at + width]), at + width
        found.append((head[1], head[2], block[at : at + size]))
        at += size
    return found, block[at:]


def _application_record(block: bytes) -> dict[int, list[bytes]]:
    found = defaultdict(list)
    resource = None if block.startswith(b"\x1c") else _RESOURCE.search(block)
    for record, number, value in datasets(block[resource.end() if resource else 0 :])[0]:
        if record == _APPLICATION_RECORD:
            found[number].append(value)
    return found
