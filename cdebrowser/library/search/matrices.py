"""Keeping each matcher's matrix in step with the library.

One rule serves every matcher that learns: it learns from the pictures with the lowest hashes, and learns
again when they change. Its answers thus depend on what the library holds, and not on how that came about.
A new picture enters a sample of 2,048 among a million once in 500 times, so a large library is seldom
refitted. Only while pictures are still coming in may a matrix lag behind that rule; see `_may_lag`.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Arrays, Ints, Mask
from cdebrowser.engine.core.contract import Feature, Matcher
from cdebrowser.engine.core.matrix import BLOCK_SIZE, Matrix, sample_rows
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.indexing.descriptors import fetch_descriptors
from cdebrowser.library.indexing.extraction import stored_key
from cdebrowser.parallel import one_blas_thread
from cdebrowser.progress import Progress, Task
from cdebrowser.store.cache import Cache
from cdebrowser.store.database import StorageError
from cdebrowser.store.matrices import Block
from cdebrowser.store.sql import Revision

# Arrays that ride along with a block or with the learned arrays, under names that no matcher uses.
_PICTURES, _TIEBREAK, _SAMPLE = "library.pictures", "library.tiebreak", "library.sample"
_MEMORY_FOR_IDLE_MATRICES = 600_000_000
SMALL_BELOW = 256  # such a library is learned in a blink, and what is learned would outweigh it in the cache
LARGE_FROM = 20_000  # from here on, a search would notice the wait for a whole matrix
_MOST_REMOVED = 0.2  # the share of a block's rows that may be of removed pictures, if it is never stored
_NO_PICTURES: Ints = np.empty(0, np.int64)


class _AsOf(NamedTuple):
    """Differs whenever a matrix would need other rows."""

    revision: Revision
    waiting: int  # how many pictures an analysis in the background has yet to reach


@dataclass(frozen=True, eq=False)
class _Wanted:
    """The pictures that a matrix is to hold, in rising order."""

    pictures: Ints
    tiebreak: NDArray[np.uint64]
    as_of: _AsOf
    # A file's later pictures are not learned from, so that one long film does not outweigh many photos.
    firsts: Ints
    first_tiebreak: NDArray[np.uint64]

    def sample(self, size: int) -> Ints:
        return self.firsts[sample_rows(self.first_tiebreak, size)] if size else _NO_PICTURES

    def has(self, pictures: Ints) -> Mask:
        if not len(self.pictures):
            return np.zeros(len(pictures), bool)
        nearest = self.pictures.take(np.searchsorted(self.pictures, pictures), mode="clip")
        return np.asarray(nearest == pictures)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A matrix and the picture in each of its rows. A few rows may be of removed pictures."""

    matrix: Matrix
    pictures: Ints
    stamp: str  # names the matcher's version and the sample
    as_of: _AsOf | None = None  # None until it has been compared with the library
    lags: bool = False  # the library may have another sample by now
    unreadable: Ints = field(default_factory=lambda: _NO_PICTURES)

    @classmethod
    def of(cls, stamp: str, learned: Arrays, blocks: list[Arrays]) -> "Prepared":
        pictures = np.concatenate([_NO_PICTURES, *(block[_PICTURES] for block in blocks)])
        tiebreak = np.concatenate([np.empty(0, np.uint64), *(block[_TIEBREAK] for block in blocks)])
        starts = np.cumsum([0, *(len(block[_PICTURES]) for block in blocks)])
        return cls(Matrix(learned, tuple(blocks), starts, tiebreak), pictures, stamp)

    @property
    def sample(self) -> Ints:
        """The pictures that were learned from."""
        return self.matrix.learned[_SAMPLE]

    @property
    def waiting(self) -> int:
        """How many pictures an analysis in the background has yet to reach."""
        return self.as_of.waiting if self.as_of else 0

    @property
    def size(self) -> int:
        return sum(array.nbytes for block in self.matrix.blocks for array in block.values())


