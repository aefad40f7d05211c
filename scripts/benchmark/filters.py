"""The rows for filters and the timeline, on a library of made-up names and tags."""

import os
import random
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

import xxhash

from cdebrowser import Library, Task, imaging
from cdebrowser.library.catalog.order import ordered_rows
from cdebrowser.library.filters.counts import count, store_columns
from cdebrowser.library.filters.language import scope_of
from cdebrowser.library.indexing.tags import tag_record
from cdebrowser.store.metadata import TAGS_VERSION, TagRecord
from cdebrowser.store.records import NewFile, NewPicture, Stamp
from scripts.benchmark.probe import median, medians, memory, probe, seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

THUMBNAILS = 400  # only the first pictures get one: a million would take 12 GB
_SCROLLING_SECONDS = 20
# Each round fills in other values, so that no filter is answered from memory.
_FILTERS = (
    "date:201{n}",
    "camera:maker{n} date:200{n}-04..202{n}-07",
    "rating:>={stars} -keyword:{word}",
    "place:country1{n} lens:{n}0mm",
    "name:IMG_1{n}",
    "folder:{word} -type:raw shape:portrait megapixels:>1{n}",
    'text:"{word} {other}"',
    "-text:{other}",
    "person:person1{n} -has:place",
)
_WORDS = [
    "".join(parts)
    for parts in product(
        *3 * [["ba", "de", "fi", "go", "ku", "la", "mé", "ni", "po", "ru", "sa", "te", "vi", "wo", "zu"]]
    )
]


def filters(workspace: Workspace) -> Iterator[Row]:
    folder = workspace.camera()
    rounds = [(probe("filters.tagging", folder), probe("filters.indexing", folder)) for _ in range(3)]
    tags, whole = map(median, zip(*rounds, strict=True))
    yield Row(
        "Reading and storing tags while indexing camera JPEGs",
        f"adds {tags / (whole - tags):.1%} to the processor time",
        minor=True,
    )
    loading, each = probe("filters.naming_places")
    share = each / (whole / len(os.listdir(folder)))
    yield Row(
        "Naming the place of a photo with GPS",
        f"adds {share:.1%}, and {ms(loading)} once to load the names",
        minor=True,
    )
    size = workspace.sizes[-1]
    cache = workspace.built(f"tags-{size}", TAGS_VERSION, lambda to: fill(to, workspace.photos, size))
    probe("filters.storing", cache)
    found = probe("filters.filtering", cache)
    yield Row(
        f"A filter and its counts over {size:,}",
        f"{ms(found['median'])}; the slowest kind {ms(found['slowest'])}",
    )
    yield Row(
        "After a start",
        f"{ms(found['first'])} for counts; {ms(found['first_text'])} for words; {found['memory']:,.0f} MB",
    )
    found = medians([probe("filters_window.scrolling", cache, _SCROLLING_SECONDS) for _ in range(3)])
    yield Row(
        "Longest stall of the Library there",
        f"{ms(found['scrolling'])} scrolling; {ms(found['working'])} filtering and sorting",
    )


def indexing(folder: str) -> float:
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        start = time.process_time()
        library.index(folder)
        return time.process_time() - start


def tagging(folder: str) -> float:
    """This includes opening each file, which indexing does anyway."""
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        paths, blank = sorted(Path(folder).iterdir()), NewPicture(1, 1, None, b"", {})
        names = [os.fsencode(path.name) for path in paths]
        library.cache.files.add(
            [NewFile(b"/", name, Stamp(1, 1, 1, 0), hash=name, picture=blank) for name in names]
        )
        pictures, start = library.catalog().pictures.tolist(), time.process_time()
        records = (tag_record(imaging.read_metadata(path)) for path in paths)
        library.cache.tags.put(dict(zip(pictures, records, strict=True)))
        return time.process_time() - start


def naming_places() -> tuple[float, float]:
    """The first lookup, and the mean of later ones across Europe."""
    rng = random.Random(0)
    positions = [(rng.uniform(45, 52), rng.uniform(0, 25)) for _ in range(1000)]
    loading = seconds(lambda: imaging.place_at(positions[0]))
    return loading, seconds(lambda: list(map(imaging.place_at, positions))) / len(positions)


def storing(cache: str) -> None:
    """As at the end of a scan."""
    with Library(cache) as library:
        store_columns(library.cache, library.catalog(), Task())


def filtering(cache: str) -> dict[str, float]:
    """From a filter's text to its files in order and all the sidebar's counts."""
    with Library(cache) as library:
        library.catalog().select()  # any search needs this much
        before = memory(peak=False)

        def run(where: str) -> float:
            def work() -> None:
                catalog, scope = library.catalog(), scope_of(where)
                assert count(catalog, scope).total == len(ordered_rows(catalog, scope))

            return seconds(work)

        first, first_text = run("lens:1"), run("text:first folder:first")
        times = [
            median(run(one.format(n=n, stars=n, word=_WORDS[n], other=_WORDS[n + 9])) for n in range(1, 6))
            for one in _FILTERS
        ]
        grown = memory(peak=False) - before
    return {
        "first": first,
        "first_text": first_text,
        "median": median(times),
        "slowest": max(times),
        "memory": grown,
    }


def fill(cache: Path, photos: list[Path], size: int) -> None:
    """Outings of up to 200 shots over 25 years. Most have keywords, and a tenth are copies."""
    rng, start = random.Random(0), int(time.mktime((2000, 1, 1, 0, 0, 0, 0, 0, 0)))
    weights = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # as words are used
    thumbnails = [imaging.pack_thumbnail(imaging.load(photo)) for photo in photos[-THUMBNAILS:]]

    def words(most: int) -> list[str]:
        return rng.choices(_WORDS, cum_weights=weights, k=rng.randint(0, most))

    with Library(cache) as library:
        (root := cache / "photos").mkdir()
        library.folders.add(root)
        files: list[NewFile] = []
        left = 0
        for number in range(size):
            if not left:
                left, taken = rng.randint(1, 200), start + rng.randrange(25 * 365 * 86400)
                camera, town = rng.randrange(40), rng.randrange(3000)
                directory = os.fsencode(
                    root / str(time.gmtime(taken).tm_year) / " ".join([str(number), *words(2)])
                )
            left, taken = left - 1, taken + rng.randrange(300)
            tags = TagRecord(
                format="raw" if number % 4 == 0 else "jpeg",
                taken=taken if number % 7 else None,
                camera=f"Maker{camera % 8} Model {camera}",
                lens=f"{rng.randrange(10, 70)}mm f/2.8",
                rating=rng.choice([None, None, 1, 2, 3, 4, 5]),
                keywords="\n".join(words(5)) or None,
                place=f"Country{town % 60}\nRegion{town % 600}\nTown{town}" if town % 3 else None,
                caption=" ".join(words(12)) if number % 5 == 0 else None,
                people=f"Person{number % 50}\nPerson{number % 7}" if number % 3 == 0 else None,
            )
            thumbnail = thumbnails[number] if number < len(thumbnails) else b""
            shape = rng.choice([(6000, 4000), (4000, 6000), (4032, 3024)])
            picture = NewPicture(*shape, None, thumbnail, {}, imaging.LOADER_VERSION, tags)
            stamp = Stamp(rng.randrange(10**7), taken * 10**9, 1, number + 1)
            content = xxhash.xxh3_128_digest(b"%d" % (number - (number % 10 == 9)))
            files.append(NewFile(directory, b"IMG_%07d.jpg" % number, stamp, hash=content, picture=picture))
            if len(files) == 10_000 or number == size - 1:
                library.cache.files.add(files)
                files = []
