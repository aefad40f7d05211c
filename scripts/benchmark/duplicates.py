"""Finding duplicates among many pictures: the first search, a repeat, and a search after new files."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from cdebrowser import Library
from scripts.benchmark.duplicates_collages import SEED, write_collages
from scripts.benchmark.probe import probe, processor_seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace
from tests.duplicates.cases import noisy, with_figure
from tests.edits import photo

FRAMES = (200, 2000)


def duplicates(workspace: Workspace) -> Iterator[Row]:
    size = max(workspace.file_sizes)
    new = range(size, size + size // 100)
    more = workspace.built(f"more-{size}", SEED, partial(write_collages, workspace.photos, new))
    for strictness in ("strict", "normal"):
        took = probe("duplicates.searches", workspace.cache(size), more, strictness)
        measured = (
            f"{ms(took['first'])}; again {ms(took['again'])}; {ms(took['after'])} after {len(new):,} more"
        )
        yield Row(f"`{strictness}` among {size:,}", measured)
        yield Row("What it found", took["found"], minor=True)
    yield from _growth(workspace)


def _growth(workspace: Workspace) -> Iterator[Row]:
    """A time-lapse is the worst case: every frame is a likely copy of every other."""
    folders = [workspace.built(f"frames-{count}", SEED, partial(write_frames, count)) for count in FRAMES]
    few, many = (probe("duplicates.frame_searches", folder) for folder in folders)
    for strictness in ("strict", "loose"):
        times = many[strictness] / few[strictness]
        work = f"`{strictness}` among {FRAMES[1]:,} near-identical frames"
        measured = f"{ms(many[strictness])} of processor time; {times:.1f}× that of {FRAMES[0]}"
        yield Row(work, measured)


def write_frames(count: int, folder: Path) -> None:
    """One scene, with a sensor's noise and a small figure that wanders."""
    scene = photo(SEED, (360, 240))
    for number in range(count):
        rng = np.random.default_rng(number)
        frame = with_figure(scene, rng.uniform(20, 340), rng.uniform(20, 210), 3)
        noisy(frame, rng).save(folder / f"{number}.jpg", quality=90)


def frame_searches(folder: str) -> dict[str, float]:
    """Processor seconds, those of worker processes included."""
    took = {}
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        library.index(folder)
        for strictness in ("strict", "loose"):
            library.copies.forget_proofs()
            took[strictness] = processor_seconds(partial(library.duplicates, strictness=strictness))
    return took


def searches(cache_dir: str, more: str, strictness: str) -> dict[str, object]:
    """Each search is made in a library that was just opened."""

    def search() -> tuple[float, list[list[Path]]]:
        with Library(cache_dir) as library:
            start = time.perf_counter()
            groups = library.duplicates(strictness=strictness)
            return time.perf_counter() - start, groups

    with Library(cache_dir) as library:
        library.copies.forget_proofs()
    (first, groups), (again, _) = search(), search()
    with Library(cache_dir) as library:
        try:
            library.index(more)
            after, _ = search()
        finally:
            library.folders.remove(Path(more))
    return {"first": first, "again": again, "after": after, "found": _found(groups)}


def _found(groups: Sequence[Sequence[Path | str]]) -> str:
    """Files are named `<number of the original>-<edit>.jpg`."""
    names = [[Path(path).stem.split("-") for path in group] for group in groups]
    edits = sum(
        [number, "original"] in group
        for group in names
        for number, kind in group
        if kind.isalpha() and kind != "original"
    )
    mixed = sum(len({number for number, _ in group}) > 1 for group in names)
    return f"{edits:,} edits found, {mixed:,} groups that mix photos"
