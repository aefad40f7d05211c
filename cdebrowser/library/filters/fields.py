"""The fields that users can filter by: texts, numbers, shapes, formats and dates."""

import calendar
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cdebrowser.engine.core.arrays import Mask
from cdebrowser.imaging import RAW_ENDINGS, VIDEO_FORMATS, place_named
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.columns import LabelColumn, NumberColumn, TextColumn
from cdebrowser.library.catalog.dates import DAY, EPOCH, dates_of, own_dates_of, undated_of
from cdebrowser.library.catalog.lettering import Words
from cdebrowser.library.catalog.scope import Filter, Scope
from cdebrowser.library.catalog.texts import END, TextPool, fold
from cdebrowser.library.filters.term import NumberTerm, Term, TextTerm
from cdebrowser.store.metadata import TEXT_BREAK
from cdebrowser.wording import MONTHS

# A description holds these words, but the keywords and name of the photo that it means do not.
FILLER_WORDS = {
    *("a", "an", "the", "my", "and", "of", "in", "on", "at", "by", "from", "with"),
    *("taken", "photo", "photos", "picture", "pictures"),
}
_LONGEST_INITIALS = 3  # "SONY" reads better as "Sony", but "DJI" stays
PUNCTUATION = ",;!?\"'“”()"


def _make_and_model(camera: str) -> str:
    make = "Kodak" if "kodak" in camera.lower() else camera.partition(" ")[0]  # some say Eastman Kodak
    is_word = make.isupper() and len(make) > _LONGEST_INITIALS
    return f"{make.title() if is_word else make}\n{camera}"


class Camera(TextTerm):
    field = "camera"
    hint = 'a part of the make or model: camera:nikon or camera:"eos 5d"'
    column = LabelColumn("camera", _make_and_model, nested=True)


class Lens(TextTerm):
    field = "lens"
    hint = "a part of the lens's name: lens:50mm"
    column = LabelColumn("lens")

    def matches(self, catalog: Catalog) -> Mask:
        # Makers write the same focal length as "50mm", "50 mm", "50.0 mm" and "50.0mm".
        length, unit, rest = self.text.lower().partition("mm")
        if self.exact or not unit or not (length := length.rstrip())[-1:].isdigit():
            return super().matches(catalog)
        forms = [f"{length}{joint}mm{rest}" for joint in ("", " ", ".0 ", ".0")]
        return np.asarray(np.any([catalog.containing(self.column, form) for form in forms], axis=0))


class Keyword(TextTerm):
    field = "keyword"
    hint = "a part of a keyword: keyword:garden"
    column = LabelColumn("keywords")


class Person(TextTerm):
    field = "person"
    hint = 'a part of a name that another program gave: person:ada or person:"Ada Example"'
    column = LabelColumn("people")


SHORT_PLACES = ("usa", "uk", "uae", "nyc")  # other codes of countries are words too, such as "in" and "can"
_NO_COUNTRY = "Elsewhere"  # the open sea, and towns that someone wrote down without their country


def _with_country(place: str) -> str:
    return _NO_COUNTRY + place if place.startswith("\n") else place


class Place(TextTerm):
    field = "place"
    hint = 'a town, region or country: place:lisbon or place:"new york"'
    column = LabelColumn("place", _with_country, nested=True)

    def matches(self, catalog: Catalog) -> Mask:
        """Also takes a name in another language, and a place as Info shows it: "Lisbon, Portugal"."""

        def named(name: str | None) -> Mask:
            return catalog.containing(self.column, f"{END}{name}{END}")

        is_code = fold(self.text) in ("us", *SHORT_PLACES)  # "usa" is not meant as a part of Jerusalem
        mask = named(self.text) if is_code else super().matches(catalog)
        parts = [part.strip() for part in self.text.split(",")]
        if len(parts) > 1 and all(parts):
            mask |= np.logical_and.reduce([Place(part, self.exact).matches(catalog) for part in parts])
        if known := place_named(fold(self.text)):
            if not known.town:
                mask |= named(known.country)
            elif fold(known.town) != fold(self.text):
                mask |= named(known.town) & (named(known.country) | named(_NO_COUNTRY))
        return mask


