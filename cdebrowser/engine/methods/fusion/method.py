"""Color, spread, layout and texture in one score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Method, rerank_parameter
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.vector_method import scan_blocks
from cdebrowser.engine.core.visuals import Illustration
from cdebrowser.engine.methods.fusion import space
from cdebrowser.engine.methods.fusion.blocks import SPREAD, FusionBlocks, edge_share, unpack
from cdebrowser.engine.methods.fusion.explanation import illustrate, split
from cdebrowser.engine.methods.fusion.measures import OUTLINES, SHADING
from cdebrowser.engine.methods.fusion.sameness import (
    COPY_SCORE,
    SAME,
    bands,
    is_gray,
    suspects,
    with_copies,
)
from cdebrowser.engine.methods.sun import Cde

_GRAY_COLOR_WEIGHT = 0.002  # the least that color counts for a black-and-white query
_LEAST_DETAIL = 0.01  # a share of neighboring pixels that differ; all plainer pictures are equally plain


class _Weighed(NamedTuple):
    """Some pictures under the query's weights."""

    rows: Floats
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
    version = 5
    sample_size = 2048
    good_score = 0.4
    color_cue = SPREAD
    copy_score = COPY_SCORE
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
    def stores_matrix(self) -> bool:
        return True

    @property
    def matrix_key(self) -> str:
        return self.name

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        values, mosaics = unpack(sample)
        gray_share = is_gray(mosaics).sum() / max(len(sample), 1)
        return {**space.learn_space(values), "gray share": np.array([gray_share])}

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        values, mosaics = unpack(descriptors)
        return {**space.project(values, learned), "mosaics": mosaics, "bands": bands(mosaics)}

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        weights = self.weights(query, matrix.learned)
        ours = self._weighed([query], weights, matrix.learned)
        return matrix.map(lambda block: _direct(ours, _of_block(block, weights, matrix.learned))[0])

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        weights = self.weights(query, learned)
        ours, theirs = (self._weighed([one], weights, learned) for one in (query, match))
        score = _direct(ours, theirs).item()
        alike = score if score == 1 else min(likeness(ours.rows @ theirs.rows.T).item(), score)
        pair = split(alike, unpack([query, match]).values, weights, learned)
        return pair.in_ranking(score, {SAME: score - alike}) if score > alike else pair

    def compare_colors(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        return split(1, unpack([query, match]).values, self.weights(query, learned), learned)

    def illustrate(
        self, cue: str, pictures: tuple[Picture, Picture], descriptors: Sequence[Descriptor], learned: Arrays
    ) -> Illustration | None:
        return illustrate(
            cue, pictures, unpack(descriptors).values, self.weights(descriptors[0], learned), learned
        )

    def vectors(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Floats:
        return self._weighed(descriptors, self.weights(None, learned), learned).rows

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        """A query belongs less if its best match has far more or less detail: they share only a ground."""
        ranking = super().rank(query, matrix, k, allowed)
        if not (len(ranking.rows) and matrix.descriptors_of):
            return ranking
        values = unpack([*matrix.descriptors_of(ranking.rows[:1]), query.descriptor, *query.liked]).values
        shading, outlines = edge_share(values, SHADING), edge_share(values, OUTLINES)
        # A flat drawing can have as many outlines as a photo has edges, but not as much shading.
        is_flat = (outlines > shading)[1:].all()
        details = np.maximum(shading if is_flat else shading + outlines, _LEAST_DETAIL)
        ratios = np.minimum(details[0], details[1:]) / np.maximum(details[0], details[1:])
        return replace(ranking, belonging=ranking.belonging * float(ratios.max()))

    def scan(self, examples: Sequence[Descriptor], matrix: Matrix) -> Floats:
        """By likeness alone, which takes one pass over the matrix."""
        learned, weights = matrix.learned, self.weights(examples[0], matrix.learned)
        cosines = space.cosines_with(self.prepare(examples, learned), weights, learned)
        return likeness(scan_blocks(matrix, len(examples), cosines))

    def shortlist(self, query: Descriptor, scores: Floats, matrix: Matrix, allowed: Mask) -> Ints:
        best = matrix.best(scores, self.shortlist_size, allowed)
        return np.union1d(best, suspects(unpack([query]).mosaics[0], matrix, allowed))

    def rescore(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints, scanned: Floats) -> Floats:
        weights = self.weights(examples[0], matrix.learned)
        taken = {name: matrix.take(name, rows) for name in ("rows", "mosaics")}
        ours = self._weighed(examples, weights, matrix.learned)
        return _direct(ours, _of_block(taken, weights, matrix.learned))

    def affinities(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints) -> Floats:
        joined = np.vstack([self.prepare(examples, matrix.learned)["rows"], matrix.take("rows", rows)])
        vectors = space.weighed(joined, self.weights(examples[0], matrix.learned), matrix.learned)
        return vectors @ vectors.T

    def weights(self, query: Descriptor | None, learned: Arrays) -> Floats:
        """The weight of each group of cues, of which the largest is 1."""
        weights = np.array([getattr(self, name) for name in space.GROUPS], np.float32)
        if not weights.any():
            weights[:] = 1
        # Among color photos, two black-and-white ones would match just for having no color.
        if query is not None and is_gray(unpack([query]).mosaics)[0]:
            weights[0] *= np.clip(learned["gray share"][0] ** 2, _GRAY_COLOR_WEIGHT, 1)
        scaled: Floats = weights / weights.max()
        return scaled

    def _weighed(self, descriptors: Sequence[Descriptor], weights: Floats, learned: Arrays) -> _Weighed:
        return _of_block(self.prepare(descriptors, learned), weights, learned)


def _of_block(block: Arrays, weights: Floats, learned: Arrays) -> _Weighed:
    return _Weighed(space.weighed(block["rows"], weights, learned), block["mosaics"])


def likeness(cosines: Floats) -> Floats:
    """1 for equal pictures, a sixteenth for unrelated ones and 0 for opposites."""
    alike: Floats = cosines * np.float32(0.5)
    alike += 0.5
    np.minimum(alike, 1, out=alike)
    alike *= alike
    alike *= alike
    return alike


def _direct(examples: _Weighed, others: _Weighed) -> Floats:
    """Each example's score for each of the others, from the pair alone."""
    return with_copies(likeness(examples.rows @ others.rows.T), examples.mosaics, others.mosaics)
