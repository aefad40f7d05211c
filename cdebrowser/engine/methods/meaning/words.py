"""Ranking pictures by words, alone or together with a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cdebrowser.engine.core.arrays import Arrays, Descriptor, Floats, Ints, Mask
from cdebrowser.engine.core.comparison import Comparison, PartKey
from cdebrowser.engine.core.contract import ColorMethod, Feature, Matcher
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking
from cdebrowser.engine.core.ranking import FEEDBACK, score_without_feedback
from cdebrowser.engine.core.vector_method import scan_blocks, unit_rows
from cdebrowser.engine.methods.meaning import codes, space
from cdebrowser.engine.methods.meaning.method import MeaningMethod
from cdebrowser.engine.methods.meaning.vocabulary import Sense

WORDS, PICTURE, ADDED_WORDS = "The words", "The picture", "Your added words"
OUTDONE, UNWANTED = "Other words fit better", "The words with a minus"
# A true match has a cosine of 0.11 to 0.17 with exact words, and from about this with broad ones like "food".
GOOD_COSINE = 0.075
_HINT_COSINE = 0.06  # from here on, a picture may have something of the words
_COSINE_WITHOUT_WORDS = 0.1  # every picture's, in a search that only says what is not wanted
# How far the words may fall behind a picture's best rival. At least one must meet the narrower margin.
_MARGIN, _MARGIN_OF_THE_BEST = 0.02, 0.005
JUDGED = 200  # how many of the closest pictures are measured against the rivals, at least
_BEST_WEAK_SCORE = 0.49
_GOOD_RANGE = 0.05  # a picture whose cosine lies this far below the best one's shows something else
_GOOD_PICTURE = 0.4  # lower than `meaning`'s own limit, which applies after re-ranking
# How far a cosine with the words, or a score of `meaning`, must rise to multiply the odds of a match by e.
_WORDS_STEP, _PICTURE_STEP = 0.025, 0.07


def words_query(vector: Floats, picture: Descriptor | None, unwanted: Sequence[Floats] = ()) -> Descriptor:
    """One record. Likes and dislikes are plain descriptors, and are told from it by that."""
    picture = np.empty(0, np.uint8) if picture is None else picture
    others = np.reshape(unwanted, (len(unwanted), len(vector)))
    fields = [
        ("words", "<f4", vector.shape),
        ("unwanted", "<f4", others.shape),
        ("picture", "u1", picture.shape),
    ]
    return np.array([(vector, others, picture)], fields)


def _texts_of(query: Descriptor) -> Floats:
    return np.vstack([query["words"], query["unwanted"][0]])


def _on_one_scale(values: Floats, good: float, step: float) -> Floats:
    """From 0 to 1, and a half where good matches begin, so that words and pictures have an equal say."""
    scores: Floats = 1 / (1 + np.exp((good - values) / step))
    return scores


@dataclass(frozen=True)
class WordsMatcher(Matcher):
    """Shares the matrix of `meaning`, which also scores the pictures that are given with the words."""

    name = "words"
    label = "Words"
    version = MeaningMethod.version
    sample_size = MeaningMethod.sample_size
    good_score = 0.5

    method: MeaningMethod
    text: str  # without the unwanted words
    with_picture: bool
    sense: Sense | None = None  # with it, a match is good only if no other words fit it far better

    @property
    def feature(self) -> Feature:
        return self.method.feature

    @property
    def color_view(self) -> ColorMethod | None:
        """Words alone have no colors to share."""
        return self.method.color_view if self.with_picture else None

    @property
    def matrix_key(self) -> str:
        return self.method.matrix_key

    def for_library(self, pictures: int) -> Matcher:
        return codes.for_library(self, pictures)

    def learn(self, sample: Sequence[Descriptor]) -> Arrays:
        return self.method.learn(sample)

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        return self.method.prepare(descriptors, learned)

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        """With a picture, the geometric mean of the two scores: a match must suit both."""
        if not query.dtype.names:
            return _on_one_scale(self.method.scan([query], matrix)[0], _GOOD_PICTURE, _PICTURE_STEP)
        fits = self._fits(query, matrix)
        return np.sqrt(fits * self.score(query["picture"][0], matrix)) if self.with_picture else fits

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        pair = self._matrix_of([match], learned)
        score, fits = self.score(query, pair).item(), self._fits(query, pair).item()
        if fits >= 0.8:
            how = "well"
        elif fits >= self.good_score:
            how = "fairly well"
        else:
            how = "poorly"
        parts: dict[PartKey, float] = {WORDS: score}
        if self.with_picture:
            alone = self.method.compare(query["picture"][0], match, learned).score
            parts = {PICTURE: alone, ADDED_WORDS: score - alone}
        reason = f"The model finds that this picture fits the words {how}."
        if self.sense and self.sense.leads(self.method.vectors([match], learned))[0] < -_MARGIN:
            reason = "The model finds that other words fit this picture better."
            if self.sense.is_name:
                reason = "The model does not know who people are."
        return Comparison(score, parts, reason=reason)

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        ranking = super().rank(query, matrix, max(k, JUDGED) if self.sense else k, allowed)
        if not len(ranking.rows):
            return ranking
        if self.with_picture:
            return self._with_added_words(ranking, query, matrix, allowed)
        if query.descriptor["unwanted"].size:
            lost = self._lost_to_unwanted(query.descriptor, matrix, ranking.rows)
            ranking = replace(ranking, context={UNWANTED: lost, **ranking.context})
        return self._against_rivals(ranking, self.sense, matrix, k) if self.sense else ranking

    def _with_added_words(self, ranking: Ranking, query: Examples, matrix: Matrix, allowed: Mask) -> Ranking:
        """Words that are added to a picture get what they changed: a search with it alone is the rest."""
        picture = replace(query, descriptor=query.descriptor["picture"][0])
        alone = score_without_feedback(self.method, picture, matrix, allowed).scores[ranking.rows].clip(0, 1)
        with_words = ranking.scores - ranking.context.get(FEEDBACK, 0)
        return replace(ranking, context={ADDED_WORDS: with_words - alone, **ranking.context})

    def good_count(self, scores: Sequence[float], belonging: float = 1) -> int:
        if not scores:
            return 0
        odds = scores[0] * np.exp(-_GOOD_RANGE / _WORDS_STEP)
        floor = max(self.good_score, float(odds / (odds + 1 - scores[0])))
        return sum(score >= floor for score in scores)

    def _against_rivals(self, ranking: Ranking, sense: Sense, matrix: Matrix, k: int) -> Ranking:
        """The best k, of which only those stay good that the words fit about as well as any others do."""
        good = ranking.scores >= self.good_score
        leads = sense.leads(unit_rows(matrix.take("vectors", ranking.rows[good]).astype(np.float32)))
        good[good] = (leads >= -_MARGIN) & (leads >= -_MARGIN_OF_THE_BEST).any()
        # One factor for all the others keeps their order.
        factor = min(1, _BEST_WEAK_SCORE / ranking.scores.max(where=~good, initial=_BEST_WEAK_SCORE))
        scores = np.where(good, ranking.scores, ranking.scores * factor)
        context = dict(ranking.context)
        if factor < 1:
            context[OUTDONE] = scores - ranking.scores
        order = np.argsort(~good, kind="stable")[:k]
        return Ranking(
            ranking.rows[order], scores[order], {name: one[order] for name, one in context.items()}
        )

    def _fits(self, query: Descriptor, matrix: Matrix) -> Floats:
        texts = _texts_of(query)
        if codes.is_coded(matrix):
            estimate = codes.Products(texts, matrix.learned, self.method.multiplier())
            cosines = scan_blocks(matrix, len(texts), estimate)
        else:
            cosines = scan_blocks(matrix, len(texts), lambda block: space.plain_products(texts, block))
        wanted, cost = self._wanted_and_cost(cosines)
        return _on_one_scale(wanted - cost, GOOD_COSINE, _WORDS_STEP)

    def _wanted_and_cost(self, cosines: Floats) -> tuple[Floats, Floats]:
        """From texts × pictures, with the wanted words first: their cosines, and what the others cost."""
        wanted, unwanted = cosines[0], cosines[1:]
        if len(unwanted) and not self.text:
            wanted = np.full_like(wanted, _COSINE_WITHOUT_WORDS)
        return wanted, unwanted.max(axis=0, initial=_HINT_COSINE) - _HINT_COSINE

    def _lost_to_unwanted(self, query: Descriptor, matrix: Matrix, rows: Ints) -> Floats:
        pictures = unit_rows(matrix.take("vectors", rows).astype(np.float32))
        wanted, cost = self._wanted_and_cost(_texts_of(query) @ pictures.T)
        before, after = (_on_one_scale(one, GOOD_COSINE, _WORDS_STEP) for one in (wanted, wanted - cost))
        return after - before
