"""Bursts and likely edits, told by times, names and miniatures, without a search for duplicates."""

import re
from collections import defaultdict
from itertools import combinations, product

import numpy as np

from cdebrowser.engine.core.arrays import Ints, Mask
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.dates import TAKEN
from cdebrowser.library.catalog.order import Order, ordered_rows
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.duplicates.contents import Contents
from cdebrowser.library.filters.fields import HEIGHT, WIDTH, Name, Type
from cdebrowser.store.metadata import NO_DATE

_GAP = 2000  # milliseconds between two shots of a burst, at most; many clocks count only whole seconds
_LONGEST_BURST = 30_000  # a longer run is a time-lapse
_LEAST_LIKENESS = 0.7  # the correlation of two neighbors' miniatures
_PAIRS_AT_ONCE = 2000
_MOST_AT_ONE_TIME = 6  # more pictures with one time have it from a clock that was never set
# What Google Photos, Lightroom and people add to the name of an edit, and the E that an iPhone puts in.
_EDIT_WORDS = ("edit", "crop", "bearbeitet", "modifi", "bewerkt")
_EDIT_MARK = re.compile(rf"[-_ (.]+(?:{'|'.join(_EDIT_WORDS)}).*|(?<=^img_)e(?=\d)")


class Bursts:
    """Shots of one size in one folder that follow each other closely and look alike."""

    def __init__(self) -> None:
        # The pairs that were compared last time, by their contents, and those of them that look alike.
        self._compared = (np.empty(0, np.uint64), np.empty(0, np.uint64))

    def find(self, catalog: Catalog, source: Contents) -> Ints:
        """A row of two pictures for each shot that follows another."""
        rows = _close_in_time(catalog)
        if not len(rows):
            return np.empty((0, 2), np.int64)
        is_raw = catalog.passing(Scope((Type("raw"),)))
        columns = (is_raw, catalog.numbers(WIDTH), catalog.numbers(HEIGHT), catalog.file_directories)
        kinds = np.array([column[rows] for column in columns])
        order = np.lexsort(kinds)  # which keeps the order of times within a kind
        rows, kinds = rows[order], kinds[:, order]
        times, pictures = catalog.numbers(TAKEN)[rows], catalog.file_pictures[rows]
        pairs = np.column_stack([pictures[:-1], pictures[1:]])
        linked = (np.diff(kinds) == 0).all(axis=0) & (np.diff(times) <= _GAP)
        to_compare = linked & (pairs[:, 0] != pairs[:, 1])  # identical files need no look
        linked[to_compare] = self._alike(pairs[to_compare], catalog, source)
        firsts = np.flatnonzero(np.append(True, ~linked))
        spans = np.maximum.reduceat(times, firsts) - times[firsts]
        # Pictures that all have one time may as well be edits of one shot.
        is_burst = (spans > 0) & (spans <= _LONGEST_BURST)
        return np.asarray(pairs[linked & is_burst[np.cumsum(~linked)]])

    def _alike(self, pairs: Ints, catalog: Catalog, source: Contents) -> Mask:
        contents = catalog.tiebreak[np.searchsorted(catalog.pictures, pairs)]
        keys = contents[:, 0] ^ (contents[:, 1] >> np.uint64(1))
        compared, were_alike = self._compared
        alike, new = np.isin(keys, were_alike), np.flatnonzero(~np.isin(keys, compared))
        for start in range(0, len(new), _PAIRS_AT_ONCE):
            page = new[start : start + _PAIRS_AT_ONCE]
            pictures, places = np.unique(pairs[page].ravel(), return_inverse=True)
            tones = source.miniatures(pictures)[0].reshape(len(pictures), -1).astype(np.float32)
            tones -= tones.mean(axis=1, keepdims=True)
            tones /= np.linalg.norm(tones, axis=1, keepdims=True).clip(1)
            alike[page] = (tones[places[0::2]] * tones[places[1::2]]).sum(axis=1) >= _LEAST_LIKENESS
        self._compared = keys, keys[alike]
        return alike


def likely_edits(catalog: Catalog, bursts: Ints) -> list[tuple[int, int]]:
    """Pairs of pictures in one folder whose names or times suggest an edit. Only a proof can tell."""
    pairs = _named_as_edits(catalog) + _taken_at_once(catalog, bursts)
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})


def _close_in_time(catalog: Catalog) -> Ints:
    """The rows of the pictures that were taken just before or after another, the oldest first."""
    times, rows = catalog.numbers(TAKEN), ordered_rows(catalog, Scope(), Order.OLDEST)
    rows = rows[times[rows] != NO_DATE]
    close = np.diff(times[rows]) <= _GAP
    if len(rows):
        rows = rows[np.append(close, False) | np.append(False, close)]
    return np.asarray(rows)


def _taken_at_once(catalog: Catalog, bursts: Ints) -> list[tuple[int, int]]:
    """RAW files are left out: some people have one beside every photo, and all would have to be read."""
    rows = _close_in_time(catalog)
    left_out = catalog.passing(Scope((Type("raw"),))) | catalog.passing(Scope((Type("video"),)))
    rows = rows[~left_out[rows] & ~np.isin(catalog.file_pictures[rows], bursts)]
    keys = np.array([catalog.numbers(TAKEN)[rows], catalog.file_directories[rows]])
    order = np.lexsort(keys)
    firsts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    counts, pictures = np.diff(firsts, append=len(rows)), catalog.file_pictures[rows[order]]
    few = (counts > 1) & (counts <= _MOST_AT_ONE_TIME)
    pairs: list[tuple[int, int]] = []
    for first, count in zip(firsts[few].tolist(), counts[few].tolist(), strict=True):
        pairs += combinations(pictures[first : first + count].tolist(), 2)
    return pairs


def _named_as_edits(catalog: Catalog) -> list[tuple[int, int]]:
    marked = np.logical_or.reduce([catalog.containing(Name.column, one) for one in (*_EDIT_WORDS, "img_e")])
    beside_edits = np.isin(catalog.file_directories, catalog.file_directories[marked])
    rows = np.flatnonzero(beside_edits & ~np.isin(catalog.file_pictures, catalog.moments.pictures))
    folders, pictures = catalog.file_directories[rows].tolist(), catalog.file_pictures[rows].tolist()
    by_stem: dict[tuple[int, str], list[int]] = defaultdict(list)
    for folder, name, picture in zip(folders, catalog.names(rows), pictures, strict=True):
        if name:
            by_stem[folder, name.rpartition(".")[0].lower()].append(picture)
    pairs: list[tuple[int, int]] = []
    for (folder, stem), edits in by_stem.items():
        if (plain := _EDIT_MARK.sub("", stem)) != stem:
            pairs += product(by_stem.get((folder, plain), ()), edits)
    return pairs
