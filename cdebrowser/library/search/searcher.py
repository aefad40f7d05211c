"""Ranking the library's files against a query."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Box, Descriptor, Ints, Mask
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Matcher
from cdebrowser.engine.core.displayed import Displayed
from cdebrowser.engine.core.matrix import Examples
from cdebrowser.engine.core.ranking import context_at
from cdebrowser.engine.points import Agreement
from cdebrowser.engine.registry import make_method
from cdebrowser.imaging import FrameAt
from cdebrowser.library.catalog.catalog import Catalog, Entry, Selection, store_listing
from cdebrowser.library.catalog.order import ordered_rows
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.disk.paths import joined
from cdebrowser.library.indexing.descriptors import fetch_descriptors
from cdebrowser.library.search.matrices import Matrices, Prepared
from cdebrowser.library.search.verifying import Sought
from cdebrowser.parallel import one_blas_thread
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache
from cdebrowser.store.records import FileRow

_JUDGED = 50  # the good matches are told among so many hits at least, so that asking for fewer changes none


@dataclass(frozen=True)
class Hit(Displayed):
    path: Path
    score: float  # from 0 to 1
    picture: int = field(repr=False)  # the cache's id; of a file with several pictures, the best one
    box: Box | None = None  # of a part or of words: x, y, width and height as fractions of the picture
    good: bool = field(default=True, repr=False, kw_only=True)  # whether it is one of the good matches
    line: str = field(default="", repr=False, kw_only=True)  # of the picture's text, if that has the words
    marked: range = field(default=range(0), repr=False, kw_only=True)  # their characters in that line
    distance: float | None = field(default=None, repr=False)  # where the method's score stands for one
    context: Mapping[str, float] = field(default_factory=dict, repr=False)  # see `Ranking`
    comparison: Comparison | None = field(default=None, repr=False)  # if the search already split the score
    supporters: tuple[int, ...] = field(default=(), repr=False)  # the pictures through which it was re-ranked
    time: float | None = field(default=None, repr=False)  # in a video, in seconds from its start
    agreement: Agreement | None = field(default=None, repr=False, compare=False)  # if it was verified
    lift: float = field(default=0, repr=False, compare=False)  # what points add, after any feedback

    @property
    def points(self) -> int:
        """How many points agree with the query. 0 unless they prove that it shows the same scene."""
        return len(self.agreement) if self.agreement else 0

    @property
    def image(self) -> Path | FrameAt:
        """What was found, to load or to search with: a photo's path, or that frame of a video."""
        return self.path if self.time is None else FrameAt(self.path, self.time)


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    learned: Arrays
    searched: int  # pictures in the scope
    left_out: int  # pictures without this method's descriptor: they cannot be read now, or still wait for it
    good: int  # how many of the first hits are good matches
    by_text: int = 0  # how many of the first hits are there for their name, their tags or the text in them

    def __post_init__(self) -> None:
        hits = [replace(hit, good=place < self.good) for place, hit in enumerate(self.hits)]
        object.__setattr__(self, "hits", hits)


def count_good(matcher: Matcher, hits: Sequence[Hit], belonging: float) -> int:
    """Every verified match is good. The others are judged without its lift, which would pass for a drop."""
    unlifted = sorted((hit.score - hit.lift for hit in hits), reverse=True)
    last_verified = max((place for place, hit in enumerate(hits, 1) if hit.points), default=0)
    return max(matcher.good_count(unlifted, belonging), last_verified)


class _RowsInScope(NamedTuple):
    selection: Selection
    pictures: Ints  # a matrix's
    mask: Mask
    videos: Ints | None


def _without(files: Sequence[FileRow], in_scope: _RowsInScope) -> Mask:
    """The rows in scope, less the pictures that only these files hold."""
    allowed, skipped, selection = in_scope.mask.copy(), {row.id for row in files}, in_scope.selection
    for picture in {row.picture for row in files}:
        if skipped.issuperset(selection.files_of(picture)):
            own = selection.moments.with_later(np.array([picture]))
            allowed[np.isin(in_scope.pictures, own, kind="sort")] = False  # quickest for a few
    return allowed


