"""Lining up two pictures, to show them over one another."""

import numpy as np

from cdebrowser.engine.arrays import Pixels
from cdebrowser.engine.copies.links import find_links
from cdebrowser.engine.copies.miniature import SIDE, Miniature
from cdebrowser.engine.copies.overlay import Fit, Thumbnail
from cdebrowser.engine.picture import Picture
from cdebrowser.progress import Task


def line_up(first: Pixels, second: Pixels) -> Fit | None:
    """How the first working picture lies in the second, if they show nearly the same."""
    miniatures = np.array([Miniature().extract(Picture(one)).reshape(SIDE, SIDE) for one in (first, second)])
    links = find_links(miniatures, 0.4, Task())
    if not len(links.first):
        return None
    guess = np.linalg.inv(links.placements[0]) if links.first[0] else links.placements[0]
    return Fit.of(Thumbnail(first), Thumbnail(second), guess)
