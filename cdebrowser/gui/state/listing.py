"""Pictures that are listed and not ranked: those whose name, caption or keywords hold some words."""

from dataclasses import dataclass

from cdebrowser.engine.methods.sun.cde import Cde
from cdebrowser.gui.state.results import Card, cards_of
from cdebrowser.gui.state.search_input import SearchInput
from cdebrowser.library.filters.order import ordered_rows
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.filters.text import Text
from cdebrowser.library.library import Library
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task


@dataclass(frozen=True, eq=False)
class Listing:
    input: SearchInput
    cards: list[Card]  # newest first; their scores mean nothing
    total: int


def with_words(scope: Scope, words: str) -> Scope:
    return scope & Text(words) if words else scope


def list_pictures(library: Library, input: SearchInput, k: int, scope: Scope, task: Task) -> Listing:
    catalog = library.catalog()
    rows = ordered_rows(catalog, with_words(scope, input.words))
    files = catalog.files[rows[:k]].tolist()
    entries = library.entries(files)
    hits = [Hit(entries[file].path, 0, entries[file].picture) for file in files if file in entries]
    return Listing(input, cards_of(library, hits, Cde(), task), len(rows))
