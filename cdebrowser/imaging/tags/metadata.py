"""The tags that the product keeps."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Metadata:
    """A field is None, or empty, where no sound tag gives it. Text is plain and may hold any character."""

    format: str | None = None  # by content: jpeg, png, gif, bmp, webp, tiff, avif, heic, jxl or raw
    taken: str | None = None  # "YYYY-MM-DD HH:MM:SS" on the camera's clock; never the date of an edit
    subsecond: float | None = None  # the fraction of a second after `taken`
    camera: str | None = None  # make and model, with the make said once: "Nikon D70"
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
        own = {name: value for name, value in vars(self).items() if value not in (None, ())}
        if self.taken not in (None, other.taken):  # a fraction belongs to its own second
            own["subsecond"] = self.subsecond
        return replace(other, **own)
