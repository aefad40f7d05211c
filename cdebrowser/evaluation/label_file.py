"""Reads a CSV of file and label. Rows that name no picture, such as titles and totals, are passed over."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.imaging import PICTURE_ENDINGS

MAX_BYTES = 200_000_000
_SEPARATORS = "\t;|,"  # the comma comes last, since names and labels often hold one
_SNIFFED_LINES = 50
_LABEL_HEADINGS = ("label", "class", "category", "group")
_PICTURE = re.compile(f"({'|'.join(map(re.escape, PICTURE_ENDINGS))})\\b", re.IGNORECASE)
_EXAMPLE = "Each row needs a picture's file and its label, such as: photos/0412.jpg,bus"

Rows = dict[int, dict[int, str]]  # each row's filled cells by column, under the line where it starts


def read_labels(source: Path) -> tuple[dict[Path, str | None], list[str]]:
    """Each listed picture with its label, and remarks for the user. Paths start at the CSV's folder."""
    rows = _read_rows(source)
    files = _file_column(source, rows)
    listed = {line: cells for line, cells in rows.items() if _is_picture(cells.get(files, ""))}
    first = min(listed)
    headings = {
        cell.casefold(): column for line in rows if line < first for column, cell in rows[line].items()
    }
    column = _label_column(
        source, headings, {column for cells in listed.values() for column in cells} - {files}
    )

    labels: dict[Path, str | None] = {}
    lines: dict[Path, int] = {}
    for line, cells in listed.items():
        path = _locate(source, cells[files])
        label = unicodedata.normalize("NFC", cells.get(column, "")) or None
        if labels.setdefault(path, label) != label:
            raise Error(
                f"{source.name} gives {cells[files]} two different labels, on lines {lines[path]} and "
                f"{line}. A picture can have only one."
            )
        lines.setdefault(path, line)

    others = [line for line in rows if line > first and line not in listed]
    shown = ", ".join(map(str, others[:5])) + (" and more" if len(others) > 5 else "")
    return labels, [f"Lines of {source.name} that name no picture were left out: {shown}."] * bool(others)


def _read_rows(source: Path) -> Rows:
    if source.stat().st_size > MAX_BYTES:
        raise Error(f"{source.name} is over the limit of {MAX_BYTES // 1_000_000} MB for a list of labels.")
    rows, line, sniffer = {}, 1, csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        text = source.read_text(encoding="utf-8-sig")
        sample = [one for one in text.split("\n") if set(one) & set(_SEPARATORS) and _PICTURE.search(one)]
        separator = sniffer.sniff("\n".join(sample[:_SNIFFED_LINES]) or ",", _SEPARATORS).delimiter
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            if any(_PICTURE.search(cell.partition("\n")[2]) for cell in cells):
                raise Error(
                    f"In {source.name}, a cell on line {line} runs on into the rows below. Close its quote."
                )
            if filled := {column: cell.strip() for column, cell in enumerate(cells) if cell.strip()}:
                rows[line] = filled
            line = reader.line_num + 1
    except UnicodeDecodeError as error:
        raise Error(
            f"{source.name} is not UTF-8 text. In your spreadsheet, save it as “CSV UTF-8”."
        ) from error
    except csv.Error as error:
        raise Error(
            f"{source.name} could not be split into columns ({error}). Give every row the same number of "
            "cells, with the same separator, and close every quote."
        ) from error
    return rows


def _is_picture(cell: str) -> bool:
    return os.path.splitext(cell)[1].lower() in PICTURE_ENDINGS


def _file_column(source: Path, rows: Rows) -> int:
    """Of several columns of picture names, the one whose files exist."""
    named = [(column, cell) for cells in rows.values() for column, cell in cells.items() if _is_picture(cell)]
    if not named:
        raise Error(f"{source.name} has no rows of file and label. {_EXAMPLE}")
    counts = Counter(column for column, _ in named)
    found = Counter(column for column, cell in named[:200] if os.path.isfile(_locate(source, cell)))
    return max(counts, key=lambda column: (found[column], counts[column]))


def _label_column(source: Path, headings: dict[str, int], filled: set[int]) -> int:
    if not filled:
        raise Error(f"{source.name} has no column of labels. {_EXAMPLE}")
    headed = [headings[name] for name in _LABEL_HEADINGS if headings.get(name) in filled]
    if len(filled) > 1 and not headed:
        raise Error(
            f"{source.name} has {len(filled)} columns that could hold the labels. "
            "Put the heading “label” above the right one."
        )
    return [*headed, *filled][0]


def _locate(source: Path, cell: str) -> Path:
    # Lists made on Windows have backslashes, and forward slashes work there too.
    return Path(os.path.normpath(source.parent / os.path.expanduser(cell.replace("\\", "/"))))
