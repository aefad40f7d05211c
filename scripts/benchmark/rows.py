"""The table's rows: what is measured, beside what, and the target."""

import os
import time
from collections.abc import Callable, Iterator

from cdebrowser.engine.registry import DEFAULT_METHOD
from scripts.benchmark.probe import median, probe
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import MOST_FILES, OTHER_METHODS, Workspace

_MILLION = 1_000_000
_MEMORY_TARGETS = {100_000: 600, _MILLION: 2000}
_WINDOW_SECONDS = 40
_BROWSING_SECONDS = 140  # the window's bounded caches take about a minute to fill


def indexing(workspace: Workspace) -> Iterator[Row]:
    folder, cores = workspace.camera(), len(os.sched_getaffinity(0))
    rounds = [
        (
            probe("measures.indexing", folder, cores=2),
            probe("baselines.decoding", folder, cores=2),
            probe("baselines.phash", folder, 60, cores=2),
            probe("measures.indexing", folder, cores=1),
        )
        for _ in range(3)
    ]
    ours, bare, phash, one_core = map(median, zip(*rounds, strict=True))
    yield Row(
        "Indexing camera JPEGs, up to the first search",
        f"{ms(ours)} a picture; {ours / bare:.2f}× decoding at 1/8 scale ({ms(bare)})",
        "at most 1.4×",
        ours <= 1.4 * bare,
    )
    speedup = phash / ours
    yield Row(
        "The same, against pHash", f"{speedup:.2f}× as fast ({ms(phash)})", "at least 2.3×", speedup >= 2.3
    )
    if cores > 1:
        gain = one_core / ours
        yield Row(
            "Two cores against one", f"{gain:.2f}× ({ms(one_core)} on one)", "at least 1.7×", gain >= 1.7
        )


def rescan(workspace: Workspace) -> Iterator[Row]:
    for size in workspace.file_sizes:
        ours, bare = probe("measures.rescan", workspace.cache(size))
        measured = f"{ms(ours)}; {ours / bare:.1f}× a bare walk ({ms(bare)})"
        yield Row(f"Rescan of {size:,} unchanged files", measured, "at most 3×", ours <= 3 * bare)


def queries(workspace: Workspace) -> Iterator[Row]:
    caches = {size: workspace.cache(size) for size in workspace.sizes}
    bare = probe("baselines.product")
    yield Row("A bare 1,000,000×128 float32 product", ms(bare))
    peaks = {}
    for method, factor in {"cde": 7, DEFAULT_METHOD: 3}.items():
        for size, cache in caches.items():
            found = probe("measures.queries", cache, method, 21)
            ratio = f"; {found['later'] / bare:.1f}× that product" if size == _MILLION else ""
            yield Row(
                f"`{method}` query over {size:,}",
                f"{ms(found['later'])}{ratio}; the first takes {ms(found['first'])}",
                f"at most {factor}×" if ratio else "",
                found["later"] <= factor * bare,
            )
            peaks[size] = found["peak"]
    for size, peak in peaks.items():
        yield _memory_row(f"Peak memory of `{DEFAULT_METHOD}` queries over {size:,}", size, peak)


def methods(workspace: Workspace) -> Iterator[Row]:
    size = min(MOST_FILES, workspace.sizes[-1])
    cache = workspace.every_method(size)
    for method in OTHER_METHODS:
        found = probe("measures.queries", cache, method, 5)
        measured = f"{ms(found['later'])}; the first takes {ms(found['first'])}; {found['peak']:,.0f} MB"
        yield Row(f"`{method}` query over {size:,}", measured, "usable: under 1 s", found["later"] < 1)


def cache(workspace: Workspace) -> Iterator[Row]:
    count, size = probe("measures.cache_size", *workspace.collections)
    yield Row(
        f"Cache for {count:,} photos", f"{size / 1000:.1f} KB a picture", "at most 24 KB", size <= 24_000
    )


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
        yield Row(
            f"Start to first result, {size:,} pictures",
            f"{ms(ours)}; an empty Qt window takes {ms(bare)}",
            f"at most 3× that plus 1 s: {ms(3 * bare + 1)}",
            ours <= 3 * bare + 1,
        )


def window(workspace: Workspace) -> Iterator[Row]:
    for size in workspace.file_sizes[-1:]:
        found = probe("window.while_indexing", workspace.files(size), _WINDOW_SECONDS)
        done = f", with {found['pictures']:,} done in {_WINDOW_SECONDS} s"
        yield _stall_row(f"scrolling and indexing {size:,}", found["stall"], done)
        found = probe(
            "window.while_browsing", workspace.cache(size), workspace.photos[::9], _BROWSING_SECONDS
        )
        yield _stall_row(f"opening and scrolling {size:,}", found["scrolling"])
        yield _stall_row(f"searching {size:,}", found["searching"])
        yield _memory_row(f"Peak memory of the window with {size:,}", size, found["peak"])
        growth = found["growth"]
        work = "Its growth over the second half of scrolling and searching"
        yield Row(work, f"{growth:+.0f} MB", "not growing: under 20 MB", growth < 20)


def _stall_row(doing: str, stall: float, remark: str = "") -> Row:
    return Row(f"Longest stall while {doing}", ms(stall) + remark, "at most 100 ms", stall <= 0.1)


def _memory_row(work: str, size: int, peak: float) -> Row:
    limit = _MEMORY_TARGETS.get(size, 0)
    return Row(work, f"{peak:,.0f} MB", f"under {limit:,} MB" if limit else "", peak < limit)


ROWS: dict[str, Callable[[Workspace], Iterator[Row]]] = {
    row.__name__: row for row in (indexing, rescan, queries, methods, cache, start, window)
}
