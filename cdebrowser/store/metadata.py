"""The cache's record of photos' tags and of their sidecars, by file or as columns."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdebrowser.store.database import Connection, Database
from cdebrowser.store.sql import LISTED, Ids, advance, listed, numbers

# Raise this when any file would give other tags. They are then read again, from headers alone.
TAGS_VERSION = 2
TEXT_BREAK = "\x1f"  # between a caption, title and comment that are read as one text


class TagRecord(NamedTuple):
    format: str | None = None
    taken: int | None = None  # seconds since 1970 on the camera's clock
    subsecond: float | None = None
    camera: str | None = None
    lens: str | None = None
    exposure_time: float | None = None
    f_number: float | None = None
    iso: int | None = None
    focal_length: float | None = None
    rating: int | None = None
    keywords: str | None = None  # one on each line
    latitude: float | None = None
    longitude: float | None = None
    place: str | None = None  # lines that may be empty: country, region, town, and maybe the town's city
    software: str | None = None
    caption: str | None = None
    title: str | None = None
    comment: str | None = None
    people: str | None = None  # one on each line
    faces: str | None = None  # JSON: names, each with its box before `orientation` is applied
    orientation: int | None = None
    taken_from: str | None = None  # "sidecar" or "takeout", where `taken` is not the file's own


class Sidecar(NamedTuple):
    """A file's tags as they are with the files beside it."""

    stamp: str  # changes whenever one of those does
    tags: TagRecord


# A file with its picture, its own tags and its sidecar's. SQLite leaves out what a query does not use.
_FILES_WITH_TAGS = """files f LEFT JOIN pictures p ON p.id = f.picture
    LEFT JOIN tags t ON t.picture = f.picture LEFT JOIN sidecars s ON s.file = f.id"""
_NAMES = ", ".join(TagRecord._fields)
_VALUES = ", ".join("?" for _ in TagRecord._fields)


def _merged(tag: str) -> str:
    """The SQL for one tag of a file. The sidecar wins."""
    return f"ifnull(s.{tag}, t.{tag})"


class TagTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, records: Mapping[int, TagRecord]) -> None:
        """Store the tags of pictures that the cache already holds."""
        if records:
            with self._database.writing() as connection:
                for picture, record in records.items():
                    put_picture_tags(connection, picture, record)
                connection.executemany(
                    "UPDATE pictures SET taken = datetime(?, 'unixepoch') WHERE id = ?",
                    [(record.taken, picture) for picture, record in records.items()],
                )
                advance(connection, rewritten=False)

    def of_files(self, files: Iterable[int]) -> dict[int, tuple[TagRecord, bool]]:
        """Each file's tags, and whether this version read them."""
        with self._database.connection() as connection:
            rows = connection.execute(
                f"""SELECT f.id, t.version IS ?, {", ".join(map(_merged, TagRecord._fields))}
                    FROM {_FILES_WITH_TAGS} WHERE f.id IN {LISTED}""",
                (TAGS_VERSION, listed(files)),
            ).fetchall()
        return {file: (TagRecord(*tags), bool(current)) for file, current, *tags in rows}

    def directories_with_sidecars(self) -> set[bytes]:
        with self._database.connection() as connection:
            rows = connection.execute(
                """SELECT path FROM directories WHERE id IN
                    (SELECT f.directory FROM sidecars s CROSS JOIN files f ON f.id = s.file)"""
            ).fetchall()
        return {row[0] for row in rows}

    def sidecar_stamps(self, directory: bytes) -> list[tuple[int, bytes, int, str | None]]:
        """For each picture file in a directory: its id and name, its tags' version, its sidecar's stamp."""
        with self._database.connection() as connection:
            return connection.execute(
                """SELECT f.id, f.name, t.version, s.stamp
                    FROM directories d JOIN files f ON f.directory = d.id JOIN tags t ON t.picture = f.picture
                    LEFT JOIN sidecars s ON s.file = f.id WHERE d.path = ?""",
                (directory,),
            ).fetchall()

    def own_tags(self, file: int) -> TagRecord:
        """Without its sidecar's."""
        query = f"SELECT {_NAMES} FROM files f JOIN tags t ON t.picture = f.picture WHERE f.id = ?"
        with self._database.connection() as connection:
            return TagRecord(*connection.execute(query, (file,)).fetchone() or ())

    def put_sidecars(self, sidecars: Mapping[int, Sidecar | None]) -> None:
        """Store sidecars by file id. None removes a file's sidecar."""
        if sidecars:
            with self._database.writing() as connection:
                connection.execute(f"DELETE FROM sidecars WHERE file IN {LISTED}", (listed(sidecars),))
                connection.executemany(
                    f"""INSERT INTO sidecars (file, stamp, {_NAMES})
                        SELECT id, ?, {_VALUES} FROM files WHERE id = ?""",
                    [(one.stamp, *one.tags, file) for file, one in sidecars.items() if one],
                )
                advance(connection, rewritten=False)


