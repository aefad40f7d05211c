"""The library as Python programs and the commands use it."""

import logging
import numbers
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self, TypeVar

from cdebrowser.engine.matrix import Query
from cdebrowser.engine.registry import DEFAULT_METHOD, make_method
from cdebrowser.errors import ParameterError
from cdebrowser.imaging import ImageSource
from cdebrowser.library.catalog import Scope
from cdebrowser.library.folders import Folders
from cdebrowser.library.paths import PathLike, real
from cdebrowser.library.report import Report
from cdebrowser.library.searcher import Hit, Searcher
from cdebrowser.library.subject import Subject
from cdebrowser.locations import locate
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache, CacheDamagedError
from cdebrowser.store.user_data import UserData

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Library:
    """Indexed folders and searches over them. Several threads and programs may use one library at once."""

    def __init__(self, cache_dir: str | os.PathLike[str] | None = None) -> None:
        self.locations = locate(cache_dir)
        self.cache = Cache(self.locations.cache)
        self.user_data = UserData(self.locations.data)
        self.folders = Folders(self.cache, self.user_data, self.locations)
        self.searcher = Searcher(self.cache)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._recovering(lambda: len(self.searcher.catalog().select()), Task())

    def close(self) -> None:
        self.searcher.matrices.clear()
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
        within: PathLike | None = None,
        like: Iterable[ImageSource] = (),
        unlike: Iterable[ImageSource] = (),
        task: Task | None = None,
        **settings: object,
    ) -> list[Hit]:
        """The k closest pictures, best first, without the files that were asked with."""
        chosen, scope, work = make_method(method, **settings), self._scope(within), task or Task()
        _check_count(k)
        examples = [list(like), list(unlike)]

        def search() -> list[Hit]:
            subject = Subject(self.cache, image)
            liked, disliked = ([Subject(self.cache, one) for one in group] for group in examples)
            query = Query(
                subject.descriptor(chosen.feature),
                tuple(one.descriptor(chosen.feature) for one in liked),
                tuple(one.descriptor(chosen.feature) for one in disliked),
            )
            own = [row for one in (subject, *liked, *disliked) for row in one.own_files]
            return self.searcher.rank(chosen, query, k, scope, own, work).hits

        return self._recovering(search, work)

    def _scan(self, folders: list[Path], task: Task) -> Report:
        report = self.folders.scan(folders, task)
        default, matrices = make_method(), self.searcher.matrices
        if default.sample_size and not matrices.is_settled(default, self.cache.files.revision()):
            matrices.settle(default, self.searcher.catalog(), task)
        return report

    def _scope(self, within: PathLike | None) -> Scope:
        return Scope(None if within is None else real(within))

    def _recovering(self, work: Callable[[], T], task: Task) -> T:
        try:
            return work()
        except CacheDamagedError as damage:
            _log.warning("%s", damage)
            self._scan(self.folders.added(), task)
            return work()


def _check_count(k: int) -> None:
    if not isinstance(k, numbers.Integral) or k < 1:
        raise ParameterError(f"k must be a whole number of at least 1, not {k!r}.")