class Name(TextTerm):
    field = "name"
    hint = "a part of the file's name: name:IMG_10"
    column = TextColumn("name")


class Caption(TextTerm):
    field = "caption"
    hint = "a part of the caption, title or comment: caption:birthday"
    column = TextColumn("caption")

    def matches(self, catalog: Catalog) -> Mask:
        if not self.exact:
            return super().matches(catalog)
        wholes = [f"{before}{self.text}{after}" for before, after in product((END, TEXT_BREAK), repeat=2)]
        return np.asarray(np.any([catalog.containing(self.column, whole) for whole in wholes], axis=0))


class Folder(TextTerm):
    field = "folder"
    hint = "a part of the folder's path: folder:holiday"

    def matches(self, catalog: Catalog) -> Mask:
        part = self.text.replace(os.sep, "/")
        found = catalog.derived(_folder_paths).containing(f"/{part.strip('/')}/" if self.exact else part)
        ids = np.array([directory.id for directory in catalog.directories], np.int64)
        return np.isin(catalog.file_directories, ids[found[1:]])  # a pool's first text is the empty one


class Text(TextTerm):
    """Plain words, each of which is in the file's name, caption, keywords or people, or in its picture."""

    field = "text"
    hint = 'words of a name, caption, keyword or person, or in the picture: text:"red bus"'

    @property
    def wanted(self) -> Words:
        """The filler words are not needed, unless there are no others."""
        words = tuple(word.strip(PUNCTUATION) or word for word in fold(self.text).split())
        return Words(words, tuple(dict.fromkeys(word for word in words if word not in FILLER_WORDS)) or words)

    @property
    def words(self) -> Sequence[str]:
        return self.wanted.needed

    def matches(self, catalog: Catalog) -> Mask:
        mask = np.ones(len(catalog.files), bool)
        in_picture = dict(zip(self.words, catalog.lettering_scores(self.wanted), strict=True))
        for word in sorted(self.words, key=len, reverse=True):  # a long word is likelier to rule all out
            mask &= catalog.passing(Scope((InTags(Text(word)),))) | (in_picture[word] > 0)
            if not mask.any():
                break
        return mask


@dataclass(frozen=True)
class InTags(Filter):
    """The files whose name and tags alone have all the words."""

    text: Text

    def passes(self, catalog: Catalog) -> Mask:
        if len(words := self.text.words) != 1:
            return catalog.passing(Scope(tuple(InTags(Text(word)) for word in words)))
        found = [catalog.with_word(one.column, words[0]) for one in (Name, Caption, Keyword, Person)]
        return np.asarray(np.logical_or.reduce(found))


@dataclass(frozen=True)
class InPicture(Filter):
    """The files whose picture alone has all the words."""

    text: Text

    def passes(self, catalog: Catalog) -> Mask:
        return np.asarray(catalog.lettering_scores(self.text.wanted).all(axis=0))


def _folder_paths(catalog: Catalog) -> TextPool:
    pool = TextPool()
    pool.add([os.fsdecode(one.path).replace(os.sep, "/") + "/" for one in catalog.directories])
    return pool


RATING = NumberColumn("rating", np.int8)
WIDTH, HEIGHT = NumberColumn("width", np.int32), NumberColumn("height", np.int32)


@dataclass(frozen=True)
class Rating(NumberTerm):
    field = "rating"
    hint = "a number of stars from 0 to 5: rating:5 or rating:>=4"
    lowest, highest = -1, 5  # XMP gives a rejected photo -1

    @classmethod
    def parse(cls, value: str) -> Self:
        if re.search(r"\d\.\d", value):  # there are no half stars
            raise ValueError
        return super().parse(value)

    def values(self, catalog: Catalog) -> NDArray[Any]:
        return catalog.numbers(RATING)

    @property
    def description(self) -> str:
        names = {"-1": "Rejected", "0": "Unrated", "1": "1 star"}
        return names.get(self.written, f"{self.amount} stars")


