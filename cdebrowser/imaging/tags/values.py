"""Tag values as the product keeps them. Each function gives None for a value that is not sound."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from cdebrowser.imaging.pixels import Box

# Far above what people write. A longer value is a fault, or data that a program has parked in the tag.
MAX_NAME = 256
MAX_CAPTION = 20_000
MAX_KEYWORDS = 1000

_FIRST_PHOTO_YEAR = 1826
_DATE = re.compile(
    r"(\d{4})(?:[-:/.]?(\d\d?)(?:[-:/.]?(\d\d?)(?:[ T](\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d)(\.\d+)?)?)?)?)?(?!\w)"
)
_IN_UTC = re.compile(r"T[\d:.]+(Z|[-+]00:?00)$")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COMPANY_WORDS = re.compile(
    r"[ ,]+(corporation|corp|company|co|ltd|inc|ag|imaging|optical|camera|computer|electronics|techwin)\b.*",
    re.I,
)
# What cameras, phones and encoders write where a caption or a comment belongs.
_STOCK_CAPTION = re.compile(
    r"""
      (olympus|minolta|konica\ minolta|kodak|sanyo|samsung|pentax)?\ ?digital\ (still\ )?camera\W*
    | sony\ dsc | samsung(\ csc|\ camera\ pictures)? | <[^<>]*(digimax|samsung|kenox|vluu)[^<>]*>
    | default | untitled | none | exif_jpeg\w* | dcim[\\/].* | dcf\ ?\d\.\d | jpeg | user\ comments?
    | (?-i:(_cuva|(oz|r)?(cof|sdr|hdr|hdrpl|dav|mde|ptr|nor|edf|rbt|fbt|bty|btr|btf|bsh|bst|rpt|qrf))
           (,\ ?[a-z]+)*)                                   # the shooting modes of Huawei and Honor
    | oplus_\d+ | applemark | charset=\S*
    | (creator:\ gd-jpeg|created\ with\ (the\ )?gimp|file\ written\ by\ adobe|lead\ technologies).*
    | lav[cf][\d.]+ | (intel\(r\)|optimized\ by|compressed\ by)\ (jpeg|ipp).*
    """,
    re.I | re.VERBOSE,
)
_SETTING = re.compile(r"\w[:=] ?-?[\d.]+ ?;")  # as in "filter: 0; module: photo; touch: 1;"
# From where Windows counts a rating in percent as one star more. It writes 1, 25, 50, 75 and 99.
_STAR_PERCENTS = (1, 13, 38, 63, 88)
# Programs keep their own notes among the keywords, under these.
_PRIVATE_ROOTS = ("darktable", "_Digikam_Internal_Tags_")
_IPTC_KEYWORD_BYTES = 64


class ClockTime(NamedTuple):
    second: str  # "YYYY-MM-DD HH:MM:SS"
    fraction: float | None = None
    in_utc: bool = False
    parts: int = 6  # how many of year, month, day, hour, minute and second were written

    def agrees_with(self, other: datetime) -> bool:
        """As far as it was written: a day alone agrees with every time on it."""
        own = datetime.fromisoformat(self.second)
        return own.timetuple()[: self.parts] == other.timetuple()[: self.parts]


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
    return next((found for found in texts if found and not _is_stock(found)), None)


def plain_text(data: bytes) -> str | None:
    """A comment from a place where cameras also park data."""
    comment = data.rstrip(b"\0").decode(errors="replace")
    is_text = "\ufffd" not in comment and not _CONTROLS.search(comment.replace("\r", ""))
    return caption(comment) if is_text else None


def _is_stock(caption: str) -> bool:
    return bool(_STOCK_CAPTION.fullmatch(caption)) or len(_SETTING.findall(caption)) > 1


def names(values: Iterable[bytes | str | None]) -> tuple[str, ...]:
    """Keywords or people, each once."""
    sound = (unicodedata.normalize("NFC", name) for name in map(text, values) if name)
    return tuple(dict.fromkeys(sound))[:MAX_KEYWORDS]


def with_all_levels(keywords: Sequence[str], paths: Iterable[list[str]] = ()) -> tuple[str, ...]:
    """Plain keywords, and each level of hierarchical ones, which are `paths` or written as Animals|Birds."""
    plain = [keyword for keyword in keywords if "|" not in keyword]
    levels: list[str] = []
    private: set[str] = set()
    for path in [*(keyword.split("|") for keyword in keywords if "|" in keyword), *paths]:
        if path[0] in _PRIVATE_ROOTS:
            private.update(path)
        else:
            levels += path
    private.difference_update(levels)
    return names(name for name in (*plain, *levels) if name not in private)


def lossy_spellings(keyword: str) -> set[str]:
    """What is left of a keyword once a program has also written it to IPTC, as "?ód?" is of "Łódź"."""
    stored = [keyword.encode(encoding, "replace") for encoding in ("ascii", "latin-1", "cp1252")]
    spellings = {data.decode("cp1252", "replace") for data in stored}
    spellings.add(text(keyword.encode()[:_IPTC_KEYWORD_BYTES]) or "")
    return spellings - {keyword}


def clock_time(value: str | None, subsecond_digits: str | None = None) -> ClockTime | None:
    """A date as EXIF, XMP or IPTC write it, whatever its zone. Parts left out count as their first."""
    if not value or not (match := _DATE.match(value.replace("Z", ""))):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    if year < _FIRST_PHOTO_YEAR:  # cameras write zeros for an unset clock
        return None
    try:
        # Some phones count the hours of a day from 1 to 24, with 24 for the first.
        when = datetime(year, month or 1, day or 1, 0 if hour == 24 else hour, minute, second)
    except ValueError:
        return None
    fraction = match[7] or (f".{subsecond_digits}" if (subsecond_digits or "").isdecimal() else None)
    in_utc, parts = bool(_IN_UTC.search(value)), len([part for part in match.groups()[:6] if part])
    return ClockTime(when.isoformat(" "), float(fraction) if fraction else None, in_utc, parts)


def png_time(value: str | None) -> ClockTime | None:
    """PNG asks for a date as in mail, "Tue, 03 Sep 2019 14:05:06 +0200", but many write it as in EXIF."""
    with suppress(ValueError, OverflowError):
        value = parsedate_to_datetime(value or "").isoformat(" ")
    return clock_time(value)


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


def stars(percent: float | None) -> int | None:
    return bisect_right(_STAR_PERCENTS, percent) if percent is not None and 0 <= percent <= 100 else None


def orientation(number: float | None) -> int | None:
    return int(number) if number is not None and number in range(1, 9) else None


def degrees(parts: tuple[float, ...], side: str | None) -> float | None:
    """From degrees, minutes and seconds, and N, S, E or W. Some phones write 0/0 for no seconds."""
    if not parts or math.isnan(parts[0]):
        return None
    total = sum(part / 60**place for place, part in enumerate(parts[:3]) if not math.isnan(part))
    return -abs(total) if (side or "").upper().startswith(("S", "W")) else total


def box(left: float, top: float, width: float, height: float) -> Box | None:
    """The part of a region that lies in the picture. All four are shares of its sides."""
    if not math.isfinite(left + top + width + height):
        return None
    right, bottom = min(left + width, 1), min(top + height, 1)
    left, top = max(left, 0), max(top, 0)
    return (left, top, right - left, bottom - top) if left < right and top < bottom else None


def position(north: float | None, east: float | None) -> tuple[float, float] | None:
    """Receivers without a fix write 0, 0."""
    if north is None or east is None or north == east == 0:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 else None
