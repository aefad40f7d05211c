"""The tags of EXIF."""

import re

from PIL.ExifTags import GPS, IFD, Base

from cdebrowser.imaging.tags import values
from cdebrowser.imaging.tags.directories import Directory
from cdebrowser.imaging.tags.metadata import Metadata, Source

_CANON_SETTINGS, _CANON_SHOT, _CANON_LENS = 0x01, 0x04, 0x95
_NIKON_ISO, _NIKON_LENS = 0x02, 0x84
_PANASONIC_RAW_ISO = 0x17
_WINDOWS_NOTE_SHIFT = 0xEA1D  # "OffsetSchema"
_CANON_FOOTERS = (b"II*\0", b"MM\0*")
_COMMENT_CODE_BYTES = 8
# DJI's drones write this in Windows' comment, and their mode or firmware in its keywords.
_DRONE_NOTE = re.compile(r"Type=\w+, Mode=.*|0\.9\.\d+")


def read_exif(main: Directory, photo: Directory | None = None, gps: Directory | None = None) -> Source:
    """`photo` and `gps` are for CR3, which keeps those directories apart."""
    photo, gps = photo or main.below(IFD.Exif), gps or main.below(IFD.GPSInfo)

    # TIFF/EP, which older RAW follows, has the photo's tags in the first directory.
    def number(tag: int) -> float | None:
        return values.positive(photo.number(tag) or main.number(tag))

    def clock_time(tag: int, subseconds: int) -> values.ClockTime | None:
        return values.clock_time(photo.text(tag), photo.text(subseconds)) or values.clock_time(main.text(tag))

    def windows_text(tag: int) -> str:
        return (main.data(tag) or b"").decode("utf-16-le", "ignore").partition("\0")[0]

    make, stars = main.text(Base.Make), values.rating(main.number(Base.Rating))
    title, comment = values.caption(windows_text(Base.XPTitle)), values.caption(windows_text(Base.XPComment))
    keywords = values.names(windows_text(Base.XPKeywords).split(";"))
    if _DRONE_NOTE.fullmatch(comment or ""):
        comment, keywords = None, ()
    comments = dict.fromkeys(filter(None, (comment, _user_comment(photo))))
    tags = Metadata(
        camera=values.camera(make, main.text(Base.Model)),
        lens=values.lens_name(photo.text(Base.LensModel))
        or values.lens_from_range(photo.numbers(Base.LensSpecification) or main.numbers(Base.LensInfo))
        or _makers_lens(make, photo),
        exposure_time=number(Base.ExposureTime),
        f_number=number(Base.FNumber),
        iso=values.whole(number(Base.ISOSpeedRatings) or _makers_iso(make, main, photo)),
        focal_length=number(Base.FocalLength),
        rating=values.stars(main.number(Base.RatingPercent)) if stars is None else stars,
        keywords=keywords,
        caption=values.caption(main.data(Base.ImageDescription), title, comment),
        title=title,
        comment="\n".join(comments) or None,
        orientation=values.orientation(main.number(Base.Orientation)),
        gps=values.position(
            values.degrees(gps.numbers(GPS.GPSLatitude), gps.text(GPS.GPSLatitudeRef)),
            values.degrees(gps.numbers(GPS.GPSLongitude), gps.text(GPS.GPSLongitudeRef)),
        ),
        software=main.text(Base.Software),
    )
    if original := clock_time(Base.DateTimeOriginal, Base.SubsecTimeOriginal):
        return Source(tags, original)
    return Source(tags, digitized=clock_time(Base.DateTimeDigitized, Base.SubsecTimeDigitized))


def _user_comment(photo: Directory) -> str | None:
    """It starts with the name of its encoding. Many cameras leave that empty, and park data behind it."""
    data = photo.data(Base.UserComment) or b""
    code, content = data[:_COMMENT_CODE_BYTES].rstrip(b"\0 ").upper(), data[_COMMENT_CODE_BYTES:]
    comment: bytes | str = content
    if code == b"UNICODE":
        # Writers disagree on the byte order. In most texts, it is the high bytes that vary less.
        even, odd = len(set(content[::2])), len(set(content[1::2]))
        is_little = photo.byteorder == "little" if even == odd else even > odd
        comment = content.decode("utf-16-le" if is_little else "utf-16-be", "ignore")
        comment = comment.partition("\0")[0].removeprefix("\ufeff")
    elif code == b"JIS":
        comment = content.decode("iso2022_jp", "ignore").partition("\0")[0]
    elif code != b"ASCII":
        return values.plain_text(data if code else content)
    return values.caption(comment)


def _makers_lens(make: str | None, photo: Directory) -> str | None:
    """Until about 2012, cameras named the lens only in their maker's own note."""
    if make != "Canon":
        return values.lens_from_range(_nikon_note(photo).numbers(_NIKON_LENS))
    note = _canon_note(photo)
    if name := values.lens_name(note.text(_CANON_LENS)):
        return name
    longest, shortest, units_per_mm = (*note.numbers(_CANON_SETTINGS)[23:26], 0, 0, 0)[:3]
    return values.lens_from_range((shortest / units_per_mm, longest / units_per_mm)) if units_per_mm else None


def _makers_iso(make: str | None, main: Directory, photo: Directory) -> float | None:
    if make == "Panasonic":
        return main.number(_PANASONIC_RAW_ISO)
    if make == "Canon":  # a base and a gain, in 32nds of a stop
        steps = sum(_canon_note(photo).numbers(_CANON_SHOT)[1:3]) % (1 << 16)
        return 100 / 32 * 2 ** (steps / 32) if 0 < steps < 1000 else None
    return max(_nikon_note(photo).numbers(_NIKON_ISO), default=None)


def _canon_note(photo: Directory) -> Directory:
    """Its offsets count from the start of EXIF, and editors move the note without correcting them.

    A note of which it cannot be told where its values lie is empty.
    """
    place = photo.span(Base.MakerNote)
    note = photo.at(place.start - photo.tiff.start)
    if not (tags := [tag for tag in note.kinds() if not note.is_inline(tag)]):
        return note
    shifts = [0]
    if isinstance(moved := photo.number(_WINDOWS_NOTE_SHIFT), int):
        shifts.insert(0, moved)
    if (footer := place.read(place.size - 8)).startswith(_CANON_FOOTERS):  # it has the note's first offset
        shifts.insert(0, note.start - int.from_bytes(footer[4:], photo.byteorder))
    if _CANON_SETTINGS in tags:  # as a last guess, the values follow the directory
        shifts.append(note.end - (note.span(_CANON_SETTINGS).start - photo.tiff.start))
    for shift in shifts:
        note.shift = shift
        first = min(note.span(tag).start for tag in tags) - photo.tiff.start
        is_inside = note.end - 4 <= first < note.start + place.size  # some leave out the link to a next
        # The settings start with their own length in bytes.
        if is_inside and note.number(_CANON_SETTINGS) == (note.span(_CANON_SETTINGS).size or None):
            return note
    return photo.at(0)


def _nikon_note(photo: Directory) -> Directory:
    note = photo.span(Base.MakerNote)
    return Directory.first(note.part(10, None if note.read(0, 7) == b"Nikon\0\2" else 0))
