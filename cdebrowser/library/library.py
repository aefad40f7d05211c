"""The library as Python programs and the commands use it."""

import logging
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from cdebrowser.engine.core.arrays import Box, Descriptor, Floats, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Feature, Matcher, Method
from cdebrowser.engine.duplicates import Strictness
from cdebrowser.engine.plugins import register_entry_points
from cdebrowser.engine.queries.colors import Spread
from cdebrowser.engine.registry import DEFAULT_METHOD, METHODS, MethodsByName, make_method
from cdebrowser.errors import Error, ParameterError
from cdebrowser.imaging import FrameAt, ImageSource, end_idle_decoders
from cdebrowser.imaging.loader import load_sketch
from cdebrowser.library.catalog.catalog import Catalog, Entry
from cdebrowser.library.catalog.order import ordered_rows
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.cleanup.service import Cleanup
from cdebrowser.library.disk.paths import PathLike, printable, real
from cdebrowser.library.duplicates.model import CheckResult
from cdebrowser.library.duplicates.service import Duplicates
from cdebrowser.library.filters.counts import store_columns
from cdebrowser.library.filters.language import scope_of
from cdebrowser.library.folders.service import Folders
from cdebrowser.library.indexing.descriptors import fetch_descriptors
from cdebrowser.library.indexing.extraction import DEFAULT_FEATURES
from cdebrowser.library.indexing.indexer import renew_tags
from cdebrowser.library.indexing.report import Report
from cdebrowser.library.indexing.thumbnails import read_thumbnails
from cdebrowser.library.info import Info, info_of, stored_infos
from cdebrowser.library.meaning import MeaningAnalysis, WordsQuery
from cdebrowser.library.notebook import AnswerDisplay, HitDisplay, Hits, PairDisplay, to_keep
from cdebrowser.library.picks import Picks
from cdebrowser.library.search.parts import PartQuery
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.queries import Answer, ColorsQuery, PictureQuery, Query, SketchQuery
from cdebrowser.library.search.searcher import Hit, Searcher
from cdebrowser.library.text import TextAnalysis
from cdebrowser.library.vectors import VectorSets, vectors_of
from cdebrowser.locations import locate
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache, CacheDamagedError
from cdebrowser.store.user_data import UserData

T = TypeVar("T")
_log = logging.getLogger(__name__)


class SearchOptions(TypedDict, total=False):
    """What every kind of search takes."""

    within: PathLike | None  # only this folder and those below it
    where: str | None  # a filter, such as "camera:canon date:2019"
    task: Task | None


def _checked_count(k: int) -> int:
    if not isinstance(k, numbers.Integral) or k < 1:
        raise ParameterError(f"k must be a whole number of at least 1, not {k!r}.")
    return int(k)


def _several(images: Iterable[ImageSource]) -> tuple[ImageSource, ...]:
    """One path or array would pass for a list of its letters or rows."""
    is_one_array = isinstance(images, np.ndarray) and images.dtype.kind in "biuf" and images.ndim < 4
    if is_one_array or isinstance(images, str | bytes) or not isinstance(images, Iterable):
        raise ParameterError("like and unlike each take a list of pictures. Write one as [picture].")
    return tuple(images)