@dataclass(frozen=True)
class Megapixels(NumberTerm):
    field = "megapixels"
    hint = "a number or a range: megapixels:>12 or megapixels:8..24"

    def values(self, catalog: Catalog) -> NDArray[Any]:
        return catalog.numbers(WIDTH).astype(np.float64) * catalog.numbers(HEIGHT) / 1e6

    @property
    def description(self) -> str:
        return f"{self.amount} megapixels"


SHAPES = ("landscape", "portrait", "square", "panorama")
_PANORAMA_RATIO = 2  # wider than any camera's own frame

FORMAT_NAMES = {name: name.upper() for name in ("jpeg", "png", "gif", "bmp", "tiff", "avif", "heic", "raw")}
FORMAT_NAMES |= {"webp": "WebP", "jxl": "JPEG XL", "video": "Video"}
TYPE_NAMES = FORMAT_NAMES | {name: name.upper() for name in VIDEO_FORMATS} | {"webm": "WebM"}
_ALIASES = dict.fromkeys(("jpg", "jpe", "jfif", "mpo"), "jpeg")
_ALIASES |= {"tif": "tiff", "heif": "heic", "hif": "heic", "apng": "png"}
_ALIASES |= {"m4v": "mp4", "3g2": "3gp", "m2ts": "mts", "mpeg": "mpg", "videos": "video"}


def _format_of(text: str) -> str:
    """`text` is a format, or the end of a file's name."""
    ending = text.rpartition(".")[2].lower()
    name = "raw" if f".{ending}" in RAW_ENDINGS else _ALIASES.get(ending, ending)
    return f"video\n{name}" if name in VIDEO_FORMATS else name


FORMAT = LabelColumn("format", _format_of)


@dataclass(frozen=True)
class Shape(Term):
    field = "shape"
    hint = "landscape, portrait, square or panorama: shape:portrait"

    written: str = ""

    @classmethod
    def parse(cls, value: str) -> Self:
        if value.lower() not in SHAPES:
            raise ValueError
        return cls(value.lower())

    def matches(self, catalog: Catalog) -> Mask:
        width, height = catalog.numbers(WIDTH), catalog.numbers(HEIGHT)
        if self.written == "panorama":
            return width >= _PANORAMA_RATIO * height
        if self.written == "landscape":
            return width > height
        if self.written == "portrait":
            return width < height
        return np.equal(width, height)

    @property
    def description(self) -> str:
        return self.written.capitalize()


@dataclass(frozen=True)
class Type(Term):
    """A format, whatever the file is named. One maker's kind of RAW is told by its ending."""

    field = "type"
    hint = f"one of {', '.join(FORMAT_NAMES)}, or a RAW or video ending: type:png or type:nef"

    written: str = ""

    @classmethod
    def parse(cls, value: str) -> Self:
        name = value.lower().removeprefix(".")
        name = _ALIASES.get(name, name)
        if name not in TYPE_NAMES and f".{name}" not in RAW_ENDINGS:
            raise ValueError
        return cls(name)

    def matches(self, catalog: Catalog) -> Mask:
        if self.written in TYPE_NAMES:
            return catalog.containing(FORMAT, f"{END}{self.written}{END}")
        return catalog.containing(Name.column, f".{self.written}{END}")

    @property
    def description(self) -> str:
        return TYPE_NAMES.get(self.written, self.written.upper())


class Detail(NamedTuple):
    """Something that a picture can have or lack."""

    noun: str  # as it follows "With" and "No"
    of: Callable[[Catalog], Mask]


