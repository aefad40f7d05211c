"""Color, spread, layout and texture in one score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Method, rerank_parameter
from cdebrowser.engine.core.diffusion import CEILING
from cdebrowser.engine.core.matrix import Matrix
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.vector_method import scan_blocks
from cdebrowser.engine.methods.fusion import space
from cdebrowser.engine.methods.fusion.blocks import FusionBlocks, unpack
from cdebrowser.engine.methods.fusion.evidence import split
from cdebrowser.engine.methods.fusion.sameness import bands, sameness
from cdebrowser.engine.methods.sun.cde import Cde

SAME = "Nearly the same picture"
_SUSPECTS = 32  # pictures that join the shortlist because they may be copies


class _Pictures(NamedTuple):
    rows: Floats  # under the query's weights
    mosaics: Pixels


def _weight(label: str, what: str) -> Any:
    return parameter(
        1.0, label, f"How much {what}. At 0 it is ignored.", low=0, high=2, step=0.1, everyday=True
    )


@dataclass(frozen=True)
class Fusion(Method):
    name = "fusion"
    label = "Fusion"
    summary = "Color, spread, layout and texture together, tuned to your library."
    version = 3
    sample_size = 2048
    stores_matrix = True
    good_score = 0.4
    shortlist_size = 600

    color: float = _weight("Color", "the colors and their spread count")
    layout: float = _weight("Layout", "it counts where light, dark and edges lie")
    texture: float = _weight("Texture", "grain, patterns and edges count")
    rerank: bool = rerank_parameter(True)

    @property
    def feature(self) -> FusionBlocks:
        return FusionBlocks()

    @property
    def color_view(self) -> Cde:
        return Cde()

    @property
    def matrix_key(self) -> str:
        return self.name

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        return space.learn_space(unpack(sample)[0])

    def prepare(self, descriptors: Sequence[Descriptor], model: Arrays) -> Arrays:
        values, mosaics = unpack(descriptors)
        return {**space.project(values, model), "mosaics": mosaics, "bands": bands(mosaics)}

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        ours = self._weighed([query], matrix.model)
        return matrix.map(lambda block: _direct(ours, self._of_block(block, matrix.model))[0])

    def compare(self, query: Descriptor, match: Descriptor, model: Arrays) -> Comparison:
        ours, theirs = self._weighed([query], model), self._weighed([match], model)
        score = _direct(ours, theirs).item()
        alike = score if score == 1 else min(likeness(ours.rows @ theirs.rows.T).item(), score)
        pair = split(alike, unpack([query, match])[0], self._weights, model)
        return pair.in_ranking(score, {SAME: score - alike}) if score > alike else pair

    def vectors(self, descriptors: Sequence[Descriptor], model: Arrays) -> Floats:
        return self._weighed(descriptors, model).rows

    def scan(self, examples: Sequence[Descriptor], matrix: Matrix) -> Floats:
        """By likeness alone, which takes one pass over the matrix."""
        weights, even = self._weights, self._weights.min() == 1
        probes = self.vectors(examples, matrix.model) * np.sqrt(space.per_axis(weights, matrix.model))

        def scores(block: Arrays) -> Floats:
            cosines = probes @ block["rows"].T
            if not even:
                cosines /= np.sqrt(np.maximum(block["energies"] @ weights, 1e-24))
            return likeness(cosines)

        return scan_blocks(matrix, len(examples), scores)

    def shortlist(self, query: Descriptor, scores: Floats, matrix: Matrix, allowed: Mask) -> Ints:
        ours = bands(unpack([query])[1])
        closeness = matrix.map(lambda block: -np.abs(block["bands"] - ours).sum(axis=0, dtype=np.int16))
        suspects = matrix.best(closeness, _SUSPECTS, allowed)
        return np.union1d(matrix.best(scores, self.shortlist_size, allowed), suspects)

    def rescore(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints, scanned: Floats) -> Floats:
        return _direct(self._weighed(examples, matrix.model), self._of_rows(matrix, rows))

    def affinities(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints) -> Floats:
        vectors = np.vstack([self.vectors(examples, matrix.model), self._of_rows(matrix, rows).rows])
        return vectors @ vectors.T

    @property
    def _weights(self) -> Floats:
        weights = np.array([getattr(self, name) for name in space.GROUPS], np.float32)
        return weights / weights.max() if weights.any() else weights + 1

    def _weighed(self, descriptors: Sequence[Descriptor], model: Arrays) -> _Pictures:
        return self._of_block(self.prepare(descriptors, model), model)

    def _of_rows(self, matrix: Matrix, rows: Ints) -> _Pictures:
        return self._of_block({name: matrix.take(name, rows) for name in ("rows", "mosaics")}, matrix.model)

    def _of_block(self, block: Arrays, model: Arrays) -> _Pictures:
        return _Pictures(space.weighed(block["rows"], self._weights, model), block["mosaics"])


def likeness(cosines: Floats) -> Floats:
    """1 for equal pictures, a sixteenth for unrelated ones and 0 for opposites."""
    alike: Floats = np.square(np.square(np.minimum((cosines + 1) / 2, 1)))
    return alike


def _direct(examples: _Pictures, others: _Pictures) -> Floats:
    """Each example's score for each of the others, from the pair alone."""
    alike = likeness(examples.rows @ others.rows.T)
    same = np.array([sameness(mosaic, others.mosaics) for mosaic in examples.mosaics])
    # Likeness keeps a small say, which orders the copies of one picture.
    scores = np.maximum(alike, same * (0.97 + 0.03 * alike))
    # A mirror image has the same measures, but only the picture itself may read 100%.
    identical = (alike > 0.9999) & (examples.mosaics[:, None] == others.mosaics).all(axis=2)
    return np.where(identical, 1, scores - 0.04 * np.maximum(scores - CEILING, 0))
