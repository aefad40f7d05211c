"""Pictures with exactly the same colors in the same amounts, spread in different ways."""

import numpy as np

from cdebrowser.demo.canvas import Floats, colors
from cdebrowser.imaging import WORKING_SIZE, Pixels

# From the figure's core out to the ground.
PALETTES = {
    "coral": "e63946 f9a03f fdf0d5",
    "lagoon": "ffd166 1fb5a8 12355b",
    "orchid": "fff1f5 e85d9e 3d1a5b",
    "meadow": "f7c51e fbfbf2 3f8f4a",
}
LAYOUTS = ("disc", "ring", "pair", "dots", "confetti", "waves")

_SHARES = (0.12, 0.16, 0.72)
# Drawn at the working size, since shrinking would blend new colors along the edges.
_WIDTH, _HEIGHT = WORKING_SIZE, 172
_SHADES = 8


def spread(palette: str, layout: str) -> Pixels:
    """Deals one fixed run of colors out to the pixels, nearest to the layout's figure first."""
    total = _WIDTH * _HEIGHT
    stops = colors(PALETTES[palette])
    # A few blended shades between neighboring colors smooth the edges.
    edges = np.repeat(np.cumsum(_SHARES)[:-1], 2) + np.tile((-0.012, 0.012), 2)
    position = np.interp(np.arange(total) / total, edges, (0, 1, 1, 2))
    position = np.round(position * _SHADES) / _SHADES
    run = np.column_stack([np.interp(position, (0, 1, 2), channel) for channel in stops.T])
    pixels = np.empty((total, 3), np.uint8)
    pixels[np.argsort(_distance(layout), axis=None, kind="stable")] = run
    return pixels.reshape(_HEIGHT, _WIDTH, 3)


def _distance(layout: str) -> Floats:
    y, x = np.indices((_HEIGHT, _WIDTH)) - np.array([_HEIGHT / 2 - 0.4, _WIDTH / 2 - 0.3])[:, None, None]
    if layout == "ring":
        return np.asarray(np.abs(np.hypot(x, y) - 62))
    if layout == "waves":
        return np.asarray(np.abs((y + 9 * np.sin(x / 17)) % 57 - 28.5))
    grid = np.array([(column, row) for column in range(-3, 3) for row in range(-2, 2)]) * 42 + 21
    centers = {
        "disc": np.array([(0, 0)]),
        "pair": np.array([(-72, 30), (72, -30)]),
        "dots": grid,
        "confetti": np.random.default_rng(0).uniform(-0.5, 0.5, (130, 2)) * (_WIDTH, _HEIGHT),
    }[layout]
    nearest = np.full(x.shape, np.inf)
    for center_x, center_y in centers:
        np.minimum(nearest, (x - center_x) ** 2 + (y - center_y) ** 2, out=nearest)
    return nearest
