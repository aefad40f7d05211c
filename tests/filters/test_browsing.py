"""Counts, suggestions and the timeline's order."""

import numpy as np
import pytest

from cdebrowser.library.catalog.order import Order
from cdebrowser.library.catalog.texts import fold
from cdebrowser.library.duplicates.stacks import Families
from cdebrowser.library.filters.counts import choosing, count
from cdebrowser.library.filters.language import filter_text, parse_filter, scope_of
from cdebrowser.library.filters.suggestions import remaining_words, suggest
from cdebrowser.library.timeline import Headings, lay_out
from tests.filters.tagged import tagged


@pytest.mark.parametrize("where", ["", "camera:canon", "date:2018 -rating:5", "place:lisbon", "keyword:=bus"])
def test_each_count_is_what_a_click_on_it_shows(library, where):
    counts, terms = count(library.catalog(), scope_of(where)), parse_filter(where)
    assert counts.total == len(library.find(where))
    choices = [choice for some in counts.choices.values() for choice in some]
    assert len(choices) > 10
    for choice in choices:
        after = terms if choice.chosen else choosing(terms, choice.term)
        assert choice.count == len(library.find(filter_text(after))), choice


def test_a_chosen_make_opens_to_its_models_and_leaves_the_others_counted(library):
    cameras = count(library.catalog(), scope_of("camera:canon date:2018..")).choices["camera"]
    listed = [(fold(one.name), one.count, one.chosen) for one in cameras]
    assert listed == [
        ("canon", 3, True),
        ("eos 5d", 2, False),
        ("eos 5d mark ii", 1, False),
        ("nikon", 2, False),
    ]


def test_the_histogram_follows_every_filter_but_the_date(library):
    counts = count(library.catalog(), scope_of("camera:nikon date:2019"))
    months = np.flatnonzero(counts.months) + counts.first_month
    assert months.astype("datetime64[M]").astype(str).tolist() == ["2018-07", "2019-07"]


def test_an_empty_library_has_nothing_to_count_offer_or_list(fresh):
    assert count(fresh.catalog(), scope_of("date:2019 folder:x")).total == 0
    assert suggest(fresh.catalog(), "canon 2019") == []
    assert not any(len(lay_out(fresh.catalog(), scope_of(""), one, Headings.DAYS)) for one in Order)


@pytest.mark.parametrize(
    ("text", "labels", "rest"),
    [
        ("red bus 2019 canon", ["2019", "Camera: Canon"], "red bus"),
        ("the red bus, summer 2019, with the Canon", ["Jun–Aug 2019", "Camera: Canon"], "the red bus"),
        ("tram in Lisbon july 2019", ["Place: Lisbon", "Jul 2019"], "tram"),
        ("sao paulo 2017-2018 d70", ["Place: São Paulo", "2017–2018", "Camera: D70"], ""),
        ("winter 2020 5 stars", ["Dec 2019–Feb 2020", "5 stars"], ""),
        ("a 1999 sony with mark", [], "a 1999 sony with mark"),
        ("31 february 2018", ["2018"], "31 february"),
    ],
)
def test_words_are_offered_as_filters_that_match_something(library, text, labels, rest):
    found = suggest(library.catalog(), text)
    assert ([one.term.label for one in found], remaining_words(text, found)) == (labels, rest)


def sections(timeline):
    names = [fold(path.stem) for path in timeline.catalog.paths(timeline.rows)]
    return [" ".join(part) for part in np.split(np.array(names), timeline.starts[1:-1])]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (Order.NEWEST, ["img_10", "img_9 img_100", "cafe", "wide", "old", "plan"]),
        (Order.OLDEST, ["old", "wide", "cafe", "img_100 img_9", "img_10", "plan"]),
        (Order.NAME, ["cafe img_9 img_10 img_100 old plan wide"]),
        (Order.FOLDER, ["img_9 img_10 img_100", "cafe old wide", "plan"]),
    ],
)
def test_orders_and_their_sections(library, order, expected):
    assert sections(lay_out(library.catalog(), scope_of(""), order, Headings.MONTHS)) == expected


def test_the_largest_file_comes_first(library):
    timeline = lay_out(library.catalog(), scope_of(""), Order.SIZE, Headings.AUTOMATIC)
    sizes = [path.stat().st_size for path in timeline.catalog.paths(timeline.rows)]
    assert sizes == sorted(sizes, reverse=True)


def test_headings_name_the_day_or_the_month(library):
    days, months = (
        lay_out(library.catalog(), scope_of(""), Order.NEWEST, one)
        for one in (Headings.DAYS, Headings.MONTHS)
    )
    assert (days.heading(4), months.heading(1)) == ("Wednesday, 5 May 1965", "July 2019")
    assert months.years == {2019: 0, 2018: 3, 1965: 5, None: 6}
    assert days.heading(5) == months.heading(5) == "No date"


def test_months_with_few_pictures_share_a_heading(library):
    timeline = lay_out(library.catalog(), scope_of(""), Order.NEWEST, Headings.AUTOMATIC)
    assert sections(timeline) == ["img_10 img_9 img_100 cafe wide old", "plan"]
    assert [timeline.heading(one) for one in range(2)] == ["May 1965 to December 2019", "No date"]
    assert timeline.years == {2019: 0, 2018: 3, 1965: 5, None: 6}


def test_days_with_few_pictures_share_a_heading_across_years_only_to_fill_it(fresh, tmp_path):
    for number in range(60):
        tagged(tmp_path / f"p/{number}.jpg", f"2020-06-01T10:{number:02}")
    for number, day in enumerate([*3 * ["2020-03-09", "2020-01-02"], "2019-12-31", "2017-05-04"]):
        tagged(tmp_path / f"p/few{number}.jpg", day)
    fresh.index(tmp_path / "p")
    timeline = lay_out(fresh.catalog(), scope_of(""), Order.NEWEST, Headings.AUTOMATIC)
    assert [(timeline.heading(one), timeline.files_in(one)) for one in range(3)] == [
        ("Monday, 1 June 2020", 60),
        ("2 January to 9 March 2020", 6),
        ("4 May 2017 to 31 December 2019", 2),
    ]


def test_a_stack_stands_where_its_best_passing_file_does(library):
    catalog = library.catalog()
    names = [fold(path.stem) for path in catalog.paths(np.arange(7))]
    ranks = {"wide": 0, "old": 1, "plan": 2}
    stack = np.array([7 if name in ranks else row for row, name in enumerate(names)])
    stacks = Families(catalog, stack, np.array([ranks.get(name, 0) for name in names]), stack, stack)

    def laid(where, opened=()):
        scope = scope_of(f"-folder:holiday {where}")
        timeline = lay_out(catalog, scope, Order.NEWEST, Headings.DAYS, stacks, opened)
        return sections(timeline), timeline.sizes.tolist()

    assert laid("") == (["cafe", "wide"], [1, 3])
    assert laid("-name:wide") == (["cafe", "old"], [1, 2])
    assert laid("", {int(catalog.files[names.index("plan")])}) == (["cafe", "wide old plan"], [1, 3, 0, 0])
    assert laid("name:none")[1] == []
