"""Work on all cores, with a bounded look-ahead."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

from cdebrowser.cores import core_count as core_count
from cdebrowser.library.blas import one_blas_thread

Item = TypeVar("Item")
Result = TypeVar("Result")

_KEPT_BYTES = 4 << 20


@cache
def keep_freed_memory() -> None:
    """Have glibc reuse the memory of one picture's arrays for the next, rather than fault it in anew.

    It keeps freed blocks up to the largest size that it has seen freed.
    """
    np.empty(_KEPT_BYTES, np.uint8)


def batched(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[Result, None, None]:
    """`map`, in order, on threads. Leaving the loop early drops the work that has not started."""
    keep_freed_memory()
    workers = workers or core_count()
    pool = ThreadPoolExecutor(workers, "decode")
    ahead: deque[Future[Result]] = deque()
    with one_blas_thread():
        try:
            for item in items:
                ahead.append(pool.submit(work, item))
                # Deep enough to keep every core busy while the caller writes a batch.
                while ahead and (len(ahead) > 16 * workers or ahead[0].done()):
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
