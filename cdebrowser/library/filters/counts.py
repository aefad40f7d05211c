"""How many pictures each choice in the sidebar would show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.core.arrays import Ints, Mask
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.columns import STORED_FROM, Columns, NumberColumn, TextColumn
from cdebrowser.library.catalog.dates import dates_of, months_of, undated_of
from cdebrowser.library.catalog.scope import Filter, Scope
from cdebrowser.library.catalog.texts import fold
from cdebrowser.library.filters.fields import (
    FORMAT,
    FORMAT_NAMES,
    HEIGHT,
    RATING,
    SHAPES,
    WIDTH,
    Camera,
    Caption,
    Date,
    Has,
    Keyword,
    Lens,
    Name,
    Person,
    Place,
    Rating,
    Shape,
    Type,
)
from cdebrowser.library.filters.term import Term
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

MOST_CHOICES = 200  # of one kind; the rarer ones are found by typing
_Labeled = type[Camera | Place | Keyword | Person]
_LABELED: tuple[_Labeled, ...] = (Camera, Place, Keyword, Person)
_STORED: tuple[NumberColumn | TextColumn, ...] = (
    *(kind.column for kind in _LABELED),
    *(Lens.column, Name.column, Caption.column, FORMAT, RATING, WIDTH, HEIGHT),
)
_ADDING_UP = (Keyword, Person, Has)  # a photo has many of these, but one date, camera and place
_LACKING = ("date", "place", "keyword", "person")
_RATINGS = {
    "5": "★★★★★",
    ">=4": "★★★★ and up",
    ">=3": "★★★ and up",
    ">=2": "★★ and up",
    ">=1": "★ and up",
    "0": "Unrated",
    "-1": "Rejected",
}


@dataclass(frozen=True)
class Choice:
    term: Term
    name: str
    count: int  # the pictures that pass once it is chosen
    chosen: bool
    nested: bool = False  # a model under its make, or a town under its country


@dataclass(frozen=True, eq=False)
class Counts:
    """A field's choices are counted without that field's own term, since choosing one replaces it."""

    total: int
    first_month: int  # months since January 1970
    months: Ints  # pictures with a date of their own, in each month from the library's first to its last
    all_months: Ints  # the same without any filter
    choices: dict[str, list[Choice]]  # by field


class _WholeLibrary:
    """What does not depend on the filters."""

    def __init__(self, catalog: Catalog) -> None:
        self.listed = np.zeros(len(catalog.files), bool)  # leaves out the further names of a file
        self.listed[catalog.select().rows] = True
        self.dated = self.listed & ~catalog.derived(undated_of)
        months = catalog.derived(months_of)
        self.first_month = int(months[self.dated].min()) if self.dated.any() else 0
        self.months = months - self.first_month
        self.histogram = np.bincount(self.months[self.dated])
        terms: dict[Term, str] = {Rating(value): name for value, name in _RATINGS.items()}
        terms |= {term: term.label for term in (*map(Shape, SHAPES), *map(Type, FORMAT_NAMES))}
        terms |= {term: term.label for term in (Has(name, negated=True) for name in _LACKING)}
        # A choice that all pictures pass, or none, would narrow nothing.
        self.terms = {
            term: name
            for term, name in terms.items()
            if 0 < _count(term.passes(catalog)) < len(catalog.files)
        }


def count(catalog: Catalog, scope: Scope) -> Counts:
    whole = catalog.derived(_WholeLibrary)
    listed = whole.listed
    passing = listed & catalog.passing(scope)

    def among(kind: type[Term]) -> Mask:
        others = tuple(one for one in scope.filters if not _is_replaced(one, kind))
        return passing if others == scope.filters else listed & catalog.passing(Scope(others))

    def fixed(kind: type[Term]) -> list[Choice]:
        mask = among(kind)
        return [
            Choice(term, name, _count(mask & catalog.passing(Scope((term,)))), term in scope.filters)
            for term, name in whole.terms.items()
            if type(term) is kind
        ]

    choices = {kind.field: _labels(catalog, scope, kind, among(kind)) for kind in _LABELED}
    choices |= {kind.field: fixed(kind) for kind in (Rating, Shape, Type, Has)}
    months = np.bincount(whole.months[among(Date) & whole.dated], minlength=len(whole.histogram))
    return Counts(_count(passing), whole.first_month, months, whole.histogram, choices)


def store_columns(cache: Cache, catalog: Catalog, task: Task) -> None:
    """After a scan: read what a large library's counts and words need, which stores it for the next start."""
    columns = Columns(cache)
    if len(catalog.files) < STORED_FROM or all(columns.is_stored(one, catalog.files) for one in _STORED):
        return
    dates_of(Catalog(catalog.listing, columns))
    for column in _STORED:
        task.check()
        columns.values(column, catalog.files)


def choosing(terms: Sequence[Term], term: Term) -> tuple[Term, ...]:
    """The terms after a click on `term`: it takes the place of its field's term, or goes if it was there."""
    if any(_is_same(one, term) for one in terms):
        return tuple(one for one in terms if not _is_same(one, term))
    kept = (one for one in terms if not _is_same(one, term.opposite()))
    return (*(one for one in kept if term.negated or not _is_replaced(one, type(term))), term)


def _is_replaced(condition: Filter, kind: type[Term]) -> bool:
    return type(condition) is kind and not condition.negated and kind not in _ADDING_UP


def _is_same(one: Filter, other: Term) -> bool:
    return isinstance(one, Term) and fold(one.label) == fold(other.label)


def _labels(catalog: Catalog, scope: Scope, kind: _Labeled, among: Mask) -> list[Choice]:
    pool, counts = catalog.label_counts(kind.column, among)
    chosen = {pool.number_of(one.text) for one in scope.filters if isinstance(one, kind) and not one.negated}

    def commonest(labels: Ints, is_open: Callable[[int], bool]) -> list[int]:
        ranked = labels[np.argsort(-counts[labels], kind="stable")[:MOST_CHOICES]].tolist()
        kept = {label for label in ranked if counts[label]} | set(filter(is_open, labels.tolist()))
        return sorted(kept, key=lambda label: (-counts[label], pool.labels[label].lower()))

    def choice(label: int, above: int = 0) -> Choice:
        text = pool.labels[label]
        name = text.partition(" ")[2] if above and kind is Camera else text
        return Choice(kind(text, exact=True), name, int(counts[label]), label in chosen, nested=bool(above))

    if not kind.column.nested:
        return [choice(label) for label in commonest(np.arange(1, len(counts)), chosen.__contains__)]
    narrower = {label: set(below) for label, below in list(pool.narrower.items()) if label < len(counts)}
    opened = {label for label, below in narrower.items() if label in chosen or below & chosen}
    choices = []
    for label in commonest(np.array(list(narrower), int), opened.__contains__):
        choices.append(choice(label))
        if label in opened:
            below = np.array([one for one in narrower[label] - {label} if one < len(counts)], int)
            choices += [choice(one, label) for one in commonest(below, chosen.__contains__)]
    return choices


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
