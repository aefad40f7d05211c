"""Describing pictures in other processes, where Python's lock would keep threads from using all cores.

`multiprocessing` is not used, because it runs the user's script again in every process that it starts.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self

from cdebrowser import imaging
from cdebrowser.library.indexing.features import Description, default_descriptions
from cdebrowser.library.parallel import core_count, keep_freed_memory

_START_AFTER_SECONDS = 0.3  # of describing, which is about what starting a process costs
_BUSY_LOCK = 0.8  # from this load on Python's lock, threads mostly wait for each other
_MOST_WORKERS = 8  # one process cannot decode small pictures for more
_WAIT_SECONDS = 0.2  # for a free worker; all may have died
_PIPE_BYTES = 1 << 20  # the most that Linux allows by default
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Workers:
    """Describes on the calling thread until that is what holds indexing back. Safe for several threads."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._ready: set[int] = set()
        self._began, self._describing = time.process_time(), 0.0
        self._unstarted = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            with suppress(OSError), process:
                process.kill()

    def describe(self, batch: Sequence[imaging.Pixels]) -> list[Description]:
        if self._ready and (descriptions := self._ask(batch)):
            return descriptions
        began = time.thread_time()
        descriptions = default_descriptions(batch)
        self._describing += time.thread_time() - began
        if self._is_held_back() and self._unstarted.acquire(blocking=False):
            self._start()
        return descriptions

    def _is_held_back(self) -> bool:
        if self._describing < _START_AFTER_SECONDS or (cores := core_count()) == 1:
            return False
        return cores * self._describing > _BUSY_LOCK * (time.process_time() - self._began)

    def _start(self) -> None:
        if getattr(sys, "frozen", False) or not sys.executable:  # there is no Python to start
            return
        with suppress(OSError):
            for _ in range(min(core_count(), _MOST_WORKERS)):
                process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    pipesize=_PIPE_BYTES,
                )
                self._processes.append(process)
                threading.Thread(target=self._receive, args=[process], daemon=True).start()

    def _ask(self, batch: Sequence[imaging.Pixels]) -> list[Description] | None:
        """None if no worker answers. An error then shows when the caller describes the batch itself."""
        try:
            process = self._idle.get(timeout=_WAIT_SECONDS)
        except Empty:
            return None
        assert process.stdin
        with suppress(OSError):
            process.stdin.write(pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))
            process.stdin.flush()
        return self._receive(process)

    def _receive(self, process: subprocess.Popen[bytes]) -> list[Description] | None:
        """A worker that has answered is free again. Its first answer is None, and says that it is ready."""
        assert process.stdout
        try:
            answer: list[Description] | None = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._ready.discard(process.pid)
            return None
        self._ready.add(process.pid)
        self._idle.put(process)
        return answer


def serve() -> None:
    """A worker's life. It ends with an error once its parent is gone."""
    keep_freed_memory()
    answer = None
    while True:
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        answer = default_descriptions(pickle.load(sys.stdin.buffer))
