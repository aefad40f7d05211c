"""Keeping numpy's own threads out of the way of ours.

After each small product they spin on every core, waiting for the next, and slow down decoding.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy  # noqa: F401  (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
# Callers may leave in any order, but the limits must be undone in the reverse of theirs.
_limits: list[ExitStack] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For the whole process, until the last caller has left."""
    with _lock:
        _limits.append(limit := ExitStack())
        limit.enter_context(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