class Library:
    """Indexed folders and searches over them. Several threads and programs may use one library at once."""

    def __init__(self, cache_dir: str | os.PathLike[str] | None = None) -> None:
        self.locations = locate(cache_dir)
        self.cache = Cache(self.locations.cache)
        self.user_data = UserData(self.locations.data)
        self.folders = Folders(self.cache, self.user_data, self.locations)
        self.searcher = Searcher(self.cache)
        self.copies = Duplicates(self.searcher, self.user_data)
        self.cleanup = Cleanup(self.cache, self.user_data, self.folders)
        self.vector_sets = VectorSets(self.locations.data / "vectors", self.cache)
        register_entry_points()
        self.meaning = MeaningAnalysis(self.searcher)
        self.text = TextAnalysis(self.searcher)
        self.picks = Picks(self.user_data, self.cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._recovering(lambda: len(self.searcher.catalog().select()), Task())

    def close(self) -> None:
        self.searcher.matrices.clear()
        end_idle_decoders()
        self.cache.close()
        self.user_data.close()

    def index(self, *folders: PathLike, task: Task | None = None) -> Report:
        """Add folders and bring them up to date. With none, do so for all that were added before."""
        paths = [self.folders.add(folder) for folder in folders]
        return self.rescan(paths or self.folders.added(), task or Task())

    def rescan(self, folders: list[Path], task: Task) -> Report:
        """Bring folders that are already part of the library up to date."""
        try:
            return self._scan(folders, task)
        except CacheDamagedError as damage:
            _log.warning("%s", damage)
            return self._scan(self.folders.added(), task)

    def search(
        self,
        image: ImageSource,
        method: str = DEFAULT_METHOD,
        k: int = 20,
        *,
        like: Iterable[ImageSource] = (),
        unlike: Iterable[ImageSource] = (),
        within: PathLike | None = None,
        where: str | None = None,
        hide_own_folder: bool = False,
        task: Task | None = None,
        **settings: object,
    ) -> list[Hit]:
        """The k closest pictures, best first, without the files that were asked with."""
        query = PictureQuery(image, self.method(method, **settings), _several(like), _several(unlike))
        return self._hits(query, k, task, within, where, image if hide_own_folder else None)

    def search_words(
        self,
        text: str,
        k: int = 20,
        *,
        image: ImageSource | None = None,
        like: Iterable[ImageSource] = (),
        unlike: Iterable[ImageSource] = (),
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """Pictures that show what the words say, and are like `image` if there is one. Needs the model."""
        return self._hits(WordsQuery(text, image, _several(like), _several(unlike)), k, **options)

    def search_text(
        self,
        text: str,
        k: int = 20,
        *,
        within: PathLike | None = None,
        where: str | None = None,
        task: Task | None = None,
    ) -> list[Hit]:
        """Pictures in which all the words are written, each with its `line` and the words' `box`.

        It first reads the pictures that have not been read, which takes a second or two for a document.
        """
        count, work = _checked_count(k), task or Task()
        scope, to_read = self.scope(within, where, work), self.scope(within)
        hits = self._recovering(lambda: self.text.search(text, count, scope, to_read, work), work)
        return Hits.shown_by(HitDisplay(self.cache, "Text"), hits)

    def search_part(
        self,
        image: ImageSource,
        k: int = 20,
        *,
        box: Box | None = None,
        method: str = DEFAULT_METHOD,
        hide_own_folder: bool = False,
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """The pictures that `image`, or the `box` in it, was cut from, and then others that show that thing.

        Boxes are x, y, width and height as fractions. `method="meaning"` also finds others of its kind.
        """
        query = PartQuery(image, box, self.method(method))
        return self._hits(query, k, beside=image if hide_own_folder else None, **options)

    def find_original(self, image: ImageSource, *, task: Task | None = None) -> Path | None:
        """The best file of the photo that a crop, a screenshot or a copy shows, if one is proved to."""
        found = self.original_of(image, task or Task())
        return found.path if found else None

    def original_of(self, image: ImageSource, task: Task) -> Hit | None:
        """The same as a hit, which also has the time of a video's frame."""
        return self._recovering(lambda: self.copies.find_original(image, task), task)

    def search_colors(
        self,
        colors: Mapping[str, float],
        k: int = 20,
        *,
        spread: Mapping[str, Spread] | None = None,
        **options: Unpack[SearchOptions],
    ) -> list[Hit]:
        """Pictures with these hex colors in these proportions. `spread` gives some "patch" or "scattered"."""
        return self._hits(ColorsQuery.of(colors, spread or {}), k, **options)

    def search_sketch(self, sketch: ImageSource, k: int = 20, **options: Unpack[SearchOptions]) -> list[Hit]:
        """Pictures colored like a rough painting: a file or an RGBA array, transparent for "anything"."""
        return self._hits(SketchQuery(load_sketch(sketch)), k, **options)

    def compare(
        self,
        a: ImageSource,
        b: ImageSource,
        method: str = DEFAULT_METHOD,
        *,
        task: Task | None = None,
        **settings: object,
    ) -> Comparison:
        """The score of `b` in a search with `a`, and its parts, as the window shows them."""
        query, match = PictureQuery(a, self.method(method, **settings)), self.source(b)
        # Only the first results are re-ranked. Any later one has the pair's own score.
        answer = self.ask(query, 2 * query.method.shortlist_size, Scope(), task or Task())
        moments, feature = self.catalog().moments, query.method.feature
        assert answer.source
        shown = to_keep(a, answer.source.picture)
        for hit in answer.found.hits:
            # A video scores at its best moment, and one of its frames as itself.
            picture = hit.picture if isinstance(b, FrameAt) else moments.first_of(hit.picture)
            if picture == match.cached:
                ranked = answer.split(hit, self.source(b, hit.picture).descriptor(feature))
                return ranked.shown_by(PairDisplay(query.method, [shown, hit.image if hit.time else b]))
        pair = query.method.compare(answer.query, match.descriptor(feature), answer.found.learned)
        return pair.shown_by(PairDisplay(query.method, [shown, to_keep(b, match.picture)]))

    def methods(self) -> MethodsByName:
        """The built-in methods, the registered functions, and the vectors that were added to this library."""
        return {**METHODS, **self.vector_sets.methods()}

    def method(self, name: str = DEFAULT_METHOD, /, **settings: object) -> Method:
        return make_method(name, self.methods(), **settings)

    def add_vectors(
        self,
        name: str,
        paths: Iterable[PathLike],
        rows: ArrayLike,
        *,
        metric: str = "cosine",
        task: Task | None = None,
    ) -> None:
        """Keep vectors that were made elsewhere, one row for each file, and offer them as `method=name`."""
        self.vector_sets.add(name, paths, rows, metric, task or Task())

    def vectors(
        self,
        method: str = DEFAULT_METHOD,
        *,
        within: PathLike | None = None,
        where: str | None = None,
        task: Task | None = None,
        **settings: object,
    ) -> tuple[list[Path], Floats]:
        """The files, and a row of any method's values for each."""
        chosen, work = self.method(method, **settings), task or Task()
        return self._recovering(
            lambda: vectors_of(self.searcher, chosen, self.scope(within, where, work), work), work
        )

    def find(
        self, where: str = "", *, within: PathLike | None = None, task: Task | None = None
    ) -> list[Path]:
        """The files that pass a filter such as "camera:canon date:2019", newest first."""

        def paths() -> list[Path]:
            scope, catalog = self.scope(within, where, task), self.catalog()
            return catalog.paths(ordered_rows(catalog, scope))

        return self._recovering(paths, task or Task())

    def info(self, path: PathLike) -> Info:
        """A picture's date, camera, keywords, place and size. It need not be in the library."""
        return info_of(self.cache, path)

    def moments(self, video: PathLike) -> dict[int, float]:
        """An indexed video's moments in order: each one's picture, as `thumbnails` takes it, and its time."""
        first = self.source(os.fspath(video)).cached
        return self.cache.pictures.times_in(first) if first else {}

    def infos(self, files: Iterable[int]) -> dict[int, Info]:
        """The same by file id, from the cache alone."""
        return stored_infos(self.cache, files)

    def scope(
        self, within: PathLike | None = None, where: str | None = None, task: Task | None = None
    ) -> Scope:
        scope = scope_of(where or "") & Scope.within(self._narrowed(within))
        if where is not None:
            renew_tags(self.cache, task or Task())  # a library from an earlier version has none yet
        return scope

    def duplicates(
        self,
        folder: PathLike | None = None,
        *,
        strictness: Strictness | str = Strictness.STRICT,
        task: Task | None = None,
    ) -> list[list[Path]]:
        """Groups of files that repeat each other. The first of each is the one to keep."""
        within, work = self._narrowed(folder), task or Task()
        groups = self._recovering(lambda: self.copies.groups(within, strictness, work), work)
        listed = [(group.keeper, members) for group in groups if (members := group.listed(strictness))]
        return [[keeper.path, *(member.file.path for member in members)] for keeper, members in listed]

    def check(
        self, folder: PathLike, *, copy_to: PathLike | None = None, task: Task | None = None
    ) -> CheckResult:
        """How each file of a card stands to the library. What is missing is copied to `copy_to`, if given."""
        work = task or Task()
        result = self._recovering(lambda: self.copies.check(folder, work), work)
        if copy_to is not None:
            self.copies.copy_missing(result, real(copy_to), work)
        return result

    def protect(self, folder: PathLike) -> None:
        """The files in and below a folder are never trashed, nor the reason that others are."""
        self.cleanup.protect(folder)

    def unprotect(self, folder: PathLike) -> None:
        self.cleanup.unprotect(folder)

    def prefer(self, folder: PathLike) -> None:
        """The files in and below a folder lead their groups of duplicates, so their copies elsewhere go."""
        self.cleanup.prefer(folder)

    def unprefer(self, folder: PathLike) -> None:
        self.cleanup.unprefer(folder)

    def ask(self, query: Query, k: int, scope: Scope, task: Task) -> Answer:
        """Any kind of search, with all that is needed to explain its hits."""
        count = _checked_count(k)
        return self._recovering(lambda: query.answer(self.searcher, count, scope, task), task)

    def warm_up(self, matcher: Matcher, task: Task) -> None:
        """Load a matrix ahead of its first search, unless that would take reading the pictures."""
        if matcher.feature in DEFAULT_FEATURES or matcher.feature in self.searcher.matrices.in_background:
            self.searcher.prepared(matcher, self.catalog(), task)

    def catalog(self) -> Catalog:
        """The files as they are now, whichever program indexed them."""
        return self.searcher.catalog()

    def entries(self, files: Sequence[int]) -> dict[int, Entry]:
        """Details by file id, for those that are still in the cache."""
        return self.searcher.entries(files)

    def thumbnails(self, pictures: Iterable[int]) -> dict[int, Pixels]:
        """Decoded thumbnails by the cache's id for a picture, for those that have one."""
        return read_thumbnails(self.cache, pictures)

    def source(self, image: ImageSource, picture: int | None = None) -> PictureSource:
        """One picture's pixels and descriptors: from the cache if it is indexed, also while it is offline."""
        return PictureSource(self.cache, image, picture)

    def descriptors(self, feature: Feature, pictures: Sequence[int], task: Task) -> dict[int, Descriptor]:
        """Computes those that are not stored, and leaves out the pictures that cannot be read now."""
        return fetch_descriptors(self.cache, feature, pictures, task)

    def _hits(
        self,
        query: Query,
        k: int,
        task: Task | None = None,
        within: PathLike | None = None,
        where: str | None = None,
        beside: ImageSource | None = None,
    ) -> list[Hit]:
        scope = self.scope(within, where, task).hiding_folder_of(
            None if beside is None else self.source(beside).path
        )
        answer = self.ask(query, k, scope, task or Task())
        return Hits.shown_by(AnswerDisplay(self.cache, answer), answer.found.hits)

    def _scan(self, folders: list[Path], task: Task) -> Report:
        self.copies.marks.remember_looks()  # before the scan replaces a marked picture
        with self.searcher.matrices.growing(task):
            report = self.folders.scan(folders, task)
            if self.searcher.settle(task):
                store_columns(self.cache, self.catalog(), task)
        return report

    def _narrowed(self, within: PathLike | None) -> Path | None:
        if within is None:
            return None
        if not (folder := self.folders.find(within)):
            raise Error(f"“{printable(os.fsdecode(within))}” is not part of the library. Index it first.")
        return folder

    def _recovering(self, work: Callable[[], T], task: Task) -> T:
        try:
            return work()
        except CacheDamagedError as damage:
            _log.warning("%s", damage)
            self._scan(self.folders.added(), task)
            return work()
