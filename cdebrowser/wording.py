"""Counts, scores, sizes and days as people read them."""

import math
from collections.abc import Sequence
from datetime import date

# The window is in English, so these do not follow the locale as `calendar.month_name` does.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def plural(count: int, noun: str, many: str = "") -> str:
    """`many` is for a noun that does not just take an s."""
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listed(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)


def pictures_and_videos(pictures: int, videos: int, video_noun: str = "video") -> str:
    """Names only the kinds that there are."""
    if not videos:
        return plural(pictures, "picture")
    if not pictures:
        return plural(videos, video_noun)
    return f"{plural(pictures, 'picture')} and {plural(videos, video_noun)}"


def score_places(score: float, usual: int) -> int:
    """How many decimals to show. Near 1, enough for two digits of what is missing, as float32 allows."""
    missing = 1 - score
    return max(usual, min(1 + math.ceil(-math.log10(missing)), 6)) if 5e-7 < missing < 0.01 else usual


def score_text(score: float, decimals: int = 0) -> str:
    """Correlograms score close matches at a few percent, and the cosines of plain vectors are all near 1."""
    if score >= 0.0995:
        return f"{score:.{score_places(score, 2 + decimals) - 2}%}"
    return f"{score:.1%}" if score >= 0.02 else f"{score:.2%}"


def size_text(size: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if size < 999.5:
            decimals = 1 if size < 10 and unit != "bytes" else 0
            return f"{size:.{decimals}f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def time_text(seconds: float) -> str:
    """A length or a place in a video, as players show it: "0:07" or "1:02:03"."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def duration_text(seconds: float) -> str:
    """A video's length, which is never given as nothing."""
    return time_text(max(1, round(seconds)))


def day_text(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]}, {day.day} {MONTHS[day.month - 1]} {day.year}"
