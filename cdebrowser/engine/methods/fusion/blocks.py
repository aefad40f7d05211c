"""The stored descriptor: blocks of measures, side by side, a byte for each value, and then a mosaic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Descriptor, Floats, Pixels
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.fusion import measures, sameness

COLOR, SPREAD, LAYOUT, TEXTURE = CUES = ("Color", "Spread", "Layout", "Texture")


@dataclass(frozen=True)
class Block:
    name: str
    cue: str
    weight: float  # once every block has been scaled to the same variance
    measure: Callable[[Picture], Floats]
    size: int
    low: float  # the values that the least and the greatest byte stand for
    high: float


TINTS = Block("Tints", COLOR, 0.85, measures.tints, measures.TINTS, 0, 1)
EDGES = Block("Color edges", COLOR, 0.8, measures.color_edges, measures.EDGE_KINDS, 0, 1)
EDGE_LAYOUT = Block("Edge layout", LAYOUT, 0.35, measures.edge_layout, measures.EDGE_PLACES, 0, 1)
LIGHT_LAYOUT = Block("Light layout", LAYOUT, 0.2, measures.light_layout, measures.LIGHT_PLACES, 0, 1)
TEXTURE_COVARIANCE = Block(
    "Texture covariance", TEXTURE, 1, measures.texture_covariance, measures.TEXTURE_PAIRS, -4, 4
)
PATTERNS = Block("Patterns", TEXTURE, 0.75, measures.patterns, 2 * measures.PATTERN_KINDS, 0, 1)
# In the order of CUES.
BLOCKS = (
    TINTS,
    EDGES,
    Block("Color covariance", COLOR, 0.8, measures.color_covariance, measures.COLOR_PAIRS, -4, 4),
    Block("Ring entropy", SPREAD, 0.3, measures.ring_entropies, measures.HSV.count, 0, 3.4),
    Block("Window entropy", SPREAD, 0.3, measures.window_entropies, measures.HSV.count, 0, 3.4),
    Block("Place covariance", LAYOUT, 0.35, measures.place_covariance, measures.PLACE_PAIRS, -4, 4),
    EDGE_LAYOUT,
    LIGHT_LAYOUT,
    TEXTURE_COVARIANCE,
    PATTERNS,
)
_ENDS = list(accumulate(block.size for block in BLOCKS))
PLACES = {block: slice(end - block.size, end) for block, end in zip(BLOCKS, _ENDS, strict=True)}
SIZE = _ENDS[-1]
# The values that each stand for a color, and are 0 without it.
BY_COLOR_BLOCKS = [block for block in BLOCKS if block is TINTS or block.cue == SPREAD]
BY_COLOR = np.repeat([block in BY_COLOR_BLOCKS for block in BLOCKS], np.diff([0, *_ENDS]))
_LOWS, _HIGHS = np.repeat([[block.low, block.high] for block in BLOCKS], np.diff([0, *_ENDS]), axis=0).T


@dataclass(frozen=True)
class FusionBlocks(Feature):
    name = "fusion"
    version = 3

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        values = np.concatenate([block.measure(picture) for block in BLOCKS])
        stored = np.rint(255 * ((values - _LOWS) / (_HIGHS - _LOWS)).clip(0, 1)).astype(np.uint8)
        return np.concatenate([stored, sameness.mosaic(picture)])


class Unpacked(NamedTuple):
    """One picture to a row."""

    values: Floats  # of all blocks
    mosaics: Pixels


def unpack(descriptors: Sequence[Descriptor]) -> Unpacked:
    joined = np.frombuffer(b"".join([one.tobytes() for one in descriptors]), np.uint8)
    rows = joined.reshape(-1, SIZE + sameness.SIZE)
    return Unpacked(rows[:, :SIZE].astype(np.float32), rows[:, SIZE:].copy())


def edge_share(values: Floats, steps: Sequence[int] = measures.SHADING + measures.OUTLINES) -> Floats:
    """For each row, the share of neighboring pixels that differ by one of these `EDGE_STEPS`."""
    # Each kind of edge stands for itself and its reverse.
    kinds = values[:, PLACES[EDGES]].compress(np.isin(measures.EDGE_STEPS, steps), axis=1) / 255
    shares: Floats = 2 * (kinds ** (1 / measures.DETAIL_POWER)).sum(axis=1)
    return shares


def span(*cues: str) -> slice:
    """Where the blocks of neighboring cues lie."""
    places = [place for block, place in PLACES.items() if block.cue in cues]
    return slice(places[0].start, places[-1].stop)
