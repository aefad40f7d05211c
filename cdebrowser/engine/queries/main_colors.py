"""A picture's main colors, as a query by colors."""

import numpy as np

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.queries.colors import MOST_COLORS, ColorTarget, normalized
from cdebrowser.engine.queries.shades import main_shades, shade_of

_SAME_COLOR = 0.12
_LEAST_SHARE = 0.04


def main_colors(pixels: Pixels) -> tuple[ColorTarget, ...]:
    """The largest first."""
    colors = pixels.reshape(-1, 3)
    # Coarser steps than a shade's, so that a color with some texture still counts as plentiful.
    shades, which = np.unique(shade_of((colors & 0xF0 | 8).astype(np.uint8)), return_inverse=True)
    owners = main_shades(shades, np.bincount(which), MOST_COLORS, _SAME_COLOR)[1][which]
    targets = []
    for owner, share in enumerate(np.bincount(owners) / len(owners)):
        if share >= _LEAST_SHARE:
            red, green, blue = np.median(colors[owners == owner], axis=0).astype(int).tolist()
            targets.append(ColorTarget((red, green, blue), share))
    return normalized(sorted(targets, key=lambda target: -target.share))
