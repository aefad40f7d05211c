"""Ranking pictures by what they show, and among those that show the same by their colors."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask
from cdebrowser.engine.core.comparison import Comparison, PartKey
from cdebrowser.engine.core.contract import Matcher, Method, rerank_parameter
from cdebrowser.engine.core.matrix import Matrix
from cdebrowser.engine.core.parameters import parameter
from cdebrowser.engine.core.vector_method import scan_blocks, unit_rows
from cdebrowser.engine.methods.fusion.sameness import COPY_SCORE, SAME, suspects, with_copies
from cdebrowser.engine.methods.meaning import codes, space
from cdebrowser.engine.methods.sun import Cde

SUBJECT, COLORS = "What it shows", "Its colors"
_FOR_AFFINITIES = ("vectors", "lengths", "tints", "tint spans")


@dataclass(frozen=True)
class MeaningMethod(Method):
    """Lacks only what needs the network's runtime: its feature and its multiplier."""

    name = "meaning"
    label = "Meaning"
    summary = "What the pictures show, as a neural network on your computer sees it."
    sample_size = space.SAMPLE_SIZE
    good_score = 0.45
    copy_score = COPY_SCORE
    shortlist_size = 600

    looks: float = parameter(
        0.3,
        "Looks",
        "How much it counts that the colors are alike too. At 0 only what the picture shows counts.",
        low=0,
        high=3,
        step=0.1,
        everyday=True,
    )
    rerank: bool = rerank_parameter(True)

    @property
    def color_view(self) -> Cde:
        return Cde()

    @property
    def matrix_key(self) -> str:
        return self.feature.key

    @abstractmethod
    def multiplier(self) -> codes.Multiply:
        """For scanning the codes of a very large library."""

    def for_library(self, pictures: int) -> Matcher:
        return codes.for_library(self, pictures)

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        return space.learn_space(sample)

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        return space.prepare(descriptors, learned or self.learn(descriptors))

    def vectors(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Floats:
        """The network's own vectors, which other programs can compare with theirs."""
        return unit_rows(space.unpack(descriptors).vectors.astype(np.float32))

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        ours = self.prepare([query], matrix.learned)
        return matrix.map(lambda block: self._exact(ours, block, matrix.learned)[0])

    def scan(self, examples: Sequence[Descriptor], matrix: Matrix) -> Floats:
        ours = self.prepare(examples, matrix.learned)
        probes: space.Probes
        if codes.is_coded(matrix):
            probes = codes.Probes(ours, matrix.learned, self.multiplier())
        else:
            probes = space.Probes(ours, matrix.learned)
        return scan_blocks(matrix, len(examples), lambda block: _likeness(self._cosines(probes, block)))

    def shortlist(self, query: Descriptor, scores: Floats, matrix: Matrix, allowed: Mask) -> Ints:
        best = matrix.best(scores, self.shortlist_size, allowed)
        return np.union1d(best, suspects(space.unpack([query]).mosaics[0], matrix, allowed))

    def rescore(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints, scanned: Floats) -> Floats:
        return with_copies(scanned, space.unpack(examples).mosaics, matrix.take("mosaics", rows))

    def affinities(self, examples: Sequence[Descriptor], matrix: Matrix, rows: Ints) -> Floats:
        ours = self.prepare(examples, matrix.learned)
        block = {name: np.concatenate([ours[name], matrix.take(name, rows)]) for name in _FOR_AFFINITIES}
        tint_cosines = space.Probes(block, matrix.learned).tint_cosines(block)
        return self._with_looks(space.whitened_cosines(block, matrix.learned), tint_cosines)

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        """What the pair would score with unrelated colors is credited to its subject."""
        learned = learned or self.learn([query, match])
        ours, theirs = self.prepare([query], learned), self.prepare([match], learned)
        probes, score = space.Probes(ours, learned), self._exact(ours, theirs, learned).item()
        alike = score if score == 1 else min(_likeness(self._cosines(probes, theirs)).item(), score)
        subject = min(_likeness(self._with_looks(probes.meaning_cosines(theirs), np.zeros(1))).item(), alike)
        parts: dict[PartKey, float] = {SUBJECT: subject, COLORS: alike - subject}
        pair = Comparison(alike, parts, reason=_reason(subject, alike, self.good_score))
        return pair.in_ranking(score, {SAME: score - alike}) if score > alike else pair

    def _exact(self, ours: Arrays, block: Arrays, learned: Arrays) -> Floats:
        alike = _likeness(self._cosines(space.Probes(ours, learned), block))
        return with_copies(alike, ours["mosaics"], block["mosaics"])

    def _cosines(self, probes: space.Probes, block: Arrays) -> Floats:
        cosines = probes.meaning_cosines(block)
        return self._with_looks(cosines, probes.tint_cosines(block)) if self.looks else cosines

    def _with_looks(self, cosines: Floats, tint_cosines: Floats) -> Floats:
        """Other colors weaken a match, but equal colors never make one out of another subject."""
        weakened: Floats = cosines * ((tint_cosines + 1) / 2).clip(0, 1) ** self.looks
        return np.minimum(weakened, cosines)


def _likeness(cosines: Floats) -> Floats:
    """1 for equal pictures and a quarter for unrelated ones."""
    alike: Floats = np.square(np.minimum((cosines + 1) / 2, 1))
    return alike


def _reason(subject: float, alike: float, good: float) -> str:
    if alike < good:
        return "The model sees little in common between the two pictures."
    colors = ", in similar colors" if alike - subject > 0.1 * alike else ""
    return f"The model sees a similar subject in both pictures{colors}."
