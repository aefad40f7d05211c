"""Keeps the decoders' remarks about odd files off stderr."""

import ctypes
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from PIL import _imaging

_thread = threading.local()
_filters_lock = threading.Lock()

logging.getLogger("PIL.TiffImagePlugin").addHandler(logging.NullHandler())


class _MatchesWhileDecoding(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return getattr(_thread, "decoding", False)


class _DecoderWarning(Warning, metaclass=_MatchesWhileDecoding):
    """As a filter's category, it matches any warning of a thread that is decoding, and no other."""


@contextmanager
def no_warnings() -> Iterator[None]:
    """Ignore this thread's warnings. `warnings.catch_warnings` would affect all threads."""
    with _filters_lock:
        if not warnings.filters or warnings.filters[0][2] is not _DecoderWarning:
            warnings.simplefilter("ignore", _DecoderWarning)
    _thread.decoding = True
    try:
        yield
    finally:
        _thread.decoding = False


@cache
def silence_libtiff() -> None:
    """libtiff prints each error that Pillow then raises anyway."""
    # Builds that link libtiff statically, as on Windows, do not export its functions.
    with suppress(AttributeError, OSError):
        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)
