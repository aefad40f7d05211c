"""Search by words and by meaning: the engine's scoring, joined with the model."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor, Floats
from cdebrowser.engine.core.contract import Feature, Method
from cdebrowser.engine.core.matrix import Examples
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning import space
from cdebrowser.engine.methods.meaning.codes import Multiply
from cdebrowser.engine.methods.meaning.heat_map import HeatMap, blocks, light_of
from cdebrowser.engine.methods.meaning.method import MeaningMethod
from cdebrowser.engine.methods.meaning.space import pack
from cdebrowser.engine.methods.meaning.vocabulary import Sense, vocabulary
from cdebrowser.engine.methods.meaning.words import GOOD_COSINE, UNWANTED, WordsMatcher, words_query
from cdebrowser.engine.registry import register_method
from cdebrowser.errors import ParameterError
from cdebrowser.imaging import ImageSource
from cdebrowser.library.analysis import Analysis, Cores
from cdebrowser.library.catalog.scope import OfPictures, Scope
from cdebrowser.library.filters.fields import InTags, Text
from cdebrowser.library.filters.language import split_unwanted
from cdebrowser.library.indexing.indexer import renew_tags
from cdebrowser.library.indexing.thumbnails import packed_thumbnails
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.queries import Answer, Query
from cdebrowser.library.search.searcher import Hit, Searcher
from cdebrowser.library.search.verifying import Sought, points_in
from cdebrowser.library.text import beyond_tags, ranked_by_text
from cdebrowser.models import encoder
from cdebrowser.models.encoder import picture_tower, text_tower
from cdebrowser.models.inputs import GRID
from cdebrowser.models.source import REPOSITORY, REVISION
from cdebrowser.progress import Task

# Words that name nothing to point at. In other languages, they are told only by being short.
_SMALL_WORDS = "a an and are as at by for from in into is its near of on or over some the this to under with"
_MOST_WORDS = 8
_PICTURES_KEPT = 100  # at 0.3 MB each; more than a screen shows


@dataclass(frozen=True)
class MeaningFeature(Feature):
    """Raise `version` also for a change to `fusion`'s tints or mosaic."""

    name = "meaning"
    input = "thumbnail"

    model: str = f"{REPOSITORY}@{REVISION[:7]}"  # in the key, so that no model replaces another's work

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.uint8)

    def extract(self, picture: Picture) -> Descriptor:
        return pack(picture_tower().vector(picture.pixels), picture)


@dataclass(frozen=True)
class Meaning(MeaningMethod):
    @property
    def feature(self) -> MeaningFeature:
        return MeaningFeature()

    def unavailable(self) -> str | None:
        return encoder.unavailable()

    def multiplier(self) -> Multiply:
        return encoder.byte_multiplier()


register_method(Meaning, featured=True)


