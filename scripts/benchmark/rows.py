"""The groups of rows: what is measured, and beside what."""

import time
from collections.abc import Callable, Iterator

from cdebrowser.engine.registry import DEFAULT_METHOD
from cdebrowser.library.meaning import Meaning
from scripts.benchmark.colors import colors
from scripts.benchmark.duplicates import duplicates
from scripts.benchmark.filters import filters
from scripts.benchmark.indexing import cache, indexing, rescan
from scripts.benchmark.map import map as map_of_library
from scripts.benchmark.meaning import meaning
from scripts.benchmark.points import points
from scripts.benchmark.probe import median, medians, probe
from scripts.benchmark.row import Row, ms
from scripts.benchmark.text import text
from scripts.benchmark.videos import videos
from scripts.benchmark.workspace import MOST_FILES, OTHER_METHODS, Workspace

_SMALL_LIBRARY = 1000
_WINDOW_SECONDS = 20
_BROWSING_SECONDS = 120  # the window's bounded caches take about a minute and 200 searches to fill


def queries(workspace: Workspace) -> Iterator[Row]:
    bare = median(probe("baselines.product") for _ in range(3))
    yield Row("A bare 1,000,000×128 float32 product", ms(bare))
    for size in workspace.sizes:
        folder = workspace.cache(size)
        for method in (DEFAULT_METHOD, "cde"):
            found = medians([probe("measures.queries", folder, method, 21) for _ in range(3)])
            yield _query_row(method, size, found)


def commands(workspace: Workspace) -> Iterator[Row]:
    def took(*arguments: object) -> float:
        return median(probe("measures.launch", *arguments) for _ in range(5))

    bare, size = took("-c", "pass"), min(_SMALL_LIBRARY, workspace.sizes[0])
    measured = f"{ms(took('-m', 'cdebrowser', '--help'))}; starting Python takes {ms(bare)}"
    yield Row("`cdebrowser --help`", measured)
    search = took("-m", "cdebrowser", "search", workspace.photos[0], "--cache-dir", workspace.cache(size))
    yield Row(f"`cdebrowser search` over {size:,}", ms(search))


def load(workspace: Workspace) -> Iterator[Row]:
    size = workspace.file_sizes[-1]
    for kind, (quiet, busy) in probe("measures.under_load", workspace.cache(size), cores=2).items():
        yield Row(f"{kind} search over {size:,} on busy cores", f"{ms(busy)}; {ms(quiet)} on idle ones")


def methods(workspace: Workspace) -> Iterator[Row]:
    size = min(MOST_FILES, workspace.sizes[-1])
    folder = workspace.every_method(size)
    times = {}
    for method in OTHER_METHODS:
        found = probe("measures.queries", folder, method, 5)
        times[method] = found["later"]
        yield _query_row(method, size, found, minor=True)
    ranked = [f"{ms(times[method])} (`{method}`)" for method in sorted(times, key=times.__getitem__)]
    yield Row(f"Other methods over {size:,}", f"From {ranked[0]} to {ranked[-2]}, and {ranked[-1]}")


def start(workspace: Workspace) -> Iterator[Row]:
    def since_launch(name: str, *arguments: object) -> float:
        launched = time.time()
        return float(probe(name, *arguments) - launched)

    for size in workspace.file_sizes:
        library, query = workspace.cache(size), workspace.photos[0]
        rounds = [
            (since_launch("window.first_result", library, query), since_launch("baselines.empty_window"))
            for _ in range(3)
        ]
        ours, bare = map(median, zip(*rounds, strict=True))
        yield Row(f"Start to first result with {size:,}", f"{ms(ours)}; an empty Qt window takes {ms(bare)}")


def window(workspace: Workspace) -> Iterator[Row]:
    size = workspace.file_sizes[-1]
    cache = workspace.cache(size)
    indexing = probe("window.while_indexing", workspace.files(size), _WINDOW_SECONDS)
    browsing = probe("window.while_browsing", cache, workspace.photos[::3], _BROWSING_SECONDS)
    cleaning = probe("window.while_cleaning_up", cache)
    stalls = {
        "indexing": indexing["stall"],
        "scrolling": browsing["scrolling"],
        "searching": browsing["searching"],
        "cleaning up": cleaning["stall"],
    }
    if not Meaning().unavailable():
        new, queries = workspace.collections[0], workspace.photos[::180]
        stalls["describing"] = probe("window.while_describing", cache, new, queries, _WINDOW_SECONDS)
    yield Row(
        f"Longest stall with {size:,}", "; ".join(f"{ms(one)} {doing}" for doing, one in stalls.items())
    )
    yield Row("Peak memory", f"{browsing['peak']:,.0f} MB; {browsing['growth']:+.0f} MB in the second minute")
    done = f"{indexing['pictures']:,} pictures indexed; {cleaning['groups']:,} groups ticked"
    yield Row("Meanwhile", done, minor=True)


def _query_row(method: str, size: int, found: dict[str, float], *, minor: bool = False) -> Row:
    measured = f"{ms(found['later'])}; the first {ms(found['first'])}; {found['peak']:,.0f} MB"
    return Row(f"`{method}` query over {size:,}", measured, minor)


# In the order of the page.
_GROUPS = (
    *(indexing, rescan, cache),
    *(commands, queries, points, colors, load, methods),
    *(meaning, text, videos, duplicates, filters, map_of_library, start, window),
)
ROWS: dict[str, Callable[[Workspace], Iterator[Row]]] = {group.__name__: group for group in _GROUPS}
