"""Moving many numbers in and out of SQLite at once."""

import json
import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# One bound value stands for a list of any length.
LISTED = "(SELECT value FROM json_each(?))"
BELOW = "(path = ? OR (path >= ? AND path < ?))"


def listed(ids: Iterable[int]) -> str:
    # int(): numpy scalars are no JSON, and would otherwise bind as blobs.
    return json.dumps([int(one) for one in ids])


def below(folder: bytes) -> tuple[bytes, bytes, bytes]:
    """The values for BELOW: a folder and all under it, but not `photos-old` for `photos`."""
    prefix = os.path.join(folder, b"")
    return folder, prefix, prefix[:-1] + bytes([prefix[-1] + 1])


def numbers(joined: str | None) -> NDArray[np.int64]:
    """A `group_concat` of integers. Fetching row by row would fight other threads for the GIL at each."""
    return np.fromstring(joined or "", np.int64, sep=",")
