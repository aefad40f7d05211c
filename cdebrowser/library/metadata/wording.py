"""A file's details as people read them, in the terminal and in the window."""

from datetime import date

from cdebrowser.library.filters.dates import MONTHS
from cdebrowser.library.filters.kinds import FORMAT_NAMES
from cdebrowser.library.metadata.info import Info
from cdebrowser.library.storage import size_text

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def day_text(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]}, {day.day} {MONTHS[day.month - 1]} {day.year}"


def rating_text(rating: int | None) -> str:
    return "Rejected" if rating == -1 else "★" * rating + "☆" * (5 - rating) if rating else ""


def info_lines(info: Info) -> list[tuple[str, str]]:
    """A title and a text for each detail that the file has."""
    megapixels = info.width * info.height / 1e6
    lines = {
        "Taken" if info.taken else "File date": f"{day_text(info.date)}, {info.date:%H:%M}",
        "Camera": info.camera,
        "Lens": info.lens,
        "Exposure": info.exposure,
        "Place": info.place,
        "GPS": info.gps and f"{info.gps[0]:.5f}, {info.gps[1]:.5f}",
        "Rating": rating_text(info.rating),
        "Keywords": ", ".join(info.keywords),
        "Caption": info.caption,
        "Size": f"{info.width} × {info.height}" + f" · {megapixels:.1f} megapixels" * (megapixels >= 0.05),
        "Type": " · ".join(filter(None, (FORMAT_NAMES.get(info.format or ""), size_text(info.size)))),
    }
    return [(title, text) for title, text in lines.items() if text]
