"""Lucas and Kanade's alignment, for any kind of warp."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from cdebrowser.engine.core.arrays import Floats

Warp = TypeVar("Warp")


def lucas_kanade(
    warp: Warp,
    slopes: Floats,
    weighed_error: Callable[[Warp], tuple[Floats, Floats | float]],
    moved: Callable[[Warp, Floats], Warp],
    *,
    steps: int,
    damping: float,
    largest: float,
    settled: float,
) -> Warp:
    """Gauss-Newton steps. `slopes` is parameters × pixels, after an optional axis of pairs."""
    for _ in range(steps):
        error, weights = weighed_error(warp)
        weighted = slopes * weights
        hessian = weighted @ slopes.swapaxes(-1, -2) + damping * np.eye(slopes.shape[-2])
        step = np.linalg.solve(hessian, weighted @ error[..., None])[..., 0]
        warp = moved(warp, np.clip(step, -largest, largest))
        if np.abs(step).max() < settled:
            break
    return warp
