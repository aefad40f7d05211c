"""From a path, stream or array to the working picture."""

import os
import stat
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from cdebrowser.errors import Error
from cdebrowser.imaging import formats, limits
from cdebrowser.imaging.arrays import from_array
from cdebrowser.imaging.color import profile_of
from cdebrowser.imaging.faults import ReadFaultError, UnreadableError
from cdebrowser.imaging.metadata import read_metadata, upright, upright_size
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, fit
from cdebrowser.imaging.quiet import no_warnings
from cdebrowser.imaging.raw import open_raw
from cdebrowser.imaging.render import render

ImageSource = str | bytes | os.PathLike[str] | os.PathLike[bytes] | Pixels

# Part of every cached descriptor's key: raise it when any file would give different pixels.
LOADER_VERSION = 1


@dataclass(frozen=True)
class Decoded:
    pixels: Pixels
    width: int  # upright, at full size
    height: int
    taken: str | None  # "YYYY-MM-DD HH:MM:SS"


def load(image: ImageSource) -> Pixels:
    """The working picture of a file or an array: upright H×W×3 sRGB, at most 256 px a side."""
    if isinstance(image, np.ndarray):
        return from_array(image)
    if not isinstance(image, str | bytes | os.PathLike):
        raise Error(f"A picture must be a path or a numpy array, not {type(image).__name__}.")
    return read(image).pixels


def read(
    path: str | bytes | os.PathLike[str] | os.PathLike[bytes], long_side: int | None = WORKING_SIZE
) -> Decoded:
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


def decode(stream: BinaryIO, name: str, long_side: int | None = WORKING_SIZE) -> Decoded:
    try:
        with no_warnings():
            kind = formats.recognize(stream)
            if kind in (None, "TIFF") and os.path.splitext(name)[1].lower() in formats.RAW_ENDINGS:
                image = open_raw(stream)
            elif kind is None:
                raise UnreadableError("it is not a picture in a supported format")
            else:
                image = formats.open_image(stream, kind)
            if kind == "JPEG":
                import io

                stream.seek(0)
                image = formats.open_image(io.BytesIO(stream.read() + bytes(16)), kind)
            full = image.size
            limits.check_size(full)
            size = fit(full, long_side)
            if kind == "JPEG":
                image.draft(None, size)
            image.load()
            metadata = read_metadata(image)
            pixels = render(image, size, profile_of(image, metadata))
            turn = metadata.orientation
            return Decoded(upright(pixels, turn), *upright_size(full, turn), metadata.taken)
    except UnreadableError as error:
        raise type(error)(error.reason, name) from error
    except Exception as error:
        raise UnreadableError(f"the file is damaged ({error})", name) from error
