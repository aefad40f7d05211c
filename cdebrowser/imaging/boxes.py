"""The top-level boxes of the container that HEIF and JPEG XL share."""

import io
import struct
from collections.abc import Iterator
from typing import IO


def boxes(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each box's type and where it claims to end, with the stream at the start of its content."""
    length = stream.seek(0, io.SEEK_END)
    start = 0
    while start + 16 <= length:
        stream.seek(start)
        size, kind = struct.unpack(">I4s", stream.read(8))
        if size == 1:
            size = int.from_bytes(stream.read(8))
        start = start + size if size >= 8 else length
        yield kind, start


def is_cut_short(stream: IO[bytes]) -> bool:
    length = stream.seek(0, io.SEEK_END)
    cut = any(kind == b"mdat" and end > length for kind, end in boxes(stream))
    stream.seek(0)
    return cut
