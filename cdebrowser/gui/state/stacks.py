"""Results that are copies of one photo, gathered under the best file."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

from cdebrowser.gui.state.results import Card
from cdebrowser.library.library import Library

Stack = tuple[Card, ...]  # the best file first


def stack_cards(library: Library, cards: Sequence[Card]) -> list[Stack]:
    """Each stack stands where its closest match did."""
    pictures = list({card.hit.picture for card in cards})
    files_with = library.copies.stacks(library.catalog()).files_with(pictures)
    entries = library.entries(list({file for files in files_with.values() for file in files}))
    places = {
        entries[file].path: (files[0], place)
        for files in files_with.values()
        for place, file in enumerate(files)
        if file in entries
    }
    stacks: dict[int | Path, list[tuple[int, Card]]] = defaultdict(list)
    for card in cards:
        stack, place = places.get(card.hit.path, (card.hit.path, 0))
        stacks[stack].append((place, card))
    return [tuple(card for _, card in sorted(stack, key=itemgetter(0))) for stack in stacks.values()]
