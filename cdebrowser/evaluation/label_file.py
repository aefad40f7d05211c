"""Reads lists of labels or of queries. Rows that name no picture, such as titles, are passed over."""

import csv
import io
import itertools
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from cdebrowser.errors import Error
from cdebrowser.imaging import PICTURE_ENDINGS, is_picture
from cdebrowser.wording import listed

MAX_BYTES = 200_000_000
_SEPARATORS = "\t;|,"  # the comma comes last, since names and labels often hold one
_SNIFFED_LINES = 50
_LABEL_HEADINGS = ("label", "class", "category", "group")
# What the parts of a split are called.
_QUERY, _BOTH = {"query", "queries", "probe"}, {"both"}
_DATABASE = {"database", "db", "gallery", "index"}
_TEST, _TRAIN = {"test", "testing"}, {"train", "training"}
_VALIDATION = {"val", "valid", "validation", "dev"}
_ASKING = _QUERY | _BOTH | _TEST | _VALIDATION
PARTS = _ASKING | _DATABASE | _TRAIN
_PICTURE = re.compile(f"({'|'.join(map(re.escape, PICTURE_ENDINGS))})\\b", re.IGNORECASE)
_EXAMPLE = "Each row needs a picture's file and its label, such as: photos/0412.jpg,bus"

Rows = dict[int, dict[int, str]]  # each row's filled cells by column, under the line where it starts


@dataclass(frozen=True)
class Split:
    """The parts that ask and the parts that are searched, by their names in lower case."""

    asking: Set[str]
    searched: Set[str]

    @classmethod
    def among(cls, parts: Set[str]) -> "Split | None":
        """Queries ask, or else the test set. The gallery is searched, or else the test or training set."""
        asking = parts & _QUERY or parts & _TEST or parts & _VALIDATION
        searched = parts & _DATABASE or (parts & _TEST) - asking or parts & _TRAIN
        asking |= parts & _BOTH
        searched |= parts & {*_BOTH, ""}  # also a row that names no part
        return cls(asking, searched) if asking and searched else None


@dataclass(frozen=True)
class LabelList:
    labels: dict[Path, str | None]
    notes: list[str]  # remarks for the user
    queries: frozenset[Path] | None = None  # both are None without a split
    database: frozenset[Path] | None = None

    def divided(self, split: Split, parts: Mapping[str, Set[Path]]) -> "LabelList":
        """Without the pictures of the parts that neither ask nor are searched."""
        queries = frozenset(path for part in split.asking for path in parts[part])
        database = frozenset(path for part in split.searched for path in parts[part])
        labels = {path: label for path, label in self.labels.items() if path in queries or path in database}
        notes = list(self.notes)
        if unused := sorted(parts.keys() - split.asking - split.searched):
            where = listed([f"“{part}”" if part else "the folder itself" for part in unused])
            count = len(self.labels) - len(labels)
            notes.append(f"Pictures in {where} ({count:,}) neither ask nor are searched, and were left out.")
        return LabelList(labels, notes, queries, database)


def read_labels(source: Path) -> LabelList:
    """Paths start at the CSV's folder."""
    rows = _read_rows(source)
    files = _file_column(source, rows)
    named = {line: cells for line, cells in rows.items() if is_picture(cells.get(files, ""))}
    above = itertools.takewhile(lambda line: line not in named, rows)
    headings = {cell.casefold(): column for line in above for column, cell in rows[line].items()}
    split = headings.get("split", -1)
    filled = {column for cells in named.values() for column in cells} - {files}
    paths = {line: locate(source.parent, cells[files]) for line, cells in named.items()}
    roles = {line: cells.get(split, "") for line, cells in named.items()}
    is_split = any(role.casefold() in _ASKING for role in roles.values())
    column = _label_column(source, headings, filled - {split} if is_split else filled)

    labels: dict[Path, str | None] = {}
    lines: dict[Path, int] = {}
    for line, cells in named.items():
        path, label = paths[line], composed(cells.get(column, "")) or None
        if label_key(labels.setdefault(path, label)) != label_key(label):
            raise Error(
                f"{source.name} gives {cells[files]} two different labels, on lines {lines[path]} and "
                f"{line}. A picture can have only one."
            )
        lines.setdefault(path, line)

    notes = _passed_over(source, rows, named.keys())
    if is_split:
        return _divided(source, LabelList(labels, notes), roles, paths)
    if split in filled - {column}:
        notes.append(
            f"The split column of {source.name} says “query” or “test” in no row, so it was not used."
        )
    return LabelList(labels, notes)


