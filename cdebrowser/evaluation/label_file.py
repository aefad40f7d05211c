"""Reads a CSV of file and label, as spreadsheets save it.

The separator and the column of files are told by where the picture names are, so titles, notes and extra
columns do no harm. Whatever could be read in two ways is refused.
"""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.imaging import PICTURE_ENDINGS

MAX_BYTES = 200_000_000
_SEPARATORS = ",;\t|"
_LABEL_HEADINGS = ("label", "class", "category", "group")
_EXAMPLE = "Each row needs a picture's file and its label, such as: photos/0412.jpg,bus"


@dataclass(frozen=True)
class _Row:
    line: int  # where it starts
    cells: dict[int, str]  # by column; empty cells are left out

    @property
    def picture_columns(self) -> list[int]:
        return [
            column
            for column, cell in self.cells.items()
            if os.path.splitext(cell)[1].lower() in PICTURE_ENDINGS
        ]


def read_labels(source: Path) -> tuple[dict[Path, str | None], list[str]]:
    """Each listed picture with its label, and remarks for the user. Paths start at the CSV's folder."""
    rows = _split(source)
    _refuse_swallowed_rows(source, rows)
    files = _file_column(source, rows)
    first = next(place for place, row in enumerate(rows) if files in row.picture_columns)
    listed = [row for row in rows if files in row.picture_columns]
    column = _label_column(source, rows[:first], listed, files)

    labels: dict[Path, str | None] = {}
    lines: dict[Path, int] = {}
    for row in listed:
        path = _locate(source, row.cells[files])
        label = unicodedata.normalize("NFC", row.cells.get(column, "")) or None
        if labels.setdefault(path, label) != label:
            raise Error(
                f"{source.name} gives {row.cells[files]} two different labels, on lines {lines[path]} and "
                f"{row.line}. A picture can have only one."
            )
        lines.setdefault(path, row.line)

    notes = []
    if others := [row.line for row in rows[first:] if files not in row.picture_columns]:
        shown = ", ".join(map(str, others[:5])) + (" and more" if len(others) > 5 else "")
        notes.append(f"Lines of {source.name} that name no picture were left out: {shown}.")
    return labels, notes


def _split(source: Path) -> list[_Row]:
    if source.stat().st_size > MAX_BYTES:
        raise Error(f"{source.name} is over the limit of {MAX_BYTES // 1_000_000} MB for a list of labels.")
    try:
        text = source.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Error(
            f"{source.name} is not UTF-8 text. In your spreadsheet, save it as “CSV UTF-8”."
        ) from error
    return max(
        (_rows(text, separator) for separator in _SEPARATORS if separator in text),
        key=lambda rows: sum(len(row.cells) > 1 and bool(row.picture_columns) for row in rows),
        default=[],
    )


def _rows(text: str, separator: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=False)
    rows, line = [], 1
    try:
        for cells in reader:
            if filled := {column: cell.strip() for column, cell in enumerate(cells) if cell.strip()}:
                rows.append(_Row(line, filled))
            line = reader.line_num + 1
    except csv.Error:
        return []
    return rows


def _refuse_swallowed_rows(source: Path, rows: list[_Row]) -> None:
    """A quote that is never closed makes one cell of all the lines below it."""
    for row in rows:
        for cell in row.cells.values():
            endings = re.findall(r"\.\w+", cell.partition("\n")[2].lower())
            if any(ending in PICTURE_ENDINGS for ending in endings):
                raise Error(
                    f"In {source.name}, a cell on line {row.line} runs on into the rows below. "
                    "Close or remove its quote."
                )


def _file_column(source: Path, rows: list[_Row]) -> int:
    counts = Counter(column for row in rows for column in row.picture_columns)
    if not counts:
        raise Error(f"{source.name} has no rows of file and label. {_EXAMPLE}")

    def found(column: int) -> int:
        return sum(os.path.isfile(_locate(source, row.cells.get(column, ""))) for row in rows[:200])

    return max(counts, key=lambda column: (found(column), counts[column]))


def _label_column(source: Path, above: list[_Row], listed: list[_Row], files: int) -> int:
    filled = {column for row in listed for column in row.cells} - {files}
    if not filled:
        raise Error(f"{source.name} has no column of labels. {_EXAMPLE}")
    if len(filled) == 1:
        return filled.pop()
    for heading in _LABEL_HEADINGS:
        for row in reversed(above):
            named = [column for column in filled if row.cells.get(column, "").casefold() == heading]
            if len(named) == 1:
                return named[0]
    raise Error(
        f"{source.name} has {len(filled)} columns that could hold the labels. "
        "Put the heading “label” above the right one."
    )


def _locate(source: Path, cell: str) -> Path:
    # Lists made on Windows have backslashes, and forward slashes work there too.
    return Path(os.path.normpath(source.parent / os.path.expanduser(cell.replace("\\", "/"))))
