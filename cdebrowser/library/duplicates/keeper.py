"""Which file of a group of duplicates to suggest keeping, and why."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from cdebrowser.imaging.formats import RAW_ENDINGS
from cdebrowser.library.catalog import Entry

_COPY_NAME = re.compile(r"(?<![a-z])(copy|edit(ed)?)(?![a-z])|\(\d+\)$", re.IGNORECASE)


def suggest_keeper(files: Sequence[Entry], offline: Collection[Path]) -> tuple[Entry, str]:
    """Each rule in turn drops the files that fall short of the best. The deciding one is the reason."""
    shortest = min((file.path.stem for file in files), key=len)
    # The reason, a measure, and the share of the best measure that still counts as a tie.
    rules: list[tuple[str, Callable[[Entry], float], float]] = [
        ("camera RAW", lambda file: file.path.suffix.lower() in RAW_ENDINGS, 0),
        ("most pixels", lambda file: file.width * file.height, 0.01),
        ("has the camera’s date", lambda file: file.taken is not None, 0),
        ("much larger file", lambda file: file.size, 0.3),
        ("not named as a copy", lambda file: not _named_as_copy(file.path.stem, shortest), 0),
        ("oldest", lambda file: -(file.modified // 2), 0),  # some disks keep time in steps of two seconds
        ("largest file", lambda file: file.size, 0),
        ("on a connected drive", lambda file: file.path not in offline, 0),
        ("shortest path", lambda file: -len(str(file.path)), 0),
    ]
    reason = "first by name"
    for name, measure, tie in rules:
        best = max(map(measure, files))
        left = [file for file in files if measure(file) >= best - tie * abs(best)]
        if len(left) < len(files) and (reason == "first by name" or len({file.hash for file in files}) > 1):
            reason = name
        if len(files := left) == 1:
            break
    return files[0], reason


def _named_as_copy(stem: str, shortest: str) -> bool:
    """Such as "lake (2)", or "lake-brighter" beside "lake"."""
    return bool(_COPY_NAME.search(stem)) or stem.startswith(tuple(shortest + mark for mark in " -_~"))
