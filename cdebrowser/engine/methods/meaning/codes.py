"""Short codes for a very large library: they estimate every score, and the best rows are then scored exactly.

A code holds each of a vector's values in 4 bits. With fewer, or with only the library's strongest axes, words
lose many of their best matches, since they point far away from those axes. Tints do get only their strongest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask
from cdebrowser.engine.core.contract import Feature, Matcher
from cdebrowser.engine.core.matrix import BLOCK_SIZE, Examples, Matrix, Ranking
from cdebrowser.engine.core.ranking import combine
from cdebrowser.engine.core.vector_method import unit_rows
from cdebrowser.engine.methods.fusion.sameness import suspects
from cdebrowser.engine.methods.meaning import space

CODED_FROM = 200_000  # pictures; fewer are all scored exactly in about the same time
CANDIDATES = 1000
_CANDIDATES_FOR_A_RESULT = 4
_MOMENTS_OF_A_VIDEO = 6  # more than a ranking keeps, since estimates may put them in another order
_TINT_AXES = 32
_STEPS = 127  # of a tint's place, in a unit's length
# A probe's values become 7 bits around this zero, since some processors' sums would overflow with 8.
_ZERO, _PROBE_STEPS = 64, 63
_REACH = 7.5  # from the middle of the 16 levels to the outermost
_LEVEL_WIDTH = 0.335  # in standard deviations; the best for normally distributed values (Max 1960)
_LEAST_DEVIATION = 0.002  # a tenth of the usual, for a sample that hardly varies

# The matrix product of bytes, which numpy has no quick way to.
Multiply: TypeAlias = Callable[[NDArray[np.uint8], NDArray[np.int8]], Floats]


@dataclass(frozen=True)
class Coded(Matcher):
    """Stands in for a matcher of `meaning`'s matrix, whose `scan` takes codes too."""

    name = "codes"
    label = "Meaning"
    sample_size = space.SAMPLE_SIZE

    exact: Matcher

    @property
    def feature(self) -> Feature:
        return self.exact.feature

    @property
    def stores_matrix(self) -> bool:
        return True

    @property
    def matrix_key(self) -> str:
        return f"{self.feature.key} codes"

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        if not sample:
            return {}
        learned, (vectors, tints, _) = self.exact.learn(sample), space.unpack(sample)
        rows = unit_rows(vectors.astype(np.float32))
        tint_rows = space.tint_rows(tints).toarray() - learned["tint center"]
        _, tint_axes = np.linalg.eigh(tint_rows.T @ tint_rows)
        return {
            **learned,
            "mean": rows.mean(axis=0),
            "deviations": rows.std(axis=0).clip(_LEAST_DEVIATION),
            "tint axes": tint_axes[:, -_TINT_AXES:].copy(),
        }

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        """Pictures lie along the last axis, which is quick to scan."""
        block, tint_axes = self.exact.prepare(descriptors, learned), learned["tint axes"]
        rows = (block["vectors"] / block["lengths"][:, None] - learned["mean"]) / learned["deviations"]
        widths = _LEVEL_WIDTH * np.sqrt(np.square(rows).mean(axis=1)).clip(_LEAST_DEVIATION)
        levels = np.rint((rows / widths[:, None]).clip(-_REACH, _REACH) + _middles(rows)).astype(np.int8)
        first_half, second_half = np.hsplit(levels, 2)
        tint_places = space.tint_rows(block["tints"]) @ tint_axes - learned["tint center"] @ tint_axes
        return {
            "codes": (16 * first_half + second_half).T.copy(),
            "level widths": widths,
            "level sums": levels.sum(axis=1, dtype=np.int16),
            "tint places": _in_steps(tint_places / block["tint spans"][:, None]),
            "spans": block["spans"],
            "bands": block["bands"],
        }

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        return np.asarray(self.exact.scan([query], matrix)[0])

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        """The exact matcher's ranking of the candidates."""
        if not (k and allowed.any()):
            return Ranking(np.empty(0, np.intp), np.empty(0, np.float32))
        candidates = self._candidates(query, matrix, k, allowed)
        rows = np.unique(np.concatenate([candidates, query.nominees, query.marked_rows])).astype(np.intp)
        verify = query.verify
        among = replace(
            query,
            verify=(lambda places: verify(rows[places])) if verify else None,
            nominees=np.searchsorted(rows, query.nominees).tolist(),
            marked_rows=np.searchsorted(rows, query.marked_rows).tolist(),
        )
        ranking = self.exact.rank(among, self._exact_matrix(matrix, rows), k, allowed[rows])
        supporters = {place: rows[others] for place, others in ranking.supporters.items()}
        return replace(ranking, rows=rows[ranking.rows], supporters=supporters)

    def _candidates(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ints:
        count = max(CANDIDATES, _CANDIDATES_FOR_A_RESULT * k)
        if np.count_nonzero(allowed) <= count:
            return np.flatnonzero(allowed)
        by_example = self.exact.scan([query.descriptor, *query.liked, *query.disliked], matrix)
        estimates = combine(by_example, 1 + len(query.liked))
        moments = matrix.with_best_moments(estimates, _MOMENTS_OF_A_VIDEO, allowed)
        found = [matrix.best(estimates, count, moments)]
        if len(by_example) > 1:  # to tell what the feedback changed
            found.append(matrix.best(by_example[0], self.exact.shortlist_size, allowed))
        if self.exact.reranks:
            found.append(suspects(space.unpack([query.descriptor]).mosaics[0], matrix, allowed))
        return np.concatenate(found)

    def _exact_matrix(self, matrix: Matrix, rows: Ints) -> Matrix:
        assert matrix.descriptors_of
        starts = range(0, len(rows), BLOCK_SIZE)
        parts = (matrix.descriptors_of(rows[start : start + BLOCK_SIZE]) for start in starts)
        blocks = tuple(self.exact.prepare(part, matrix.learned) for part in parts)
        videos = None if matrix.videos is None else matrix.videos[rows]
        return Matrix(
            matrix.learned, blocks, np.array([*starts, len(rows)]), matrix.tiebreak[rows], videos=videos
        )


def for_library(exact: Matcher, pictures: int) -> Matcher:
    return Coded(exact) if pictures >= CODED_FROM else exact


def is_coded(matrix: Matrix) -> bool:
    return any("codes" in block for block in matrix.blocks[:1])


class Products:
    """Estimates `space.plain_products` for some vectors."""

    def __init__(self, vectors: Floats, learned: Arrays, multiply: Multiply) -> None:
        weights = vectors * learned["deviations"]
        self._units = np.abs(weights).max(axis=1, keepdims=True).clip(1e-30) / _PROBE_STEPS
        steps = np.rint(weights / self._units)
        self._halves = [(half + _ZERO).astype(np.uint8) for half in np.hsplit(steps, 2)]
        self._at_middle = (steps @ _middles(steps))[:, None]
        self._at_mean = (vectors @ learned["mean"])[:, None]
        self._multiply = multiply

    def __call__(self, block: Arrays) -> Floats:
        first_half, second_half = self._halves
        sums = self._multiply(first_half, block["codes"] & -16) / 16
        sums += self._multiply(second_half, block["codes"] & 15)
        sums -= _ZERO * block["level sums"].astype(np.float32) + self._at_middle
        products: Floats = self._at_mean + self._units * sums * block["level widths"]
        return products


class Probes(space.Probes):
    """Estimates the cosines with a block of codes."""

    def __init__(self, pictures: Arrays, learned: Arrays, multiply: Multiply) -> None:
        super().__init__(pictures, learned)
        self._estimate = Products(self._vectors, learned, multiply)
        self._tint_places = self._tints @ learned["tint axes"] / _STEPS

    def tint_cosines(self, block: Arrays) -> Floats:
        cosines: Floats = self._tint_places @ block["tint places"].astype(np.float32)
        return cosines

    def _products(self, block: Arrays) -> Floats:
        return self._estimate(block)


def _middles(rows: Floats) -> Floats:
    """Which level stands for 0. A byte's upper four bits run from -8 to 7, and its lower from 0 to 15."""
    return np.repeat(np.array([-0.5, 7.5], np.float32), rows.shape[1] // 2)


def _in_steps(places: Floats) -> NDArray[np.int8]:
    steps: NDArray[np.int8] = np.rint(places.T.clip(-1, 1) * _STEPS).astype(np.int8, order="C")
    return steps
