"""Storing results as they come, so that a kill or a cancel loses little."""

import time
from collections.abc import Callable, Mapping
from typing import Generic, Self, TypeVar

from cdebrowser.progress import Task

COMMIT_SECONDS = 1.0  # the most work that a kill may cost

Value = TypeVar("Value")


class Committer(Generic[Value]):
    """Collects values by picture, and stores them every second, before a pause and at the end."""

    def __init__(self, store: Callable[[dict[int, Value]], object], task: Task) -> None:
        self._store = store
        self._task = task
        self._waiting: dict[int, Value] = {}
        self._next_commit = time.monotonic() + COMMIT_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._commit()

    def add(self, values: Mapping[int, Value]) -> None:
        self._waiting |= values
        if time.monotonic() > self._next_commit or self._task.paused:
            self._commit()

    def _commit(self) -> None:
        waiting, self._waiting = self._waiting, {}
        if waiting:
            self._store(waiting)
        self._next_commit = time.monotonic() + COMMIT_SECONDS