class Searcher:
    """Safe to use from several threads."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._catalog: Catalog | None = None
        self._catalog_lock = threading.Lock()
        self._in_scope: _RowsInScope | None = None
        self.matrices = Matrices(cache)

    def catalog(self) -> Catalog:
        """The files as they are now, whichever program indexed them."""
        with self._catalog_lock:
            self._catalog = Catalog.current(self.cache, self._catalog)
            return self._catalog

    def entries(self, files: Sequence[int]) -> dict[int, Entry]:
        """Details by file id, for those that are still in the cache."""
        return {file: Entry.of(row) for file, row in self.cache.files.rows(files).items()}

    def prepared(self, matcher: Matcher, catalog: Catalog, task: Task) -> Prepared:
        """The matrix that a search with this matcher goes through."""
        return self.matrices.current(matcher.for_library(len(catalog.all_pictures)), catalog, task)

    def settle(self, task: Task) -> bool:
        """After a scan: store what makes the next program's first search quick. False if that was done."""
        default = make_method()
        if self.matrices.is_settled(default, self.cache.files.revision()):
            return False
        catalog = self.catalog()
        self.matrices.settle(default, catalog, task)
        self.matrices.store_ahead(make_method("cde"), catalog, task)
        store_listing(self.cache, catalog.listing)
        return True

    def newest(self, k: int, scope: Scope) -> tuple[list[Hit], int]:
        """The first k pictures of a scope as hits with a score of 0, and how many there are in all."""
        catalog = self.catalog()
        rows = ordered_rows(catalog, scope)
        files = catalog.files[rows[:k]].tolist()
        entries = self.entries(files)
        listed = [entries[file] for file in files if file in entries]
        moments = self.cache.pictures.moments(one.picture for one in listed)
        times = {picture: moment.time for picture, moment in moments.items()}
        hits = [Hit(one.path, 0, one.picture, time=times.get(one.picture)) for one in listed]
        return hits, len(rows)

    def rank(
        self,
        matcher: Matcher,
        query: Examples,
        k: int,
        scope: Scope,
        leave_out: Sequence[FileRow],
        task: Task,
        sought: Sought | None = None,
        marked: Sequence[FileRow] = (),
    ) -> Found:
        """The files of `leave_out` are no results, nor are the `marked` ones: those liked or disliked."""
        if self._catalog is None and matcher.stores_matrix:
            with ThreadPoolExecutor(1, "matrix") as pool:
                loading = pool.submit(self.matrices.load_stored, matcher, task)
                self.catalog().select(scope)
                loading.result()
        catalog = self.catalog()
        prepared = self.prepared(matcher, catalog, task)
        selection = catalog.select(scope)
        skipped = {row.id for row in (*leave_out, *marked)}
        in_scope = self._rows_in(selection, prepared)
        allowed = _without(leave_out, in_scope)
        if marked:
            unmarked, allowed = allowed, _without([*leave_out, *marked], in_scope)
            query = replace(query, marked_rows=np.flatnonzero(unmarked & ~allowed).tolist())
        left_out = 0
        if len(prepared.unreadable) or prepared.waiting:
            left_out = int(np.isin(selection.pictures, prepared.pictures, invert=True).sum())

        def descriptors_of(rows: Ints) -> list[Descriptor]:
            pictures = prepared.pictures[rows].tolist()
            found = fetch_descriptors(self.cache, matcher.feature, pictures, task)
            # Another program may just have removed a picture, which is then left out of the hits anyway.
            stand_in = next(iter(found.values()), query.descriptor)
            return [found.get(picture, stand_in) for picture in pictures]

        matrix = replace(prepared.matrix, descriptors_of=descriptors_of, videos=in_scope.videos)
        if sought:
            query = replace(
                query,
                verify=lambda rows: sought.verify(self.cache, prepared.pictures[rows].tolist(), task),
                nominees=np.flatnonzero(np.isin(prepared.pictures, sought.nominees, kind="sort")).tolist(),
            )
        judged = max(k, _JUDGED) if k and matcher.good_score is not None else k
        depth = min(catalog.moments.most_pictures_in(judged), len(allowed))
        with one_blas_thread():
            ranking = matcher.for_library(len(catalog.all_pictures)).rank(query, matrix, depth, allowed)
        pictures = prepared.pictures[ranking.rows].tolist()
        files = self._best_files(pictures, selection, skipped, judged)
        moments = self.cache.pictures.moments(pictures[rank] for rank, _ in files) if catalog.moments else {}
        hits = []
        for rank, path in files:
            picture, score = pictures[rank], float(ranking.scores[rank])
            hits.append(
                Hit(
                    path,
                    score,
                    picture,
                    distance=None if ranking.context else matcher.distance_of(score),
                    context=context_at(ranking, rank),
                    supporters=tuple(prepared.pictures[ranking.supporters.get(rank, [])].tolist()),
                    time=moments[picture].time if picture in moments else None,
                    agreement=ranking.agreements.get(rank),
                    lift=0 if ranking.lifts is None else float(ranking.lifts[rank]),
                )
            )
        good = min(count_good(matcher, hits, ranking.belonging), k)
        return Found(hits[:k], matrix.learned, len(selection), left_out, good)

    def _best_files(
        self, pictures: Sequence[int], selection: Selection, skipped: set[int], k: int
    ) -> list[tuple[int, Path]]:
        """The first k files that hold these ranked pictures, each with the rank of its best.

        Identical files go by their paths, and not by which of them was indexed first.
        """
        ranks: dict[int, int] = {}
        for rank, picture in enumerate(pictures):
            if len(ranks) >= k:
                break
            for file in selection.files_of(picture):
                if file not in skipped:
                    ranks.setdefault(file, rank)
        rows = self.cache.files.rows(ranks).values()
        best = sorted(rows, key=lambda row: (ranks[row.id], row.directory, row.name))[:k]
        return [(ranks[row.id], joined(row.directory, row.name)) for row in best]

    def _rows_in(self, selection: Selection, prepared: Prepared) -> _RowsInScope:
        last = self._in_scope
        if last is None or last.selection is not selection or last.pictures is not prepared.pictures:
            in_scope = np.isin(prepared.pictures, selection.moments.with_later(selection.pictures))
            videos = selection.moments.videos_of(prepared.pictures)
            last = self._in_scope = _RowsInScope(selection, prepared.pictures, in_scope, videos)
        return last
