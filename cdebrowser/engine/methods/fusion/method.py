"""Color, spread, layout and texture in one score, raised by the support of similar pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cdebrowser.engine.arrays import Arrays, Descriptor, Floats, Mask
from cdebrowser.engine.comparison import Comparison
from cdebrowser.engine.contract import MARKS, Method
from cdebrowser.engine.matrix import Matrix, Query, Ranking
from cdebrowser.engine.methods.cde import Cde
from cdebrowser.engine.methods.fusion import space
from cdebrowser.engine.methods.fusion.blocks import FusionBlocks
from cdebrowser.engine.methods.fusion.evidence import split
from cdebrowser.engine.methods.fusion.support import support
from cdebrowser.engine.parameters import parameter

SUPPORT = "Support from similar pictures"
SHORTLIST = 700
CEILING = 0.85  # support lifts no picture past this, so that it cannot bury a copy
_FEW = 30  # a graph of this many pictures is trusted by half


def _weight(label: str, what: str) -> Any:
    return parameter(
        1.0, label, f"How much {what}. At 0 it is ignored.", low=0, high=2, step=0.1, everyday=True
    )


@dataclass(frozen=True)
class Fusion(Method):
    name = "fusion"
    label = "Fusion"
    summary = "Color, spread, layout and texture together, tuned to your library."
    sample_size = 2048
    good_score = 0.5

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
        return space.learn_space(space.stack(sample))

    def prepare(self, descriptors: Sequence[Descriptor], model: Arrays) -> Arrays:
        return space.project(space.stack(descriptors), model)

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        return self._blended(self._rows([query], matrix.model), 1, matrix)

    def compare(self, query: Descriptor, match: Descriptor, model: Arrays) -> Comparison:
        ours, theirs = self._rows([query, match], model)
        score = float(likeness(ours @ theirs))
        return split(score, space.stack([query, match]), self._weights, model)

    def rank(self, query: Query, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        examples = self._rows([query.descriptor, *query.liked, *query.disliked], matrix.model)
        wanted = 1 + len(query.liked)
        scores = self._blended(examples, wanted, matrix)
        shortlist = matrix.best(scores, SHORTLIST, allowed)
        if not (len(shortlist) and k):
            return Ranking(shortlist[:0], scores[:0])

        candidates = space.weighed(matrix.take("rows", shortlist), self._weights, matrix.model)
        backing = support(np.vstack([examples, candidates]), len(examples))[:, len(examples) :]
        backing *= len(shortlist) / (len(shortlist) + _FEW)
        direct = likeness(examples @ candidates.T)
        lifts = backing * np.maximum(CEILING - direct, 0)
        scores[shortlist] = _blend(direct + lifts, wanted)
        rows = matrix.best(scores, k, allowed)

        lifted = np.zeros(len(matrix), np.float32)
        lifted[shortlist] = lifts[0]
        if len(examples) == 1:
            return Ranking(rows, scores[rows], {SUPPORT: lifted[rows]})
        # The query is one of the wanted examples, and keeps the least part that it has in their blend.
        own = likeness(space.weighed(matrix.take("rows", rows), self._weights, matrix.model) @ examples[0])
        marks = scores[rows] - (own + lifted[rows]) / wanted
        return Ranking(rows, scores[rows], {SUPPORT: lifted[rows] / wanted, MARKS: marks})

    @property
    def _weights(self) -> Floats:
        weights = np.array([getattr(self, name) for name in space.GROUPS], np.float32)
        return weights / weights.max() if weights.any() else weights + 1

    def _rows(self, descriptors: Sequence[Descriptor], model: Arrays) -> Floats:
        return space.weighed(self.prepare(descriptors, model)["rows"], self._weights, model)

    def _blended(self, examples: Floats, wanted: int, matrix: Matrix) -> Floats:
        """Every row's score without support."""
        weights = self._weights
        probes, even = examples * np.sqrt(space.per_axis(weights, matrix.model)), weights.min() == 1

        def scores(block: Arrays) -> Floats:
            cosines = probes @ block["rows"].T
            if not even:
                cosines /= np.sqrt(np.maximum(block["energies"] @ weights, 1e-24))
            return _blend(likeness(cosines), wanted)

        return matrix.map(scores)


def likeness(cosines: Floats) -> Floats:
    """1 for equal pictures, an eighth for unrelated ones and 0 for opposites."""
    half = np.minimum((cosines + 1) / 2, 1)
    cubed: Floats = np.abs(half * half * half)
    return cubed


def _blend(scores: Floats, wanted: int) -> Floats:
    """One score from those against each example, of which the first `wanted` are liked."""
    if len(scores) == 1:
        return np.asarray(scores[0])
    liked: Floats = (scores[:wanted].mean(axis=0) + scores[:wanted].max(axis=0)) / 2
    if wanted < len(scores):
        disliked = (scores[wanted:].mean(axis=0) + scores[wanted:].max(axis=0)) / 2
        liked *= np.minimum(1, 2 * liked / np.maximum(liked + disliked, 1e-9))
    return liked
