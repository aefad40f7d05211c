"""The tags of EXIF."""

from PIL.ExifTags import GPS, IFD, Base

from cdebrowser.imaging.tags import values
from cdebrowser.imaging.tags.directories import Directory
from cdebrowser.imaging.tags.metadata import Metadata, Source

_CANON_SETTINGS, _CANON_SHOT, _CANON_LENS = 0x01, 0x04, 0x95
_NIKON_ISO, _NIKON_LENS = 0x02, 0x84
_PANASONIC_RAW_ISO = 0x17


def read_exif(main: Directory, photo: Directory | None = None, gps: Directory | None = None) -> Source:
    """`photo` and `gps` are for CR3, which keeps those directories apart."""
    photo, gps = photo or main.below(IFD.Exif), gps or main.below(IFD.GPSInfo)

    # TIFF/EP, which older RAW follows, has the photo's tags in the first directory.
    def number(tag: int) -> float | None:
        return values.positive(photo.number(tag) or main.number(tag))

    def moment(tag: int, subseconds: int) -> values.Moment | None:
        return values.moment(photo.text(tag), photo.text(subseconds)) or values.moment(main.text(tag))

    def windows_text(tag: int) -> str:
        return (main.data(tag) or b"").decode("utf-16-le", "ignore").partition("\0")[0]

    make = main.text(Base.Make)
    tags = Metadata(
        camera=values.camera(make, main.text(Base.Model)),
        lens=values.lens_name(photo.text(Base.LensModel))
        or values.lens_from_range(photo.numbers(Base.LensSpecification) or main.numbers(Base.LensInfo))
        or _makers_lens(make, photo),
        exposure_time=number(Base.ExposureTime),
        f_number=number(Base.FNumber),
        iso=values.whole(number(Base.ISOSpeedRatings) or _makers_iso(make, main, photo)),
        focal_length=number(Base.FocalLength),
        rating=values.rating(main.number(Base.Rating)),
        keywords=values.keywords(windows_text(Base.XPKeywords).split(";")),
        caption=values.caption(
            main.data(Base.ImageDescription), *map(windows_text, (Base.XPTitle, Base.XPComment))
        ),
        gps=values.position(
            values.degrees(gps.numbers(GPS.GPSLatitude), gps.text(GPS.GPSLatitudeRef)),
            values.degrees(gps.numbers(GPS.GPSLongitude), gps.text(GPS.GPSLongitudeRef)),
        ),
        software=main.text(Base.Software),
    )
    original = moment(Base.DateTimeOriginal, Base.SubsecTimeOriginal)
    return Source(
        tags, original, None if original else moment(Base.DateTimeDigitized, Base.SubsecTimeDigitized)
    )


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
    return photo.at(photo.span(Base.MakerNote).start - photo.tiff.start)


def _nikon_note(photo: Directory) -> Directory:
    note = photo.span(Base.MakerNote)
    return Directory.first(note.part(10, None if note.read(0, 7) == b"Nikon\0\2" else 0))
