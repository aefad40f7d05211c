"""A search's answer with all that the cards need, put together in the background."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cdebrowser import imaging
from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.comparison import Comparison, PartKey
from cdebrowser.engine.core.contract import ColorMethod, Matcher, Method
from cdebrowser.engine.core.visuals import Profile
from cdebrowser.gui.state.request import Request
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.indexing.descriptors import fetch_descriptors
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.queries import Answer
from cdebrowser.library.search.searcher import Hit, Searcher
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

_VOTERS = 12  # how many of the best matches decide which color is selected first


@dataclass(frozen=True, eq=False)
class Measured:
    """One picture under the method whose values are drawn."""

    view: ColorMethod
    descriptor: Descriptor
    profile: Profile

    @classmethod
    def of(cls, view: ColorMethod, descriptor: Descriptor) -> "Measured":
        return cls(view, descriptor, view.profile(descriptor))

    @property
    def bins_by_share(self) -> list[int]:
        bins: list[int] = self.profile.bins[np.argsort(-self.profile.shares, kind="stable")].tolist()
        return bins


@dataclass(frozen=True, eq=False)
class Card:
    hit: Hit
    rank: int
    offline: bool
    measured: Measured | None  # None for a part, colors or a sketch
    comparison: Comparison | None  # None far down a list whose cards do not show it


@dataclass(frozen=True, eq=False)
class Results:
    request: Request
    answer: Answer
    cards: list[Card]
    measured: Measured | None  # the query
    leading_bin: int  # the color that adds most to the matches

    @property
    def matcher(self) -> Matcher:
        return self.answer.matcher

    @property
    def good_count(self) -> int:
        return self.answer.found.good

    def card_of(self, path: Path | None) -> Card | None:
        return next((card for card in self.cards if card.hit.path == path), None)


def find_results(
    searcher: Searcher,
    request: Request,
    method: Method,
    k: int,
    scope: Scope,
    last: Results | None,
    task: Task,
) -> Results:
    cache = searcher.cache
    last = last if last and last.request.same_source(request) else None
    answer = request.question(method, _decoded_outsider(cache, last)).answer(searcher, k, scope, task)
    hits, catalog = answer.found.hits, searcher.catalog()
    view = answer.matcher.color_view
    comparisons = _comparisons(cache, answer, hits[:_VOTERS] if view else hits, task)
    query, measured = None, {}
    if view:
        query = Measured.of(view, answer.source.descriptor(view.feature)) if answer.source else None
        stored = fetch_descriptors(cache, view.feature, [hit.picture for hit in hits], task)
        measured = {picture: Measured.of(view, descriptor) for picture, descriptor in stored.items()}
    cards = [
        Card(hit, rank, catalog.is_offline(hit.path), measured.get(hit.picture), comparisons.get(hit.picture))
        for rank, hit in enumerate(hits, 1)
    ]
    leading = leading_bin(query, list(comparisons.values())) if query else 0
    return Results(request, answer, cards, query, leading)


def split_score(answer: Answer, hit: Hit, descriptor: Descriptor) -> Comparison:
    """The parts of the very score that the hit was ranked by."""
    pair = hit.comparison or answer.matcher.compare(answer.query, descriptor, answer.found.model)
    return pair.in_ranking(hit.score, hit.context)


def leading_bin(query: Measured, comparisons: Sequence[Comparison]) -> int:
    points: Counter[PartKey] = Counter()
    for comparison in comparisons:
        if comparison.distance is None:
            points.update(comparison.parts)
    return max(query.bins_by_share, key=lambda bin: points[bin])


def _comparisons(cache: Cache, answer: Answer, hits: Sequence[Hit], task: Task) -> dict[int, Comparison]:
    stored = fetch_descriptors(cache, answer.matcher.feature, [hit.picture for hit in hits], task)
    return {
        hit.picture: split_score(answer, hit, stored[hit.picture]) for hit in hits if hit.picture in stored
    }


def _decoded_outsider(cache: Cache, last: Results | None) -> imaging.Pixels | None:
    """A file from outside the library would otherwise be decoded again at every move of a slider."""
    source = last.answer.source if last else None
    if not (last and source and last.measured and last.request.path) or source.own_files:
        return None
    indexed_since = PictureSource(cache, last.request.path).own_files
    return None if indexed_since else source.picture().pixels
