"""Search by a rough painting. Where nothing is painted, anything matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.color.names import color_name
from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, join
from cdebrowser.engine.core.comparison import Comparison, PartKey
from cdebrowser.engine.core.contract import Matcher
from cdebrowser.engine.core.matrix import Matrix
from cdebrowser.engine.queries.features import GRID_SIDE, ColorGrid, differences_from, main_shades, shade_of
from cdebrowser.errors import ParameterError

_MOST_PAINTS = 10
_SAME_PAINT = 0.04  # colors closer than this are taken as one paint
_TOLERANCE = 0.15  # the difference in color that earns half the points
_IN_PLACE = 0.5  # of a cell's points; the rest goes to the best cell around it
_AREA_POWER = 0.7  # under 1, so that a small sun counts beside a wide sky
_READ_SIDE = 16 * GRID_SIDE
_PIXELS_READ = 20_000
_QUERY = np.dtype([("color", "u1", (3,)), ("weights", "<f4", (GRID_SIDE**2,))])
_PLACES = (
    *("at the top left", "at the top", "at the top right"),
    *("on the left", "around the middle", "on the right"),
    *("at the bottom left", "at the bottom", "at the bottom right"),
)


class _Paint(NamedTuple):
    likeness: NDArray[np.uint8]  # of every shade, up to 255
    cells: Ints  # those painted, and those around them
    around: Ints  # 9 × painted cells, as places in `cells`; the first row is the painted cell itself
    weights: Floats


@dataclass(frozen=True)
class SketchMatcher(Matcher):
    name = "sketch"
    label = "Sketch"
    good_score = 0.4

    @property
    def feature(self) -> ColorGrid:
        return ColorGrid()

    def query(self, rgba: NDArray[np.uint8]) -> Descriptor:
        """One record for each paint, with its weight in each cell. All weights sum to 1."""
        colors, opacity, cells = _painted(rgba)
        shades, first, which = np.unique(shade_of(colors), return_index=True, return_inverse=True)
        paints, owners = main_shades(shades, np.bincount(which, opacity), _MOST_PAINTS, _SAME_PAINT)
        cover = np.bincount(owners[which] * GRID_SIDE**2 + cells, opacity, len(paints) * GRID_SIDE**2)
        cover = cover.reshape(len(paints), -1)
        # A cell that a paint only grazes shows mostly something else.
        cover = np.square(cover / cover.max(axis=1, keepdims=True)) * cover.max(axis=1, keepdims=True)
        cover[cover < 0.05 * cover.max(axis=1, keepdims=True)] = 0
        weights = cover * cover.sum(axis=1, keepdims=True) ** (_AREA_POWER - 1)
        query = np.empty(len(paints), _QUERY)
        query["color"], query["weights"] = colors[first[paints]], weights / weights.sum()
        return query

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        return {"shades": join(descriptors)[0]["shades"].T.copy()}

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        paints = _paints(query)
        return matrix.map(lambda block: _points(paints, block).sum(axis=0).clip(0, 1))

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        points = _points(_paints(query), self.prepare([match], learned))[:, 0]
        parts: dict[PartKey, float] = dict(
            zip(map(tuple, query["color"].tolist()), points.tolist(), strict=True)
        )
        return Comparison(min(1, sum(parts.values())), parts, reason=_reason(query, points))


def _painted(rgba: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], Floats, Ints]:
    """The color, opacity and cell of painted pixels, of which there are a bounded number."""
    if not rgba[..., 3].any():
        raise ParameterError("The sketch is empty. Paint some color on it first.")
    if min(rgba.shape[:2]) < _READ_SIDE:
        size = (max(rgba.shape[1], _READ_SIDE), max(rgba.shape[0], _READ_SIDE))
        rgba = np.asarray(cv2.resize(rgba, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    height, width = rgba.shape[:2]
    places = np.flatnonzero(rgba[..., 3])
    stride = len(places) // _PIXELS_READ | 1  # an odd one does not keep to a few columns
    rows, columns = np.divmod(places[::stride], width)
    pixels = rgba[rows, columns]
    cells = rows * GRID_SIDE // height * GRID_SIDE + columns * GRID_SIDE // width
    return pixels[:, :3], pixels[:, 3] / 255, cells


def _paints(query: Descriptor) -> list[_Paint]:
    steps = np.array([(down, across) for down in (0, -1, 1) for across in (0, -1, 1)]).T[:, :, None]
    paints = []
    for record in query:
        painted = np.flatnonzero(record["weights"])
        rows, columns = np.clip(np.array(np.divmod(painted, GRID_SIDE))[:, None] + steps, 0, GRID_SIDE - 1)
        cells, around = np.unique(rows * GRID_SIDE + columns, return_inverse=True)
        likeness = 255 * 0.5 ** np.square(differences_from(record["color"].tolist()) / _TOLERANCE)
        weights = record["weights"][painted] / 255
        paints.append(_Paint(np.rint(likeness).astype(np.uint8), cells, around.reshape(9, -1), weights))
    return paints


def _points(paints: Sequence[_Paint], block: Arrays) -> Floats:
    """Paints × pictures."""
    points = []
    for paint in paints:
        likeness = paint.likeness.take(block["shades"][paint.cells], mode="wrap")
        in_place = likeness[paint.around[0]]
        nearby = in_place.copy()
        for neighbors in paint.around[1:]:
            np.maximum(nearby, likeness[neighbors], out=nearby)
        both = cv2.addWeighted(in_place, _IN_PLACE, nearby, 1 - _IN_PLACE, 0)
        points.append(paint.weights @ both.astype(np.float32))
    return np.array(points)


def _reason(query: Descriptor, points: Floats) -> str:
    if points.sum() < 0.005:
        return "The picture has none of your colors where you painted them."
    fits = points / query["weights"].sum(axis=1)
    best, worst = int(points.argmax()), int(fits.argmin())
    lead = (
        f"Your {_describe(query[best])} gives {points[best] * 100:.0f} of the {points.sum() * 100:.0f} points"
    )
    if worst == best:
        return f"{lead}."
    return f"{lead}; the {_describe(query[worst])} fits least, at {fits[worst]:.0%}."


def _describe(paint: Descriptor) -> str:
    centers = (np.indices((GRID_SIDE, GRID_SIDE)).reshape(2, -1) + 0.5) / GRID_SIDE
    row, column = (3 * centers @ paint["weights"] / paint["weights"].sum()).astype(int)
    place = _PLACES[3 * row + column]
    return f"{color_name(paint['color'].tolist())} {place}"
