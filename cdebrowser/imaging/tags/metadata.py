"""The tags that the product keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from cdebrowser.imaging.tags import values


@dataclass(frozen=True)
class Metadata:
    """A field is None, or empty, where no sound tag gives it. Text is plain and may hold any character."""

    format: str | None = None  # by content: jpeg, png, gif, bmp, webp, tiff, avif, heic, jxl or raw
    taken: str | None = None  # "YYYY-MM-DD HH:MM:SS" on the camera's clock; never the date of an edit
    subsecond: float | None = None  # the fraction of a second after `taken`
    camera: str | None = None  # make and model, with the make said once: "Canon EOS 5D"
    lens: str | None = None
    exposure_time: float | None = None  # seconds
    f_number: float | None = None
    iso: int | None = None
    focal_length: float | None = None  # millimeters
    rating: int | None = None  # 1 to 5 stars, 0 for none, -1 for rejected
    keywords: tuple[str, ...] = ()
    caption: str | None = None
    gps: tuple[float, float] | None = None  # degrees north and east
    software: str | None = None  # the program or firmware that wrote the file

    def over(self, other: Self) -> Self:
        """These tags, with the gaps filled from `other`, as in `sidecar.over(embedded)`."""
        own = _given(self)
        if self.taken not in (None, other.taken):  # a fraction belongs to its own second
            own["subsecond"] = self.subsecond
        return replace(other, **own)


class Source(NamedTuple):
    """What one block of EXIF, XMP or IPTC says. The capture date is chosen among all blocks."""

    tags: Metadata
    original: values.Moment | None = None
    digitized: values.Moment | None = None


def combine(
    kind: str | None, exif: Sequence[Source] = (), xmp: Sequence[Source] = (), iptc: Sequence[Source] = ()
) -> Metadata:
    """EXIF leads in what the camera knows, and XMP in what people write."""
    fields: dict[str, Any] = {}
    sources = (*exif, *xmp, *iptc)
    if not sources:
        return Metadata(kind)
    for source in reversed(sources):
        fields |= _given(source.tags)
    written = [source.tags for source in (*xmp, *iptc, *exif)]
    for tags in reversed(written):
        fields |= {
            name: getattr(tags, name) for name in ("rating", "caption") if getattr(tags, name) is not None
        }
    fields["keywords"] = values.keywords(keyword for tags in written for keyword in tags.keywords)
    moments = [source.original for source in sources] + [source.digitized for source in sources]
    taken, subsecond = next(filter(None, moments), (None, None))
    return Metadata(kind, taken, subsecond, **fields)


def _given(tags: Metadata) -> dict[str, Any]:
    return {name: value for name, value in vars(tags).items() if value is not None and value != ()}
