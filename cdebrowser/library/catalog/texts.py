"""Many short texts, held so that one pass of numpy finds a part in all of them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Arrays, Ints, Mask

END = "\0"  # stands before and after each text, so a part can be tied to either end
_ACCENTS = re.compile("[\u0300-\u036f]")
# These letters have no decomposition, but people type them without their stroke or as two letters.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
_IS_LETTER = np.array([chr(code).isascii() and chr(code).isalpha() for code in range(256)])
# "bus" should not find "business", but "harb" may find "harbour".
_SHORTEST_PREFIX = 4
_SHORTEST_NOUN = 3


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _PLAIN.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


class TextPool:
    """Texts by number. It only grows, so numbers that were handed out stay valid. Number 0 is empty."""

    def __init__(self) -> None:
        self._chunks: list[tuple[NDArray[np.uint8], Ints]] = []  # folded UTF-8, and where each END is
        self._count = 0
        TextPool.add(self, [""])

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        """The pool that gave these `arrays`."""
        pool = cls()
        for data in np.split(arrays["texts"], arrays["chunk ends"][:-1])[1:]:  # the first is the empty text
            pool._add_chunk(data)
        return pool

    def arrays(self) -> Arrays:
        chunks = [data for data, _ in self._chunks]
        return {"texts": np.concatenate(chunks), "chunk ends": np.cumsum([len(data) for data in chunks])}

    def __len__(self) -> int:
        return self._count

    def add(self, texts: Sequence[str]) -> None:
        if texts:
            self._add_chunk(np.frombuffer(_encoded(END + END.join(texts) + END), np.uint8))

    def containing(self, part: str) -> Mask:
        return self._matching(part)

    def with_word(self, word: str) -> Mask:
        """The texts with this word, its singular or plural, or a longer word if this one is long enough."""
        mask = self._matching(word, starts_word=True, ends_word=len(word) < _SHORTEST_PREFIX)
        for form in _other_numbers(word):
            mask |= self._matching(form, starts_word=True, ends_word=True)
        return mask

    def _add_chunk(self, data: NDArray[np.uint8]) -> None:
        ends = np.flatnonzero(data == 0).astype(np.int32)
        self._chunks.append((data, ends))
        self._count += len(ends) - 1

    def _matching(self, part: str, *, starts_word: bool = False, ends_word: bool = False) -> Mask:
        needle = _encoded(part)
        masks = []
        for data, ends in list(self._chunks):
            starts = _occurrences(data, needle)
            if starts_word and needle[:1].isalpha():
                starts = starts[~_IS_LETTER[data[starts - 1]]]
            if ends_word and needle[-1:].isalpha():
                starts = starts[~_IS_LETTER[data[starts + len(needle)]]]
            masks.append(np.zeros(len(ends), bool))
            masks[-1][np.searchsorted(ends, starts.astype(np.int32), "right") - 1] = True
        return np.concatenate([mask[:-1] for mask in masks])


class LabelPool:
    """Sets of labels by number, such as each photo's keywords. It only grows. Number 0 is the empty set.

    Labels that differ only in case or accents are one label. If sets are `nested` from broad to narrow, as
    country, region and town are, `narrower` leads from its first label to its last.
    """

    def __init__(self, *, nested: bool) -> None:
        self._nested = nested
        self.labels = [""]
        self.narrower: dict[int, set[int]] = {}
        self._numbers = {"": 0}  # by folded label
        self._spellings = {"": 0}  # the same by label as written, which saves folding it again
        self._texts = TextPool()
        self._members = np.empty((2, 0), np.int32)  # pairs of a set and one of its labels
        self._count = 1

    @classmethod
    def of(cls, arrays: Arrays, *, nested: bool) -> Self:
        """The pool that gave these `arrays`."""
        pool = cls(nested=nested)
        pool._add_labels(arrays["labels"].tobytes().decode(errors="surrogatepass").split("\n"))
        for first, last in arrays["narrower"].tolist():
            pool.narrower.setdefault(first, set()).add(last)
        pool._members, pool._count = arrays["members"].copy(), int(arrays["count"])
        return pool

    def arrays(self) -> Arrays:
        narrower = [(first, last) for first, lasts in self.narrower.items() for last in lasts]
        return {
            "labels": np.frombuffer("\n".join(self.labels).encode(errors="surrogatepass"), np.uint8),
            "narrower": np.array(narrower, np.int32),
            "members": self._members,
            "count": np.array(self._count),
        }

    def __len__(self) -> int:
        return self._count

    def add(self, texts: Sequence[str]) -> None:
        """Each text holds one label on each line."""
        if not texts:
            return
        written = "\n".join(texts).split("\n")
        self._add_labels(written)
        labels = np.fromiter(map(self._spellings.__getitem__, written), np.int64, len(written))
        sizes = [text.count("\n") + 1 for text in texts]
        sets = np.repeat(np.arange(len(texts)) + self._count, sizes)[labels != 0]
        labels = labels[labels != 0]
        if self._nested:
            firsts, lasts = labels[np.diff(sets, prepend=0) != 0], labels[np.diff(sets, append=0) != 0]
            for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
                self.narrower.setdefault(first, set()).add(last)
        pairs = np.sort(sets << 32 | labels)  # as one number each, which sorts many times faster
        pairs = pairs[np.diff(pairs, prepend=0) != 0]  # a town may be named like its region
        members = np.array([pairs >> 32, pairs & 0xFFFFFFFF], np.int32)
        self._members = np.concatenate([self._members, members], axis=1)
        self._count += len(texts)

    def number_of(self, label: str) -> int | None:
        return self._numbers.get(fold(label))

    def containing(self, part: str) -> Mask:
        return self._sets_with(self._texts.containing(part))

    def with_word(self, word: str) -> Mask:
        return self._sets_with(self._texts.with_word(word))

    def label_counts(self, sets: Ints) -> Ints:
        """For each label, how many of these sets hold it."""
        weights = np.bincount(sets, minlength=self._count)
        holders, labels = self._members
        return np.bincount(labels, weights[holders], len(self.labels)).astype(np.int64)

    def _add_labels(self, written: Sequence[str]) -> None:
        known = len(self.labels)
        for label in dict.fromkeys(written):
            if label not in self._spellings:
                self._spellings[label] = self._numbers.setdefault(fold(label), len(self.labels))
                if self._spellings[label] == len(self.labels):
                    self.labels.append(label)
        self._texts.add(self.labels[known:])

    def _sets_with(self, labels: Mask) -> Mask:
        holders, members = self._members
        mask = np.zeros(self._count, bool)
        mask[holders[labels[members]]] = True
        return mask


def _other_numbers(word: str) -> list[str]:
    """English singulars and plurals of a word that a search for its start would miss."""
    stems = (word.removesuffix("s"), re.sub(r"(s|x|ch|sh)es$", r"\1", word))
    forms = [stem for stem in stems if len(stem) >= _SHORTEST_NOUN]
    if len(word) < _SHORTEST_PREFIX and word.isalpha():
        forms.append(word + ("es" if word.endswith(("s", "x")) else "s"))
    return [form for form in forms if form != word]


def _encoded(text: str) -> bytes:
    return fold(text).encode(errors="surrogatepass")


def _occurrences(data: NDArray[np.uint8], needle: bytes) -> Ints:
    """Where `needle` starts. Its first two bytes are compared everywhere, and the rest where those fit."""
    room = len(data) - len(needle) + 1
    if room <= 0 or not needle:
        return np.empty(0, np.intp)
    fits = data[:room] == needle[0]
    if len(needle) > 1:
        fits &= data[1 : room + 1] == needle[1]
    starts = np.flatnonzero(fits)
    for offset in range(2, len(needle)):
        starts = starts[data[offset:][starts] == needle[offset]]
    return starts