HAS = {
    "date": Detail("date", lambda catalog: ~catalog.derived(undated_of)),
    "place": Detail("place", lambda catalog: catalog.containing(Place.column, END)),
    "keyword": Detail("keywords", lambda catalog: catalog.containing(Keyword.column, END)),
    "person": Detail("people", lambda catalog: catalog.containing(Person.column, END)),
    "caption": Detail("caption", lambda catalog: ~catalog.containing(Caption.column, END + END)),
    "rating": Detail("rating", lambda catalog: catalog.numbers(RATING) != 0),
    "text": Detail("text", Catalog.has_lettering),
}


@dataclass(frozen=True)
class Has(Term):
    field = "has"
    hint = f"one of {', '.join(HAS)}: has:person or -has:place"

    written: str = ""

    @classmethod
    def parse(cls, value: str) -> Self:
        for name, detail in HAS.items():
            if value.lower() in (name, detail.noun):
                return cls(name)
        raise ValueError

    def matches(self, catalog: Catalog) -> Mask:
        return HAS[self.written].of(catalog)

    @property
    def label(self) -> str:
        return f"{'No' if self.negated else 'With'} {HAS[self.written].noun}"


Period = tuple[int, ...]  # a year, a year and month, or a year, month and day; empty for an open end
_PERIOD = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", re.ASCII)


@dataclass(frozen=True)
class Date(Term):
    field = "date"
    hint = "a year, month or day, or a range from earlier to later: date:2019-06 or date:2018-04..2018-07"

    first: Period
    last: Period
    exact: bool = False  # the date of a file does not stand in for a picture that has none

    @classmethod
    def parse(cls, value: str) -> Self:
        first, dots, last = value.partition("..")
        term = cls(_period(first), _period(last if dots else first))
        if not (term.first or term.last) or term.first_day > term.last_day:
            raise ValueError
        return term

    @classmethod
    def parse_exact(cls, value: str) -> Self:
        return replace(cls.parse(value), exact=True)

    @classmethod
    def day(cls, day: date) -> Self:
        period = (day.year, day.month, day.day)
        return cls(period, period)

    @property
    def first_day(self) -> date:
        return _first_day(*self.first) if self.first else date.min

    @property
    def last_day(self) -> date:
        return _last_day(*self.last) if self.last else date.max

    def matches(self, catalog: Catalog) -> Mask:
        dates = catalog.derived(own_dates_of if self.exact else dates_of)
        start = (self.first_day - EPOCH.date()).days * DAY
        end = (self.last_day - EPOCH.date()).days * DAY + DAY
        return np.logical_and(dates >= start, dates < end)

    @property
    def written(self) -> str:
        first, last = _written(self.first), _written(self.last)
        period = first if first == last else f"{first}..{last}"
        return f"={period}" if self.exact else period

    @property
    def description(self) -> str:
        first, last = period_text(self.first), period_text(self.last)
        if not (first and last):
            return f"From {first}" if first else f"Until {last}"
        if first == last:
            return first
        if len(self.first) > 1 and self.first_day.year == self.last_day.year:
            first = first.removesuffix(f" {self.first_day.year}")
        return f"{first}–{last}"


def period_text(period: Period) -> str:
    """As in "2019", "Jun 2019" and "15 Jun 2019"."""
    parts = [MONTHS[number - 1][:3] if place == 1 else str(number) for place, number in enumerate(period)]
    return " ".join(reversed(parts))


def _period(text: str) -> Period:
    if not text:
        return ()
    if not (found := _PERIOD.fullmatch(text)):
        raise ValueError
    period = tuple(int(part) for part in found.groups() if part)
    _first_day(*period)  # refuses the 13th month and the 30th of February
    return period


def _written(period: Period) -> str:
    if not period:
        return ""
    year, *month_and_day = period
    return "-".join([f"{year:04}", *(f"{number:02}" for number in month_and_day)])


def _first_day(year: int, month: int = 1, day: int = 1) -> date:
    return date(year, month, day)


def _last_day(year: int, month: int = 12, day: int | None = None) -> date:
    _, days_in_month = calendar.monthrange(year, month)
    return date(year, month, day or days_in_month)
