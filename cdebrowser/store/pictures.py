"""The cache's pictures: one for each distinct content, with its thumbnail and descriptors."""

from collections.abc import Iterable, Mapping, Sequence

from cdebrowser.store import descriptors
from cdebrowser.store.database import Connection, Database
from cdebrowser.store.records import NewPicture, tiebreak_of
from cdebrowser.store.revision import advance
from cdebrowser.store.sql import LISTED, listed


class Pictures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outdated(self, loader: int, directories: Sequence[int]) -> list[tuple[int, int]]:
        """The pictures in these directories that an older loader read, each with that loader's version."""
        with self._database.connection() as connection:
            return connection.execute(
                f"""SELECT id, loader FROM pictures p WHERE loader < ?
                    AND EXISTS (SELECT 1 FROM files WHERE picture = p.id AND +directory IN {LISTED})""",
                (loader, listed(directories)),
            ).fetchall()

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


def insert_picture(
    connection: Connection, writer: descriptors.Writer, content: bytes, new: NewPicture
) -> int:
    picture = connection.execute(
        "INSERT INTO pictures (hash, tiebreak, width, height, taken, loader) VALUES (?, ?, ?, ?, ?, ?)",
        (content, tiebreak_of(content), new.width, new.height, new.taken, new.loader),
    ).lastrowid
    assert picture
    connection.execute("INSERT INTO thumbnails VALUES (?, ?)", (picture, new.thumbnail))
    for feature, data in new.descriptors.items():
        writer.put(feature, picture, data)
    return picture


def delete_pictures(connection: Connection, pictures: Iterable[int]) -> None:
    ids = (listed(pictures),)
    connection.execute(f"DELETE FROM pictures WHERE id IN {LISTED}", ids)
    for table in ("thumbnails", *descriptors.tables(connection)):
        connection.execute(f"DELETE FROM {table} WHERE picture IN {LISTED}", ids)
