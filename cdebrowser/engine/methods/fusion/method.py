"""Color, spread, layout and texture in one score, raised by the support of similar pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import MARKS, Method
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.methods.fusion import space
from cdebrowser.engine.methods.fusion.blocks import FusionBlocks, unpack
from cdebrowser.engine.methods.fusion.diffusion import support
from cdebrowser.engine.methods.fusion.evidence import split
from cdebrowser.engine.methods.fusion.sameness import bands, sameness
from cdebrowser.engine.methods.sun.cde import Cde

SUPPORT = "Support from similar pictures"
SAME = "Nearly the same picture"
SHORTLIST = 600
SUSPECTS = 32  # pictures that join the shortlist because they may be copies
CEILING = 0.85  # support lifts no picture past this, so that it cannot bury a copy
_HEADROOM = 0.2  # nor further above the best pair, so that a query with no good match finds none
_FEW = 10  # a graph of this many pictures is trusted by half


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
    good_score = 0.4

    color: float = _weight("Color", "the colors and their spread count")
    layout: float = _weight("Layout", "it counts where light, dark and edges lie")
    texture: float = _weight("Texture", "grain, patterns and edges count")

    @property
    def feature(self) -> FusionBlocks:
        return FusionBlocks()

    @property
    def view(self) -> Cde:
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

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        if not (k and allowed.any()):
            return Ranking(np.empty(0, np.intp), np.empty(0, np.float32))
        examples = self._weighed([query.descriptor, *query.liked, *query.disliked], matrix.model)
        wanted = 1 + len(query.liked)
        scores = self._scan(examples.rows, wanted, matrix)
        shortlist = _shortlist(scores, examples.mosaics[0], matrix, allowed)

        candidates = self._of_rows(matrix, shortlist)
        direct = _direct(examples, candidates)
        backing = support(np.vstack([examples.rows, candidates.rows]), len(examples.rows))
        ceiling = np.minimum(direct.max(axis=1, keepdims=True) + _HEADROOM, CEILING)
        lifts = backing * len(shortlist) / (len(shortlist) + _FEW) * np.maximum(ceiling - direct, 0)
        scores[shortlist] = _blend(direct + lifts, wanted)
        rows = matrix.best(scores, k, allowed)

        lifted = np.zeros(len(matrix), np.float32)
        lifted[shortlist] = lifts[0]
        if len(examples.rows) == 1:
            return Ranking(rows, scores[rows], {SUPPORT: lifted[rows]})
        # The query is one of the wanted examples, and is given the least part that it has in their blend.
        own = _direct(self._weighed([query.descriptor], matrix.model), self._of_rows(matrix, rows))[0]
        marks = scores[rows] - (own + lifted[rows]) / wanted
        return Ranking(rows, scores[rows], {SUPPORT: lifted[rows] / wanted, MARKS: marks})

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

    def _scan(self, examples: Floats, wanted: int, matrix: Matrix) -> Floats:
        """Every row's score by likeness alone, which takes one pass over the matrix."""
        weights = self._weights
        probes, even = examples * np.sqrt(space.per_axis(weights, matrix.model)), weights.min() == 1

        def scores(block: Arrays) -> Floats:
            cosines = probes @ block["rows"].T
            if not even:
                cosines /= np.sqrt(np.maximum(block["energies"] @ weights, 1e-24))
            return _blend(likeness(cosines), wanted)

        return matrix.map(scores)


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


def _shortlist(scores: Floats, mosaic: Pixels, matrix: Matrix, allowed: Mask) -> Ints:
    """The rows worth a closer look, in an order that depends on their content alone."""
    ours = bands(mosaic[None])
    closeness = matrix.map(lambda block: -np.abs(block["bands"] - ours).sum(axis=0, dtype=np.int16))
    rows = np.union1d(matrix.best(scores, SHORTLIST, allowed), matrix.best(closeness, SUSPECTS, allowed))
    return rows[np.argsort(matrix.tiebreak[rows], kind="stable")]


def _blend(scores: Floats, wanted: int) -> Floats:
    """One score from those against each example, of which the first `wanted` are liked."""
    if len(scores) == 1:
        return np.asarray(scores[0])
    liked: Floats = (scores[:wanted].mean(axis=0) + scores[:wanted].max(axis=0)) / 2
    if wanted < len(scores):
        disliked = (scores[wanted:].mean(axis=0) + scores[wanted:].max(axis=0)) / 2
        liked *= (1 - disliked) / np.maximum(1 - liked * disliked, 1e-6)
    return liked