@dataclass(frozen=True, eq=False)
class WordsQuery(Query):
    """Without a picture, those come first that have the words in their name or tags, and then in their text.

    What is written about a picture, or in it, counts for more than what the model sees in it.
    A word with a minus lowers the pictures that show it.
    """

    text: str
    image: ImageSource | None = None  # the matches are to be like this picture too
    liked: tuple[ImageSource, ...] = ()
    disliked: tuple[ImageSource, ...] = ()
    method: Method | None = None  # `meaning` with the user's settings. Any other method is ignored.

    def __post_init__(self) -> None:
        if not (isinstance(self.text, str) and self.text.strip()):
            raise ParameterError(f'Give some words to search for, such as "a red bus", not {self.text!r}.')

    @property
    def wanted(self) -> str:
        return split_unwanted(self.text)[0]

    def answer(self, searcher: Searcher, k: int, scope: Scope, task: Task) -> Answer:
        method = self.method if isinstance(self.method, Meaning) else Meaning()
        method.require_available()
        if self.image is not None or not self.wanted:
            return self._by_model(method, searcher, k, scope, task)
        renew_tags(searcher.cache, task)  # a library from an earlier version has none yet
        text = Text(self.wanted)
        if not searcher.catalog().passing(scope & text).any():
            return self._judged(method, searcher, k, scope, task)

        first: list[Hit] = []
        left_out, tagged = 0, scope & InTags(text)
        if searcher.catalog().passing(tagged).any():
            written = self._by_model(method, searcher, k, tagged, task).found
            first, left_out = list(written.hits), written.left_out
            if left_out:
                first += self._not_described(searcher, k, tagged, first)
        if len(first) < k:
            first += self._by_text_in_picture(method, searcher, k - len(first), scope, task)
        # What the minus costs more than half of its score is no good match, whatever is written about it.
        last = [hit for hit in first if -hit.context.get(UNWANTED, 0) > hit.score]
        first = [hit for hit in first if hit not in last][:k]
        rest = self._judged(method, searcher, k, scope & text.opposite(), task)
        found = replace(
            rest.found,
            hits=[*first, *rest.found.hits, *last][:k],
            searched=len(searcher.catalog().select(scope & text)) + rest.found.searched,
            left_out=left_out + rest.found.left_out,
            good=min(k, len(first) + rest.found.good),
            by_text=len(first),
        )
        return replace(rest, found=found)

    def _judged(self, method: Meaning, searcher: Searcher, k: int, scope: Scope, task: Task) -> Answer:
        """By the model, with the words measured against others, unless likes say what is wanted too."""
        sense = None if self.liked else vocabulary().sense_of(text_tower().vector(self.wanted))
        answer = self._by_model(method, searcher, k, scope, task, sense)
        if answer.found.good:
            return answer
        # The model overlooks a thing that is small in its picture, so no verdict says that it is not there.
        verdict = f"No good match for “{self.text}”"
        if answer.found.left_out:
            verdict += " so far"
        elif sense and sense.is_name:
            verdict = f"No one here is tagged “{self.wanted}”"
        return replace(answer, verdict=verdict)

    def _by_model(
        self,
        method: Meaning,
        searcher: Searcher,
        k: int,
        scope: Scope,
        task: Task,
        sense: Sense | None = None,
    ) -> Answer:
        wanted, unwanted = split_unwanted(self.text)
        if len(unwanted) > _MOST_WORDS:
            raise ParameterError(f"At most {_MOST_WORDS} words can have a minus.")
        source = None if self.image is None else PictureSource(searcher.cache, self.image)
        liked = [PictureSource(searcher.cache, image) for image in self.liked]
        disliked = [PictureSource(searcher.cache, image) for image in self.disliked]
        picture = source.descriptor(method.feature) if source else None
        query = Examples(
            words_query(text_tower().vector(wanted), picture, [text_tower().vector(one) for one in unwanted]),
            tuple(one.descriptor(method.feature) for one in liked),
            tuple(one.descriptor(method.feature) for one in disliked),
        )
        marked = [row for one in (*liked, *disliked) for row in one.own_files]
        # Only to tell what the picture alone scored, and so what the words changed.
        thumbnail = source.thumbnail() if source and method.reranks else None
        sought = Sought(points_in(thumbnail)) if thumbnail else None
        matcher = WordsMatcher(method, wanted, source is not None, sense)
        found = searcher.rank(
            matcher, query, k, scope, source.own_files if source else (), task, sought, marked
        )
        return Answer(found, matcher, query.descriptor, source)

    def _by_text_in_picture(
        self, method: Meaning, searcher: Searcher, k: int, scope: Scope, task: Task
    ) -> list[Hit]:
        """In the order of `search_text`, but with the model's scores, which the inspector explains."""
        text, examples = Text(self.wanted), self._example_paths(searcher)
        hits = ranked_by_text(searcher, text, k + len(examples), beyond_tags(text, scope))
        if not (hits := [hit for hit in hits if hit.path not in examples][:k]):
            return []
        chosen = scope & OfPictures(tuple(hit.picture for hit in hits))
        scored = {hit.picture: hit for hit in self._by_model(method, searcher, k, chosen, task).found.hits}
        return [
            replace(hit, score=one.score, context=one.context, supporters=one.supporters)
            if (one := scored.get(hit.picture))
            else replace(hit, score=0)
            for hit in hits
        ]

    def _example_paths(self, searcher: Searcher) -> set[Path | None]:
        return {PictureSource(searcher.cache, image).path for image in (*self.liked, *self.disliked)}

    def _not_described(self, searcher: Searcher, k: int, scope: Scope, ranked: list[Hit]) -> list[Hit]:
        """The pictures of a scope that the model has yet to see, newest first."""
        known = {hit.path for hit in ranked} | self._example_paths(searcher)
        newest, _ = searcher.newest(k + len(known), scope)
        return [hit for hit in newest if hit.path not in known]


