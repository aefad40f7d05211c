"""The files of a scope as the Library tab lists them: in order, stacked, and under headings."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import NamedTuple

import numpy as np

from cdebrowser.engine.core.arrays import Ints
from cdebrowser.library.catalog.catalog import Catalog
from cdebrowser.library.catalog.dates import DAY, datetime_of, months_of, own_dates_of
from cdebrowser.library.catalog.order import Order, ordered_rows
from cdebrowser.library.catalog.scope import Scope
from cdebrowser.library.disk.paths import joined, printable
from cdebrowser.library.duplicates.stacks import Families
from cdebrowser.library.filters.fields import HEIGHT, WIDTH, Type
from cdebrowser.store.metadata import NO_DATE
from cdebrowser.wording import MONTHS, day_text

_CARDS_FOR_A_HEADING = 6  # fewer would leave most of their row empty
_MOST_SPARSE_HEADINGS = 3  # so few waste no room
CARD_HEIGHT = 1000  # in the units of `Timeline.edges`
_NARROWEST, _WIDEST = 400, 4000  # a card shows only the middle of a picture that is longer still


class Headings(Enum):
    AUTOMATIC = "Automatic headings"
    DAYS = "A heading for each day"
    MONTHS = "A heading for each month"


class Pile(NamedTuple):
    """What a stack holds, of the files in the scope."""

    files: int
    versions: int  # copies count as one
    shots: int  # versions count as one too

    @property
    def name(self) -> str:
        if self.shots > 1:
            return f"Burst of {self.shots:,}{self._more(self.shots)}"
        if self.versions > 1:
            return f"{self.versions:,} versions{self._more(self.versions)}"
        return f"{self.files:,} copies"

    def _more(self, named: int) -> str:
        return f", {self.files:,} files" if self.files > named else ""


@dataclass(frozen=True, eq=False)
class Timeline:
    """A card is a place in the list. A section is a run of cards under one heading."""

    catalog: Catalog
    scope: Scope
    order: Order
    total: int  # the files in the scope, with those that lie under others
    rows: Ints  # for each card, its row of the catalog
    sizes: Ints  # for each card, the files of the stack that it leads: 1 if alone, 0 if it follows its leader
    starts: Ints  # each section's first card, and then the number of cards
    keys: Ints  # each section's directory, or its date, which can be `NO_DATE`
    videos: Ints  # how many of each section's files are videos
    by_day: bool
    years: dict[int | None, int]  # the first card of each, if sorted by date; None stands for no date
    stack: Ints | None  # as in `Stacks`
    piles: Ints  # a column for each stack: its top file's row, in rising order, its versions and its shots
    edges: Ints  # with the cards side by side in their pictures' shapes, each one's left and the last's right
    closed_lengths: Ints  # how much of that each section takes while its stacks are closed

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_dated(self) -> bool:
        return self.order in (Order.NEWEST, Order.OLDEST)

    @property
    def has_headings(self) -> bool:
        return self.is_dated or self.order is Order.FOLDER

    def file(self, card: int) -> int:
        return int(self.catalog.files[self.rows[card]])

    def picture(self, card: int) -> int:
        return int(self.catalog.file_pictures[self.rows[card]])

    def is_open(self, card: int) -> bool:
        """Whether the card is one of a stack that is laid out."""
        return not self.sizes[card : card + 2].all()

    def leader(self, card: int) -> int:
        while not self.sizes[card]:
            card -= 1
        return card

    def pile(self, card: int) -> Pile | None:
        """Of the stack that the card leads or lies in."""
        leader = self.leader(card)
        if self.sizes[leader] == 1:
            return None
        _, versions, shots = self.piles[:, bisect_right(self.piles[0], self.rows[leader]) - 1].tolist()
        return Pile(int(self.sizes[leader]), versions, shots)

    def files_in(self, section: int) -> int:
        """With those that lie under others."""
        return int(self.sizes[self.starts[section] : self.starts[section + 1]].sum())

    def files_under(self, cards: Ints) -> int:
        """How many lie hidden under these cards, in closed stacks."""
        next_sizes = self.sizes[np.minimum(cards + 1, len(self) - 1)]
        closed = cards[(self.sizes[cards] > 1) & (next_sizes > 0)]
        return int(self.sizes[closed].sum()) - len(closed)

    def card_of(self, file: int) -> int | None:
        """The card that shows a file, or else the top of the stack that holds it."""
        row = np.searchsorted(self.catalog.files, file)
        if row == len(self.catalog.files) or self.catalog.files[row] != file:
            return None
        cards = np.flatnonzero(self.rows == row)
        if not len(cards) and self.stack is not None:
            cards = np.flatnonzero(self.stack[self.rows] == self.stack[row])
        return int(cards[0]) if len(cards) else None

    def section_of(self, card: int) -> int:
        return bisect_right(self.starts, card) - 1  # unlike numpy's, it keeps Python's lock while painting

    def heading(self, section: int) -> str:
        if not self.is_dated:
            return printable(joined(self.catalog.derived(_directory_paths)[int(self.keys[section])]))
        if self.keys[section] == NO_DATE:
            return "No date"
        last_card = self.leader(int(self.starts[section + 1]) - 1)
        ends = self.keys[section], self.catalog.derived(own_dates_of)[self.rows[last_card]]
        first, last = sorted(datetime_of(int(end) // 1000).date() for end in ends)
        if self.by_day and first == last:
            return day_text(first)
        start, end = (self._without_year(day) for day in (first, last))
        if first.year != last.year:
            return f"{start} {first.year} to {end} {last.year}"
        return f"{end} {last.year}" if start == end else f"{start} to {end} {last.year}"

    def _without_year(self, day: date) -> str:
        month = MONTHS[day.month - 1]
        return f"{day.day} {month}" if self.by_day else month


def lay_out(
    catalog: Catalog,
    scope: Scope,
    order: Order,
    headings: Headings,
    stacks: Families | None = None,
    opened: Collection[int] = (),
) -> Timeline:
    """`opened` holds ids of files whose stacks are laid out."""
    passing = ordered_rows(catalog, scope, order)
    rows, sizes, piles = passing, np.ones_like(passing), np.empty((3, 0), int)
    if stacks:
        rows, sizes, piles = _stacked(passing, stacks, opened)
    leaders = np.flatnonzero(sizes)  # the rest of an open stack stays under its leader's heading
    keys: Ints = np.zeros(len(leaders), np.int64)
    runs, by_day, is_dated = keys, False, order in (Order.NEWEST, Order.OLDEST)
    if order is Order.FOLDER:
        keys = runs = catalog.file_directories[rows[leaders]]
    elif is_dated:
        keys = catalog.derived(own_dates_of)[rows[leaders]]
        runs, dated = keys // DAY, keys != NO_DATE
        by_day = headings is Headings.DAYS or (headings is Headings.AUTOMATIC and _fills_days(runs[dated]))
        if not by_day:
            runs[dated] = catalog.derived(months_of)[rows[leaders[dated]]]
    firsts = _run_starts(runs)
    years = _year_starts(keys[firsts], leaders[firsts]) if is_dated else {}
    if is_dated and headings is Headings.AUTOMATIC and len(firsts) > _MOST_SPARSE_HEADINGS:
        firsts = _joining_sparse(firsts, keys, across_years=False)
        firsts = _joining_sparse(firsts, keys, across_years=True)
    starts, stack = np.append(leaders[firsts], len(rows)), stacks.stack if stacks else None
    widths = catalog.derived(_card_widths)[rows]
    edges = np.append(0, np.cumsum(widths, dtype=np.int64))
    closed = np.add.reduceat(widths[leaders], firsts, dtype=np.int64)
    is_video = catalog.passing(Scope((Type("video"),)))[rows[leaders]]  # a stack is all of one kind
    videos = np.add.reduceat(np.where(is_video, sizes[leaders], 0), firsts)
    return Timeline(
        catalog,
        scope,
        order,
        len(passing),
        rows,
        sizes,
        starts,
        keys[firsts],
        videos,
        by_day,
        years,
        stack,
        piles,
        edges,
        closed,
    )


def _card_widths(catalog: Catalog) -> Ints:
    widths = CARD_HEIGHT * catalog.numbers(WIDTH).astype(np.int64) // catalog.numbers(HEIGHT).clip(1)
    return np.asarray(widths.clip(_NARROWEST, _WIDEST), np.int32)


def _stacked(rows: Ints, stacks: Families, opened: Collection[int]) -> tuple[Ints, Ints, Ints]:
    """The cards' rows and sizes, and the piles. A stack stands where the best of its files in `rows` does."""
    stack = stacks.stack[rows]
    members = np.argsort(stack)
    repeated = np.diff(stack[members]) == 0
    members = members[np.append(repeated, False) | np.append(False, repeated)] if len(rows) else members
    members = members[np.lexsort((rows[members], stacks.rank[rows[members]], stack[members]))]
    firsts = _run_starts(stack[members])
    counts = np.diff(firsts, append=len(members))
    sizes, places = np.ones(len(rows), np.int32), np.arange(len(rows))
    sizes[members] = 0
    sizes[members[firsts]] = counts
    open_stacks = stacks.stack[np.isin(stacks.catalog.files, list(opened))]
    following = (sizes[members] == 0) & np.isin(stack[members], open_stacks)
    places[members] = np.repeat(members[firsts], counts)
    cards = np.concatenate([np.flatnonzero(sizes), members[following]])
    cards = cards[np.argsort(places[cards], kind="stable")]
    tops = rows[members[firsts]]
    versions, shots = (_distinct(ids[rows[members]], firsts) for ids in (stacks.copies, stacks.shots))
    return rows[cards], sizes[cards], np.array([tops, versions, shots])[:, np.argsort(tops)]


