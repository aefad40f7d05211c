"""The user's decisions about clean-ups, and the journal of the files that were moved to the trash."""

import os
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from cdebrowser.store.database import Database

Rule: TypeAlias = Literal["protected", "preferred"]


class Tick(NamedTuple):
    """What a file and its keeper held when the file was ticked for the trash."""

    hash: bytes
    keeper_hash: bytes
    lossless: bool


class MoveState(StrEnum):
    PLANNED = "planned"  # written before the move, so that a killed clean-up can still be undone
    TRASHED = "trashed"
    RESTORED = "restored"


class Move(NamedTuple):
    cleanup: int  # when the clean-up began, in nanoseconds since 1970
    path: Path
    hash: bytes
    size: int
    keeper: Path
    state: MoveState = MoveState.PLANNED
    in_trash: Path | None = None


class CleanupData:
    def __init__(self, database: Database) -> None:
        self._database = database

    def folders(self, rule: Rule) -> list[Path]:
        rows = self._fetch("SELECT path FROM folder_rules WHERE rule = ? ORDER BY path", rule)
        return [_path(row[0]) for row in rows]

    def put_folder(self, rule: Rule, folder: Path) -> None:
        self._write("REPLACE INTO folder_rules VALUES (?, ?)", [(folder, rule)])

    def drop_folders(self, rule: Rule, folders: Iterable[Path]) -> None:
        self._write("DELETE FROM folder_rules WHERE path = ? AND rule = ?", [(one, rule) for one in folders])

    def chosen_keepers(self) -> frozenset[Path]:
        return frozenset(_path(row[0]) for row in self._fetch("SELECT path FROM chosen_keepers"))

    def choose_keeper(self, keeper: Path, instead_of: Iterable[Path]) -> None:
        self._write("DELETE FROM chosen_keepers WHERE path = ?", [(one,) for one in instead_of])
        self._write("REPLACE INTO chosen_keepers VALUES (?)", [(keeper,)])

    def ticks(self) -> dict[Path, Tick]:
        return {
            _path(row[0]): Tick(row[1], row[2], bool(row[3])) for row in self._fetch("SELECT * FROM ticks")
        }

    def put_ticks(self, ticks: Mapping[Path, Tick]) -> None:
        self._write("REPLACE INTO ticks VALUES (?, ?, ?, ?)", [(path, *tick) for path, tick in ticks.items()])

    def drop_ticks(self, paths: Iterable[Path]) -> None:
        self._write("DELETE FROM ticks WHERE path = ?", [(one,) for one in paths])

    def moves(self) -> list[Move]:
        """The newest clean-up first."""
        rows = self._fetch("SELECT * FROM moves ORDER BY cleanup DESC, path")
        return [
            Move(cleanup, _path(path), content, size, _path(keeper), MoveState(state), place and _path(place))
            for cleanup, path, content, size, keeper, state, place in rows
        ]

    def put_moves(self, moves: Iterable[Move]) -> None:
        self._write("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", moves)

    def drop_moves(self, moves: Iterable[Move]) -> None:
        self._write("DELETE FROM moves WHERE cleanup = ? AND path = ?", [move[:2] for move in moves])

    def _fetch(self, query: str, *values: object) -> list[Any]:
        with self._database.connection() as connection:
            return connection.execute(query, values).fetchall()

    def _write(self, statement: str, rows: Iterable[Iterable[object]]) -> None:
        encoded = [[os.fsencode(one) if isinstance(one, Path) else one for one in row] for row in rows]
        if encoded:
            with self._database.writing() as connection:
                connection.executemany(statement, encoded)


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
