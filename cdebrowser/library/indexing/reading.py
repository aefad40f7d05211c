"""Turning one new or changed file into what the cache stores. Runs on many threads at once."""

import os
from collections.abc import Callable
from dataclasses import replace

from cdebrowser import imaging
from cdebrowser.engine.core.picture import Picture
from cdebrowser.library.content import content_hash, stamp_of
from cdebrowser.library.indexing.features import DEFAULT_FEATURES, stored_key
from cdebrowser.store.records import NewFile, NewPicture


def read_file(file: NewFile, is_known: Callable[[bytes], bool]) -> NewFile | None:
    """The file with its content or its failure, or None if it vanished or changed meanwhile."""
    path = os.path.join(file.directory, file.name)
    try:
        with open(path, "rb") as stream:
            before = stamp_of(os.fstat(stream.fileno()))
            digest = content_hash(stream)
            try:
                picture = None if is_known(digest) else _describe(imaging.decode(stream, os.fsdecode(path)))
                result = replace(file, hash=digest, picture=picture)
            except imaging.UnreadableError as error:
                passing = isinstance(error, imaging.MissingExtraError | imaging.ReadFaultError)
                result = replace(file, failure=error.reason, retry=passing)
            except (MemoryError, ValueError, ArithmeticError, LookupError) as error:  # stops no other picture
                result = replace(file, failure=f"It could not be described: {error!r}.", retry=True)
        after = stamp_of(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return replace(file, failure=f"It could not be opened: {error.strerror}.", retry=True)
    if (before.size, before.mtime) != (after.size, after.mtime):
        return None
    # A change between the scan and the read leaves the scan's stamp stale; the next scan compares hashes.
    return result


def _describe(decoded: imaging.Decoded) -> NewPicture:
    picture = Picture(decoded.pixels)
    descriptors = {stored_key(feature): feature.extract(picture).tobytes() for feature in DEFAULT_FEATURES}
    thumbnail = imaging.pack_thumbnail(decoded.pixels)
    return NewPicture(decoded.width, decoded.height, decoded.taken, thumbnail, descriptors)
