"""The candidates whose miniatures agree once they are lined up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.duplicates.alignment import TURNS, align, relief
from cdebrowser.engine.duplicates.batches import batches
from cdebrowser.engine.duplicates.candidates import propose
from cdebrowser.engine.duplicates.signatures import WINDOWS
from cdebrowser.progress import Task


@dataclass(frozen=True)
class Links:
    """Pairs of pictures whose miniatures agree."""

    first: Ints
    second: Ints
    placements: Floats  # from the first to the second
    likeness: Floats


def find_links(miniatures: NDArray[np.uint8], least_likeness: float, task: Task) -> Links:
    pairs = propose(miniatures, task)
    own, other = TURNS[pairs["turns"].T]
    placements = other @ np.linalg.inv(WINDOWS[pairs["window"]] @ own)
    likeness = np.zeros(len(pairs))
    for part in batches(len(pairs), "Lining up likely copies", task):
        fixed, moving = (
            relief(miniatures[pairs[end][part]].astype(np.float32)) for end in ("first", "second")
        )
        placed, alike = align(fixed, moving, placements[part], steps=2)
        close = alike > least_likeness - 0.15
        if close.any():
            placed[close], alike[close] = align(fixed[close], moving[close], placed[close], steps=3)
        placements[part], likeness[part] = placed, alike
    kept = likeness >= least_likeness
    return Links(pairs["first"][kept], pairs["second"][kept], placements[kept], likeness[kept])