class Matrices:
    """The matrices in memory, and their copies in the cache, which make a program's first search quick."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._held: OrderedDict[str, Prepared] = OrderedDict()
        self._locks: dict[str, threading.Lock] = {}
        self._held_lock = threading.Lock()
        self._growing: list[tuple[Task, Feature | None]] = []
        # Features that something else is filling in. A search takes the pictures that have them so far.
        self.in_background: set[Feature] = set()

    def current(self, matcher: Matcher, catalog: Catalog, task: Task) -> Prepared:
        """The matrix with a row for every picture in the catalog that has a descriptor."""
        with self._turn(matcher, task):
            prepared = self._held.get(matcher.matrix_key) or self._stored(matcher, None)
            wanted = self._wanted(matcher, catalog, prepared)
            if prepared and prepared.as_of == wanted.as_of and not prepared.lags:
                return self._hold(matcher, prepared)

            prepared = self._stored(matcher, prepared) or prepared
            if not (prepared and self._may_lag(matcher, prepared, wanted)):
                # Holding it at once frees the old rows before the new ones are made.
                prepared = self._hold(matcher, self._fitted(matcher, prepared, wanted, task))
            elif prepared.as_of == wanted.as_of:
                return self._hold(matcher, prepared)
            else:
                prepared = replace(prepared, lags=True)
            prepared = self._hold(matcher, self._filled(matcher, prepared, wanted, task))
            self._store(matcher, prepared, wanted)
            return prepared

    @contextmanager
    def growing(self, task: Task, feature: Feature | None = None) -> Iterator[None]:
        """Wraps a scan, or an analysis that fills in `feature`. While it works, searches need not refit."""
        self._growing.append((task, feature))
        try:
            yield
        finally:
            self._growing.remove((task, feature))

    def settle(self, matcher: Matcher, catalog: Catalog, task: Task) -> None:
        """After a scan: refit and store a matrix. Searches use the old one until the new one is whole."""
        if len(catalog.pictures) < SMALL_BELOW:
            return
        prepared = self.current(matcher, catalog, task)
        if prepared.lags:
            wanted = self._wanted(matcher, catalog, prepared)
            prepared = self._filled(matcher, self._fitted(matcher, prepared, wanted, task), wanted, task)
            with self._turn(matcher, task):
                self._hold(matcher, prepared)
            self._store(matcher, prepared, wanted)
        self._cache.matrices.mark_settled(matcher.matrix_key, prepared.stamp, catalog.revision)

    def is_settled(self, matcher: Matcher, revision: Revision) -> bool:
        state = self._cache.matrices.state(matcher.matrix_key)
        return bool(state and state.settled == revision.latest and state.stamp.startswith(_version(matcher)))

    def store_ahead(self, matcher: Matcher, catalog: Catalog, task: Task) -> None:
        """Build and store a large library's matrix once, so that even its first search need not."""
        if len(catalog.pictures) >= LARGE_FROM and not self._stored_stamp(matcher):
            with self._turn(matcher, task):
                wanted = self._wanted(matcher, catalog, None)
                prepared = self._filled(matcher, self._fitted(matcher, None, wanted, task), wanted, task)
                self._store(matcher, prepared, wanted)

    def load_stored(self, matcher: Matcher, task: Task) -> None:
        """Read the stored matrix, which needs no catalog and so can be done while that is read."""
        with self._turn(matcher, task):
            if matcher.matrix_key not in self._held and (stored := self._stored(matcher, None)):
                self._hold(matcher, stored)

    def clear(self) -> None:
        with self._held_lock:
            self._held.clear()

    def _wanted(self, matcher: Matcher, catalog: Catalog, held: Prepared | None) -> _Wanted:
        pictures, tiebreak = catalog.all_pictures, catalog.all_tiebreak
        whole = _Wanted(pictures, tiebreak, _AsOf(catalog.revision, 0), catalog.pictures, catalog.tiebreak)
        if matcher.feature not in self.in_background or (held and held.as_of == whole.as_of):
            return whole
        described = self._described(matcher, pictures, held)
        rows, firsts = np.isin(pictures, described), np.isin(catalog.pictures, described)
        as_of = _AsOf(catalog.revision, waiting=int(np.count_nonzero(~rows)))
        return _Wanted(
            pictures[rows], tiebreak[rows], as_of, catalog.pictures[firsts], catalog.tiebreak[firsts]
        )

    def _described(self, matcher: Matcher, pictures: Ints, held: Prepared | None) -> Ints:
        """Listing a million descriptors takes a second, but a stored matrix vouches for those of its rows."""
        feature = stored_key(matcher.feature)
        if held and held.stamp == self._stored_stamp(matcher):
            others = pictures[np.isin(pictures, held.pictures, invert=True)]
            if len(others) < LARGE_FROM:
                newer = self._cache.descriptors.get(feature, others.tolist())
                return np.concatenate([held.pictures, np.fromiter(newer, np.int64)])
        return np.fromiter(self._cache.descriptors.pictures_with(feature), np.int64)

    def _may_lag(self, matcher: Matcher, prepared: Prepared, wanted: _Wanted) -> bool:
        """Whether new pictures may join under what was learned before they came."""
        count = len(wanted.firsts)
        if not matcher.sample_size or count < SMALL_BELOW:
            return False
        outgrown = 2 * len(prepared.sample) < min(matcher.sample_size, count)
        if outgrown or not wanted.has(prepared.sample).all():
            return False
        running = [feature for task, feature in self._growing.copy() if not task.paused]
        if None in running or matcher.feature in running:
            return True
        # A scan was cut short, or runs in another program. All programs share the stored matrix till it ends.
        return count >= LARGE_FROM and self._stored_stamp(matcher) == prepared.stamp

    def _fitted(self, matcher: Matcher, old: Prepared | None, wanted: _Wanted, task: Task) -> Prepared:
        """`old` if it was learned from the library's sample, or else a matrix without rows that is."""
        sample = wanted.sample(matcher.sample_size)
        if old and old.stamp == _stamp(matcher, sample):
            return replace(old, lags=False)
        found = fetch_descriptors(self._cache, matcher.feature, sample.tolist(), task)
        sample = np.array(list(found), np.int64)  # without the pictures that cannot be read now
        if old and old.stamp == _stamp(matcher, sample):
            return replace(old, lags=False)
        with one_blas_thread():
            learned = matcher.learn(list(found.values()))
        return Prepared.of(_stamp(matcher, sample), {**learned, _SAMPLE: sample}, [])

    def _filled(self, matcher: Matcher, old: Prepared, wanted: _Wanted, task: Task) -> Prepared:
        """With a row for each wanted picture. Only the blocks that must change are made anew."""
        if np.array_equal(old.pictures, wanted.pictures):
            return replace(old, as_of=wanted.as_of, unreadable=_NO_PICTURES)
        same_drives = old.as_of and old.as_of.revision.rewritten == wanted.as_of.revision.rewritten
        unreadable = old.unreadable if same_drives else _NO_PICTURES
        blocks = _sound_blocks(matcher, old, wanted)
        known = np.concatenate([unreadable, *(block[_PICTURES] for block in blocks)])
        absent = np.isin(wanted.pictures, known, invert=True)
        if absent.any() and blocks and len(blocks[-1][_PICTURES]) < BLOCK_SIZE // 2:
            absent |= np.isin(wanted.pictures, blocks.pop()[_PICTURES])  # lest small blocks pile up

        pictures, tiebreak = wanted.pictures[absent], wanted.tiebreak[absent]
        for start in range(0, len(pictures), BLOCK_SIZE):
            progress = Progress(f"Preparing {matcher.label}", start, len(pictures))
            task.report(progress.stage, progress.done, progress.total)
            part = slice(start, start + BLOCK_SIZE)
            found = fetch_descriptors(self._cache, matcher.feature, pictures[part].tolist(), task, progress)
            readable = np.isin(pictures[part], np.fromiter(found, np.int64))
            unreadable = np.concatenate([unreadable, pictures[part][~readable]])
            if found:
                block = matcher.prepare(list(found.values()), old.matrix.learned)
                blocks.append(
                    {**block, _PICTURES: pictures[part][readable], _TIEBREAK: tiebreak[part][readable]}
                )
        prepared = Prepared.of(old.stamp, old.matrix.learned, blocks)
        return replace(prepared, as_of=wanted.as_of, lags=old.lags, unreadable=unreadable)

    def _stored_stamp(self, matcher: Matcher) -> str | None:
        state = self._cache.matrices.state(matcher.matrix_key) if matcher.stores_matrix else None
        return state.stamp if state and state.stamp.startswith(_version(matcher)) else None

    def _stored(self, matcher: Matcher, held: Prepared | None) -> Prepared | None:
        """The stored matrix, unless it was learned from the same sample as the held one."""
        stamp = self._stored_stamp(matcher)
        if stamp is None or (held and held.stamp == stamp):
            return None
        if not (loaded := self._cache.matrices.load(matcher.matrix_key, stamp)):
            return None
        prepared = Prepared.of(stamp, *loaded)
        # Two programs that wrote blocks at once can leave a picture in two of them.
        return prepared if np.diff(np.sort(prepared.pictures)).all() else None

    def _store(self, matcher: Matcher, prepared: Prepared, wanted: _Wanted) -> None:
        """Write whatever the stored matrix lacks."""
        if not matcher.stores_matrix:
            return
        store, key, revision = self._cache.matrices, matcher.matrix_key, wanted.as_of.revision
        with suppress(StorageError):  # a full disk need not stop a search
            if len(wanted.pictures) < (SMALL_BELOW if matcher.sample_size else LARGE_FROM):
                if store.state(key):
                    store.clear(key)
                return
            if not prepared.lags and self._stored_stamp(matcher) != prepared.stamp:
                store.replace(key, prepared.stamp, prepared.matrix.learned, prepared.sample, revision)
            blocks = [Block(arrays[_PICTURES], arrays) for arrays in prepared.matrix.blocks]
            store.set_blocks(key, prepared.stamp, blocks, revision)

    @contextmanager
    def _turn(self, matcher: Matcher, task: Task) -> Iterator[None]:
        lock = self._locks.setdefault(matcher.matrix_key, threading.Lock())
        while not lock.acquire(timeout=0.05):
            task.check()
        try:
            yield
        finally:
            lock.release()

    def _hold(self, matcher: Matcher, prepared: Prepared) -> Prepared:
        with self._held_lock:
            if self._held.pop(matcher.matrix_key, None) is not prepared:
                while sum(idle.size for idle in self._held.values()) > _MEMORY_FOR_IDLE_MATRICES:
                    self._held.popitem(last=False)
            self._held[matcher.matrix_key] = prepared
        return prepared


def _sound_blocks(matcher: Matcher, prepared: Prepared, wanted: _Wanted) -> list[Arrays]:
    """Those that can stay. Nothing of a removed picture may be stored, while in memory it is just skipped."""
    most_removed = 0 if matcher.stores_matrix else _MOST_REMOVED
    removed = np.isin(prepared.pictures, wanted.pictures, invert=True)
    by_block = np.split(removed, prepared.matrix.starts[1:-1])
    blocks = enumerate(prepared.matrix.blocks)
    return [block for number, block in blocks if by_block[number].mean() <= most_removed]


def _version(matcher: Matcher) -> str:
    feature = stored_key(matcher.feature)
    return f"{matcher.version}/{feature.key}/{feature.version}/"


def _stamp(matcher: Matcher, sample: Ints) -> str:
    return _version(matcher) + xxhash.xxh3_64_hexdigest(sample.tobytes())
