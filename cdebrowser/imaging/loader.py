"""From a path, stream or array to the working picture."""

import io
import os
import stat
from typing import IO, BinaryIO, cast

import numpy as np
from PIL import Image

from cdebrowser.errors import Error
from cdebrowser.imaging import limits
from cdebrowser.imaging.arrays import from_array
from cdebrowser.imaging.decoders import Decoded, decode_format
from cdebrowser.imaging.faults import ReadFaultError, UnreadableError
from cdebrowser.imaging.formats import RAW_ENDINGS, recognize
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels
from cdebrowser.imaging.quiet import no_warnings
from cdebrowser.imaging.streams import WatchedStream
from cdebrowser.imaging.tags.metadata import Metadata

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
ImageSource = FilePath | Pixels

# Part of every cached descriptor's key: raise it when any file would give different pixels.
LOADER_VERSION = 1

# Enough for a baseline JPEG that lacks only its end marker, and too little for one that is cut.
_JPEG_PADDING = bytes(16)
_MEMORY_WORDS = ("out of memory", "insufficient memory", "memory allocation", "bad_alloc")
_CUT_WORDS = ("truncated", "end of file", "not enough")


def load(image: ImageSource) -> Pixels:
    """The working picture of a file or an array: upright H×W×3 sRGB, at most 256 px a side."""
    if isinstance(image, np.ndarray):
        return from_array(image)
    if not isinstance(image, str | bytes | os.PathLike):
        raise Error(f"A picture must be a path or a numpy array, not {type(image).__name__}.")
    return read(image).pixels


def read(path: FilePath, long_side: int | None = WORKING_SIZE) -> Decoded:
    """Decode the file at `path`."""
    name = os.fsdecode(path)
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):  # opening a pipe would wait forever
            what = "a folder" if stat.S_ISDIR(mode) else "a pipe or device"
            raise UnreadableError(f"it is {what}, not a picture file", name)
        with open(path, "rb") as stream:
            return decode(stream, name, long_side)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UnreadableError("there is no such file", name) from error
    except OSError as error:
        raise ReadFaultError(error.strerror or str(error), name) from error
    except ValueError as error:
        raise UnreadableError("that is not a file name", name[:40]) from error


def read_metadata(path: FilePath) -> Metadata:
    """The file's own tags, the same that `decode` gives. Raises `UnreadableError` if it cannot be opened."""
    return read(path).metadata


def decode(stream: BinaryIO, name: str, long_side: int | None = WORKING_SIZE) -> Decoded:
    """Decode a seekable stream, which is left open. `long_side=None` keeps the full size.

    `name` only gives the ending, which marks camera RAW, and the file's name in errors.
    """
    watched = WatchedStream(stream)
    try:
        with no_warnings():
            decoded = _decode(watched, os.path.splitext(name)[1].lower(), long_side)
        if watched.fault is None:
            return decoded
        raise watched.fault
    except Exception as error:  # decoders raise nearly anything at a damaged file
        failure = _explain(error, watched.fault, name)
    # Raised out here, a failure that the caller keeps does not keep the decoder's frames and pixels.
    watched.fault = None
    raise failure


def _decode(watched: WatchedStream, ending: str, long_side: int | None) -> Decoded:
    stream = cast(IO[bytes], watched)
    length = stream.seek(0, io.SEEK_END)
    kind = recognize(stream)
    if kind == "JPEG":
        watched.padding = _JPEG_PADDING
        return decode_format(stream, kind, long_side)
    # Most RAW files are TIFFs, which would open as their tiny first preview.
    if kind in (None, "TIFF") and ending in RAW_ENDINGS:
        from cdebrowser.imaging.raw import decode_raw

        with limits.whole_file(length):
            return decode_raw(stream, long_side)
    if kind is None:
        raise UnreadableError("its content is not a picture in a supported format")
    with limits.whole_file(length):
        return decode_format(stream, kind, long_side)


def _explain(error: Exception, fault: OSError | None, name: str) -> UnreadableError:
    if fault:
        return ReadFaultError(fault.strerror or str(fault), name)
    if isinstance(error, UnreadableError):
        return type(error)(error.reason, name)
    detail = str(error).lower()
    if isinstance(error, MemoryError) or any(words in detail for words in _MEMORY_WORDS):
        return ReadFaultError("there was not enough free memory to decode it", name)
    if isinstance(error, Image.DecompressionBombError):
        megapixels = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 1_000_000
        return UnreadableError(f"it is over this format's limit of {megapixels} megapixels", name)
    if any(words in detail for words in _CUT_WORDS):
        return UnreadableError("the file is cut short (truncated)", name)
    return UnreadableError("the file is damaged, or uses a variant of its format that is not supported", name)