def has_heat_maps(answer: Answer) -> bool:
    return isinstance(answer.matcher, Meaning | WordsMatcher)


def followable_words(answer: Answer) -> list[str]:
    """The words that can each have a map of their own. None for a picture or for a single word."""
    if not isinstance(answer.matcher, WordsMatcher):
        return []
    typed = re.split(r"[\s,.;:!?()\"“”、，。]+", answer.matcher.text.lower())
    named = [
        word for word in typed if word not in _SMALL_WORDS.split() and (len(word) > 2 or not word.isascii())
    ]
    return list(dict.fromkeys(named))[:_MOST_WORDS] if len(named) > 1 else []


def heat_map(answer: Answer, thumbnail: bytes, word: str | None) -> HeatMap:
    vectors = _block_vectors(thumbnail)
    if isinstance(answer.matcher, WordsMatcher):
        cosines = vectors @ text_tower().vector(word or answer.matcher.text)
        asked = f"“{word}”" if word else "these words"
        caption = f"Lit: the parts that fit {asked} best."
        if cosines.max() < GOOD_COSINE:
            caption = f"No part fits {asked} well. Lit: the parts that come closest."
    else:
        learned = answer.found.learned
        cosines = vectors @ space.centered(answer.matcher.prepare([answer.query], learned), learned)[0]
        caption = "Lit: the parts that are most like the query picture."
    return HeatMap(light_of(cosines.reshape(GRID, GRID)), caption)


@lru_cache(maxsize=_PICTURES_KEPT)
def _block_vectors(thumbnail: bytes) -> Floats:
    """They take a pass through the network, and then serve any query."""
    pixels = imaging.unpack_thumbnail(thumbnail)
    return picture_tower().region_vectors(pixels, blocks(GRID)).astype(np.float16)


class MeaningAnalysis(Analysis):
    """What the window needs for search by words and by meaning, as `Library.meaning`."""

    stage = "Learning what the pictures show"

    @property
    def feature(self) -> MeaningFeature:
        return MeaningFeature()

    def unavailable(self) -> str | None:
        return Meaning().unavailable()

    def run(
        self,
        task: Task,
        workers: int | None = None,
        *,
        scope: Scope | None = None,
        cores: Cores | None = None,
    ) -> int:
        """A very large library's codes are then refitted and stored, so that no search has to make them."""
        count = super().run(task, workers, scope=scope, cores=cores)
        catalog = self._searcher.catalog()
        matcher = Meaning().for_library(len(catalog.all_pictures))
        if scope is None and matcher.stores_matrix:
            self._searcher.matrices.settle(matcher, catalog, task)
        return count

    def load_for_words(self) -> None:
        """Spares the first search by words a second."""
        text_tower()

    def heat_map(self, answer: Answer, picture: int, word: str | None = None) -> HeatMap | None:
        """For one of the answer's hits, and for all its words or one. None for other kinds of search."""
        thumbnail = packed_thumbnails(self._searcher.cache, [picture]).get(picture)
        return heat_map(answer, thumbnail, word) if thumbnail and has_heat_maps(answer) else None
