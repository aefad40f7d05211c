"""The rows for verification by points, Part and Find the original."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from cdebrowser import Library
from cdebrowser.library.search.verifying import points_in
from scripts.benchmark.measures import spread_paths
from scripts.benchmark.probe import median, probe, seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

_QUERIES = 9
_BOX = (0.2, 0.2, 0.5, 0.5)


def points(workspace: Workspace) -> Iterator[Row]:
    size = workspace.file_sizes[-1]
    cache = workspace.cache(size)
    took = probe("window.clicks", cache, _QUERIES, cores=2)
    yield Row(f"From a click to verified cards over {size:,}", ms(took))
    took = probe("points.searches", cache, cores=2)
    yield Row(f"Part over {size:,}", f"{ms(took['box'])} for a box; {ms(took['crop'])} for a crop")
    yield Row("Find the original there", f"{ms(took['original'])}; {ms(took['none'])} if there is none")
    indexed, megabytes = probe("points.kept", workspace.collections[1])
    yield Row("Pictures whose points are found while indexing", str(indexed), minor=True)
    yield Row("The points that searches keep", f"{megabytes:.0f} MB of memory", minor=True)


def searches(cache: str) -> dict[str, float]:
    """Medians, each with the matrices loaded and no points kept."""

    def timed(search: Callable[..., object], queries: Sequence[object]) -> float:
        times = []
        for query in queries:
            points_in.cache_clear()
            times.append(seconds(partial(search, query)))
        return median(times[1:])

    with Library(cache) as library:
        paths = spread_paths(library, _QUERIES + 1)
        crops = [library.source(path).part(_BOX) for path in paths]
        # With its halves swapped, a crop has the library's colors but no original.
        strangers = [np.roll(crop, crop.shape[1] // 2, axis=1) for crop in crops]
        return {
            "box": timed(partial(library.search_part, box=_BOX), paths),
            "crop": timed(library.search_part, crops),
            "original": timed(library.find_original, crops),
            "none": timed(library.find_original, strangers),
        }


def kept(folder: str) -> tuple[int, float]:
    """How many pictures indexing finds points in, and the megabytes that stay after searching with many."""
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        library.index(folder)
        indexed, paths = points_in.cache_info().misses, sorted(Path(folder).rglob("*.jpg"))
        library.search(paths[0])
        tracemalloc.start()
        for path in paths[::8]:
            library.search(path)
        return indexed, tracemalloc.get_traced_memory()[0] / 1e6
