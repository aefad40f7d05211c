"""Tag values as the product keeps them. Each function gives None for a value that is not sound."""

import math
import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

# Far above what people write. A longer value is a fault, or data that a program has parked in the tag.
MAX_NAME = 256
MAX_CAPTION = 20_000
MAX_KEYWORDS = 1000

_FIRST_PHOTO_YEAR = 1826
_DATE = re.compile(
    r"(\d{4})(?:[-:/.]?(\d\d?)(?:[-:/.]?(\d\d?)(?:[ T](\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d)(\.\d+)?)?)?)?)?(?!\w)"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COMPANY_WORDS = re.compile(
    r"[ ,]+(corporation|corp|company|co|ltd|inc|ag|imaging|optical|camera|computer|electronics|techwin)\b.*",
    re.I,
)
# What cameras write where the caption belongs.
_STOCK_CAPTION = re.compile(
    r"(olympus|minolta|konica minolta|kodak|sanyo|samsung|pentax)? ?digital (still )?camera\W*"
    r"|sony dsc|<[^<>]*(digimax|samsung|kenox|vluu)[^<>]*>|default|untitled|none|exif_jpeg\w*|dcim[\\/].*",
    re.I,
)


class Moment(NamedTuple):
    second: str
    fraction: float | None


def text(value: bytes | str | None, limit: int = MAX_NAME) -> str | None:
    if isinstance(value, bytes):
        # EXIF and IPTC hold either, mostly without saying which (Metadata Working Group 2.0).
        data = value.partition(b"\0")[0]
        try:
            value = data.decode()
        except UnicodeDecodeError:
            value = data.decode("cp1252", "replace")
    if value is None or len(value := value.strip()) > limit:
        return None
    if value.isprintable():
        return value or None
    return _CONTROLS.sub("", value.replace("\r\n", "\n").replace("\r", "\n")).strip() or None


def caption(*candidates: bytes | str | None) -> str | None:
    texts = (text(candidate, MAX_CAPTION) for candidate in candidates)
    return next((found for found in texts if found and not _STOCK_CAPTION.fullmatch(found)), None)


def keywords(values: Iterable[bytes | str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(text, values))))[:MAX_KEYWORDS]


def moment(value: str | None, subsecond_digits: str | None = None) -> Moment | None:
    """A date as EXIF, XMP or IPTC write it. The zone is dropped; parts left out count as their first."""
    match = value and _DATE.match(value.replace("Z", ""))
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    if year < _FIRST_PHOTO_YEAR:  # cameras write zeros for an unset clock
        return None
    try:
        when = datetime(year, month or 1, day or 1, hour, minute, second)
    except ValueError:
        return None
    fraction = match[7] or (f".{subsecond_digits}" if (subsecond_digits or "").isdecimal() else None)
    return Moment(when.isoformat(" "), float(fraction) if fraction else None)


def camera(make: str | None, model: str | None) -> str | None:
    """Make and model, with the make said once and without its legal form."""
    if not make or not model:
        return make or model
    make = _COMPANY_WORDS.sub("", make)
    said = any(word in model.casefold() for word in make.casefold().split())
    return model if said else f"{make} {model}"


def lens_name(name: str | None) -> str | None:
    """Cameras write dashes or zeros for a lens that tells them nothing."""
    return None if name is None or re.fullmatch(r"[-0. ]*(mm)?[ f/0.]*|unknown|n/a", name, re.I) else name


def lens_from_range(numbers: tuple[float, ...]) -> str | None:
    """From the shortest and longest focal length and the widest aperture at each: "18-55mm f/3.5-5.6"."""
    lengths, apertures = (
        "-".join(dict.fromkeys(f"{round(number, 1):g}" for number in pair if positive(number)))
        for pair in (numbers[:2], numbers[2:4])
    )
    return f"{lengths}mm" + (f" f/{apertures}" if apertures else "") if lengths else None


def positive(number: float | None) -> float | None:
    return float(number) if number is not None and 0 < number < 1e9 else None


def whole(number: float | None) -> int | None:
    return round(number) if number and positive(number) else None


def rating(number: float | None) -> int | None:
    return round(number) if number is not None and -1 <= number <= 5 else None


def degrees(parts: tuple[float, ...], side: str | None) -> float | None:
    """From degrees, minutes and seconds, and N, S, E or W. Some phones write 0/0 for no seconds."""
    if not parts or math.isnan(parts[0]):
        return None
    total = sum(part / 60**place for place, part in enumerate(parts[:3]) if not math.isnan(part))
    return -abs(total) if (side or "").upper().startswith(("S", "W")) else total


def position(north: float | None, east: float | None) -> tuple[float, float] | None:
    """Receivers without a fix write 0, 0."""
    if north is None or east is None or north == east == 0:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 else None
