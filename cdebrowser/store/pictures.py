"""The cache's pictures: one for each distinct content, with its thumbnail and descriptors."""

from collections.abc import Iterable, Mapping, Sequence

from cdebrowser.store import descriptors
from cdebrowser.store.database import Connection, Database
from cdebrowser.store.metadata import TAGS_VERSION, put_picture_tags
from cdebrowser.store.records import NewPicture, tiebreak_of
from cdebrowser.store.revision import advance
from cdebrowser.store.sql import LISTED, listed


class Pictures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outdated(self, loader: int, directories: Sequence[int]) -> list[tuple[int, int]]:
        """The pictures in these directories that an older loader read, each with that loader's version."""
        return self._older("SELECT id AS held, loader AS version FROM pictures", loader, directories)

    def with_outdated_tags(self, directories: Sequence[int] | None) -> list[int]:
        """The pictures whose tags an older version read, in these directories or in all."""
        older = self._older("SELECT picture AS held, version FROM tags", TAGS_VERSION, directories)
        return [picture for picture, _ in older]

    def renew(self, pictures: Mapping[int, NewPicture | None], loader: int) -> int:
        """Note that this loader gives these values, or for None the stored ones. Returns how many changed.

        A picture whose pixels changed gets a new id, so that nothing derived from the old pixels is used.
        """
        with self._database.writing() as connection:
            writer, changed = descriptors.Writer(connection), 0
            for picture, new in pictures.items():
                stored = connection.execute(
                    """SELECT hash, width, height, jpeg FROM pictures JOIN thumbnails ON picture = id
                        WHERE id = ?""",
                    (picture,),
                ).fetchone()
                if new and stored and stored[1:] != (new.width, new.height, new.thumbnail):
                    delete_pictures(connection, [picture])
                    successor = insert_picture(connection, writer, stored[0], new)
                    connection.execute("UPDATE files SET picture = ? WHERE picture = ?", (successor, picture))
                    changed += 1
                else:
                    connection.execute("UPDATE pictures SET loader = ? WHERE id = ?", (loader, picture))
            if changed:
                advance(connection, rewritten=True)
        return changed

    def _older(self, versions: str, current: int, directories: Sequence[int] | None) -> list[tuple[int, int]]:
        query = f"SELECT held, version FROM ({versions}) WHERE version < ?"
        with self._database.connection() as connection:
            if directories is None:
                return connection.execute(query, (current,)).fetchall()
            query += f" AND EXISTS (SELECT 1 FROM files WHERE picture = held AND +directory IN {LISTED})"
            return connection.execute(query, (current, listed(directories))).fetchall()


def insert_picture(
    connection: Connection, writer: descriptors.Writer, content: bytes, new: NewPicture
) -> int:
    picture = connection.execute(
        "INSERT INTO pictures (hash, tiebreak, width, height, taken, loader) VALUES (?, ?, ?, ?, ?, ?)",
        (content, tiebreak_of(content), new.width, new.height, new.taken, new.loader),
    ).lastrowid
    assert picture
    connection.execute("INSERT INTO thumbnails VALUES (?, ?)", (picture, new.thumbnail))
    put_picture_tags(connection, picture, new.tags)
    for feature, data in new.descriptors.items():
        writer.put(feature, picture, data)
    return picture


def delete_pictures(connection: Connection, pictures: Iterable[int]) -> None:
    ids = (listed(pictures),)
    connection.execute(f"DELETE FROM pictures WHERE id IN {LISTED}", ids)
    for table in ("thumbnails", *descriptors.tables(connection)):
        connection.execute(f"DELETE FROM {table} WHERE picture IN {LISTED}", ids)
