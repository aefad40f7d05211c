"""The caller's stream as the decoders see it."""

import io
from typing import BinaryIO


class WatchedStream(io.BufferedIOBase):
    """Remembers a failed read, which decoders tend to swallow or to report as a damaged file.

    Closing it leaves the caller's stream open.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.fault: OSError | None = None
        self.padding = b""  # served once, after the last byte

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            content = self._stream.read(-1 if size is None else size)
        except OSError as fault:
            self.fault = fault
            raise
        if not content:
            content, self.padding = self.padding, b""
        return content

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def close(self) -> None:
        pass
