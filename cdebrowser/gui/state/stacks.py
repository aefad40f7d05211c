"""Results that are copies of one photo, gathered under the best file."""

from collections import defaultdict
from collections.abc import Sequence

from cdebrowser.gui.state.results import Card
from cdebrowser.library.library import Library
from cdebrowser.progress import Task

Stack = tuple[Card, ...]  # the best file first


def stack_cards(library: Library, cards: Sequence[Card], task: Task) -> list[Stack]:
    """Each stack stands where its closest match did."""
    groups: dict[int, list[Card]] = defaultdict(list)
    for card in cards:
        groups[card.hit.picture].append(card)
    return list(map(tuple, groups.values()))