def put_picture_tags(connection: Connection, picture: int, record: TagRecord) -> None:
    connection.execute(
        f"""INSERT OR REPLACE INTO tags (picture, version, {_NAMES})
            SELECT id, ?, {_VALUES} FROM pictures WHERE id = ?""",
        (TAGS_VERSION, *record, picture),
    )


NO_DATE = -(2**62)
_PAGE = 20_000  # bounds the memory that one read needs, and the time for which other threads wait
_DETAILS = {tag: f"ifnull({_merged(tag)}, '')" for tag in TagRecord._fields} | {
    "name": "f.name",
    "size": "f.size",
    "mtime": "f.mtime",
    "width": "ifnull(p.width, 0)",
    "height": "ifnull(p.height, 0)",
    "rating": f"ifnull({_merged('rating')}, 0)",
    "iso": f"ifnull({_merged('iso')}, 0)",
    "taken": f"""ifnull({_merged("taken")} * 1000
        + CAST(ifnull({_merged("subsecond")}, 0) * 1000 AS INTEGER), {NO_DATE})""",  # in milliseconds
    # A position on the open sea is a place without a name.
    "place": f"coalesce({_merged('place')}, iif({_merged('latitude')} IS NULL, '', char(10)))",
    "caption": f"""ifnull({_merged("caption")}, '') || ifnull('{TEXT_BREAK}' || {_merged("title")}, '')
        || ifnull('{TEXT_BREAK}' || {_merged("comment")}, '')""",
    "lettering": "ifnull((SELECT text FROM lettering WHERE picture = f.picture), '')",
    # Until its tags are read, the end of a file's name tells its format.
    "format": "ifnull(t.format, substr(f.name, -5))",
}


class ColumnReader:
    """Reads one detail of many files at once, with no Python object for each row.

    `files` are ids in rising order. Each page says which of them it holds: some may be gone by now.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def changed_since(self, position: int | None) -> tuple[int, Ids]:
        """The position of the latest change, and the files that changed after `position`."""
        with self._database.connection() as connection:
            latest, joined = connection.execute(
                """SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'changed_files'),
                    (SELECT group_concat(file) FROM changed_files WHERE id > ?)""",
                (position,),
            ).fetchone()
        return latest, numbers(joined)

    def files_with_lettering(self) -> Ids:
        query = "SELECT group_concat(f.id) FROM lettering l CROSS JOIN files f ON f.picture = l.picture"
        with self._database.connection() as connection:
            [(joined,)] = connection.execute(query)
        return numbers(joined)

    def numbers(self, detail: str, files: Ids) -> Iterator[tuple[Ids, Ids]]:
        for places, found, joined in self._pages(detail, files, ","):
            yield places, numbers(joined.decode())[found]

    def texts(self, detail: str, files: Ids) -> Iterator[tuple[Ids, list[str]]]:
        # A file name can hold any character but the slash, and stored tags hold no control characters.
        separator = "/" if detail in ("name", "format") else "\x1e"
        for places, found, joined in self._pages(detail, files, separator):
            texts = joined.decode(errors="surrogateescape").split(separator)
            yield places, texts if found.all() else [texts[n] for n in np.flatnonzero(found)]

    def _pages(
        self, detail: str, files: Ids, separator: str
    ) -> Iterator[tuple[Ids, NDArray[np.bool_], bytes]]:
        for start in range(0, len(files), _PAGE):
            page = files[start : start + _PAGE]
            first, last = int(page[0]), int(page[-1])
            # Reading a whole range is quicker than looking up most of its ids.
            wanted: tuple[object, ...]
            if last - first < 4 * len(page):
                condition, wanted = "BETWEEN ? AND ?", (first, last)
            else:
                condition, wanted = f"IN {LISTED}", (listed(page.tolist()),)
            with self._database.connection() as connection:
                ids, joined = connection.execute(
                    f"""SELECT group_concat(f.id - ?), CAST(group_concat({_DETAILS[detail]}, ?) AS BLOB)
                        FROM {_FILES_WITH_TAGS} WHERE f.id {condition}""",
                    (first, separator, *wanted),
                ).fetchone()
            if ids is not None:
                read = numbers(ids) + first
                places = np.searchsorted(page, read)
                found = page[places] == read
                yield start + places[found], found, joined or b""
