"""Arrays that callers pass in place of a file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cdebrowser.errors import Error
from cdebrowser.imaging.pixels import WORKING_SIZE, Pixels, fit, shrink
from cdebrowser.imaging.render import eight_bits, render, row_slices

# Filters and resampling overshoot a little; an array that runs to 255 is a mistake.
_FLOAT_SLACK = 0.5


def from_array(array: NDArray[Any]) -> Pixels:
    """The working picture of a gray, gray and alpha, RGB or RGBA array."""
    if array.ndim not in (2, 3) or array.size == 0 or np.atleast_3d(array).shape[2] > 4:
        raise Error(
            f"An array of shape {array.shape} is not a picture. "
            "Give height × width, or height × width × 3 (RGB) or 4 (RGBA)."
        )
    values = as_eight_bits(array, _white(array))
    if values.shape[2:] == (3,):
        return np.require(shrink(np.ascontiguousarray(values)), requirements=["C", "W"])
    image = Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)
    return np.array(render(image, fit(image.size, WORKING_SIZE), None))


def as_eight_bits(array: NDArray[Any], white: int) -> Pixels:
    if array.dtype == np.uint8 and white == 255:
        return np.asarray(array)
    values = np.empty(array.shape, np.uint8)
    for rows in row_slices((array.shape[1], array.shape[0])):
        values[rows] = eight_bits(array[rows], white)
    return values


def _white(array: NDArray[Any]) -> int:
    kind = array.dtype.kind
    if kind == "u" and array.itemsize <= 2:
        return int(np.iinfo(array.dtype).max)
    if kind not in "bf":
        raise Error(f"A picture array must be uint8, uint16 or float, not {array.dtype}. Convert it first.")
    low, high = float(array.min()), float(array.max())
    if not -_FLOAT_SLACK <= low <= high <= 1 + _FLOAT_SLACK:
        raise Error(
            f"A float picture runs from 0 to 1, but this one runs from {low:g} to {high:g}. "
            "Scale it, or convert it to uint8."
        )
    return 1