def read_names(source: Path) -> tuple[dict[int, str], list[str]]:
    """The pictures that a list names, by line, and remarks for the user."""
    rows = _read_rows(source)
    if not any(is_picture(cell) for cells in rows.values() for cell in cells.values()):
        raise Error(f"{source.name} names no picture. Give one file on each line, such as: buses/0412.jpg")
    files = _file_column(source, rows)
    names = {line: cells[files] for line, cells in rows.items() if is_picture(cells.get(files, ""))}
    return names, _passed_over(source, rows, names.keys())


def composed(text: str) -> str:
    """With accents as most systems write them. macOS may store them apart from their letters."""
    return unicodedata.normalize("NFC", text)


def label_key(label: str | None) -> str:
    """Equal for labels that differ only in case or spaces."""
    return "".join(composed(label or "").casefold().split())


def locate(folder: Path, name: str) -> Path:
    # Lists made on Windows have backslashes, and forward slashes work there too.
    return Path(os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/"))))


def _passed_over(source: Path, rows: Rows, used: Set[int]) -> list[str]:
    first = min(used)
    others = [line for line in rows if line > first and line not in used]
    if not others:
        return []
    shown = ", ".join(map(str, others[:5])) + (" and more" if len(others) > 5 else "")
    return [f"Lines of {source.name} that name no picture were left out: {shown}."]


def _divided(source: Path, whole: LabelList, roles: dict[int, str], paths: dict[int, Path]) -> LabelList:
    """A picture may be in several parts."""
    parts = defaultdict(set)
    for line, role in roles.items():
        if role and role.casefold() not in PARTS:
            raise Error(
                f"On line {line} of {source.name}, the split is “{role}”. "
                "Write query, database or both, or else train or test."
            )
        parts[role.casefold()].add(paths[line])
    if split := Split.among(set(parts)):
        return whole.divided(split, parts)
    if parts.keys() & _QUERY:
        raise Error(
            f"The split column of {source.name} has only queries. Mark the rows to search as “database”."
        )
    note = f"The split column of {source.name} names nothing to search, so it was not used."
    return LabelList(whole.labels, [*whole.notes, note])


def read_text(source: Path) -> str:
    if source.stat().st_size > MAX_BYTES:
        raise Error(f"{source.name} is over the limit of {MAX_BYTES // 1_000_000} MB for a list of labels.")
    try:
        return source.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Error(
            f"{source.name} is not UTF-8 text. Save it as UTF-8; spreadsheets call that “CSV UTF-8”."
        ) from error


def _read_rows(source: Path) -> Rows:
    text = read_text(source)
    rows, line, sniffer = {}, 1, csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        sample = itertools.islice(filter(_is_whole_row, text.split("\n")), _SNIFFED_LINES)
        separator = sniffer.sniff("\n".join(sample) or ",", _SEPARATORS).delimiter
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            if any(_PICTURE.search(cell.partition("\n")[2]) for cell in cells):
                raise Error(
                    f"In {source.name}, a cell on line {line} runs on into the rows below. Close its quote."
                )
            if filled := {column: cell.strip() for column, cell in enumerate(cells) if cell.strip()}:
                rows[line] = filled
            line = reader.line_num + 1
    except csv.Error as error:
        raise Error(
            f"{source.name} could not be split into columns ({error}). Give every row the same number of "
            "cells, with the same separator, and close every quote."
        ) from error
    return rows


def _is_whole_row(line: str) -> bool:
    """Titles, and rows that go on in the next line, would mislead the sniffer."""
    return bool(set(line) & set(_SEPARATORS) and line.count('"') % 2 == 0 and _PICTURE.search(line))


def _file_column(source: Path, rows: Rows) -> int:
    """Of several columns of picture names, the one whose files exist."""
    named = [(column, cell) for cells in rows.values() for column, cell in cells.items() if is_picture(cell)]
    if not named:
        raise Error(f"{source.name} has no rows of file and label. {_EXAMPLE}")
    counts = Counter(column for column, _ in named)
    found = Counter(column for column, cell in named[:200] if os.path.isfile(locate(source.parent, cell)))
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
