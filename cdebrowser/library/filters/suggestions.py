"""Filters that plain words may mean: "red bus 2019 canon" offers a year and a camera."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from cdebrowser.imaging import place_named
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.catalog.texts import fold
from cdebrowser.library.filters.fields import (
    FILLER_WORDS,
    PUNCTUATION,
    SHORT_PLACES,
    Camera,
    Date,
    Folder,
    Lens,
    Person,
    Place,
    Rating,
    Type,
)
from cdebrowser.library.filters.term import Term
from cdebrowser.wording import MONTHS

_LONGEST_PHRASE = 4  # words, as in "Canon EOS 5D Mark" or "Rio Grande do Sul"
_MOST_WORDS = 30  # a longer text is no search
# First and last month, in the northern hemisphere. A winter starts in the December before its year.
_SEASONS = {"spring": (3, 5), "summer": (6, 8), "autumn": (9, 11), "fall": (9, 11), "winter": (12, 2)}
_MONTH_NUMBERS = {name.lower()[:length]: n for n, name in enumerate(MONTHS, 1) for length in (3, 4, None)}
_FAMILIES = ("iphone", "ipad", "pixel", "galaxy", "eos", "lumix", "coolpix", "powershot")
_LONGEST_CODE = 3
_YEAR = r"(?:18|19|20)\d\d"


@dataclass(frozen=True)
class Suggestion:
    term: Term
    count: int  # the pictures in the whole library that it matches
    words: range  # those of the text that it stands for, with the "in" or "with the" before them
    sure: bool  # a folder's name, or a part of a person's, may as well be meant as what a picture shows


def suggest(catalog: Catalog, text: str, scope: Scope | None = None) -> list[Suggestion]:
    """Terms that match some picture, each for other words, in the order of the text.

    A folder is offered only if it leaves some of the pictures in `scope`, and not all of the library.
    """
    words = [fold(word).strip(PUNCTUATION + ".") for word in text.split()[:_MOST_WORDS]]
    labels = _Labels(catalog)

    def narrows(term: Term, count: int) -> bool:
        return count < len(catalog.files) and bool(catalog.passing((scope or Scope()) & term).any())

    def longest_at(start: int) -> Suggestion | None:
        for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
            phrase = " ".join(words[start:end])
            for term in _readings(phrase, labels):
                count = int(np.count_nonzero(catalog.passing(Scope((term,)))))
                if count and (not isinstance(term, Folder) or narrows(term, count)):
                    return Suggestion(term, count, range(start, end), _is_sure(term, phrase))
        return None

    found: list[Suggestion] = []
    start = taken_until = 0
    while start < len(words):
        if not (suggestion := longest_at(start)):
            start += 1
            continue
        while start > taken_until and words[start - 1] in FILLER_WORDS:
            start -= 1
        found.append(replace(suggestion, words=range(start, suggestion.words.stop)))
        start = taken_until = suggestion.words.stop
    return found


def remaining_words(text: str, taken: Sequence[Suggestion]) -> str:
    """What is left of the text that `suggest` was given, once these suggestions are chips."""
    kept = [word for n, word in enumerate(text.split()) if not any(n in one.words for one in taken)]
    return " ".join(kept).strip(",; ")


def _is_sure(term: Term, phrase: str) -> bool:
    if isinstance(term, Person):
        return term.exact and _spaced_words(term.text) == f" {phrase} "
    return not isinstance(term, Folder)


class _Labels:
    def __init__(self, catalog: Catalog) -> None:
        nothing = np.zeros(len(catalog.files), bool)
        cameras, _ = catalog.label_counts(Camera.column, nothing)
        self.places, _ = catalog.label_counts(Place.column, nothing)
        people, _ = catalog.label_counts(Person.column, nothing)
        self.people = [(_spaced_words(person), person) for person in people.labels[1:]]
        self.cameras = [(f" {fold(camera)} ", camera) for camera in cameras.labels[1:]]
        self.folder_words = catalog.derived(_folder_words)


def _spaced_words(name: str) -> str:
    return " " + " ".join(word.strip(PUNCTUATION + ".") for word in fold(name).split()) + " "


def _folder_words(catalog: Catalog) -> str:
    """The words of all folders' names, between spaces."""
    names = {name for one in catalog.directories for name in one.path.split(os.sep.encode())}
    return " " + re.sub(r"[^\w/]|_", " ", fold(os.fsdecode(b" / ".join(names)))) + " "


def _readings(phrase: str, labels: _Labels) -> Iterator[Term]:
    with suppress(ValueError):
        yield from _dates(phrase)
    if stars := re.fullmatch(r"([1-5])(\+?)[ -]?stars?", phrase):
        yield Rating(f">={stars[1]}" if stars[2] else stars[1])
    if re.fullmatch(r"\d+(-\d+)? ?mm", phrase):
        yield Lens(phrase)
    people = [person for words, person in labels.people if f" {phrase} " in words]
    yield from (Person(person, exact=True) for person in people if _spaced_words(person) == f" {phrase} ")
    yield from _places(phrase, labels)
    if people and phrase not in FILLER_WORDS and (len(phrase) > 1 or not phrase.isascii()):
        yield Person(people[0], exact=True) if len(people) == 1 else Person(phrase.title())
    # A make, or words of a model that no sentence would hold: "d70" and "iphone 12", but not "digital".
    coded = re.search(r"\d", phrase) and re.search("[a-z]", phrase)
    for folded, camera in labels.cameras:
        if folded.startswith(f" {phrase} ") or (f" {phrase} " in folded and (coded or phrase in _FAMILIES)):
            start = folded.index(f" {phrase} ")
            yield Camera(camera[start : start + len(phrase)] if camera.isascii() else phrase)
            break
    with suppress(ValueError):
        yield Type.parse(phrase)
    words = phrase.split()
    if (
        len(phrase) > 2
        and FILLER_WORDS.isdisjoint(words[:1] + words[-1:])
        and f" {phrase} " in labels.folder_words
    ):
        yield Folder(phrase)


def _places(phrase: str, labels: _Labels) -> Iterator[Place]:
    if phrase and (place := labels.places.number_of(phrase)):
        yield Place(labels.places.labels[place], exact=True)
    if len(phrase) <= _LONGEST_CODE and phrase.isascii() and phrase not in SHORT_PLACES:
        return
    known = place_named(phrase)
    if known and (place := labels.places.number_of(known.town or known.country or "")):
        yield Place(labels.places.labels[place], exact=True)


def _dates(phrase: str) -> Iterator[Date]:
    if found := re.fullmatch(rf"({_YEAR})(?:-|–|\.\.| to )({_YEAR})", phrase):
        yield Date.parse(f"{found[1]}..{found[2]}")
    elif re.fullmatch(rf"{_YEAR}(-\d\d){{0,2}}", phrase):
        yield Date.parse(phrase)
    elif phrase == "this year":
        yield Date.parse(str(date.today().year))
    elif phrase == "last year":
        yield Date.parse(str(date.today().year - 1))
    elif found := re.fullmatch(rf"(?:(\d\d?) )?([a-z]+) (?:(\d\d?) |of )?({_YEAR})", phrase):
        day, name, year = found[1] or found[3], found[2], int(found[4])
        if name in _MONTH_NUMBERS:
            yield Date.parse(f"{year}-{_MONTH_NUMBERS[name]}" + (f"-{day}" if day else ""))
        elif name in _SEASONS and not day:
            first, last = _SEASONS[name]
            first_year = year - 1 if first > last else year
            yield Date((first_year, first), (year, last))
