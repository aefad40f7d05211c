"""The rows for indexing and rescans, and for the cache that they leave."""

import os
from collections.abc import Iterator

from scripts.benchmark.probe import median, probe
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

_SMALL_FILES = 6000


def indexing(workspace: Workspace) -> Iterator[Row]:
    folder = workspace.camera()
    rounds = [
        (probe("measures.indexing", folder, cores=2), probe("baselines.decoding", folder, cores=2))
        for _ in range(3)
    ]
    ours, bare = map(median, zip(*rounds, strict=True))
    phash = probe("baselines.phash", folder, 60, cores=2)
    measured = f"{ms(ours)} each; {ours / bare:.2f}× bare decoding; {phash / ours:.1f}× as fast as pHash"
    yield Row("Indexing camera JPEGs", measured)
    if len(os.sched_getaffinity(0)) > 1:
        small = workspace.files(_SMALL_FILES)
        rounds = [[probe("measures.indexing", small, cores=count) for count in (1, 2)] for _ in range(3)]
        one, two = map(median, zip(*rounds, strict=True))
        yield Row("Indexing small pictures", f"{ms(two)} each; {ms(one)} on one core")


def rescan(workspace: Workspace) -> Iterator[Row]:
    for size in workspace.file_sizes:
        ours, bare = probe("measures.rescan", workspace.cache(size))
        yield Row(f"Rescan of {size:,} unchanged files", f"{ms(ours)}; {ours / bare:.1f}× a bare walk")


def cache(workspace: Workspace) -> Iterator[Row]:
    count, size = probe("measures.cache_size", *workspace.collections)
    yield Row(f"Cache for {count:,} photos", f"{size / 1000:.1f} KB a picture")
