"""What the Duplicates tab says about a search and about the ticked files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from cdebrowser.engine.duplicates import Strictness
from cdebrowser.library.catalog import Entry
from cdebrowser.library.duplicates.groups import Group
from cdebrowser.library.paths import printable
from cdebrowser.library.storage import size_text
from cdebrowser.library.wording import plural


def files_text(files: Collection[Entry]) -> str:
    """Such as `3 files (1.2 MB)`."""
    return f"{plural(len(files), 'file')} ({size_text(sum(file.size for file in files))})"


def summary_text(groups: Sequence[Group], scope: Path | None, searched: int, trashed: int) -> str:
    parts = [
        f"{plural(len(groups), 'group')} among {plural(searched - trashed, 'picture')} {_place(scope)}",
        f"{size_text(sum(group.spare_bytes for group in groups))} to spare",
    ]
    return " · ".join([*parts, _moved(trashed)] if trashed else parts)


def why_empty(strictness: Strictness, scope: Path | None, searched: int, trashed: int) -> tuple[str, str]:
    """A title and a text."""
    if not searched:
        return "No pictures yet", f"There are no pictures {_place(scope)}. Add a folder to begin."
    if trashed:
        return "No duplicates left", f"{_moved(trashed)}."
    hint = "" if strictness is Strictness.LOOSE else " A looser strictness may find some."
    return "No duplicates", f"{plural(searched, 'picture')} {_place(scope)} compared.{hint}"


def _place(scope: Path | None) -> str:
    return f"in “{printable(scope.name or scope)}”" if scope else "in the library"


def _moved(trashed: int) -> str:
    return f"{plural(trashed, 'file')} moved to the trash"
