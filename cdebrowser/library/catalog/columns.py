"""One detail of every file as one array. A column is read when first needed, and then only what changed.

A large library's columns are also stored as arrays, which load many times faster than their rows.
They leave the cache whenever a file does.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cdebrowser.engine.core.arrays import Floats, Ints, Mask
from cdebrowser.library.catalog.lettering import LetteringPool, Words
from cdebrowser.library.catalog.texts import LabelPool, TextPool
from cdebrowser.store.cache import Cache
from cdebrowser.store.database import StorageError
from cdebrowser.store.metadata import ColumnReader
from cdebrowser.store.sql import Ids, Revision

STORED_FROM = 20_000  # fewer files are read in a blink
MOST_NEWER = 0.05  # the share of files that may be newer than what is stored
_VERSION = 1  # raise it when the same tags or names would give other values


@dataclass(frozen=True)
class NumberColumn:
    detail: str  # as `store.metadata` names it
    dtype: DTypeLike = np.int64
    of_text: Callable[[str], int] | None = None  # for a detail that is text


@dataclass(frozen=True)
class TextColumn:
    """Text that differs from file to file. It can be searched."""

    detail: str


@dataclass(frozen=True)
class LabelColumn(TextColumn):
    """Labels that many files share. They can be searched and counted."""

    labels_of: Callable[[str], str] = str  # turns the stored text into one label on each line
    nested: bool = False  # see `LabelPool`


_LETTERING = TextColumn("lettering")  # the text in the picture, which has a pool of its own


class _Loaded(NamedTuple):
    files: Ids
    values: NDArray[Any]  # for text, numbers in the column's pool
    position: int  # in the cache's record of changes


def _key(column: NumberColumn | TextColumn) -> str:
    if isinstance(column, NumberColumn):
        return f"column {column.detail} {(column.of_text or int).__name__}"
    reading = column.labels_of.__name__ if isinstance(column, LabelColumn) else "text"
    return f"column {column.detail} {reading}"


def _version() -> str:
    """A date in a file's name is read in this computer's time zone, and must not lie far ahead."""
    return f"{_VERSION} {time.tzname} {time.timezone} {time.gmtime().tm_year}"


class Columns:
    """Lives as long as the library, and serves each of its catalogs. Safe to use from several threads."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self.reader = ColumnReader(cache)
        self._locks: dict[NumberColumn | TextColumn, threading.RLock] = {}
        self._loaded: dict[NumberColumn | TextColumn, _Loaded] = {}
        self._pools: dict[TextColumn, TextPool | LabelPool] = {}
        self._lettering = LetteringPool()

    def values(self, column: NumberColumn | TextColumn, files: Ids) -> NDArray[Any]:
        with self._lock(column):
            old = self._loaded.get(column)
            if old is None and column is not _LETTERING and len(files) >= STORED_FROM:
                self._loaded[column] = self._by_way_of_store(column, files)
            elif old is None or old.files is not files:
                self._loaded[column], _ = self._renewed(column, files, old)
            return self._loaded[column].values

    def is_stored(self, column: NumberColumn | TextColumn, files: Ids) -> bool:
        """Whether the cache has it for nearly as many files as these."""
        stamp = self._stamp_of(column)
        return stamp is not None and len(files) <= (1 + MOST_NEWER) * json.loads(stamp)["files"]

    def containing(self, column: TextColumn, files: Ids, part: str) -> Mask:
        with self._lock(column):
            numbers = self.values(column, files)
            return self._pool(column).containing(part).take(numbers)

    def with_word(self, column: TextColumn, files: Ids, word: str) -> Mask:
        with self._lock(column):
            numbers = self.values(column, files)
            return self._pool(column).with_word(word).take(numbers)

    def label_counts(self, column: LabelColumn, files: Ids, among: Mask) -> tuple[LabelPool, Ints]:
        with self._lock(column):
            numbers, pool = self.values(column, files), self._pool(column)
            assert isinstance(pool, LabelPool)
            return pool, pool.label_counts(numbers[among])

    def has_lettering(self, files: Ids) -> Mask:
        return self.values(_LETTERING, files).astype(bool)

    def lettering_scores(self, files: Ids, words: Words) -> Floats:
        with self._lock(_LETTERING):
            numbers = self.values(_LETTERING, files)
            return self._lettering.scores(words).take(numbers, axis=1)

    def _lock(self, column: NumberColumn | TextColumn) -> "threading.RLock":
        """One for each column, so that the timeline's dates do not wait for the sidebar's keywords."""
        return self._locks.setdefault(column, threading.RLock())

    def _pool(self, column: TextColumn) -> TextPool | LabelPool:
        if column not in self._pools:
            self._pools[column] = (
                LabelPool(nested=column.nested) if isinstance(column, LabelColumn) else TextPool()
            )
        return self._pools[column]

    def _by_way_of_store(self, column: NumberColumn | TextColumn, files: Ids) -> _Loaded:
        """Only a column's first reading is stored, since a pool keeps the labels of files that leave."""
        revision = self._cache.files.revision()
        loaded, read = self._renewed(column, files, self._load(column))
        if read > MOST_NEWER * len(files):
            with suppress(StorageError):  # a full disk need not stop a filter
                self._store(column, loaded, revision)
        return loaded

    def _stamp_of(self, column: NumberColumn | TextColumn) -> str | None:
        state = self._cache.matrices.state(_key(column))
        return state.stamp if state and json.loads(state.stamp)["version"] == _version() else None

    def _load(self, column: NumberColumn | TextColumn) -> _Loaded | None:
        stamp = self._stamp_of(column)
        if stamp is None or not (found := self._cache.matrices.load(_key(column), stamp)):
            return None
        arrays, _ = found
        if isinstance(column, LabelColumn):
            self._pools[column] = LabelPool.of(arrays, nested=column.nested)
        elif isinstance(column, TextColumn):
            self._pools[column] = TextPool.of(arrays)
        stated = json.loads(stamp)
        files = stated["first"] + np.cumsum(arrays["steps"], dtype=np.int64)
        return _Loaded(files, arrays["values"], stated["position"])

    def _store(self, column: NumberColumn | TextColumn, loaded: _Loaded, revision: Revision) -> None:
        first = int(loaded.files[0])
        steps = np.diff(loaded.files, prepend=first)  # most take one byte, and ids take eight
        arrays = {"steps": steps.astype(np.min_scalar_type(steps.max())), "values": loaded.values}
        if isinstance(column, TextColumn):
            arrays |= self._pool(column).arrays()
        stated = {"version": _version(), "position": loaded.position, "first": first, "files": len(steps)}
        self._cache.matrices.replace(_key(column), json.dumps(stated), arrays, None, revision)

    def _renewed(
        self, column: NumberColumn | TextColumn, files: Ids, old: _Loaded | None
    ) -> tuple[_Loaded, int]:
        """Also tells how many files were read."""
        position, changed = self.reader.changed_since(old.position if old else None)
        values = np.zeros(len(files), column.dtype if isinstance(column, NumberColumn) else np.int32)
        stale = np.ones(len(files), bool)
        if old and np.array_equal(old.files, files):
            values, stale = old.values.copy(), np.isin(files, changed)
        elif old and len(old.files):
            places = np.searchsorted(old.files, files).clip(max=len(old.files) - 1)
            values = old.values[places]
            stale = (old.files[places] != files) | np.isin(files, changed)
        values[stale] = 0
        if column is _LETTERING and np.count_nonzero(stale) >= STORED_FROM:  # few pictures have any
            stale &= np.isin(files, self.reader.files_with_lettering())
        rows = np.flatnonzero(stale)
        for places, read in self._read(column, files[rows]):
            values[rows[places]] = read
        return _Loaded(files, values, position), len(rows)

    def _read(self, column: NumberColumn | TextColumn, files: Ids) -> Iterator[tuple[Ids, Ints]]:
        if isinstance(column, NumberColumn):
            if column.of_text is None:
                yield from self.reader.numbers(column.detail, files)
                return
            for places, texts in self.reader.texts(column.detail, files):
                yield places, np.fromiter(map(column.of_text, texts), np.int64, len(texts))
            return
        pool = self._lettering if column is _LETTERING else self._pool(column)
        for places, texts in self.reader.texts(column.detail, files):
            distinct = [text for text in dict.fromkeys(texts) if text]
            numbers = {"": 0} | {text: number for number, text in enumerate(distinct, len(pool))}
            pool.add(list(map(column.labels_of, distinct)) if isinstance(column, LabelColumn) else distinct)
            yield places, np.fromiter(map(numbers.__getitem__, texts), np.int32, len(texts))
