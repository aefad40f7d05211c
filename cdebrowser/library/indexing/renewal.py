"""Bringing pictures that an older loader read up to date. An offline one keeps its values meanwhile."""

import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from cdebrowser import imaging
from cdebrowser.library.indexing.descriptors import COMMIT_SECONDS
from cdebrowser.library.indexing.extraction import ExtractionError
from cdebrowser.library.indexing.reading import new_picture, unchanged_files
from cdebrowser.library.parallel import parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache
from cdebrowser.store.records import NewPicture

RENEWING = "Updating pictures"


def renew_pictures(cache: Cache, directories: Sequence[int], task: Task) -> int:
    """Check the outdated pictures in these directories. Returns how many of them changed."""
    outdated = cache.pictures.outdated(imaging.LOADER_VERSION, directories)
    batch: dict[int, NewPicture | None] = {}
    changed, next_commit = 0, time.monotonic() + COMMIT_SECONDS
    try:
        with closing(parallel_map(partial(_renew, cache), outdated)) as results:
            for done, renewed in enumerate(results, 1):
                batch |= renewed
                if time.monotonic() > next_commit:
                    changed += cache.pictures.renew(batch, imaging.LOADER_VERSION)
                    batch, next_commit = {}, time.monotonic() + COMMIT_SECONDS
                task.report(RENEWING, done, len(outdated))
    finally:
        if batch:
            changed += cache.pictures.renew(batch, imaging.LOADER_VERSION)
    return changed


def _renew(cache: Cache, outdated: tuple[int, int]) -> dict[int, NewPicture | None]:
    """The picture's new values, or None if its old ones stay. Empty if it has to be tried again."""
    picture, loader = outdated
    for path in unchanged_files(cache.files.of_pictures([picture])):
        try:
            differs = imaging.decoded_differently_since(loader, path)
            return {picture: new_picture(imaging.read(path)) if differs else None}
        except (imaging.ReadFaultError, imaging.MissingFileError, imaging.MissingExtraError, ExtractionError):
            continue
        except imaging.UnreadableError:
            return {picture: None}
    return {}
