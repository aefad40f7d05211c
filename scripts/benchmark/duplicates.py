"""Finding duplicates among many pictures: the first search, a repeat, and a search after new files."""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from cdebrowser import Library
from cdebrowser.library.parallel import parallel_map
from scripts.benchmark.probe import probe
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace
from tests.edits import EDITS, captioned, recompressed

RELEASE = "40e2b05"
SEED = 2026
_SIZE = (320, 240)
# Run with the release's code, in its checkout.
_RELEASED = """
import json, sys, time, cdebrowser
with cdebrowser.Library(sys.argv[1]) as library:
    if sys.argv[2:]:
        library.index(sys.argv[2])
    else:
        start = time.perf_counter()
        groups = library.duplicates()
        print(json.dumps([time.perf_counter() - start, groups], default=str))
"""


def duplicates(workspace: Workspace) -> Iterator[Row]:
    size = max(workspace.file_sizes)
    photos, more, ours = prepare(workspace, size)
    checkout = workspace._built("release", RELEASE, _extract_release)
    theirs = workspace._built(
        f"collages-released-{size}", SEED, lambda folder: _released(checkout, folder, photos)
    )
    before, groups = json.loads(_released(checkout, theirs))
    yield Row(
        f"Duplicates among {size:,} in release 0.1.0, without proofs", f"{ms(before)}; {_found(groups)}"
    )
    for strictness in ("strict", "normal"):
        took = probe("duplicates.searches", ours, more, strictness)
        first = took["first"]
        yield Row(
            f"Duplicates among {size:,}, `{strictness}`, proofs included",
            f"{ms(first)}; {before / first:.1f}× as fast; {took['found']}",
            "at least 2×",
            first <= before / 2,
        )
        for key, work in (
            ("again", "The same again"),
            ("after", f"The same after {size // 100:,} new files"),
        ):
            part = first / took[key]
            yield Row(work, f"{ms(took[key])}; 1/{part:.0f} of the first", "at most 1/20", part >= 20)


def prepare(workspace: Workspace, size: int) -> tuple[Path, Path, Path]:
    """The pictures, a hundredth more, and a cache that holds the former."""

    def index(folder: Path) -> None:
        with Library(folder) as library:
            library.index(photos)

    write = partial(_write_collages, workspace.photos)
    photos = workspace._built(f"collages-{size}", SEED, partial(write, range(size)))
    more = workspace._built(f"collages-more-{size}", SEED, partial(write, range(size, size + size // 100)))
    return photos, more, workspace._built(f"collages-cache-{size}", SEED, index)


def searches(cache_dir: str, more: str, strictness: str) -> dict[str, object]:
    """Each search is made in a library that was just opened."""

    def search() -> tuple[float, list[list[Path]]]:
        with Library(cache_dir) as library:
            start = time.perf_counter()
            groups = library.duplicates(strictness=strictness)
            return time.perf_counter() - start, groups

    with Library(cache_dir) as library:
        if Path(more) in library.folders.added():
            library.folders.remove(Path(more))
        library.copies.forget_proofs()
    (first, groups), (again, _) = search(), search()
    with Library(cache_dir) as library:
        library.index(more)
    return {"first": first, "again": again, "after": search()[0], "found": _found(groups)}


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


def _write_collages(sources: Sequence[Path], numbers: range, folder: Path) -> None:
    """Collages of parts of the photos.

    Every tenth is an edit of another, and every fiftieth a variant of one.
    """

    @cache
    def photo(index: int) -> Image.Image:
        return Image.open(sources[index]).convert("RGB").resize(_SIZE)

    def collage(number: int) -> Image.Image:
        rng, image = np.random.default_rng([SEED, number]), Image.new("RGB", _SIZE)
        x, y = rng.integers((110, 80), (210, 160)).tolist()
        for left, top, right, bottom in ((0, 0, x, y), (x, 0, 320, y), (0, y, x, 240), (x, y, 320, 240)):
            width, height = right - left, bottom - top
            at_x, at_y = rng.integers((321 - width, 241 - height)).tolist()
            part = photo(rng.integers(len(sources))).crop((at_x, at_y, at_x + width, at_y + height))
            image.paste(part, (left, top))
        return image

    def write(number: int) -> None:
        rng = np.random.default_rng(number)
        if number % 10 == 9:
            edit = EDITS[rng.integers(len(EDITS))]
            original = number - 1 if number % 20 == 9 or not numbers.start else number - numbers.start - 2
            kind, image = edit.__name__, edit(collage(original), rng)
        elif number % 50 == 5:
            original, kind, image = 0, f"variant{number}", recompressed(captioned(collage(0), rng), rng)
        else:
            original, kind, image = number, "original", collage(number)
        path = folder / f"{original // 1000}" / f"{original}-{kind}.jpg"
        path.parent.mkdir(exist_ok=True)
        image.save(path, quality=85)

    for _ in parallel_map(write, numbers):
        pass


def _extract_release(folder: Path) -> None:
    with tempfile.TemporaryFile() as archive:
        if subprocess.run(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[2], stdout=archive
        ).returncode:
            raise ChildProcessError(f"git does not have the released commit {RELEASE}")
        archive.seek(0)
        with tarfile.open(fileobj=archive) as files:
            files.extractall(folder, filter="data")


def _released(checkout: Path, *arguments: Path) -> str:
    done = subprocess.run(
        [sys.executable, "-c", _RELEASED, *arguments], cwd=checkout, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise ChildProcessError(f"the release ended with status {done.returncode}")
    return done.stdout