def _distinct(ids: Ints, firsts: Ints) -> Ints:
    """How many different ids each run has. No id is in two runs."""
    is_new = np.zeros(len(ids), int)
    is_new[np.unique(ids, return_index=True)[1]] = 1
    return np.add.reduceat(is_new, firsts)


def _fills_days(days: Ints) -> bool:
    return len(_run_starts(days)) <= max(_MOST_SPARSE_HEADINGS, len(days) / _CARDS_FOR_A_HEADING)


def _joining_sparse(firsts: Ints, dates: Ints, *, across_years: bool) -> Ints:
    """Sections with few cards become one with such sections beside them."""
    sparse = (np.diff(firsts, append=len(dates)) < _CARDS_FOR_A_HEADING) & (dates[firsts] != NO_DATE)
    joins = sparse[1:] & sparse[:-1]
    if not across_years:
        joins &= np.diff(_years_of(dates[firsts])) == 0
    return np.asarray(firsts[np.append(True, ~joins)])


def _year_starts(dates: Ints, cards: Ints) -> dict[int | None, int]:
    """Of these cards, the first in each year. Those without a date come last."""
    years = _years_of(dates[dates != NO_DATE])
    firsts = _run_starts(years)
    starts: dict[int | None, int] = dict(zip(years[firsts].tolist(), cards[firsts].tolist(), strict=True))
    if len(years) < len(dates):
        starts[None] = int(cards[len(years)])
    return starts


def _years_of(dates: Ints) -> Ints:
    return np.asarray(dates.astype("datetime64[ms]").astype("datetime64[Y]").astype(int) + 1970)


def _run_starts(values: Ints) -> Ints:
    return np.flatnonzero(np.diff(values, prepend=values[:1] - 1))


def _directory_paths(catalog: Catalog) -> dict[int, bytes]:
    return {directory.id: directory.path for directory in catalog.directories}
