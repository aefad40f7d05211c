"""The rows for searches by colors and by a sketch."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from cdebrowser import Library, imaging
from cdebrowser.engine.color.names import hex_code
from scripts.benchmark.probe import median, probe, processor_seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace
from scripts.query_trials import painting

_QUERIES = 12


def colors(workspace: Workspace) -> Iterator[Row]:
    size = workspace.file_sizes[-1]
    photos = workspace.photos[:: len(workspace.photos) // _QUERIES][:_QUERIES]
    for kind, found in probe("colors.searches", workspace.painted(size), photos).items():
        measured = f"{ms(found['median'])}; the slowest {ms(found['slowest'])}"
        yield Row(f"{kind} over {size:,}", measured)


def searches(cache: str, photos: list[str]) -> dict[str, dict[str, float]]:
    """Random colors, and paintings of these photos. Each kind's first search, which loads, is left out."""
    random = np.random.default_rng(0)
    with Library(cache) as library:

        def by_colors(count: int, spread: str) -> Callable[[], object]:
            shares = dict.fromkeys(map(hex_code, random.integers(0, 256, (count, 3))), 1)
            return partial(library.search_colors, shares, spread=dict.fromkeys(shares, spread))

        paintings = [painting(imaging.load(photo), random, 30, rough=False) for photo in photos]
        kinds = {
            "Two colors": [by_colors(2, "any") for _ in photos],
            "Five colors in patches": [by_colors(5, "patch") for _ in photos],
            "A sketch": [partial(library.search_sketch, one) for one in paintings],
        }
        times = {kind: list(map(processor_seconds, searches))[1:] for kind, searches in kinds.items()}
    return {kind: {"median": median(some), "slowest": max(some)} for kind, some in times.items()}
