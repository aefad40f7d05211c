"""What a matcher learned from the library, and the matrix prepared with it.

Each part names the pictures that it was made from, and is deleted with any of them.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from cdebrowser.store.database import Connection, DamagedError, Database
from cdebrowser.store.sql import Revision, revision_of

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
_STEP = 16  # bytes: the checksum's size, and the multiple at which every array starts
_ID = np.dtype("<i8")


class MatrixState(NamedTuple):
    stamp: str  # names the learned arrays; blocks that were made with others are of no use
    settled: int  # the revision of the files for which the matrix was last fitted and complete


class Block(NamedTuple):
    pictures: NDArray[Any]
    arrays: Arrays

    @property
    def name(self) -> bytes:
        return xxhash.xxh3_128_digest(_packed_ids(self.pictures))


class StoredMatrices:
    """A write names the revision that it was made for. It is skipped if files may have been removed since."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self, key: str) -> MatrixState | None:
        with self._database.connection() as connection:
            found = connection.execute("SELECT stamp, settled FROM matrices WHERE key = ?", (key,)).fetchone()
        return MatrixState(*found) if found else None

    def load(self, key: str, stamp: str) -> tuple[Arrays, list[Arrays]] | None:
        """The learned arrays and the blocks."""
        with self._database.reading() as connection:
            query = "SELECT arrays FROM matrices WHERE key = ? AND stamp = ?"
            if not (found := connection.execute(query, (key, stamp)).fetchone()):
                return None
            query = "SELECT id, length(arrays) FROM blocks WHERE key = ? ORDER BY id"
            sizes = dict(connection.execute(query, (key,)).fetchall())
            # One allocation gets huge pages from the system, which halves the time for a large matrix.
            room, blocks = np.empty(sum(sizes.values()), np.uint8), []
            for block, size in sizes.items():
                [(packed,)] = connection.execute("SELECT arrays FROM blocks WHERE id = ?", (block,))
                blocks.append(_unpack(packed, room))
                room = room[size:]
            return _unpack(found[0]), blocks

    def replace(
        self, key: str, stamp: str, arrays: Arrays, made_from: NDArray[Any] | None, revision: Revision
    ) -> None:
        """Start a matrix anew, without blocks. `made_from` lists pictures, and None stands for all."""
        pictures = None if made_from is None else _packed_ids(made_from)
        with self._database.writing() as connection:
            if _none_removed_since(connection, revision):
                _delete(connection, key)
                query = "INSERT INTO matrices VALUES (?, ?, 0, ?, ?)"
                connection.execute(query, (key, stamp, pictures, _pack(arrays)))

    def set_blocks(self, key: str, stamp: str, blocks: Sequence[Block], revision: Revision) -> None:
        """Make these the matrix's blocks, unless it was replaced meanwhile. Writes only what differs."""

        def is_still_ours(connection: Connection) -> bool:
            ours = connection.execute("SELECT 1 FROM matrices WHERE key = ? AND stamp = ?", (key, stamp))
            return bool(ours.fetchone()) and _none_removed_since(connection, revision)

        named = {block.name: block for block in blocks}
        with self._database.connection() as connection:
            stored = {name for (name,) in connection.execute("SELECT name FROM blocks WHERE key = ?", (key,))}
        if others := [(key, name) for name in stored - named.keys()]:
            with self._database.writing() as connection:
                if is_still_ours(connection):
                    connection.executemany("DELETE FROM blocks WHERE key = ? AND name = ?", others)
        # One at a time, so that other programs get their turn to write.
        for name in (name for name in named if name not in stored):
            pictures, arrays = named[name]
            with self._database.writing() as connection:
                if not is_still_ours(connection):
                    return
                query = "REPLACE INTO blocks VALUES (NULL, ?, ?, ?, ?)"
                connection.execute(query, (key, name, _packed_ids(pictures), _pack(arrays)))

    def mark_settled(self, key: str, stamp: str, revision: Revision) -> None:
        with self._database.writing() as connection:
            query = "UPDATE matrices SET settled = ? WHERE key = ? AND stamp = ?"
            connection.execute(query, (revision.latest, key, stamp))

    def sizes(self) -> dict[str, int]:
        """The bytes of each matrix."""
        query = """SELECT key, length(arrays) + (SELECT total(length(arrays)) FROM blocks WHERE key = m.key)
            FROM matrices m"""
        with self._database.connection() as connection:
            return {key: int(size) for key, size in connection.execute(query)}

    def clear(self, key: str) -> None:
        with self._database.writing() as connection:
            _delete(connection, key)


def delete_made_from(connection: Connection, pictures: Sequence[int]) -> None:
    """Delete the matrices that were learned from any of these pictures, and the blocks that hold one."""
    if not pictures:
        return
    gone = np.array(pictures, _ID)

    def holds_any(packed: bytes | None) -> bool:
        if packed is None:
            return True
        return bool(np.isin(gone, np.frombuffer(packed, _ID, len(packed) // _ID.itemsize)).any())

    matrices = connection.execute("SELECT key, CAST(pictures AS BLOB) FROM matrices")
    for key in [key for key, packed in matrices if holds_any(packed)]:
        _delete(connection, key)
    blocks = connection.execute("SELECT id, CAST(pictures AS BLOB) FROM blocks")
    stale = [(block,) for block, packed in blocks if holds_any(packed)]
    connection.executemany("DELETE FROM blocks WHERE id = ?", stale)


def delete_made_from_all(connection: Connection) -> None:
    """A file's name and sidecar go with it, even where another file keeps its picture."""
    connection.execute("DELETE FROM matrices WHERE pictures IS NULL")


def delete_made_of(connection: Connection, feature: str) -> None:
    """Delete the matrices whose key begins with this feature's."""
    for (key,) in connection.execute("SELECT key FROM matrices").fetchall():
        if key.startswith(f"{feature} "):
            _delete(connection, key)


def _delete(connection: Connection, key: str) -> None:
    connection.execute("DELETE FROM blocks WHERE key = ?", (key,))
    connection.execute("DELETE FROM matrices WHERE key = ?", (key,))


def _none_removed_since(connection: Connection, revision: Revision) -> bool:
    return revision_of(connection).rewritten == revision.rewritten


def _packed_ids(pictures: NDArray[Any]) -> bytes:
    return pictures.astype(_ID, copy=False).tobytes()


def _pack(arrays: Arrays) -> bytes:
    """A checksum, a line of JSON that lists the arrays, then their bytes. They can be used where they lie."""
    listed = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode()
    pieces = [listed + b"\n", *(array.tobytes() for array in arrays.values())]
    body = b"".join(piece.ljust(_aligned(len(piece)), b"\0") for piece in pieces)
    return xxhash.xxh3_128_digest(body) + body


def _unpack(packed: bytes, room: NDArray[np.uint8] | None = None) -> Arrays:
    """The arrays lie in `packed`, or in a copy of it at the start of `room`."""
    if not isinstance(packed, bytes) or xxhash.xxh3_128_digest(memoryview(packed)[_STEP:]) != packed[:_STEP]:
        raise DamagedError
    values = np.frombuffer(packed, np.uint8)
    if room is not None:
        room[: len(packed)] = values
        values = room[: len(packed)]
    end, arrays = packed.index(b"\n", _STEP) + 1, {}
    for name, dtype, shape in json.loads(packed[_STEP:end]):
        arrays[name] = np.frombuffer(values, dtype, math.prod(shape), _aligned(end)).reshape(shape)
        end = _aligned(end) + arrays[name].nbytes
    return arrays


def _aligned(size: int) -> int:
    return math.ceil(size / _STEP) * _STEP
