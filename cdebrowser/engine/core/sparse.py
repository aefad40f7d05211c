"""Sparse blocks of a matrix. A cell is one place in a descriptor, such as a color in a window."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Arrays, Ints


def invert(cells: Ints, owners: Ints, values: NDArray[Any], cell_count: int) -> dict[str, NDArray[Any]]:
    """For each of at most 65,536 cells, the pictures of a block that have it, and their values."""
    order = np.argsort(cells.astype(np.uint16), kind="stable")
    return {
        "cell_starts": group_starts(cells, cell_count),
        "owners": owners.astype(np.uint16)[order],
        "values": values.take(order, axis=0),
    }


def look_up(block: Arrays, cells: Ints, ours: NDArray[Any]) -> tuple[Ints, NDArray[Any], NDArray[Any]]:
    """Wherever a picture of an inverted block has one of our cells: the picture, our value and its value."""
    places, lengths = group_members(block["cell_starts"], cells)
    return block["owners"].take(places), ours.repeat(lengths, axis=0), block["values"].take(places, axis=0)


def group_starts(groups: Ints, count: int) -> Ints:
    """Where each group begins once the entries are sorted by group, then the number of entries."""
    return np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=count))]).astype(np.int32)


def group_members(starts: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The places of the chosen groups' entries, one group after another, and each group's length."""
    lengths = starts[chosen + 1] - starts[chosen]
    places = np.repeat(starts[chosen + 1] - np.cumsum(lengths), lengths)
    places += np.arange(len(places))
    return places, lengths
