"""Keeping numpy's own threads out of the way of ours.

After each small product they spin on every core, waiting for the next, and slow down decoding.
"""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

_lock = threading.Lock()
_earlier_counts: list[int] = []  # one for each caller that is inside; the first is the user's own setting


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For the whole process, until the last caller has left."""
    with _lock:
        _earlier_counts.append(_exchange_thread_count(1))
    try:
        yield
    finally:
        with _lock:
            _exchange_thread_count(_earlier_counts.pop())


def _exchange_thread_count(count: int) -> int:
    if (library := _openblas()) is None:
        return count
    earlier: int = library.scipy_openblas_get_num_threads64_()
    library.scipy_openblas_set_num_threads64_(count)
    return earlier


@cache
def _openblas() -> ctypes.CDLL | None:
    """The copy that numpy's wheels bring. Any other BLAS is left as it is."""
    package = Path(np.__file__).parent
    for file in (*package.parent.glob("numpy.libs/*openblas*"), *package.glob(".dylibs/*openblas*")):
        with suppress(OSError):
            if hasattr(library := ctypes.CDLL(str(file)), "scipy_openblas_set_num_threads64_"):
                return library
    return None
