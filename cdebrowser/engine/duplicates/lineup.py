"""Lining up two pictures, to show them over one another."""

import numpy as np

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.duplicates.links import find_links
from cdebrowser.engine.duplicates.miniature import SIDE, Miniature
from cdebrowser.engine.duplicates.registration import Fit, Thumbnail
from cdebrowser.progress import Task


def line_up(first: Pixels, second: Pixels) -> Fit | None:
    """How the first working picture lies in the second, if they show nearly the same."""
    miniatures = np.array([Miniature().extract(Picture(one)).reshape(SIDE, SIDE) for one in (first, second)])
    links = find_links(miniatures, 0.4, Task())
    if not len(links.first):
        return None
    guess = np.linalg.inv(links.placements[0]) if links.first[0] else links.placements[0]
    return Fit.of(Thumbnail(first), Thumbnail(second), guess)
