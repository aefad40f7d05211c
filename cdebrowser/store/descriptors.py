"""Stored descriptors: one table for each feature."""

from collections.abc import Iterable, Mapping

import xxhash

from cdebrowser.store.database import Connection, DamagedError, Database
from cdebrowser.store.matrices import delete_made_of
from cdebrowser.store.records import FeatureKey
from cdebrowser.store.sql import LISTED, listed, numbers


class Writer:
    """Adds descriptors within one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._tables: dict[FeatureKey, str] = {}

    def put(self, feature: FeatureKey, picture: int, data: bytes) -> None:
        if feature not in self._tables:
            self._tables[feature] = _table(self._connection, feature) or self._create(feature)
        self._connection.execute(
            f"INSERT OR IGNORE INTO {self._tables[feature]} SELECT id, ?, ? FROM pictures WHERE id = ?",
            (xxhash.xxh32_intdigest(data), data, picture),
        )

    def _create(self, feature: FeatureKey) -> str:
        _drop(self._connection, feature.key)  # values of another version will not be asked for again
        number = self._connection.execute("INSERT INTO features VALUES (NULL, ?, ?)", feature).lastrowid
        columns = "picture INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL"
        self._connection.execute(f"CREATE TABLE descriptors_{number} ({columns})")
        return f"descriptors_{number}"


class Descriptors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, feature: FeatureKey, pictures: Iterable[int]) -> dict[int, bytes]:
        """The descriptors that are stored for these pictures."""
        with self._database.reading() as connection:
            if (table := _table(connection, feature)) is None:
                return {}
            query = f"SELECT picture, checksum, data FROM {table} WHERE picture IN {LISTED}"
            rows = connection.execute(query, (listed(pictures),)).fetchall()
            # SQLite notices damage to its own structure, but not inside a value.
            if any(
                not isinstance(data, bytes) or xxhash.xxh32_intdigest(data) != sum for _, sum, data in rows
            ):
                raise DamagedError
        return {picture: data for picture, _, data in rows}

    def pictures_with(self, feature: FeatureKey) -> set[int]:
        with self._database.reading() as connection:
            if (table := _table(connection, feature)) is None:
                return set()
            [(joined,)] = connection.execute(f"SELECT group_concat(picture) FROM {table}")
        return set(numbers(joined).tolist())

    def put(self, feature: FeatureKey, descriptors: Mapping[int, bytes]) -> None:
        with self._database.writing() as connection:
            writer = Writer(connection)
            for picture, data in descriptors.items():
                writer.put(feature, picture, data)

    def has(self, key: str) -> bool:
        with self._database.reading() as connection:
            return connection.execute("SELECT 1 FROM features WHERE key = ?", (key,)).fetchone() is not None

    def sizes(self) -> dict[str, tuple[int, int]]:
        """The number of pictures and of bytes for each feature's key."""
        with self._database.reading() as connection:
            return {
                key: connection.execute(
                    f"SELECT count(*), coalesce(sum(length(data)), 0) FROM descriptors_{number}"
                ).fetchone()
                for number, key in connection.execute("SELECT id, key FROM features").fetchall()
            }

    def clear(self, key: str) -> None:
        with self._database.writing() as connection:
            _drop(connection, key)
            delete_made_of(connection, key)


def tables(connection: Connection) -> list[str]:
    return [f"descriptors_{row[0]}" for row in connection.execute("SELECT id FROM features")]


def _table(connection: Connection, feature: FeatureKey) -> str | None:
    found = connection.execute("SELECT id FROM features WHERE key = ? AND version = ?", feature).fetchone()
    return f"descriptors_{found[0]}" if found else None


def _drop(connection: Connection, key: str) -> None:
    for (number,) in connection.execute("SELECT id FROM features WHERE key = ?", (key,)).fetchall():
        connection.execute("DELETE FROM features WHERE id = ?", (number,))
        connection.execute(f"DROP TABLE descriptors_{number}")
