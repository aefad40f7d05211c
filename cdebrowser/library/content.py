"""Telling whether two files, or one file at two times, are the same."""

import os
from typing import BinaryIO

import xxhash

from cdebrowser.store.records import Stamp, tiebreak_of

__all__ = ["content_hash", "stamp_of", "stamp_values", "tiebreak_of"]

_INT64 = 2**63 - 1


def content_hash(stream: BinaryIO) -> bytes:
    """128 bits over the whole file. Leaves the stream at its start."""
    digest = xxhash.xxh3_128()
    while chunk := stream.read(1 << 20):
        digest.update(chunk)
    stream.seek(0)
    return digest.digest()


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp(*stamp_values(status))


def stamp_values(status: os.stat_result) -> tuple[int, int, int, int]:
    """A stamp as a plain tuple, which is much quicker to make."""
    # Some file systems give no inode number. Times are masked since a wrong clock can put them past 2262.
    identity = status.st_ino and (status.st_ino ^ status.st_dev * 0x9E3779B97F4A7C15) & _INT64
    return status.st_size, status.st_mtime_ns & _INT64, status.st_ctime_ns & _INT64, identity
