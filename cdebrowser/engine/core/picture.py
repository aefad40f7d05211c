"""A working picture, with the intermediate results that features share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from cdebrowser.engine.core.arrays import Pixels

T = TypeVar("T")


class Picture:
    def __init__(self, pixels: Pixels) -> None:
        self.pixels = np.ascontiguousarray(pixels)
        self.height, self.width = pixels.shape[:2]
        self._derived: dict[Hashable, Any] = {}

    def derive(self, compute: Callable[["Picture"], T]) -> T:
        """`compute(self)`, worked out once however many features ask. Treat the result as read-only."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        result: T = self._derived[compute]
        return result
