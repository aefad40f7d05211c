"""Common words for what a picture might show, which the words of a search are measured against.

Some picture always comes closest to any words, and an elephant comes quite close to "zebra". What tells
it from a zebra is that another word fits it far better.
"""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Mask
from cdebrowser.engine.core.vector_method import unit_rows
from cdebrowser.locations import resource

LIST_FILE, VECTORS_FILE = resource("words.toml"), resource("word-vectors.npz")

# The likeness of two texts is their cosine around the list's mean. A translation has 0.6 to 0.8.
_SYNONYM, _CLOSE_SYNONYM = 0.6, 0.72
_KNOWN = 0.46  # below this, the list has nothing like a text
_AS_LIKELY = 0.1  # a broad word this far behind the nearest word may be meant as well

# By how much a word of the list may fit a picture better than the search's own words do.
_FOR_A_SYNONYM = 0.02  # the model knows English best
_FOR_A_SETTING = 0.02  # a dog on a beach is still a dog
_AMONG_PEOPLE = 0.025  # a man is also a face, a portrait and a tourist
_FOR_A_KIND = 0.06  # "owl" fits an owl far better than "animal" does
# Portraits are often captioned with a name, so any unknown word fits them as well as "face" does.
_UNKNOWN_AMONG_PEOPLE = 0.025
_NEARLY_THE_BEST = 0.01  # a picture shows people if a word for them is this close to its best


@dataclass(frozen=True)
class Group:
    """A table of the list, whose head tells what the fields mean."""

    words: tuple[str, ...]
    broad: tuple[str, ...] = ()
    role: str = ""


def read_groups() -> list[Group]:
    def split(text: str) -> tuple[str, ...]:
        return tuple(word.strip() for word in text.split(",") if word)

    tables = tomllib.loads(LIST_FILE.read_text("utf-8")).values()
    return [Group(split(one["words"]), split(one.get("broad", "")), one.get("role", "")) for one in tables]


def words_of(groups: Iterable[Group]) -> list[str]:
    return list(dict.fromkeys(word for group in groups for word in (*group.broad, *group.words)))


@dataclass(frozen=True, eq=False)
class Sense:
    """How the words of one search stand to the list."""

    vector: Floats
    rivals: Floats  # the vectors of the list's words
    allowances: Floats  # for each rival
    for_people: Mask  # of the rivals
    is_known: bool = True
    is_name: bool = False

    def leads(self, pictures: Floats) -> Floats:
        """For unit vectors of pictures, by how much the words fit each better than any rival does."""
        cosines = pictures @ self.rivals.T
        leads: Floats = pictures @ self.vector - (cosines - self.allowances).max(axis=1)
        as_people = cosines.max(axis=1, where=self.for_people, initial=-1)
        show_people = as_people >= cosines.max(axis=1) - _NEARLY_THE_BEST
        if self.is_name:
            leads[show_people] = -np.inf
            leads -= _UNKNOWN_AMONG_PEOPLE  # people are also in pictures that mainly show something else
        elif not self.is_known:
            leads[show_people] -= _UNKNOWN_AMONG_PEOPLE
        return leads


class Vocabulary:
    def __init__(self, groups: list[Group], vectors: Floats) -> None:
        """`vectors` are those of `words_of(groups)`."""
        self._groups, self._words = groups, words_of(groups)
        self._places = {word: place for place, word in enumerate(self._words)}
        self._is_rival = ~self._with_role("name")
        self._rivals = vectors[self._is_rival]
        self._center = self._rivals.mean(axis=0)
        self._centered = unit_rows(vectors - self._center)

    def sense_of(self, vector: Floats) -> Sense | None:
        """None for the vector of another model than the list's."""
        if vector.shape != self._center.shape:
            return None
        likeness = self._centered @ unit_rows((vector - self._center)[None])[0]
        nearest, best = int(likeness.argmax()), float(likeness.max())

        allowances = np.zeros(len(self._words), np.float32)
        allowances[self._with_role("setting")] = _FOR_A_SETTING
        for_people = self._with_role("people")
        if best >= _KNOWN and for_people[nearest]:
            allowances[for_people] = _AMONG_PEOPLE
        allowances[likeness >= np.clip(best, _SYNONYM, _CLOSE_SYNONYM)] = _FOR_A_SYNONYM
        meant = {self._words[place] for place in np.flatnonzero(likeness >= max(best - _AS_LIKELY, _KNOWN))}
        allowances[self._in(group for group in self._groups if meant.intersection(group.broad))] = _FOR_A_KIND
        return Sense(
            vector,
            self._rivals,
            allowances[self._is_rival],
            for_people[self._is_rival],
            is_known=best >= _KNOWN,
            is_name=best >= _KNOWN and not self._is_rival[nearest],
        )

    def _with_role(self, role: str) -> Mask:
        return self._in(group for group in self._groups if group.role == role)

    def _in(self, groups: Iterable[Group]) -> Mask:
        mask = np.zeros(len(self._words), bool)
        mask[[self._places[word] for word in words_of(groups)]] = True
        return mask


@cache
def vocabulary() -> Vocabulary:
    """Its vectors are shipped, since the model would take minutes. scripts/word_vectors.py makes them."""
    with np.load(VECTORS_FILE) as stored:
        return Vocabulary(read_groups(), stored["vectors"].astype(np.float32))
