"""Descriptors of indexed pictures: from the cache, or else computed from the files and kept."""

import os
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.library.content import stamp_of
from cdebrowser.library.indexing.features import from_bytes, stored_key
from cdebrowser.library.indexing.scan import is_placeholder
from cdebrowser.library.parallel import parallel_map
from cdebrowser.progress import Progress, Task
from cdebrowser.store.cache import Cache


def fetch_descriptors(
    cache: Cache, feature: Feature, pictures: Sequence[int], task: Task, whole: Progress | None = None
) -> dict[int, Descriptor]:
    """Leaves out pictures that lack the descriptor and whose files cannot be read now.

    `whole` says where these pictures begin within larger work, for the progress.
    """
    whole = whole or Progress("Describing pictures", 0, len(pictures))
    stored = cache.descriptors.get(stored_key(feature), pictures)
    missing = [picture for picture in pictures if picture not in stored]
    fresh: dict[int, bytes] = {}
    next_commit = time.monotonic() + 1
    try:
        with closing(parallel_map(partial(_extract, cache, feature), missing)) as results:
            for done, (picture, data) in enumerate(results, len(stored) + 1):
                if data is not None:
                    stored[picture] = fresh[picture] = data
                if time.monotonic() > next_commit:
                    cache.descriptors.put(stored_key(feature), fresh)
                    fresh, next_commit = {}, time.monotonic() + 1
                task.report(whole.stage, whole.done + done, whole.total)
    finally:
        if fresh:
            cache.descriptors.put(stored_key(feature), fresh)
    return {picture: from_bytes(feature, stored[picture]) for picture in pictures if picture in stored}


def read_original(cache: Cache, picture: int) -> imaging.Pixels | None:
    """The working picture, from any file that still holds this content."""
    for row in cache.files.of_pictures([picture]):
        path = os.path.join(row.directory, row.name)
        with suppress(OSError, imaging.UnreadableError):
            status = os.stat(path)
            if stamp_of(status)[:2] == row.stamp[:2] and not is_placeholder(status):
                return imaging.load(path)
    return None


def _extract(cache: Cache, feature: Feature, picture: int) -> tuple[int, bytes | None]:
    pixels = read_original(cache, picture)
    return picture, None if pixels is None else feature.extract(Picture(pixels)).tobytes()
